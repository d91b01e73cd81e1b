"""What an input does: one action of a binding."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from pydantic import Field, PrivateAttr

from pitlink.config.expressions import Expression
from pitlink.config.fields import Aim, Argument, Constant, Events, Formula, Points, Reading, Units
from pitlink.config.report import unknown
from pitlink.contract.actions import Target, Way
from pitlink.parts.base import Input, Motion, Table

VERBS = ("set", "toggle", "cycle", "swap", "adjust")
GESTURES = ("press", "release", "short", "long", "repeat")

_STEPPING = {"step", "min", "max", "wrap", "snap", "channels", "digits", "unit", "accelerate"}
_SHAPING = {"table", "deadzone", "curve", "detents", "pickup", "units"}


class Act(Table):
    set: Aim | None = Field(None, description="Follows the control, or takes `value`.")
    toggle: Aim | None = Field(None, description="Flips between true and false.")
    cycle: Aim | None = Field(None, description="Moves to the next of `values`.")
    swap: tuple[Aim, Aim] | None = Field(None, description="Two values to exchange.")
    adjust: Aim | None = Field(None, description="Moves by `step`.")

    on: Events = Field((), description="The event or position that fires this action.")
    when: Formula | None = Field(None, description="Acts only while this is true.")
    after: float = Field(0.6, gt=0, le=60, description="Seconds until a long press or a repeat.")
    every: float = Field(0.1, ge=0.01, le=60, description="Seconds between repeats.")
    value: Argument | None = None
    values: tuple[Constant, ...] = Field((), description="One a position, in the sim's units.")
    state: Reading | None = Field(None, description="The value that holds the target's position.")

    step: Formula | None = None
    min: float | None = None
    max: float | None = None
    wrap: bool = Field(False, description="Goes round from `max`, which is excluded, to `min`.")
    snap: bool = Field(False, description="Lands on multiples of `step`.")
    channels: Literal["MHz", "50kHz", "25kHz", "8.33kHz", "squawk"] | None = None
    digits: int = Field(4, ge=1, le=4, description="How many digits of a squawk turn.")
    unit: Literal["MHz", "10kHz", "kHz"] = Field("MHz", description="Of the sim's frequency.")
    accelerate: int = Field(1, ge=1, le=1000, description="Steps a detent in a fast spin.")

    table: Points | None = Field(None, description="[travel, value] pairs.")
    deadzone: float = Field(0, ge=0, lt=1, description="The travel that counts as the centre.")
    curve: float = Field(1, ge=0.1, le=10, description="Above 1, finer near the value 0.")
    detents: tuple[float, ...] = Field((), description="Values at which the lever catches.")
    pickup: bool = Field(False, description="Takes over only on passing the sim's value.")
    units: Units | None = None

    _sim_verb: Target | None = PrivateAttr(None)

    @cached_property
    def verb(self) -> str:
        return next((verb for verb in VERBS if getattr(self, verb)), "set")

    @cached_property
    def targets(self) -> tuple[Target, ...]:
        one = self.set or self.toggle or self.cycle or self.adjust or self._sim_verb
        return self.swap or ((one,) if one else ())

    @cached_property
    def references(self) -> frozenset[str]:
        formulas = [it for it in (self.when, self.step, self.value) if isinstance(it, Expression)]
        return frozenset({self.state} if self.state else ()).union(
            *(f.references for f in formulas)
        )

    def aim_at(self, target: Target) -> None:
        """For a verb that only one sim has."""
        self._sim_verb = target


def events_of(control: Input | None) -> dict[str | int, str | int]:
    """What `on` may say for a control, each with its normal form."""
    match control and control.motion:
        case Motion.MOMENTARY:
            return {gesture: gesture for gesture in GESTURES}
        case Motion.ROTARY:
            return {"cw": "cw", "ccw": "ccw"}
        case Motion.LATCHING if control:
            named: dict[str | int, str | int] = {"off": 0, "on": 1}
            places = range(control.position_count)
            return {place: place for place in places} | (named if len(places) == 2 else {})
    return {}


def _keys_read(act: Act, motion: Motion | None) -> set[str]:
    keys = {act.verb, "when"}
    if motion is Motion.SLIDING:
        return keys | _SHAPING | {"values", "min", "max"}
    keys |= {"on"} if motion else set()
    keys |= {"after"} if {"long", "short", "repeat"} & set(act.on) else set()
    keys |= {"every"} if "repeat" in act.on else set()
    if act.verb == "set" and act.value is not None:
        return keys | {"value", "state"}
    stepped = Way.STEP in act.targets[0].ways and motion is not Motion.LATCHING
    if act.verb == "adjust" or (act.verb == "set" and (motion is Motion.ROTARY or stepped)):
        keys |= _STEPPING - {"digits" if act.channels != "squawk" else "unit"}
        keys -= {"unit"} if not act.channels else set()
        keys -= {"accelerate"} if motion is not Motion.ROTARY else set()
    if act.verb == "cycle":
        return keys | {"values"}
    if act.verb in ("set", "toggle") and motion in (Motion.LATCHING, Motion.MOMENTARY):
        return keys | {"state"} | (set() if act.on else {"values"})
    return keys


def act_faults(act: Act, control: Input | None) -> Iterator[tuple[str, str]]:
    """What cannot work on this kind of control, or in a transition, each with its key."""
    motion, target = control.motion if control else None, act.targets[0]
    owner = f"a {control.kind}" if control else "a transition"
    for key in act.model_fields_set - _keys_read(act, motion):
        yield key, f"`{key}` does nothing in this `{act.verb}` on {owner}. Remove it"
    if events := events_of(control):
        for event in act.on:
            if event not in events:
                yield "on", unknown(f"event of {owner},", str(event), map(str, events))
    if motion is Motion.SLIDING and (act.verb != "set" or Way.SET not in target.ways):
        yield act.verb, f"a lever can only `set` something that takes a value, unlike {target.name}"
    if motion is Motion.SLIDING and act.values:
        if len(act.values) < 2 or any(isinstance(value, str) for value in act.values):
            yield "values", "a lever's `values` are two or more numbers, from one end to the other"
    elif act.verb == "cycle":
        if len(act.values) < 2:
            yield "cycle", "`cycle` needs two or more `values`"
    elif act.values and control and len(act.values) != control.position_count:
        yield "values", f"give one value for each of the {control.position_count} positions"
    if sum(map(bool, (act.values, act.table, (act.min, act.max) != (None, None)))) > 1:
        yield "values", "use only one of `values`, `table`, and `min` with `max`"
    needed = {"adjust": {Way.SET, Way.STEP}, "swap": {Way.SET}, "cycle": {Way.SET}}.get(act.verb)
    for each in act.targets:
        if needed and not (needed & each.ways and (each.readback or act.verb == "adjust")):
            yield act.verb, f"{each.name} cannot be used with `{act.verb}`. Write it bare"
    if act.min is not None and act.max is not None and act.min >= act.max:
        yield "max", "`max` must be above `min`"
    if act.wrap and None in (act.min, act.max) and not (target.range or act.channels):
        yield "wrap", "`wrap` needs `min` and `max`"
    if act.channels == "squawk" and act.step and act.step({}) not in (1, 10, 100, 1000):
        yield "step", "a squawk's `step` is the digit that turns: 1, 10, 100 or 1000"
    if motion is Motion.ROTARY and not act.on and not {Way.SET, Way.STEP} & target.ways:
        yield act.verb, f'{target.name} has no direction. Add on = "cw" or on = "ccw"'
