"""How a value from a sim is read. Sims give numbers as text too, so "0" must not count as true."""

import bisect
import operator
import sys
from collections.abc import Sequence

from pitlink.contract.actions import Value

_WORDS = {"true": 1.0, "false": 0.0}
_LARGEST = sys.float_info.max
_X = operator.itemgetter(0)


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
    if after in (0, len(points)):
        return points[max(0, after - 1)][1]
    (x0, y0), (x1, y1) = points[after - 1], points[after]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
