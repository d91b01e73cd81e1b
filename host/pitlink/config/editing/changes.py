"""The changes that can be made to a board file, and whether they clash with someone else's."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, JsonValue
from tomlkit.exceptions import TOMLKitError

from pitlink.config.editing.toml_edit import with_key
from pitlink.config.editing.toml_tables import with_table_moved, with_table_renamed, without_table
from pitlink.config.editing.toml_values import dotted, fingerprint, inline_toml, parsed, value_at
from pitlink.config.source import Source
from pitlink.config.toml_file import MAX_NESTING
from pitlink.parts import kinds_of
from pitlink.parts.base import Control, Key

MAX_VALUE_CHARACTERS = 10_000

_Names = Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_NESTING)]
_Part = tuple[str, str]


def toml_value(text: str) -> Any:
    """What follows `key = `, to be saved as it is typed. Raises ValueError."""
    if len(text) > MAX_VALUE_CHARACTERS:
        raise ValueError(f"a value has at most {MAX_VALUE_CHARACTERS:,} characters")
    try:
        return tomlkit.value(text.strip().replace("\r\n", "\n"))
    except (TOMLKitError, RecursionError) as error:
        raise ValueError(f"this is not one TOML value: {error}") from None


def found_at(source: Source, key: Key) -> Any:
    """A key as the board has it, with its includes and modules. None if it has no such key."""
    if key[:1] in (("module",), ("keypad",)):
        return value_at(source.written, key)
    own = value_at(source.table, key)
    return _module_override(source, key) if own is None else own


def _module_override(source: Source, key: Key) -> Any:
    entries = (it for it in reversed(source.expansion.overrides) if it.key == key[:4])
    return next(
        (found for it in entries if (found := value_at(it.table, key[4:])) is not None), None
    )


def is_inherited(source: Source, key: Key) -> bool:
    """Whether a key would have a value even if the board's own file did not give it one."""
    return (
        source.inherited(key) is not None
        or _module_override(source, key) is not None
        or any(value_at(file.table, key) is not None for file in source.files[:-1])
    )


def _removal(source: Source, key: Key) -> Any:
    """What the board's own file must say to be rid of a key. None if it need say nothing."""
    # An include that is a board itself may be given the key by a later save to that board.
    if not is_inherited(source, key) and not any(
        value_at(file.table, key[:-1]) is not None and value_at(file.table, ("board", "name"))
        for file in source.files[:-1]
    ):
        return None
    if key[0] == "aircraft":
        return []
    model = kinds_of(Control).get(str(key[0]))  # type: ignore[type-abstract]
    if model is None or len(key) != 3:
        _require_own(source, key)
        return None
    field = model.model_fields.get(str(key[-1]))
    return [] if field is None or field.default is None else field.default


def with_setting(text: str, source: Source, key: Key, value: Any) -> str:
    """Set one key in the text of the source's own file. None removes it."""
    return with_key(text, key, _removal(source, key) if value is None else value)


def _require_own(source: Source, key: Key) -> None:
    for file in source.files[:-1]:
        if value_at(file.table, key) is not None:
            raise ValueError(f"`{dotted(key)}` comes from {file.path.name}. Change it there")


def _overrides(source: Source, part: Key) -> Iterator[Key]:
    """The `[aircraft]` tables of the board's own file that are about a part."""
    own = source.files[-1].table
    patterns = own.get("aircraft") if isinstance(own.get("aircraft"), dict) else {}
    keys = (("aircraft", pattern, *part) for pattern in patterns or ())
    return (key for key in keys if value_at(own, key) is not None)


def _is_table(key: Key) -> bool:
    """Whether a key is one that people write as a header, such as `[switch.NAME]`."""
    return len(key) == {"board": 1, "aircraft": 4, "include": 0}.get(str(key[0]), 2)


class _Change(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class SetKey(_Change):
    """With neither `value` nor `toml`, it removes a key, or a part and its overrides."""

    key: _Names
    value: JsonValue = None
    toml: str | None = None
    """The value as someone typed it."""
    inherit: bool = False
    """A removal lets the value of an include or a module hold again, and does not cancel it."""

    @property
    def _wanted(self) -> Any:
        return self.value if self.toml is None else toml_value(self.toml)

    def made_in(self, text: str, source: Source) -> str:
        wanted = self._wanted
        if _is_table(self.key) and wanted is None:
            _require_own(source, self.key)
            for key in (*_overrides(source, self.key), self.key):
                text = without_table(text, key)
        elif _is_table(self.key) and isinstance(wanted, Mapping):
            old = value_at(source.files[-1].table, self.key) or {}
            for name in [*wanted, *(name for name in old if name not in wanted)]:
                text = with_setting(text, source, (*self.key, name), wanted.get(name))
        else:
            value = _removal(source, self.key) if wanted is None and not self.inherit else wanted
            text = with_key(text, self.key, value)
            if value is None and (self.inherit or self.key[0] == "aircraft"):
                text = without_table(text, self.key[:-1], only_if_empty=True)
        return text

    def clash(self, seen: Source, now: Source) -> Key | None:
        was, found = (fingerprint(found_at(it, self.key)) for it in (seen, now))
        wanted = None if self._wanted is None else parsed(inline_toml(self._wanted))
        if found not in (was, fingerprint(wanted)):
            return self.key
        part = self.key[2:4] if self.key[0] == "aircraft" else self.key[:2]
        return None if wanted is None else _vanished(part, seen, now)


class Rename(_Change):
    """Renames a part and its overrides. Whatever else refers to it is the caller's to change."""

    rename: _Part
    to: str

    def made_in(self, text: str, source: Source) -> str:
        _require_own(source, self.rename)
        if found_at(source, (self.rename[0], self.to)) is not None:
            raise ValueError(f"there is already a {self.rename[0]} named `{self.to}`")
        keys = [*_overrides(source, self.rename)]
        # A module's part may have overrides in the file, and no table of its own.
        if not keys or value_at(source.files[-1].table, self.rename) is not None:
            keys.append(self.rename)
        for key in keys:
            text = with_table_renamed(text, key, self.to)
        return text

    def clash(self, seen: Source, now: Source) -> Key | None:
        return _vanished(self.rename, seen, now)


class Move(_Change):
    move: _Part
    before: _Part | None = None
    """None moves it to the end of the parts."""

    def made_in(self, text: str, source: Source) -> str:
        for part in filter(None, (self.move, self.before)):
            if value_at(source.files[-1].table, part) is None:
                _require_own(source, part)
        return with_table_moved(text, self.move, self.before)

    def clash(self, seen: Source, now: Source) -> Key | None:
        return _vanished(self.move, seen, now) or _vanished(self.before or (), seen, now)


Change = SetKey | Rename | Move


def _vanished(key: Key, seen: Source, now: Source) -> Key | None:
    was_there = found_at(seen, key) is not None
    return key if was_there and found_at(now, key) is None else None


def clashes(changes: Sequence[Change], seen: Source, now: Source) -> list[Key]:
    """The keys that these changes touch, and that someone else has changed since `seen`."""
    return [*dict.fromkeys(filter(None, (change.clash(seen, now) for change in changes)))]
