"""Draws a screen's layers, a strip at a time, so that no whole picture need fit in the heap.

docs/dev/screens.md gives the formats. A pixel is RGB565 with its bytes exchanged, as they go out on
the bus. A palette entry has its opacity, from 0 to 16, above those bits."""

from array import array

from pitwire.frames import word_at
from pitwire.viper import ptr8, ptr16, ptr32, viper

ROWS = 16  # A band of the screen is this high, and so is a strip.
TILE = 8  # A strip is a whole number of these wide.
MOST_TILES = 10
MOST_PIXELS = 1024
_POSE_BYTES = 10
_OPAQUE = 16 << 16
_PALETTE = 32
_ONE = 14  # A fixed-point number has this many bits after its point.
_NARROW = 64  # A sprite up to this wide changes only the tiles that it lies on.
_STRIDE = 6


class _Slicer:
    """MicroPython allocates a slice for each `[:]`, and has no other way to make one to keep."""

    def __getitem__(self, key: slice) -> slice:
        return key


_ALL = _Slicer()[:]


class Strip:
    """The pixels that are being drawn. One is drawn at a time, so all screens share it."""

    def __init__(self) -> None:
        self.pixels = array("H", bytes(2 * ROWS * TILE * MOST_TILES))
        self._black = array("H", self.pixels)
        whole = memoryview(self.pixels)
        self.views = [whole[: ROWS * TILE * tiles] for tiles in range(MOST_TILES + 1)]
        self.left = self.top = self.width = 0

    def begin(self, left: int, top: int, width: int) -> None:
        if not 0 <= width <= TILE * MOST_TILES:
            raise ValueError("the strip is too wide")
        self.left, self.top, self.width = left, top, width
        self.pixels[_ALL] = self._black


@viper
def mark(spans: bytearray, left: int, top: int, right: int, bottom: int) -> None:
    """Widen spans to take in a box of pixels. Each band has two bytes, which are its first tile and
    the one after its last."""
    first = left >> 3 if left > 0 else 0
    end = (right - 1 >> 3) + 1 if right < MOST_PIXELS else MOST_PIXELS >> 3
    at = top >> 4 << 1 if top > 0 else 0
    edges = ptr8(spans)
    size = int(len(spans))
    while first < end and at + 1 < size and at * (ROWS >> 1) < bottom:
        is_empty = edges[at] >= edges[at + 1]
        if is_empty or first < edges[at]:
            edges[at] = first
        if is_empty or end > edges[at + 1]:
            edges[at + 1] = end
        at += 2


@viper
def _within(start: int, step: int, limit: int, span: int) -> int:
    """Narrow a span to the counts for which `0 <= start + count * step < limit`. A span has its
    first count in the upper half, and its end in the lower."""
    first = span >> 16
    end = span & 0xFFFF
    if step < 0:
        start = limit - 1 - start
        step = 0 - step
    if start + first * step < 0:
        first = (step - 1 - start) // step if step else end
    if start + (end - 1) * step >= limit:
        end = (limit + step - 1 - start) // step if step else first
    return first << 16 | end if first < end else 0


