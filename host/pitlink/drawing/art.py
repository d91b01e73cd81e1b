"""Describes an instrument as layers of shapes, for a board's screen and the page alike.

An instrument has a radius of 100. Its centre is (0, 0), y runs down, and angles are in degrees
clockwise from the top."""

import math
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

RADIUS = 100
Point = tuple[float, float]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
WHOLE: Box = (-RADIUS, -RADIUS, RADIUS, RADIUS)

BLACK, WHITE, ORANGE, RED = "#000000", "#ffffff", "#ff8c00", "#ff0000"
CLEAR = "#00000000"
"""A shape of this colour cuts a hole in what was drawn before it."""


class Polygon(NamedTuple):
    points: tuple[Point, ...]
    color: str


class Label(NamedTuple):
    text: str
    centre: Point
    size: float
    color: str = WHITE
    angle: float = 0
    widest: float = math.inf
    """Longer text is made smaller."""


class Photo(NamedTuple):
    """An image file, which is cut square and fills the instrument."""

    data: bytes


Shape = Polygon | Label | Photo


class Art(NamedTuple):
    shapes: tuple[Shape, ...]
    bounds: Box = WHOLE
    is_soft: bool = False
    """A board turns a picture by taking the nearest pixel, which frays a sharp edge."""


class Follows(NamedTuple):
    """Something that depends on one of the instrument's readings."""

    channel: str
    by: Callable[[float], float]


@dataclass(frozen=True)
class Layer:
    """It slides down first, and then turns about the centre."""

    art: Art
    turns: tuple[Follows, ...] = ()
    """It turns by the sum of these, of which there are at most two."""
    slide: Follows | None = None
    needs: tuple[str, ...] = ()
    """It is hidden while any of these channels has no data."""
    is_flag: bool = False
    """A flag is shown then instead, and only then."""
    reach: float = RADIUS
    """Beyond this radius it need not be drawn, since a later layer hides it."""
    is_endless: bool = False
    """Its edges go on without end, as the sky and the ground do."""


@dataclass(frozen=True)
class Readout:
    """Digits in a row, each in a cell of the same width."""

    channel: str
    bounds: Box
    digits: int
    decimals: int

    def text(self, reading: float | None) -> str:
        """What is too wide loses decimals. It is never cut, since the rest would pass for it."""
        if reading is None:
            return "-" * self.digits
        texts = (f"{reading:z{self.digits}.{it}f}" for it in range(self.decimals, -1, -1))
        return next((it for it in texts if len(it) == self.digits), "#" * self.digits)


# A screen's font has no accents, so they are drawn. Each is a list of lines, from the middle of a
# letter's top, in shares of the label's size. A cedilla is measured from its foot.
ACCENTS: dict[str, list[list[Point]]] = {
    "\N{COMBINING DIAERESIS}": [[(x, -0.2), (x, -0.09)] for x in (-0.12, 0.12)],
    "\N{COMBINING ACUTE ACCENT}": [[(-0.06, -0.09), (0.12, -0.24)]],
    "\N{COMBINING GRAVE ACCENT}": [[(0.06, -0.09), (-0.12, -0.24)]],
    "\N{COMBINING CIRCUMFLEX ACCENT}": [[(-0.16, -0.09), (0, -0.23), (0.16, -0.09)]],
    "\N{COMBINING CARON}": [[(-0.16, -0.24), (0, -0.1), (0.16, -0.24)]],
    "\N{COMBINING TILDE}": [[(-0.19, -0.11), (-0.07, -0.2), (0.07, -0.12), (0.19, -0.21)]],
    "\N{COMBINING RING ABOVE}": [[(0, -0.07), (0.1, -0.17), (0, -0.27), (-0.1, -0.17), (0, -0.07)]],
    (CEDILLA := "\N{COMBINING CEDILLA}"): [[(0, 0), (0.08, 0.14), (-0.08, 0.22)]],
}


def on_screens(character: str) -> bool:
    """Whether a label on a screen can have it."""
    parts = unicodedata.normalize("NFD", character)
    return all(it.isascii() or it in ACCENTS or it in "°±·" for it in parts)


def grown(box: Box, across: float, down: float) -> Box:
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def polar(radius: float, angle: float) -> Point:
    return radius * math.sin(math.radians(angle)), -radius * math.cos(math.radians(angle))


def turned(points: Iterable[Point], angle: float) -> tuple[Point, ...]:
    sin, cos = math.sin(math.radians(angle)), math.cos(math.radians(angle))
    return tuple((x * cos - y * sin, x * sin + y * cos) for x, y in points)


def rectangle(box: Box, color: str, angle: float = 0) -> Polygon:
    left, top, right, bottom = box
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    return Polygon(turned(corners, angle), color)


def tick(angle: float, inner: float, outer: float, width: float, color: str = WHITE) -> Polygon:
    return rectangle((-width / 2, -outer, width / 2, -inner), color, angle)


def _rim(radius: float, first: float, last: float) -> list[Point]:
    steps = max(1, math.ceil(abs(last - first) / 2))
    return [polar(radius, first + (last - first) * step / steps) for step in range(steps + 1)]


def disc(radius: float, color: str) -> Polygon:
    return Polygon(tuple(_rim(radius, 0, 360)), color)


def band(inner: float, outer: float, first: float, last: float, color: str) -> Polygon:
    return Polygon((*_rim(outer, first, last), *_rim(inner, last, first)), color)


def mirrored(right_half: Iterable[Point], color: str, angle: float = 0) -> Polygon:
    """A shape whose left half is like its right."""
    half = list(right_half)
    return Polygon(turned([*half, *((-x, y) for x, y in reversed(half))], angle), color)


def around(*shapes: Polygon) -> Art:
    """These shapes, with no more room than they need."""
    xs, ys = zip(*(point for shape in shapes for point in shape.points), strict=True)
    return Art(shapes, (min(xs) - 1, min(ys) - 1, max(xs) + 1, max(ys) + 1))


def flag(channels: Iterable[str]) -> Layer:
    box = (-46, -15, 46, 15)
    art = Art((rectangle(box, RED), Label("NO DATA", (0, 0), 18)), box)
    return Layer(art, needs=tuple(channels), is_flag=True)
