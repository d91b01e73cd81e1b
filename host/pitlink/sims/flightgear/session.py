"""One connection to FlightGear. Each round asks for values, waits for an echo, and reports."""

import asyncio
import itertools
import time
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress

from pitlink.contract.actions import Action, Swap, Target, Value, is_release
from pitlink.contract.notices import Notice
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState, Undelivered
from pitlink.sims.flightgear import flight
from pitlink.sims.flightgear.actions import ActionQueue, ActionSender, refusal_text
from pitlink.sims.flightgear.aircraft import PLACE_PATHS, Aircraft, BackgroundReading
from pitlink.sims.flightgear.cdu.mirror import Mirror, Mirrors
from pitlink.sims.flightgear.channel import Channel
from pitlink.sims.flightgear.controls import WiredControls
from pitlink.sims.flightgear.dialect import CDU, INDICATION, is_control, paths_needed
from pitlink.sims.flightgear.indications import WiredIndications
from pitlink.sims.flightgear.properties import MissingReport, PropertyCache
from pitlink.sims.flightgear.web import Web
from pitlink.sims.silence import Silence, SilenceDetector

ROUND = 0.06
CHECK_EVERY = 0.05
GIVE_UP_AFTER = 120.0
ROUNDS_TO_SETTLE = 3
"""The wheels and engines are believed only this many rounds after the flight model starts."""
POLL_EVERY = 4
RETRY_EVERY = 16


