"""The session with IL-2, on a socket and the real clock."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Sequence, Set

from pitlink.contract.actions import Action, Target
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Sim, SimEvent, SimState
from pitlink.sims.devicelink.dialect import DIALECT
from pitlink.sims.devicelink.session import DEFAULT_RATE, Session
from pitlink.sims.devicelink.udp import Channel

RATE_VARIABLE = "PITLINK_DEVICELINK_HZ"
_SLOWEST, _FASTEST = 10, 200
_FAREWELL = 2.0
"""Seconds for which the last releases are tried."""


class DeviceLink(Sim):
    dialect = DIALECT

    def __init__(self, host: str, port: int, rate: float = DEFAULT_RATE) -> None:
        self.label = f"{DIALECT.title} at {host}:{port}"
        self._emit: Callable[[SimEvent], None] = lambda event: None
        self._channel = Channel(host, port, self._receive, self._report)
        self._session = Session(host, port, self._channel.send, self._report, rate)
        self._state_changed = asyncio.Event()
        self.complaints: list[Notice] = []

    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        self._emit = emit
        for complaint in self.complaints:
            emit(complaint)
        try:
            await self._poll_while(lambda: True)
        finally:
            self._emit = lambda event: None
            self._session.release_all(time.monotonic())
            with contextlib.closing(self._channel), contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_FAREWELL):
                    await self._poll_while(lambda: self._session.undelivered)

    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        self._session.watch(readings, targets)

    def send(self, actions: Sequence[Action]) -> None:
        self._session.act(actions, time.monotonic())

    async def _poll_while(self, wanted: Callable[[], bool]) -> None:
        due = time.monotonic()
        while wanted():
            await self._channel.open()
            now = time.monotonic()
            # Counting from when the poll was due holds the rate on a coarse timer, as on Windows.
            interval = self._session.poll(now)
            due = max(due + interval, now + interval / 2)
            self._state_changed.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(due - now):
                    await self._state_changed.wait()
                due = now

    def _receive(self, packet: bytes) -> None:
        self._session.receive(packet, time.monotonic())

    def _report(self, event: SimEvent) -> None:
        if isinstance(event, SimState):
            self._state_changed.set()
        self._emit(event)


def connect(host: str, port: int) -> DeviceLink:
    written = os.environ.get(RATE_VARIABLE, str(int(DEFAULT_RATE)))
    if written in map(str, range(_SLOWEST, _FASTEST + 1)):
        return DeviceLink(host, port, int(written))
    sim = DeviceLink(host, port)
    text = f"{RATE_VARIABLE} is ignored. Set it to a whole number from {_SLOWEST} to {_FASTEST}."
    sim.complaints.append(Notice(text))
    return sim
