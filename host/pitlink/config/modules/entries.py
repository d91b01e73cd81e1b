"""The tables that modules and keypads stand for. Each key remembers who wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pitlink.config.toml_file import File
from pitlink.parts.base import Key

LIBRARY = Path(__file__).parents[2] / "library"
"""The folder of the modules that come with pitlink."""

_MOST_NOTED = 60


class Place(NamedTuple):
    path: Path
    line: int
    note: str = ""
    """Names the other line that a fault involves, if there is one."""
    is_library: bool = False
    """Whether the text to blame is the library's, so that the line is only where it is used."""


class Insertion(NamedTuple):
    """A parameter that was put into a module's text."""

    key: Key
    origin: "Origin"
    is_whole: bool
    """Whether the key holds nothing but the parameter."""


@dataclass(frozen=True)
class Origin:
    file: File
    key: Key
    use: "Origin | None" = None
    """The `[module.NAME]` table that brought this text in. None in a board's own files."""
    insertions: tuple[Insertion, ...] = ()

    def at(self, *rest: str | int) -> "Origin":
        return replace(self, key=(*self.key, *rest))

    def place(self) -> Place:
        """A fault in the library's text can be mended only where the module is used."""
        here = Place(self.file.path, self.file.line(self.key))
        if self.use is None:
            return here
        is_library = self.file.path.parent == LIBRARY
        note = f" (from {self.file.path.name if is_library else here.path}:{here.line})"
        for key, origin, is_whole in self.insertions:
            is_within = key == self.key[: len(key)]
            if (is_within and is_whole) or (is_library and key[: len(self.key)] == self.key):
                return origin.place()._replace(note=note)
        used = self.use.place()
        if is_library:
            return used._replace(note=note, is_library=True)
        name = f"{self.use.key[-1]!s:.{_MOST_NOTED}}"
        return here._replace(note=f" (used as `{name}` at {used.path}:{used.line})")


class Setting(NamedTuple):
    value: Any
    origin: Origin

    def settings(self) -> dict[str, "Setting"]:
        """The keys of a table."""
        return {key: Setting(value, self.origin.at(key)) for key, value in self.value.items()}


class ModulePattern(str):
    """The aircraft of an override that a module brings.

    It equals no other text, so the override keeps its own rank, below the user's, although
    another module or the user may name the same aircraft.
    """

    __slots__ = ()
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other


@dataclass
class Entry:
    """One control, chip or variable, or one aircraft's override for it."""

    kind: str
    name: str
    origin: Origin
    root: Key
    """The table in the board's own files from which it comes."""
    settings: dict[str, Setting] = field(default_factory=dict)
    aircraft: str | None = None
    heading: str | None = None
    """What messages call it, if not by its own key."""

    @property
    def key(self) -> Key:
        own = (self.kind, self.name)
        return own if self.aircraft is None else ("aircraft", self.aircraft, *own)

    @property
    def table(self) -> dict[str, Any]:
        return values_of(self.settings)

    def place(self, rest: Key) -> Place:
        setting = self.settings.get(str(rest[0])) if rest else None
        place = (setting.origin.at(*rest[1:]) if setting else self.origin).place()
        if not place.is_library:
            return place
        # The line that wires this part is nearer to the mistake than the module's heading.
        part = self.origin.place()
        return place._replace(path=part.path, line=part.line)


def values_of(settings: Mapping[str, Setting]) -> dict[str, Any]:
    return {key: setting.value for key, setting in settings.items()}
