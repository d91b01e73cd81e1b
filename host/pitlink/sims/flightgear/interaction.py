"""Works out from its bindings how a cockpit control is operated, and where its state shows."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from pitlink.contract.actions import Target, Value, Way
from pitlink.sims.flightgear import effects, opposites
from pitlink.sims.flightgear.animations import Args, CockpitControl, Gesture
from pitlink.sims.flightgear.dialect import SETTLE
from pitlink.sims.flightgear.effects import Effect
from pitlink.sims.flightgear.nasal import NOTCHED, Known
from pitlink.sims.flightgear.opposites import Pair

TRAVEL = 2.5
"""Seconds for something that Nasal moves, such as a door, to arrive."""
MOVES = ("property-adjust", "property-cycle")
NOTCH_TOLERANCE = 0.01
"""So that a third of the flaps can be written 0.33."""
_COMMON_FROM = 8
_LARGEST_FAMILY = 32
_MOST_COUNTED, _MOST_MEASURED = 12, 6
_TOGGLES = re.compile(r"toggle", re.IGNORECASE)


@dataclass(frozen=True)
class Slider:
    """How a knob or slider is put at a value, and what else happens when it moves."""

    moves: list[Args]
    """Its `property-adjust` bindings. Each may have a condition, and a property of its own."""
    rest: Gesture
    range: tuple[float, float] | None


@dataclass(frozen=True)
class Interaction:
    click: Gesture
    steps: tuple[Gesture, Gesture] | None
    """A positive step and a negative one: the wheel, two mouse buttons, or two objects."""
    slide: Slider | None
    toggles: bool
    readback: str | None
    settle: float
    tolerance: float = 1e-4
    direction: int = 0
    """1 if a positive step raises the readback, -1 if it lowers it, and 0 if that is unknown."""
    positions: tuple[Value, ...] = ()
    """As `Target.positions`."""
    partner: str | None = None
    """The other object, if it takes two to step both ways."""

    @property
    def ways(self) -> frozenset[Way]:
        has = {Way.STEP: self.steps, Way.SET: self.slide, Way.TOGGLE: self.toggles}
        return frozenset({Way.HOLD, Way.PULSE, *(way for way in has if has[way])})

    @property
    def repeat(self) -> float | None:
        """Seconds between a held button's repeats. A second flip would only undo the first."""
        swaps = any(it["command"] == "property-swap" for it in self.click.down)
        return None if self.toggles or swaps else self.click.interval

    def describe(self, declared: Target) -> Target:
        gestures = self.click, *(self.steps or ())
        return replace(
            declared,
            ways=self.ways,
            readback=self.readback,
            steps_rise=self.direction > 0,
            steps_fall=self.direction < 0,
            positions=self.positions,
            range=self.slide.range if self.slide else None,
            settle=self.settle,
            tolerance=self.tolerance,
            patience=8 * self.settle,
            bindings=str([it.down for each in gestures for it in (each, *each.fallbacks)]),
        )


