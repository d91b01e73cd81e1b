"""A TM1637. Parameters: clk and dio. Memory: its six grids, then a brightness from 0 to 7."""

from machine import Pin

from pitboard.driver import Driver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_GRIDS = 6
_FIXED_ADDRESS = 0x44
_ADDRESS = 0xC0
_OFF = 0x80
_ON = 0x88


class Device(Driver):
    """The clock needs no delays: a call to a pin outlasts the 400 ns that the chip asks for."""

    refreshes = True

    def attach(self, *params: int) -> None:
        clk, dio = params
        self.panel.pins.claimed.add(dio)
        self._data = Pin(dio, Pin.OPEN_DRAIN, Pin.PULL_UP, value=1).value
        self._clock = self.panel.pins.output(clk, 1)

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
        self._end()  # a Ctrl-C may have cut a command short
        self._command(_OFF)

    def _command(self, code: int, data: int = -1) -> None:
        self._clock(1)
        self._data(0)
        answered = self._send(code) and (data < 0 or self._send(data))
        self._end()
        if not answered:
            raise OSError("no answer")

    def _send(self, byte: int) -> bool:
        clock, data = self._clock, self._data
        byte |= 0x100  # the line is let go for the ninth clock
        while byte:
            clock(0)
            data(byte & 1)
            clock(1)
            byte >>= 1
        return not data()

    def _end(self) -> None:
        self._clock(0)
        self._data(0)
        self._clock(1)
        self._data(1)
