"""Inputs with their bindings: what all kinds share, and switches, levers and knobs."""

import math
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pitlink.config import operations as ops
from pitlink.config.compiler import BoundAction
from pitlink.config.fields import MUTE, is_own
from pitlink.config.operations import ANY, CompiledAction, Event
from pitlink.contract.actions import Cause, Intent, Origin, Setting, Target, Value
from pitlink.contract.board import Position
from pitlink.contract.values import agrees, interpolate
from pitlink.parts.base import Input, Motion
from pitlink.parts.lever import Lever
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.machines import Machines
from pitlink.wiring.requests import Bring, Follow

NEAR = 0.02
"""The share of a lever's travel within which two positions count as the same."""
# A detent catches the lever within this share of its whole range.
_DETENT_REACH = 0.03
# A lever has to pass the edge of a zone by this share of its travel.
_ZONE_EDGE = 0.005
_ROUNDING = 1e-6
# Detents a second, and the share of `accelerate` that each then gets.
_ACCELERATION = ((10.0, 0.0), (40.0, 1.0))
# Detents that are reported together were not turned infinitely fast, so the rate is an average.
_RATE_WINDOW = 0.15


@dataclass(frozen=True, slots=True)
class Setpoint:
    """What one action makes of the position in which a control stands."""

    action: CompiledAction
    value: Value | None
    """None if the position only fires or holds something."""
    tolerance: float = 0.0
    order: tuple[Value, ...] | None = None
    """None for a lever, whose value is always set directly."""

    def request(self, cause: Cause) -> Bring | Follow:
        assert self.value is not None
        if self.order is None:
            return Follow(self.action.target, float(self.value), cause=cause)
        return Bring(self.action.target, self.value, self.order, cause=cause)

    def agrees_with(self, value: Value) -> bool:
        tolerance = self.action.target.tolerance + self.tolerance
        return self.value is None or agrees(value, self.value, tolerance)


class WiredInput:
    def __init__(
        self,
        board: str,
        control: Input,
        bound: Sequence[BoundAction],
        actuator: Actuator,
        machines: Machines,
    ) -> None:
        self.board, self.control, self.bound = board, control, bound
        self.name = f"{board}.{control.name}"
        self.reading = f"panel.{self.name}"
        self.actions = [action.compiled() for action in bound]
        self.position: Position | None = None
        self._actuator, self._machines = actuator, machines
        self._holding: dict[int, CompiledAction] = {}
        """The actions that are owed a release, by their place in the binding."""

    @property
    def does_anything(self) -> bool:
        return (bool(self.actions) and not self.can_mute) or self._machines.listens(self.reading)

    @property
    def can_mute(self) -> bool:
        return any(action.target == MUTE for action in self.actions)

    @property
    def is_muting(self) -> bool:
        """This goes by position, so that no saved file or outage ends it under the pilot's hand."""
        is_button = self.control.motion is Motion.MOMENTARY
        if self.position is None or (is_button and not self.position):
            return False
        events = ("press", "long") if is_button else (int(self.position),)
        return any(action.target == MUTE for _, action, _ in self._due(*events))

    def describe(self, described: Mapping[Target, Target]) -> None:
        """What the aircraft turns out not to allow is said at once, and not at the first move."""
        self.actions = [action.compiled(described) for action in self.bound]
        for bound, action in zip(self.bound, self.actions, strict=True):
            for operation in action.operations.values() if bound.targets[0] in described else ():
                if isinstance(operation, ops.Unworkable):
                    self._actuator.messages.complain(Cause(self.name), operation.reason)

    def place(self, position: Position | None) -> None:
        """Take a position without acting on it."""
        self.position = position

    def move(self, position: Position, at: float, now: float) -> None:
        """A hand moved the control at the time `at`."""

    def setpoints(self) -> Iterator[Setpoint]:
        return iter(())

    def let_go(self, now: float) -> None:
        """Release all that the control holds, although no hand was seen to."""
        self._release_all(Cause(self.name, Origin.CLEANUP, at=now), now)

    def _due(self, *events: Event) -> list[tuple[int, CompiledAction, Event]]:
        """All conditions are judged before any action, so that one cannot set off the next."""
        values = self._actuator.delivery.foreseen
        return [
            (index, action, event)
            for index, action in enumerate(self.actions)
            if (event := next((it for it in events if it in action.operations), None)) is not None
            and action.applies(values)
        ]

    def _perform(
        self,
        due: Iterable[tuple[int, CompiledAction, Event]],
        cause: Cause,
        now: float,
        ending: Event | None = None,
    ) -> None:
        """An action of the `ending` event that undoes one of these is a release. It is owed as
        soon as that press has gone, so that it is sent even if the event never comes."""
        for index, action, event in due:
            match action.operations[event]:
                case ops.HoldValue() | ops.PressKey(stays_down=True):
                    self._holding[index] = action
            before = self._actuator.delivery.foreseen_in(action.target)
            passed_on = self._actuator.perform(action, event, cause, now, holder=(self.name, index))
            if ending is None:
                continue
            for other, release in enumerate(self.actions):
                if ending in release.operations and other not in self._holding:
                    fires, value = _undoing(action, release, release.operations[ending], before)
                    if (fires or value is not None) and release.when in (None, action.when):
                        self._holding[other], holder = release, (self.name, other)
                        self._actuator.owe(
                            holder, release, action, passed_on, now, value, fires=fires
                        )

    def _release_all(self, cause: Cause, now: float, replaced: Iterable[Target] = ()) -> None:
        holding, self._holding = self._holding, {}
        keys = {target.key for target in replaced}
        for index, action in holding.items():
            is_replaced = action.target.key in keys
            self._actuator.let_go((self.name, index), cause, now, replaced=is_replaced)


