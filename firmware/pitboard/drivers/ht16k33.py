"""An HT16K33. Memory: its 16 bytes of RAM, then a brightness from 0 to 15."""

from pitboard.i2c import I2cDriver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_RAM = 16
_OSCILLATOR_ON = 0x21
_DISPLAY_OFF = 0x80
_DISPLAY_ON = 0x81
_BRIGHTNESS = 0xE0


class Device(I2cDriver):
    def attach_chip(self, *params: int) -> None:
        self._code = bytearray(1)
        self._word = bytearray(2)

    def setup(self) -> "Iterator[int]":
        yield 1000  # it must be left alone after power-on
        self._command(_OSCILLATOR_ON)
        for offset in range(0, self.size, 2):  # the RAM holds noise, so the display comes on last
            yield 0
            self.write(offset)

    def write(self, offset: int) -> int:
        if offset == _RAM:
            self._command(_OSCILLATOR_ON)
            self._command(_BRIGHTNESS | self.memory[offset] & 15)
            self._command(_DISPLAY_ON)
            return 1
        first = offset & ~1
        self._word[0] = self.memory[first]
        self._word[1] = self.memory[first + 1]
        self.write_registers(first, self._word)
        return first + 2 - offset

    def refresh(self) -> None:
        self.refresh_cell(2)

    def stop(self) -> None:
        self._command(_DISPLAY_OFF)

    def _command(self, code: int) -> None:
        self._code[0] = code
        self.send(self._code)