class Cockpit:
    """All of an aircraft's controls, since some can be understood only beside the others."""

    def __init__(self, controls: Sequence[CockpitControl]) -> None:
        self._controls = controls
        self._effects: dict[int, Effect] = {}
        self._families: dict[str, dict[Hashable, list[tuple[str, Effect]]]] = {}

    def effect(self, gesture: Gesture) -> Effect:
        if id(gesture) not in self._effects:
            is_all_common = all(map(self._is_feedback, gesture.down))
            is_feedback = effects.is_sound if is_all_common else self._is_feedback
            self._effects[id(gesture)] = Effect(gesture, is_feedback)
        return self._effects[id(gesture)]

    def effects(self, gestures: dict[str, Gesture]) -> dict[str, Effect]:
        """Buttons that do the same share one effect, so that it is worked out once."""
        listed = list(gestures.values())
        return {name: self.effect(listed[listed.index(it)]) for name, it in gestures.items()}

    def interaction(
        self, control: CockpitControl, mouse: str | None = None, shift: bool = False
    ) -> Interaction:
        """Raises ValueError if the control does not answer to that button."""
        gestures = control.shifted if shift else control.gestures
        if not gestures:
            raise ValueError("it has no shifted action: take out `shift`")
        button = mouse or ("left" if "left" in gestures else next(iter(gestures)))
        if button not in gestures:
            raise ValueError(f"it does not answer to that `mouse`: use {' or '.join(gestures)}")
        by_button = self.effects(gestures)
        click, up, down = by_button[button], *map(by_button.get, ("wheel-up", "wheel-down"))
        if not (up and down and _turns(up, down, control.shown)):
            return self._clicked(
                control, click, list(dict.fromkeys(by_button.values())), mouse is None
            )
        if mouse and click.down not in (up.down, down.down):
            # The named button has a job of its own, as on a knob that is also pushed.
            others = [it for it in by_button.values() if it not in (up, down)]
            own = self._clicked(control, click, others, may_reverse=False)
            if own.toggles or own.steps:
                return own
        return _turned(control, click, up, down)

    @cached_property
    def _common(self) -> set[str]:
        """The bindings that many different controls run beside their own, to make a noise."""
        clicks = {
            frozenset(map(_identity, gesture.down))
            for control in self._controls
            for gesture in control.gestures.values()
        }
        uses = Counter(binding for click in clicks for binding in click)
        return {binding for binding, count in uses.items() if count >= _COMMON_FROM}

    def _is_feedback(self, binding: Args) -> bool:
        return effects.is_sound(binding) or _identity(binding) in self._common

    def _alike(self, control: CockpitControl, click: Effect) -> list[tuple[str, Effect]]:
        """The clicks on other objects of the same file that work the same thing."""
        if (file := _file_of(control)) not in self._families:
            families = self._families[file] = defaultdict(list)
            for other in (it for it in self._controls if _file_of(it) == file):
                for effect in dict.fromkeys(self.effects(other.gestures).values()):
                    families[opposites.family(effect)].append((other.name, effect))
        family = self._families[file].get(opposites.family(click), ())
        return [it for it in family if it[0] != control.name][:_LARGEST_FAMILY]

    def _clicked(
        self, control: CockpitControl, click: Effect, others: list[Effect], may_reverse: bool
    ) -> Interaction:
        path, ring = _ring(click, control.shown)
        if len(ring) == 2:
            ends = _listed(ring[::-1] if str(ring[1]).lower() == "off" else ring)
            return Interaction(
                click.gesture, None, None, True, path, _settle(click), positions=ends
            )
        pairs = (opposites.pair_of(click, it, control.shown) for it in others if it is not click)
        partner, pair = None, next(filter(None, pairs), None)
        if not pair:
            found = opposites.with_another_object(control.name, click, self._alike(control, click))
            partner, pair = found or (None, opposites.with_its_reverse(click))
        if pair:
            # A positive step is the mouse button that the board file names, or else the one that
            # raises the readback, so that a knob counts up when it is turned clockwise.
            stepped = _stepped(control, click, pair.rising() if may_reverse else pair)
            return replace(stepped, partner=partner)
        if ring:
            settle, notches = _settle(click), _notches(ring)
            return Interaction(click.gesture, None, None, False, path, settle, positions=notches)
        return _pressed(control, click)


def marked_positions(control: CockpitControl) -> tuple[Value, ...]:
    """Where a script hides a selector's positions, its animation may have an angle for each."""
    marks = control.marks
    is_counted = len(marks) > 2 and marks[0].is_integer() and set(_gaps(marks)) == {1}
    return _listed(marks) if is_counted else ()


def _file_of(control: CockpitControl) -> str:
    return control.name.partition("/")[0]


def _identity(binding: Args) -> str:
    return str([it for it in binding.items() if it[0] != "offset"])


def _ring(click: Effect, shown: str | None) -> tuple[str | None, list[Known]]:
    """The property that repeated clicks take round and round, with its values."""
    for path in opposites.likeliest_first(click, shown):
        if ring := effects.positions(path, click):
            return path, ring
    return None, []


def _turns(up: Effect, down: Effect, shown: str | None) -> bool:
    """Whether the wheel's two directions differ. Many switches flip whichever way it goes."""
    if opposites.pair_of(up, down, shown):
        return True
    is_alike = [*map(_identity, up.down)] == [*map(_identity, down.down)]
    path, ring = _ring(up, shown)
    if path and all(up.after(path, it) == down.after(path, it) for it in ring):
        return False
    return not is_alike or (up.down != down.down and not _TOGGLES.search(up.script))


def _turned(control: CockpitControl, click: Effect, up: Effect, down: Effect) -> Interaction:
    wheel = up.gesture, down.gesture
    pair = opposites.pair_of(up, down, control.shown) or Pair(up, down)
    stepped = _stepped(control, click, pair)
    (moves, extras), (moves_back, extras_back) = (_split_moves(gesture.down) for gesture in wheel)
    moved = list(dict.fromkeys(binding["property"] for binding in moves + moves_back))
    if not moved:
        if stepped.positions or pair.path in NOTCHED.values() or control.shown in (None, pair.path):
            return stepped
        return replace(stepped, readback=control.shown, direction=0, settle=2 * SETTLE)
    rest = replace(wheel[0], down=extras, times=1, is_pick=False, fallbacks=[])
    slide = _slide(moves, rest) if extras == extras_back else None
    if stepped.positions:
        return replace(stepped, slide=slide)
    # With Nasal of its own for each direction, the property only turns the picture of the knob.
    is_picture = _split_moves(up.down)[1] != _split_moves(down.down)[1]
    if is_picture or (len(moved) > 1 and not slide):
        return Interaction(click.gesture, wheel, None, False, None, 2 * SETTLE)
    return replace(stepped, slide=slide, readback=pair.path or moved[0], settle=SETTLE)


