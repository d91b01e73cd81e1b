"""What the link tells of boards, and what it is told to show."""

from collections.abc import Mapping
from dataclasses import dataclass

from pitlink.contract.notices import Notice

Position = bool | int | float
"""A switch or button: bool. A selector: int from 0. A lever: float from 0.0 to 1.0."""


@dataclass(frozen=True, slots=True)
class BoardJoined:
    """A board is configured, and this is where its controls stand."""

    board: str
    port: str
    positions: Mapping[str, Position]
    """Without knobs, and without a selector that stands between two contacts."""


@dataclass(frozen=True, slots=True)
class BoardLost:
    board: str
    reason: str


@dataclass(frozen=True, slots=True)
class Moved:
    board: str
    control: str
    position: Position


@dataclass(frozen=True, slots=True)
class Turned:
    board: str
    control: str
    detents: int
    """Clockwise is positive."""


BoardEvent = BoardJoined | BoardLost | Moved | Turned | Notice


@dataclass(frozen=True, slots=True)
class Look:
    """What an output should show."""

    value: float | str | None = None
    """A lamp's level from 0 to 1, a display's text or a needle's reading. None means no data."""
    brightness: float | None = None
    """From 0 to 1. None leaves a display at the brightness in its own table."""
    color: str | None = None
    """As "#rrggbb". None leaves a lamp the colour in its own table."""


NO_DATA = Look()
