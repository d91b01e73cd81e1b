"""The `sim` fixture, and the tap between the bridge and a sim through which it works."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from collections.abc import Set as AbstractSet

from pitlink.contract.actions import Action, Set, Target, Value, Way
from pitlink.contract.sim import Readings, Sim, SimEvent
from pitlink.sims.bench import Bench
from pitlink.testing.hil.background import Background
from pitlink.testing.hil.waiting import Observed, Waiter

__tracebackhide__ = True

_MOST_CHANGES_KEPT = 10_000


class Tapped(Sim):
    """It also watches what the test asks about, and joins only once it is let in."""

    def __init__(self, sim: Sim) -> None:
        self.sim = sim
        self.dialect = sim.dialect
        self.label = sim.label
        self.let_in = asyncio.Event()
        self.on_frame: Callable[[], None] = lambda: None
        self.changes: dict[str, deque[Value | None]] = defaultdict(
            lambda: deque(maxlen=_MOST_CHANGES_KEPT)
        )
        self.asked: set[str] = set()
        self._in_use: tuple[AbstractSet[str], AbstractSet[Target]] = (set(), set())

    async def run(self, emit: Callable[[SimEvent], None]) -> None:
        def note(event: SimEvent) -> None:
            if isinstance(event, Readings):
                for name, value in event.changed.items():
                    if not self.changes[name] or self.changes[name][-1] != value:
                        self.changes[name].append(value)
                self.on_frame()
            emit(event)

        await self.let_in.wait()
        await self.sim.run(note)

    def watch(self, readings: AbstractSet[str], targets: AbstractSet[Target]) -> None:
        self._in_use = readings, targets
        self.sim.watch({*readings, *self.asked}, targets)

    def ask(self, name: str) -> None:
        self.asked.add(name)
        self.watch(*self._in_use)

    def send(self, actions: Sequence[Action]) -> None:
        self.sim.send(actions)


class SimFixture(Observed):
    """Names are written as in a board file."""

    def __init__(self, tap: Tapped, loop: Background, waiter: Waiter) -> None:
        self._tap, self._loop, self._waiter = tap, loop, waiter
        self.dialect = tap.dialect.name
        """The key of the bindings in use. The bench sim's is `flightgear`."""
        self.is_bench = isinstance(tap.sim, Bench)

    def read(self, name: str) -> Value | None:
        """The latest value. None means that the sim has no data."""
        changes = self._changes(name)
        return changes[-1] if changes else None

    def history(self, name: str) -> list[Value | None]:
        """Each value that the sim has reported, at least since the test first named it."""
        return list(self._changes(name).copy())

    def set(self, name: str, value: Value) -> None:
        """A running sim is only asked, and its aircraft may overrule the value."""
        if not isinstance(value, Value):
            raise ValueError(f"a sim's value is a bool, a number or text, not {value!r}")
        sim = self._tap.sim
        if isinstance(sim, Bench):
            self._loop.call(sim.put, {sim.dialect.reading(name): value})
            # "Not a number" equals nothing, not even itself.
            self.wait_for(name, value if value == value else lambda seen: seen != seen)
            return
        target = sim.dialect.target(name)
        if Way.SET not in target.ways:
            raise ValueError(f"{sim.dialect.title} offers no way to give `{name}` a value")
        self._loop.call(sim.send, [Set(target, value)])

    def _changes(self, written: str) -> deque[Value | None]:
        name = self._tap.dialect.reading(written)
        if name not in self._tap.asked:
            self._loop.call(self._tap.ask, name)
            self._waiter.until(lambda: self._tap.changes[name], self._waiter.timeout)
        return self._tap.changes[name]

    def _hint(self, name: str) -> str:
        return f"The value is from {self._tap.label}."
