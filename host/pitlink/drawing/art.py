"""Describes an instrument as layers of shapes, for a board's screen and the page alike.

An instrument has a radius of 100. Its centre is (0, 0), y runs down, and angles are in degrees
clockwise from the top."""

import math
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
        """What is too wide is never cut, since the rest would pass for the number."""
        text = "-" * self.digits if reading is None else f"{reading:z.{self.decimals}f}"
        return text.rjust(self.digits) if len(text) <= self.digits else "#" * self.digits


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
