"""The UDP conversation with X-Plane. It does no I/O, and the clock is passed in."""

import math
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from itertools import islice

from pitlink.contract.actions import Action, Target, Value
from pitlink.contract.notices import Notice, Severity
from pitlink.contract.sim import Phase, Readings, SimEvent, SimState
from pitlink.sims.xplane import flight, names, packets
from pitlink.sims.xplane.orders import order
from pitlink.sims.xplane.pacer import MAX_WAITING, Pacer
from pitlink.sims.xplane.subscriptions import Subscription, Subscriptions

_RATE, _FLIGHT_RATE = 60, 20
_TICK, _PROBE_INTERVAL = 0.05, 0.5
_STALLED_TICKS, _AWAY_AFTER = 15, 3.0
"""Counted in ticks, so that a pause of the bridge itself is not taken for the sim's silence."""
_IN_TRANSIT = 0.05
_GAP = 0.1
_MOST_SAID = 1000


class Session:
    def __init__(
        self, label: str, transmit: Callable[[bytes], None], emit: Callable[[SimEvent], None]
    ) -> None:
        self.state = SimState()
        self._silence = (
            f"{label} does not answer. If it is running, load a flight, and allow incoming "
            "connections under Settings, Network."
        )
        self._emit, self._pacer = emit, Pacer(transmit)
        self._subscriptions = Subscriptions()
        self._streamed: dict[str, Subscription] = {}
        self._diverted: dict[str, Value | None] = {}
        self._unreported: set[str] = set()
        self._flight: flight.Flight | None = None
        self._flights = self._silent_ticks = 0
        self._received = self._backlog_until = self._before_gap = self._as_of = 0.0
        self._silent_since = self._probed = self._polled = -math.inf
        self._leaving = False
        self._said: set[str] = set()
        self.watch(set(), set())

    def watch(self, readings: Set[str], targets: Set[Target]) -> None:
        watched = {*readings, *(target.readback for target in targets if target.readback)}
        numbers = {name for name in watched if not names.dataref(name).is_text}
        rates = dict.fromkeys(flight.DATAREFS, _FLIGHT_RATE) | dict.fromkeys(numbers, _RATE)
        self._subscriptions.want(rates)
        self._streamed = {name: self._subscriptions.by_name[name] for name in numbers}
        kept = {name: value for name, value in self._diverted.items() if name in watched}
        self._diverted = dict.fromkeys(watched - numbers) | kept
        self._unreported = watched

    def divert(self, name: str, value: Value | None) -> None:
        """The web API knows better than the stream: this is text, or there is no such dataref."""
        if name in self._streamed or name in self._diverted:
            self._diverted[name] = value
            self._unreported.add(name)

    def undivert(self, name: str) -> None:
        if name in self._streamed and name in self._diverted:
            del self._diverted[name]
            self._unreported.add(name)

    def act(self, actions: Sequence[Action], now: float) -> None:
        for action in actions if self.state.phase.takes_input else ():
            try:
                self._pacer.send(order(action), now)
            except ValueError as error:
                self.say(str(error), Severity.ERROR)
        if len(self._pacer.waiting) >= MAX_WAITING:
            self.say_overrun()

    def leave(self, now: float) -> None:
        self._leaving, self._polled = True, now
        self._subscriptions.want({})

    @property
    def undelivered(self) -> bool:
        return bool(self._pacer.waiting) or self._subscriptions.ending(self._polled)

    def poll(self, now: float) -> float:
        self._polled = now
        self._pacer.send((), now)
        if self._leaving or not self._is_silent(now):
            self._pacer.send(islice(self._subscriptions.requests(now), self._pacer.room), now)
            return _TICK
        if now >= self._probed + _PROBE_INTERVAL / 2:
            self._probed = now
            probe = self._subscriptions.by_name[flight.CLOCK]
            probe.asked = now
            self._pacer.send([probe.request()], now)
        return _PROBE_INTERVAL

    def receive(self, packet: bytes, now: float) -> None:
        by_number = self._subscriptions.by_number
        heard = [(by_number[n], raw) for n, raw in packets.parse_values(packet) if n in by_number]
        if not heard:
            return
        self._silent_ticks = 0
        if self.state.phase in (Phase.AWAY, Phase.STALLED) and not self._leaving:
            self._resume()
        stamp, surveyed = self._stamp(now), False
        for each, raw in heard:
            if raw != each.raw and each.name in self._streamed:
                self._unreported.add(each.name)
            each.raw, each.heard, each.tries = raw, stamp, 0
            surveyed = surveyed or each.name == flight.CLOCK
        if not self._leaving:
            complete = surveyed and self._take_stock(now)
            self._report(now)
            if complete:
                self._observe()

    def say(self, text: str, severity: Severity = Severity.WARNING) -> None:
        if text not in self._said and len(self._said) < _MOST_SAID:
            self._said.add(text)
            self._emit(Notice(text, severity))

    def say_overrun(self) -> None:
        self.say("Inputs came faster than X-Plane takes them, so some were dropped.")

    def _stamp(self, now: float) -> float:
        """When the sim sent this packet, at the earliest. After a gap, which may have been a pause
        of the bridge itself, packets may have lain in the socket since the gap began."""
        if now > self._received + _GAP:
            self._before_gap, self._backlog_until = self._received or now, now + _IN_TRANSIT
        self._received = now
        return (self._before_gap if now < self._backlog_until else now) - _IN_TRANSIT

    def _take_stock(self, now: float) -> bool:
        """Whether every dataref has either arrived or been given up."""
        complete, oldest = True, math.inf
        for each in self._subscriptions.by_name.values():
            if not each.rate:
                continue
            if not each.unanswered(now):
                complete = complete and each.raw is not None
                oldest = min(oldest, each.heard)
            elif each.name in self._streamed and each.name not in self._diverted:
                if each.raw is not None:
                    each.raw = None
                    self._unreported.add(each.name)
                self.say(f"X-Plane sends no value for {each.name}. Check the dataref's name.")
        if complete:
            self._as_of = max(self._as_of, oldest)
        return complete

    def _report(self, now: float) -> None:
        changed: dict[str, Value | None] = {}
        for name in self._unreported:
            if name in self._diverted:
                changed[name] = self._diverted[name]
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
            self._become(replace(self.state, aircraft=seen.aircraft))
            if self._unreported:
                return
        self._become(SimState(seen.phase, self._flights, seen.parked, seen.aircraft))

    def _resume(self) -> None:
        """The sim may have restarted, and takes input again once every value has come afresh."""
        self._said.discard(self._silence)
        self._subscriptions.renew()
        self._unreported = {*self._streamed, *self._diverted}
        self._become(replace(self.state, phase=Phase.LOADING))

    def _is_silent(self, now: float) -> bool:
        if not self._silent_ticks:
            self._silent_since = now
        self._silent_ticks += 1
        if self.state.phase in (Phase.AWAY, Phase.STALLED):
            if now > self._silent_since + _AWAY_AFTER and self._silent_ticks > 2:
                self._flight = None
                self._become(SimState(Phase.AWAY, self._flights))
                self.say(self._silence, Severity.INFO)
        elif self._silent_ticks > _STALLED_TICKS:
            self._become(replace(self.state, phase=Phase.STALLED))
        return self.state.phase in (Phase.AWAY, Phase.STALLED)

    def _become(self, state: SimState) -> None:
        if state != self.state:
            self.state = state
            if not state.phase.takes_input:
                self._pacer.waiting.clear()
            self._emit(state)