def _undoing(
    press: CompiledAction, action: CompiledAction, operation: ops.Operation, before: Value | None
) -> tuple[bool, Setting | None]:
    """Whether an operation undoes a press by firing, or else the value by which it does."""
    if press is action or press.is_own or action.is_own:
        return False, None
    if press.target.key == action.target.key and isinstance(operation, ops.Assign):
        return False, operation.value if isinstance(operation.value, tuple) else operation.value({})
    if press.target.key == action.target.key and isinstance(operation, ops.Flip):
        return False, before
    return isinstance(operation, ops.Fire), None


class WiredSwitch(WiredInput):
    """A switch or a selector. It has a position, which the sim is brought to."""

    def setpoints(self) -> Iterator[Setpoint]:
        if self.position is None or int(self.position) in self.control.sprung:
            return
        for _, action, event in self._due(int(self.position)):
            operation = action.operations[event]
            if not isinstance(operation, ops.Assign) or isinstance(operation.value, tuple):
                yield Setpoint(action, None)
            elif (value := operation.value(self._actuator.values.latest)) is not None:
                yield Setpoint(action, value, order=operation.order)

    def move(self, position: Position, at: float, now: float) -> None:
        delivery, before, place = self._actuator.delivery, self.position, int(position)
        self.position, sprung = position, place in self.control.sprung
        cause = Cause(self.name, Origin.HAND, Intent.PRESS if sprung else Intent.POSITION, at)
        due = self._due(place)
        if not due:
            self._say_held_back(place, now)
        if delivery.switch_moved(self.name, before, position):
            due = [it for it in due if _is_harmless_twice(it[1], place)]
        # A script that was owed as a release runs as that, and a value that is set anew needs none.
        owed = {it for it, _, _ in due if it in self._holding and self._fires(it, place)}
        due = [it for it in due if it[0] not in owed]
        assigned = [it for _, it, _ in due if isinstance(it.operations[place], ops.Assign)]
        self._release_all(cause, now, [action.target for action in assigned])
        self._perform(due, cause, now, self.control.rest_position(place) if sprung else None)
        if not delivery.outage:
            self._machines.announce(self.reading, place, replace(cause, intent=Intent.PRESS), now)
        elif self._machines.listens(self.reading):
            delivery.dropped(self.name, now)

    def _say_held_back(self, position: int, now: float) -> None:
        """A condition on the sim, such as a gear lever's lock, leaves the switch standing where
        the aircraft's does not. One on the panel alone is the pilot's own choice."""
        conditions = (it.when for it in self.actions if it.when and position in it.operations)
        if when := next((it for it in conditions if not all(map(is_own, it.references))), None):
            text = f"not sent, because this is not true now: {when.source}"
            self._actuator.messages.name(self.name, text, now)

    def _fires(self, index: int, position: int) -> bool:
        return isinstance(self.actions[index].operations[position], ops.Fire)


