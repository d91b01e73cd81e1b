"""A colour screen on hardware SPI. docs/dev/screens.md gives its parameters, data and memory.

The host sends the pictures once, and after that only where each layer stands. A frame takes the
newest memory, and then draws the tiles that changed, a few at each scan."""

from array import array

from machine import SPI, Pin

from pitboard.binding import bind
from pitboard.clock import ticks_us
from pitboard.driver import Driver
from pitboard.raster import (
    BANDS,
    LEFT,
    MOST_PIXELS,
    MOST_TILES,
    RIGHT,
    ROWS,
    TILE,
    Cells,
    Picture,
    Sprite,
    Strip,
    mark,
    no_tiles,
)
from pitwire import TICKS
from pitwire.viper import ptr8, ptr32, viper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_NO_PIN = 0xFFFF
_LAYERS = (Picture, Sprite, Cells)
_LAYER_WORDS = 15
_RESET = 0x01
_WAKE = 0x11
_OFF = 0x28
_ON = 0x29
_SET_COLUMNS = 0x2A
_SET_ROWS = 0x2B
_PIXELS = 0x2C
_START_US = 125_000
_WAKE_US = 6000
# A step draws one layer on a strip, or sends the strip. None is begun after this much of a scan,
_LAST_STEP_US = 2050
_A_TILE_US = 55  # less this for each of the strip's tiles.
_BRIDGED_TILES = 4  # Drawing this many needlessly takes less time than starting another strip.
_REFRESH_US = 200_000
_BACKLIGHT_HERTZ = 1000

# The words of `_state`. Reading an attribute costs as much as about ten of these.
_WIDTH = 0
_HEIGHT = 1
_X_OFFSET = 2
_Y_OFFSET = 3
_MOST_TILES = 4
_BAND = 5  # The frame has come this far down.
_LEFT = 6  # These three give the strip that is under way. With no tiles, there is none.
_TOP = 7
_TILES = 8
_LAYER = 9  # It is the next to be drawn on that strip.
_WINDOW_END = 10  # The screen's window is set to the rows that end here.
# The frame has come this far along its band. It never goes back, or text that kept changing would
# hold it there, and all that lies below would stand still.
_COLUMN = 11


def _unwired(level: int) -> None:
    """It stands for a pin that the module lacks."""


