"""Levers: their travel, shaped, is the target's value."""

from collections.abc import Iterator

from pitlink.contract.actions import Way
from pitlink.contract.board import Position
from pitlink.contract.values import agrees, number
from pitlink.wiring.inputs import Wired, Wish
from pitlink.wiring.shaping import lever_value

NEAR = 0.02
"""The share of a lever's travel within which two positions count as the same."""


class WiredLever(Wired):
    _given: dict[int, float] | None = None
    """For each action, what the lever last stood for."""

    def wishes(self) -> Iterator[Wish]:
        for act in self.ready(iter(self.acts)) if self.position is not None else ():
            target = self.actuator.actual(act.targets[0])
            value, low, high = (lever_value(act, target, at) for at in (self.position or 0, 0, 1))
            yield Wish(act, target, value, NEAR * abs(high - low))

    def grant(self, wish: Wish) -> None:
        if Way.SET in wish.target.ways:
            self.actuator.set(wish.target, wish.value)
        else:
            self.actuator.complain(f"{wish.target.name} takes no value, so no lever can work it")

    def takes_over(self, wish: Wish, heard: Position) -> bool:
        return not wish.act.pickup or self._passes(wish, lever_value(wish.act, wish.target, heard))

    def sync(self, *, own: bool, heard: Position | None = None) -> None:
        super().sync(own=own, heard=heard)
        self._given = {id(wish.act): number(wish.value) for wish in self.wishes()}

    def move(self, position: Position) -> None:
        before, wishes = self._given or {}, list(self.wishes())
        self._given = {id(wish.act): number(wish.value) for wish in wishes}
        for wish in wishes:
            earlier = before.get(id(wish.act))
            held = self.actuator.values.held(wish.target)
            # Within a detent or a dead zone nothing changes, unless the sim has gone elsewhere.
            if earlier == wish.value and held is not None and agrees(held, earlier):
                continue
            if not wish.act.pickup or self._passes(wish, earlier):
                self.grant(wish)

    def _passes(self, wish: Wish, earlier: float | None) -> bool:
        held = self.actuator.values.held(wish.target)
        if held is None:
            return True
        low, high = sorted(map(number, (wish.value, wish.value if earlier is None else earlier)))
        return agrees(held, (low + high) / 2, (high - low) / 2 + wish.tolerance)
