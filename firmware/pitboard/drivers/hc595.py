"""A chain of 74HC595s. Parameters: its first pin's number, din, clk, latch, and perhaps oe.

Memory: each chip's levels, from the nearest."""

from pitboard.driver import Driver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


class Device(Driver):
    refreshes = True

    def attach(self, *params: int) -> None:
        self._first_pin, din, clk, latch = params[:4]
        pins = self.board.pins
        pins.provide(self, self._first_pin, 8 * self.size)
        self._disable = pins.output(params[4], 1) if params[4:] else None
        self._latch = pins.timed_output(latch, 0).drive
        self._spi = pins.spi_output(din, clk)
        self._bytes = bytearray(self.size)
        self._driven = bytearray(self.size)

    def setup(self) -> "Iterator[int]":
        self._put(self.memory)
        if self._disable:
            self._disable(0)
        yield 0

    def write(self, offset: int) -> int:
        self._put(self.memory)
        return self.size - offset

    def stop(self) -> None:
        self._put(self.idle)

    def output(self, pin: int, level: int) -> "Callable[[int], object]":
        return self.output_bit(self._driven, pin - self._first_pin, level)

    def _put(self, levels: memoryview) -> None:
        for chip in range(self.size):
            self._bytes[-1 - chip] = levels[chip] | self._driven[chip]
        self._latch(0)  # a Ctrl-C may have left it high
        self._spi.write(self._bytes)
        self._latch(1)
        self._latch(0)
