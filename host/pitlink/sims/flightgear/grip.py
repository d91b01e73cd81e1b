"""A cockpit control as wiring holds it: the ways it can be worked, and where its state shows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pitlink.contract.actions import Target, Way
from pitlink.sims.flightgear.animations import Args, Control, Gesture, aircraft_path
from pitlink.sims.flightgear.replies import guess_type
from pitlink.sims.flightgear.targets import SETTLE, is_safe_to_sync, means_gear_down

TRAVEL = 2.5
"""Seconds for something that Nasal moves, such as a door, to arrive."""
_MOVES = ("property-adjust", "property-cycle")
_PATH = r"""["']([A-Za-z_/][\w./\[\]-]{0,200})["']"""
_NASAL_WRITE = re.compile(rf"setprop\s*\(\s*{_PATH}\s*,", re.ASCII)
_NASAL_FLIP = re.compile(rf"""{_NASAL_WRITE.pattern}\s*(?:!|1\s*-)\s*getprop\s*\(\s*["']\1["']""")
# Functions of FlightGear's own library that many aircraft call, and what each one moves.
_LIBRARY = {
    "controls.flapsDown(": "/controls/flight/flaps",
    "controls.gearDown(": "/controls/gear/gear-down",
    "controls.gearToggle(": "/controls/gear/gear-down",
    "controls.stepSlats(": "/controls/flight/slats",
    "controls.stepSpoilers(": "/controls/flight/spoilers",
}
NOTCH_TOLERANCE = 0.01
"""So that a third of the flaps can be written 0.33."""


@dataclass(frozen=True)
class Slide:
    """The one property that a knob or slider moves, and what else happens when it does."""

    move: Args
    rest: Gesture
    range: tuple[float, float] | None


@dataclass(frozen=True)
class Grip:
    click: Gesture
    wheel: tuple[Gesture, Gesture] | None
    """Up, and down."""
    slide: Slide | None
    toggles: bool
    readback: str | None
    settle: float
    tolerance: float = 1e-4

    @property
    def ways(self) -> frozenset[Way]:
        has = {Way.STEP: self.wheel, Way.SET: self.slide, Way.TOGGLE: self.toggles}
        return frozenset({Way.HOLD, Way.PULSE, *(way for way in has if has[way])})

    def describe(self, declared: Target) -> Target:
        return replace(
            declared,
            ways=self.ways,
            readback=self.readback,
            range=self.slide.range if self.slide else None,
            settle=self.settle,
            tolerance=self.tolerance,
            patience=8 * self.settle,
            is_gear=means_gear_down(self.readback or ""),
            syncs=is_safe_to_sync(self.readback, f"{declared.name} {self.click.down}"),
        )


def grip_on(control: Control, mouse: str | None = None, shift: bool = False) -> Grip:
    """Raises ValueError if the control does not answer to that button."""
    gestures = control.shifted if shift else control.gestures
    if not gestures:
        raise ValueError("it has no shifted action: take out `shift`")
    button = mouse or ("left" if "left" in gestures else next(iter(gestures)))
    if button not in gestures:
        raise ValueError(f"it does not answer to that `mouse`: use {' or '.join(gestures)}")
    click = gestures[button]
    if "wheel-up" in gestures and "wheel-down" in gestures:
        return _turned(control, click, (gestures["wheel-up"], gestures["wheel-down"]))
    return _pressed(click)


def properties_changed(control: Control) -> list[str]:
    """As far as its bindings tell: Nasal may change more."""
    paths: list[str] = []
    for gesture in control.gestures.values():
        for binding in gesture.down + gesture.up:
            keys = ["property", *["property[1]"] * (binding["command"] == "property-swap")]
            if binding["command"].startswith("property-"):
                paths += [binding[key] for key in keys if key in binding]
            paths += _paths_in(binding, _NASAL_WRITE) + _moved_by_library([binding])
    return list(dict.fromkeys(paths))


def _turned(control: Control, click: Gesture, wheel: tuple[Gesture, Gesture]) -> Grip:
    (moves, extras), (moves_back, extras_back) = (_sorted(gesture.down) for gesture in wheel)
    moved = {binding["property"] for binding in moves + moves_back}
    if not moved and (known := _moved_by_library(extras)):
        return Grip(click, wheel, None, False, known[0], SETTLE, NOTCH_TOLERANCE)
    if not moved:
        return Grip(click, wheel, None, False, control.shown, 2 * SETTLE)
    # With Nasal of its own for each direction, the property only turns the picture of the knob.
    if len(moved) > 1 or extras != extras_back:
        return Grip(click, wheel, None, False, None, 2 * SETTLE)
    slide = None
    if len(moves) == 1 and moves[0]["command"] == "property-adjust" and "mask" not in moves[0]:
        slide = Slide(moves[0], replace(wheel[0], down=extras, times=1), _range(moves[0]))
    # Clicks can come no closer to a value than half of one.
    move = (moves or moves_back)[0]
    step = guess_type(str(move.get("step", move.get("factor"))))
    tolerance = 1e-4 if isinstance(step, str) else max(1e-4, min(abs(step) / 2, NOTCH_TOLERANCE))
    return Grip(click, wheel, slide, False, moved.pop(), SETTLE, tolerance)


def _moved_by_library(bindings: Sequence[Args]) -> list[str]:
    scripts = " ".join(str(binding.get("script")) for binding in bindings)
    return [path for call, path in _LIBRARY.items() if call in scripts]


def _sorted(bindings: list[Args]) -> tuple[list[Args], list[Args]]:
    """Those that move a property by a step, and the others with no direction."""
    moves = [each for each in bindings if each["command"] in _MOVES and "property" in each]
    return moves, [each | {"offset": 0} for each in bindings if each not in moves]


def _range(move: Args) -> tuple[float, float] | None:
    low, high = (guess_type(str(move.get(end))) for end in ("min", "max"))
    return None if isinstance(low, str) or isinstance(high, str) else (float(low), float(high))


def _pressed(click: Gesture) -> Grip:
    # What flips on the way down and back on the way up only shows that the button is pressed.
    flipped = [path for path in _flipped(click.down) if path not in _flipped(click.up)]
    if flipped and not click.up:
        return Grip(click, None, None, True, flipped[0], SETTLE)
    if moves := _sorted(click.down)[0]:
        return Grip(click, None, None, False, moves[0]["property"], SETTLE)
    if known := _moved_by_library(click.down):
        return Grip(click, None, None, False, known[0], SETTLE, NOTCH_TOLERANCE)
    travels = any("toggle(" in str(binding.get("script")) for binding in click.down)
    return Grip(click, None, None, travels, None, TRAVEL if travels else 2 * SETTLE)


def _flipped(bindings: Sequence[Args]) -> list[str]:
    paths = []
    for binding in bindings:
        two_values = "value[1]" in binding and "value[2]" not in binding
        name = binding["command"]
        if "property" in binding and (
            name == "property-toggle" or (name == "property-cycle" and two_values)
        ):
            paths.append(binding["property"])
        paths += _paths_in(binding, _NASAL_FLIP)
    return paths


def _paths_in(binding: Args, pattern: re.Pattern[str]) -> list[str]:
    paths = []
    for text in pattern.findall(str(binding.get("script", ""))):
        with suppress(ValueError):
            paths.append(aircraft_path(text))
    return paths
