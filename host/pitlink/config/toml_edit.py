"""Changes one key of a TOML text, and leaves every other line as it is.

tomlkit sees only the statement that changes: given a whole file, it gathers tables of one kind
together, and a board file's order has meaning.
"""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.items import Item

from pitlink.config.toml_lines import TOKEN, key_parts
from pitlink.parts.base import Key


@dataclass
class _Statement:
    """A header, a key with its value, a comment or a blank line."""

    text: str
    table: Key
    key: Key = ()
    """From the root. A header's is its table, and a comment has none."""

    def within(self, key: Key) -> bool:
        return self.key[: len(key)] == key


def _statements(text: str) -> list[_Statement]:
    found: list[_Statement] = []
    tokens: list[str] = []
    depth = 0
    table: Key = ()
    for token in TOKEN.findall(text):
        tokens.append(token)
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "\n" and not depth:
            written, key = "".join(tokens), Key()
            if written.lstrip().startswith("["):
                key = table = _parts("".join(tokens[: tokens.index("]")]).lstrip("[ \t"))
            elif "=" in tokens:
                key = table + _parts("".join(tokens[: tokens.index("=")]))
            found.append(_Statement(written, table, key))
            tokens = []
    return found


def _parts(written: str) -> Key:
    return key_parts(unicodedata.normalize("NFC", written))


def _inline(value: Any) -> Item:
    if isinstance(value, Item):
        return value
    if isinstance(value, Mapping):
        pairs = (f"{_dotted((key,))} = {_inline(it).as_string()}" for key, it in value.items())
        return tomlkit.value(f"{{ {', '.join(pairs)} }}")
    if isinstance(value, list | tuple):
        return tomlkit.value(f"[{', '.join(_inline(it).as_string() for it in value)}]")
    return tomlkit.item(value)  # type: ignore[no-any-return]


def _dotted(key: Key) -> str:
    return ".".join(tomlkit.key(str(part)).as_string() for part in key)


def _rewritten(statement: _Statement, key: Key, value: Any) -> str:
    """The statement holds the key itself, or an inline table around it."""
    document = tomlkit.parse(statement.text)
    *tables, last = map(str, key[len(statement.table) :])
    table: Any = document
    for name in tables:
        table = table.setdefault(name, tomlkit.inline_table())
    if value is None:
        table.pop(last, None)
    else:
        table[last] = _inline(value)
    return document.as_string()


def _comments_of(statement: _Statement, newline: str) -> str:
    comments = (token for token in TOKEN.findall(statement.text) if token.startswith("#"))
    return "".join(comment.rstrip() + newline for comment in comments)


def with_key(text: str, key: Key, value: Any) -> str:
    """For valid TOML. None removes the key, and a table that is missing is added at the end."""
    newline = "\r\n" if "\r\n" in text else "\n"
    statements = _statements(text if text.endswith("\n") else text + newline)
    pairs = [it for it in statements if it.key and it.key != it.table]
    holder = next((it for it in pairs if key[: len(it.key)] == it.key), None)
    if holder and (value is not None or holder.key != key):
        if holder.key == key and "\n" in holder.text.rstrip():
            # Comments among the items of a list go with it, unless they are lifted out.
            lifted = _comments_of(holder, newline)
            holder.text = f"{lifted}{_dotted(key[len(holder.table) :])} = 0{newline}"
        holder.text = _rewritten(holder, key, value)
        return "".join(it.text for it in statements)
    table = key[:-1]
    siblings = [it for it in statements if it.within(table) and len(it.table) <= len(table)]
    for statement in statements:
        if statement.within(key):
            statement.text = _comments_of(statement, newline)
    if value is not None:
        if not siblings:
            gap = newline if statements[-1].text.strip() else ""
            siblings = [_Statement(f"{gap}[{_dotted(table)}]{newline}", table, table)]
            statements += siblings
        last = next((it for it in siblings if it.within(key)), siblings[-1])
        last.text += f"{_dotted(key[len(last.table) :])} = {_inline(value).as_string()}{newline}"
    return "".join(it.text for it in statements)
