"""Sixteen digital inputs, compared as one number, and debounced only where they changed."""

from array import array

from pitboard.outbox import Outbox
from pitboard.ticker import CHANGED, MUST_FEED, Ticker
from pitwire import TICKS
from pitwire.records import (
    CLOSED,
    FIRST_EXPANDER_PIN,
    FOUND_CLOSED,
    FOUND_OPEN,
    NOT_INJECTED,
    OPEN,
)
from pitwire.viper import ptr32, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pitboard.driver import Driver

# A change is reported as soon as it has outlasted a spike, and its bounce is then ignored.
_SPIKE_US = 600
_BOUNCE_US = 12_000
_PINS = 16
_ALL = 0xFFFF
_NO_SAMPLE = 0x10000
# The state begins with the time of each pin's last change. Each further word has a bit a pin.
_SAMPLED = 16  # low, as it was read
_QUIET = 17  # the sample that calls for no work, if there is one
_STEADY = 18  # low, as it was reported
_CHANGING = 19
_BOUNCING = 20
_UNSENT = 21
_FORCED = 22
_FORCED_CLOSED = 23
_WORDS = 24


class Bank:
    def __init__(self, first_pin: int, outbox: Outbox, ticker: Ticker) -> None:
        self.first_pin = first_pin
        self._outbox = outbox
        self._requests = ticker.state
        self.contacts = 0  # the bits that are debounced and reported
        self.urgent = False  # a knob or a sensor is on it, so its chip must be read very often
        self.knobs: "tuple[Driver, ...]" = ()
        self.closed = 0  # the latest sample, with 1 for a pin that is low
        self.is_sampled = False
        self._state = array("I", [0] * _WORDS)
        self._state[_QUIET] = _NO_SAMPLE

    @viper
    def feed(self, closed: int, now: int) -> None:
        """Take a sample, with 1 for each pin that is low, at `now` microseconds."""
        state = ptr32(self._state)
        closed &= _ALL
        if closed == state[_QUIET]:
            return
        state[_SAMPLED] = closed
        closed = closed & (state[_FORCED] ^ _ALL) | state[_FORCED_CLOSED]
        requests = ptr32(self._requests)
        contacts = int(self.contacts)
        changed = closed ^ int(self.closed)
        if not self.is_sampled:
            self.is_sampled = True
            state[_STEADY] = closed
            changed = _ALL
        if changed:
            self.closed = closed
            if self.knobs:
                requests[CHANGED] = requests[CHANGED] | changed
        differing = (closed ^ state[_STEADY]) & contacts
        state[_CHANGING] = state[_CHANGING] & differing
        busy = differing | state[_BOUNCING] | state[_UNSENT]
        if not busy:
            state[_QUIET] = state[_SAMPLED]
            return
        state[_QUIET] = _NO_SAMPLE
        if int(self.first_pin) < FIRST_EXPANDER_PIN:
            requests[MUST_FEED] = 1
        for index in range(_PINS):
            bit = 1 << index
            if busy < bit:
                break
            if not busy & bit:
                continue
            age = now - state[index] & TICKS
            if state[_UNSENT] & bit and self._outbox.is_short():
                self._report_found(index)
            elif state[_BOUNCING] & bit:
                if age >= _BOUNCE_US:
                    state[_BOUNCING] = state[_BOUNCING] ^ bit
            elif not state[_CHANGING] & bit:
                state[_CHANGING] = state[_CHANGING] | differing & bit
                state[index] = now
            elif age >= _SPIKE_US and self._outbox.has_room():
                self._report_change(index, now)

    def resync(self) -> None:
        self._state[_UNSENT] = self.contacts
        self._disturb()

    def forget(self) -> None:
        """Its chip has gone, so the next sample is a first reading and no change."""
        self.is_sampled = False
        self._state[_CHANGING] = self._state[_BOUNCING] = 0
        self.resync()
        for knob in self.knobs:
            knob.forget_pins()

    def is_reported(self) -> bool:
        return not self._state[_UNSENT] and (self.is_sampled or not self.urgent)

    def inject(self, bit: int, value: int, now: int) -> None:
        state = self._state
        state[_FORCED] &= ~bit
        state[_FORCED_CLOSED] &= ~bit
        if value != NOT_INJECTED:
            state[_FORCED] |= bit
            state[_FORCED_CLOSED] |= bit if value else 0
        self._disturb()
        if self.is_sampled:
            self.feed(state[_SAMPLED], now)

    def _disturb(self) -> None:
        self._state[_QUIET] = _NO_SAMPLE
        self._requests[MUST_FEED] = 1

    def _report_found(self, index: int) -> None:
        state = self._state
        state[_UNSENT] ^= 1 << index
        code = FOUND_CLOSED if state[_STEADY] >> index & 1 else FOUND_OPEN
        self._outbox.put(code | self.first_pin + index)

    def _report_change(self, index: int, now: int) -> None:
        state, outbox = self._state, self._outbox
        # The host can make sense of a selector's change only if it knows all the other pins.
        if state[_UNSENT]:
            self._report_all_found()
        bit = 1 << index
        word = (OPEN if state[_STEADY] & bit else CLOSED) | self.first_pin + index
        outbox.put_timed(word, state[index] if outbox.is_late else now)
        state[_CHANGING] ^= bit
        state[_BOUNCING] |= bit
        state[_STEADY] ^= bit
        state[index] = now

    def _report_all_found(self) -> None:
        for index in range(_PINS):
            if self._state[_UNSENT] >> index & 1:
                self._report_found(index)
