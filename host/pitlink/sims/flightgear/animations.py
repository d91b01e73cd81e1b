"""What the mouse does on each clickable part of a model."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pitlink.sims.flightgear.messages import NAMES_A_PROPERTY, command
from pitlink.sims.flightgear.paths import join_step, normal_path
from pitlink.sims.flightgear.property_list import Budget, Prop
from pitlink.sims.flightgear.replies import guess_type

Args = dict[str, Any]
"""A binding or a condition, as the arguments of a command."""

MOUSE_BUTTONS = {"0": "left", "1": "middle", "2": "right", "3": "wheel-up", "4": "wheel-down"}
MAX_SHIFT_REPEAT = 100
MAX_FALLBACKS = 16
_MOST_PARTS_OF_A_SWITCH = 6
_PLACEHOLDER = re.compile(r":? ?%[-+ 0-9.]{0,8}[dfis](%%)?")


@dataclass(frozen=True)
class Gesture:
    """What one mouse button does."""

    down: list[Args]
    up: list[Args]
    interval: float | None
    """Seconds between repeats while the button is held, or None if it does not repeat."""
    condition: Args
    times: int = 1
    """How often one click runs `down`."""
    is_pick: bool = False
    """A pick passes a click on unless the condition of one of its bindings holds."""
    fallbacks: "list[Gesture]" = field(default_factory=list)
    """The other actions on the same button. The first one that takes the click gets it."""

    @property
    def may_pass(self) -> bool:
        return bool(self.condition) or (self.is_pick and all("condition" in it for it in self.down))


@dataclass
class CockpitControl:
    names: list[str]
    """FILE/OBJECT, for each object that the animation names."""
    kind: str
    tooltip: str
    shown: str | None
    """The property that moves the object."""
    gestures: dict[str, Gesture] = field(default_factory=dict)
    shifted: dict[str, Gesture] = field(default_factory=dict)
    marks: list[float] = field(default_factory=list)
    """The values of `shown` that its animations' tables list, from the lowest."""
    is_hinged: bool = False
    """`shown` turns the object, as it does a switch, and does not just push it in."""

    @property
    def name(self) -> str:
        return self.names[0]


def controls_of(file: str, model: Prop, budget: Budget) -> list[CockpitControl]:
    """An object answers to every animation that names it. Objects that answer alike are one."""
    animations: list[CockpitControl] = []
    named_in: dict[str, list[int]] = defaultdict(list)
    moved_by: dict[str, list[tuple[str, Prop]]] = defaultdict(list)
    for animation in model.each("animation"):
        objects = (it.value.strip() for it in animation.each("object-name"))
        names = list(dict.fromkeys(f"{file}/{it}" for it in objects if it))
        # An animation with a malformed path is left out, since it would freeze the sim.
        with suppress(ValueError):
            if animation.get("type") in ("knob", "slider", "pick"):
                animations.append(_control(animation, budget))
                for name in names:
                    named_in[name].append(len(animations) - 1)
            elif path := _position_shown(animation, len(names)):
                for name in names:
                    moved_by[name].append((path, animation))
    alike: dict[tuple[int, ...], list[str]] = defaultdict(list)
    for name, found in named_in.items():
        alike[tuple(at for at in found if animations[at].gestures)].append(name)
    controls = []
    for places, names in alike.items():
        if places:
            budget.spend(0, steps=len(places))
            control = _merged(names, [animations[at] for at in places])
            tooltips = (animations[at].tooltip for name in names for at in named_in[name])
            control.tooltip = next(filter(None, tooltips), "")
            moves = [move for name in names for move in moved_by[name]]
            if not control.shown and len({path for path, _ in moves}) == 1:
                control.shown = moves[0][0]
                control.marks = sorted({mark for _, it in moves for mark in _marks(it)})
                control.is_hinged = any(it.get("type") == "rotate" for _, it in moves)
            controls.append(control)
    return controls


def _position_shown(animation: Prop, objects: int) -> str | None:
    """The property of an animation that seems to move a switch or a door, and not what carries it.

    A switch's position is a small number, so it has to be scaled up to be an angle."""
    kind, path = animation.get("type"), animation.get("property")
    if kind not in ("rotate", "translate") or not path:
        return None
    is_scaled = animation.find("interpolation") or abs(_number(animation, "factor", 1)) >= 5
    is_own = objects <= _MOST_PARTS_OF_A_SWITCH or path.endswith("position-norm")
    return aircraft_path(path) if is_own and (is_scaled or kind == "translate") else None


def _marks(animation: Prop) -> list[float]:
    entries = table.each("entry") if (table := animation.find("interpolation")) else ()
    return sorted({float(_number(entry, "ind", 0)) for entry in entries})


