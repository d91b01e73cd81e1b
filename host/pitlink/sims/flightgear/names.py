"""The names of the things in a cockpit, which are FILE/OBJECT."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol, TypeVar

from pitlink.sims.flightgear.c172p import OTHER_NAME


class Named(Protocol):
    names: list[str]
    """The first is the one that is listed."""


N = TypeVar("N", bound=Named)


def without_index(name: str) -> str:
    return re.sub(r"^([^/]*)\[\d+\]/", r"\1/", name)


def drop_needless_indexes(things: Sequence[Named]) -> None:
    """A file gets an index when a new release of the aircraft adds another of the same name. A
    thing that only one of them has keeps its plain name, and answers to the indexed one too."""
    uses = Counter(map(without_index, {name for thing in things for name in thing.names}))
    for thing in things:
        plain = [without_index(it) if uses[without_index(it)] == 1 else it for it in thing.names]
        thing.names = list(dict.fromkeys(plain + thing.names))


def find_named(things: Sequence[N], name: str, unread: Sequence[str]) -> N:
    """Raises ValueError, with a cause that can follow "because"."""
    named = {other: thing for thing in things for other in thing.names}
    named |= {thing.names[0]: thing for thing in things}
    for known in (name, OTHER_NAME.get(name)):
        if known in named:
            return named[known]
    if indexed := [other for other in named if without_index(other) == name]:
        raise ValueError(f"this aircraft has several of that name: use {' or '.join(indexed)}")
    folded = {other.lower(): other for other in named}
    if close := difflib.get_close_matches(name.lower(), folded, n=1):
        raise ValueError(f"this aircraft has none of that name: did you mean {folded[close[0]]}?")
    hint = f" Not read: {unread[0]}" if unread else ""
    raise ValueError(f"this aircraft has none of that name: `pitlink controls` lists them.{hint}")