class Device(Driver):
    scans = refreshes = True

    def attach(self, *params: int) -> None:
        din, clk, cs, dc, reset, backlight, bus, divider, self._duty = params[:9]
        width, height = params[9:11]
        if min(width, height) < ROWS or max(width, height) > MOST_PIXELS:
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
        self._stale = no_tiles(width)
        # A slow bus takes narrower strips, since nothing ticks while one is sent.
        most_tiles = max(1, min(2 * MOST_TILES // max(divider, 2), width // TILE))
        self._state = array("i", params[9:13] + (most_tiles, 0, 0, 0, 0, 0, 0, 0))
        self._code, self._window = bytearray(1), bytearray(4)
        self._read_table(params[13])
        self._layers = []
        for at in range(14, len(params), _LAYER_WORDS):
            kind, start, end = params[at : at + 3]
            words = params[at + 3 : at + _LAYER_WORDS]
            self._layers.append(
                _LAYERS[kind](self._strip, self._stale, self.data[start:end], self.memory, words)
            )
        self._lettering = [layer for layer in self._layers if isinstance(layer, Cells)]
        self._turn = self._refreshed_at = self._woken_at = 0
        self._has_news = self._is_drawing = self._is_lit = self._is_waking = False
        self._tick = self.board.tick
        bind(self, "scan", "_draw", "_begin_strip", "_send_strip", "_send_window", "_command")

    def _output(self, pin: int) -> "Callable[[int], object]":
        return _unwired if pin == _NO_PIN else self.board.pins.output(pin, 1)

    def _read_table(self, end: int) -> None:
        """Each entry is a command, a length and that many bytes."""
        data, at = self.data, 0
        self._commands = bytearray()
        self._arguments: "list[memoryview | None]" = []
        while at < end:
            self._commands.append(data[at])
            self._arguments.append(data[at + 2 : at + 2 + data[at + 1]])
            at += 2 + data[at + 1]
        self._commands += bytes((_WAKE, _ON))
        self._arguments += [None, None]

    def setup(self) -> "Iterator[int]":
        if self._resets:
            self._reset(0)
        yield 1000
        self._reset(1)
        yield _START_US
        self._command(_RESET, None)
        yield _START_US
        for at in range(len(self._commands) - 1):
            self._command(self._commands[at], self._arguments[at])
            yield 0
        yield _START_US
        # Its memory holds noise, or an old picture, so it is turned on only after a whole frame.
        mark(self._stale, 0, 0, MOST_PIXELS, MOST_PIXELS)

    def write(self, offset: int) -> int:
        self._has_news = True
        # A page of text arrives faster than it is drawn. If it waited for the next frame, most of
        # it would be drawn twice.
        for layer in self._lettering if self._is_drawing else ():
            layer.follow()
        return self.size - offset

    def scan(self, now: int) -> None:
        if self._is_waking:
            self._is_waking = now - self._woken_at & TICKS < _WAKE_US
            return
        ready_at = now
        if not self._is_drawing:
            if self._is_lit and not self._has_news:
                return
            self._has_news, self._is_drawing = False, True
            self._state[_BAND] = self._state[_COLUMN] = self._state[_WINDOW_END] = 0
            self._strip.screens_drawing += 1
            for layer in self._layers:
                layer.follow()
                ready_at = self._tick()
        if self._draw(now, ready_at):
            self._is_drawing = False
            self._strip.screens_drawing -= 1
            if not self._is_lit:
                self._is_lit = True
                self._command(_ON, None)
                self._light(self._duty)

    @viper
    def _draw(self, began: int, now: int) -> bool:
        """Take the steps for which there is time. True if the frame is whole."""
        state = ptr32(self._state)
        strip = self._strip
        layers = self._layers
        tick = self._tick
        count = int(len(layers))
        if not state[_TILES] and strip.owner:
            return False
        while state[_TILES] or self._begin_strip():
            left = state[_LEFT]
            top = state[_TOP]
            width = TILE * state[_TILES]
            bands = 1 << (top >> 4) | 1 << (top + ROWS - 1 >> 4)
            last_start = _LAST_STEP_US - _A_TILE_US * state[_TILES]
            for at in range(state[_LAYER], count):
                layer = layers[at]
                box = ptr32(layer.state)
                if box[BANDS] & bands and box[LEFT] < left + width and box[RIGHT] > left:
                    if now - began & TICKS > last_start:
                        state[_LAYER] = at
                        return False
                    layer.draw(left, top, width)
                    now = int(tick())
            if now - began & TICKS > last_start:
                state[_LAYER] = count
                return False
            self._send_strip()
            now = int(tick())
            if int(strip.screens_drawing) > 1:  # They take a strip each, in turn.
                return False
        return True

    @viper
    def _begin_strip(self) -> bool:
        """Take the next stale tiles. False if there are none."""
        state = ptr32(self._state)
        stale = ptr32(self._stale)
        across = state[_WIDTH] + TILE - 1 >> 3
        bit = 1 << state[_BAND]
        first = state[_COLUMN]
        while first == across or not stale[first] & bit:
            first += 1
            if first >= across:
                if ROWS * (state[_BAND] + 1) >= state[_HEIGHT]:
                    return False
                state[_BAND] += 1
                bit <<= 1
                first = 0
        end = column = first + 1
        while column < across and column <= end + _BRIDGED_TILES:
            column += 1
            if stale[column - 1] & bit:
                end = column
        # Equal shares leave no sliver for the last.
        strips = (end - first + state[_MOST_TILES] - 1) // state[_MOST_TILES]
        tiles = (end - first + strips - 1) // strips
        for column in range(first, first + tiles):
            stale[column] ^= stale[column] & bit
        # At an edge that cuts through a tile, the strip moves back over its neighbours.
        left = state[_WIDTH] - TILE * tiles
        top = state[_HEIGHT] - ROWS
        state[_LEFT] = left if left < TILE * first else TILE * first
        state[_TOP] = top if top < ROWS * state[_BAND] else ROWS * state[_BAND]
        state[_COLUMN] = first + tiles
        state[_TILES] = tiles
        state[_LAYER] = 0
        strip = self._strip
        strip.owner = self
        strip.clear(tiles)
        return True

    @viper
    def _send_strip(self) -> None:
        state = ptr32(self._state)
        strip = self._strip
        send_window = self._send_window
        send_window(_SET_COLUMNS, state[_LEFT] + state[_X_OFFSET], TILE * state[_TILES])
        if state[_WINDOW_END] != state[_TOP] + ROWS:
            state[_WINDOW_END] = state[_TOP] + ROWS
            send_window(_SET_ROWS, state[_TOP] + state[_Y_OFFSET], ROWS)
        self._tick()
        self._command(_PIXELS, strip.views[state[_TILES]])
        state[_TILES] = 0
        strip.owner = None

    @viper
    def _send_window(self, command: int, first: int, count: int) -> None:
        window = ptr8(self._window)
        window[0] = first >> 8 & 0xFF
        window[1] = first & 0xFF
        window[2] = first + count - 1 >> 8 & 0xFF
        window[3] = first + count - 1 & 0xFF
        self._command(command, self._window)

    @viper
    def _command(self, command: int, data: "bytearray | memoryview | None") -> None:
        code = self._code
        ptr8(code)[0] = command
        select = self._select
        data_follows = self._data_follows
        write = self._write
        select(0)
        data_follows(0)
        write(code)
        if data:
            data_follows(1)
            write(data)
        select(1)

    def refresh(self) -> None:
        """The screen cannot be read, so its settings and its rows are sent again in turn. That
        brings back one whose plug was loose."""
        now = ticks_us()
        if self._is_lit and now - self._refreshed_at & TICKS >= _REFRESH_US:
            self._refreshed_at = now
            self._turn = self._turn + 1 & 0xFFFFF
            at = self._turn % len(self._commands)
            self._command(self._commands[at], self._arguments[at])
            self._is_waking, self._woken_at = self._commands[at] == _WAKE, ticks_us()
            top = self._turn % ((self._state[_HEIGHT] + ROWS - 1) // ROWS) * ROWS
            mark(self._stale, 0, top, MOST_PIXELS, top + 1)
            self._has_news = True

    def stop(self) -> None:
        self._light(0)
        self._select(1)  # a Ctrl-C may have left it low
        # A picture that stayed would pass for a live one.
        self._command(_OFF, None)
        others = [it for it in self.board.devices[self.index + 1 :] if isinstance(it, Device)]
        if not any(it._spi is self._spi for it in others):
            self._spi.deinit()
