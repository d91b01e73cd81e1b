"""Runs the boards and the sims on one event loop, and chooses which sim is the live one."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import partial

from pitlink.bridge.held import HeldFile
from pitlink.bridge.routing import route
from pitlink.bridge.status import BoardLink, BridgeEvent, Rewired, SimChanged, SimStatus, Status
from pitlink.config.model import Board
from pitlink.contract.actions import Action
from pitlink.contract.board import BoardEvent, BoardTime, OutputState
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Described, Phase, Readings, Sim, SimEvent, SimState
from pitlink.parts.stepper import Stepper
from pitlink.wiring.bindings import in_use
from pitlink.wiring.engine import Event, Wiring
from pitlink.wiring.requests import Release

# How long a bridge that is stopping waits for the sim to take its releases.
_RELEASE_GRACE = 1.0
# A sim hesitates for a moment whenever it loads a model, and that is no news.
_STALL_WORTH_REPORTING = 0.6

log = logging.getLogger(__name__)


class Bridge:
    def __init__(
        self,
        boards: Sequence[Board],
        sims: Sequence[Sim],
        link: BoardLink,
        *,
        always_sync: bool = False,
    ) -> None:
        self.listeners: list[Callable[[BridgeEvent], None]] = []
        """Each is called on the event loop, and must not wait."""
        self._link = link
        self._held = HeldFile()
        owed = self._held.inherit()
        self.wiring = Wiring(boards, time.monotonic(), always_sync=always_sync, owed=owed)
        self.status = Status(boards, sims, link, self.wiring)
        self._alarm: asyncio.TimerHandle | None = None
        self._stopping = False
        self._failed_listeners: list[Callable[[BridgeEvent], None]] = []

    async def run(self) -> None:
        """Until cancelled."""
        for known in self.status.sims:
            self._watch(known)
        work = [
            self._link.run(self._from_board),
            *(it.sim.run(partial(self._from_sim, it)) for it in self.status.sims),
        ]
        tasks = [asyncio.create_task(each) for each in work]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            try:
                await self._release_all()
                self._warn_of_parking()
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
        self.wiring.stop(time.monotonic())
        self._step(None)
        give_up_at = time.monotonic() + _RELEASE_GRACE
        while self._held.releases and self.wiring.takes_input and time.monotonic() < give_up_at:
            await asyncio.sleep(0.02)

    def _warn_of_parking(self) -> None:
        """The board parks its needles after pitlink has gone, and needs its power for that."""
        health = self.status.boards()
        needles = [
            f"{board.name}.{control.name}"
            for board in self.status.board_files
            if health[board.name].live
            for control in board.controls.values()
            if isinstance(control, Stepper) and not control.can_home
        ]
        if needles:
            text = (
                f"These needles may still be parking: {', '.join(needles)}. Wait until they stand "
                "still before you switch off, or they lose their zero"
            )
            self.tell(Notice(text))

    def rewire(self, boards: Sequence[Board]) -> None:
        self.status.board_files = boards
        self.wiring.rewire(boards, time.monotonic())
        self._link.update(boards)
        for known in self.status.sims:
            self._watch(known)
        self.tell(Rewired(boards))
        self._step(None)

    def sync(self) -> None:
        """Give the sim the panel's positions, parked or not."""
        self.wiring.force_sync()
        self._step(None)

    def refresh(self) -> None:
        """Act on what the wiring was told outside a step, such as a shared variable."""
        if not self._stopping:
            self._step(None)

    def tell(self, event: BridgeEvent) -> None:
        for listener in self.listeners:
            try:
                listener(event)
            except Exception:
                # The panel matters more than whatever shows it. One report of each fault is enough.
                if listener not in self._failed_listeners:
                    self._failed_listeners.append(listener)
                    log.exception("Part of pitlink's display failed. The panel goes on flying")

    def _watch(self, known: SimStatus) -> None:
        sim = known.sim
        readings, targets = in_use(self.status.board_files, sim.dialect.name, known.state)
        has_forces = any(it.is_joystick and it.layout.has_leases for it in self.status.board_files)
        clocks = sim.dialect.clocks if has_forces else ()
        sim.watch(readings.union(clocks, *known.also_watched), targets)

    @contextmanager
    def also_watching(self, known: SimStatus, readings: Set[str]) -> Iterator[None]:
        """Keep values that no binding reads up to date in `known.values`, as for a preview."""
        known.also_watched.append(readings)
        self._watch(known)
        try:
            yield
        finally:
            known.also_watched.remove(readings)
            self._watch(known)

    def _from_board(self, event: BoardEvent) -> None:
        if isinstance(event, Notice):
            self.tell(event)
        elif not self._stopping:
            self._step(event, also_tell=None if isinstance(event, BoardTime) else event)

    def _from_sim(self, known: SimStatus, event: SimEvent) -> None:
        if isinstance(event, Notice):
            self.tell(event)
        elif isinstance(event, SimState):
            self._sim_changed(known, event)
        elif isinstance(event, Described):
            known.described[event.declared] = event.actual
            if known is self.status.live:
                self._step(event)
        elif not isinstance(event, Readings):
            # A client may report a loss from within `send`, which `_step` is still busy with.
            if known.sim.dialect.name == self.wiring.sim:
                self.wiring.handle(event, time.monotonic())
                asyncio.get_running_loop().call_soon(self.refresh)
        else:
            known.values |= event.changed
            known.as_of = event.as_of
            if known is self.status.live:
                self._step(event, also_tell=event if event.changed else None)
                if known.state.phase is Phase.RUNNING:
                    clocks = known.sim.dialect.clocks
                    self._link.renew_lease(bool(clocks) and clocks.isdisjoint(event.changed))

    def _sim_changed(self, known: SimStatus, state: SimState) -> None:
        before, known.state = known.state, state
        if (state.aircraft, state.version) != (before.aircraft, before.version):
            self._watch(known)
        if known is self.status.live:
            self._step(state)
            self.status.live = None if state.phase is Phase.AWAY else known
        takers = (it for it in self.status.sims if it.state.phase.takes_input)
        ready = None if self.status.live else next(takers, None)
        self.status.live = self.status.live or ready
        if state.phase is Phase.STALLED:
            asyncio.get_running_loop().call_later(
                _STALL_WORTH_REPORTING, self._tell_state, known, state
            )
        else:
            self._tell_state(known, state)
        if ready and ready is not known:
            self._tell_state(ready, ready.state)
        if ready:
            now = time.monotonic()
            self.wiring.use_sim(ready.sim.dialect.name, now)
            for declared, actual in ready.described.items():
                self.wiring.handle(Described(declared, actual), now)
            self.wiring.handle(Readings(ready.values, ready.as_of), now)
            self._step(ready.state)

    def _tell_state(self, known: SimStatus, state: SimState) -> None:
        if known.state is state:
            self.tell(SimChanged(known.sim.label, state, known is self.status.live))

    def _step(self, event: Event | None, also_tell: BridgeEvent | None = None) -> None:
        news = route(self.wiring, event, time.monotonic(), self)
        self._wake_at(self.wiring.deadline())
        for each in (also_tell, *news) if also_tell else news:
            self.tell(each)

    def store(self, unreleased: frozenset[Release]) -> None:
        if problem := self._held.store(unreleased):
            self.tell(problem)

    def send(self, actions: Sequence[Action]) -> None:
        if self.status.live:
            self.status.live.sim.send(actions)

    def show(self, board: str, states: Mapping[str, OutputState]) -> None:
        self._link.show(board, states)

    def ask_time(self, board: str) -> None:
        self._link.ask_time(board)

    def home(self) -> None:
        self._link.home()

    def _wake_at(self, deadline: float | None) -> None:
        if self._alarm:
            self._alarm.cancel()
        if deadline is not None:
            delay = deadline - time.monotonic()
            self._alarm = asyncio.get_running_loop().call_later(delay, self._step, None)
