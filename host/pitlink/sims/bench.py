"""A sim that keeps its values in memory, for building a panel with no simulator running."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet

from pitlink.contract.actions import Action, Target, Value
from pitlink.contract.ranking import ranked
from pitlink.contract.sim import Match, Phase, Readings, Sim, SimEvent, SimState, Wanted
from pitlink.contract.values import outcome
from pitlink.sims.flightgear.dialect import DIALECT

_HEARTBEAT = 0.1

# Whatever else is read starts at 0. These make a Cessna's radios look alive.
_RADIOS: dict[str, Value] = {
    "/instrumentation/comm/frequencies/selected-mhz": 120.5,
    "/instrumentation/comm/frequencies/standby-mhz": 118.3,
    "/instrumentation/nav/frequencies/selected-mhz": 115.8,
    "/instrumentation/nav/frequencies/standby-mhz": 111.7,
    "/instrumentation/transponder/id-code": 1200,
}


class Bench(Sim):
    dialect = DIALECT
    label = "the bench sim"

    def __init__(self) -> None:
        self.values = dict(_RADIOS)
        self._watched: AbstractSet[str] = frozenset()
        self._unsent: set[str] = set()
        self._wake = asyncio.Event()

    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        loop = asyncio.get_running_loop()
        emit(self._readings())
        emit(SimState(Phase.RUNNING, flight=1, parked=True))
        while True:
            heartbeat = loop.call_later(_HEARTBEAT, self._wake.set)
            await self._wake.wait()
            self._wake.clear()
            heartbeat.cancel()
            emit(self._readings())

    def _readings(self) -> Readings:
        names, self._unsent = self._unsent & set(self._watched), set()
        return Readings({name: self.values.get(name, 0) for name in names}, time.monotonic())

    def watch(self, readings: AbstractSet[str], targets: AbstractSet[Target]) -> None:
        self._unsent |= readings - self._watched
        self._watched = readings
        self._wake.set()

    async def search(self, words: str, limit: int = 50, wanted: Wanted = None) -> list[Match]:
        paths = sorted(it for it in {*self.values, *self._watched} if it.startswith("/"))
        names = ranked(paths, words, lambda path: [path])
        return [Match.bare(it, f"now {self.values.get(it, 0)}") for it in names[:limit]]

    def put(self, values: Mapping[str, Value]) -> None:
        """Change values as an aircraft would."""
        self.values |= values
        self._unsent |= values.keys()
        self._wake.set()

    def send(self, actions: Sequence[Action]) -> None:
        for action in actions:
            for result in outcome(action, lambda target: self.values.get(target.name, 0)):
                if not isinstance(result.value, tuple):
                    self.put({result.target.name: result.value})
