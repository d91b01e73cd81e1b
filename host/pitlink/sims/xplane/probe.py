"""Asks X-Plane's web API about the names in a binding, and changes nothing in the sim."""

from collections.abc import Set

import aiohttp

from pitlink.contract.actions import Target
from pitlink.contract.sim import Probe
from pitlink.sims.xplane import names
from pitlink.sims.xplane.dialect import is_dataref
from pitlink.sims.xplane.web_api import connected


async def probe(host: str, port: int, readings: Set[str], targets: Set[Target]) -> Probe | None:
    found = Probe()
    written = {it.name for it in targets if is_dataref(it)}
    commands = [name for it in targets if not is_dataref(it) for name in it.detail.split()]
    try:
        async with connected(host, port) as api:
            for name in sorted({*readings, *written}):
                path = names.dataref(name).path
                if (entry := await api.find("datarefs", path)) is None:
                    found.faults[name] = f"X-Plane has no dataref {path}: search for it"
                elif name in written and not entry.is_writable:
                    found.faults[name] = f"X-Plane does not let {name} be written: use a command"
            for name in commands if api.has_commands else ():
                if await api.find("commands", name) is None:
                    found.faults[name] = f"X-Plane has no command {name}: search for it"
    except (aiohttp.ClientError, OSError, ValueError):
        return None
    return found
