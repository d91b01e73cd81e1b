"""An SSD1306 or SH1106. Parameters: 1 for an SH1106, height, 1 if flipped, and then runs of
characters that cover the glass, each a row, a column, a width and a scale.

Memory: the contrast, then each run's characters, less 0x20. A run has as many bytes again for each
further row that it covers. Those hold nothing: their stale marks say which rows are still owed."""

from array import array

from pitboard.i2c import I2cDriver
from pitwire.viper import ptr8, ptr16, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CELL = 6
_LAST_CELL_END = 126
_HEADER = 7
_MOST_COLUMNS = 24  # in one transfer
_MOST_SCALE = 3
_FIELDS = 5
_OFF = b"\0\xae"
_ON = b"\0\xaf"
# ASCII from the space on, and then a degree sign. Each has five columns, with bit 0 at the top.
_FONT = (
    b"\x00\x00\x00\x00\x00\x00\x00\x5f\x00\x00\x00\x03\x00\x03\x00\x14\x7f\x14\x7f\x14"  # ! " #
    b"\x24\x2a\x7f\x2a\x12\x63\x13\x08\x64\x63\x36\x49\x56\x20\x50\x00\x00\x03\x00\x00"  # $ % & '
    b"\x00\x1c\x22\x41\x00\x00\x41\x22\x1c\x00\x14\x08\x3e\x08\x14\x08\x08\x3e\x08\x08"  # ( ) * +
    b"\x00\x40\x30\x00\x00\x08\x08\x08\x08\x08\x00\x60\x60\x00\x00\x60\x10\x08\x04\x03"  # , - . /
    b"\x3e\x51\x49\x45\x3e\x00\x42\x7f\x40\x00\x42\x61\x51\x49\x46\x41\x49\x49\x49\x36"  # 0 1 2 3
    b"\x18\x14\x12\x7f\x10\x27\x45\x45\x45\x39\x3e\x49\x49\x49\x30\x01\x01\x71\x0d\x03"  # 4 5 6 7
    b"\x36\x49\x49\x49\x36\x06\x49\x49\x49\x3e\x00\x36\x36\x00\x00\x00\x56\x36\x00\x00"  # 8 9 : ;
    b"\x08\x14\x22\x41\x00\x14\x14\x14\x14\x14\x00\x41\x22\x14\x08\x02\x01\x51\x09\x06"  # < = > ?
    b"\x3e\x41\x5d\x55\x5e\x7c\x12\x11\x12\x7c\x7f\x49\x49\x49\x36\x3e\x41\x41\x41\x22"  # @ A B C
    b"\x7f\x41\x41\x41\x3e\x7f\x49\x49\x49\x41\x7f\x09\x09\x09\x01\x3e\x41\x41\x49\x7a"  # D E F G
    b"\x7f\x08\x08\x08\x7f\x00\x41\x7f\x41\x00\x30\x40\x40\x40\x3f\x7f\x08\x14\x22\x41"  # H I J K
    b"\x7f\x40\x40\x40\x40\x7f\x02\x0c\x02\x7f\x7f\x06\x08\x30\x7f\x3e\x41\x41\x41\x3e"  # L M N O
    b"\x7f\x09\x09\x09\x06\x3e\x41\x51\x21\x5e\x7f\x09\x19\x29\x46\x46\x49\x49\x49\x31"  # P Q R S
    b"\x01\x01\x7f\x01\x01\x3f\x40\x40\x40\x3f\x0f\x30\x40\x30\x0f\x7f\x20\x18\x20\x7f"  # T U V W
    b"\x63\x14\x08\x14\x63\x03\x04\x78\x04\x03\x61\x51\x49\x45\x43\x00\x7f\x41\x41\x00"  # X Y Z [
    b"\x03\x04\x08\x10\x60\x00\x41\x41\x7f\x00\x04\x02\x01\x02\x04\x40\x40\x40\x40\x40"  # \ ] ^ _
    b"\x00\x01\x02\x00\x00\x20\x54\x54\x54\x78\x7f\x44\x44\x44\x38\x38\x44\x44\x44\x44"  # ` a b c
    b"\x38\x44\x44\x44\x7f\x38\x54\x54\x54\x18\x04\x7e\x05\x05\x00\x0c\x52\x52\x52\x3e"  # d e f g
    b"\x7f\x04\x04\x04\x78\x00\x44\x7d\x40\x00\x20\x40\x44\x3d\x00\x7f\x10\x18\x24\x40"  # h i j k
    b"\x00\x01\x7f\x40\x00\x7c\x04\x78\x04\x78\x7c\x04\x04\x04\x78\x38\x44\x44\x44\x38"  # l m n o
    b"\x7e\x12\x12\x12\x0c\x0c\x12\x12\x12\x7e\x7c\x08\x04\x04\x08\x48\x54\x54\x54\x24"  # p q r s
    b"\x04\x3f\x44\x44\x00\x3c\x40\x40\x40\x7c\x0c\x30\x40\x30\x0c\x3c\x40\x30\x40\x3c"  # t u v w
    b"\x44\x28\x10\x28\x44\x0e\x50\x50\x50\x3e\x44\x64\x54\x4c\x44\x08\x08\x77\x41\x00"  # x y z {
    b"\x00\x00\x7f\x00\x00\x00\x41\x77\x08\x08\x08\x04\x08\x10\x08\x06\x09\x09\x06\x00"  # | } ~ °
)


