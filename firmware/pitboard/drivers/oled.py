"""An SSD1306 or SH1106. Parameters: 1 for an SH1106, height, 1 if flipped, and then runs of
characters that cover the glass, each a row, a column, a width and a scale.

Memory: the contrast, then each run's characters, less 0x20. A run has as many bytes again for each
further row that it covers. Those hold nothing: their stale marks say which rows are still owed."""

from array import array

from pitboard.font import COLUMNS
from pitboard.i2c import I2cDriver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_CELL = 6
_LAST_CELL_END = 126
_HEADER = 7
_OFF = b"\0\xae"
_ON = b"\0\xaf"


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
        self._cells = bytearray(5)  # for each offset: page, x, scale, row within it, and width
        for at in range(3, len(params), 4):
            row, column, width, scale = params[at : at + 4]
            for down in range(scale):
                for across in range(width):
                    x = (column + across * scale) * _CELL
                    self._cells += bytes((row + down, x, scale, down, width))
        self._packet = bytearray(b"\x80\0\x80\0\x80\0\x40" + bytes(3 * _CELL + 2))
        view = memoryview(self._packet)
        self._packets = {size: view[: _HEADER + size] for size in (6, 8, 12, 14, 18, 20)}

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
        cells, at = self._cells, 5 * offset
        x, scale, down = cells[at + 1], cells[at + 2], cells[at + 3]
        self._draw(self.memory[offset - down * cells[at + 4]], scale, down)
        size, packet = _CELL * scale, self._packet
        if x + size == _LAST_CELL_END:  # two columns of the glass are left over
            packet[_HEADER + size] = packet[_HEADER + size + 1] = 0
            size += 2
        packet[1] = 0xB0 | cells[at]
        packet[3] = x + self._margin & 15
        packet[5] = 0x10 | x + self._margin >> 4
        self.send(self._packets[size])
        if down + 1 < scale:
            self.stale[offset + cells[at + 4]] = 1
        return 1

    def refresh(self) -> None:
        self.refresh_cell()
        if self._refreshed == 0:
            self.send(self._settings)

    def stop(self) -> None:
        self.send(_OFF)

    def _draw(self, character: int, scale: int, down: int) -> None:
        """Put the eight pixel rows that are `down` pages into a magnified glyph in the packet."""
        first = 5 * character % len(COLUMNS)
        tall = 16 * (scale - 2)
        packet, at = self._packet, _HEADER
        for column in range(first, first + _CELL - 1):
            bits = COLUMNS[column]
            if scale > 1:
                bits = _TALL[tall + (bits & 15)] | _TALL[tall + (bits >> 4)] << 4 * scale
                bits = bits >> 8 * down & 0xFF
            for _ in range(scale):
                packet[at] = bits
                at += 1
        for gap in range(at, at + scale):
            packet[gap] = 0
