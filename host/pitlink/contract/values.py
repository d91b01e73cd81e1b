"""Arithmetic on a sim's values, and what an action leaves in its target.

Sims give numbers as text too, so "0" must not count as true.
"""

import bisect
import operator
import sys
from collections.abc import Callable, Sequence

from pitlink.contract.actions import Action, Adjust, Cycle, Set, Swap, Target, Toggle, Value

_WORDS = {"true": 1.0, "false": 0.0}
_LARGEST = sys.float_info.max
_X = operator.itemgetter(0)


class Labelled(int):
    """A position that has a name, by which a formula may compare it too."""

    label: str

    def __new__(cls, position: int, label: str) -> "Labelled":
        labelled = super().__new__(cls, position)
        labelled.label = label
        return labelled


def equal(one: Value, other: Value) -> bool:
    """What `==` means in a formula."""
    for position, text in ((one, other), (other, one)):
        if isinstance(position, Labelled) and isinstance(text, str):
            return position.label == text
    return agrees(one, other)


def number(value: Value) -> float:
    """Raises ValueError for text that is no number, and for what is not finite."""
    if isinstance(value, str):
        value = _WORDS[value] if value in _WORDS else float(value)
    if not -_LARGEST <= value <= _LARGEST:
        raise ValueError("not a finite number")
    return float(value)


def truth(value: Value | None) -> bool:
    if not isinstance(value, str):
        return bool(value)
    try:
        return number(value) != 0
    except ValueError:
        return value != ""


def agrees(one: Value, other: Value, tolerance: float = 0.0) -> bool:
    try:
        return abs(number(one) - number(other)) <= tolerance
    except ValueError:
        return one == other


def interpolate(points: Sequence[tuple[float, float]], x: float) -> float:
    """Flat beyond both ends."""
    after = bisect.bisect_right(points, x, key=_X)
    if not 0 < after < len(points):
        return points[max(0, after - 1)][1]
    (x0, y0), (x1, y1) = points[after - 1], points[after]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def bounded(value: float, low: float | None, high: float | None, wrap: bool) -> float:
    # Rounding keeps a thousand steps of 0.1 from drifting, and 359.9999999 from escaping the wrap.
    if wrap and low is not None and high is not None and low < high:
        return round(low + round(value - low, 9) % (high - low), 9)
    value = value if low is None else max(low, value)
    return round(value if high is None else min(high, value), 9)


def outcome(action: Action, held: Callable[[Target], Value | None]) -> list[Set]:
    """Empty if the action sets no value, or needs one that is not known."""
    if isinstance(action, Set):
        return [action]
    target, present = action.target, held(action.target)
    if present is None:
        return []
    match action:
        case Toggle() if target.range:
            low, high = target.range
            return [Set(target, high if agrees(present, low, (high - low) / 2) else low)]
        case Toggle():
            return [Set(target, not truth(present))]
        case Cycle(values=values):
            places = (at for at, it in enumerate(values) if agrees(it, present, target.tolerance))
            return [Set(target, values[(next(places, -1) + 1) % len(values)])]
        case Swap(other=other) if (theirs := held(other)) is not None:
            return [Set(target, theirs), Set(other, present)]
        case Adjust():
            try:
                moved = number(present) + action.amount
            except ValueError:
                return []
            return [Set(target, bounded(moved, action.min, action.max, action.wrap))]
    return []
