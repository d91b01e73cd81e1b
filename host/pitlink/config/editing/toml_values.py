"""Changes the text of one TOML value, and keeps the layout of the entries that stay."""

import json
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import tomlkit
from tomlkit.items import Item

from pitlink.config.toml_lines import TOKEN, key_parts
from pitlink.parts.base import Key


def dotted(key: Key) -> str:
    """A key as it is written in a file, which leaves out the index of an array's entry."""
    return ".".join(tomlkit.key(part).as_string() for part in key if isinstance(part, str))


def inline_toml(value: Any) -> str:
    """A value that was typed stays as it was typed, and any other takes one line."""
    if isinstance(value, Item):
        return value.as_string()
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{dotted((name,))} = {inline_toml(it)}" for name, it in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline_toml, value))}]"
    return str(tomlkit.item(value).as_string())


def parsed(text: str) -> Any:
    return tomllib.loads(f"value = {text}")["value"]


def value_at(table: Any, key: Key) -> Any:
    """None if there is no such key."""
    try:
        for part in key:
            table = table[part]
    except (LookupError, TypeError):
        return None
    return table


def normal_key(written: str) -> Key:
    """Board files are read in this Unicode form, whichever an editor saved."""
    return key_parts(unicodedata.normalize("NFC", written))


def comments(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if token.startswith("#")]


def fingerprint(value: Any) -> str:
    """Unlike `==`, this tells 1 from 1.0 and from true."""
    return json.dumps(value, sort_keys=True, default=repr)


