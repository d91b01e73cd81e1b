"""Carries out operations: at once on the panel's own values, and by way of `Delivery` on a sim."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from pitlink.config import operations as ops
from pitlink.config.fields import MUTE, is_own
from pitlink.config.operations import CompiledAction, Event
from pitlink.contract.actions import (
    Action,
    Adjust,
    Cause,
    Cycle,
    Hold,
    Intent,
    Origin,
    Pulse,
    Set,
    Setting,
    Step,
    Swap,
    Target,
    Toggle,
)
from pitlink.contract.hazards import Danger, is_end_of
from pitlink.contract.values import truth
from pitlink.wiring.delivery import Delivery
from pitlink.wiring.messages import Messages
from pitlink.wiring.requests import Bring, Follow, LetGo, Owe, Recalculate, Release, as_sets
from pitlink.wiring.tuning import turned
from pitlink.wiring.values import Values
from pitlink.wiring.variables import Variables


class Actuator:
    def __init__(
        self, values: Values, variables: Variables, delivery: Delivery, messages: Messages
    ) -> None:
        self.values, self.delivery, self.messages = values, delivery, messages
        self._variables = variables
        self._own_holds: dict[Hashable, Set] = {}
        """What letting go sets a variable back to."""
        self._commands: list[Target] = []
        self._own_actions: list[Action] = []

    def take_own_actions(self) -> list[Action]:
        """What hands have done to the panel itself since the last call."""
        actions, self._own_actions = self._own_actions, []
        return actions

    def take_commands(self) -> list[Target]:
        """pitlink's own commands, such as `pitlink.sync`, that were given since the last call."""
        commands, self._commands = self._commands, []
        return commands

    def perform(
        self,
        action: CompiledAction,
        event: Event,
        cause: Cause,
        now: float,
        *,
        holder: Hashable = None,
        count: int = 1,
    ) -> Cause:
        """`count` is negative for a knob that is turned back. What is held is held by `holder`.
        The result is the cause as it was passed on, which says whether this was a hazard."""
        target, operation = action.target, action.operations[event]
        value: Setting | None = None
        if isinstance(operation, ops.Assign | ops.PressKey) and operation.value is not None:
            written = operation.value
            value = written if isinstance(written, tuple) else written(self.delivery.foreseen)
            if value is None and not isinstance(written, tuple):
                text = f"{written.source} has no value, so {target.name} is left alone"
                self.messages.complain(cause, text)
                return cause
        elif isinstance(operation, ops.HoldValue):
            value = operation.down
        if isinstance(operation, ops.HoldValue | ops.PressKey) and cause.intent is not Intent.PRESS:
            cause = replace(cause, intent=Intent.PRESS)
        if action.is_hazardous(value):
            cause = replace(cause, hazardous=True)

        match operation:
            case ops.Assign(order=order) if value is not None:
                self.ask(Bring(target, value, order, cause=cause), now)
            case ops.HoldValue(down, up, order, seeks):
                press = Set(target, down, cause=cause)
                self.owe(holder, action, action, cause, now, up, held=press)
                self.ask(Bring(target, down, order, cause=cause) if seeks else press, now)
            case ops.PressKey() if not (value is None or isinstance(value, tuple) or truth(value)):
                release = replace(cause, intent=Intent.RELEASE, hazardous=False)
                self.ask(Hold(target, False, cause=release), now)
            case ops.PressKey(stays_down) if stays_down and holder:
                self._press_key(holder, action, cause, now)
            case ops.PressKey():
                for _ in range(abs(count)):
                    self._press_key(target, action, cause, now)
                    self.let_go(target, cause, now)
            case ops.Click() | ops.Add() | ops.TuneRadio() | ops.TuneSquawk():
                self._turn(operation, target, count, cause, now)
            case ops.Unworkable(reason):
                self.messages.complain(cause, reason)
            case ops.Fire() | ops.Flip() | ops.NextValue() | ops.Exchange():
                for _ in range(abs(count)):
                    self.ask(_one_action(operation, target, count, cause), now)
        return cause

    def owe(
        self,
        holder: Hashable,
        action: CompiledAction,
        press: CompiledAction,
        cause: Cause,
        now: float,
        value: Setting | None = None,
        *,
        fires: bool = False,
        held: Set | None = None,
    ) -> None:
        """Note what undoes a press: a value, the action itself if it `fires`, or else a key's
        release. It is sent when `holder` lets go, or when pitlink has to let go for it."""
        target, hazard = action.target, action.hazard
        if action.is_own:
            if value is not None:
                self._own_holds[holder] = Set(target, value, cause=cause)
            return
        needs_hand = False
        if hazard and (fires or value is not None) and not hazard.allows(value):
            # The end of a burst of fire is no hazard, although it names the same gun as its start.
            is_same = not fires and hazard.danger is not Danger.GEAR
            needs_hand = not (cause.hazardous and (is_same or is_end_of(hazard, press.hazard)))
        release = Release(self.delivery.sim, target, value, fires, cause.control)
        self.delivery.ask(Owe(holder, release, needs_hand, held, cause=cause), now)

    def let_go(self, holder: Hashable, cause: Cause, now: float, *, replaced: bool = False) -> None:
        if holder not in self._own_holds:
            cause = replace(cause, hazardous=False)
            self.delivery.ask(LetGo(holder, replaced, cause=cause), now)
            return
        release = self._own_holds.pop(holder)
        if not replaced:
            self.ask(release, now)

    def ask(self, request: Action | Bring | Follow | Recalculate, now: float) -> None:
        names = [request.target.name, *([request.other.name] if isinstance(request, Swap) else [])]
        if not any(map(is_own, names)):
            self.delivery.ask(request, now)
        elif isinstance(request, Pulse):
            self._commands.append(request.target)
            self._note(request)
        elif isinstance(request, Set | Bring | Follow):
            name, value = request.target.name, request.value
            if isinstance(value, tuple) or not self._variables.set(name, value, now):
                self.messages.complain(request.cause, f"{name} is not declared to take that value")
            else:
                self._note(Set(request.target, value, cause=request.cause))
        elif not isinstance(request, Hold):
            try:
                results = as_sets(request, self.values.held)
            except ValueError as fault:
                self.messages.complain(request.cause, str(fault))
                return
            for result in results:
                self.ask(result, now)

    def _note(self, action: Action) -> None:
        if action.cause.origin is Origin.HAND:
            self._own_actions.append(action)

    def _press_key(
        self, holder: Hashable, action: CompiledAction, cause: Cause, now: float
    ) -> None:
        if action.target != MUTE:  # Its position is all that counts.
            self.owe(holder, action, action, cause, now)
            self.ask(Hold(action.target, True, cause=cause), now)

    def _turn(
        self,
        operation: ops.Click | ops.Add | ops.TuneRadio | ops.TuneSquawk,
        target: Target,
        count: int,
        cause: Cause,
        now: float,
    ) -> None:
        if not (size := operation.step.number(self.delivery.foreseen)):
            return
        match operation:
            case ops.Click():
                self.ask(Step(target, round(count * size), cause=cause), now)
            case ops.Add(_, low, high, wrap, snap=False) if target.computes:
                self.ask(Adjust(target, count * size, low, high, wrap, cause=cause), now)
            case _:
                formula = partial(turned, operation, count, size)
                self.ask(Recalculate(target, formula, cause=cause), now)


def _one_action(
    operation: ops.Fire | ops.Flip | ops.NextValue | ops.Exchange,
    target: Target,
    count: int,
    cause: Cause,
) -> Action:
    match operation:
        case ops.Fire():
            return Pulse(target, cause=cause)
        case ops.Flip():
            return Toggle(target, cause=cause)
        case ops.NextValue(values):
            return Cycle(target, values if count > 0 else values[::-1], cause=cause)
        case ops.Exchange(other):
            return Swap(target, other, cause=cause)