@viper
def blend(under: int, over: int) -> int:
    share = over >> 16 & 31
    rest = 16 - share
    under = (under & 0xFF) << 8 | under >> 8 & 0xFF
    over = (over & 0xFF) << 8 | over >> 8 & 0xFF
    mixed = (over & 0xF81F) * share + (under & 0xF81F) * rest >> 4 & 0xF81F
    mixed |= (over & 0x07E0) * share + (under & 0x07E0) * rest >> 4 & 0x07E0
    return (mixed & 0xFF) << 8 | mixed >> 8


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
        self, strip: Strip, stale: bytearray, data: memoryview, words: "tuple[int, ...]"
    ) -> None:
        self.address, self.left, self.top, self.right, self.bottom, self._is_flag = words[:6]
        if not (self.left < self.right <= MOST_PIXELS and self.top < self.bottom <= MOST_PIXELS):
            raise ValueError("a layer has an impossible place")
        self._strip = strip
        self._stale = stale  # the spans that the screen has yet to draw
        self._data = data
        self._palette = array("i", [0] * _PALETTE)
        for index in range(data[0]):
            high, low, share = data[1 + 3 * index : 4 + 3 * index]
            self._palette[index] = share << 16 | low << 8 | high if share else 0
        self._rows_at = self._resume_at = 1 + 3 * data[0]
        self._resume_row = self.top
        self.is_shown = False
        self.size = _POSE_BYTES

    def follow(self, memory: memoryview) -> None:
        """Take the layer's newest state, and mark what that changes."""
        if self._should_show(memory) != self.is_shown:
            self.is_shown = not self.is_shown
            mark(self._stale, self.left, self.top, self.right, self.bottom)

    def _should_show(self, memory: memoryview) -> bool:
        at = self.address
        return (memory[at + 6] | memory[at + 7] | memory[at + 8] | memory[at + 9]) == self._is_flag

    def draw(self) -> None:
        # Strips go downwards, so the search for a row goes on from where the last one was.
        top = self._strip.top
        if top < self._resume_row:
            self._resume_at, self._resume_row = self._rows_at, self.top
        self._resume_at = self._draw_runs(
            self._resume_at, self.left, self._resume_row, self.bottom, 0
        )
        if top > self._resume_row:
            self._resume_row = top

    @viper
    def _draw_runs(self, at: int, left: int, row: int, bottom: int, tint: int) -> int:
        """Draw the rows that are packed from `at` on, and return where the strip's first one lies.
        `tint` is added to each palette entry."""
        strip = self._strip
        top = int(strip.top)
        width = int(strip.width)
        left -= int(strip.left)
        pixels = ptr16(strip.pixels)
        data = ptr8(self._data)
        palette = ptr32(self._palette)
        size = int(len(self._data))
        if bottom > top + ROWS:
            bottom = top + ROWS
        resume_at = at
        while row < bottom and at >= 0 and at < size:
            if row == top:
                resume_at = at
            row_end = data[at]
            at += 1
            if row_end >= 0x80 and at < size:
                row_end = (row_end & 0x7F) << 8 | data[at]
                at += 1
            row_end += at
            if row >= top and row_end <= size:
                start = (row - top) * width
                x = left
                while at < row_end and x < width:
                    code = data[at]
                    end = x + (code & 7)
                    at += 1
                    if end == x and at < row_end:
                        end += data[at]
                        at += 1
                    if end > 0 and code > 7:
                        entry = palette[code >> 3] | tint
                        index = start + x if x > 0 else start
                        stop = start + end if end < width else start + width
                        if entry >= _OPAQUE:
                            entry &= 0xFFFF
                            while index < stop:
                                pixels[index] = entry
                                index += 1
                        while index < stop:
                            pixels[index] = int(blend(pixels[index], entry))
                            index += 1
                    x = end
            at = row_end
            row += 1
        return resume_at


