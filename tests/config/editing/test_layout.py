"""Random changes to files that are written in all the ways that people write them."""

import itertools
import json
import random
import re
import tomllib

import pytest

from pitlink.config.editing.changes import toml_value
from pitlink.config.editing.toml_edit import with_key

KEY = ("switch", "a", "fg")
SCALARS = [1, 20, -3, 0.5, True, "/a/b", "x # y", "], [", "a = {", "é"]


def random_value(chance, depth=2):
    kind = chance.choice(["scalar", "list", "table", "tables"]) if depth else "scalar"
    if kind == "scalar":
        return chance.choice(SCALARS)
    if kind == "list":
        return [random_value(chance, depth - 1) for _ in range(chance.randrange(5))]
    tables = [
        {name: random_value(chance, depth - 1) for name in chance.sample("pqrs", size)}
        for size in chance.choices([1, 2, 3], k=chance.randint(1, 3))
    ]
    return tables if kind == "tables" else tables[0]


def mutated(chance, value):
    if not isinstance(value, list | dict) or not value or chance.random() < 0.1:
        return random_value(chance)
    value = value.copy()
    for _ in range(min(len(value), chance.randint(1, 2))):
        place = chance.choice(range(len(value)) if isinstance(value, list) else list(value))
        match chance.choice(["change", "remove", "add"]):
            case "change":
                value[place] = mutated(chance, value[place])
            case "remove":
                del value[place]
            case _ if isinstance(value, list):
                value.insert(place + chance.randrange(2), mutated(chance, value[place]))
            case _:
                value["t"] = random_value(chance, 1)
    return value


class Writer:
    def __init__(self, chance):
        self.pick = lambda *choices: chance.choice(choices)
        self._numbers = itertools.count()

    def end(self):
        note = f'# note{next(self._numbers)}. it\'s [a], "b" = {{'
        return self.pick("\n", "\n", "  \n", "\n\n", f"  {note}\n", f"\n{note}\n")

    def pair(self, name, value):
        return name + self.pick(" = ", "=", "\t=  ") + self.value(value)

    def line(self, name, value):
        return self.pick("", "", "  ") + self.pair(name, value) + self.end()

    def value(self, value):
        if isinstance(value, dict):
            space = self.pick("", " ")
            return "{" + space + ", ".join(self.pair(*it) for it in value.items()) + space + "}"
        if isinstance(value, str):
            quote = self.pick('"', "'", '"""', "'''")
            return quote + value + quote
        if not isinstance(value, list):
            return json.dumps(value)
        text, style = "[", self.pick("flat", "tall", "tall", "wrapped", "comma first")
        for index, item in enumerate(value):
            breaks = style == "tall" or (style != "flat" and index % 2)
            comma, gap = "," * (index > 0), self.end() + "\t" if breaks else self.pick("", " ")
            text += (gap + comma if style == "comma first" else comma + gap) + self.value(item)
        return text + self.pick("", "," * bool(value)) + self.pick("", self.end()) + "]"

    def table(self, header, table):
        return header + self.end() + "".join(self.line(*it) for it in table.items())

    def file(self, value):
        header = self.pick("[switch.a]", "[ switch . 'a' ]", '  [switch."a"]')
        own = self.table(header, {"pin": 13})
        ways = [
            self.table(header, {"fg": value, "pin": 13}),
            own + self.line('"fg"', value),
            self.table("[switch]", {"a": {"pin": 13, "fg": value}}),
            self.table("[switch]", {"a.pin": 13, "a.fg": value}),
        ]
        if isinstance(value, dict):
            ways += [own + self.table("[switch.a.fg]", value)] * 2
            ways += [own + "".join(self.line(f"fg.{name}", it) for name, it in value.items())] * 2
        if isinstance(value, list) and {*map(type, value)} == {dict}:
            ways += [own + "".join(self.table("[[switch.a.fg]]", it) for it in value)] * 4
        before = self.table("[led.x]", {"fg": [1, 2]})
        text = before + self.pick(*ways) + self.pick("", self.table("[led.y]", {"fg": "z"}))
        ends = self.pick(["\n"], ["\r\n"], ["\r\n"], ["\n", "\r\n"], ["\r"])
        return re.sub("\n", lambda _: self.pick(*ends), self.pick(text, text.rstrip("\n")))


def read(text):
    return tomllib.loads(re.sub("\r\n?", "\n", text))


def leaves(value):
    if isinstance(value, list | dict):
        places = range(len(value)) if isinstance(value, list) else value
        yield from ((value, it) for it in places if not isinstance(value[it], list | dict))
        yield from (leaf for it in places for leaf in leaves(value[it]))


@pytest.mark.parametrize("seed", range(4))
def test_a_change_keeps_comments_line_ends_and_all_else(seed):
    chance = random.Random(seed)
    for _ in range(250):
        old = random_value(chance)
        text = Writer(chance).file(old)
        assert with_key(text, KEY, old) == text
        new = None if chance.random() < 0.1 else mutated(chance, old)
        typed = new is not None and chance.random() < 0.5
        flat = re.sub(r'"(\w)":', r"\1 =", json.dumps(new))
        changed = with_key(text, KEY, toml_value(flat) if typed else new)
        wanted = read(text)
        wanted["switch"]["a"] = {"pin": 13} | ({} if new is None else {"fg": new})
        assert json.dumps(read(changed), sort_keys=True) == json.dumps(wanted, sort_keys=True)
        notes, ends = r"# note\d+[^\r\n]*", r"\r\n?|\n"
        assert sorted(re.findall(notes, changed)) == sorted(re.findall(notes, text))
        assert {*re.findall(ends, changed)} <= {*re.findall(ends, text)}
        assert changed.startswith(text[: text.index("switch")])


@pytest.mark.parametrize("seed", range(4))
def test_a_change_of_one_number_changes_one_line(seed):
    chance = random.Random(seed)
    for _ in range(250):
        holder = [random_value(chance)]
        if not (found := list(leaves(holder))):
            continue
        # Among equal entries, no one can tell which was changed.
        for number, (container, place) in enumerate(found):
            container[place] = number
        text = Writer(chance).file(holder[0])
        container, place = chance.choice(found)
        container[place] = 777
        changed = with_key(text, KEY, holder[0])
        lines = zip(text.splitlines(keepends=True), changed.splitlines(keepends=True), strict=True)
        [(gone, come)] = [(old, new) for old, new in lines if old != new]
        assert re.fullmatch(re.escape(come).replace("777", r"\d+"), gone)
