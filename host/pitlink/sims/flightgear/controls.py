"""Finds the wired controls in the running aircraft, reading it only if there are any."""

import asyncio
import difflib
from collections.abc import Callable, Iterable

from pitlink.contract.actions import Target
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Described, SimEvent
from pitlink.sims.flightgear.aircraft import Aircraft, AircraftCache, without_index
from pitlink.sims.flightgear.animations import CockpitControl
from pitlink.sims.flightgear.c172p import OTHER_NAME
from pitlink.sims.flightgear.dialect import ControlVerb, is_control
from pitlink.sims.flightgear.interaction import Cockpit, Interaction
from pitlink.sims.flightgear.web import FAILURES, Web

ATTEMPTS = 3


class WiredControls:
    def __init__(self, web: Web, cache: AircraftCache, emit: Callable[[SimEvent], None]) -> None:
        self.interactions: dict[str, Interaction | None] = {}
        """By a target's detail. None for a control that this aircraft lacks."""
        self._web, self._aircraft_cache, self._emit = web, cache, emit
        self._wanted: set[Target] = set()
        self._described: set[Target] = set()
        self._reading: asyncio.Task[Aircraft] | None = None

    def want(self, targets: Iterable[Target]) -> None:
        self._wanted = set(filter(is_control, targets))
        self._described &= self._wanted

    @property
    def complete(self) -> bool:
        return len(self._wanted) == len(self._described)

    @property
    def readbacks(self) -> set[str]:
        interactions = (self.interactions.get(target.detail) for target in self._wanted)
        return {it.readback for it in interactions if it and it.readback}

    def advance(self) -> bool:
        """True if more controls have now been described."""
        if self.complete:
            return False
        self._reading = self._reading or asyncio.create_task(self._read())
        if not self._reading.done():
            return False
        aircraft = self._reading.result()
        cockpit = Cockpit(aircraft.controls)
        for target in self._wanted - self._described:
            self._describe(target, aircraft, cockpit)
        self._described = set(self._wanted)
        return True

    def cancel(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _read(self) -> Aircraft:
        for _ in range(ATTEMPTS):
            try:
                return await self._aircraft_cache.aircraft(self._web)
            except FAILURES as failure:
                fault = str(failure) or type(failure).__name__
        return Aircraft(faults=[fault])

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
    named = {other: control for control in aircraft.controls for other in control.names}
    named |= {control.name: control for control in aircraft.controls}
    for known in (name, OTHER_NAME.get(name)):
        if known in named:
            return named[known]
    if indexed := [other for other in named if without_index(other) == name]:
        raise ValueError(f"this aircraft has several of that name: use {' or '.join(indexed)}")
    folded = {other.lower(): other for other in named}
    if close := difflib.get_close_matches(name.lower(), folded, n=1):
        raise ValueError(f"this aircraft has none of that name: did you mean {folded[close[0]]}?")
    unread = f" Not read: {aircraft.faults[0]}" if aircraft.faults else ""
    raise ValueError(f"this aircraft has none of that name: `pitlink controls` lists them.{unread}")
