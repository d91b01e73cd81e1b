"""A property as something to act on."""

import json
import re

from pitlink.contract.actions import Target, Way
from pitlink.sims.flightgear.paths import normal_path

SETTLE = 0.25
"""Seconds for an action to show: a few frames, even at a poor frame rate."""

_GEAR_DOWN = re.compile(r"gear[-_]down", re.IGNORECASE)
_GEAR_LEVER = re.compile(r"gear[-_/.]?(down|up|lever|handle|switch|toggle)", re.IGNORECASE)


def is_safe_to_sync(readback: str | None, about: str) -> bool:
    """Not a gear lever of which it is unknown which way is down."""
    return means_gear_down(readback or "") or not _GEAR_LEVER.search(about)


def means_gear_down(path: str) -> bool:
    return bool(_GEAR_DOWN.search(path.rpartition("/")[2]))


def property_target(name: str) -> Target:
    path = normal_path(name)
    return Target(
        path,
        frozenset({Way.SET}),
        readback=path,
        computes=True,
        settle=SETTLE,
        syncs=is_safe_to_sync(path, path),
        is_gear=means_gear_down(path),
    )


def is_control(target: Target) -> bool:
    return target.detail.startswith('{"control"')


def paths_needed(target: Target) -> list[str]:
    """What must exist for a target to work. The sim's `property-` commands would create it."""
    if not target.detail:
        return [normal_path(target.name)]
    call = json.loads(target.detail)
    if not call.get("command", "").startswith("property-"):
        return []
    named = call["args"].get("property", [])
    return [normal_path(path) for path in (named if isinstance(named, list) else [named])]
