"""Asks FlightGear about the names in a binding, and changes nothing in it."""

import asyncio
from collections.abc import Set

from pitlink.contract.actions import Target
from pitlink.contract.sim import Probe
from pitlink.sims.flightgear.aircraft import Aircraft, AircraftCache
from pitlink.sims.flightgear.cdu.names import cdu_names, no_such_cdu
from pitlink.sims.flightgear.controls import find_control
from pitlink.sims.flightgear.dialect import CDU, INDICATION, ControlVerb, is_control, paths_needed
from pitlink.sims.flightgear.indications import indication_for
from pitlink.sims.flightgear.interaction import Cockpit, Interaction
from pitlink.sims.flightgear.replies import value_of
from pitlink.sims.flightgear.web import Web, no_such_property


def _interaction(aircraft: Aircraft, verb: ControlVerb) -> Interaction:
    control = find_control(aircraft, verb.control)
    return Cockpit(aircraft.controls).interaction(control, verb.mouse, verb.shift)


async def probe(web: Web, cache: AircraftCache, readings: Set[str], targets: Set[Target]) -> Probe:
    found = Probe()
    indicated = set(filter(INDICATION.fullmatch, readings))
    for reading in indicated:
        try:
            indication_for(await cache.aircraft(web), reading)
        except ValueError as fault:
            found.faults[reading] = f"The {reading} would show nothing, because {fault}"
    for cdu in filter(None, map(CDU.fullmatch, readings)):
        indicated.add(cdu[0])
        name, names = cdu["name"], await cdu_names(web)
        if not (name in names or (name.startswith("/") and await web.node(f"{name}/output"))):
            found.faults[cdu[0]] = no_such_cdu(name, names)
    needed = {path for it in targets for path in paths_needed(it)}
    for path in sorted(readings - indicated | needed):
        if (node := await web.node(path)) is None:
            found.faults[path] = no_such_property(path, await web.likely_meant(path))
        elif (value := value_of(node)) is not None:
            found.values[path] = value
        elif children := node.get("children"):
            found.faults[path] = f"{path} holds other properties, such as {children[0]['path']}"
    for target in filter(is_control, targets):
        aircraft = await cache.aircraft(web)
        verb = ControlVerb.model_validate_json(target.detail)
        try:
            interaction = await asyncio.to_thread(_interaction, aircraft, verb)
        except ValueError as fault:
            found.faults[target.name] = f"{target.name} would do nothing, because {fault}"
        else:
            found.described[target] = interaction.describe(target)
    return found
