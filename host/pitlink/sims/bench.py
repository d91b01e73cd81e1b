"""A sim that keeps its values in memory, for building a panel with no simulator running."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import replace

from pitlink.contract.actions import Action, Hold, Pulse, Set, Step, Target, Value, Way
from pitlink.contract.ranking import ranked
from pitlink.contract.sim import (
    Described,
    Dialect,
    Match,
    Phase,
    Readings,
    Sim,
    SimEvent,
    SimState,
    Wanted,
)
from pitlink.contract.values import bounded, number, outcome, truth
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


def needs_aircraft(target: Target) -> bool:
    """A target that claims every way is one that only the running aircraft can describe."""
    return target.ways == frozenset(Way)


class Bench(Sim):
    label = "the bench sim"

    def __init__(self, dialect: Dialect = DIALECT) -> None:
        self.dialect = dialect
        self.values = dict(_RADIOS) if dialect is DIALECT else {}
        self._undescribed: list[Target] = []
        self._watched: AbstractSet[str] = frozenset()
        self._unsent: set[str] = set()
        self._wake = asyncio.Event()

    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        loop = asyncio.get_running_loop()
        self._report(emit)
        emit(SimState(Phase.RUNNING, flight=1, parked=True))
        while True:
            heartbeat = loop.call_later(_HEARTBEAT, self._wake.set)
            await self._wake.wait()
            self._wake.clear()
            heartbeat.cancel()
            self._report(emit)

    def _report(self, emit: Callable[[SimEvent], None]) -> None:
        # With no aircraft to ask, a cockpit control is taken for a value of the same name.
        undescribed, self._undescribed = self._undescribed, []
        for it in undescribed:
            plain = replace(it, ways=frozenset({Way.SET}), readback=it.name, computes=True)
            emit(Described(it, plain))
        names, self._unsent = self._unsent & set(self._watched), set()
        emit(Readings({name: self.values.get(name, 0) for name in names}, time.monotonic()))

    def watch(self, readings: AbstractSet[str], targets: AbstractSet[Target]) -> None:
        self._undescribed = list(filter(needs_aircraft, targets))
        readings = {*readings, *(it.name for it in self._undescribed)}
        self._unsent |= readings - self._watched
        self._watched = readings
        self._wake.set()

    async def search(self, words: str, limit: int = 50, wanted: Wanted = None) -> list[Match]:
        paths = sorted(filter(self._is_reading, {*self.values, *self._watched}))
        names = ranked(paths, words, lambda path: [path])
        return [Match.bare(it, f"now {self.values.get(it, 0)}") for it in names[:limit]]

    def _is_reading(self, name: str) -> bool:
        with contextlib.suppress(ValueError):
            return self.dialect.reading(name) == name
        return False

    def number(self, name: str) -> float:
        """A value that is missing, or is text, counts as 0."""
        with contextlib.suppress(ValueError):
            return number(self.values.get(name, 0))
        return 0.0

    def put(self, values: Mapping[str, Value]) -> None:
        """Change values as an aircraft would."""
        self.values |= values
        self._unsent |= values.keys()
        self._wake.set()

    def send(self, actions: Sequence[Action]) -> None:
        for action in actions:
            if isinstance(action, Pulse) and action.target.leaves:
                self.put(dict([action.target.leaves]))
            for result in self._outcome(action):
                if not isinstance(result.value, tuple):
                    names = filter(None, (result.target.name, result.target.readback))
                    self.put(dict.fromkeys(names, result.value))

    def _outcome(self, action: Action) -> list[Set]:
        target = action.target
        match action:
            case Pulse() if target.readback and not target.leaves:
                return [Set(target, not truth(self.values.get(target.readback)))]
            case Step(count=count) if target.readback:
                moved = self.number(target.readback) + (-count if target.steps_fall else count)
                low, high = target.range or (0, None)
                return [Set(target, bounded(moved, low, high, wrap=False))]
            case Hold(down=down):
                return [Set(target, down)]
        return outcome(action, lambda it: self.values.get(it.name, 0))
