"""An analog input's filter: quick and fine while it moves, and silent at rest."""

from pitboard.binding import bind
from pitboard.outbox import Outbox
from pitwire import TICKS
from pitwire.records import ANALOG, FOUND_VALUE, NOT_INJECTED, RAW

_WAKE = 24  # of 4095: past the noise that is left after smoothing
_LEAP = 96  # past any noise, so it is followed with no smoothing
_LEAST_STEP = 6  # a smaller change is left for the last report, since it is mostly noise
_QUICK_SAMPLES = 6
_CALM_SAMPLES = 8  # the first reading waits until the average has stood still for so long,
_MOST_WARM_UP_SAMPLES = 64  # unless it never does
_AWAKE_SAMPLES = 40  # enough for the average to arrive
_REPORT_US = 15_000
_RAW_US = 50_000


class Analog:
    def __init__(self, pin: int, outbox: Outbox) -> None:
        self._pin = pin
        self._outbox = outbox
        self.forced = NOT_INJECTED
        self.sends_raw = False
        self.is_timed = False  # every change is queued, with its time, as a contact's is
        self._older = self._old = 0
        self._sixteenths = 0
        self._anchor = self._sent = -1
        self._sent_at = self._raw_at = self._changed_at = 0
        self.forget()
        bind(self, "_smooth")

    def forget(self) -> None:
        """Start the filter afresh, so that its next value is a first reading and no change."""
        self.unsent = True
        self._has_changed = False
        self._samples = self._awake = 0
        self._warm_up = _CALM_SAMPLES

    def resync(self) -> None:
        self.unsent = True

    def feed(self, raw: int, now: int) -> None:
        """Take a reading from 0 to 4095, at `now` microseconds."""
        if self.forced != NOT_INJECTED:
            raw = self.forced
        if self.sends_raw and now - self._raw_at & TICKS >= _RAW_US and self._outbox.is_short():
            self._raw_at = now
            self._outbox.put(RAW | self._pin)
            self._outbox.put(raw)
        value = self._smooth(raw)
        if self._warm_up:
            self._settle(value)
            return
        if not -_WAKE <= value - self._anchor <= _WAKE:
            self._anchor = value
            self._awake = _AWAKE_SAMPLES
        if self._awake:
            self._awake -= 1
            is_last = not self._awake
            if is_last:
                self._anchor = value
            is_due = (
                abs(value - self._sent) >= _LEAST_STEP and now - self._sent_at & TICKS >= _REPORT_US
            )
            if is_due or (is_last and value != self._sent):
                self._sent = value
                self._sent_at = now
                if not self._has_changed:
                    self._changed_at = now
                self.unsent = self._has_changed = True
        if self.unsent:
            self._report(now)

    def _settle(self, value: int) -> None:
        self._samples += 1
        self._warm_up -= 1
        if self._samples <= _QUICK_SAMPLES or not -_WAKE <= value - self._anchor <= _WAKE:
            self._anchor = value
            self._warm_up = _CALM_SAMPLES if self._samples < _MOST_WARM_UP_SAMPLES else 0
        if not self._warm_up:
            self._anchor = self._sent = value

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
        if self._samples < _QUICK_SAMPLES:
            self._sixteenths += error >> 1
        else:
            self._sixteenths += error if abs(error) > _LEAP << 4 else (error + 4) >> 3
        return (self._sixteenths + 8) >> 4

    def _report(self, now: int) -> None:
        outbox = self._outbox
        is_timed = self._has_changed and self.is_timed
        if not (outbox.has_room() if is_timed else outbox.is_short()):
            return
        if is_timed:
            outbox.put_timed(ANALOG | self._pin, self._changed_at)
        else:
            outbox.put_roughly_timed(ANALOG | self._pin, now)
        outbox.put(self._sent if self._has_changed else self._sent | FOUND_VALUE)
        self.unsent = self._has_changed = False
