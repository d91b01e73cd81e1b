"""A TM1637. Parameters: clk and dio. Memory: its six grids, then a brightness from 0 to 7."""

from machine import Pin

from pitboard.clock import pause_us
from pitboard.driver import Driver
from pitwire.viper import viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_GRIDS = 6
_FIXED_ADDRESS = 0x44
_ADDRESS = 0xC0
_OFF = 0x80
_ON = 0x88
_RISE_US = 300
_LEVEL_US = 2  # The chip's clock may run at 250 kHz.


class Device(Driver):
    """Both lines are driven high, since many modules have capacitors that a pull-up takes 100 µs
    to fill."""

    refreshes = True

    def attach(self, *params: int) -> None:
        clk, dio = params
        data = self.board.pins.timed_output(dio, 1, _LEVEL_US)
        self._pin, self._data = data.pin, data.drive
        self._clock = self.board.pins.timed_output(clk, 1, _LEVEL_US).drive

    def setup(self) -> "Iterator[int]":
        # The grids hold noise at power-up, and writing the brightness turns the display on.
        for offset in range(self.size):
            self.write(offset)
            yield 0

    def write(self, offset: int) -> int:
        if offset == _GRIDS:
            self._command(_ON | self.memory[offset] & 7)
        else:
            self._command(_FIXED_ADDRESS)
            self._command(_ADDRESS | offset, self.memory[offset])
        return 1

    def stop(self) -> None:
        # A Ctrl-C may have cut a command short, even as the chip was about to answer.
        self._pin.init(Pin.OPEN_DRAIN, Pin.PULL_UP, value=1)
        for _ in range(2):
            self._end()
            pause_us(_RISE_US)
        self._pin.init(Pin.OUT, value=1)
        self._command(_OFF)

    def _command(self, code: int, data: int = -1) -> None:
        self._clock(1)
        self._data(0)
        answered = self._send(code) and (data < 0 or self._send(data))
        self._end()
        if not answered:
            raise OSError("no answer")

    @viper
    def _send(self, byte: int) -> bool:
        clock = self._clock
        data = self._data
        tick = self.board.tick
        for bit in range(8):
            clock(0)
            data(byte >> bit & 1)
            clock(1)
            if bit & 3 == 3:
                tick()
        self._pin.init(Pin.OPEN_DRAIN, Pin.PULL_UP, value=byte >> 7)
        clock(0)
        data(0)  # the chip is slow to empty a capacitor, but can keep it empty
        data(1)
        clock(1)
        answered = int(self._pin.value()) == 0
        clock(0)
        self._pin.init(Pin.OUT, value=0)
        return answered

    def _end(self) -> None:
        self._clock(0)
        self._data(0)
        self._clock(1)
        self._data(1)
