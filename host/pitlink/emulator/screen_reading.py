"""Looks at a virtual colour screen: what is on its glass, and what its instruments then read.

Readings come from the pixels alone. Of the code that draws, only the shapes of the characters are
used, and the board file says what each dial's scale means."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from PIL import Image, ImageChops, ImageOps, ImageStat

from pitlink.drawing.render import glyph
from pitlink.emulator.virtual.model import reading_at
from pitlink.parts.base import Control
from pitlink.parts.dial import Dial
from pitlink.parts.grid import Grid
from pitlink.parts.instruments import Attitude, Compass, Instrument
from pitlink.parts.lettering import Font
from pitlink.parts.screens import Screen
from pitlink.parts.text import Text

# Where the usual narrow or short glass starts in an ST7789's memory.
_GLASS_OFFSETS = {
    (135, 240): (52, 40),
    (170, 320): (35, 0),
    (172, 320): (34, 0),
    (240, 240): (0, 0),
    (240, 280): (0, 20),
}
_SKY, _GROUND, _NORTH, _BUG = (40, 120, 216), (128, 72, 24), (255, 0, 255), (0, 255, 255)
_HORIZON_SHARE_A_DEGREE = 0.024

_Rgb = tuple[int, ...]


def glass(screen: Screen, layout: Mapping[str, Any], memory: bytes) -> Image.Image:
    """As a person sees it who has mounted the screen as the board file says."""
    swapped = bytearray(memory)
    swapped[::2], swapped[1::2] = memory[1::2], memory[::2]
    mode = "RGB;16" if layout["swaps_colors"] else "BGR;16"
    image = Image.frombytes("RGB", tuple(layout["extent"]), bytes(swapped), "raw", mode)
    for key, way in (
        ("exchanged", Image.Transpose.TRANSPOSE),
        ("flips_columns", Image.Transpose.FLIP_LEFT_RIGHT),
        ("flips_rows", Image.Transpose.FLIP_TOP_BOTTOM),
    ):
        image = image.transpose(way) if layout[key] else image
    width, height = sorted(screen.size or image.size)
    # Glass of an unusual size has no known place, so it lies where pitlink supposes.
    usual = _GLASS_OFFSETS if image.size == (240, 320) else {}
    left, top = screen.offset or usual.get((width, height), screen.margins[:2])
    image = image.crop((left, top, left + width, top + height)).rotate(screen.rotation, expand=True)
    image = ImageOps.mirror(image) if screen.mirror else image
    image = ImageOps.invert(image) if layout["inverts"] else image
    return image if layout["on"] and layout["backlight"] else Image.new("RGB", image.size)


class _Face:
    """An instrument's pixels, by their distance from its centre as a share of its radius."""

    def __init__(self, image: Image.Image) -> None:
        self._image = image
        self.radius = image.width / 2

    def color(self, x: float, y: float) -> _Rgb:
        place = int(self.radius * (1 + x)), int(self.radius * (1 + y))
        color = self._image.getpixel(place)
        assert isinstance(color, tuple)
        return color

    def has(self, color: _Rgb, share: float, degrees: float, within: int = 70) -> bool:
        angle = math.radians(degrees)
        return (
            math.dist(self.color(share * math.sin(angle), -share * math.cos(angle)), color) < within
        )

    def is_flagged_or_dark(self) -> bool:
        corners = [self.color(x, y) for x in (-0.42, 0.42) for y in (-0.12, 0.12)]
        is_dark = not self._image.getbbox()
        return is_dark or all(math.dist(it, (255, 0, 0)) < 40 for it in corners)

    def direction(self, test: Callable[[float], bool]) -> float | None:
        """The middle of the angles that pass a test. There is none if they lie far apart, as they
        do when the face has the needle's colour."""
        angles = [math.radians(it / 4) for it in range(1440) if test(it / 4)]
        across, up = sum(map(math.sin, angles)), sum(map(math.cos, angles))
        if math.hypot(across, up) <= 0.9 * len(angles):
            return None
        return math.degrees(math.atan2(across, up))


