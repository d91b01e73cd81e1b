"""One action of an input's binding, as the board file writes it. `compiler` gives it a meaning."""

from typing import Literal

from pydantic import Field

from pitlink.config.fields import (
    Argument,
    Constant,
    Constants,
    Formula,
    Points,
    Reading,
    TargetName,
    Units,
)
from pitlink.parts.base import Input, Motion, Table
from pitlink.parts.lever import Lever

VERBS = ("set", "toggle", "cycle", "swap", "adjust")
GESTURES = ("press", "release", "short", "long", "repeat")
LONG_AFTER = 0.6
REPEAT_EVERY = 0.1


class ActionTable(Table):
    set: TargetName | None = Field(None, description="Follows the control, or takes `value`.")
    toggle: TargetName | None = Field(None, description="Flips between true and false.")
    cycle: TargetName | None = Field(None, description="Moves to the next of `values`.")
    swap: tuple[TargetName, TargetName] | None = Field(None, description="Two values to exchange.")
    adjust: TargetName | None = Field(None, description="Moves by `step`.")

    on: Constants = Field((), description="The event, position or zone that fires this action.")
    when: Formula | None = Field(None, description="Acts only while this is true.")
    after: float = Field(
        LONG_AFTER, gt=0, le=60, description="Seconds until a long press or a repeat."
    )
    every: float = Field(REPEAT_EVERY, ge=0.01, le=60, description="Seconds between repeats.")
    value: Argument | None = Field(None, description="What to set it to.")
    values: tuple[Constant, ...] = Field((), description="One a position, in the sim's units.")
    state: Reading | None = Field(None, description="The value that holds the target's position.")
    hazard: bool | None = Field(None, description="Whether only a hand may set this off.")
    safe: Constants = Field((), description="A hazard's harmless value, such as gear down.")

    step: Formula | None = Field(None, description="How far one click moves it.")
    min: float | None = Field(None, description="The low end of its range.")
    max: float | None = Field(None, description="The high end of its range.")
    wrap: bool = Field(False, description="Goes round from `max`, which is excluded, to `min`.")
    snap: bool = Field(False, description="Lands on multiples of `step`.")
    channels: Literal["MHz", "50kHz", "25kHz", "8.33kHz", "squawk"] | None = Field(
        None, description="Tunes a radio or a transponder in these steps."
    )
    digits: int = Field(4, ge=1, le=4, description="How many digits of a squawk turn.")
    unit: Literal["MHz", "10kHz", "kHz"] = Field("MHz", description="Of the sim's frequency.")
    accelerate: int = Field(1, ge=1, le=1000, description="Steps a detent in a fast spin.")

    table: Points | None = Field(None, description="[travel, value] pairs.")
    deadzone: float = Field(0, ge=0, lt=1, description="The travel that counts as the centre.")
    curve: float = Field(1, ge=0.1, le=10, description="Above 1, finer near the value 0.")
    detents: tuple[float, ...] = Field((), description="Values at which the lever catches.")
    pickup: bool = Field(False, description="Takes over only on passing the sim's value.")
    units: Units | None = Field(None, description="From your unit to the sim's.")

    @property
    def verb(self) -> str:
        """An action that only one sim has, such as a command, is worked as `set` is."""
        return next((verb for verb in VERBS if getattr(self, verb)), "set")


def events_of(control: Input | None) -> dict[str | int, str | int]:
    """What `on` may say for a control, each with its normal form."""
    match control and control.motion:
        case Motion.MOMENTARY:
            return {gesture: gesture for gesture in GESTURES}
        case Motion.ROTARY:
            return {"cw": "cw", "ccw": "ccw"}
        case Motion.SLIDING if isinstance(control, Lever):
            return {zone: zone for zone in control.zones or ()}
        case Motion.LATCHING if control:
            named: dict[str | int, str | int] = {"off": 0, "on": 1}
            places = range(control.position_count)
            named = (named if len(places) == 2 else {}) | dict(
                zip(control.position_labels, places, strict=False)
            )
            # A label that is a number may go without quotes, unless that is a position too.
            numbers = {int(it): at for it, at in named.items() if str(it).isdecimal()}
            return numbers | {place: place for place in places} | named
    return {}