def _stepped(control: CockpitControl, click: Effect, pair: Pair) -> Interaction:
    steps, path = (pair.forward.gesture, pair.back.gesture), pair.path
    if not path:
        shown, reach = control.shown, NOTCH_TOLERANCE if marked_positions(control) else 1e-4
        return Interaction(click.gesture, steps, None, False, shown, 2 * SETTLE, reach)
    # Clicks can come no closer to a value than half of one.
    is_notched = pair.positions or path in NOTCHED.values()
    reach = NOTCH_TOLERANCE if is_notched else abs(pair.forward.step(path)) / 2
    return Interaction(
        click.gesture,
        steps,
        None,
        False,
        path,
        _settle(click),
        tolerance=max(1e-4, min(reach, NOTCH_TOLERANCE, _least_gap(pair.positions) / 2)),
        direction=pair.direction,
        positions=_notches(pair.positions),
    )


def _pressed(control: CockpitControl, click: Effect) -> Interaction:
    for path in click.written:
        if click.step(path):
            tolerance = NOTCH_TOLERANCE if path in NOTCHED.values() else 1e-4
            return Interaction(click.gesture, None, None, False, path, SETTLE, tolerance)
    # A function of the aircraft's hides the position, unless the object itself shows it.
    has_one_job = len({str([*map(_identity, it.down)]) for it in control.gestures.values()}) == 1
    starts_from_off = not control.marks or control.marks[0] <= 0
    shown = control.shown if has_one_job and starts_from_off and not click.up else None
    is_flipped = shown and control.is_hinged and click.script and not click.written
    if not (is_flipped or _TOGGLES.search(click.script)):
        return Interaction(click.gesture, None, None, False, None, 2 * SETTLE)
    ends = _listed([control.marks[0], control.marks[-1]]) if shown and control.marks[1:] else ()
    return Interaction(click.gesture, None, None, True, shown, TRAVEL, NOTCH_TOLERANCE, 0, ends)


def _settle(click: Effect) -> float:
    glides = any(it["command"] == "property-interpolate" for it in click.down)
    return TRAVEL if glides or "interpolate" in click.script else SETTLE


def _gaps(values: Sequence[Known]) -> list[float]:
    numbers = sorted(it for it in values if isinstance(it, float))
    return [round(high - low, 6) for low, high in pairwise(numbers)]


def _least_gap(values: Sequence[Known]) -> float:
    return min(_gaps(values), default=1.0)


def _notches(values: list[Known]) -> tuple[Value, ...]:
    """A dimmer's many even steps are no positions: any value between them is as good."""
    gaps = set(_gaps(values)[1:-1])
    is_even = effects.order_of(values) and len(gaps) <= 1
    is_many = len(values) > (_MOST_COUNTED if gaps == {1} else _MOST_MEASURED)
    return () if is_even and is_many else _listed(values)


def _listed(values: Sequence[Known]) -> tuple[Value, ...]:
    values = values[::-1] if effects.order_of(values) < 0 else values
    return tuple(int(it) if isinstance(it, float) and it.is_integer() else it for it in values)


def _slide(moves: list[Args], rest: Gesture) -> Slider | None:
    """A lever can give one value to several bindings if they all run alike over one range."""
    if any(move["command"] != "property-adjust" or "mask" in move for move in moves):
        return None
    ranges = {_range(move) for move in moves}
    if len(ranges) != 1 or len({effects.adjust_amount(move) > 0 for move in moves}) != 1:
        return None
    span = ranges.pop()
    # Properties without limits may be of quite different kinds.
    if span is None and len({move["property"] for move in moves}) > 1:
        return None
    return Slider(moves, rest, span)


def _split_moves(bindings: list[Args]) -> tuple[list[Args], list[Args]]:
    """The bindings that step a property, and then the others, with their direction removed."""
    moves = [each for each in bindings if each["command"] in MOVES and "property" in each]
    return moves, [each | {"offset": 0} for each in bindings if each not in moves]


def _range(move: Args) -> tuple[float, float] | None:
    low, high = (effects.number_in(move, end) for end in ("min", "max"))
    return None if low is None or high is None else (low, high)
