"""How a value from a sim is read. Sims give numbers as text too, so "0" must not count as true."""

from pitlink.contract.actions import Value

_WORDS = {"true": 1.0, "false": 0.0}


def number(value: Value) -> float:
    """Raises ValueError for text that is no number."""
    return _WORDS[value] if value in _WORDS else float(value)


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