def _merged(names: list[str], animations: list[CockpitControl]) -> CockpitControl:
    showing = next((it for it in animations if it.shown), animations[0])
    control = CockpitControl(names, animations[0].kind, "", showing.shown, marks=showing.marks)
    for animation in animations:
        for button, gesture in animation.gestures.items():
            _add(control.gestures, button, gesture)
        for button, gesture in animation.shifted.items():
            _add(control.shifted, button, gesture)
    return control


def _add(gestures: dict[str, Gesture], button: str, gesture: Gesture) -> None:
    first = gestures.setdefault(button, gesture)
    if first is not gesture and [first, *first.fallbacks][-1].may_pass:
        later = [*first.fallbacks, replace(gesture, fallbacks=[]), *gesture.fallbacks]
        gestures[button] = replace(first, fallbacks=later[:MAX_FALLBACKS])


def aircraft_path(text: str) -> str:
    """Aircraft leave out the first slash, double others, and use `..`."""
    return normal_path(posixpath.normpath("/" + text.strip().lstrip("/")))


def _control(animation: Prop, budget: Budget) -> CockpitControl:
    hovered = _bindings(animation.find("hovered"), budget)
    labels = [" ".join(str(binding["label"]).split()) for binding in hovered if "label" in binding]
    shown = animation.get("property")
    control = CockpitControl(
        [],
        animation.get("type"),
        _PLACEHOLDER.sub("", labels[0]) if labels else "",
        aircraft_path(shown) if shown else None,
        marks=_marks(animation),
    )
    condition = _args(node, budget) if (node := animation.find("condition")) else {}
    if control.kind == "pick":
        control.gestures = _pick_gestures(animation, condition, budget)
    else:
        control.gestures = _turn_gestures(animation, "", condition, budget)
        times = min(int(_number(animation, "shift-repeat", 10)), MAX_SHIFT_REPEAT)
        control.shifted = _turn_gestures(animation, "shift-", condition, budget) or {
            button: replace(gesture, times=times) for button, gesture in control.gestures.items()
        }
    return control


def _pick_gestures(animation: Prop, condition: Args, budget: Budget) -> dict[str, Gesture]:
    gestures: dict[str, Gesture] = {}
    for action in animation.each("action"):
        interval = (
            _number(action, "interval-sec", 0.1) if _number(action, "repeatable", 0) else None
        )
        down, up = _bindings(action, budget), _bindings(action.find("mod-up"), budget)
        for button in action.each("button"):
            if (name := MOUSE_BUTTONS.get(button.value.strip())) and (down or up):
                _add(gestures, name, Gesture(down, up, interval, condition, is_pick=bool(down)))
    return gestures


def _turn_gestures(
    animation: Prop, prefix: str, condition: Args, budget: Budget
) -> dict[str, Gesture]:
    action, increase, decrease = (
        _bindings(animation.find(prefix + part), budget)
        for part in ("action", "increase", "decrease")
    )
    if not (action or increase or decrease):
        return {}
    release = _bindings(animation.find("release"), budget)
    interval = _number(animation, "interval-sec", 0.1)
    up, down = (
        Gesture([each | {"offset": offset} for each in action] + own, release, interval, condition)
        for offset, own in ((1, increase), (-1, decrease))
    )
    return {"left": up, "middle": down, "wheel-up": up, "wheel-down": down}


def _bindings(parent: Prop | None, budget: Budget) -> list[Args]:
    found = []
    for node in parent.each("binding") if parent else ():
        budget.spend(0)
        # The sim too skips only the binding that has a malformed path, and runs the others.
        with suppress(ValueError):
            found.append(_args(node, budget))
    return [binding for binding in found if isinstance(binding.get("command"), str)]


def _args(node: Prop, budget: Budget) -> Args:
    args = _subtree(node, budget, 0)
    command("null", args)  # This refuses now what could not be sent later
    return args


def _subtree(node: Prop, budget: Budget, depth: int) -> Args:
    args: Args = {}
    for (name, index), child in node.children.items():
        text = child.value
        budget.spend(depth, steps=1 + len(text) // 50)
        if child.children:
            args[join_step(name, index)] = _subtree(child, budget, depth + 1)
        elif not NAMES_A_PROPERTY.fullmatch(name):
            args[join_step(name, index)] = text.strip()
        elif text.strip():
            args[join_step(name, index)] = aircraft_path(text)
    return args


def _number(node: Prop, name: str, default: float) -> float:
    value = guess_type(node.get(name))
    return default if isinstance(value, str) else value
