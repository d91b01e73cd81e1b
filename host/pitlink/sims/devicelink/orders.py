"""Actions as the keys that carry them out."""

import math

from pitlink.contract.actions import Action, Hold, Pulse, Set, Step
from pitlink.sims.devicelink.keys import BY_SPELLING, Key, Kind
from pitlink.sims.devicelink.names import workable
from pitlink.sims.devicelink.packets import entry

MAX_STEPS = 100
_SELECT_ALL = entry(*BY_SPELLING["engines_select_all"].sets)


def order(action: Action) -> str:
    """Entries that must travel in one packet. Raises ValueError for what the key cannot take."""
    named = workable(action.target.name)
    entries = _entries(named.key, action)
    if named.index is None:
        return entries
    return entry(*BY_SPELLING[f"engine_{named.index + 1}_select"].sets) + entries + _SELECT_ALL


def bears_repeating(action: Action) -> bool:
    """Whether the action is harmless twice, and has no readback to show that it was lost."""
    if isinstance(action, Hold):
        return not action.down
    key = workable(action.target.name).key
    return action.target.readback is None and (key.kind is Kind.AXIS or key.name == "head_angles")


def _entries(key: Key, action: Action) -> str:
    match action:
        case Pulse():
            return entry(key.sets[0])
        case Hold(down=down):
            return entry(key.sets[0], int(down))
        case Step(count=count):
            return entry(key.sets[0 if count > 0 else -1]) * min(abs(count), MAX_STEPS)
        case Set(value=value):
            return _set(key, value if isinstance(value, tuple) else (value,))
    raise ValueError(f"IL-2 cannot {type(action).__name__.lower()} `{key.name}`.")


def _set(key: Key, values: tuple[float | str, ...]) -> str:
    numbers = [v for v in values if not isinstance(v, str) and abs(v) < math.inf]
    counts = {"head_angles": (3, 6), "gunner_aim": (3,)}.get(key.name)
    counts = counts or (tuple(range(1, 7)) if "mod" in key.traits else (1,))
    if len(numbers) != len(values) or len(numbers) not in counts:
        wanted = "a number" if 1 in counts else "three numbers, as in `value = [10, 0, 0]`"
        raise ValueError(f"`{key.name}` takes {wanted}. Mend its binding in the board file.")
    low, high = key.range or (-999_999, 999_999)
    numbers = [min(max(number, low), high) for number in numbers]
    if key.kind is Kind.CHOICE:
        return entry(key.sets[round((numbers[0] - low) / (high - low) * (len(key.sets) - 1))])
    if key.name == "gunner_aim":
        return entry(key.sets[0], *map(round, numbers))
    return entry(key.sets[0], *numbers)
