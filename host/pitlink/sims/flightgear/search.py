"""Finds controls and properties by words, for the command line and the page."""

import asyncio
import re
from collections.abc import Iterable

from pitlink.config.editing.toml_values import inline_toml
from pitlink.contract.actions import Value
from pitlink.contract.ranking import ranked
from pitlink.contract.sim import Match, Wanted
from pitlink.sims.flightgear.cdu.names import cdu_names
from pitlink.sims.flightgear.differences import likeliest_first
from pitlink.sims.flightgear.listing import Listing
from pitlink.sims.flightgear.replies import leaves, shown
from pitlink.sims.flightgear.web import WHOLE_TREE, Web

# These hold the words and bindings of menus and lessons, which a panel would only overwrite.
_NEVER_WIRED = re.compile(
    r"/(input|nasal|canvas|logging|sim/(checklists|tutorials|gui|menubar|bindings|help|intl))\b"
)


async def all_values(web: Web) -> dict[str, Value]:
    return await asyncio.to_thread(dict, leaves(await web.node("/", WHOLE_TREE) or {}))


def matching_properties(paths: Iterable[str], values: dict[str, Value], search: str) -> list[str]:
    """By path or value. What a cockpit is most likely wired to comes first."""
    return ranked(
        paths,
        search.replace("[0]", ""),
        lambda path: [path, "", "", str(values[path])],
        lambda path: 0.8 ** likeliest_first(path).count(True),
    )


async def search(web: Web, listing: Listing, words: str, limit: int, wanted: Wanted) -> list[Match]:
    values = await all_values(web)
    wirable = (path for path in values if not _NEVER_WIRED.match(path))
    paths = await asyncio.to_thread(matching_properties, wirable, values, words)
    properties = [Match.bare(path, f"now {shown(values[path])}") for path in paths[:limit]]
    controls = await asyncio.to_thread(listing.matching, words, wanted)
    if wanted != "input" and "cdu" in words.lower():
        cdus = [it for it in await cdu_names(web) if "cdu" in it.lower()]
        offered = (Match(it, "a CDU's page", inline_toml({"control": it}), "grid") for it in cdus)
        controls = [*offered, *controls]
    return (controls[: max((limit + 1) // 2, limit - len(properties))] + properties)[:limit]
