"""Changes one key of a TOML text, and leaves every other line as it is.

tomlkit cannot do this: it gathers tables of one kind together, although a board file's order has
meaning, and it writes a changed list anew.
"""

import tomllib
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from pitlink.config.editing.toml_values import (
    Entry,
    aligned,
    changed_keys,
    comments,
    depth_change,
    dotted,
    inline_toml,
    normal_key,
    parsed,
    value_at,
    with_value,
)
from pitlink.config.toml_lines import LINE_END, TOKEN, Headers
from pitlink.parts.base import Key


@dataclass
class Statement:
    """A header, a key with its value, a comment or a blank line."""

    text: str
    table: Key
    key: Key = ()
    """The whole key, from the root. A header's is its table, and a comment has none."""

    def within(self, key: Key) -> bool:
        return self.key[: len(key)] == key

    def holds(self, key: Key) -> bool:
        """Whether its value is that of this key, or is an inline table around it."""
        return self.key not in ((), self.table) and key[: len(self.key)] == self.key

    @property
    def is_header(self) -> bool:
        return self.text.lstrip().startswith("[")

    @property
    def is_comment(self) -> bool:
        return self.text.lstrip().startswith("#")

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()

    @property
    def written_key(self) -> str:
        """What stands between a header's brackets, or before the `=`."""
        tokens = TOKEN.findall(self.text)
        end = tokens.index("]" if self.is_header else "=")
        return "".join(token for token in tokens[:end] if token != "[").strip()

    @property
    def entry(self) -> Entry:
        return Entry.of(TOKEN.findall(self.text), has_key=True)

    @property
    def indent(self) -> str:
        return self.text.removesuffix(self.text.lstrip(" \t"))

    def rewrite(self, text: str, keep_comments: bool = True) -> None:
        """Comments for which the new text has no place go on lines of their own above it."""
        lost = Counter(comments(self.text) if keep_comments else ()) - Counter(comments(text))
        self.text = "".join(f"{self.indent}{comment}\n" for comment in lost.elements()) + text


def _statements(text: str) -> list[Statement]:
    found: list[Statement] = []
    tokens: list[str] = []
    headers, depth, table = Headers(), 0, Key()
    for token in TOKEN.findall(text):
        tokens.append(token)
        depth += depth_change(token)
        if token == "\n" and not depth:
            written, key = "".join(tokens), Key()
            if written.lstrip().startswith("["):
                header = "".join(tokens[tokens.index("[") + 1 : tokens.index("]")])
                key = table = headers.key(unicodedata.normalize("NFC", header))
            elif "=" in tokens:
                key = table + normal_key("".join(tokens[: tokens.index("=")]))
            found.append(Statement(written, table, key))
            tokens = []
    return found


def _joined(statements: list[Statement]) -> str:
    return "".join(it.text for it in statements)


def _value_at(text: str, key: Key) -> Any:
    return value_at(tomllib.loads(unicodedata.normalize("NFC", text)), key)


def _with_key(text: str, key: Key, value: Any) -> str:
    statements = _statements(text)
    holder = next((it for it in statements if it.holds(key)), None)
    if holder and (value is not None or holder.key != key):
        entry = holder.entry
        entry.value = with_value(entry.value, key[len(holder.key) :], value)
        # Comments that were typed with a value take the place of those that it had.
        holder.rewrite(str(entry), keep_comments=value is None or not comments(inline_toml(value)))
        return _joined(statements)
    spread = [it for it in statements if it.within(key)]
    if spread and value is not None and not comments(inline_toml(value)):
        old, new = _value_at(text, key), parsed(inline_toml(value))
        if isinstance(old, dict) and isinstance(new, dict) and (new or isinstance(key[-1], int)):
            for inner, changed in changed_keys(old, new):
                text = _with_key(text, key + inner, changed)
            return text
        if isinstance(old, list) and isinstance(new, list) and {*map(type, new)} == {dict}:
            return _with_tables(text, key, old, new)
    if value is not None:
        _add(statements, key, value)
    for statement in spread:
        statement.rewrite("")
    return _joined(statements)


