"""The functions that draw on a colour screen, with pictures and places that make no sense."""

import micropython
from configuring import REFUSED, word
from fuzzing import covers

from pitboard import raster
from pitboard.drivers.screen import Device

_RUNS = b"\0\1\3\x08\x09\x0f\x17\x1b\x80\x81\xf8"


def _strip(fuzz):
    strip = raster.Strip()
    fuzz.guard(strip, "pixels", "H")
    fuzz.guard(strip, "spans")
    strip.views = [strip.pixels[: len(it)] for it in strip.views]
    return strip


def _data(fuzz, kind):
    """Most rows have a true length, or little would ever be drawn."""
    data = b"\4" + fuzz.bytes(12, b"\x10\x08")
    if kind is raster.Cells:
        data += b"\3\0\x14\0\x14\0" + fuzz.bytes(1, b"\x18")
    for _ in range(fuzz.below(12)):
        length = fuzz.below(6)
        data += bytes([length if fuzz.below(16) else fuzz.below(256)]) + fuzz.bytes(length, _RUNS)
    return fuzz.buffer(data + fuzz.bytes(fuzz.below(3), _RUNS))


def _layer(fuzz, kind, strip, stale, memory):
    left, top = fuzz.below(24), fuzz.below(12)
    box = left, top, word(fuzz, left + 9 + fuzz.below(30)), word(fuzz, top + 9 + fuzz.below(20))
    width, height = word(fuzz, 1 + fuzz.below(9)) % 130, word(fuzz, 1 + fuzz.below(9)) % 20
    pivot = word(fuzz, 0x8000 + width // 2), word(fuzz, 0x8000 + height // 2)
    own = (width, height) + pivot + (fuzz.below(2), fuzz.below(2))
    layer = kind(strip, stale, _data(fuzz, kind), memory, (word(fuzz, 0),) + box + (0,) + own)
    for name, typecode in ("state", "i"), ("_palette", "H"), ("_cover", "i"):
        if hasattr(layer, name):
            fuzz.guard(layer, name, typecode)
    for name in ("_texels", "_drawn"):
        if hasattr(layer, name):
            fuzz.guard(layer, name)
    if kind is raster.Sprite:
        layer._paint = fuzz.choice((layer._paint_each, layer._paint_by_leaps))
        layer._unpack(strip)  # Its texels had no guards at first.
    return layer


def _frames(fuzz, kind):
    sent = []

    class Board:
        devices = ()

    device = Device(Board, 0, 0)
    width, height = 16 + fuzz.below(20), 16 + fuzz.below(17)
    device._strip = strip = _strip(fuzz)
    device._stale = fuzz.buffer(raster.no_tiles(width), "i")
    device._state = fuzz.buffer([width, height, 0, 0, 1 + fuzz.below(width // 8)] + [0] * 7, "i")
    device._select = device._data_follows = bool
    device._tick = lambda: fuzz.below(2500)  # So a scan can end after any step.
    device._write = lambda data: sent.append(hash(bytes(data)))
    device._code, device._window = fuzz.buffer(bytes(1)), fuzz.buffer(bytes(4))
    memory = fuzz.buffer(fuzz.bytes(6, b"\0\1\2") + bytes(4) + fuzz.bytes(160, b"\1\2"))
    memory[4] *= not fuzz.below(8)  # A long slide takes a sprite out of sight.
    try:
        device._layers = [layer := _layer(fuzz, kind, strip, device._stale, memory)]
    except (ValueError, IndexError):
        return REFUSED
    layer.follow()
    for _ in range(3):
        device._draw(0, 0)
    memory[0], memory[5] = fuzz.below(256), fuzz.below(2)
    micropython.heap_lock()  # RV32 has a board's 31-bit integers, and a larger one is allocated.
    try:
        layer.follow()
        strip.clear(2)
        layer.draw(8, 0, 16)
    finally:
        micropython.heap_unlock()
    return hash(repr(sent))


@covers("pitboard.raster:_blend", "pitboard.raster:sine")
def arithmetic(fuzz):
    palette, entry = (
        fuzz.buffer([fuzz.below(65536)] * 96 + [fuzz.below(17)] * 32, "H"),
        fuzz.below(32),
    )
    raster._blend(palette, entry, fuzz.below(65536))
    return palette[entry], raster.sine(fuzz.length(65536) >> 1)


@covers("pitboard.raster:mark")
def mark(fuzz):
    tiles = fuzz.buffer([0] * fuzz.below(9), "i")
    return raster.mark(tiles, *[fuzz.length(fuzz.choice((64, 960))) >> 1 for _ in range(4)])


@covers(
    "pitboard.raster:Picture.follow",
    "pitboard.raster:Picture._should_show",
    "pitboard.raster:Picture.draw",
    "pitboard.raster:Picture._draw_runs",
    "pitboard.drivers.screen:Device._draw",
    "pitboard.drivers.screen:Device._begin_strip",
    "pitboard.drivers.screen:Device._send_strip",
    "pitboard.drivers.screen:Device._send_window",
    "pitboard.drivers.screen:Device._command",
)
def picture(fuzz):
    return _frames(fuzz, raster.Picture)


@covers(
    "pitboard.raster:Sprite._keep_strip",
    "pitboard.raster:Sprite.follow",
    "pitboard.raster:Sprite._mark_stale",
    "pitboard.raster:Sprite._cover_slices",
    "pitboard.raster:Sprite.draw",
    "pitboard.raster:_narrow",
    "pitboard.raster:Sprite._paint_each",
    "pitboard.raster:Sprite._paint_by_leaps",
    "pitboard.raster:Sprite._paint_beyond",
)
def sprite(fuzz):
    return _frames(fuzz, raster.Sprite)


@covers("pitboard.raster:Cells.follow", "pitboard.raster:Cells._tint", "pitboard.raster:Cells.draw")
def cells(fuzz):
    return _frames(fuzz, raster.Cells)
