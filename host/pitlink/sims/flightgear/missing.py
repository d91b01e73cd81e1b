"""Tells the user about properties that do not exist."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from pitlink.contract.notices import Notice, Severity
from pitlink.sims.flightgear.mirror import Mirror
from pitlink.sims.flightgear.web import FAILURES, Web, no_such_property

MISSES_TO_TELL = 2
"""Not at the first, since some nodes appear just after the flight model starts."""


class MissingReport:
    def __init__(self, web: Web, mirror: Mirror, tell: Callable[[Notice], None]) -> None:
        self._web, self._mirror, self._tell = web, mirror, tell
        self._named: set[str] = set()
        self._naming: asyncio.Task[None] | None = None

    def check(self) -> None:
        if self._naming and not self._naming.done():
            return
        for path in self._named & self._mirror.found:
            self._tell(Notice(f"FlightGear now has {path}", Severity.INFO))
        misses = self._mirror.misses
        self._named &= misses.keys()
        if new := [p for p in misses.keys() - self._named if misses[p] >= MISSES_TO_TELL]:
            self._named.update(new)
            self._naming = asyncio.create_task(self._name(sorted(new)))

    def cancel(self) -> None:
        if self._naming:
            self._naming.cancel()

    async def _name(self, paths: list[str]) -> None:
        for path in paths:
            meant = None
            with suppress(*FAILURES):
                meant = await self._web.likely_meant(path)
            self._tell(Notice(no_such_property(path, meant)))
