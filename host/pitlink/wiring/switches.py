"""Switches and selectors. They have a position, which the sim is brought to."""

from collections.abc import Iterator

from pitlink.config.acts import Act
from pitlink.contract.actions import Pulse, Target, Value, Way
from pitlink.contract.board import Position
from pitlink.contract.values import truth
from pitlink.wiring.inputs import Wired, Wish
from pitlink.wiring.perform import perform
from pitlink.wiring.seek import way_to_seek


def follows(act: Act) -> bool:
    """Whether an action takes every position, and not one event."""
    return act.verb in ("set", "toggle") and not act.on and not (act.value or act.step)


def value_at(act: Act, target: Target, position: int, count: int) -> Value:
    if act.values:
        return act.values[position]
    if target.range and way_to_seek(target) is Way.SET:
        low, high = target.range
        if count == 2 or not low <= 0 < count - 1 <= high:
            return low + (high - low) * position / (count - 1)
    return bool(position) if count == 2 else position


class WiredSwitch(Wired):
    def _acts_at(self, position: int) -> Iterator[Act]:
        for act in self.acts:
            # With a `value` and no `on`, a switch acts when it goes on.
            at = act.on or ((1,) if act.value and self.control.position_count == 2 else ())
            if not at or position in at:
                yield act

    def _wish(self, act: Act) -> Wish | None:
        target = self.actuator.actual(act.targets[0], act.state)
        way = way_to_seek(target)
        if not way or isinstance(act.value, tuple) or not (follows(act) or act.verb == "set"):
            return None
        if follows(act):
            position, count = int(self.position or 0), self.control.position_count
            return Wish(act, target, value_at(act, target, position, count))
        if act.value is None:
            return None if way is Way.STEP or act.step else Wish(act, target, True)
        value = act.value(self.actuator.values.latest)
        return None if value is None else Wish(act, target, value)

    def wishes(self) -> Iterator[Wish]:
        if self.position is not None and int(self.position) not in self.control.sprung:
            yield from filter(None, map(self._wish, self.ready(self._acts_at(int(self.position)))))

    def move(self, position: Position) -> None:
        acts = self.ready(self._acts_at(int(position)))
        self.let_go()
        # A key is released before the next is pressed. A value that is set anew needs no release.
        for act in acts:
            if isinstance(act.value, tuple) or self._wish(act):
                self.actuator.holds.supersede(act.targets[0])
        self.actuator.send_releases()
        for act in acts:
            self._enter(act, int(position))
        if position in self.control.sprung:
            self.owe(acts, self._acts_at(self._rest(int(position))))
        self.announce(int(position))

    def _enter(self, act: Act, position: int) -> None:
        holder, sprung = (self.who, id(act)), position in self.control.sprung
        target = self.actuator.actual(act.targets[0], act.state)
        keeps_down = Way.HOLD in target.ways and (sprung or Way.PULSE not in target.ways)
        if keeps_down and act.verb == "set" and not (act.value or act.step):
            is_on = act.on or sprung or (position and not self.control.sprung)
            if truth(act.values[position]) if act.values else is_on:
                self.actuator.hold(holder, target)
        elif wish := self._wish(act):
            self.grant(wish)
            if sprung and act.value is None:
                self.actuator.hold(holder, target, self._rest_value(act, target, position))
        elif not follows(act):
            perform(act, self.actuator, holder=holder if keeps_down else None)
        elif target.ways == {Way.PULSE}:
            if sprung or not self.control.sprung:
                self.actuator.do(Pulse(target))
        elif not (Way.HOLD in target.ways and self.control.sprung):
            self.actuator.complain(
                f"the position of {target.name} cannot be told. Add `state` with the value that "
                "holds it, or `on` to fire it from one position"
            )

    def _rest(self, position: int) -> int:
        resting = set(range(self.control.position_count)) - self.control.sprung
        return min(resting, key=lambda at: abs(at - position))

    def _rest_value(self, act: Act, target: Target, position: int) -> Value:
        rest, count = self._rest(position), self.control.position_count
        return value_at(act, target, rest, count) if follows(act) else False
