"""An analog input's filter: quick and fine while it moves, and silent at rest."""

from pitboard.binding import bind
from pitboard.outbox import Outbox
from pitwire import TICKS
from pitwire.records import ANALOG, NOT_INJECTED, RAW

_WAKE = 24  # of 4095: past the noise that is left after smoothing
_LEAP = 96  # past any noise, so it is followed with little smoothing
_WARM_UP_SAMPLES = 12
_AWAKE_SAMPLES = 40  # enough for the average to arrive
_REPORT_US = 15_000
_RAW_US = 50_000


class Analog:
    def __init__(self, pin: int, outbox: Outbox) -> None:
        self._pin = pin
        self._outbox = outbox
        self.forced = NOT_INJECTED
        self.sends_raw = False
        self.unsent = True
        self._samples = 0
        self._older = self._old = 0
        self._sixteenths = 0
        self._anchor = self._sent = -1
        self._awake = 0
        self._sent_at = self._raw_at = 0
        bind(self, "_smooth")

    def resync(self) -> None:
        self.unsent = True

    def feed(self, raw: int, now: int) -> None:
        """Take a reading from 0 to 4095, at `now` microseconds."""
        if self.forced != NOT_INJECTED:
            raw = self.forced
        if self.sends_raw and now - self._raw_at & TICKS >= _RAW_US and self._send(RAW, raw):
            self._raw_at = now
        value = self._smooth(raw)
        if self._samples < _WARM_UP_SAMPLES:
            self._samples += 1
            self._anchor = self._sent = value
            return
        if not -_WAKE <= value - self._anchor <= _WAKE:
            self._anchor = value
            self._awake = _AWAKE_SAMPLES
        if self._awake:
            self._awake -= 1
            is_last = not self._awake
            if is_last:
                self._anchor = value
            if value != self._sent and (is_last or now - self._sent_at & TICKS >= _REPORT_US):
                self._sent = value
                self._sent_at = now
                self.unsent = True
        if self.unsent and self._send(ANALOG, self._sent):
            self.unsent = False

    def _smooth(self, raw: int) -> int:
        if not self._samples:
            self._older = self._old = raw
            self._sixteenths = raw << 4
        low = self._older
        high = self._older = self._old
        self._old = raw
        if low > high:
            low, high = high, low
        # The median of three drops the lone wild readings that an ESP32's converter gives.
        error = ((low if raw < low else high if raw > high else raw) << 4) - self._sixteenths
        is_quick = abs(error) > _LEAP << 4 or self._samples < 6
        self._sixteenths += error >> 1 if is_quick else (error + 4) >> 3
        return (self._sixteenths + 8) >> 4

    def _send(self, code: int, value: int) -> bool:
        if not self._outbox.is_short():
            return False
        self._outbox.put(code | self._pin)
        self._outbox.put(value)
        return True
