"""An HD44780 behind a PCF8574. Parameter: columns.

Memory: the backlight, then the characters row by row, each less 0x20."""

from pitboard.clock import ticks_us
from pitboard.i2c import I2cDriver
from pitwire import TICKS
from pitwire.viper import ptr8, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The backpack's pins. P4 to P7 carry a nibble.
_DATA = 1
_ENABLE = 4
_LIGHT = 8

_SET_ADDRESS = 0x80
_DISPLAY_OFF = 0x08
# Three nibbles bring it to 8 bits from any state, and the fourth to 4. Each with its wait.
_WAKE = ((0x30, 4500), (0x30, 150), (0x30, 150), (0x20, 150))
# Two lines, off, clear, left to right, on.
_SETTINGS = ((0x28, 100), (_DISPLAY_OFF, 100), (0x01, 2500), (0x06, 100), (0x0C, 100))
# After a lost nibble, the rest may have passed for any commands. This undoes them with no blink:
# two lines, no shift, left to right, on.
_MENDING = _WAKE + ((0x28, 100), (0x02, 2500), (0x06, 100), (0x0C, 100))
_MEND_EVERY_US = 3_000_000
# A write would hide a dip in the supply, so the chip is checked first. Within a row of changed
# characters, it is trusted for this long. Mending makes good a dip that falls among them.
_TRUSTED_US = 40_000
_RUN = 2  # Two characters take as long as an address and one: a millisecond, at 100 kHz.
_STEPS = 10


class Device(I2cDriver):
    def attach_chip(self, *params: int) -> None:
        (self._columns,) = params
        if not self._columns or (self.size - 1) % self._columns:
            raise ValueError("an LCD's memory is not a whole number of rows")
        self._port = bytearray(1)
        self._both = view = memoryview(bytearray(_STEPS))  # an address and a character
        self._last, self._nibble, self._run = view[5:], view[5:8], view[1:]
        self._light = self._written_at = 0
        self._is_mid_row = False
        self._cursor = -1
        self._steps_left = self._sent_at = self._wait_us = 0

    def setup(self) -> "Iterator[int]":
        self._light = self._steps_left = 0
        self._rest()
        yield 50_000  # from now, since it has only just been seen to have power
        for nibble, wait in _WAKE:
            self._encode(5, nibble, 0)
            self.send(self._nibble)
            yield wait
        for command, wait in _SETTINGS:
            self._encode(5, command, 0)
            self.send(self._last)
            yield wait
        self._cursor = -1
        self._sent_at = ticks_us()

    def write(self, offset: int) -> int:
        if self._steps_left:
            self._mend()
            return 0
        if not self._is_mid_row or ticks_us() - self._written_at & TICKS >= _TRUSTED_US:
            self.receive(self._port)
            if self._port[0] & _ENABLE:  # only power-on leaves it high
                raise OSError("it has lost power")
        self._is_mid_row = False
        self._written_at = ticks_us()
        if offset:
            return self._write_characters(offset)
        self._light = _LIGHT if self.memory[0] else 0
        self._rest()
        return 1

    @viper
    def _write_characters(self, offset: int) -> int:
        memory = self.memory
        columns = int(self._columns)
        row = (offset - 1) // columns
        column = (offset - 1) % columns
        # Rows 2 and 3 are the ends of rows 0 and 1.
        address = (row & 1) * 0x40 + (row >> 1) * columns + column
        count = 1
        if address != int(self._cursor):
            self._encode(0, _SET_ADDRESS | address, 0)
            steps = self._both
        elif column + 1 < columns and self.stale[offset + 1]:
            count = _RUN
            steps = self._run
        else:
            steps = self._last
        self._encode(5, int(memory[offset + count - 1]) + 0x20, _DATA)
        if count == _RUN:  # The first character's last step stands for the second's first.
            self._encode(1, int(memory[offset]) + 0x20, _DATA)
        self.send(steps)
        self._cursor = address + count
        if offset + count < int(self.size):
            self._is_mid_row = bool(self.stale[offset + count])
        return count

    def refresh(self) -> None:
        self.refresh_cell()
        if not self._steps_left and ticks_us() - self._sent_at & TICKS >= _MEND_EVERY_US:
            self._steps_left = len(_MENDING)
            self.stale[0] = 1

    def stop(self) -> None:
        self._light = 0
        if self.is_up:
            while self._steps_left:
                self._mend()
            self._encode(5, _DISPLAY_OFF, 0)
            self.send(self._last)
        self._rest()

    def _mend(self) -> None:
        if ticks_us() - self._sent_at & TICKS >= self._wait_us:
            step = len(_MENDING) - self._steps_left
            code, self._wait_us = _MENDING[step]
            self._encode(5, code, 0)
            self.send(self._nibble if step < len(_WAKE) else self._last)
            self._sent_at = ticks_us()
            self._steps_left -= 1
            self._cursor = -1

    def _rest(self) -> None:
        self._port[0] = self._light
        self.send(self._port)

    @viper
    def _encode(self, at: int, byte: int, register: int) -> None:
        """The register is chosen before E rises, and each nibble is taken as E falls."""
        if at < 0 or at + 5 > _STEPS:
            return
        steps = ptr8(self._both)
        lines = register | int(self._light)
        high = byte & 0xF0 | lines
        low = byte << 4 & 0xF0 | lines
        steps[at] = high
        steps[at + 1] = high | _ENABLE
        steps[at + 2] = high
        steps[at + 3] = low | _ENABLE
        steps[at + 4] = low