def _add(statements: list[Statement], key: Key, value: Any) -> None:
    """Put a key where it was, or else after the last key of its table."""
    table = key[:-1]
    related = [it for it in statements if it.key and it.within(table)]
    if not table and all(it.table for it in related):
        # A key outside every table stands before the first header.
        first = next((it for it in statements if it.is_header), statements[-1])
        _insert_beside(statements, first, f"{dotted(key)} = {inline_toml(value)}\n\n", after=False)
        return
    if siblings := [it for it in related if len(it.table) <= len(table)]:
        last = next((it for it in siblings if it.within(key)), siblings[-1])
        text = f"{last.indent}{dotted(key[len(last.table) :])} = {inline_toml(value)}\n"
    else:
        last = (related or statements)[-1]
        gap = "\n" if last.text.strip() else ""
        text = f"{gap}[{dotted(table)}]\n{dotted(key[-1:])} = {inline_toml(value)}\n"
    _insert_beside(statements, last, text)


def _insert_beside(
    statements: list[Statement], neighbour: Statement, text: str, after: bool = True
) -> None:
    index = next(at for at, it in enumerate(statements) if it is neighbour)
    statements.insert(index + after, Statement(text, neighbour.table))


def _with_tables(text: str, key: Key, old: list[Any], new: list[Mapping[str, Any]]) -> str:
    """Change a list that is written as `[[key]]` tables."""
    index, steps = 0, []
    for is_paired, table in aligned(old, new):
        steps.append((index, is_paired, table))
        index += is_paired
    # Additions come first, so that the list is never empty. Going backwards keeps indexes true.
    for index, is_paired, table in reversed(steps):
        if not is_paired:
            statements = _statements(text)
            beside = [it for it in statements if it.within((*key, max(index - 1, 0)))]
            pairs = "".join(
                f"{dotted((name,))} = {inline_toml(it)}\n" for name, it in table.items()
            )
            neighbour = beside[-1] if index else beside[0]
            _insert_beside(statements, neighbour, f"[[{dotted(key)}]]\n{pairs}", after=index > 0)
            text = _joined(statements)
    for index, (_, is_paired, table) in reversed(list(enumerate(steps))):
        if is_paired:
            text = _with_key(text, (*key, index), table)
    return text


def _lf_text(text: str) -> str:
    return LINE_END.sub("\n", text).removesuffix("\n") + "\n"


def _with_line_ends_of(original: str, changed: str) -> str:
    """Each line keeps the end that it had, and a new one takes that of the line above it."""
    old, new = (it.split("\n")[:-1] for it in (_lf_text(original), changed))
    old_ends = LINE_END.findall(original)
    kept: dict[int, str] = {}
    if len(set(old_ends)) > 1:
        for _, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
            kept |= zip(range(start, end), old_ends[old_start:old_end], strict=False)
    pieces, line_end = [], old_ends[0] if old_ends else "\n"
    for number, line in enumerate(new):
        pieces += [line, line_end := kept.get(number, line_end)]
    return "".join(pieces if len(old_ends) == len(old) or not original else pieces[:-1])


def with_key(text: str, key: Key, value: Any) -> str:
    """Set a key in valid TOML. None removes it, and a missing table is added at the end."""
    return _with_line_ends_of(text, _with_key(_lf_text(text), key, value))


def statements_of(text: str) -> list[Statement]:
    return _statements(_lf_text(text))


def rewritten(text: str, statements: list[Statement]) -> str:
    """The text that these statements make, with the line ends of the one that they came from."""
    return _with_line_ends_of(text, _joined(statements))


def as_written(text: str, key: Key) -> str | None:
    """What follows `key = `, with its comments, if the key has a line of its own."""
    statements = statements_of(text)
    return next((it.entry.value for it in statements if it.holds(key) and it.key == key), None)


def as_toml(kind: str, name: str, keys: Mapping[str, Any]) -> str:
    """A control's table, as it would be written in a new file."""
    text = ""
    for key, value in keys.items():
        text = with_key(text, (kind, name, key), value)
    return text.strip()
