"""Which two clicks undo each other, whether they are on one object or on two."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import lru_cache

from pitlink.sims.flightgear import effects, nasal
from pitlink.sims.flightgear.animations import Args
from pitlink.sims.flightgear.effects import Effect
from pitlink.sims.flightgear.nasal import Known

_MOST_PROPERTIES = 8
_UP = r"\+|up|in(c|cr|crease|crement)|next|cw|plus|more|higher|raise|fwd|forward"
_DOWN = r"-|down|dn|de(c|cr|crease|crement)|prev|previous|ccw|minus|less|lower|aft|back|backward"
# Two objects with these words are more often a pair of doors or engines than one knob.
_TURNED = re.compile(r"(knob|turn|rot|dial|tune|twist)\w{0,12}(left|right)", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\d.]*\d|[-+]")


@dataclass(frozen=True)
class Pair:
    forward: Effect
    back: Effect
    path: str | None = None
    """The property that they move in opposite ways, if one is seen."""
    direction: int = 0
    """1 if `forward` raises it, -1 if that lowers it, and 0 if its values are in no order.
    Without a property, it is what the words of their scripts suggest."""
    positions: list[Known] = field(default_factory=list)
    """Its values in the order of `forward`, if they are few."""

    def rising(self) -> "Pair":
        if self.direction >= 0:
            return self
        return Pair(self.back, self.forward, self.path, 1, self.positions[::-1])


def likeliest_first(effect: Effect, shown: str | None) -> list[str]:
    """The properties that might hold a control's position."""
    return sorted(effect.written, key=lambda it: it != shown)[:_MOST_PROPERTIES]


def pair_of(forward: Effect, back: Effect, shown: str | None = None) -> Pair | None:
    """None unless they are opposites."""
    paths = (it for it in likeliest_first(forward, shown) if it in back.written)
    pairs = filter(None, (_pair_on(it, forward, back) for it in paths))
    if pair := next(pairs, None):
        if len(pair.positions) != 2 or pair.path == shown:
            return pair
        # Two values may be only a side effect, such as the power that comes on with the volume.
        return next((it for it in pairs if len(it.positions) != 2), pair)
    (one, up), (other, down) = (_without_direction(it.script) for it in (forward, back))
    return (
        Pair(forward, back, None, 1 if up > down else -1) if one == other and up != down else None
    )


def _pair_on(path: str, forward: Effect, back: Effect) -> Pair | None:
    if not (found := effects.positions(path, forward, back)):
        step = forward.step(path)
        return (
            Pair(forward, back, path, 1 if step > 0 else -1) if step * back.step(path) < 0 else None
        )
    flips = effects.goes_round(path, forward, found) or effects.goes_round(path, back, found[::-1])
    if len(found) == 2 and flips:
        return None
    return Pair(forward, back, path, effects.order_of(found), found)


def family(effect: Effect) -> Hashable:
    """What the two objects of one knob have in common."""
    return frozenset(effect.written) or _without_direction(effect.script)[0]


@lru_cache(maxsize=4096)
def _without_direction(script: str) -> tuple[tuple[str, ...], int]:
    """The words that `turn(1)` and `turn(-1)`, or `up()` and `down()`, share, and
    a number that is greater for the first of each."""
    words = [it.lower() for it in _WORD.findall(" ".join(nasal.tokens(script)))]
    ups, downs = _UP, _DOWN
    if _TURNED.search(script):
        ups, downs = f"{ups}|right", f"{downs}|left"
    signs = [bool(re.fullmatch(ups, it)) - bool(re.fullmatch(downs, it)) for it in words]
    return tuple(word for word, sign in zip(words, signs, strict=True) if not sign), sum(signs)


def with_another_object(
    name: str, click: Effect, alike: Sequence[tuple[str, Effect]]
) -> tuple[str, Pair] | None:
    """Of several opposites, the best takes steps of the same size and has the nearest name."""
    pairs = [(other, pair) for other, effect in alike if (pair := pair_of(click, effect))]
    # Keys that each choose one of three or more values are no two halves of a switch.
    if len({str(it.down) for it in (click, *(effect for _, effect in alike))}) > 2:
        pairs = [it for it in pairs if len(it[1].positions) != 2]

    def likeness(found: tuple[str, Pair]) -> tuple[bool, float]:
        other, pair = found
        is_even = not pair.path or click.step(pair.path) == -pair.back.step(pair.path)
        return is_even, SequenceMatcher(None, name, other).ratio()

    return max(pairs, key=likeness, default=None)


def with_its_reverse(click: Effect) -> Pair | None:
    """A control that only goes round is given a way back, so that it need pass no other position.

    That is done only if its bindings do nothing that a step back could leave wrong."""
    gesture, moves = click.gesture, [it for it in click.down if _goes_round(it)]
    rest = [it for it in click.down if it not in moves]
    if not moves or gesture.fallbacks or any(it["command"] != "property-assign" for it in rest):
        return None
    down = [_reversed(it) if it in moves else it for it in gesture.down]
    return pair_of(click, Effect(replace(gesture, down=down)))


def _goes_round(binding: Args) -> bool:
    if binding["command"] == "property-adjust":
        return bool(effects.number_in(binding, "wrap")) and "min" in binding and "max" in binding
    return binding["command"] == "property-cycle" and bool(effects.number_in(binding, "wrap", 1))


def _reversed(binding: Args) -> Args:
    if binding["command"] == "property-adjust":
        return binding | {"step": -effects.adjust_amount(binding)}
    return binding | {"offset": -int(effects.number_in(binding, "offset", 1) or 0)}