def _stretched(bits: int, scale: int) -> int:
    """Four pixels of a column, with each repeated."""
    return sum((bits >> y // scale & 1) << y for y in range(4 * scale))


_TALL = array("H", [_stretched(bits, scale) for scale in (2, 3) for bits in range(16)])


class Device(I2cDriver):
    def attach_chip(self, *params: int) -> None:
        is_sh1106, height, flip = params[:3]
        self._margin = 2 * is_sh1106  # its RAM is 132 wide
        # Clock, lines, offset, first line, line wiring and direction; not inverted, not all lit.
        self._settings = (
            bytes((0, 0xD5, 0x80, 0xA8, height - 1, 0xD3, 0, 0x40, 0xDA, 2 | height >> 2 & 16))
            + bytes((0xA1 - flip, 0xC0 if flip else 0xC8, 0xA6, 0xA4))
            # An SSD1306's supply, its lack of scrolling, and page addressing.
            + (b"" if is_sh1106 else b"\x8d\x14\x2e\x20\x02")
        )
        # An SH1106's supply is on from power-on, and may be set only while the display is off.
        self._first = _OFF + b"\xad\x8b" if is_sh1106 else _OFF
        self._contrast = bytearray(b"\0\x81\0")
        self._cells = bytearray(
            _FIELDS
        )  # for each offset: page, x, scale, row within it, and width
        for at in range(3, len(params), 4):
            row, column, width, scale = params[at : at + 4]
            if not 0 < scale <= _MOST_SCALE or (column + width * scale) * _CELL > _LAST_CELL_END:
                raise ValueError("a run of characters does not fit the OLED")
            for down in range(scale):
                for across in range(width):
                    x = (column + across * scale) * _CELL
                    self._cells += bytes((row + down, x, scale, down, width))
        if len(self._cells) != _FIELDS * self.size:
            raise ValueError("an OLED's memory does not match its runs")
        self._most_columns = min(_MOST_COLUMNS, self.bus.most_bytes - _HEADER)
        self._packet = bytearray(b"\x80\0\x80\0\x80\0\x40" + bytes(_MOST_COLUMNS + 2))
        view, sizes = memoryview(self._packet), range(_CELL, _MOST_COLUMNS + 1, _CELL)
        self._packets = {it: view[: _HEADER + it] for size in sizes for it in (size, size + 2)}

    def setup(self) -> "Iterator[int]":
        self.send(self._first)
        yield 0
        self.send(self._settings)
        for offset in range(1, self.size):  # the RAM holds noise, so the display comes on last
            yield 0
            self.write(offset)
        yield 0
        self.write(0)

    def write(self, offset: int) -> int:
        if offset == 0:
            self._contrast[2] = self.memory[0]
            self.send(self._contrast)
            self.send(_ON)
            return 1
        return self._write_characters(offset)

    @viper
    def _write_characters(self, offset: int) -> int:
        """Send one character, and as many changed ones to its right as the transfer can take."""
        end = int(self.size)
        if offset < 1 or offset >= end:
            return 0
        cells = ptr8(self._cells)
        stale = ptr8(self.stale)
        memory = ptr8(self.memory)
        packet = ptr8(self._packet)
        page = cells[_FIELDS * offset]
        left = cells[_FIELDS * offset + 1]
        size = 0
        cell = offset
        while cell < end:
            at = _FIELDS * cell
            scale = cells[at + 2]
            if size and not (
                stale[cell]
                and cells[at] == page
                and cells[at + 1] == left + size
                and size + _CELL * scale <= int(self._most_columns)
            ):
                break
            down = cells[at + 3]
            self._draw(memory[cell - down * cells[at + 4]], scale, down, _HEADER + size)
            if down + 1 < scale:
                stale[cell + cells[at + 4]] = 1
            size += _CELL * scale
            cell += 1
        if left + size == _LAST_CELL_END:  # two columns of the glass are left over
            packet[_HEADER + size] = 0
            packet[_HEADER + size + 1] = 0
            size += 2
        left += int(self._margin)
        packet[1] = 0xB0 | page
        packet[3] = left & 15
        packet[5] = 0x10 | left >> 4 & 15
        self.send(self._packets[size])
        return cell - offset

    def refresh(self) -> None:
        self.refresh_cell()
        if self._refreshed == 0:
            self.send(self._settings)

    def stop(self) -> None:
        self.send(_OFF)

    @viper
    def _draw(self, character: int, scale: int, down: int, at: int) -> None:
        """Put the eight pixel rows that are `down` pages into a magnified glyph in the packet."""
        font = ptr8(_FONT)
        tall = ptr16(_TALL)
        packet = ptr8(self._packet)
        first = (_CELL - 1) * character % int(len(_FONT))
        table = 16 * (scale - 2)
        for column in range(_CELL):
            bits = 0
            if column < _CELL - 1:
                bits = font[first + column]
            if scale > 1:
                bits = tall[table + (bits & 15)] | tall[table + (bits >> 4)] << 4 * scale
                bits = bits >> 8 * down & 0xFF
            for _ in range(scale):
                packet[at] = bits
                at += 1
