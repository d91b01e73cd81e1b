"""Routes board events through the wiring to the live sim, and the sim's values back."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from pitlink.bridge.events import Acted, BridgeEvent, Rewired, Shown, SimChanged
from pitlink.bridge.held import HeldFile
from pitlink.config.model import Board
from pitlink.contract.actions import Target, Value
from pitlink.contract.board import BoardEvent
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Described, Phase, Readings, Sim, SimEvent, SimState
from pitlink.link.hub import Hub
from pitlink.wiring.engine import Event, Wiring
from pitlink.wiring.harness import in_use

# How long a bridge that is stopping waits for the sim to take its releases.
_RELEASE_GRACE = 1.0


@dataclass(eq=False)
class Candidate:
    """A sim, and all that it has said, since that comes before it is known to be the live one."""

    sim: Sim
    state: SimState = field(default_factory=SimState)
    values: dict[str, Value | None] = field(default_factory=dict)
    as_of: float = 0.0
    described: dict[Target, Target] = field(default_factory=dict)


class Bridge:
    def __init__(
        self,
        boards: Sequence[Board],
        sims: Sequence[Sim],
        ports: Sequence[str] = (),
        *,
        always_sync: bool = False,
    ) -> None:
        self.boards = boards
        self.sims = [Candidate(sim) for sim in sims]
        self.live: Candidate | None = None
        self.listeners: list[Callable[[BridgeEvent], None]] = []
        """Each is called on the event loop, and must not wait."""
        self.hub = Hub(boards, ports, self._from_board)
        self._held = HeldFile()
        owed = self._held.inherit()
        self.wiring = Wiring(boards, time.monotonic(), always_sync=always_sync, owed=owed)
        self._alarm: asyncio.TimerHandle | None = None
        self._stopping = False

    async def run(self) -> None:
        """Until cancelled."""
        for candidate in self.sims:
            self._watch(candidate)
        work = [self.hub.run(), *(it.sim.run(partial(self._from_sim, it)) for it in self.sims)]
        tasks = [asyncio.create_task(each) for each in work]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            try:
                await self._release_all()
            finally:
                # That the sims and boards now go away is no news.
                self.listeners = []
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                if self._alarm:
                    self._alarm.cancel()

    async def _release_all(self) -> None:
        self._stopping = True
        self.wiring.let_go()
        self._step(None)
        give_up_at = time.monotonic() + _RELEASE_GRACE
        while self._held.releases and self.wiring.actuator.live and time.monotonic() < give_up_at:
            await asyncio.sleep(0.02)

    def rewire(self, boards: Sequence[Board]) -> None:
        self.boards = boards
        self.wiring.rewire(boards, time.monotonic())
        self.hub.update(boards)
        for candidate in self.sims:
            self._watch(candidate)
        self.tell(Rewired(boards))
        self._step(None)

    def sync(self) -> None:
        """Give the sim the panel's positions, parked or not."""
        self.wiring.actuator.sync_asked = self.wiring.actuator.live
        self._step(None)

    def refresh(self) -> None:
        """Act on variables that were set from outside the wiring."""
        if not self._stopping:
            self._step(None)

    def tell(self, event: BridgeEvent) -> None:
        for listener in self.listeners:
            listener(event)

    def _watch(self, candidate: Candidate) -> None:
        sim = candidate.sim
        sim.watch(*in_use(self.boards, sim.dialect.name, candidate.state.aircraft))

    def _from_board(self, event: BoardEvent) -> None:
        if isinstance(event, Notice):
            self.tell(event)
        elif not self._stopping:
            self._step(event, also_tell=event)

    def _from_sim(self, candidate: Candidate, event: SimEvent) -> None:
        if isinstance(event, Notice):
            self.tell(event)
        elif isinstance(event, SimState):
            self._sim_changed(candidate, event)
        elif isinstance(event, Described):
            candidate.described[event.declared] = event.actual
            if candidate is self.live:
                self._step(event)
        else:
            candidate.values |= event.changed
            candidate.as_of = event.as_of
            if candidate is self.live:
                self._step(event, also_tell=event if event.changed else None)
                if candidate.state.phase is Phase.RUNNING:
                    self.hub.renew_lease()

    def _sim_changed(self, candidate: Candidate, state: SimState) -> None:
        before, candidate.state = candidate.state, state
        if state.aircraft != before.aircraft:
            self._watch(candidate)
        if candidate is self.live:
            self._step(state)
            self.live = None if state.phase is Phase.AWAY else candidate
        takers = (it for it in self.sims if it.state.phase.takes_input)
        ready = None if self.live else next(takers, None)
        self.live = self.live or ready
        self.tell(SimChanged(candidate.sim.label, state, candidate is self.live))
        if ready and ready is not candidate:
            self.tell(SimChanged(ready.sim.label, ready.state, live=True))
        if ready:
            now = time.monotonic()
            self.wiring.use_sim(ready.sim.dialect.name, now)
            for declared, actual in ready.described.items():
                self.wiring.handle(Described(declared, actual), now)
            self.wiring.handle(Readings(ready.values, ready.as_of), now)
            self._step(ready.state)

    def _step(self, event: Event | None, also_tell: BridgeEvent | None = None) -> None:
        self.wiring.handle(event, time.monotonic())
        effects = self.wiring.effects()
        try:
            # Before the press is sent, so that no kill can leave it held and unrecorded.
            self._held.store(self.wiring.actuator.holds.outstanding())
        except OSError as error:
            self.tell(
                Notice(f"Cannot note what is held down, so a crash may leave it held: {error}")
            )
        if self.live and effects.actions:
            self.live.sim.send([action for _, action in effects.actions])
        for board, looks in effects.looks.items():
            self.hub.show(board, looks)
        if self.wiring.actuator.home_asked:
            self.wiring.actuator.home_asked = False
            self.hub.home()
        self._set_alarm()
        told: list[BridgeEvent] = [also_tell] if also_tell else []
        told += [Acted(control, action) for control, action in effects.actions]
        told += [Shown(board, looks) for board, looks in effects.looks.items()]
        for each in (*told, *effects.notices):
            self.tell(each)

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if (deadline := self.wiring.deadline()) is not None:
            delay = deadline - time.monotonic()
            self._alarm = asyncio.get_running_loop().call_later(delay, self._step, None)
