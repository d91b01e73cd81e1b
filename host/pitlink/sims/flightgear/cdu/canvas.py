"""Where a canvas's text and signs lie, and in what colour and size."""

import cmath
import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pitlink.sims.flightgear.cdu.page import CENTER, LEFT, RIGHT, Label
from pitlink.sims.flightgear.cdu.signs import Stroke, sign_of, strokes_of
from pitlink.sims.flightgear.cdu.tree import Branch

_INHERITED = "fill", "stroke", "font", "alignment", "character-size"
_DEFAULT_SIZE = 32
_SMALL_BELOW = 0.85
_ANCHORS = {"left": LEFT, "center": CENTER, "right": RIGHT}
_SHARE_ABOVE = {"top": 0.0, "center": 0.5, "bottom": 1.0}
_NAMED_COLORS = {"red": "#ff0000", "green": "#00ff00", "blue": "#0000ff", "black": "#000000"}
_AIRBUS_FONT, _AIRBUS_SIGNS = "honeywellmcdu", str.maketrans("_{}@|", "□←→Δ/")


class _Transform(NamedTuple):
    """Where it takes the two unit vectors and the origin. A point is x + yj."""

    across: complex = 1
    down: complex = 1j
    origin: complex = 0

    def __call__(self, point: complex) -> complex:
        return point.real * self.across + point.imag * self.down + self.origin

    def after(self, inner: "_Transform") -> "_Transform":
        across, down = (self(it) - self.origin for it in (inner.across, inner.down))
        return _Transform(across, down, self(inner.origin))


class _Element(NamedTuple):
    branch: Branch
    to_cells: _Transform
    style: Mapping[str, str]

    @property
    def height(self) -> float:
        """Of its characters, in rows."""
        size = float(self.style.get("character-size", _DEFAULT_SIZE))
        return size * abs(self.to_cells.down.imag)


def _transform(tf: Branch) -> _Transform:
    def given(name: str, *defaults: float) -> list[float]:
        return [float(tf.leaves.get(name, {}).get(at, it)) for at, it in enumerate(defaults)]

    if "m" in tf.leaves:
        a, b, c, d, e, f = given("m", 1, 0, 0, 1, 0, 0)
        return _Transform(complex(a, b), complex(c, d), complex(e, f))
    turn, (wide,) = cmath.rect(1, math.radians(*given("rot", 0))), given("s", 1)
    return _Transform(turn * wide, turn * 1j * given("s", 1, wide)[1], complex(*given("t", 0, 0)))


def _children(parent: _Element) -> Iterator[_Element]:
    for branch in parent.branch.branches:
        if branch.name != "tf":
            to_cells = parent.to_cells
            for tf in reversed(branch.named("tf")):
                to_cells = to_cells.after(_transform(tf))
            own = {name: word for name in _INHERITED if (word := branch.word(name).strip())}
            yield _Element(branch, to_cells, {**parent.style, **own})


def _color(css: str) -> str | None:
    """None for one that draws nothing."""
    if css.startswith("rgb"):
        red, green, blue, alpha, *_ = [*map(float, re.findall(r"\d*\.?\d+", css)), 1, 1, 1, 1]
        levels = bytes(min(255, int(it)) for it in (red, green, blue))
        return f"#{levels.hex()}" if alpha else None
    if re.fullmatch(r"#[0-9a-fA-F]{3}", css):
        return "#" + "".join(2 * digit for digit in css[1:])
    if re.fullmatch(r"#[0-9a-fA-F]{6}([0-9a-fA-F]{2})?", css):
        return None if css[7:] == "00" else css[:7]
    return None if css in ("none", "transparent") else _NAMED_COLORS.get(css, "#ffffff")


def _text_labels(it: _Element, full_height: float) -> Iterator[Label]:
    if not (color := _color(it.style.get("fill", ""))):
        return
    font, text = it.style.get("font", "").lower(), it.branch.word("text")
    lines = (text.translate(_AIRBUS_SIGNS) if _AIRBUS_FONT in font else text).split("\n")
    horizontal, _, vertical = it.style.get("alignment", "").partition("-")
    lines_above = _SHARE_ABOVE[vertical] * len(lines) if vertical in _SHARE_ABOVE else 1
    pitch = it.height / full_height if it.height < _SMALL_BELOW * full_height else 1
    at, is_small = it.to_cells.origin, pitch < 1 or "small" in font
    for number, line in enumerate(lines):
        row = math.floor(at.imag + (number + 0.5 - lines_above) * it.height)
        yield Label(line, row, at.real, _ANCHORS.get(horizontal, LEFT), color, is_small, pitch)


def _sign_labels(paths: list[_Element]) -> Iterator[Label]:
    """A path may be a whole sign, or one stroke of a sign that the paths of its group make."""
    signs: list[tuple[list[Stroke], str]] = []
    loose: list[Stroke] = []
    for it in paths:
        if not (color := _color(it.style.get("stroke", "none"))):
            continue
        drawn = strokes_of(it.branch.numbers("cmd"), it.branch.numbers("coord"))
        strokes = [(it.to_cells(start), it.to_cells(end)) for start, end in drawn]
        if len(strokes) > 2:
            signs.append((strokes, color))
        else:
            signs += [] if loose else [(loose, color)]
            loose += strokes
    for strokes, color in signs:
        if sign := sign_of(strokes):
            character, middle = sign
            yield Label(character, math.floor(middle.imag), middle.real, CENTER, color)


def labels_of_canvas(canvas: Branch, columns: int, rows: int) -> Iterator[Label]:
    """The whole canvas is taken to be the grid."""
    extent = canvas.numbers("view") or canvas.numbers("size")
    if len(extent) != 2 or min(extent) <= 0:
        raise ValueError("its canvas has no size")
    groups = [_Element(canvas, _Transform(columns / extent[0], 1j * rows / extent[1]), {})]
    texts: list[_Element] = []
    for group in groups:
        children = list(_children(group))
        groups += (it for it in children if it.branch.name == "group")
        texts += (it for it in children if it.branch.name == "text" and it.height)
        yield from _sign_labels([it for it in children if it.branch.name == "path"])
    # Large text is as high as a row, unless the page has none so high.
    full_height = min(1, max((it.height for it in texts), default=1))
    for text in texts:
        yield from _text_labels(text, full_height)
