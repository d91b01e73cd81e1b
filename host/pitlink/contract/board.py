"""What the link tells of boards, and what it is told to show."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
class PositionsRead:
    """Where some controls of a joined board stand, although nobody saw them move there. It is the
    first reading from a chip that answers late or comes back."""

    board: str
    positions: Mapping[str, Position | None]
    """None means that the control can no longer be read, because its chip is missing."""


@dataclass(frozen=True, slots=True)
class Moved:
    """The firmware saw a control change, so a hand moved it."""

    board: str
    control: str
    position: Position
    at: float = field(default=0.0, compare=False)
    """When it happened by the board's clock, on the scale of `time.monotonic()`. The interval
    between two such times is true, however late the PC read them."""


@dataclass(frozen=True, slots=True)
class Turned:
    board: str
    control: str
    detents: int
    """Clockwise is positive."""
    at: float = field(default=0.0, compare=False)
    """The same kind of time as `Moved.at`."""


@dataclass(frozen=True, slots=True)
class BoardTime:
    """A board's answer when it is asked the time. Every move before then has been reported, so a
    button that is still down has really been held that long."""

    board: str
    at: float


BoardEvent = BoardJoined | BoardLost | PositionsRead | Moved | Turned | BoardTime | Notice


@dataclass(slots=True, unsafe_hash=True)
class OutputState:
    """What an output should show. It is never changed, but freezing it would make thousands a
    second three times as dear to build."""

    value: float | str | None = None
    """A lamp's level from 0 to 1, a display's text or a needle's reading. None means no data."""
    brightness: float | None = None
    """From 0 to 1. None leaves a display at the brightness in its own table."""
    color: str | None = None
    """As "#rrggbb". None leaves a lamp the colour in its own table."""


NO_DATA = OutputState()
