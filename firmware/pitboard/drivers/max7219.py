"""A chain of MAX7219s. Parameters: din, clk, cs, and how many modules.

Memory, for each module from the nearest: its eight digit registers, then its intensity."""

from pitboard.driver import Driver
from pitwire.viper import ptr8, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_MODULE_BYTES = 9
_REGISTERS = b"\1\2\3\4\5\6\7\x08\x0a"
_SHUTDOWN = 0x0C
# Register and value: no display test, no decoding, all eight digits, and running.
_SETTINGS = ((0x0F, 0), (0x09, 0), (0x0B, 7), (_SHUTDOWN, 1))


class Device(Driver):
    refreshes = True

    def attach(self, *params: int) -> None:
        din, clk, cs, self._chain = params
        if self.size != _MODULE_BYTES * self._chain:
            raise ValueError("a MAX7219 chain has the wrong amount of memory")
        pins = self.board.pins
        self._select = pins.timed_output(cs, 1).drive
        self._spi = pins.spi_output(din, clk)
        self._words = bytearray(2 * self._chain)
        self._turn = 0

    def setup(self) -> "Iterator[int]":
        # The digits hold noise at power-up, so they are written before the display is turned on.
        for cell in range(_MODULE_BYTES):
            self.write(cell)
            yield 0
        for register, value in _SETTINGS:
            self._set_all(register, value)
            yield 0

    @viper
    def write(self, offset: int) -> int:
        """One latch takes a register for every module, so the same cell of each goes along."""
        memory = ptr8(self.memory)
        stale = ptr8(self.stale)
        words = ptr8(self._words)
        offset %= _MODULE_BYTES
        register = int(_REGISTERS[offset])
        at = 2 * int(self._chain)
        while at:
            at -= 2
            words[at] = register
            words[at + 1] = memory[offset]
            stale[offset] = 0
            offset += _MODULE_BYTES
        self._latch()
        return 1

    def refresh(self) -> None:
        self._turn = (self._turn + 1) % (_MODULE_BYTES + len(_SETTINGS))
        if self._turn < _MODULE_BYTES:
            self.write(self._turn)
        else:
            register, value = _SETTINGS[self._turn - _MODULE_BYTES]
            self._set_all(register, value)

    def stop(self) -> None:
        self._set_all(_SHUTDOWN, 0)

    @viper
    def _set_all(self, register: int, value: int) -> None:
        words = ptr8(self._words)
        for module in range(int(self._chain)):
            words[2 * module] = register
            words[2 * module + 1] = value
        self._latch()

    @viper
    def _latch(self) -> None:
        select = self._select
        tick = self.board.tick
        select(1)  # a Ctrl-C may have left it low
        select(0)
        tick()
        self._spi.write(self._words)
        tick()
        select(1)
