"""A chain of 74HC165s. Parameters: data, clk, load, its first pin's number, how many chips, and 1
if the last one's serial input is grounded."""

from machine import SoftSPI

from pitboard.driver import Driver
from pitboard.pins import SPI_HERTZ

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Device(Driver):
    def attach(self, *params: int) -> None:
        data, clk, load, first_pin, chain, self._ends_low = params
        pins = self.board.pins
        self._banks = pins.provide(self, first_pin, 8 * chain)
        load_line = pins.timed_output(load, 1)
        self._load = load_line.drive
        # The chip shifts at a rising edge, so each bit is read at the falling one before it.
        # SoftSPI insists on a `mosi`. It gets the load pin, and sends ones to leave that high.
        self._spi = SoftSPI(
            baudrate=SPI_HERTZ,
            polarity=1,
            phase=0,
            sck=pins.gpio_output(clk, 1),
            mosi=load_line.pin,
            miso=pins.pulled_up(data),
        )
        self._bytes = bytearray(chain + 1)

    def prepare(self) -> None:
        self.ticks = any(bank.urgent for bank in self._banks)
        self.scans = not self.ticks

    def setup(self) -> "Iterator[int]":
        self._read()
        yield 0

    def scan(self, now: int) -> None:
        self._read()
        levels = self._bytes
        at = 0
        for bank in self._banks:
            bank.feed((levels[at] | levels[at + 1] << 8) ^ 0xFFFF, now)
            at += 2

    def _read(self) -> None:
        self._load(0)
        self._load(1)
        self._spi.readinto(self._bytes, 0xFF)
        if self._ends_low and self._bytes[-1]:
            raise OSError("the chain is broken")