def _first_part(value: Any) -> str:
    """What names an entry: a calibration point's reading, or an action's target."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return fingerprint(next(iter(parts), value))


def aligned(
    old: Sequence[Any],
    new: Sequence[Any],
    likenesses: Sequence[Callable[[Any], str]] = (fingerprint, _first_part),
) -> Iterator[tuple[bool, Any]]:
    """Pair the entries of two lists, so that a comment stays with the entry that it describes.

    Each step says whether it uses up an old entry, and gives the new one or None.
    """
    if not likenesses:
        yield from ((before is not None, after) for before, after in zip_longest(old, new))
        return
    likeness, *weaker = likenesses
    matcher = SequenceMatcher(None, [*map(likeness, old)], [*map(likeness, new)])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        further = () if kind == "equal" else weaker
        yield from aligned(old[old_start:old_end], new[new_start:new_end], further)


@dataclass
class Entry:
    """An item of a list, or a key with its value."""

    label: str = ""
    """The key and its `=`, with the spaces around them."""
    value: str = ""
    gap: str = ""
    """The comma, comments and white space that follow."""

    @classmethod
    def of(cls, tokens: list[str], has_key: bool) -> "Entry":
        start = tokens.index("=") + 1 if has_key else 0
        end = max(at for at, token in enumerate(tokens) if not _is_gap(token)) + 1
        label, value, gap = map("".join, (tokens[:start], tokens[start:end], tokens[end:]))
        before, value, after = value.partition(value.strip(" \t"))
        return cls(label + before, value, after + gap)

    def __str__(self) -> str:
        return self.label + self.value + self.gap

    @property
    def key(self) -> Key:
        return normal_key(self.label.rpartition("=")[0])

    @property
    def has_comma(self) -> bool:
        return "," in TOKEN.findall(self.gap)

    def drop_comma(self) -> None:
        self.gap = "".join(token for token in TOKEN.findall(self.gap) if token != ",")


def _is_gap(token: str) -> bool:
    return token == "," or token.startswith("#") or not token.strip(" \t\n")


def depth_change(token: str) -> int:
    return (token in ("[", "{")) - (token in ("]", "}"))


class _Brackets:
    """A list or an inline table. Entry 0 stands for the opening bracket and the gap after it."""

    def __init__(self, text: str) -> None:
        self._closing = text[-1]
        groups: list[list[str]] = [[]]
        depth, awaits_entry = 0, True
        for token in TOKEN.findall(text[1:-1]):
            if awaits_entry and not _is_gap(token):
                bare = token.lstrip(" \t")
                groups[-1].append(token.removesuffix(bare))
                groups.append([])
                token, awaits_entry = bare, False
            groups[-1].append(token)
            depth += depth_change(token)
            awaits_entry |= token == "," and not depth
        self.entries = [Entry("", text[0], "".join(groups[0]))]
        self.entries += [Entry.of(group, has_key=text[0] == "{") for group in groups[1:]]
        self._ends_in_comma = self.entries[-1].has_comma
        line_starts = (it.gap.rpartition("\n")[2] for it in self.entries[:-1] if "\n" in it.gap)
        self._indent = next(line_starts, "  ").replace(",", " ")

    def remove(self, index: int) -> None:
        gone, before = self.entries.pop(index), self.entries[index - 1]
        gone.drop_comma()
        rest = gone.gap.lstrip(" \t")
        if before.gap.rstrip(" \t").endswith("\n"):
            is_alone = rest.startswith("\n")
            before.gap = before.gap.rstrip(" \t") + rest[1:] if is_alone else before.gap + rest
        elif "\n" in rest or index == len(self.entries):
            before.gap = before.gap.rstrip(" \t") + gone.gap

    def insert(self, index: int, entry: Entry) -> None:
        before = self.entries[index - 1]
        line, newline, rest = before.gap.partition("\n")
        if newline:
            before.gap, entry.gap = f"{line}\n{self._indent}", f"\n{rest}"
        elif index == 1:
            entry.gap = ", " if len(self.entries) > 1 else before.gap
        else:
            before.gap, entry.gap = ", ", before.gap
        self.entries.insert(index, entry)

    def __str__(self) -> str:
        for entry in self.entries[1:]:
            if entry is not self.entries[-1] or self._ends_in_comma:
                entry.gap = "," * (not entry.has_comma) + entry.gap
            elif "\n" not in entry.gap:
                entry.drop_comma()
        return "".join(map(str, self.entries)) + self._closing


def with_value(text: str, key: Key, value: Any) -> str:
    """Set a key inside an inline table or, with no key, the whole value. None removes the key."""
    if not key:
        return _patched(text, value)
    table = _Brackets(text)
    for index, entry in reversed(list(enumerate(table.entries))[1:]):
        if entry.key[: len(key)] == key and (value is None or entry.key != key):
            table.remove(index)
        elif key[: len(entry.key)] == entry.key:
            entry.value = with_value(entry.value, key[len(entry.key) :], value)
            return str(table)
    if value is not None:
        table.insert(len(table.entries), Entry(f"{dotted(key)} = ", inline_toml(value)))
    return str(table)


def changed_keys(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[tuple[Key, Any]]:
    """What turns one table into another. Removals come last, so that it is never empty."""
    for name in [*new, *(name for name in old if name not in new)]:
        if fingerprint(old.get(name)) != fingerprint(new.get(name)):
            yield (unicodedata.normalize("NFC", name),), new.get(name)


def _patched(text: str, value: Any) -> str:
    typed = inline_toml(value)
    old, new = parsed(text), parsed(typed)
    # Whoever types comments, or lines where no comment is at stake, has chosen a layout.
    if comments(typed) or ("\n" in typed and not comments(text)):
        return typed
    if fingerprint(old) == fingerprint(new):
        return text
    if isinstance(value, Item) and "\n" not in text:
        return typed
    if isinstance(old, dict) and isinstance(new, dict):
        for key, inner in changed_keys(old, new):
            text = with_value(text, key, inner)
        return text
    if isinstance(old, list) and isinstance(new, list):
        items, index = _Brackets(text), 1
        for is_paired, item in aligned(old, new):
            if item is None:
                items.remove(index)
                continue
            if is_paired:
                items.entries[index].value = _patched(items.entries[index].value, item)
            else:
                items.insert(index, Entry("", inline_toml(item)))
            index += 1
        return str(items)
    return typed
