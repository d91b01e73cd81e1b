"""The table of keys in `keys.txt`, and finding a row by name or by number."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pitlink.contract.ranking import ranked


class Kind(StrEnum):
    READING = "reading"
    AXIS = "axis"
    VECTOR = "vector"
    TOGGLE = "toggle"
    STEP = "step"
    CHOICE = "choice"
    HOLD = "hold"
    PULSE = "pulse"


@dataclass(frozen=True, slots=True)
class Key:
    name: str
    kind: Kind
    get: int | None
    sets: tuple[int, ...]
    unit: str = ""
    range: tuple[float, float] | None = None
    traits: frozenset[str] = frozenset()
    meaning: str = ""


def _rows() -> Iterator[Key]:
    for line in Path(__file__).with_name("keys.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = Kind(line.strip("[]"))
        elif "|" in line:
            name, get, sets, unit, span, traits, meaning = map(str.strip, line.split("|"))
            low, _, high = span.partition("..")
            yield Key(
                name,
                kind,
                int(get) if get else None,
                tuple(map(int, sets.split())),
                unit,
                (float(low), float(high)) if span else None,
                frozenset(traits.split()),
                meaning,
            )


KEYS = tuple(_rows())
_SET_SUFFIX = {Kind.AXIS: "_set", Kind.TOGGLE: "_toggle", Kind.HOLD: "_hold"}


def _spellings(key: Key) -> list[str]:
    spellings = [key.name]
    if key.get:
        spellings.append(str(key.get))
    # A step or a choice only borrows its set keys, each of which has a row of its own.
    if len(key.sets) == 1:
        spellings += [str(key.sets[0]), key.name + _SET_SUFFIX.get(key.kind, "")]
    return spellings


BY_SPELLING = {spelling: key for key in KEYS for spelling in _spellings(key)}
BY_SPELLING["supercharger"] = BY_SPELLING["supercharger_stage"]


def matching(search: str) -> list[Key]:
    """The keys that match a number, or each word by name or meaning, best first."""
    search = search.strip().lower()
    if search.isdigit():
        return [key for key in KEYS if search.lstrip("0") in map(str, (key.get, *key.sets))]
    found = ranked(KEYS, search, lambda key: [key.name, f"{key.kind} {key.meaning}"])
    named = BY_SPELLING.get(search)
    return [named, *(key for key in found if key is not named)] if named else found
