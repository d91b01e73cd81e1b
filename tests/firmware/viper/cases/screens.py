"""The functions that draw on a colour screen, with pictures and places that make no sense."""

from configuring import REFUSED, word
from fuzzing import covers

from pitboard import raster
from pitboard.drivers.screen import Device

_RUNS = b"\0\1\3\x08\x09\x0f\x17\x80\x81\xf8"


def _strip(fuzz):
    strip = raster.Strip()
    fuzz.guard(strip, "pixels", "H")
    strip._black = memoryview(strip._black)
    strip.views = [strip.pixels[: len(it)] for it in strip.views]
    return strip


def _layer(fuzz, strip, stale):
    left, top = fuzz.below(24), fuzz.below(12)
    box = word(fuzz, left), word(fuzz, top), left + 1 + fuzz.below(30), top + 1 + fuzz.below(20)
    data = fuzz.buffer(b"\3" + fuzz.bytes(9, b"\x10\x08") + fuzz.bytes(fuzz.below(60), _RUNS))
    kind = fuzz.choice((raster.Picture, raster.Sprite, raster.Cells))
    sizes = word(fuzz, 1 + fuzz.below(9)) % 80, word(fuzz, 1 + fuzz.below(9)) % 12
    pivot = word(fuzz, 0x8003), word(fuzz, 0x8004)
    words = (word(fuzz, 0),) + box + (0,) + sizes + pivot + (fuzz.below(2), fuzz.below(2))
    layer = kind(strip, stale, data, words)
    fuzz.guard(layer, "_palette", "i")
    for name in ("_texels", "_drawn", "_spans"):
        if hasattr(layer, name):
            fuzz.guard(layer, name)
    layer._no_spans = memoryview(bytearray(len(stale)))
    return layer


@covers("pitboard.raster:blend", "pitboard.raster:sine")
def arithmetic(fuzz):
    over = fuzz.below(17) << 16 | fuzz.below(65536)
    return raster.blend(fuzz.below(65536), over), raster.sine(fuzz.length(65536) >> 1)


@covers("pitboard.raster:mark")
def mark(fuzz):
    spans = fuzz.buffer(fuzz.bytes(fuzz.below(9)))
    raster.mark(spans, *[fuzz.length(64) >> 1 for _ in range(4)])
    return bytes(spans)


@covers(
    "pitboard.raster:Picture._draw_runs",
    "pitboard.raster:Sprite._unpack",
    "pitboard.raster:Sprite._mark_stale",
    "pitboard.raster:Sprite._find_spans",
    "pitboard.raster:_within",
    "pitboard.drivers.screen:Device._send_window",
    "pitboard.raster:Sprite.draw",
    "pitboard.raster:Cells.follow",
    "pitboard.raster:Cells.draw",
    "pitboard.drivers.screen:Device._draw_next",
)
def frame(fuzz):
    sent = []

    class Board:
        devices = ()
        tick = tuple

    device = Device(Board, 0, 0)
    device._strip = it = _strip(fuzz)
    device._width, device._height = 16 + fuzz.below(20), 16 + fuzz.below(17)
    device._spans = fuzz.buffer(bytes(2 * (device._height + 15 >> 4)))
    device._band = device._x_offset = device._y_offset = 0
    device._select = device._data_follows = bool
    device._write = lambda data: sent.append(hash(bytes(data)))
    device._window = fuzz.buffer(bytes(4))
    try:
        device._layers = [layer := _layer(fuzz, it, device._spans)]
        layer.follow(fuzz.buffer(fuzz.bytes(6, b"\0\1\2") + bytes(4) + fuzz.bytes(150, b"\1\2")))
        for _ in range(2):
            device._draw_next()
    except (ValueError, IndexError):
        return REFUSED
    return hash(repr(sent))
