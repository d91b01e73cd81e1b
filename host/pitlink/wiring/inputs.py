"""What all kinds of input share: their bindings, their position and their events."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from pitlink.config.acts import Act
from pitlink.config.fields import is_own
from pitlink.contract.actions import Target, Value
from pitlink.contract.board import Position
from pitlink.contract.values import agrees
from pitlink.parts.base import Input
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.perform import allowed
from pitlink.wiring.seek import way_to_seek

Announce = Callable[[str, str | int], None]
"""Tells the state machines of an event at the control of that name."""


@dataclass(frozen=True, slots=True)
class Wish:
    """A value that a control's position stands for, and that can safely be given twice."""

    act: Act
    target: Target
    value: Value
    tolerance: float = 0.0


@dataclass(frozen=True, slots=True)
class Mismatch:
    control: str
    """As BOARD.NAME."""
    target: str
    panel: Value
    sim: Value


class Wired:
    def __init__(
        self,
        board: str,
        control: Input,
        acts: tuple[Act, ...],
        actuator: Actuator,
        announce: Announce,
    ) -> None:
        self.control = control
        self.who = f"{board}.{control.name}"
        self.reading = f"panel.{self.who}"
        self.acts = acts
        self.actuator = actuator
        self.position: Position | None = None
        self.deadline: float | None = None
        self._announce = announce

    def announce(self, event: str | int) -> None:
        self._announce(self.reading, event)

    def ready(self, acts: Iterator[Act]) -> list[Act]:
        """All conditions are judged before any action, so that one cannot set off the next."""
        return [act for act in acts if allowed(act, self.actuator)]

    def move(self, position: Position) -> None:
        """The control was moved while the sim takes input."""

    def tick(self) -> None:
        """The deadline has come."""

    def let_go(self) -> None:
        """Release all that the control holds."""
        self.deadline = None
        for act in self.acts:
            self.actuator.let_go((self.who, id(act)))

    def owe(self, begun: Iterable[Act], endings: Iterable[Act]) -> None:
        """Setting back what a press has set is a release, even if its own event never comes."""
        names = {act.targets[0].name for act in begun}
        for act in (it for it in endings if it.targets[0].name in names and not it.when):
            value = act.value if isinstance(act.value, tuple | None) else act.value({})
            target = self.actuator.actual(act.targets[0], act.state)
            if value is not None and way_to_seek(target) and not target.is_gear:
                self.actuator.hold((self.who, id(act)), target, value)

    def wishes(self) -> Iterator[Wish]:
        return iter(())

    def grant(self, wish: Wish) -> None:
        self.actuator.bring(wish.act.targets[0], wish.act.state, wish.value, wish.act.values)

    def takes_over(self, wish: Wish, heard: Position) -> bool:
        """Whether a move from `heard`, of which the sim was not told, would have acted."""
        return True

    def sync(self, *, own: bool, heard: Position | None = None) -> None:
        """Give the position to the panel's own variables, or else to the sim."""
        self.actuator.who = self.who
        for wish in list(self.wishes()):
            raises_gear = wish.target.is_gear and not agrees(wish.value, 1)
            safe = wish.target.syncs and not raises_gear and is_own(wish.target.name) == own
            if safe and (heard is None or self.takes_over(wish, heard)):
                self.grant(wish)

    def mismatches(self) -> Iterator[Mismatch]:
        for wish in self.wishes():
            target = wish.target
            held = self.actuator.values.held(target) if target.readback else None
            if held is not None and not agrees(held, wish.value, target.tolerance + wish.tolerance):
                yield Mismatch(self.who, target.name, wish.value, held)
