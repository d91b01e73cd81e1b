"""Packs pictures and fonts as runs of a few colours. docs/dev/screens.md gives the format."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageFilter

from pitlink.drawing.art import Art, Photo
from pitlink.drawing.render import glyph, pixel_bounds, render

_STILL_COLORS, _TURNING_COLORS = 32, 16
_OPAQUE = 16
_COVERAGES = (0, 6, 11, _OPAQUE)
_MOST_PHOTO_BYTES = 24_000
_RUN = re.compile(rb"(.)\1{0,254}", re.S)

_Rgba = tuple[int, ...]


class Packed(NamedTuple):
    data: bytes
    left: int
    top: int
    """These two are screen pixels from the instrument's centre."""
    width: int
    height: int
    """These two are its own pixels."""


def _rows(indices: bytes, width: int) -> bytes:
    packed = bytearray()
    for start in range(0, len(indices), width):
        row = bytearray()
        for run in _RUN.finditer(indices[start : start + width].rstrip(b"\0")):
            code, count = run[1][0] << 3, run.end() - run.start()
            row.extend((code | count,) if count < 8 else (code, count))
        packed += len(row).to_bytes() if len(row) < 0x80 else (0x8000 | len(row)).to_bytes(2)
        packed += row
    return bytes(packed)


def _palette(colors: Iterable[_Rgba]) -> bytes:
    entries = [
        struct.pack(
            ">HB", red >> 3 << 11 | green >> 2 << 5 | blue >> 3, round(alpha * _OPAQUE / 255)
        )
        for red, green, blue, alpha in colors
    ]
    return len(entries).to_bytes() + b"".join(entries)


def _choose(counts: Mapping[_Rgba, int], most: int) -> tuple[list[_Rgba], dict[_Rgba, int]]:
    """The palette, whose first entry is clear, and the entry for each colour. Each next entry is
    the colour that is worst served, so large flat areas keep their colour exactly."""

    def seen(color: _Rgba) -> _Rgba:
        return (*(it * color[3] // 255 for it in color[:3]), color[3])

    colors = list(counts)
    looks = [seen(color) for color in colors]
    palette: list[_Rgba] = [(0, 0, 0, 0)]
    errors, nearest = [sum(it * it for it in look) for look in looks], [0] * len(colors)
    while len(palette) < most and any(errors):
        worst = max(range(len(colors)), key=lambda at: errors[at] * counts[colors[at]])
        red, green, blue, alpha = looks[worst]
        for at, (r, g, b, a) in enumerate(looks):
            error = (r - red) ** 2 + (g - green) ** 2 + (b - blue) ** 2 + (a - alpha) ** 2
            if error < errors[at]:
                errors[at], nearest[at] = error, len(palette)
        palette.append(colors[worst])
    return palette, dict(zip(colors, nearest, strict=True))


def _picture(image: Image.Image, most_colors: int, is_backmost: bool = False) -> bytes:
    words = memoryview(image.tobytes()).cast("I")
    counts = Counter(words)
    color_of = {word: tuple(struct.pack("I", word)) for word in counts}
    palette, entries = _choose({color_of[word]: it for word, it in counts.items()}, most_colors)
    if is_backmost:  # A strip starts black, so a board need not draw that again.
        entries = {
            color: 0 if palette[it] == (0, 0, 0, 255) else it for color, it in entries.items()
        }
    entry_of = {word: entries[color] for word, color in color_of.items()}
    return _palette(palette) + _rows(bytes(map(entry_of.__getitem__, words)), image.width)


def _photo(image: Image.Image) -> bytes:
    """Grain makes short runs, so a picture is smoothed until a board has room for it."""
    for colors, smoothing in (31, 0), (16, 0.7), (8, 1), (8, 2), (4, 4), (2, 8):
        plain = image.convert("RGB").filter(ImageFilter.GaussianBlur(smoothing))
        plain = plain.quantize(colors, Image.Quantize.MAXCOVERAGE, kmeans=2)
        if len(data := _picture(plain.convert("RGBA"), _STILL_COLORS)) <= _MOST_PHOTO_BYTES:
            break
    return data


@lru_cache
def pack(
    art: Art, diameter: int, *, turns: bool, doubled: bool = False, is_backmost: bool = False
) -> Packed:
    image = render(art, diameter, doubled=doubled)
    if any(isinstance(shape, Photo) for shape in art.shapes):
        data = _photo(image)
    else:
        data = _picture(image, _TURNING_COLORS if turns else _STILL_COLORS, is_backmost)
    return Packed(data, *pixel_bounds(art, diameter)[:2], *image.size)


@lru_cache
def pack_font(characters: str, width: int, height: int, sizes: tuple[float, ...]) -> bytes:
    """Every character in the first size, then every one in the next."""
    levels = bytes(round(cover * (len(_COVERAGES) - 1) / 255) for cover in range(256))
    glyphs = [
        _rows(glyph(character, width, height, size).tobytes().translate(levels), width)
        for size in sizes
        for character in characters
    ]
    palette = _palette((0, 0, 0, cover * 255 // _OPAQUE) for cover in _COVERAGES)
    starts, at = bytearray(), len(palette) + 1 + 2 * len(glyphs)
    for rows in glyphs:
        starts += min(at, 0xFFFF).to_bytes(2)  # A board with so large a font is refused anyway.
        at += len(rows)
    return palette + len(glyphs).to_bytes() + starts + b"".join(glyphs)