class Sprite(Picture):
    """A layer that turns about the middle of its box, and shows in the circle that fits the box.
    Its pose starts with two angles, which are added, and a slide in sixteenths of a pixel."""

    def __init__(
        self, strip: Strip, stale: bytearray, data: memoryview, words: "tuple[int, ...]"
    ) -> None:
        super().__init__(strip, stale, data, words)
        self._width, self._height, pivot_x, pivot_y, self._zoom, self._is_endless = words[6:]
        self._pivot_x, self._pivot_y = pivot_x - 0x8000, pivot_y - 0x8000
        sizes = self._width, self._height, abs(self._pivot_x) + 1, abs(self._pivot_y) + 1
        if not (min(sizes) and max(sizes) <= 2 * MOST_PIXELS and self._zoom < 2):
            raise ValueError("a sprite has an impossible size")
        self._texels = bytearray((self._width + 1 >> 1) * self._height)
        self._unpack()
        self._angle = self._slide = self._sin = self._cos = 0
        self._spans = bytearray(len(stale))  # the tiles on which it lies
        self._no_spans = bytes(len(stale))
        self._is_narrow = self._width >> self._zoom <= _NARROW and not self._is_endless
        radius, half = self.right - self.left >> 1, 0
        x, y = self.left + radius, self.top + radius
        for rise in range(0 if self._is_narrow else radius, 0, -1):
            while half * half + (rise - 1) * (rise - 1) < radius * radius:
                half += 1
            mark(self._spans, x - half, y - rise, x + half, y + rise)

    @viper
    def _unpack(self) -> None:
        """Turning needs any pixel at any time, so the runs become four bits for each."""
        data = ptr8(self._data)
        texels = ptr8(self._texels)
        size = int(len(self._data))
        width = int(self._width)
        at = int(self._rows_at)
        for row in range(int(self._height)):
            if at >= size:
                break
            row_end = data[at]
            at += 1
            if row_end >= 0x80 and at < size:
                row_end = (row_end & 0x7F) << 8 | data[at]
                at += 1
            row_end += at
            x = 0
            while at < row_end and row_end <= size:
                entry = data[at] >> 3 & 15
                end = x + (data[at] & 7)
                at += 1
                if end == x and at < row_end:
                    end += data[at]
                    at += 1
                while x < end and x < width:
                    texels[row * (width + 1 >> 1) + (x >> 1)] |= entry << ((x & 1) << 2)
                    x += 1
            at = row_end

    def follow(self, memory: memoryview) -> None:
        at = self.address
        angle = word_at(memory, at) + word_at(memory, at + 2) & 0xFFFF
        slide = (word_at(memory, at + 4) ^ 0x8000) - 0x8000
        is_shown = self._should_show(memory)
        if is_shown != self.is_shown or angle != self._angle or slide != self._slide:
            if self.is_shown:
                self._mark_stale()
            self.is_shown, self._angle, self._slide = is_shown, angle, slide
            self._sin, self._cos = sine(angle), sine(angle + 0x4000)
            if is_shown and self._is_narrow:
                self._spans[_ALL] = self._no_spans
                self._find_spans()
            if is_shown:
                self._mark_stale()

    @viper
    def _mark_stale(self) -> None:
        stale = self._stale
        edges = ptr8(self._spans)
        for band in range(int(len(self._spans)) >> 1):
            if edges[2 * band] < edges[2 * band + 1]:
                top = ROWS * band
                mark(stale, TILE * edges[2 * band], top, TILE * edges[2 * band + 1], top + 1)

    @viper
    def _find_spans(self) -> None:
        """Squares along its middle cover it, however it is turned."""
        spans = self._spans
        x = int(self.left) + int(self.right) >> 1
        y = int(self.top) + int(self.bottom) >> 1
        zoom = int(self._zoom)
        half = int(self._width) >> zoom + 1
        sin = int(self._sin)
        cos = int(self._cos)
        reach = half + _STRIDE // 2 + 2
        across = half - (int(self._pivot_x) >> zoom)
        down = (int(self._slide) >> 4) - (int(self._pivot_y) >> zoom) + _STRIDE // 2
        for _ in range((int(self._height) >> zoom) // _STRIDE + 1):
            middle_x = x + (across * cos - down * sin >> _ONE)
            middle_y = y + (across * sin + down * cos >> _ONE)
            mark(spans, middle_x - reach, middle_y - reach, middle_x + reach, middle_y + reach)
            down += _STRIDE

    @viper
    def draw(self) -> None:
        strip = self._strip
        band = int(strip.top) + ROWS - 1 >> 4 << 1
        width = int(strip.width)
        strip_left = int(strip.left)
        first = 0
        end = width
        if not int(strip.top) & ROWS - 1:  # Only the last strip can lie across two bands.
            first = int(self._spans[band]) * TILE - strip_left
            end = int(self._spans[band + 1]) * TILE - strip_left
        left = int(self.left) - strip_left
        right = int(self.right) - strip_left
        first = first if first > left else left
        first = first if first > 0 else 0
        end = end if end < right else right
        count = (end if end < width else width) - first
        if count <= 0:
            return
        pixels = ptr16(strip.pixels)
        texels = ptr8(self._texels)
        palette = ptr32(self._palette)
        limit_u = int(self._width) << _ONE
        limit_v = int(self._height) << _ONE
        stride = int(self._width) + 1 >> 1
        is_endless = int(self._is_endless)
        zoom = int(self._zoom)
        sin = int(self._sin) << zoom
        cos = int(self._cos) << zoom
        top = int(self.top) - int(strip.top)
        bottom = int(self.bottom) - int(strip.top)
        # `x` and `y` are half pixels, from the middle of the box to the middle of a pixel.
        x = 2 * first + 1 - left - right
        pivot_u = int(self._pivot_x) << _ONE
        pivot_v = (int(self._pivot_y) << _ONE) - (int(self._slide) << _ONE - 4 + zoom)
        for row in range(top if top > 0 else 0, bottom if bottom < ROWS else ROWS):
            y = 2 * row + 1 - top - bottom
            row_u = pivot_u + (x * cos + y * sin >> 1)
            row_v = pivot_v + (y * cos - x * sin >> 1)
            span = int(_within(row_v, 0 - sin, limit_v, _within(row_u, cos, limit_u, count)))
            start = row * width + first
            # The span has only pixels that lie on the sprite, so these loops check nothing.
            index = start + (span >> 16)
            stop = start + (span & 0xFFFF)
            u = row_u + (span >> 16) * cos
            v = row_v - (span >> 16) * sin
            if not is_endless:
                while index < stop:
                    entry = (
                        texels[(v >> _ONE) * stride + (u >> _ONE + 1)] >> (u >> _ONE - 2 & 4) & 15
                    )
                    if entry:
                        entry = palette[entry]
                        if entry < _OPAQUE:
                            entry = int(blend(pixels[index], entry))
                        pixels[index] = entry & 0xFFFF
                    u += cos
                    v -= sin
                    index += 1
                continue
            # No line is under two pixels wide, so where two samples agree, the pixel between
            # them need not be looked up.
            other = -1
            color = 0
            while index < stop:
                entry = texels[(v >> _ONE) * stride + (u >> _ONE + 1)] >> (u >> _ONE - 2 & 4) & 15
                if entry == other:
                    pixels[index - 1] = color
                else:
                    if other >= 0:
                        other = texels[(v + sin >> _ONE) * stride + (u - cos >> _ONE + 1)]
                        pixels[index - 1] = (
                            palette[other >> (u - cos >> _ONE - 2 & 4) & 15] & 0xFFFF
                        )
                    other = entry
                    color = palette[entry] & 0xFFFF
                pixels[index] = color
                if index + 2 == stop:
                    pixels[index + 1] = color
                u += cos + cos
                v -= sin + sin
                index += 2
            # Beyond its edges, each row of the sprite goes on as it began. Those rows come in a few
            # broad stripes, so a run that ends in its first colour has that colour throughout.
            index = start
            while index < start + count:
                if index == start + (span >> 16) and span:
                    index = stop
                    continue
                run = (start + (span >> 16) if index < stop else start + count) - index
                entry = -1
                other = -2
                while entry != other:
                    v = row_v - (index - start) * sin
                    v = 0 if v < 0 else v if v < limit_v else limit_v - 1
                    entry = texels[(v >> _ONE) * stride] & 15
                    v = row_v - (index + run - 1 - start) * sin
                    v = 0 if v < 0 else v if v < limit_v else limit_v - 1
                    other = texels[(v >> _ONE) * stride] & 15
                    if entry != other:
                        run >>= 1
                entry = palette[entry] & 0xFFFF
                run += index
                while index < run:
                    pixels[index] = entry
                    index += 1


class Cells(Picture):
    """Rows of characters. Its memory has each cell's glyph, then each one's colour as RGB332."""

    def __init__(
        self, strip: Strip, stale: bytearray, data: memoryview, words: "tuple[int, ...]"
    ) -> None:
        super().__init__(strip, stale, data, words)
        self._columns, self._rows = words[6:8]
        if not (
            0 < self._columns <= self.right - self.left and 0 < self._rows <= self.bottom - self.top
        ):
            raise ValueError("the cells have an impossible size")
        self._width = (self.right - self.left) // self._columns
        self._height = (self.bottom - self.top) // self._rows
        self.size = 2 * self._columns * self._rows
        self._drawn = bytearray(self.size)
        self.is_shown = True

    @viper
    def follow(self, memory: memoryview) -> None:
        address = int(self.address)
        count = int(self.size) >> 1
        if address + 2 * count > int(len(memory)):
            raise ValueError("the cells lie outside their memory")
        wanted = ptr8(memory)
        drawn = ptr8(self._drawn)
        columns = int(self._columns)
        for row in range(int(self._rows)):
            first = -1
            last = -1
            for column in range(columns):
                cell = row * columns + column
                glyph = wanted[address + cell]
                color = wanted[address + count + cell] if glyph else 0
                if glyph != drawn[cell] or color != drawn[count + cell]:
                    drawn[cell] = glyph
                    drawn[count + cell] = color
                    first = column if first < 0 else first
                    last = column
            if first >= 0:
                left = int(self.left)
                width = int(self._width)
                top = int(self.top) + row * int(self._height)
                bottom = top + int(self._height)
                mark(self._stale, left + first * width, top, left + (last + 1) * width, bottom)

    @viper
    def draw(self) -> None:
        strip = self._strip
        drawn = ptr8(self._drawn)
        data = self._data  # It is no pointer here, so its indices are checked.
        starts = int(self._rows_at)
        glyphs = int(data[starts])
        columns = int(self._columns)
        count = int(self.size) >> 1
        width = int(self._width)
        height = int(self._height)
        left = int(self.left)
        strip_left = int(strip.left)
        strip_top = int(strip.top)
        first = (strip_left - left) // width if strip_left > left else 0
        end = (strip_left + int(strip.width) - left + width - 1) // width
        for row in range(int(self._rows)):
            top = int(self.top) + row * height
            if top + height <= strip_top or top >= strip_top + ROWS:
                continue
            for column in range(first, end if end < columns else columns):
                glyph = drawn[row * columns + column]
                if glyph and glyph < glyphs:
                    color = drawn[count + row * columns + column]
                    green = (color >> 2 & 7) * 9
                    high = (color >> 5) * 71 >> 4 << 3 | green >> 3
                    tint = ((green & 7) << 5 | (color & 3) * 83 >> 3) << 8 | high
                    at = int(data[starts + 1 + 2 * glyph]) << 8 | int(data[starts + 2 + 2 * glyph])
                    self._draw_runs(at, left + column * width, top, top + height, tint)
