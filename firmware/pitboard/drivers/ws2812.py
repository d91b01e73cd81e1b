"""A WS2812 strip. Parameters: pin, and the milliamperes that its light may take.

Memory: three bytes an LED, in the order in which they are sent."""

from machine import bitstream

from pitboard.clock import ticks_us
from pitboard.driver import Driver
from pitwire import TICKS
from pitwire.viper import ptr8, viper

_TIMING_NS = (400, 850, 800, 450)
_LATCH_US = 300
_PRIMARY_MA = 20


class Device(Driver):
    refreshes = True

    def attach(self, *params: int) -> None:
        pin, milliamperes = params
        self._pin = self.board.pins.gpio_output(pin, 0)
        self._budget = milliamperes * 255 // _PRIMARY_MA
        self._frame = bytearray(self.size)
        self._sent_at = ticks_us()
        self._refreshes_left = 0

    def write(self, offset: int) -> int:
        if not self._has_latched():
            return 0
        total = self._total()
        self._scale(4096 if total <= self._budget else (self._budget << 12) // total)
        self.board.tick()
        self._send(self._frame)
        return self.size - offset

    @viper
    def _total(self) -> int:
        memory = ptr8(self.memory)
        total = 0
        for index in range(int(self.size)):
            total += memory[index]
        return total

    @viper
    def _scale(self, share: int) -> None:
        """Fill the frame, with `share` 4096ths of each byte."""
        memory = ptr8(self.memory)
        frame = ptr8(self._frame)
        stale = ptr8(self.stale)
        for index in range(int(self.size)):
            frame[index] = memory[index] * share >> 12
            stale[index] = 0

    def refresh(self) -> None:
        """A frame cannot be sliced, so it is repeated seldom."""
        self._refreshes_left -= 1
        if self._refreshes_left < 0:
            self._refreshes_left = 20
            self.stale[0] = 1

    def stop(self) -> None:
        while not self._has_latched():
            pass
        self._send(bytearray(self.size))

    def _has_latched(self) -> bool:
        return ticks_us() - self._sent_at & TICKS >= _LATCH_US

    def _send(self, frame: bytearray) -> None:
        bitstream(self._pin, 0, _TIMING_NS, frame)
        self._sent_at = ticks_us()
