"""Finds the wired controls in the running aircraft."""

from collections.abc import Callable, Iterable

from pitlink.contract.actions import Target
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Described, SimEvent
from pitlink.sims.flightgear.aircraft import Aircraft
from pitlink.sims.flightgear.animations import CockpitControl
from pitlink.sims.flightgear.dialect import ControlVerb, is_control
from pitlink.sims.flightgear.interaction import Cockpit, Interaction
from pitlink.sims.flightgear.names import find_named


class WiredControls:
    def __init__(self, emit: Callable[[SimEvent], None]) -> None:
        self.interactions: dict[str, Interaction | None] = {}
        """By a target's detail. None for a control that this aircraft lacks."""
        self.wanted: frozenset[Target] = frozenset()
        self.described: frozenset[Target] = frozenset()
        self._emit = emit
        self._aircraft: Aircraft | None = None

    def want(self, targets: Iterable[Target]) -> None:
        self.wanted = frozenset(filter(is_control, targets))
        self.described &= self.wanted

    @property
    def readbacks(self) -> set[str]:
        interactions = (self.interactions.get(target.detail) for target in self.wanted)
        return {it.readback for it in interactions if it and it.readback}

    def advance(self, aircraft: Aircraft) -> bool:
        """True if more controls have now been described."""
        due = self.wanted - self.described if aircraft is self._aircraft else self.wanted
        self._aircraft, self.described = aircraft, self.wanted
        if due:
            cockpit = Cockpit(aircraft.controls)
            for target in due:
                self._describe(target, aircraft, cockpit)
        return bool(due)

    def _describe(self, target: Target, aircraft: Aircraft, cockpit: Cockpit) -> None:
        verb = ControlVerb.model_validate_json(target.detail)
        try:
            control = find_control(aircraft, verb.control)
            interaction = cockpit.interaction(control, verb.mouse, verb.shift)
        except ValueError as fault:
            self.interactions[target.detail] = None
            self._emit(Notice(f"The control {target.name} does nothing, because {fault}"))
        else:
            self.interactions[target.detail] = interaction
            self._emit(Described(target, interaction.describe(target)))


def find_control(aircraft: Aircraft, name: str) -> CockpitControl:
    return find_named(aircraft.controls, name, aircraft.faults)
