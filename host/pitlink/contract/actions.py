"""What a sim offers to act on, described as data, and the actions that wiring sends to it."""

from dataclasses import dataclass, field
from enum import StrEnum

Value = bool | int | float | str
Setting = Value | tuple[float, ...]
"""Some targets take several numbers at once."""


class Way(StrEnum):
    """How a target can be worked."""

    SET = "set"  # takes a value: Set
    TOGGLE = "toggle"  # flips between two states: Pulse
    STEP = "step"  # next and previous: Step
    PULSE = "pulse"  # fires once: Pulse
    HOLD = "hold"  # pressed until released: Hold


@dataclass(frozen=True, slots=True)
class Target:
    """Something in a sim that a control can act on."""

    name: str
    """Normalised, and shown to the user."""
    ways: frozenset[Way]
    detail: str = ""
    """Whatever else the sim's own client needs. Text, so that a held target can be stored."""
    readback: str | None = None
    """The reading that shows the target's state."""
    range: tuple[float, float] | None = None
    """What a lever spans and a knob stays within, unless the board file says otherwise."""
    computes: bool = False
    """The sim works out Adjust, Toggle, Cycle and Swap itself, so they cannot race the mouse.
    Otherwise wiring works them out from the readback and sends Set."""
    settle: float = 0.0
    """Seconds after which an action has shown in the readback, or never will."""
    patience: float = 0.0
    """Seconds to keep trying while the readback disagrees. 0 means that a Set is sent once."""
    tolerance: float = 1e-4
    """How far the readback may lie from a value and still agree with it."""
    syncs: bool = True
    """False if the sim's own client knows that a sync must leave it alone."""
    steps_rise: bool = True
    """A positive Step is known to raise the readback. Otherwise wiring finds out by trying."""
    steps_fall: bool = False
    """A positive Step is known to lower the readback. It is never true with `steps_rise`."""
    positions: tuple[Value, ...] = ()
    """All the values at which it rests, if they are few and known. A positive Step goes to the
    next one, or with `steps_fall` to the one before."""
    is_gear: bool = False
    """The sim's client knows that this is the gear lever, and that a true value means down."""
    bindings: str = ""
    """The scripts and commands that working it runs, in which hazards are looked for."""
    repeatable: bool = False
    """Firing it twice is the same as firing it once, as with a command that turns a light on."""
    leaves: tuple[str, Value] | None = None
    """A reading, and the value that it has once this repeatable target has fired."""

    @property
    def key(self) -> tuple[str, str]:
        """What two descriptions of one target have in common. Two scripts can share a name."""
        return self.name, self.detail

    @property
    def way_to_seek(self) -> Way | None:
        """How it can be brought to a value, if it can.

        A cockpit knob is turned rather than set, since its own bindings may do more than set."""
        if self.readback and Way.STEP in self.ways:
            return Way.STEP
        if Way.SET in self.ways:
            return Way.SET
        return Way.TOGGLE if self.readback and {Way.TOGGLE, Way.PULSE} & self.ways else None


class Origin(StrEnum):
    """Who asked for an action."""

    HAND = "hand"
    SYNC = "sync"
    CONDITION = "condition"  # a state machine that followed the sim or a timer
    CLEANUP = "cleanup"  # pitlink itself, letting go of what no hand can let go of any more


class Intent(StrEnum):
    """What an action stands for, which decides how late it may arrive."""

    POSITION = "position"  # stays true until the control moves again
    PRESS = "press"  # a press or a detent, which is wrong once the moment has passed
    RELEASE = "release"  # must arrive, however late


@dataclass(frozen=True, slots=True)
class Cause:
    """Why an action is sent."""

    control: str = ""
    """As BOARD.NAME."""
    origin: Origin = Origin.HAND
    intent: Intent = Intent.PRESS
    at: float = 0.0
    """When the control moved, as a `time.monotonic()`."""
    hazardous: bool = False
    read_back: bool = False
    """Wiring watches the result, so the sim's client need not spend anything on a receipt."""


@dataclass(frozen=True, slots=True)
class Caused:
    cause: Cause = field(default=Cause(), compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class Set(Caused):
    target: Target
    value: Setting


@dataclass(frozen=True, slots=True)
class Pulse(Caused):
    target: Target


@dataclass(frozen=True, slots=True)
class Step(Caused):
    target: Target
    count: int
    """Negative for the other direction."""


@dataclass(frozen=True, slots=True)
class Hold(Caused):
    """A sim's client sees to it that a release arrives, however lossy its link."""

    target: Target
    down: bool


@dataclass(frozen=True, slots=True)
class Adjust(Caused):
    target: Target
    amount: float
    min: float | None = None
    max: float | None = None
    wrap: bool = False
    """Go round from `max`, which is itself excluded, to `min`."""


@dataclass(frozen=True, slots=True)
class Toggle(Caused):
    target: Target


@dataclass(frozen=True, slots=True)
class Cycle(Caused):
    """Move to the value after the present one, or to the first if it is none of them."""

    target: Target
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Swap(Caused):
    target: Target
    other: Target


Action = Set | Pulse | Step | Hold | Adjust | Toggle | Cycle | Swap


def is_release(action: Action) -> bool:
    """Whether a sim's client should try to send it even while the sim takes no input."""
    return action.cause.intent is Intent.RELEASE or (isinstance(action, Hold) and not action.down)