def _is_harmless_twice(action: CompiledAction, position: int) -> bool:
    is_value = isinstance(action.operations[position], ops.Assign)
    return is_value or action.is_own or action.target.repeatable


def _lever_value(slide: ops.Slide, travel: float) -> float:
    values = [value for _, value in slide.points]
    if slide.deadzone:
        off_centre = max(0.0, abs(travel - 0.5) - slide.deadzone / 2) / (1 - slide.deadzone)
        travel = 0.5 + math.copysign(off_centre, travel - 0.5)
    if slide.curve != 1 and (slide.deadzone or values[0] == -values[-1]):
        travel = 0.5 + math.copysign(abs(2 * travel - 1) ** slide.curve / 2, travel - 0.5)
    elif slide.curve != 1:
        travel **= slide.curve
    value = interpolate(slide.points, travel)
    nearest = min(slide.detents, key=lambda detent: abs(detent - value), default=math.inf)
    if abs(nearest - value) <= _DETENT_REACH * (max(values) - min(values)):
        value = nearest
    factor, offset = slide.units
    return round(value * factor + offset, 6)


def _lever_tolerance(slide: ops.Slide) -> float:
    """How far the sim's value may lie from the lever's, and still count as the same."""
    return NEAR * abs(_lever_value(slide, 1) - _lever_value(slide, 0))


