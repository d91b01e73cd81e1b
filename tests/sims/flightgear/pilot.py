"""The client at work, with all that it reported."""

import asyncio
import time
from contextlib import asynccontextmanager, suppress

from pitlink.contract.notices import Notice
from pitlink.contract.sim import Described, Phase, Readings, SimState, Undelivered
from pitlink.sims.flightgear.client import connect
from pitlink.sims.flightgear.dialect import DIALECT

prop = DIALECT.target


def verb(**keys):
    return DIALECT.verbs[next(iter(keys))](**keys).target()


class Pilot:
    def __init__(self, client):
        self.client = client
        self.events, self.notices, self.undelivered = [], [], []
        self.values, self.actual = {}, {}
        self.state = SimState()
        self.as_of = 0.0
        self.task = asyncio.create_task(client.run(self._note))
        self._news = asyncio.Event()

    def _note(self, event):
        self.events.append(event)
        match event:
            case SimState():
                self.state = event
            case Readings():
                self.values.update(event.changed)
                self.as_of = event.as_of
            case Described():
                self.actual[event.declared] = event.actual
            case Notice():
                self.notices.append(event.text)
            case Undelivered():
                self.undelivered.append(event)
        self._news.set()

    def send(self, *actions):
        self.client.send(actions)

    def seen(self, path):
        readings = [event.changed for event in self.events if isinstance(event, Readings)]
        return [changed[path] for changed in readings if path in changed]

    async def until(self, condition, timeout=30):
        deadline = time.monotonic() + timeout
        while not condition():
            assert not self.task.done(), self.task.result()
            assert time.monotonic() < deadline, (
                self.state,
                self.notices,
                list(self.values.items())[:30],
            )
            self._news.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(0.05):
                    await self._news.wait()

    async def reads(self, path, value):
        await self.until(lambda: self.values.get(path, "unread") == value)

    async def phase(self, phase, timeout=30):
        await self.until(lambda: self.state.phase is phase, timeout)

    async def caught_up(self, rounds=1):
        """Until all that was sent so far has shown, so that what has not happened never will."""
        for _ in range(rounds):
            now = time.monotonic()
            await self.until(lambda now=now: self.as_of > now)

    async def stop(self):
        self.task.cancel()
        with suppress(asyncio.CancelledError):
            await self.task


@asynccontextmanager
async def flying(sim, readings=(), targets=(), phase=Phase.RUNNING):
    client = connect(sim.host, sim.port)
    client.watch(set(readings), set(targets))
    pilot = Pilot(client)
    try:
        await pilot.phase(phase, timeout=90)
        await pilot.until(lambda: not pilot.state.unready, timeout=90)
        yield pilot
    finally:
        await pilot.stop()
