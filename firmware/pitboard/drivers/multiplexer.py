"""Channels of a 4067 or 4051. Parameters: 1 if analog, the signal pin, how many select pins, those
pins, and the numbers of the pins to read."""

from pitboard.clock import pause_us
from pitboard.driver import Driver
from pitwire import TICKS

_SETTLE_US = 20  # for the weak pull-up, or a wiper, to charge the common line
_ANALOG_PERIOD_US = 4000


class Device(Driver):
    def attach(self, *params: int) -> None:
        self._is_analog, signal, count = params[:3]
        pins = self.board.pins
        self._lines = [pins.output(pin, 0) for pin in params[3 : 3 + count]]
        self._pins = params[3 + count :]
        self._selected = self._read_at = 0
        if self._is_analog:
            self._voltage = pins.adc(signal).read_u16
        else:
            self._level = pins.pulled_up(signal).value
            self._bank = pins.input(self._pins[0])

    def prepare(self) -> None:
        self.ticks = not self._is_analog and self._bank.urgent
        self.scans = not self.ticks

    def scan(self, now: int) -> None:
        self._selected = ~self._pins[0]  # another multiplexer may have moved any line
        if not self._is_analog:
            closed = 0
            for pin in self._pins:
                self._select(pin)
                if not self._level():
                    closed |= 1 << (pin & 15)
            self._bank.feed(closed, now)
        elif now - self._read_at & TICKS >= _ANALOG_PERIOD_US:
            self._read_at = now
            for pin in self._pins:
                self._select(pin)
                self.board.pins.analogs[pin].feed(self._voltage() >> 4, now)

    def _select(self, pin: int) -> None:
        changed = pin ^ self._selected
        self._selected = pin
        for line in self._lines:
            if changed & 1:
                line(pin & 1)
            changed >>= 1
            if not changed:
                break
            pin >>= 1
        self.board.tick()
        pause_us(_SETTLE_US)
