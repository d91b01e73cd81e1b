"""Compiles the actions of a binding into operations.

What an action means depends on the kind of control and on what its target can do. That is decided
here and nowhere else. The compiler notes which keys it uses, so `check` knows which do nothing.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from pitlink.config import operations as ops
from pitlink.config.action_table import REPEAT_EVERY, ActionTable, events_of
from pitlink.config.fields import is_own
from pitlink.config.operations import ANY, CompiledAction, Event, Operation
from pitlink.contract.actions import Target, Value, Way
from pitlink.contract.hazards import hazard_of
from pitlink.contract.values import agrees, number, truth
from pitlink.expressions.formulas import Expression, constant
from pitlink.parts.base import Input, Motion

# With no `step`, a knob crosses a target's range in this many detents.
_DETENTS_A_RANGE = 100
_STATE_SETTLE = 0.3
_ONE = constant(1)


@dataclass(frozen=True, eq=False)
class BoundAction:
    """An action's table, with the control that it belongs to."""

    table: ActionTable
    targets: tuple[Target, ...]
    """As the board file declares them. Only `swap` has two."""
    owner: str
    """The name of the control or the state machine."""
    control: Input | None

    @cached_property
    def references(self) -> frozenset[str]:
        """The values that it reads."""
        table = self.table
        formulas = [
            it for it in (table.when, table.step, table.value) if isinstance(it, Expression)
        ]
        return frozenset({table.state} if table.state else ()).union(
            *(formula.references for formula in formulas)
        )

    @property
    def used_keys(self) -> set[str]:
        """Those that bear on it, whether or not they are written."""
        return self._as_declared[1]

    @property
    def unused_keys(self) -> set[str]:
        return self.table.model_fields_set - self.used_keys

    def compiled(self, described: Mapping[Target, Target] | None = None) -> CompiledAction:
        """`described` has what targets turned out to be, once the aircraft has been read."""
        if described and self.targets[0] in described:
            return _Compiler(self, described[self.targets[0]]).compile()[0]
        return self._as_declared[0]

    @cached_property
    def _as_declared(self) -> tuple[CompiledAction, set[str]]:
        return _Compiler(self, self.targets[0]).compile()


class _UsedKeys:
    """Stands for a table, and notes each key that is read through it."""

    def __init__(self, table: ActionTable, used: set[str]) -> None:
        self._table, self._used = table, used

    def __getattr__(self, key: str) -> Any:
        self._used.add(key)
        return getattr(self._table, key)


