"""Keeps a live copy of the properties in use, and reports those that do not exist.

A listener would create a missing node, so each is asked for first. A `get` of a missing node has no
reply, which shows by the end of the round.
"""

import asyncio
from collections.abc import Callable, Iterable, Set
from contextlib import suppress

from pitlink.contract.actions import Value
from pitlink.contract.notices import Notice, Severity
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.audit import ListenerAudit
from pitlink.sims.flightgear.channel import INTERVAL
from pitlink.sims.flightgear.flight import PHASE_PATHS
from pitlink.sims.flightgear.packer import Packer
from pitlink.sims.flightgear.web import FAILURES, Web, no_such_property

MAX_LISTENERS = 150
RETRIES_A_ROUND = 20

MISSES_TO_REPORT = 2
"""The first miss is not reported, since some nodes appear just after the flight model starts."""


class PropertyCache:
    def __init__(self, send: Callable[[str], None], on_change: Callable[[Set[str]], None]) -> None:
        self.values: dict[str, Value | None] = {}
        self.found: set[str] = set()
        self.misses: dict[str, int] = {}
        """How often each missing path has been asked for, longest ago first."""
        self._send = send
        self._on_change = on_change
        self._wanted: Set[str] = frozenset()
        self._unasked: set[str] = set()
        self._asked: set[str] = set()
        self._listening: set[str] = set()
        self._audit = ListenerAudit(self.values)
        self._packer: Packer | None = None
        self._can_pack = True
        self._arranged = False

    def want(self, paths: Set[str], certain: Set[str]) -> None:
        """`certain` paths come from FlightGear or the aircraft, so creating them does no harm."""
        self._wanted = paths | certain | PHASE_PATHS
        for path in self.found - self._wanted:
            self.values.pop(path, None)
        self.found = (self.found & self._wanted) | certain | PHASE_PATHS
        self.misses = {p: n for p, n in self.misses.items() if p in paths and p not in self.found}
        self._unasked = set(self._wanted - self.found - self.misses.keys())
        self._arranged = False
        for path in (certain | PHASE_PATHS) - self._listening - self._packed():
            self._listen(path)

    @property
    def complete(self) -> bool:
        """Everything wanted is either missing or being followed."""
        starting = self._packer is not None and not self._packer.started
        return self._arranged and not (self._unasked or self._asked or starting)

    def ask(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._send(messages.about("get", path))

    def forget_misses(self) -> None:
        self._unasked.update(self.misses)
        self.misses = {}

    def begin_round(self, retry: bool, just_written: Set[str]) -> None:
        """A `get` right after a write would show it even if the aircraft then takes it back."""
        self._asked, self._unasked = self._unasked, set()
        if retry:  # some nodes appear late
            self._asked.update(list(self.misses)[:RETRIES_A_ROUND])
        self.ask(self._asked)
        audited = (self._listening & self.found) - PHASE_PATHS - just_written
        self.ask(self._audit.begin_round(audited, take_more=retry))
        if self._packer:
            self._packer.renew()

    def end_round(self, nasal_runs: bool) -> None:
        for path in (self._asked & self._wanted) - self.found:
            self.misses[path] = self.misses.pop(path, 0) + 1
            if self.misses[path] == 1:
                self._store({path: None})
        self._asked = set()
        if gone := [path for path in self._audit.end_round() if self.values.get(path) is not None]:
            self._store(dict.fromkeys(gone))
        if self._packer and (self._packer.broken or self._packer.never_started):
            self._can_pack = self._packer.started
            self.stop_packing()
        if not self._arranged:
            self._arrange(nasal_runs)

    def receive(self, path: str, value: Value | None) -> None:
        if self._packer and path == self._packer.output:
            if value:
                self._store(self._packer.unpack(str(value)))
            return
        if path not in self.found and path in self._wanted:
            self.found.add(path)
            self.misses.pop(path, None)
            self._unasked.discard(path)
            self._arranged = False
        if self._audit.is_news(path, value):
            self._store({path: value})

    def stop_packing(self) -> None:
        if self._packer:
            self._packer.stop()
        self._packer, self._arranged = None, False

    def _store(self, changed: dict[str, Value | None]) -> None:
        self.values |= changed
        self._on_change(changed.keys())

    def _packed(self) -> Set[str]:
        return self._packer.paths if self._packer else frozenset()

    def _listen(self, path: str) -> None:
        self._listening.add(path)
        self._send(messages.about("addListener", path))
        self.ask([path])  # a listener may send no first value

    def _arrange(self, nasal_runs: bool) -> None:
        followed = self.found - {INTERVAL}  # whose replies are the channel's echoes
        numbers = {
            path: value
            for path in followed - PHASE_PATHS
            if isinstance(value := self.values.get(path), int | float)
        }
        if len(followed) <= MAX_LISTENERS or not self._can_pack:
            numbers = {}
        elif not nasal_runs:
            return
        if numbers.keys() != self._packed():
            self.stop_packing()
            self._packer = Packer(self._send, numbers) if numbers else None
        listened = followed - numbers.keys()
        for path in self._listening - listened:
            self._send(messages.about("removeListener", path))
        self._listening &= listened
        for path in listened - self._listening:
            self._listen(path)
        self._arranged = True


class MissingReport:
    def __init__(self, web: Web, properties: PropertyCache, emit: Callable[[Notice], None]) -> None:
        self._web, self._properties, self._emit = web, properties, emit
        self._named: set[str] = set()
        self._naming: asyncio.Task[None] | None = None

    def check(self) -> None:
        if self._naming and not self._naming.done():
            return
        for path in self._named & self._properties.found:
            self._emit(Notice(f"FlightGear now has {path}", Severity.INFO))
        misses = self._properties.misses
        self._named &= misses.keys()
        if new := [p for p in misses.keys() - self._named if misses[p] >= MISSES_TO_REPORT]:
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
            self._emit(Notice(no_such_property(path, meant)))