class WiredLever(WiredInput):
    """Its travel, shaped, is the target's value. Each zone is like a short lever of its own, and
    coming into one is an event."""

    control: Lever
    _zones: frozenset[str] = frozenset()

    def place(self, position: Position | None) -> None:
        self.position = position
        self._zones = frozenset() if position is None else self.control.zones_at(position)

    def setpoints(self) -> Iterator[Setpoint]:
        if self.position is None:
            return
        for _, action, event in self._due(ANY, *self._zones):
            operation = action.operations[event]
            if isinstance(operation, ops.Slide):
                value = _lever_value(operation, self._travel(event, self.position))
                yield Setpoint(action, value, _lever_tolerance(operation))
            elif isinstance(operation, ops.Assign):
                result = self._result(operation, self.position)
                yield Setpoint(action, result, order=operation.order)

    def move(self, position: Position, at: float, now: float) -> None:
        before, self.position = self.position, position
        cause = Cause(self.name, Origin.HAND, Intent.POSITION, at)
        was_in, self._zones = self._zones, self._zones_after(position)
        entered, left = self._zones - was_in, was_in - self._zones
        leaving, due = self._due(*left) if left else (), self._due(ANY, *entered, *self._zones)
        # A quick hand skips the end of a zone, which its target must still reach.
        for _, action, event in leaving:
            if isinstance(action.operations[event], ops.Slide):
                self._slide(action, event, before, position, cause, now)
        for index, action in [*self._holding.items()] if left else ():
            if self._zones.isdisjoint(action.operations):
                del self._holding[index]
                self._actuator.let_go((self.name, index), cause, now)
        for index, action, event in due:
            operation = action.operations[event]
            if isinstance(operation, ops.Slide):
                self._slide(action, event, before, position, cause, now)
            elif event in entered and index not in self._holding:
                self._perform([(index, action, event)], cause, now)
            elif event == ANY and self._has_changed(action, before, position):
                self._actuator.perform(action, event, cause, now)
        for zone in sorted(entered) if not self._actuator.delivery.outage else ():
            self._machines.announce(self.reading, zone, replace(cause, intent=Intent.PRESS), now)

    def _zones_after(self, position: float) -> frozenset[str]:
        """A lever that trembles on the edge of a zone stays on the side where it was."""
        if not self.control.zones:
            return self._zones
        nearby = (position - _ZONE_EDGE, position + _ZONE_EDGE) if 0 < position < 1 else ()
        if self._zones in (self.control.zones_at(min(1, max(0, it))) for it in nearby):
            return self._zones
        return self.control.zones_at(position)

    def _travel(self, event: Event, position: float) -> float:
        """How far the lever is through a zone, from 0 to 1."""
        if event == ANY or not self.control.zones:
            return position
        start, end = self.control.zones[str(event)]
        return min(1.0, max(0.0, (position - start) / (end - start)))

    def _result(self, assign: ops.Assign, position: float) -> Value | None:
        if isinstance(assign.value, tuple):
            return None
        return assign.value(ChainMap({self.reading: position}, self._actuator.values.latest))

    def _has_changed(self, action: CompiledAction, before: float | None, position: float) -> bool:
        """A `value` is sent when the move changes it, or if the sim has gone elsewhere."""
        assign = action.operations[ANY]
        if not isinstance(assign, ops.Assign) or before is None:
            return True
        value, held = (
            self._result(assign, position),
            self._actuator.delivery.foreseen_in(action.target),
        )
        if value is None or value != self._result(assign, before):
            return True
        return held is not None and not agrees(held, value, action.target.tolerance + _ROUNDING)

    def _slide(
        self,
        action: CompiledAction,
        event: Event,
        before: float | None,
        position: float,
        cause: Cause,
        now: float,
    ) -> None:
        slide = action.operations[event]
        assert isinstance(slide, ops.Slide)
        value = _lever_value(slide, self._travel(event, position))
        earlier = None if before is None else _lever_value(slide, self._travel(event, before))
        if self._takes_over(action.target, slide, earlier, value):
            cause = replace(cause, hazardous=True) if action.is_hazardous(value) else cause
            self._actuator.ask(Follow(action.target, value, cause=cause), now)

    def _takes_over(
        self, target: Target, slide: ops.Slide, earlier: float | None, value: float
    ) -> bool:
        held = self._actuator.delivery.foreseen_in(target)
        if held is None:
            return True
        # Within a detent or a dead zone nothing changes, unless the sim has gone elsewhere.
        if earlier == value and agrees(held, value):
            return False
        if not slide.pickup:
            return True
        low, high = sorted((value, value if earlier is None else earlier))
        return agrees(held, (low + high) / 2, (high - low) / 2 + _lever_tolerance(slide))


class WiredKnob(WiredInput):
    """Every detent is a step, or several in a fast spin if the binding asks for that."""

    _turned_at = -math.inf
    _recent = 0.0
    """Detents in the present direction, the older ones counting less."""

    def turn(self, detents: int, at: float, now: float) -> set[str]:
        """Returns the values on which the actions that ran were conditional."""
        fading = math.exp(min(0.0, self._turned_at - at) / _RATE_WINDOW)
        earlier = self._recent * fading if self._recent * detents > 0 else 0.0
        self._recent, self._turned_at = earlier + detents, at
        haste = interpolate(_ACCELERATION, abs(earlier) / _RATE_WINDOW)

        event, cause, read = "cw" if detents > 0 else "ccw", Cause(self.name, at=at), set[str]()
        for index, action, _ in self._due(event):
            count = detents if action.turns_back else abs(detents)
            count *= 1 + round((action.accelerate - 1) * haste)
            self._actuator.perform(action, event, cause, now, count=count)
            read |= self.bound[index].references
        for _ in range(abs(detents)):
            self._machines.announce(self.reading, event, cause, now)
        return read