def _needle(face: _Face, dial: Dial) -> float | None:
    """The first needle is the only thing of its colour that runs unbroken from the hub so far."""
    needle = dial.needles[0]
    color, steps = tuple(bytes.fromhex(needle.color[1:])), round(face.radius * needle.length / 2)
    shares = [0.12 + (needle.length - 0.2) * it / steps for it in range(steps, -1, -1)]
    angle = face.direction(lambda at: all(face.has(color, share, at, 150) for share in shares))
    if angle is None:
        return None
    marks = [list(it) for it in dial.points]
    if needle.per_turn:
        return round(dial.range[0] + (angle - marks[0][1]) % 360 / 360 * needle.per_turn, 4)
    middle = (marks[0][1] + marks[-1][1]) / 2
    return reading_at(marks, (angle - middle + 180) % 360 - 180 + middle)


def _attitude(face: _Face) -> dict[str, float] | None:
    """The horizon is a chord, which cuts a circle into an arc of sky and an arc of ground."""
    share = 0.66
    seen = {
        it / 4: face.has(_SKY, share, it / 4)
        for it in range(1440)
        if face.has(_SKY, share, it / 4) or face.has(_GROUND, share, it / 4)
    }
    angles = list(seen)
    ends = {
        seen[after]: before + (after - before) % 360 / 2
        for before, after in zip(angles, angles[1:] + angles[:1], strict=True)
        if seen[before] != seen[after]
    }
    if len(ends) < 2:
        return None
    half_of_sky = (ends[False] - ends[True]) % 360 / 2
    pitch = -share * math.cos(math.radians(half_of_sky)) / _HORIZON_SHARE_A_DEGREE
    return {
        "pitch": round(pitch, 1),
        "roll": round((180 - ends[True] - half_of_sky) % 360 - 180, 1),
    }


def _compass(face: _Face) -> dict[str, float | None] | None:
    north = face.direction(lambda at: face.has(_NORTH, 0.52, at))
    bug = face.direction(lambda at: face.has(_BUG, 0.84, at))
    if north is None:
        return None
    return {
        "heading": round(-north, 1) % 360,
        "bug": None if bug is None else round(bug - north, 1) % 360,
    }


def _characters(image: Image.Image, font: Font) -> Iterator[str]:
    """Each row of cells, with the character that each looks most like."""
    shapes = [
        (character, glyph(character, font.width, font.height, size))
        for size in font.sizes
        for character in font.characters
    ]
    red, green, blue = image.split()
    light, known = ImageChops.lighter(red, ImageChops.lighter(green, blue)), dict[bytes, str]()

    def recognise(left: int, top: int) -> str:
        cell = ImageOps.autocontrast(light.crop((left, top, left + font.width, top + font.height)))
        if (key := cell.tobytes()) not in known:
            errors = [ImageStat.Stat(ImageChops.difference(cell, it)).sum2 for _, it in shapes]
            known[key] = shapes[errors.index(min(errors))][0]
        return known[key]

    for top in range(0, image.height, font.height):
        yield "".join(recognise(left, top) for left in range(0, image.width, font.width))


def read_from(image: Image.Image, screen: Screen, control: Control) -> Any:
    """An instrument gives None while it shows its flag."""
    assert isinstance(control, Instrument | Grid | Text)
    image = image.crop(control.box(screen))
    face = _Face(image)
    match control:
        case Grid():
            return [row.rstrip() for row in _characters(image, control.font(screen))]
        case Text():
            return next(_characters(image, control.screen_font)).strip(" ")
        case _ if face.is_flagged_or_dark():
            return None
        case Dial():
            return _needle(face, control)
        case Attitude():
            return _attitude(face)
        case Compass():
            return _compass(face)
