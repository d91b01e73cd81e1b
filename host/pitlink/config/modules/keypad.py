"""A keypad: a list of key names and one binding, which stand for a button for each key."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pitlink.config.modules.entries import Entry, Origin, Setting
from pitlink.config.modules.substitution import Substitution, SubstitutionError

MAX_KEYS = 256

_WORDS = {".": "dot", "/": "slash", "+": "plus", "*": "star", "#": "hash", " ": "_"}
_MATRIX_KEYS = ("pins", "diodes", "external_pullup")
_KEYS_EXAMPLE = 'keys = [["1", "2", "3"], ["4", "5", "6"]]'

Position = tuple[int, ...]
"""A key's place in `keys`: its index, or its row and column."""


def _button_name(key: str) -> str:
    def spelt(found: re.Match[str]) -> str:
        return _WORDS.get(found[0]) or re.sub(r"\W", "_", unicodedata.name(found[0], "_").lower())

    return re.sub(r"[^\w-]", spelt, key)


def _keys(keys: Setting) -> Iterator[tuple[Position, str | int]]:
    if not (isinstance(keys.value, list) and keys.value):
        raise SubstitutionError(keys.origin, f"list the keys' names, as in {_KEYS_EXAMPLE}")
    has_rows = isinstance(keys.value[0], list)
    for index, item in enumerate(keys.value):
        if isinstance(item, list) != has_rows:
            text = "`keys` is one list of names, or a list for each row, but not a mix"
            raise SubstitutionError(keys.origin.at(index), text)
        for column, name in enumerate(item) if has_rows else [(0, item)]:
            position = (index, column) if has_rows else (index,)
            if type(name) not in (str, int):
                text = f"{name!r:.60} is no name for a key. Put it in quotes"
                raise SubstitutionError(keys.origin.at(*position), text)
            yield position, name


def _columns(matrix: object) -> int | None:
    """How many columns a chip's table gives it, if it is a matrix."""
    pins = matrix.get("pins") if isinstance(matrix, dict) else None
    columns = pins.get("columns") if isinstance(pins, dict) else None
    return len(columns) if isinstance(columns, list) else None


class Keypad:
    def __init__(self, entry: Entry, chips: Mapping[str, Any]) -> None:
        """Raises SubstitutionError, as do its methods."""
        self._entry, self._shared = entry, dict(entry.settings)
        self._keys = self._shared.pop("keys", Setting(None, entry.origin))
        self._first = self._shared.pop("first", Setting(0, entry.origin))
        self._chip = self._shared.pop("chip", None)
        self._matrix: Entry | None = None
        if "pins" in self._shared and isinstance(self._shared["pins"].value, dict):
            own = {key: self._shared.pop(key) for key in _MATRIX_KEYS if key in self._shared}
            own["type"] = self._chip or Setting("matrix", entry.origin)
            self._matrix = replace(entry, kind="chip", settings=own, heading=self._heading)
            self._chip = Setting(entry.name, own["pins"].origin)
        self._pins = self._shared.pop("pins", None)
        if (self._chip is None) == (self._pins is None):
            raise SubstitutionError(
                entry.origin,
                "say where the keys are wired, with one of: pins = { rows = [...], columns = "
                "[...] }, a list of `pins` with one for each key, or a `chip`",
            )
        if type(self._first.value) is not int or self._first.value < 0:
            raise SubstitutionError(self._first.origin, "`first` is the number of a chip's pin")
        declared = chips.get(str(self._chip.value)) if self._chip else None
        self._row_length = _columns(self._matrix.table if self._matrix else declared)

    @property
    def _heading(self) -> str:
        return f"keypad.{self._entry.name}"

    def _pin(self, count: int, position: Position, origin: Origin) -> Setting:
        if self._pins:
            return Setting(self._pins.value[count], self._pins.origin.at(count))
        assert self._chip
        if self._row_length and len(position) == 2:
            if position[1] >= self._row_length:
                text = f"this row has more keys than the matrix's {self._row_length} columns"
                raise SubstitutionError(origin, text)
            count = position[0] * self._row_length + position[1]
        return Setting(f"{self._chip.value}.{self._first.value + count}", origin)

    def entries(self, overrides: Sequence[Entry], spend: Callable[[int], None]) -> Iterator[Entry]:
        """Its matrix, if it has its own, then each key's button and the overrides for it."""
        keys = list(_keys(self._keys))
        if len(keys) > MAX_KEYS:
            raise SubstitutionError(self._keys.origin, f"a keypad has at most {MAX_KEYS} keys")
        pins = self._pins
        if pins and not (isinstance(pins.value, list) and len(pins.value) == len(keys)):
            raise SubstitutionError(pins.origin, f"give one pin for each of the {len(keys)} keys")
        if self._matrix:
            yield self._matrix
        names: set[str] = set()
        for count, (position, key) in enumerate(keys):
            origin = self._keys.origin.at(*position)
            if key == "":
                continue
            if (name := f"{self._entry.name}_{_button_name(str(key))}") in names:
                raise SubstitutionError(origin, f"two keys are called `{key}`. Rename one")
            names.add(name)
            fill = Substitution({"key": Setting(key, origin)}, spend)
            for entry in (replace(self._entry, settings=self._shared), *overrides):
                settings = {it: fill(setting) for it, setting in entry.settings.items()}
                if entry.aircraft is None:
                    settings["pin"] = self._pin(count, position, origin)
                yield replace(
                    entry, kind="button", name=name, settings=settings, heading=self._heading
                )