class Session:
    def __init__(
        self,
        channel: Channel,
        web: Web,
        model: BackgroundReading,
        flights: Iterator[int],
        continued: int | None,
        emit: Callable[[SimEvent], None],
    ) -> None:
        self.state = SimState()
        self._channel, self._model, self._flights, self._emit = channel, model, flights, emit
        self._aircraft: Aircraft | None = None
        self._controls = WiredControls(emit)
        self._ready: Set[Target] = frozenset()
        """The controls that are described, and whose positions have been reported."""
        self._indications = WiredIndications(channel.nodes, emit)
        self._indicated: Set[str] = frozenset()
        self._mirrored: Set[str] = frozenset()
        self._properties = PropertyCache(channel.send, self._changed)
        self._missing = MissingReport(web, self._properties, emit)
        self._cdus = Mirrors(lambda it: Mirror(it, channel.send, web, self._report_page, emit))
        self._sender = ActionSender(
            channel.send, self._properties, self._controls, emit, self.is_answering
        )
        self._queue = ActionQueue(emit)
        self._needing_model = ActionQueue(emit)
        """Actions on controls wait here, where they hold up no others."""
        self._readings: Set[str] = frozenset()
        self._targets: Set[Target] = frozenset()
        self._keys: Set[tuple[str, str]] = frozenset()
        self._reported: frozenset[str] = frozenset()
        self._followed: frozenset[str] = frozenset()
        """What is reported, and what the indications are worked out from."""
        self._certain: Set[str] = frozenset()
        self._unreported: set[str] = set()
        self._as_of = time.monotonic()
        self._flight = continued or next(flights)
        self._rounds_flown = 0
        self._live = False
        self._silence = Silence.NONE
        channel.on_value = self._receive

    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        self._indicated = set(filter(INDICATION.fullmatch, readings))
        self._mirrored = set(filter(CDU.fullmatch, readings))
        self._cdus.want(self._mirrored)
        self._readings, self._targets = readings, targets
        self._keys = {target.key for target in targets}
        self._controls.want(targets)
        self._ready &= self._controls.wanted
        self._subscribe()

    def send(self, actions: Sequence[Action]) -> None:
        if not self.state.phase.is_flying:
            for action in (action for action in actions if not is_release(action)):
                self._emit(Undelivered(action))
            actions = [action for action in actions if is_release(action)]
        used = {action.target for action in actions}
        used.update(action.other for action in actions if isinstance(action, Swap))
        if unwatched := {it for it in used if it.key not in self._keys}:
            self.watch(self._readings, self._targets | unwatched)
        for action in actions:
            if is_control(action.target):
                self._needing_model.add([action])
                self._needing_model.flush(self._pass_on)
            else:
                self._queue.add([action])
        # A frozen sim finds a release in its socket when it wakes, even if pitlink has stopped.
        self._flush()

    async def run(self) -> None:
        try:
            previous = time.monotonic()
            for number in itertools.count():
                began = time.monotonic()
                await self._round(number, previous)
                previous = began
                await asyncio.sleep(began + ROUND - time.monotonic())
        finally:
            self._missing.cancel()
            self._model.cancel()
            await self._shut_down()

    async def _round(self, number: int, previous: float) -> None:
        properties = self._properties
        initialized = bool(properties.values.get(flight.INITIALIZED))
        self._rounds_flown = self._rounds_flown + 1 if initialized else 0
        if not self.state.aircraft and number % RETRY_EVERY == 0:
            properties.ask([flight.VERSION, flight.AIRCRAFT])  # early, since they choose the wiring
        if self._rounds_flown == ROUNDS_TO_SETTLE:
            properties.forget_misses()
            properties.ask(flight.POLLED_PATHS)
        elif self._rounds_flown > ROUNDS_TO_SETTLE and number % POLL_EVERY == 0:
            properties.ask(flight.due_a_poll(properties.values))
        if self.state.phase is Phase.RUNNING:
            properties.ask(self._sender.undo_watch.due())
        needs_model = bool(self._controls.wanted or self._indicated)
        if needs_model and not self._model.has_begun:
            properties.ask(PLACE_PATHS)
        properties.begin_round(number % RETRY_EVERY == 0, self._sender.undo_watch.paths)
        self._cdus.advance(self._live)
        await self._echo()
        waiting = self._queue.oldest, self._needing_model.oldest
        # A change is pushed in the frame after it, which only the next echo is sure to follow.
        self._as_of = max(self._as_of, min([previous, *filter(None, waiting)]))
        properties.end_round(nasal_runs=self._rounds_flown > 0)
        if properties.complete:
            self._ready = self._controls.described
            self._live |= self._rounds_flown >= ROUNDS_TO_SETTLE
        if needs_model and properties.values.get(flight.INITIALIZED):
            self._use_model()
        self._report_readings()
        self._report_state()
        self._flush()
        if self._live:
            self._missing.check()
        for path, action in self._sender.undo_watch.undone():
            self._emit(Undelivered(action, _undone(path)))

    def _use_model(self) -> None:
        place = [self._properties.values.get(path) for path in PLACE_PATHS]
        before, self._aircraft = self._aircraft, self._model.poll(place)
        if self._aircraft and (
            self._controls.advance(self._aircraft) or before is not self._aircraft
        ):
            self._subscribe()

    def _pass_on(self, action: Action) -> bool:
        if is_known := action.target.detail in self._controls.interactions:
            self._queue.add([action])
        return is_known

    async def _echo(self) -> None:
        echo, covered = self._channel.echo(), self._queue.unechoed
        detector = SilenceDetector()
        try:
            async with asyncio.timeout(GIVE_UP_AFTER):
                while not echo.done():
                    if (silence := detector.check(time.monotonic(), CHECK_EVERY)) != self._silence:
                        self._silence = silence
                        self._report_state()
                    await asyncio.wait([echo], timeout=CHECK_EVERY)
            echo.result()
            self._queue.echoed(covered)
        finally:
            echo.cancel()
            self._silence = Silence.NONE

    def _subscribe(self) -> None:
        needed: set[str] = set()
        for target in self._targets:
            try:
                needed.update(paths_needed(target))
            except ValueError as fault:
                self._emit(Notice(refusal_text(target, fault)))
        certain = self._controls.readbacks
        reported = frozenset(self._readings - self._indicated - self._mirrored | needed | certain)
        known = (
            self._properties.found & self._properties.values.keys() | self._properties.misses.keys()
        )
        self._unreported |= (reported - self._reported) & known
        self._reported, self._certain = reported, certain
        self._indications.want(self._indicated, self._aircraft)
        self._followed = reported | self._indications.paths
        self._properties.want(reported, certain | self._indications.paths)

    def _receive(self, path: str, value: Value | None) -> None:
        if not self._cdus.receive(path, value):
            self._properties.receive(path, value)

    def _report_page(self, changed: dict[str, Value | None]) -> None:
        self._emit(Readings(changed, self._as_of))

    def _changed(self, paths: Set[str]) -> None:
        is_reset = flight.INITIALIZED in paths and not self._properties.values[flight.INITIALIZED]
        if is_reset and self._rounds_flown:
            self._flight, self._rounds_flown, self._live = next(self._flights), 0, False
            self._drop_waiting()
        if not flight.PHASE_PATHS.isdisjoint(paths):
            self._report_state()
        if followed := self._followed.intersection(paths):
            if not self._unreported:  # one event for all that arrives together
                asyncio.get_running_loop().call_soon(self._report_readings)
            self._unreported |= followed

    def _report_readings(self) -> None:
        values = self._properties.values
        changed = {path: values.get(path) for path in self._unreported & self._reported}
        if self._indicated:
            changed |= self._indications.update(self._unreported, values)
        self._unreported = set()
        for path in changed.keys() & self._certain:
            if changed[path] is None:  # a switch that was never touched, which the sim reads as 0
                changed[path] = 0
        self._emit(Readings(changed, self._as_of))

    def _report_state(self) -> None:
        values = self._properties.values
        phase = flight.phase_of(values) if self._live else Phase.LOADING
        if self._silence is Silence.OUTAGE and self._live:
            phase = Phase.SILENT
        elif self._silence is Silence.STUTTER and phase.takes_input:
            phase = Phase.STALLED
        parked, why_not = flight.parked(values) if self._live else (None, "")
        aircraft, version = (
            None if (value := values.get(path)) is None else str(value)
            for path in (flight.AIRCRAFT, flight.VERSION)
        )
        unready = self._controls.wanted - self._ready if self._live else frozenset()
        state = SimState(phase, self._flight, parked, aircraft, version, why_not, unready)
        if state != self.state:
            self.state = state
            if not phase.is_flying:
                self._drop_waiting()
            self._emit(state)

    def is_answering(self) -> bool:
        return self.state.phase.takes_input

    def _drop_waiting(self) -> None:
        self._needing_model.drop()
        self._queue.drop()

    def _flush(self) -> None:
        self._needing_model.flush(self._pass_on)
        self._needing_model.echoed(self._needing_model.unechoed)
        if self._live:
            self._queue.flush(self._sender.perform)

    async def _shut_down(self) -> None:
        """Deliver what was accepted, and leave nothing held or running in the sim."""
        self._reported = self._followed = self._indicated = frozenset()
        self._needing_model.lose()
        self._queue.flush(self._sender.perform)
        self._sender.release_all()
        self._properties.stop_packing()
        self._cdus.want(frozenset())
        with suppress(Exception):
            await asyncio.wait_for(self._channel.echo(), 1.0)
            self._queue.echoed(self._queue.unechoed)
        self._queue.lose()


def _undone(path: str) -> str:
    return (
        f"FlightGear did not keep what was written to {path}: it is read-only, or the aircraft "
        "sets it. `pitlink controls` or `pitlink prop diff` shows what the cockpit itself uses"
    )
