"""What an action leaves in its targets, for whoever has to work that out in place of a sim."""

from collections.abc import Callable

from pitlink.contract.actions import Action, Adjust, Cycle, Set, Swap, Target, Toggle, Value
from pitlink.contract.values import agrees, number, truth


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