class _Compiler:
    """It looks at `written` to choose an operation, and takes that operation's keys from `use`."""

    def __init__(self, action: BoundAction, target: Target) -> None:
        self.action, self.written, self.verb = action, action.table, action.table.verb
        self.used = {self.verb}
        self.use = cast(ActionTable, _UsedKeys(action.table, self.used))
        self.motion = action.control.motion if action.control else None
        has_position = self.motion in (Motion.LATCHING, Motion.MOMENTARY)
        has_value = self.verb == "set" and self.written.value is not None
        if (has_value or (has_position and self.verb in ("set", "toggle"))) and self.use.state:
            if self.use.state != target.readback:
                # What the aircraft showed of its steps' direction holds only for its own readback.
                rises = action.targets[0].steps_rise
                target = replace(target, steps_rise=rises, steps_fall=False, positions=())
            settle = target.settle or _STATE_SETTLE
            target = replace(target, readback=self.use.state, settle=settle)
        self.target, self.ways = target, target.ways
        self.on: tuple[Event, ...] = ()
        if events := events_of(action.control):
            self.on = tuple(
                events[it] for it in cast(tuple[Event, ...], self.use.on) if it in events
            )
        self.follows = self.verb in ("set", "toggle") and not (
            self.on or has_value or (self.written.step and self._takes_step())
        )
        """Whether the action takes every position of its control, and not one event."""

    def compile(self) -> tuple[CompiledAction, set[str]]:
        operations = {event: it for event, it in self._operations() if it}
        is_timed = {"long", "short", "repeat"} & set(self.on)
        has_after = is_timed and "after" in self.written.model_fields_set
        counts = Way.STEP in self.ways or any(
            isinstance(it, ops.Click | ops.Add | ops.TuneRadio | ops.TuneSquawk)
            for it in operations.values()
        )
        hazard = None
        if not is_own(self.target.name):
            safe = () if self.written.hazard is False else self.use.safe
            hazard = hazard_of(self.action.owner, self.target, self.use.hazard, safe)
        compiled = CompiledAction(
            self.target,
            operations,
            self.use.when,
            hazard,
            after=self.use.after if has_after else None,
            every=self.use.every if "repeat" in self.on else REPEAT_EVERY,
            accelerate=self.use.accelerate if counts and self.motion is Motion.ROTARY else 1,
            turns_back=len(self.on) != 1,
        )
        return compiled, self.used

    def _operations(self) -> Iterator[tuple[Event, Operation | None]]:
        match self.action.control:
            case None:
                yield ANY, self._once(can_hold=False)
            case Input(motion=Motion.SLIDING):
                for event in self.on or (ANY,):
                    yield event, self._lever()
            case Input(motion=Motion.ROTARY):
                for event in self.on or ("cw", "ccw"):
                    yield event, self._knob()
            case Input(motion=Motion.MOMENTARY):
                for event in self.on or ("press",):
                    yield event, self._button(event)
            case Input() as control:
                # With a `value` and no `on`, a switch acts when it goes on.
                goes_on = self.written.value is not None and control.position_count == 2
                for position in self.on or ((1,) if goes_on else range(control.position_count)):
                    yield position, self._position(control, int(position))

    def _lever(self) -> Operation:
        use, name = self.use, self.target.name
        if self.verb == "set" and self.written.value is not None:
            return self._once(can_hold=False)
        if self.on and (self.verb != "set" or Way.SET not in self.ways):
            return self._once(can_hold=Way.PULSE not in self.ways)
        low, high = self.target.range or (0.0, 1.0)
        ends = (low if use.min is None else use.min, high if use.max is None else use.max)
        values = use.values or ends
        shape = use.deadzone, use.curve, use.detents, use.pickup, use.units or (1.0, 0.0)
        if not use.table and (len(values) < 2 or any(isinstance(it, str) for it in values)):
            reason = "a lever's `values` are two or more numbers, from one end to the other"
            return ops.Unworkable(reason, "values")
        if self.verb != "set" or Way.SET not in self.ways:
            reason = f"a lever can only `set` something that takes a value, unlike {name}"
            return ops.Unworkable(reason, self.verb)
        spread = ((at / (len(values) - 1), number(value)) for at, value in enumerate(values))
        return ops.Slide(use.table or tuple(spread), *shape)

    def _knob(self) -> Operation:
        if not self.on and not {Way.SET, Way.STEP} & self.ways:
            if Way.STEP in self.action.targets[0].ways:
                return self._adjustment()
            reason = f'{self.target.name} has no direction. Add on = "cw" or on = "ccw"'
            return ops.Unworkable(reason, self.verb)
        if self.verb == "set" and self.written.value is None and not self.on:
            return self._adjustment()
        return self._once(can_hold=False)

    def _button(self, event: Event) -> Operation:
        takes_value = Way.SET in self.ways and (self.written.values or Way.STEP not in self.ways)
        if self.follows and self.verb == "set" and takes_value:
            return ops.HoldValue(self._value_at(1, 2), self._value_at(0, 2))
        stays_down = event == "press" and self.verb == "set" and "repeat" not in self.on
        return self._once(can_hold=stays_down or event == "long")

    def _position(self, control: Input, position: int) -> Operation | None:
        sprung, way = position in control.sprung, self.target.way_to_seek
        is_bare = self.verb == "set" and self.written.value is None and not self._counts_clicks()
        keeps_down = Way.HOLD in self.ways and (sprung or Way.PULSE not in self.ways)
        if keeps_down and is_bare:
            is_on = self.on or sprung or (position and not control.sprung)
            if self.follows and position < len(self.use.values):
                is_on = truth(self.use.values[position])
            return ops.PressKey(stays_down=True) if is_on else None
        if way and self.follows:
            count, order = control.position_count, self.use.values
            value = self._value_at(position, count)
            if not (self.written.state or self._rests_at(value)):
                return self._no_such_position(count)
            if sprung:
                rest = self._value_at(control.rest_position(position), count)
                return ops.HoldValue(value, rest, order, seeks=True)
            return ops.Assign(constant(value), order)
        # In every position it can only mean a click at each flip.
        is_click = Way.HOLD in self.ways and len(self.on) == control.position_count
        if way and is_bare and way is not Way.STEP and not is_click:
            return ops.HoldValue(True, False, seeks=True) if sprung else ops.Assign(constant(True))
        if not self.follows:
            return self._once(can_hold=keeps_down)
        if self.ways == {Way.PULSE}:
            return ops.Fire() if sprung or not control.sprung else None
        self.used.add("values")
        if Way.HOLD in self.ways and control.sprung:
            return None
        return ops.Unworkable(
            f"the position of {self.target.name} cannot be told. Add `state` with the value that "
            "holds it, or `on` to fire it from one position"
        )

    def _value_at(self, position: int, count: int) -> Value:
        if position < len(self.use.values):
            return self.use.values[position]
        positions = self.target.positions
        if count in (2, len(positions)) and not all(map(self._rests_at, range(count))):
            return positions[-position if count == 2 else position]
        if self.target.range and self.target.way_to_seek is Way.SET:
            low, high = self.target.range
            if count == 2 or not low <= 0 < count - 1 <= high:
                return low + (high - low) * position / (count - 1)
        return bool(position) if count == 2 else position

    def _rests_at(self, value: Value) -> bool:
        positions, tolerance = self.target.positions, self.target.tolerance
        return not positions or any(agrees(value, it, tolerance) for it in positions)

    def _no_such_position(self, count: int) -> Operation:
        listed = ", ".join(json.dumps(it) for it in self.target.positions)
        return ops.Unworkable(
            f"{self.target.name} has only the positions {listed}. Give `values` one of those for "
            f"each of your {count} positions"
        )

    def _takes_step(self) -> bool:
        """A cockpit control may be stepped until the aircraft has been read and shows otherwise."""
        may_step = Way.STEP in self.action.targets[0].ways
        can_step = may_step and (self.on or self.motion is not Motion.LATCHING)
        return self.verb == "set" and bool(can_step or self.motion is Motion.ROTARY)

    def _counts_clicks(self) -> bool:
        return bool(self.written.step) and self._takes_step()

    def _once(self, *, can_hold: bool) -> Operation:
        """The operation for an event that has no position to follow."""
        name, verb = self.target.name, self.verb
        if verb in ("swap", "cycle"):
            for each in self.action.targets:
                if not (Way.SET in each.ways and each.readback):
                    self.used.add("values")
                    return _not_with(each, verb)
        if verb == "swap":
            return ops.Exchange(self.action.targets[1])
        if verb == "cycle" or (verb == "toggle" and self.written.values and Way.SET in self.ways):
            return ops.NextValue(self.use.values)
        if verb == "set" and (value := self.use.value) is not None:
            if isinstance(value, tuple) or self.target.way_to_seek:
                return ops.Assign(value)
            if Way.HOLD in self.ways and Way.PULSE not in self.ways:
                return ops.PressKey(can_hold, value)
            if self.ways == {Way.PULSE}:
                reason = f"{name} only fires. Remove `value`, or add `state` to read it back"
                return ops.Unworkable(reason, "value")
            return ops.Unworkable(f"{name} takes a `value` only if `state` says where it shows")
        only_steps = Way.STEP in self.ways and Way.HOLD not in self.ways
        if verb == "adjust" or self._counts_clicks() or (verb == "set" and only_steps):
            return self._adjustment()
        # A cockpit knob or slider takes a lever's value, but a press is still a click on it.
        if Way.SET in self.ways and Way.HOLD not in self.ways:
            return ops.Flip() if verb == "toggle" else ops.Assign(constant(True))
        if Way.HOLD in self.ways and (can_hold or self.ways == {Way.HOLD}):
            return ops.PressKey(can_hold)
        return ops.Click(_ONE) if self.ways == {Way.STEP} else ops.Fire()

    def _adjustment(self) -> Operation:
        use = self.use
        if Way.STEP in self.ways:
            return ops.Click(use.step or _ONE)
        if Way.SET not in self.ways:
            # The one fault is enough, without another for each key that goes with it.
            self.used |= {"step", "min", "max", "wrap"}
            if self.verb == "adjust":
                return _not_with(self.target, "adjust")
            name = self.target.name
            return ops.Unworkable(f"{name} cannot be turned. Wire it to a button or a switch")
        if use.channels == "squawk":
            self.used.add("wrap")  # A squawk always goes round, so saying so is no mistake.
            return ops.TuneSquawk(use.step or _ONE, use.digits)
        if use.channels:
            band = None if use.min is None or use.max is None else (use.min, use.max)
            return ops.TuneRadio(use.step or _ONE, use.channels, use.unit, band, use.wrap)
        low, high = self.target.range or (None, None)
        step = 1 if low is None or high is None else (high - low) / _DETENTS_A_RANGE
        low, high = low if use.min is None else use.min, high if use.max is None else use.max
        return ops.Add(use.step or constant(step), low, high, use.wrap, use.snap)


def _not_with(target: Target, verb: str) -> Operation:
    return ops.Unworkable(f"{target.name} cannot be used with `{verb}`. Write it bare", verb)
