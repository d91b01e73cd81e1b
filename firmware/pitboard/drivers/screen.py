"""A colour screen on hardware SPI. docs/dev/screens.md gives its parameters, data and memory.

The host sends the pictures once, and after that only where each layer stands. A frame takes the
newest memory, and then draws the tiles that changed, a few at each scan."""

from machine import SPI, Pin

from pitboard.clock import ticks_us
from pitboard.driver import Driver
from pitboard.raster import MOST_PIXELS, MOST_TILES, ROWS, TILE, Cells, Picture, Sprite, Strip, mark
from pitwire import TICKS
from pitwire.viper import ptr8, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_NO_PIN = 0xFFFF
_LAYERS = (Picture, Sprite, Cells)
_LAYER_WORDS = 15
_RESET, _WAKE, _OFF, _ON = b"\x01", b"\x11", b"\x28", b"\x29"
_SET_COLUMNS, _SET_ROWS, _PIXELS = b"\x2a", b"\x2b", b"\x2c"
_START_US = 125_000
_WAKE_US = 6000
_SCAN_US = 500  # No further strip is begun after this.
_REFRESH_US = 200_000
_BACKLIGHT_HERTZ = 1000


def _unwired(level: int) -> None:
    """It stands for a pin that the module lacks."""


class Device(Driver):
    scans = refreshes = True

    def attach(self, *params: int) -> None:
        din, clk, cs, dc, reset, backlight, bus, divider, self._duty = params[:9]
        self._width, self._height, self._x_offset, self._y_offset, table_end = params[9:14]
        if min(self._width, self._height) < ROWS or max(self._width, self._height) > MOST_PIXELS:
            raise ValueError("a screen has an impossible size")
        shared, pins = self.board.shared, self.board.pins
        self._select = self._output(cs)
        self._data_follows = self._output(dc)
        self._resets = reset not in pins.claimed  # Of screens that share it, only the first does.
        self._reset = self._output(reset)
        if (Device, backlight) not in shared and backlight != _NO_PIN:
            is_dimmed = self._duty < 0xFFFF
            light = (
                pins.pwm(backlight, _BACKLIGHT_HERTZ) if is_dimmed else pins.output(backlight, 0)
            )
            shared[Device, backlight] = light
        self._light = shared.get((Device, backlight), _unwired)
        if (SPI, bus) not in shared:
            # A module with no CS pin loses count of the bits unless the clock rests high.
            mode = int(cs == _NO_PIN)
            pins.claimed.update((din, clk))
            shared[SPI, bus] = SPI(
                bus,
                80_000_000 // divider,
                polarity=mode,
                phase=mode,
                sck=Pin(clk),
                mosi=Pin(din),
                miso=None,
            )
        self._spi = shared[SPI, bus]
        self._write = self._spi.write
        if Strip not in shared:
            shared[Strip] = Strip()
        self._strip = shared[Strip]
        self._spans = bytearray(2 * ((self._height + ROWS - 1) // ROWS))  # the stale tiles
        self._window = bytearray(4)
        self._read_table(table_end)
        self._layers = []
        for at in range(14, len(params), _LAYER_WORDS):
            kind, start, end = params[at : at + 3]
            words = params[at + 3 : at + _LAYER_WORDS]
            self._layers.append(
                _LAYERS[kind](self._strip, self._spans, self.data[start:end], words)
            )
        self._lettering = [layer for layer in self._layers if isinstance(layer, Cells)]
        self._band = self._turn = self._refreshed_at = self._woken_at = 0
        self._has_news = self._is_drawing = self._is_lit = self._is_waking = False

    def _output(self, pin: int) -> "Callable[[int], object]":
        return _unwired if pin == _NO_PIN else self.board.pins.output(pin, 1)

    def _read_table(self, end: int) -> None:
        """Each entry is a command, a length and that many bytes."""
        data, at = self.data, 0
        self._table: "list[tuple[bytes | memoryview, memoryview | None]]" = []
        while at < end:
            self._table.append((data[at : at + 1], data[at + 2 : at + 2 + data[at + 1]]))
            at += 2 + data[at + 1]
        self._table += [(_WAKE, None), (_ON, None)]

    def setup(self) -> "Iterator[int]":
        if self._resets:
            self._reset(0)
        yield 1000
        self._reset(1)
        yield _START_US
        self._command(_RESET, None)
        yield _START_US
        for command, data in self._table[:-1]:
            self._command(command, data)
            yield 0
        yield _START_US
        # Its memory holds noise, or an old picture, so it is turned on only after a whole frame.
        mark(self._spans, 0, 0, self._width, self._height)

    def write(self, offset: int) -> int:
        self._has_news = True
        # A page of text arrives faster than it is drawn. If it waited for the next frame, most of
        # it would be drawn twice.
        for layer in self._lettering if self._is_drawing else ():
            layer.follow(self.memory)
        return self.size - offset

    def scan(self, now: int) -> None:
        if self._is_waking:
            self._is_waking = now - self._woken_at & TICKS < _WAKE_US
            return
        if not self._is_drawing:
            if self._is_lit and not self._has_news:
                return
            self._has_news, self._is_drawing, self._band = False, True, 0
            for layer in self._layers:
                layer.follow(self.memory)
                self.board.tick()
        while ticks_us() - now & TICKS < _SCAN_US:
            if not self._draw_next():
                self._is_drawing = False
                if not self._is_lit:
                    self._is_lit = True
                    self._command(_ON, None)
                    self._light(self._duty)
                return

    @viper
    def _draw_next(self) -> bool:
        """Draw and send the next stale tiles. False if the frame is whole."""
        strip = self._strip
        edges = ptr8(self._spans)
        size = int(len(self._spans))
        at = 2 * int(self._band)
        across = int(self._width) + TILE - 1 >> 3
        while at + 1 < size and (edges[at] >= edges[at + 1] or edges[at] >= across):
            edges[at + 1] = 0
            at += 2
        self._band = at >> 1
        if at + 1 >= size:
            return False
        tiles = (edges[at + 1] if edges[at + 1] < across else across) - edges[at]
        most = int(self._width) >> 3
        if most > MOST_TILES:
            most = MOST_TILES
        if tiles > most:  # Equal shares leave no sliver for the last.
            tiles = tiles // ((tiles + most - 1) // most)
        width = TILE * tiles
        # At an edge that cuts through a tile, the strip moves back over its neighbours.
        left = TILE * edges[at]
        if left + width > int(self._width):
            left = int(self._width) - width
        top = ROWS * (at >> 1)
        if top + ROWS > int(self._height):
            top = int(self._height) - ROWS
        edges[at] += tiles
        tick = self.board.tick
        strip.begin(left, top, width)
        for layer in self._layers:
            if (
                layer.is_shown
                and int(layer.top) < top + ROWS
                and int(layer.bottom) > top
                and int(layer.left) < left + width
                and int(layer.right) > left
            ):
                layer.draw()
                tick()
        self._select(0)
        self._send_window(_SET_COLUMNS, left + int(self._x_offset), width)
        self._send_window(_SET_ROWS, top + int(self._y_offset), ROWS)
        tick()
        self._send(_PIXELS, strip.views[tiles])
        self._select(1)
        tick()
        return True

    @viper
    def _send_window(self, command: bytes, first: int, count: int) -> None:
        window = ptr8(self._window)
        window[0] = first >> 8 & 0xFF
        window[1] = first & 0xFF
        window[2] = first + count - 1 >> 8 & 0xFF
        window[3] = first + count - 1 & 0xFF
        self._send(command, self._window)

    def _send(self, command: "bytes | memoryview", data: "bytearray | memoryview | None") -> None:
        self._data_follows(0)
        self._write(command)
        if data:
            self._data_follows(1)
            self._write(data)

    def _command(self, command: "bytes | memoryview", data: "memoryview | None") -> None:
        self._select(1)  # a Ctrl-C may have left it low
        self._select(0)
        self._send(command, data)
        self._select(1)

    def refresh(self) -> None:
        """The screen cannot be read, so its settings and its rows are sent again in turn. That
        brings back one whose plug was loose."""
        now = ticks_us()
        if self._is_lit and now - self._refreshed_at & TICKS >= _REFRESH_US:
            self._refreshed_at = now
            self._turn = self._turn + 1 & 0xFFFFF
            command, data = self._table[self._turn % len(self._table)]
            self._command(command, data)
            self._is_waking, self._woken_at = command is _WAKE, ticks_us()
            top = self._turn % (len(self._spans) >> 1) * ROWS
            mark(self._spans, 0, top, self._width, top + 1)
            self._has_news = True

    def stop(self) -> None:
        self._light(0)
        # A picture that stayed would pass for a live one.
        self._command(_OFF, None)
        others = [it for it in self.board.devices[self.index + 1 :] if isinstance(it, Device)]
        if not any(it._spi is self._spi for it in others):
            self._spi.deinit()
