"""What a click does to properties, found by following its bindings on paper as the sim would."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from pitlink.sims.flightgear import nasal
from pitlink.sims.flightgear.animations import Args, Gesture
from pitlink.sims.flightgear.conditions import as_number
from pitlink.sims.flightgear.nasal import Known, Properties, calculate, known

MAX_POSITIONS = 24
_MOST_STARTS = 12
_SOUND_PATH = re.compile(r"(sound|click|sfx)(?!.*(volume|mute|enabled))", re.IGNORECASE)
_SOUND_CALL = re.compile(
    r"""[\w.]{0,80}(click|sound)\w{0,40} ?\([^()]*\)"""
    r"""|setprop ?\( ?["'][^"']{0,80}(click|sound)[^"']{0,80}["'] ?,[^()]*\)""",
    re.IGNORECASE,
)
_COMPARISONS = {
    "equals": "==",
    "not-equals": "!=",
    "less-than": "<",
    "less-than-equals": "<=",
    "greater-than": ">",
    "greater-than-equals": ">=",
}
# A panel has no keyboard, so a binding that asks for a modifier key never runs.
KEYS_UP = {f"/devices/status/keyboard/{key}": 0.0 for key in ("shift", "ctrl", "alt")}


def number_in(binding: Args, key: str, default: float | None = None) -> float | None:
    """As the sim reads a number, which ignores whatever follows it."""
    if key not in binding:
        return default
    return as_number(known(str(binding[key])))


def without_sounds(script: str) -> str:
    return _SOUND_CALL.sub("", script).strip("; \t\r\n")


def is_sound(binding: Args) -> bool:
    if binding["command"] == "nasal":
        return not without_sounds(str(binding.get("script", "")))
    is_named = binding["command"] == "play-audio-sample"
    return is_named or bool(_SOUND_PATH.search(str(binding.get("property", ""))))


def adjust_amount(binding: Args) -> float:
    """How far a `property-adjust` goes. A knob gives the `offset`, which a `step` overrules."""
    if "step" in binding:
        return number_in(binding, "step") or 0
    return (number_in(binding, "factor", 1) or 0) * (number_in(binding, "offset") or 0)


def values_in(binding: Args) -> list[Known]:
    return [known(str(it)) for key, it in binding.items() if key.split("[")[0] == "value"]


def properties_in(args: Args) -> Iterator[str]:
    """All that a binding or a condition names, at any depth."""
    for key, value in args.items():
        if isinstance(value, dict):
            yield from properties_in(value)
        elif key.split("[")[0] == "property":
            yield value


class Effect:
    """One click of one mouse button: its press, and then its release."""

    def __init__(self, gesture: Gesture, is_feedback: Callable[[Args], bool] = is_sound) -> None:
        def real(bindings: list[Args]) -> list[Args]:
            return [it for it in bindings if not is_feedback(it)]

        self.gesture = gesture
        self._choices = [
            (it.condition, real(it.down), real(it.up)) for it in (gesture, *gesture.fallbacks)
        ]
        self.down = [binding for _, down, _ in self._choices for binding in down]
        self.up = [binding for _, _, up in self._choices for binding in up]
        self._steps: dict[str, float] = {}
        self._results: dict[tuple[str, Known], Known | None] = {}

    @cached_property
    def written(self) -> list[str]:
        """The properties that it is seen to write. A function that it calls may write more."""
        return _written(self.down + self.up)

    @cached_property
    def put_back(self) -> list[str]:
        """What the press writes and the release writes again, as it does to a button's cap."""
        released = _written(self.up)
        return [it for it in _written(self.down) if it in released]

    @cached_property
    def script(self) -> str:
        scripts = (without_sounds(str(it.get("script", ""))) for it in self.down)
        return ";".join(filter(None, scripts))

    def after(self, path: str, value: Known) -> Known | None:
        """What a property holds after the click, if all that the click depends on allows it."""
        if (path, value) not in self._results:
            properties = Properties({**KEYS_UP, path: value}, path)
            for condition, down, up in self._choices:
                if _holds(condition, properties) is False:
                    continue
                enabled = _any(_holds(it.get("condition"), properties) for it in down)
                if enabled is not False:
                    _fire(down, properties)
                    _fire(up, properties)
                    if properties.writes or (enabled and not condition):
                        break
            self._results[path, value] = properties.at_rest(path)
        return self._results[path, value]

    def starts(self, path: str) -> list[Known]:
        """Values that a property is likely to hold, the likeliest first."""
        found: list[Known | None] = []
        for binding in self.down:
            if binding.get("property") == path:
                found += [*values_in(binding), number_in(binding, "min"), number_in(binding, "max")]
        if len(set(found) - {None}) < 2:
            found.append(0.0)
        for word in nasal.tokens(self.script):
            if word[0].isdigit() or (word[0] in "\"'" and "/" not in word):
                found.append(known(word.strip("\"'")))
        return [it for it in dict.fromkeys(found) if it is not None][:_MOST_STARTS]

    def step(self, path: str) -> float:
        """By how much it moves a property, away from any limit. 0 if there is no such amount."""
        if path not in self._steps:
            ends = sorted(it for it in self.starts(path) if isinstance(it, float)) or [0.0]
            inside = [a + (b - a) * part for a, b in pairwise(ends) for part in (0.2, 0.45, 0.7)]
            outside = [it for far in (2, 3, 1000, 1001) for it in (ends[0] - far, ends[-1] + far)]
            self._steps[path] = self._usual_move(path, ends + inside) or self._usual_move(
                path, ends + outside
            )
        return self._steps[path]

    def _usual_move(self, path: str, samples: list[float]) -> float:
        moves = (calculate("-", self.after(path, it), it) for it in samples)
        amounts = Counter(round(it, 7) for it in moves if isinstance(it, float) and it)
        amount, count = max(amounts.items(), key=lambda it: (it[1], -abs(it[0])), default=(0, 0))
        return amount if count > 1 else 0


def positions(path: str, forward: Effect, back: Effect | None = None) -> list[Known]:
    """The values through which `forward` takes a property, if they are few.

    `back` has to retrace every step. Without it, `forward` has to come round to where it began."""
    for start in forward.starts(path):
        walked = _walk(back or forward, path, start)
        if len(walked) > MAX_POSITIONS:
            break
        found = _walk(forward, path, walked[-1]) if walked else []
        if not 2 <= len(found) <= MAX_POSITIONS:
            continue
        if goes_round(path, forward, found):
            found = _from_its_first(found, forward.starts(path))
        elif not back:
            continue
        if not back or all(_same(back.after(path, it), before) for before, it in pairwise(found)):
            return found
    return []


def goes_round(path: str, forward: Effect, found: Sequence[Known]) -> bool:
    return _same(forward.after(path, found[-1]), found[0])


def order_of(values: Sequence[Known]) -> int:
    """1 if they are rising numbers, -1 if they are falling ones, and otherwise 0."""
    signs = {calculate("<", one, other) for one, other in pairwise(values)}
    return 1 if signs == {1} else -1 if signs == {0} else 0


def _same(one: Known | None, other: Known) -> bool:
    """Three steps of 0.333 come to the same notch as 1."""
    if isinstance(one, float) and isinstance(other, float):
        return abs(one - other) < 0.004
    return one == other


def _walk(effect: Effect, path: str, start: Known) -> list[Known]:
    """The values up to the first repeat, or until there are too many. Empty if one is unknown."""
    seen = [start]
    while len(seen) <= MAX_POSITIONS:
        if (value := effect.after(path, seen[-1])) is None:
            return []
        if any(_same(value, it) for it in seen):
            break
        seen.append(round(value, 9) if isinstance(value, float) else value)
    return seen


def _from_its_first(ring: list[Known], listed: list[Known]) -> list[Known]:
    """A switch that goes round still has two ends: its extremes, or else as they are listed."""
    turns = [ring[at:] + ring[:at] for at in range(len(ring))]
    turns.sort(key=lambda it: listed.index(it[0]) if it[0] in listed else len(listed))
    return next(filter(order_of, turns), turns[0])


def _written(bindings: Sequence[Args]) -> list[str]:
    properties = Properties()
    for binding in bindings:
        _command(binding, properties)
    return [it for it in properties.written if not _SOUND_PATH.search(it)]


def _fire(bindings: Sequence[Args], properties: Properties) -> None:
    """Conditions that cannot be judged may exclude each other, so only one of them is believed."""
    believed = None
    for binding in bindings:
        condition, writes = binding.get("condition"), properties.writes
        holds = _holds(condition, properties)
        if holds or (holds is None and believed in (None, condition)):
            before = properties.at_rest(properties.watched or "")
            _command(binding, properties)
            changed = properties.at_rest(properties.watched or "") != before
            steps = binding["command"] != "property-assign"
            if holds is None and properties.writes > writes and (changed or not steps):
                believed = condition


def _command(binding: Args, properties: Properties) -> None:
    name, path, other = binding["command"], binding.get("property"), binding.get("property[1]")
    if name == "nasal":
        properties.values[f"{nasal.ARGUMENTS}/offset"] = number_in(binding, "offset")
        nasal.run(str(binding.get("script", "")), properties)
    if not (isinstance(path, str) and name.startswith("property-")):
        return
    present, values = properties.values.get(path), values_in(binding)
    theirs = properties.values.get(other) if isinstance(other, str) else None
    result: Known | None = None
    match name.removeprefix("property-"):
        case "toggle":
            result = calculate("==", present, 0.0)
        case "interpolate":
            return properties.glide(path, values[-1] if values else theirs)
        case "assign":
            result = values[-1] if values else theirs
        case "adjust" if isinstance(present, float):
            result = _adjusted(present, binding)
        case "cycle" if values and present is not None:
            result = _cycled(present, values, binding)
        case "swap" if isinstance(other, str):
            properties.write(path, result := theirs)
            properties.write(other, present)
    properties.write(path, result)


def _adjusted(value: float, binding: Args) -> float:
    fraction, whole = math.modf(value)
    kept = {"integer": fraction, "decimal": whole}.get(str(binding.get("mask")), 0.0)
    value += adjust_amount(binding) - kept
    low, high = number_in(binding, "min"), number_in(binding, "max")
    if low is not None and high is not None and low < high and number_in(binding, "wrap"):
        return kept + low + round(value - low, 9) % (high - low)
    if low is not None and value < low:
        return kept + low
    return kept + (value if high is None else min(value, high))


def _cycled(present: Known, values: list[Known], binding: Args) -> Known:
    if present not in values:
        return values[0]
    place = values.index(present) + int(number_in(binding, "offset", 1) or 0)
    if number_in(binding, "wrap", 1):
        return values[place % len(values)]
    return values[min(max(place, 0), len(values) - 1)]


def _any(results: Iterable[bool | None]) -> bool | None:
    found = set(results)
    return True if True in found else None if None in found else False


def _not(result: bool | None) -> bool | None:
    return None if result is None else not result


def _holds(condition: object, properties: Properties) -> bool | None:
    """None if it depends on something that is not known."""
    parts = condition.items() if isinstance(condition, dict) else ()
    return _not(_any(_not(_test(name, part, properties)) for name, part in parts))


def _test(key: str, part: Args | str, properties: Properties) -> bool | None:
    name, values = key.split("[")[0], properties.values
    result: Known | None = None
    if not isinstance(part, dict):
        result = values.get(part) if name == "property" else None
    elif name == "and":
        return _holds(part, properties)
    elif name == "or":
        return _any(_test(*each, properties) for each in part.items())
    elif name == "not":
        return _not(_test(*next(iter(part.items())), properties))
    elif name in _COMPARISONS:
        sides = [values.get(str(it)) for key, it in part.items() if key.startswith("property")]
        if len(sides := [*sides, *values_in(part)]) == 2:
            result = calculate(_COMPARISONS[name], *sides)
    return None if result is None else bool(result)
