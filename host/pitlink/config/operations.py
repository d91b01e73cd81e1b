"""What a binding does at an event, once it is compiled. `check` and the engine both read these."""

from collections.abc import Mapping
from dataclasses import dataclass

from pitlink.config.fields import is_own
from pitlink.contract.actions import Setting, Target, Value
from pitlink.contract.hazards import Hazard
from pitlink.contract.values import truth
from pitlink.expressions.formulas import Expression, Lookup

Event = str | int
"""A button's gesture, a knob's direction, a switch's position, a lever's zone, or `ANY`."""
ANY = "any"
"""The event of a lever's whole travel, and the only one of a state machine's transition."""


@dataclass(frozen=True, slots=True)
class Assign:
    """Brings the target to a value, in whichever way the target offers."""

    value: Expression | tuple[float, ...]
    order: tuple[Value, ...] = ()
    """The values through which the target steps, if the binding lists them."""


@dataclass(frozen=True, slots=True)
class HoldValue:
    """Gives the target one value while the control is held, and another afterwards."""

    down: Value
    up: Value
    order: tuple[Value, ...] = ()
    seeks: bool = False
    """Whether it is brought to `down` as `Assign` does, or simply given that value."""


@dataclass(frozen=True, slots=True)
class PressKey:
    """Presses a key that the sim holds down until it is released."""

    stays_down: bool
    """Until the control is let go of. Otherwise the key is tapped."""
    value: Expression | None = None
    """While this is false, the key is released instead."""


@dataclass(frozen=True, slots=True)
class Fire:
    """Sends a command, a script or a click, once."""


@dataclass(frozen=True, slots=True)
class Flip:
    """Goes between false and true, or between the ends of the target's range."""


@dataclass(frozen=True, slots=True)
class NextValue:
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Exchange:
    other: Target


@dataclass(frozen=True, slots=True)
class Click:
    """Turns a target that has only next and previous, by `step` clicks."""

    step: Expression


@dataclass(frozen=True, slots=True)
class Add:
    step: Expression
    low: float | None
    high: float | None
    wrap: bool
    snap: bool


@dataclass(frozen=True, slots=True)
class TuneRadio:
    step: Expression
    channels: str
    unit: str
    band: tuple[float, float] | None
    wrap: bool


@dataclass(frozen=True, slots=True)
class TuneSquawk:
    step: Expression
    digits: int


@dataclass(frozen=True, slots=True)
class Slide:
    """Turns a lever's travel into the target's value."""

    points: tuple[tuple[float, float], ...]
    deadzone: float
    curve: float
    detents: tuple[float, ...]
    pickup: bool
    units: tuple[float, float]
    """A factor and an offset."""


@dataclass(frozen=True, slots=True)
class Unworkable:
    """The target cannot do what the binding asks."""

    reason: str
    key: str | None = None
    """The key for which `check` refuses the file. With none, it only warns."""


Operation = (
    Assign
    | HoldValue
    | PressKey
    | Fire
    | Flip
    | NextValue
    | Exchange
    | Click
    | Add
    | TuneRadio
    | TuneSquawk
    | Slide
    | Unworkable
)


@dataclass(frozen=True, eq=False, slots=True)
class CompiledAction:
    """One action of a binding, for the target as the running aircraft has it."""

    target: Target
    operations: Mapping[Event, Operation]
    when: Expression | None
    hazard: Hazard | None
    after: float | None
    """Seconds until a long press or a repeat, if the binding says."""
    every: float
    accelerate: int
    turns_back: bool
    """Whether turning a knob anticlockwise runs the operation backwards."""

    @property
    def is_own(self) -> bool:
        """Whether it acts on the panel itself, and not on a sim."""
        return is_own(self.target.name)

    def applies(self, values: Lookup) -> bool:
        return self.when is None or truth(self.when(values))

    def is_hazardous(self, value: Setting | None = None) -> bool:
        """Without a value, whether an action of unknown result is."""
        return self.hazard is not None and not self.hazard.allows(value)
