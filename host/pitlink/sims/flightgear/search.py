"""Finds controls and properties by a word, for the command line and the page."""

import asyncio
from collections.abc import Iterator, Sequence

from pitlink.contract.actions import Value
from pitlink.contract.sim import Match
from pitlink.sims.flightgear.aircraft import AircraftCache
from pitlink.sims.flightgear.animations import CockpitControl
from pitlink.sims.flightgear.differences import likeliest_first
from pitlink.sims.flightgear.offers import offers_for
from pitlink.sims.flightgear.replies import leaves, shown
from pitlink.sims.flightgear.web import WHOLE_TREE, Web


async def all_values(web: Web) -> dict[str, Value]:
    return await asyncio.to_thread(dict, leaves(await web.node("/", WHOLE_TREE) or {}))


def matching_properties(values: dict[str, Value], word: str) -> list[str]:
    """By path or value. What a cockpit is most likely wired to comes first."""
    word = word.lower().replace("[0]", "")
    found = [path for path in values if word in path.lower() or word in str(values[path]).lower()]
    return sorted(found, key=likeliest_first)


def matching_controls(controls: Sequence[CockpitControl], word: str) -> Iterator[Match]:
    """One match for each distinct thing that the mouse can do to a control."""
    for offer in offers_for(controls):
        control, changes = offer.control, offer.changes
        if word.lower() in " ".join([*control.names, control.tooltip, *changes]).lower():
            facts = [
                f"{offer.kind}: {control.tooltip}" if control.tooltip else offer.kind,
                f"changes {', '.join(changes)}" if changes else "",
                offer.note,
            ]
            yield Match(control.name, "; ".join(filter(None, facts)), offer.toml)


async def search(web: Web, cache: AircraftCache, word: str, limit: int) -> list[Match]:
    aircraft = await cache.aircraft(web)
    values = await all_values(web)
    paths = await asyncio.to_thread(matching_properties, values, word)
    properties = [Match.bare(path, f"now {shown(values[path])}") for path in paths[:limit]]
    controls = list(matching_controls(aircraft.controls, word))
    return (controls[: max(limit // 2, limit - len(properties))] + properties)[:limit]
