"""Takes one edit back out of a file, and keeps whatever has been changed in it since."""

import tomllib
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from pitlink.config.editing.toml_edit import with_key
from pitlink.config.editing.toml_values import dotted, fingerprint, value_at
from pitlink.config.toml_lines import LINE_END
from pitlink.parts.base import Key


def _table(text: str) -> dict[str, Any]:
    return tomllib.loads(unicodedata.normalize("NFC", LINE_END.sub("\n", text)))


def _differences(old: Any, new: Any, key: Key = ()) -> Iterator[Key]:
    """The smallest keys that differ. A table that only one side has is taken key by key."""
    if all(isinstance(it, dict | None) for it in (old, new)) and (old or new):
        for name in {**(new or {}), **(old or {})}:
            yield from _differences((old or {}).get(name), (new or {}).get(name), (*key, name))
    elif fingerprint(old) != fingerprint(new) and [old, new] not in ([{}, None], [None, {}]):
        yield key


def _hunks(base: list[str], text: str) -> list[tuple[int, int, list[str]]]:
    lines = LINE_END.split(text)
    steps = SequenceMatcher(None, base, lines).get_opcodes()
    return [(start, end, lines[a:b]) for kind, start, end, a, b in steps if kind != "equal"]


def _merged_lines(base: str, ours: str, theirs: str) -> str | None:
    """Both sets of changes to the base, or None if they touch the same line."""
    lines = LINE_END.split(base)
    merged, done = [], 0
    for start, end, new in sorted(_hunks(lines, ours) + _hunks(lines, theirs), key=lambda h: h[:2]):
        if start < done:
            return None
        merged += lines[done:start] + new
        done = end
    return next(iter(LINE_END.findall(theirs)), "\n").join(merged + lines[done:])


def reverted(now: str, before: str, after: str) -> str:
    """Take the edit from `before` to `after` out of `now`. Raises ValueError."""
    if now == after:
        return before
    old, new, current = map(_table, (before, after, now))
    keys = list(_differences(new, old))
    by_key = now
    for key in keys:
        expected = {fingerprint(value_at(it, key)) for it in (new, old)}
        has_lost_table = value_at(new, key[:-1]) and value_at(current, key[:-1]) is None
        if fingerprint(value_at(current, key)) not in expected or (
            has_lost_table and value_at(old, key) is not None
        ):
            raise ValueError(f"`{dotted(key)}` has been changed again since")
        by_key = with_key(by_key, key, value_at(old, key))
    # Lines bring comments and order back too, but only keys are sure to land in the right table.
    by_line = _merged_lines(after, before, now)
    try:
        if by_line is not None and not any(_differences(_table(by_line), _table(by_key))):
            return by_line
    except tomllib.TOMLDecodeError:
        pass
    if not keys:
        raise ValueError("its lines have been changed again since")
    return by_key
