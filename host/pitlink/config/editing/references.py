"""Finds what refers to a control, a chip or a board by name, so that it can follow a new name."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from pitlink.config.editing.changes import SetKey
from pitlink.config.fields import PANEL
from pitlink.config.state import STATE_KINDS
from pitlink.parts import kinds_of
from pitlink.parts.base import Input, Key

Rewrite = Callable[[Key, str], str]
"""It is given each string of a file with its key, and returns what the string is to be."""

_VALUE = r"(?:panel|var)\.[^{}:]*?"
_WHOLE = re.compile(rf"(\s*)({_VALUE})(\s*)")
# Doubled braces stand for themselves in a template.
_IN_BRACES = re.compile(rf"\{{\{{|(\{{\s*)({_VALUE})(\s*[:}}])")
_PLAIN_TEXT = {"text", "values", "labels", "initial", "states", "safe", "keys"}


def _last_name(key: Key) -> str | int:
    return next(part for part in reversed(key) if isinstance(part, str))


def _is_plain_text(key: Key) -> bool:
    """Whether a string without braces means itself there, and is not the name of a value."""
    kind = key[2] if key[0] == "aircraft" else key[0]
    acts = kind == "machine" or kind in kinds_of(Input)  # type: ignore[type-abstract]
    return _last_name(key) in _PLAIN_TEXT or (acts and _last_name(key) == "value")


def _of_values(rename: Callable[[str], str]) -> Rewrite:
    """`rename` takes `panel.NAME`, `panel.BOARD.NAME` or `var.NAME`."""

    def renamed(found: re.Match[str]) -> str:
        return found[1] + rename(found[2]) + found[3] if found[2] else found[0]

    def rewrite(key: Key, text: str) -> str:
        if key[0] == "machine" and key[2:3] == ("transitions",) and key[4:] == ("on",):
            control, dot, event = text.rpartition(".")
            return rename(f"panel.{control}").removeprefix("panel.") + dot + event
        if (whole := _WHOLE.fullmatch(text)) and not _is_plain_text(key):
            return renamed(whole)
        return _IN_BRACES.sub(renamed, text)

    return rewrite


def board_renamed(old: str, new: str) -> Rewrite:
    lead = f"panel.{old}."
    return _of_values(lambda it: f"panel.{new}.{it[len(lead) :]}" if it.startswith(lead) else it)


def parts_renamed(
    board: str, names: Mapping[tuple[str, str], str], sims: Collection[str], *, in_own_file: bool
) -> Rewrite:
    """`names` gives the new name of each part, by its kind and its old name."""
    values: dict[str, str] = {}
    chips: dict[str, str] = {}
    for (kind, old), new in names.items():
        if kind in STATE_KINDS:
            values |= {f"var.{old}{end}": f"var.{new}{end}" for end in ("", ".running")}
        elif kind == "chip":
            chips |= {old: new} if in_own_file else {}
        else:
            values[f"panel.{board}.{old}"] = f"panel.{board}.{new}"
            values |= {f"panel.{old}": f"panel.{new}"} if in_own_file else {}
    of_values = _of_values(lambda it: values.get(it, it))

    def rewrite(key: Key, text: str) -> str:
        is_binding = any(it in (*sims, PANEL) for it in key[2:])
        if key[0] in ("board", *STATE_KINDS) or is_binding or _is_plain_text(key):
            return of_values(key, text)
        if key[-1] == "chip":
            return chips.get(text, text)
        pin = re.fullmatch(r"(.+)(\.\d+)", text.strip())
        return chips[pin[1]] + pin[2] if pin and pin[1] in chips else of_values(key, text)

    return rewrite


def _rewritten(value: Any, key: Key, rewrite: Rewrite) -> Any:
    if isinstance(value, dict):
        return {name: _rewritten(it, (*key, name), rewrite) for name, it in value.items()}
    if isinstance(value, list):
        return [_rewritten(it, (*key, index), rewrite) for index, it in enumerate(value)]
    return rewrite(key, value) if isinstance(value, str) else value


def changes_by(
    rewrite: Rewrite, table: Mapping[str, Any], key: tuple[str, ...] = ()
) -> Iterator[SetKey]:
    """The smallest changes that make a file's table say what `rewrite` wants."""
    for name, old in table.items():
        if isinstance(old, dict):
            yield from changes_by(rewrite, old, (*key, name))
        elif (new := _rewritten(old, (*key, name), rewrite)) != old:
            yield SetKey(key=(*key, name), value=new)
