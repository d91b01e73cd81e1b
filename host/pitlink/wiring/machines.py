"""State machines: an event or a condition moves each by its first transition that fits."""

from collections import defaultdict
from collections.abc import Iterable

from pitlink.config.state import Transition
from pitlink.contract.actions import Set, Target, Way
from pitlink.contract.values import truth
from pitlink.wiring.actuator import Actuator
from pitlink.wiring.perform import allowed, perform


class Machines:
    def __init__(self, transitions: Iterable[Transition], actuator: Actuator) -> None:
        self._actuator = actuator
        self._waiting: dict[tuple[str | None, str | int | None], list[Transition]] = defaultdict(
            list
        )
        for transition in transitions:
            self._waiting[transition.control, transition.event].append(transition)

    def announce(self, control: str | None, event: str | int | None, joining: bool = False) -> None:
        values = self._actuator.values.latest
        chosen: dict[str, Transition] = {}
        for it in self._waiting.get((control, event), ()):
            state = values.get(it.machine)
            starts_here = not it.start or state in it.start
            if starts_here and (it.when is None or truth(it.when(values))):
                chosen.setdefault(it.machine, it)
        for it in chosen.values():
            if not control and it.to == values.get(it.machine):
                continue
            self._actuator.who = (control or it.machine).removeprefix("panel.")
            for act in [act for act in it.acts if allowed(act, self._actuator)]:
                if not joining or act.targets[0].name.startswith("var."):
                    perform(act, self._actuator)
            if it.to:
                self._actuator.do(Set(Target(it.machine, frozenset({Way.SET})), it.to))

    def follow_conditions(self, joining: bool) -> None:
        """A condition that already holds when a sim or board joins must fire nothing in the sim."""
        self.announce(None, None, joining)

    def halt(self, names: set[str]) -> None:
        """These machines follow no more conditions, since a loop would fire actions without end."""
        waiting = self._waiting[None, None]
        waiting[:] = [it for it in waiting if it.machine not in names]
