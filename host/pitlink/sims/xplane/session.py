"""The UDP exchange with X-Plane. It does no I/O, and the clock is passed in."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from itertools import islice

from pitlink.contract.actions import Action, Target, Value, is_release
from pitlink.contract.notices import Notifier, Severity
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState, Undelivered
from pitlink.sims.silence import Silence, SilenceDetector
from pitlink.sims.xplane import flight, names, packets
from pitlink.sims.xplane.receipts import FIRST_NUMBER, Receipts
from pitlink.sims.xplane.subscriptions import Subscription, Subscriptions

_BURST = 60
_PER_SECOND = 1500
"""With a burst on top, this fits a frame at 20 frames a second."""
MAX_WAITING = 15_000

_RATE, _FLIGHT_RATE = 60, 20
_TICK, _PROBE_INTERVAL = 0.05, 0.5
_SETTLE = 0.3
_IN_TRANSIT = 0.05
_GAP = 0.1
_MOST_NOTICES = 1000


class Pacer:
    """Spreads packets out, since X-Plane reads about 148 in a frame and loses any more."""

    def __init__(self, transmit: Callable[[bytes], None]) -> None:
        self._transmit = transmit
        self.waiting: deque[bytes] = deque()
        self._allowance = 0.0
        self._counted = -math.inf

    def send(self, packets: Iterable[bytes], now: float) -> None:
        self.waiting.extend(packets)
        self._allowance = min(_BURST, self._allowance + (now - self._counted) * _PER_SECOND)
        self._counted = now
        while self.waiting and self._allowance >= 1:
            self._allowance -= 1
            self._transmit(self.waiting.popleft())

    @property
    def room(self) -> int:
        """How many more packets would go at once."""
        return int(self._allowance)


class Session:
    def __init__(
        self, label: str, transmit: Callable[[bytes], None], emit: Callable[[SimEvent], None]
    ) -> None:
        self.state = SimState()
        self._silence_text = (
            f"{label} does not answer. If it is running, load a flight, and allow incoming "
            "connections under Settings, Network."
        )
        self._emit, self._pacer = emit, Pacer(transmit)
        self._subscriptions = Subscriptions()
        self._streamed: dict[str, Subscription] = {}
        self._overrides: dict[str, Value | None] = {}
        self._unreported: set[str] = set()
        self._flight: flight.Flight | None = None
        self._flights = 0
        self._detector, self._receipts = SilenceDetector(), Receipts()
        self._received = self._backlog_until = self._before_gap = self._as_of = 0.0
        self._probed = self._polled = self._queued_at = -math.inf
        self._leaving = False
        self.notifier = Notifier(emit, _MOST_NOTICES)
        self.watch(set(), set())

    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        watched = {*readings, *(target.readback for target in targets if target.readback)}
        numbers = {name for name in watched if not names.dataref(name).is_text}
        # Each packet of readings keeps a force or a shaker going, so a pause must come as often.
        fast = [*numbers, *flight.HALTS] if numbers else []
        rates = dict.fromkeys(flight.DATAREFS, _FLIGHT_RATE) | dict.fromkeys(fast, _RATE)
        self._subscriptions.want(rates)
        self._streamed = {name: self._subscriptions.by_name[name] for name in numbers}
        kept = {name: value for name, value in self._overrides.items() if name in watched}
        self._overrides = dict.fromkeys(watched - numbers) | kept
        self._unreported = watched

    def override(self, name: str, value: Value | None) -> None:
        """The web API knows better than the stream: this is text, or there is no such dataref."""
        if name in self._streamed or name in self._overrides:
            self._overrides[name] = value
            self._unreported.add(name)

    def remove_override(self, name: str) -> None:
        if name in self._streamed and name in self._overrides:
            del self._overrides[name]
            self._unreported.add(name)

    def act(self, actions: Sequence[Action], now: float) -> None:
        unseen = []
        for action in actions:
            may_send = self.state.phase.is_flying or is_release(action)
            if not may_send or len(self._pacer.waiting) >= MAX_WAITING:
                self.undelivered_action(action)
                continue
            try:
                self._pacer.send(packets.encode(action), now)
            except ValueError as error:
                self.undelivered_action(action, str(error))
                continue
            if not action.cause.read_back:
                unseen.append(action)
        # While packets have to queue, a receipt for each command would only lengthen the queue.
        if unseen and not (self._pacer.waiting and self._receipts.add(unseen)):
            self._pacer.send([self._receipts.ask(unseen, now)], now)
        self._note_queue(now)

    def undelivered_action(self, action: Action, refusal: str | None = None) -> None:
        self._emit(Undelivered(action, refusal))

    def _note_queue(self, now: float) -> None:
        if self._pacer.waiting:
            self._queued_at = now
            self._receipts.wait_from(now)

    def leave(self, now: float) -> None:
        self._leaving, self._polled = True, now
        self._subscriptions.want({})

    @property
    def undelivered(self) -> bool:
        return bool(self._pacer.waiting) or self._subscriptions.ending(self._polled)

    def poll(self, now: float) -> float:
        self._polled = now
        self._note_queue(now)
        self._pacer.send((), now)
        if self._leaving or not self._is_silent(now):
            self._pacer.send(islice(self._subscriptions.requests(now), self._pacer.room), now)
        elif now >= self._probed + _PROBE_INTERVAL / 2:
            self._probed = now
            probe = self._subscriptions.by_name[flight.CLOCK]
            probe.asked = now
            self._pacer.send([probe.request()], now)
        return self._poll_interval()

    def _poll_interval(self) -> float:
        return _PROBE_INTERVAL if self.state.phase is Phase.AWAY and not self._leaving else _TICK

    def receive(self, packet: bytes, now: float) -> None:
        by_number, values = self._subscriptions.by_number, list(packets.parse_values(packet))
        if receipts := {number for number, _ in values if number >= FIRST_NUMBER}:
            self._pacer.send(map(self._receipts.arrived, receipts), now)
        heard = [(by_number[number], raw) for number, raw in values if number in by_number]
        if not heard:
            return
        self._detector.heard()
        if now > self._received + _GAP:
            self._receipts.wait_from(now)
        if self.state.phase is Phase.AWAY and not self._leaving:
            self._resume()
        stamp, has_clock, has_halted = self._stamp(now), False, False
        for each, raw in heard:
            has_halted = has_halted or (each.name in flight.HALTS and each.raw == 0 != raw)
            if raw != each.raw and each.name in self._streamed:
                self._unreported.add(each.name)
            each.raw, each.heard, each.tries = raw, stamp, 0
            has_clock = has_clock or each.name == flight.CLOCK
        if not self._leaving:
            for action in self._receipts.overdue(now):
                self.undelivered_action(action)
            complete = (has_clock or has_halted) and self._check_complete(now)
            self._report(now)
            if complete:
                self._observe()

    def _stamp(self, now: float) -> float:
        """When the sim sent this packet, at the earliest. After a gap, which may have been a pause
        of the bridge itself, packets may have lain in the socket since the gap began."""
        if now > self._received + _GAP:
            self._before_gap, self._backlog_until = self._received or now, now + _IN_TRANSIT
        self._received = now
        return (self._before_gap if now < self._backlog_until else now) - _IN_TRANSIT

    def _check_complete(self, now: float) -> bool:
        """Whether every dataref has either arrived or been given up."""
        complete, oldest = True, math.inf
        for each in self._subscriptions.by_name.values():
            if not each.rate:
                continue
            if not each.unanswered(now):
                complete = complete and each.raw is not None
                oldest = min(oldest, each.heard)
            elif each.name in self._streamed and each.name not in self._overrides:
                if each.raw is not None:
                    each.raw = None
                    self._unreported.add(each.name)
                text = f"X-Plane sends no value for {each.name}. Check the dataref's name."
                self.notifier.once(text)
        # Readings say nothing of what is still queued here, or of what may have been lost.
        if complete and oldest > self._queued_at + _SETTLE:
            self._as_of = max(self._as_of, min(oldest, self._receipts.oldest or oldest))
        return complete

    def _report(self, now: float) -> None:
        changed: dict[str, Value | None] = {}
        for name in self._unreported:
            if name in self._overrides:
                changed[name] = self._overrides[name]
            elif (raw := self._streamed[name].raw) is not None:
                changed[name] = packets.tidy(raw)
            elif self._streamed[name].unanswered(now):
                changed[name] = None
        self._unreported -= changed.keys()
        self._emit(Readings(changed, self._as_of))

    def _observe(self) -> None:
        raws = {name: self._subscriptions.by_name[name].raw for name in flight.DATAREFS}
        seen = flight.observe({name: raw for name, raw in raws.items() if raw is not None})
        earlier, self._flight = self._flight, seen
        if earlier and not seen.continues(earlier):
            self._flight = None
            self._resume()
            return
        self._flights += earlier is None
        if self.state.phase is Phase.LOADING:
            # Naming the aircraft may change what is watched, and a sync needs those values too.
            self._set_state(replace(self.state, aircraft=seen.aircraft))
            if self._unreported:
                return
        state = SimState(seen.phase, self._flights, seen.parked, seen.aircraft)
        self._set_state(replace(state, why_not_parked=seen.why_not_parked))

    def _resume(self) -> None:
        """The sim may have restarted, and takes input again once every value has come afresh."""
        self.notifier.forget("silence")
        self._subscriptions.renew()
        self._unreported = {*self._streamed, *self._overrides}
        self._set_state(replace(self.state, phase=Phase.LOADING))

    def _is_silent(self, now: float) -> bool:
        silence = self._detector.check(now, self._poll_interval())
        if silence is Silence.STUTTER and self.state.phase.takes_input:
            self._set_state(replace(self.state, phase=Phase.STALLED))
        elif silence is Silence.OUTAGE:
            self._set_state(SimState(Phase.AWAY, self._flights))
            self.notifier.once(self._silence_text, Severity.INFO, subject="silence")
        return self.state.phase is Phase.AWAY or silence is not Silence.NONE

    def _set_state(self, state: SimState) -> None:
        if state == self.state:
            return
        self.state = state
        if not state.phase.is_flying:
            self._pacer.waiting.clear()
            for action in self._receipts.overdue(math.inf):
                self.undelivered_action(action)
        self._emit(state)
