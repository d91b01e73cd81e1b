"""Chooses the marks of a dial's scale, and places their numbers so that each can be read."""

import itertools
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pitlink.drawing.art import Box, Label, Point, polar

_DEGREES_A_MARK = 24
_FEWEST_DEGREES_A_MARK = 16
_FEWEST_DEGREES_A_SPACE = 3
_LONGEST_NUMBER = 4
_NUMBERS_REACH = 79
_WIDEST_NUMBER, _WIDEST_CAPTION = 40, 76
_SIZES = 18, 15, 13, 11
# These are shares of a label's size, for which Pillow need not be loaded.
_HALF_A_CHARACTER, _HALF_A_HEIGHT = 0.29, 0.4
_GAP = 2


class Mark(NamedTuple):
    angle: float
    text: str


def _is_multiple(number: float, of: float) -> bool:
    return round(number / of) != 0 and abs(number / of - round(number / of)) < 1e-6


def _round_step(span: float, degrees: float) -> float:
    """The least round number that leaves room between the marks. On a full circle it goes into the
    span exactly if one does, so that the last space is like the others."""
    least = span * _DEGREES_A_MARK / degrees
    decade = 10.0 ** math.floor(math.log10(least))
    usual = next(it * decade for it in (1, 2, 5, 10) if it * decade >= least * 0.999)
    others = (it * decade for it in (1.5, 2.5, 3, 4, 6)) if degrees == 360 else ()
    return next((it for it in (usual, *others) if it >= least and _is_multiple(span, it)), usual)


def multiples(step: float, low: float, high: float) -> list[float]:
    counts = range(math.ceil(round(low / step, 6)), math.floor(round(high / step, 6)) + 1)
    return [min(high, max(low, it * step)) for it in counts]


def even_step(low: float, high: float, degrees: float) -> float:
    """However short the scale is, it gets three marks."""
    steps = (_round_step(high - low, degrees * 1.5**it) for it in itertools.count())
    return next(it for it in steps if len(multiples(it, low, high)) >= 3)


def uneven_marks(points: Sequence[Point]) -> list[float]:
    """Each stretch of the scale has a step of its own. Where two meet, the larger step wins."""
    offered = []
    for (low, first), (high, last) in itertools.pairwise(points):
        step, slope = _round_step(high - low, abs(last - first)), (last - first) / (high - low)
        offered += [(-step, it, first + (it - low) * slope) for it in multiples(step, low, high)]
    chosen: dict[float, float] = {}
    for _, reading, angle in sorted(offered):
        if all(abs(angle - it) >= _FEWEST_DEGREES_A_MARK for it in chosen.values()):
            chosen[reading] = angle
    return sorted(chosen)


def spaces(span: float, degrees: float) -> int:
    """Into how many the span between two marks divides, so that each is a round number."""
    roomy = (it for it in (4, 5, 3, 2, 7, 9) if degrees / it >= _FEWEST_DEGREES_A_SPACE)
    return next((it for it in roomy if f"{span / it:.3e}"[:5] in ("1.000", "2.000", "5.000")), 1)


def number(reading: float) -> str:
    """With no exponent, and none of a float's noise."""
    return f"{Decimal(f'{reading:z.12g}'):f}"


def divisor(readings: Sequence[float]) -> float:
    """A power of ten that makes long numbers short, such as 1000 for 25000. Otherwise it is 1."""

    def longest(by: float) -> int:
        return max((len(number(abs(it) / by)) for it in readings), default=0)

    if longest(1) <= _LONGEST_NUMBER:
        return 1
    for power in sorted(range(-9, 10), key=lambda it: (it % 3 != 0, -it)):
        by, most = 10.0**power, _LONGEST_NUMBER - (power % 3 != 0)
        if longest(by) <= most and all(it == 0 or _is_multiple(it, by) for it in readings):
            return by
    return 1


def _half_width(text: str, size: float) -> float:
    return min(_HALF_A_CHARACTER * size * len(text), _WIDEST_NUMBER / 2)


def box_of(label: Label) -> Box:
    (x, y), down = label.centre, _HALF_A_HEIGHT * label.size
    across = _half_width(label.text, label.size)
    return x - across, y - down, x + across, y + down


def _touch(one: Box, other: Box) -> bool:
    return all(one[it] < other[it + 2] + _GAP and other[it] < one[it + 2] + _GAP for it in (0, 1))


def _apart(marks: Sequence[Mark], size: float) -> Iterator[Label]:
    """Those that touch none before them."""
    taken: list[Box] = []
    for angle, text in marks:
        x, y = polar(1, angle)
        radius = _NUMBERS_REACH - abs(x) * _half_width(text, size) - abs(y) * 0.45 * size
        label = Label(text, polar(radius, angle), size, widest=_WIDEST_NUMBER)
        if not any(_touch(box_of(label), it) for it in taken):
            taken.append(box_of(label))
            yield label


def numbers(marks: Sequence[Mark], window: Box | None, *, are_even: bool) -> list[Label]:
    """Crowded numbers are made smaller, and after that some are left out. One that the window would
    cut is left out too, since the rest would pass for another number."""
    marks = [it for it in marks if it.text]
    if len(marks) > 1 and _is_multiple(marks[-1].angle - marks[0].angle, 360):
        marks.pop()  # On a full circle the last would fall on the first.
    longest = max((len(it.text) for it in marks), default=0)
    sizes = _SIZES[min(2, max(0, longest - 2)) :]
    for stride in range(1, 7 if are_even else 2):
        chosen = marks[::stride]
        layouts = [list(_apart(chosen, size)) for size in sizes]
        if whole := [it for it in layouts if len(it) == len(chosen)]:
            layouts = whole
            break
    seen = ([it for it in each if not (window and _touch(box_of(it), window))] for each in layouts)
    return max(seen, key=len)


def caption(label: Label, beside: Sequence[Label]) -> Label:
    """Words in the middle of a row, which are made small enough to lie between the numbers."""
    half, (_, above, _, below) = _WIDEST_CAPTION / 2, box_of(label)
    for left, top, right, bottom in map(box_of, beside):
        if top < below + _GAP and bottom > above - _GAP:
            half = min(half, max(left, -right) - 2 * _GAP)
    return label._replace(widest=2 * half)


def has_room(label: Label) -> bool:
    return label.widest >= min(2.2 * _HALF_A_CHARACTER * label.size * len(label.text), 60)
