"""Tells which cockpit control the user works. FlightGear does not say, so this goes by the
properties that change and the scripts that run when the mouse is used."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from importlib.resources import files

from pitlink.contract.actions import Value
from pitlink.contract.sim import Match
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.channel import Channel
from pitlink.sims.flightgear.effects import without_sounds
from pitlink.sims.flightgear.listing import Entry, Listing
from pitlink.sims.flightgear.offers import Offer
from pitlink.sims.flightgear.packer import Packer

QUIET_SECONDS = 1.2
"""The time before the user is asked to click, in which every clock that shows seconds ticks."""
RESTLESS_SECONDS = 3.0
"""What has changed by itself is no clue for this long."""
SLOWEST_EFFECT_SECONDS = 1.0
"""What changes later than this after the mouse was used has changed by itself."""
AFTER_CLICK_SECONDS = 0.4
MOST_NAMED = 8
_CLOSE = 0.6
"""The share of the best score that another control needs, to be named as well."""
_ROUND = 0.05
_MOUSE_USES = "/sim/pitlink/mouse-uses"
"""It is packed with the other properties, so that it never arrives after a click's changes."""
_SCRIPT = files(__package__).joinpath("clicked.nas").read_text(encoding="utf-8")

Clue = tuple[str, str]
"""A property's path or a script, after a word that says which."""


def _script(text: str) -> Clue:
    return "script", "".join(without_sounds(text).split())


def _clues(offer: Offer) -> set[Clue]:
    control = offer.control
    gestures = [*control.gestures.values(), *control.shifted.values()]
    bindings = [binding for it in gestures for binding in it.down + it.up]
    # Even the travel of a button's cap tells it from its neighbours.
    moved = (it.get("property") for it in bindings if it["command"].startswith("property-"))
    paths = filter(None, [*offer.changes, offer.readback, control.shown, *moved])
    return {
        *(("property", path) for path in paths),
        *(_script(str(it["script"])) for it in bindings if "script" in it),
    } - {_script("")}


def likeliest(entries: Sequence[tuple[Entry, Set[Clue]]], seen: Set[Clue]) -> list[Match]:
    """A clue counts for less, the more controls it fits. One that fits very many is no clue."""
    fits = Counter(clue for _, clue in {(e.match.name, it) for e, its in entries for it in its})
    scores = [
        (sum(1 / fits[it] for it in clues & seen) + len(clues & seen) / len(clues) / 10, entry)
        for entry, clues in entries
        if any(fits[it] <= MOST_NAMED for it in clues & seen)
    ]
    scores.sort(key=lambda it: -it[0])
    return [entry.match for score, entry in scores if score > scores[0][0] * _CLOSE][:MOST_NAMED]


async def clicked(channel: Channel, listing: Listing, on_ready: Callable[[], None]) -> list[Match]:
    """`on_ready` is called when the user may click. Raises ValueError, with words for the user."""
    entries = [(entry, _clues(entry.offer)) for entry in listing.entries if entry.offer]
    paths = {name for _, clues in entries for kind, name in clues if kind == "property"}
    if not entries:
        raise ValueError("This aircraft has nothing to click")
    packer = Packer(channel.send, dict.fromkeys([*sorted(paths), _MOUSE_USES], 0))
    home = packer.output.rpartition("/")[0]
    seen: set[Clue] = set()

    def note(path: str, value: Value | None) -> None:
        if path == packer.output and value:
            is_first = not packer.started  # which has every value, changed or not
            changed = packer.unpack(str(value))
            seen.update(() if is_first else (("property", it) for it in changed))
        elif path == f"{home}/scripts" and value:
            seen.update(map(_script, str(value).split(home)))

    async def watch(seconds: float) -> set[Clue]:
        seen.clear()
        until = time.monotonic() + seconds
        while time.monotonic() < until or not packer.started:
            if packer.never_started:
                raise ValueError("FlightGear is still loading. Try again when it is flying")
            packer.renew()
            await asyncio.gather(channel.echo(), asyncio.sleep(_ROUND))
        return set(seen)

    channel.on_value = note
    channel.send(messages.about("addListener", f"{home}/scripts"))
    args = {"script": _SCRIPT, "home": home, "separator": home, "uses": _MOUSE_USES}
    channel.send(messages.command("nasal", args))
    try:
        changed_at = dict.fromkeys(await watch(QUIET_SECONDS), time.monotonic())
        used_at = -math.inf
        on_ready()
        while True:
            found, now = await watch(_ROUND), time.monotonic()
            if ("property", _MOUSE_USES) in found:
                used_at = now
            restless = {clue for clue, at in changed_at.items() if now - at < RESTLESS_SECONDS}
            if now - used_at < SLOWEST_EFFECT_SECONDS and likeliest(entries, found - restless):
                return likeliest(entries, (found | await watch(AFTER_CLICK_SECONDS)) - restless)
            changed_at |= dict.fromkeys(found, now)
    finally:
        packer.stop()
        with suppress(OSError):
            await asyncio.wait_for(channel.echo(), 1.0)
