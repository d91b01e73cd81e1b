"""Curves: a lever's travel to a sim's value, and a sim's value to a gauge's."""

import math
from collections.abc import Sequence

from pitlink.config.acts import Act
from pitlink.contract.actions import Target
from pitlink.contract.values import interpolate, number

# A detent catches the lever within this share of its whole range.
_DETENT_REACH = 0.03


def _lever_points(act: Act, target: Target) -> Sequence[tuple[float, float]]:
    if act.table:
        return act.table
    low, high = target.range or (0.0, 1.0)
    ends = (low if act.min is None else act.min, high if act.max is None else act.max)
    values = act.values or ends
    return [(place / (len(values) - 1), number(value)) for place, value in enumerate(values)]


def lever_value(act: Act, target: Target, travel: float) -> float:
    points = _lever_points(act, target)
    values = [value for _, value in points]
    if act.deadzone:
        off_centre = max(0.0, abs(travel - 0.5) - act.deadzone / 2) / (1 - act.deadzone)
        travel = 0.5 + math.copysign(off_centre, travel - 0.5)
    if act.curve != 1 and (act.deadzone or values[0] == -values[-1]):
        travel = 0.5 + math.copysign(abs(2 * travel - 1) ** act.curve / 2, travel - 0.5)
    elif act.curve != 1:
        travel **= act.curve
    value = interpolate(points, travel)
    nearest = min(act.detents, key=lambda detent: abs(detent - value), default=math.inf)
    if abs(nearest - value) <= _DETENT_REACH * (max(values) - min(values)):
        value = nearest
    factor, offset = act.units or (1, 0)
    return round(value * factor + offset, 6)
