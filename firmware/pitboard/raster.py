"""Draws a screen's layers, a strip at a time, so that no whole picture need fit in the heap.

docs/dev/screens.md gives the formats. A pixel is RGB565 with its bytes exchanged, as they go out on
the bus. A set of tiles has a word for each column of them, with a bit for each band."""

from array import array
from struct import pack_into

from pitboard.binding import bind
from pitwire.viper import ptr8, ptr16, ptr32, viper

ROWS = 16  # A band of the screen is this high, and so are a tile and a strip.
TILE = 8  # A tile is this wide.
MOST_TILES = 15  # in a strip
MOST_PIXELS = 480  # The bits of this many rows' bands still make a small integer.
_ALL_BANDS = (1 << MOST_PIXELS // ROWS) - 1
_WIDEST = TILE * MOST_TILES
_POSE_BYTES = 10
_MOST_TEXELS = 2048
_ONE = 14  # A fixed-point number has this many bits after its point.
_BIAS = 0x8000  # An array's words cannot be negative, so signed ones have this added.
_NARROW = 64  # A sprite up to this wide changes only the tiles that it lies on.
_SLICE = 10  # Those are found for each this many pixels of its length.
_LEAPS_FROM = 160  # In a smaller box, a line may be under two pixels wide.
_WIDE_ENTRIES = 2  # A palette starts with the colours that cover most.

# Blending is slow, and an entry mostly falls on the same colour as it did last. So a palette is
# four lists, of which the first has the pixel that each entry last gave.
_ENTRIES = 32
_UNDER = _ENTRIES  # This has the pixel that lay under the entry then.
_COLOR = 2 * _ENTRIES  # This has its own colour, as plain RGB565.
_OPACITY = 3 * _ENTRIES
_OPAQUE = 16

# The words of a layer's `state`. Reading an attribute costs as much as about ten of these.
BANDS = 0  # It shows in these. There are none while it is hidden.
LEFT = 1
RIGHT = 2
_TOP = 3
_BOTTOM = 4
_IS_FLAG = 5
_DATA_SIZE = 6
_ROWS_AT = 7
_RESUME_AT = 8  # A picture's search for a row goes on from this byte,
_RESUME_ROW = 9  # which starts this row.
# A sprite has these in place of the last two.
_WIDTH = 8
_HEIGHT = 9
_PIVOT_X = 10
_PIVOT_Y = 11
_ZOOM = 12
_IS_ENDLESS = 13
_ANGLE = 14
_SLIDE = 15
_SIN = 16
_COS = 17
_HOLE = 18  # It is clear within this distance of its pivot, which is squared and in texels.
_RING_BANDS = 19  # A narrow sprite has none.
# Cells have `_WIDTH` and `_HEIGHT` for each cell, and then these.
_COLUMNS = 10
_LINES = 11
_TINT = 12  # The palette has this colour now.


class Strip:
    """The pixels that are being drawn. One is drawn at a time, so all screens share it."""

    def __init__(self) -> None:
        self.pixels = array("H", bytes(2 * ROWS * _WIDEST))
        sizes = range(0, len(self.pixels) + 1, ROWS * TILE)
        self.views = [memoryview(self.pixels)[:size] for size in sizes]
        self._paddings = ["%ds" % (2 * size) for size in sizes]
        self.spans = bytearray(2 * ROWS)  # In each row, a sprite lies between these two columns.
        self.owner: object = None  # This screen has begun it, and has yet to send it.
        self.screens_drawing = 0
        bind(self, "clear")

    def clear(self, tiles: int) -> None:
        """Padding a string is the one way to fill a buffer in C, without a second to copy from."""
        pack_into(self._paddings[tiles], self.pixels, 0, b"")


def no_tiles(pixels: int) -> "array[int]":
    """An empty set of tiles that is wide enough for so many pixels."""
    return array("i", bytes(4 * ((pixels + TILE - 1) // TILE)))


@viper
def mark(tiles: "array[int]", left: int, top: int, right: int, bottom: int) -> int:
    """Add a box of pixels to a set of tiles, and return its bands."""
    if bottom <= 0 or top >= MOST_PIXELS:
        return 0
    bands = _ALL_BANDS >> (MOST_PIXELS - bottom >> 4 if bottom < MOST_PIXELS else 0)
    if top > 0:
        bands = bands >> (top >> 4) << (top >> 4)
    columns = ptr32(tiles)
    at = left >> 3 if left > 0 else 0
    end = int(len(tiles))
    while at < end and at * TILE < right:
        columns[at] |= bands
        at += 1
    return bands


@viper
def _narrow(spans: bytearray, start: int, across: int, down: int, limit: int) -> None:
    """Narrow each row's span to where `0 <= start + column * across + row * down < limit`. One
    that is left empty ends at 0."""
    edges = ptr8(spans)
    if across < 0:
        start = limit - 1 - start
        across = 0 - across
        down = 0 - down
    at = 0
    while at < 2 * ROWS:
        first = edges[at]
        end = edges[at + 1]
        if start + first * across < 0:
            first = (across - 1 - start) // across if across else end
        if start + (end - 1) * across >= limit:
            end = (limit + across - 1 - start) // across if across else first
        if first >= end:
            first = 0
            end = 0
        edges[at] = first
        edges[at + 1] = end
        start += down
        at += 2


@viper
def _blend(palette: "array[int]", entry: int, under: int) -> None:
    """Have the palette give what the entry looks like over that colour."""
    words = ptr16(palette)
    words[_UNDER + entry] = under
    over = words[_COLOR + entry]
    share = words[_OPACITY + entry]
    rest = _OPAQUE - share
    under = (under & 0xFF) << 8 | under >> 8
    mixed = (over & 0xF81F) * share + (under & 0xF81F) * rest >> 4 & 0xF81F
    mixed |= (over & 0x07E0) * share + (under & 0x07E0) * rest >> 4 & 0x07E0
    words[entry] = (mixed & 0xFF) << 8 | mixed >> 8


@viper
def sine(angle: int) -> int:
    """A turn is 65536. This polynomial is within 0.02% of the truth."""
    angle = (angle + 0x4000 & 0xFFFF) - 0x4000
    if angle > 0x4000:
        angle = 0x8000 - angle
    square = angle * angle >> _ONE
    return angle * (25728 - (square * (10519 - (square * 1175 >> _ONE)) >> _ONE)) >> _ONE


class Picture:
    """A layer that stands still. Its memory is a pose, of which it heeds only the last four bytes.
    Each of those is 1 while a reading that the layer needs is missing."""

    def __init__(
        self,
        strip: Strip,
        stale: "array[int]",
        data: memoryview,
        memory: memoryview,
        words: "tuple[int, ...]",
    ) -> None:
        address, left, top, right, bottom, is_flag = words[:6]
        if not (left < right <= MOST_PIXELS and top < bottom <= MOST_PIXELS):
            raise ValueError("a layer has an impossible place")
        if data[0] > _ENTRIES:
            raise ValueError("a layer has too many colours")
        self.state = array("i", (0, left, right, top, bottom, is_flag, len(data), 1 + 3 * data[0]))
        self._pixels = strip.pixels
        self._stale = stale  # the tiles that the screen has yet to draw
        self._data = data
        self._palette = palette = array("H", bytes(2 * 4 * _ENTRIES))
        bind(self, "draw", "_draw_runs")
        size = self._prepare(strip, words[6:])
        self._memory = memory[address : address + size]
        if len(self._memory) < size:
            raise ValueError("a layer lies outside its screen's memory")
        for entry in range(data[0]):
            high, low, share = data[1 + 3 * entry : 4 + 3 * entry]
            palette[_COLOR + entry] = high << 8 | low
            palette[_OPACITY + entry] = min(share, _OPAQUE)
            _blend(palette, entry, 0)

    def _prepare(self, strip: Strip, words: "tuple[int, ...]") -> int:
        """Take the six words of the layer's kind, and return the size of its memory."""
        self.state += array("i", (self.state[_ROWS_AT], self.state[_TOP]))
        return _POSE_BYTES

    @viper
    def follow(self) -> None:
        """Take the layer's newest state, and mark what that changes."""
        state = ptr32(self.state)
        is_shown = int(self._should_show())
        if is_shown != (1 if state[BANDS] else 0):
            bands = int(mark(self._stale, state[LEFT], state[_TOP], state[RIGHT], state[_BOTTOM]))
            state[BANDS] = bands if is_shown else 0

    @viper
    def _should_show(self) -> bool:
        pose = ptr8(self._memory)
        return pose[6] | pose[7] | pose[8] | pose[9] == ptr32(self.state)[_IS_FLAG]

    @viper
    def draw(self, left: int, top: int, width: int) -> None:
        """Draw on the strip, which lies at that place on the screen and is up to `_WIDEST` wide."""
        state = ptr32(self.state)
        # Strips go downwards, so the search for a row goes on from where the last one was.
        if top < state[_RESUME_ROW]:
            state[_RESUME_AT] = state[_ROWS_AT]
            state[_RESUME_ROW] = state[_TOP]
        row = state[_RESUME_ROW] - top
        draw_runs = self._draw_runs
        at = int(draw_runs(state[_RESUME_AT], state[LEFT] - left, row, state[_BOTTOM] - top, width))
        if row < 0:
            state[_RESUME_AT] = at
            state[_RESUME_ROW] = top

    @viper
    def _draw_runs(self, at: int, left: int, row: int, bottom: int, width: int) -> int:
        """Draw the rows that are packed from `at` on. Their place counts from the strip's corner.
        Return where the strip's first row is packed."""
        pixels = ptr16(self._pixels)
        data = ptr8(self._data)
        words = self._palette
        palette = ptr16(words)
        size = ptr32(self.state)[_DATA_SIZE]
        if bottom > ROWS:
            bottom = ROWS
        first_at = size
        while row < bottom and at < size:
            if not row:
                first_at = at
            row_end = data[at]
            at += 1
            if row_end >= 0x80 and at < size:
                row_end = (row_end & 0x7F) << 8 | data[at]
                at += 1
            row_end += at
            if row >= 0 and row_end <= size:
                # These count pixels from the strip's first. Those before `index` are done.
                index = row * width
                stop = index + width
                end = index + left
                if left > 0:
                    index = end
                while at < row_end:
                    code = data[at]
                    at += 1
                    if code & 7:
                        end += code & 7
                    elif at < row_end:
                        end += data[at]
                        at += 1
                    if end > index:
                        if end >= stop:
                            end = stop
                            at = row_end
                        code >>= 3
                        if not code:
                            index = end
                        elif palette[_OPACITY + code] == _OPAQUE:
                            color = palette[code]
                            while index < end:
                                pixels[index] = color
                                index += 1
                        else:
                            while index < end:
                                if pixels[index] != palette[_UNDER + code]:
                                    _blend(words, code, pixels[index])
                                pixels[index] = palette[code]
                                index += 1
            at = row_end
            row += 1
        return first_at


class Sprite(Picture):
    """A layer that turns about the middle of its box, and shows in the circle that fits the box.
    Its pose starts with two angles, which are added, and a slide in sixteenths of a pixel.

    Its own pixels are texels, and `u` and `v` are a place among them, in fixed point."""

    def _prepare(self, strip: Strip, words: "tuple[int, ...]") -> int:
        width, height, pivot_x, pivot_y, zoom, is_endless = words
        sizes = width, height, abs(pivot_x - _BIAS) + 1, abs(pivot_y - _BIAS) + 1
        if not (min(sizes) and max(sizes) <= _MOST_TEXELS and zoom < 2):
            raise ValueError("a sprite has an impossible size")
        x, y = pivot_x - _BIAS, pivot_y - _BIAS
        # An endless sprite is made to slide, so no part of its circle stays clear.
        hole = 0 if is_endless else max(0, min(x, y, width - x, height - y)) ** 2
        self.state += array("i", words + (0, _BIAS, _BIAS, _BIAS, hole, 0))
        self._spans = strip.spans
        # The palette has not been loaded yet, so its opacities are read where they are packed.
        is_flat = all(self._data[at] == _OPAQUE for at in range(6, self.state[_ROWS_AT], 3))
        may_leap = is_flat and self.state[RIGHT] - self.state[LEFT] >= _LEAPS_FROM
        self._paint = self._paint_by_leaps if may_leap else self._paint_each
        self._texels = bytearray((width + 1 >> 1) * height)
        self._unpack(strip)
        # These are the tiles on which it lies, from the first column of its box.
        self._cover = no_tiles(self.state[RIGHT] - (self.state[LEFT] & -TILE))
        if is_endless or width >> zoom > _NARROW:
            self._cover_ring()
        return _POSE_BYTES

    def _unpack(self, strip: Strip) -> None:
        """Turning needs any texel at any time, so the runs become four bits for each. They are
        drawn on the strip for that, with each entry's number for its colour."""
        for entry in range(_ENTRIES):
            self._palette[entry], self._palette[_OPACITY + entry] = entry & 15, _OPAQUE
        at, row = self.state[_ROWS_AT], 0
        for top in range(0, self.state[_HEIGHT], ROWS):
            for left in range(0, self.state[_WIDTH], _WIDEST):
                strip.clear(MOST_TILES)
                at, row = self._draw_runs(at, -left, row, ROWS, _WIDEST), 0
                self._keep_strip(left, top)
            row = -ROWS

    @viper
    def _keep_strip(self, left: int, top: int) -> None:
        """Store the strip as the texels at that place, and shrink the hole to leave them out."""
        state = ptr32(self.state)
        pixels = ptr16(self._pixels)
        texels = ptr8(self._texels)
        stride = state[_WIDTH] + 1 >> 1
        pairs = stride - (left >> 1) if 2 * stride - left < _WIDEST else _WIDEST >> 1
        for row in range(ROWS if top + ROWS < state[_HEIGHT] else state[_HEIGHT] - top):
            index = row * _WIDEST
            first = (top + row) * stride + (left >> 1)
            x = left + 1 - (state[_PIVOT_X] - _BIAS)
            y = top + row - (state[_PIVOT_Y] - _BIAS)
            for at in range(first, first + pairs):
                pair = pixels[index] | pixels[index + 1] << 4
                if pair:
                    texels[at] = pair
                    if x * x + y * y < state[_HOLE]:
                        state[_HOLE] = x * x + y * y
                index += 2
                x += 2

    @viper
    def follow(self) -> None:
        state = ptr32(self.state)
        pose = ptr8(self._memory)
        angle = (pose[0] + pose[2] << 8) + pose[1] + pose[3] & 0xFFFF
        slide = (pose[4] << 8 | pose[5]) ^ _BIAS
        is_shown = int(self._should_show())
        if (
            is_shown == (1 if state[BANDS] else 0)
            and angle == state[_ANGLE]
            and slide == state[_SLIDE]
        ):
            return
        self._mark_stale()
        if slide != _BIAS and state[_HOLE]:
            state[_RING_BANDS] = 0  # The clear middle no longer stays in one place.
        state[_ANGLE] = angle
        state[_SLIDE] = slide
        state[_SIN] = int(sine(angle)) + _BIAS
        state[_COS] = int(sine(angle + 0x4000)) + _BIAS
        state[BANDS] = (state[_RING_BANDS] or int(self._cover_slices())) if is_shown else 0
        self._mark_stale()

    @viper
    def _mark_stale(self) -> None:
        state = ptr32(self.state)
        stale = ptr32(self._stale)
        cover = ptr32(self._cover)
        first = state[LEFT] >> 3
        end = int(len(self._stale))
        for column in range(first, state[RIGHT] + TILE - 1 >> 3):
            if column < end:
                stale[column] |= cover[column - first] & state[BANDS]

    def _cover_ring(self) -> None:
        """A wide sprite lies on every tile of its circle, but for those within its clear middle."""
        state, cover, hole = self.state, self._cover, self.state[_HOLE]
        diameter = state[RIGHT] - state[LEFT]
        for band in range(state[_TOP] >> 4, state[_BOTTOM] + ROWS - 1 >> 4):
            state[_RING_BANDS] |= 1 << band
            # These are half pixels, from the middle of the box to the middle of a tile.
            y = abs(ROWS * (2 * band + 1) - state[_TOP] - state[_BOTTOM])
            for column in range(len(cover)):
                x = abs(TILE * (2 * (column + (state[LEFT] >> 3)) + 1) - state[LEFT] - state[RIGHT])
                near_x, near_y = max(0, x - TILE + 1), max(0, y - ROWS + 1)
                # The 3 allows for the size of a pair of texels.
                far = (x + TILE + 3) ** 2 + (y + ROWS + 3) ** 2
                if near_x**2 + near_y**2 < diameter**2 and far << 2 * state[_ZOOM] >= 4 * hole:
                    cover[column] |= 1 << band

    @viper
    def _cover_slices(self) -> int:
        """Mark the box around each short slice of the sprite, and return their bands."""
        state = ptr32(self.state)
        cover = self._cover
        columns = ptr32(cover)
        for column in range(int(len(cover))):
            columns[column] = 0
        zoom = state[_ZOOM]
        sin = state[_SIN] - _BIAS
        cos = state[_COS] - _BIAS
        x = (state[LEFT] + state[RIGHT] >> 1) - (state[LEFT] >> 3 << 3)
        y = state[_TOP] + state[_BOTTOM] >> 1
        # These three are half pixels. The last two lead to the middle of the first slice.
        width = (state[_WIDTH] >> zoom) + 1
        across = state[_WIDTH] - 2 * (state[_PIVOT_X] - _BIAS) >> zoom
        down = (state[_SLIDE] - _BIAS >> 3) - (2 * (state[_PIVOT_Y] - _BIAS) >> zoom) + _SLICE
        steep = sin if sin > 0 else 0 - sin
        flat = cos if cos > 0 else 0 - cos
        # The 2 allows for rounding.
        reach_x = (width * flat + _SLICE * steep >> _ONE + 1) + 2
        reach_y = (width * steep + _SLICE * flat >> _ONE + 1) + 2
        bands = 0
        for _ in range(((state[_HEIGHT] + zoom >> zoom) + _SLICE - 1) // _SLICE):
            left = x + (across * cos - down * sin >> _ONE + 1) - reach_x
            top = y + (across * sin + down * cos >> _ONE + 1) - reach_y
            bands |= int(mark(cover, left, top, left + 2 * reach_x + 1, top + 2 * reach_y + 1))
            down += 2 * _SLICE
        return bands

    @viper
    def draw(self, left: int, top: int, width: int) -> None:
        state = ptr32(self.state)
        cover = ptr32(self._cover)
        bands = 1 << (top >> 4) | 1 << (top + ROWS - 1 >> 4)  # The last strip can lie across two.
        first = state[LEFT] if state[LEFT] > left else left
        end = state[RIGHT] if state[RIGHT] < left + width else left + width
        skipped = state[LEFT] >> 3
        while first < end and not cover[(first >> 3) - skipped] & bands:
            first = (first | TILE - 1) + 1
        while first < end and not cover[(end - 1 >> 3) - skipped] & bands:
            end = end - 1 >> 3 << 3
        if first >= end:
            return
        first -= left
        end -= left
        spans = self._spans
        edges = ptr8(spans)
        for row in range(ROWS):
            edges[2 * row] = first
            edges[2 * row + 1] = (
                end if top + row >= state[_TOP] and top + row < state[_BOTTOM] else 0
            )
        zoom = state[_ZOOM]
        sin = state[_SIN] - _BIAS << zoom
        cos = state[_COS] - _BIAS << zoom
        # These are half pixels, from the middle of the box to that of the strip's first pixel.
        x = 2 * left + 1 - state[LEFT] - state[RIGHT]
        y = 2 * top + 1 - state[_TOP] - state[_BOTTOM]
        u = (state[_PIVOT_X] - _BIAS << _ONE) + (x * cos + y * sin >> 1)
        v = (state[_PIVOT_Y] - _BIAS << _ONE) + (y * cos - x * sin >> 1)
        v -= state[_SLIDE] - _BIAS << _ONE - 4 + zoom
        _narrow(spans, u, cos, sin, state[_WIDTH] << _ONE)
        _narrow(spans, v, 0 - sin, cos, state[_HEIGHT] << _ONE)
        self._paint(u, v, sin, cos, width)
        if state[_IS_ENDLESS]:
            self._paint_beyond(v, top, first, end, width)

    @viper
    def _paint_each(self, u: int, v: int, sin: int, cos: int, width: int) -> None:
        """The spans have only pixels that lie on the sprite, so this checks nothing."""
        edges = ptr8(self._spans)
        pixels = ptr16(self._pixels)
        texels = ptr8(self._texels)
        palette = ptr16(self._palette)
        stride = ptr32(self.state)[_WIDTH] + 1 >> 1
        row_u = u
        row_v = v
        for row in range(ROWS):
            index = edges[2 * row]
            u = row_u + row * sin + index * cos
            v = row_v + row * cos - index * sin
            index += row * width
            stop = row * width + edges[2 * row + 1]
            while index < stop:
                entry = texels[(v >> _ONE) * stride + (u >> _ONE + 1)] >> (u >> _ONE - 2 & 4) & 15
                if entry:
                    under = pixels[index]
                    if under != palette[_UNDER + entry] and palette[_OPACITY + entry] != _OPAQUE:
                        _blend(self._palette, entry, under)
                    pixels[index] = palette[entry]
                u += cos
                v -= sin
                index += 1

    @viper
    def _paint_by_leaps(self, u: int, v: int, sin: int, cos: int, width: int) -> None:
        """A sprite with no half-clear entry is mostly wide areas, which are crossed in leaps of two
        pixels. No line is narrower than that, and a leap must find both texels of a byte alike."""
        edges = ptr8(self._spans)
        pixels = ptr16(self._pixels)
        texels = ptr8(self._texels)
        palette = ptr16(self._palette)
        stride = ptr32(self.state)[_WIDTH] + 1 >> 1
        row_u = u
        row_v = v
        leap_u = 2 * cos
        leap_v = 2 * sin
        for row in range(ROWS):
            index = edges[2 * row]
            u = row_u + row * sin + index * cos
            v = row_v + row * cos - index * sin
            index += row * width
            stop = row * width + edges[2 * row + 1]
            failed_at = 0  # No leap may pass over the pixel at which the last one failed.
            while index < stop:
                entry = texels[(v >> _ONE) * stride + (u >> _ONE + 1)] >> (u >> _ONE - 2 & 4) & 15
                if entry > _WIDE_ENTRIES or index < failed_at:
                    if entry:
                        pixels[index] = palette[entry]
                    index += 1
                    u += cos
                    v -= sin
                    continue
                u += leap_u
                v -= leap_v
                if entry:
                    color = palette[entry]
                    pixels[index] = color
                    index += 2
                    entry *= 0x11
                    while index < stop and texels[(v >> _ONE) * stride + (u >> _ONE + 1)] == entry:
                        pixels[index - 1] = color
                        pixels[index] = color
                        index += 2
                        u += leap_u
                        v -= leap_v
                else:
                    index += 2
                    while index < stop and not texels[(v >> _ONE) * stride + (u >> _ONE + 1)]:
                        index += 2
                        u += leap_u
                        v -= leap_v
                failed_at = index
                index -= 1
                u -= cos
                v += sin

    @viper
    def _paint_beyond(self, row_v: int, top: int, first: int, end: int, width: int) -> None:
        """Beyond its edges, each row of an endless sprite goes on as it began. Those rows come in a
        few broad stripes, so a run that ends in its first colour has that colour throughout."""
        state = ptr32(self.state)
        edges = ptr8(self._spans)
        pixels = ptr16(self._pixels)
        texels = ptr8(self._texels)
        palette = ptr16(self._palette)
        stride = state[_WIDTH] + 1 >> 1
        limit = state[_HEIGHT] << _ONE
        sin = state[_SIN] - _BIAS << state[_ZOOM]
        cos = state[_COS] - _BIAS << state[_ZOOM]
        for row in range(ROWS):
            column = first if top + row >= state[_TOP] and top + row < state[_BOTTOM] else end
            while column < end:
                if column == edges[2 * row] and edges[2 * row + 1]:
                    column = edges[2 * row + 1]
                    continue
                run = (edges[2 * row] if column < edges[2 * row] else end) - column
                entry = -1
                while run:
                    v = row_v - (column + (run - 1 if entry >= 0 else 0)) * sin
                    v = 0 if v < 0 else v if v < limit else limit - 1
                    found = texels[(v >> _ONE) * stride] & 15
                    if entry < 0:
                        entry = found
                    elif entry == found:
                        break
                    else:
                        run >>= 1
                color = palette[entry]
                index = row * width + column
                column += run
                stop = index + run if entry else 0
                while index + 3 < stop:
                    pixels[index] = pixels[index + 1] = color
                    pixels[index + 2] = pixels[index + 3] = color
                    index += 4
                while index < stop:
                    pixels[index] = color
                    index += 1
            row_v += cos


class Cells(Picture):
    """Rows of characters. Its memory has each cell's glyph, then each one's colour as RGB332."""

    def _prepare(self, strip: Strip, words: "tuple[int, ...]") -> int:
        columns, lines = words[:2]
        left, right, top, bottom = self.state[LEFT : _BOTTOM + 1]
        if not (0 < columns <= right - left and 0 < lines <= bottom - top):
            raise ValueError("the cells have an impossible size")
        starts = self.state[_ROWS_AT]
        if starts + 2 * self._data[starts] >= len(self._data):
            raise ValueError("a font is cut short")
        sizes = (right - left) // columns, (bottom - top) // lines
        self.state += array("i", sizes + (columns, lines, _BIAS))
        self.state[BANDS] = mark(self._stale, left, top, right, bottom)
        self._drawn = bytearray(2 * columns * lines)
        return len(self._drawn)

    @viper
    def follow(self) -> None:
        state = ptr32(self.state)
        wanted = ptr8(self._memory)
        drawn = ptr8(self._drawn)
        columns = state[_COLUMNS]
        count = columns * state[_LINES]
        cell = 0
        for line in range(state[_LINES]):
            start = cell
            stop = cell + columns
            first = -1
            last = -1
            while cell < stop:
                glyph = wanted[cell]
                if glyph != drawn[cell] or (glyph and wanted[count + cell] != drawn[count + cell]):
                    drawn[cell] = glyph
                    drawn[count + cell] = wanted[count + cell]
                    last = cell - start
                    if first < 0:
                        first = last
                cell += 1
            if first >= 0:
                left = state[LEFT] + first * state[_WIDTH]
                right = state[LEFT] + (last + 1) * state[_WIDTH]
                top = state[_TOP] + line * state[_HEIGHT]
                mark(self._stale, left, top, right, top + state[_HEIGHT])

    @viper
    def _tint(self, color: int) -> None:
        ptr32(self.state)[_TINT] = color
        palette = ptr16(self._palette)
        color = (color >> 5) * 71 >> 4 << 11 | (color >> 2 & 7) * 9 << 5 | (color & 3) * 83 >> 3
        for entry in range(1, ptr8(self._data)[0]):
            palette[_COLOR + entry] = color
            _blend(self._palette, entry, 0)

    @viper
    def draw(self, left: int, top: int, width: int) -> None:
        state = ptr32(self.state)
        drawn = ptr8(self._drawn)
        data = ptr8(self._data)
        draw_runs = self._draw_runs
        starts = state[_ROWS_AT]
        columns = state[_COLUMNS]
        count = columns * state[_LINES]
        height = state[_HEIGHT]
        # From here on, places count from the strip's corner.
        left = state[LEFT] - left
        top = state[_TOP] - top
        first = (0 - left) // state[_WIDTH] if left < 0 else 0
        end = (width - left + state[_WIDTH] - 1) // state[_WIDTH]
        for line in range(state[_LINES]):
            if top + height > 0 and top < ROWS:
                for column in range(first, end if end < columns else columns):
                    cell = line * columns + column
                    glyph = drawn[cell]
                    if glyph and glyph < data[starts]:
                        if drawn[count + cell] != state[_TINT]:
                            self._tint(drawn[count + cell])
                        at = data[starts + 1 + 2 * glyph] << 8 | data[starts + 2 + 2 * glyph]
                        draw_runs(at, left + column * state[_WIDTH], top, top + height, width)
            top += height
