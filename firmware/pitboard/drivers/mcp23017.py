"""MCP23017. Parameters: the bus's, its first pin's number, and a bit for each output.

Memory, if it has outputs: the levels of port A, then of port B."""

from pitboard.i2c import I2cDriver
from pitwire.viper import ptr8, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_IODIR = 0x00
_IOCON_IF_BANKED = 0x05
_IOCON = 0x0A
_GPPU = 0x0C
_GPIO = 0x12
_OLAT = 0x14
_ALL = b"\xff\xff"


class Device(I2cDriver):
    def attach_chip(self, *params: int) -> None:
        first_pin, self._outputs = params
        (self._bank,) = self.board.pins.provide(self, first_pin, 16)
        self._pair = bytearray(2)
        self._driven = bytearray(2)  # the levels that other drivers have set
        self._levels = -1

    def prepare(self) -> None:
        self.ticks = self._bank.urgent
        self.scans = not self.ticks and self._outputs != 0xFFFF

    def setup(self) -> "Iterator[int]":
        self.write_registers(_IOCON_IF_BANKED, b"\0")
        self.write_registers(_IOCON, b"\0")
        yield 0
        # It keeps an earlier configuration's outputs, which the next write would pull low.
        inputs = self._outputs ^ 0xFFFF
        pair = self._pair
        self.read_registers(_IODIR, pair)
        self.write_registers(_IODIR, bytes((pair[0] | inputs & 0xFF, pair[1] | inputs >> 8)))
        yield 0
        self.write_registers(_GPPU, _ALL)
        if self.size:
            self.write(0)  # before the pins become outputs, so that none glitches
        yield 0
        self.write_registers(_IODIR, bytes((inputs & 0xFF, inputs >> 8, 0, 0)))  # and IPOL
        yield 1000  # for the weak pull-ups to charge long wires

    @viper
    def scan(self, now: int) -> None:
        """This is most of a large board's work, so it leaves out the usual tick."""
        buffer = self._pair
        self.reach(self.route).readfrom_mem_into(self.chip_address, _GPIO, buffer)
        pair = ptr8(buffer)
        levels = pair[0] | pair[1] << 8 | int(self._outputs)
        if levels != int(self._levels):
            self._check_set_up()
            self._levels = levels
        self._bank.feed(levels ^ 0xFFFF, now)

    def write(self, offset: int) -> int:
        self._pair[0] = self.memory[0] | self._driven[0]
        self._pair[1] = self.memory[1] | self._driven[1]
        self.write_registers(_OLAT, self._pair)
        return 2 - offset

    def refresh(self) -> None:
        self._check_set_up()
        self.refresh_cell()

    def stop(self) -> None:
        if self.size and self.is_up:
            self.write_registers(_OLAT, self.idle)

    def output(self, pin: int, level: int) -> "Callable[[int], object]":
        return self.output_bit(self._driven, pin & 15, level)

    def _check_set_up(self) -> None:
        """After a dip in its supply, the chip still answers, but its inputs float."""
        self.read_registers(_GPPU, self._pair)
        if self._pair != _ALL:
            raise OSError("it was reset")
