"""Finds the lamps, needles and windows of a model, and what makes each show what it does."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pitlink.sims.flightgear.conditions import (
    ALWAYS,
    Formula,
    all_of,
    as_truth,
    clipped,
    number_at,
    paths_in,
    property_at,
    read_condition,
    read_expression,
    through_table,
)
from pitlink.sims.flightgear.property_list import Budget, Prop

MOST_LIT_TOGETHER = 8
"""More objects than this that glow alike are the panel's backlight."""
SAME_PLACE_M = 0.002
_MINUS = re.compile(r"minus|neg|sign", re.IGNORECASE)
_NEVER: Formula = ["or"]


@dataclass
class Rotation:
    angle: Formula
    """In degrees."""
    only_while: Formula
    """At other times it stays where it was."""


@dataclass
class Caption:
    """A <text> of the model."""

    visible: Formula
    value: Formula
    format: str
    """As C's printf takes it."""
    is_number: bool
    truncates: bool = False


@dataclass
class Drum:
    """One digit, drawn by sliding a strip of ten."""

    object: str
    visible: Formula
    value: Formula
    power: int
    """0 for the units, 1 for the tens and -1 for the tenths."""
    bias: float


@dataclass
class Indicator:
    """An object that shows something. A needle may be a lamp too, if it is hidden at times."""

    names: list[str]
    lit: Formula | None = None
    own: Formula | None = None
    """The part of `lit` that sets it apart from its neighbours."""
    is_backlight: bool = False
    rotations: list[Rotation] = field(default_factory=list)
    captions: list[Caption] = field(default_factory=list)
    """Its own, and then those that take turns with it in the same window."""
    drums: list[Drum] = field(default_factory=list)
    """All of its window's."""
    minus: Formula | None = None
    """While a separate object draws a minus sign before the drums."""
    fault: str = ""
    """Why one of its animations could not be read."""

    @property
    def name(self) -> str:
        return self.names[0]


@dataclass(frozen=True)
class Surroundings:
    """What the files above a model decide of its visibility."""

    visible: Sequence[Formula] = ()
    selects: Mapping[str, Sequence[Formula]] = field(default_factory=dict)
    """By the name of an object, which may lie in any file below."""


@dataclass
class _Glow:
    """A `material` animation."""

    condition: Formula
    level: Formula | float

    @property
    def key(self) -> str:
        return repr((self.condition, self.level))


@dataclass
class _Object:
    selects: list[Formula] = field(default_factory=list)
    glows: list[_Glow] = field(default_factory=list)
    rotations: list[tuple[Rotation, tuple[float, ...]]] = field(default_factory=list)
    shift: Formula | None = None
    drum: Drum | None = None
    fault: str = ""


class Model:
    """One placing of a model file."""

    def __init__(self, tree: Prop, around: Surroundings, budget: Budget) -> None:
        self._tree, self._around, self._budget = tree, around, budget
        self._objects: dict[str, _Object] = defaultdict(_Object)
        self._visible = list(around.visible)
        groups: dict[str, list[str]] = {}
        for animation in tree.each("animation"):
            named = [name for it in animation.each("object-name") if (name := it.value.strip())]
            # An animation with a name makes a group, which later ones can move as a whole.
            names = list(dict.fromkeys(it for name in named for it in groups.get(name, [name])))
            budget.spend(0, steps=len(names))
            if group := animation.get("name"):
                groups[group] = list(dict.fromkeys([*groups.get(group, ()), *names]))
                if group in self._objects and group not in groups[group]:
                    groups[group].append(group)
            try:
                self._read(animation, names)
            except ValueError as fault:
                for name in names:
                    self._objects[name].fault = str(fault)

    def around(self, part: Prop) -> Surroundings:
        """For one of its <model>s."""
        selects = dict(self._around.selects) | {
            name: self._selects(name) for name, it in self._objects.items() if it.selects
        }
        visible = [*self._visible, *selects.get(part.get("name"), ())]
        with suppress(ValueError):
            visible.append(read_condition(part.find("condition"), self._budget))
        return Surroundings(visible, selects)

    def _selects(self, name: str) -> list[Formula]:
        own = self._objects[name].selects if name in self._objects else []
        return [*self._around.selects.get(name, ()), *own]

    def _visibility(self, name: str) -> Formula:
        return all_of(*self._visible, *self._selects(name))

    def _read(self, animation: Prop, names: Sequence[str]) -> None:
        kind = animation.get("type")
        if kind not in ("select", "material", "rotate", "textranslate"):
            return
        condition = read_condition(animation.find("condition"), self._budget)
        objects = [self._objects[name] for name in names]
        if kind == "select" and not names:
            self._visible.append(condition)
        elif kind == "select" and condition != ALWAYS:
            for it in objects:
                it.selects.append(condition)
        elif kind == "material" and (glow := _glow(animation, condition)):
            for it in objects:
                it.glows.append(glow)
        elif kind == "rotate" and any(paths_in(angle := _angle(animation, self._budget))):
            for it in objects:
                it.rotations.append((Rotation(angle, condition), _axis(animation)))
        elif kind == "textranslate" and animation.get("property"):
            for name, it in zip(names, objects, strict=True):
                it.drum = it.drum or _drum(name, animation)
                it.shift = it.shift or _shift(animation)

    def indicators(self, glowing: Mapping[str, int]) -> dict[str, Indicator]:
        """By object. `glowing` is the sum of `glow_counts` over the whole aircraft."""
        found = {name: Indicator([], fault=it.fault) for name, it in self._objects.items()}
        sharing = Counter(id(select) for it in self._objects.values() for select in it.selects)
        self._add_drums(found)
        for name, it in self._objects.items():
            indicator = found[name]
            glows = [glow for glow in it.glows if glowing[glow.key] <= MOST_LIT_TOGETHER]
            shift = it.shift if len(indicator.drums) < 2 else None
            terms = [term for term in (_is_glowing(glows), shift) if term]
            if not (terms or it.selects or it.rotations or it.drum):
                terms, indicator.is_backlight = [*filter(None, [_is_glowing(it.glows)])], True
            if terms or it.selects:
                indicator.lit = all_of(self._visibility(name), *terms)
                indicator.own = terms[0] if terms else min(it.selects, key=lambda s: sharing[id(s)])
            indicator.rotations = [*_about_one_axis(it.rotations)]
        self._add_captions(found)
        return {
            name: it
            for name, it in found.items()
            if it.lit or it.rotations or it.drums or it.captions or it.fault
        }

    def glow_counts(self) -> Counter[str]:
        return Counter(glow.key for it in self._objects.values() for glow in it.glows)

    def _add_drums(self, found: dict[str, Indicator]) -> None:
        windows: dict[str, list[Drum]] = defaultdict(list)
        for name, it in self._objects.items():
            if it.drum:
                it.drum.visible = self._visibility(name)
                windows[it.drum.value[1]].append(it.drum)
        for drums in windows.values():
            names = [drum.object for drum in drums]
            self._budget.spend(0, steps=len(drums) ** 2 + len(self._objects) // 10)
            stem = os.path.commonprefix(names).rstrip("0123456789")  # noqa: RUF071
            signs = [
                self._visibility(name)
                for name, it in self._objects.items()
                if len(stem) > 1 and name.startswith(stem) and _MINUS.search(name[len(stem) :])
                if it.selects and not it.drum and len(drums) > 1
            ]
            for name in names:
                found[name].drums, found[name].minus = drums, ["or", *signs] if signs else None

    def _add_captions(self, found: dict[str, Indicator]) -> None:
        placed: list[tuple[str, Caption, list[float] | None]] = []
        for number, text in enumerate(self._tree.each("text")):
            # A file may call all of its texts alike, and tell them apart only by their places.
            given = text.get("name") or "text"
            is_taken = given in found and (found[given].captions or found[given].drums)
            name = f"{given}[{number}]" if is_taken else given
            indicator = found.setdefault(name, Indicator([]))
            try:
                indicator.captions = [_caption(text, self._visibility(given))]
            except ValueError as fault:
                indicator.fault = str(fault)
                continue
            offsets = [number_at(text, f"offsets/{axis}-m", 0) for axis in "xyz"]
            takes_turns = any(offsets) and self._selects(given)
            placed.append((name, indicator.captions[0], offsets if takes_turns else None))
        self._budget.spend(0, steps=len(placed) ** 2 // 20)
        for name, own, place in placed:
            found[name].captions += [
                caption
                for _, caption, other in placed
                if place and other and caption is not own and math.dist(place, other) < SAME_PLACE_M
            ]


def _glow(animation: Prop, condition: Formula) -> _Glow | None:
    """Its level is above 0 while the object gives more light than it does at rest."""
    if not (emission := animation.find("emission")):
        # Another colour or texture, for as long as a condition holds, is taken for the lit look.
        return None if condition == ALWAYS else _Glow(condition, math.nan)
    base = animation.get("property-base")

    def part(name: str, default: float) -> Formula:
        if path := emission.get(f"{name}-prop"):
            return property_at(path if path.startswith("/") else f"{base}/{path}")
        return ["value", number_at(emission, name, default)]

    colours = [part(name, 0) for name in ("red", "green", "blue")]
    light = ["product", ["max", *colours], part("factor", 1)]
    offset = part("offset", 0)
    if offset[0] == "property" or offset[1] < 0:
        light = ["sum", light, offset]
    if any(paths_in(light)):
        return _Glow(condition, light)
    brightest = max(colour[1] for colour in colours)
    return _Glow(condition, brightest * number_at(emission, "factor", 1) + offset[1])


def _is_glowing(glows: Sequence[_Glow]) -> Formula | None:
    """None if that never changes. The first material whose condition holds is the one seen."""
    emitting = [it for it in glows if isinstance(it.level, list) or not math.isnan(it.level)]
    glows = emitting or [_Glow(it.condition, 1.0) for it in glows]
    levels = [1.0 if isinstance(it.level, list) else min(1.0, it.level) for it in glows]
    if not glows:
        return None
    # If the materials only darken it, the object is lit as it was drawn.
    result = ALWAYS if max(levels) <= 0 else _NEVER
    for glow, level in reversed([*zip(glows, levels, strict=True)]):
        if isinstance(glow.level, list):
            is_on: Formula = ["greater-than", glow.level, ["value", 0.0]]
        else:
            is_on = ALWAYS if level > max(0, *levels) / 2 else _NEVER
        otherwise = all_of(["not", glow.condition], result)
        if glow.condition == ALWAYS:
            result = is_on
        elif result == _NEVER:
            result = _NEVER if is_on == _NEVER else all_of(glow.condition, is_on)
        else:
            lit_by_it = all_of(glow.condition, is_on)
            result = otherwise if is_on == _NEVER else ["or", lit_by_it, otherwise]
    return result if any(paths_in(result)) else None


def _angle(animation: Prop, budget: Budget) -> Formula:
    """An expression overrules all else, and a table overrules the factor, offset and limits."""
    if expression := animation.find("expression"):
        return read_expression(expression, budget)
    if not (path := animation.get("property")):
        return ["value", 0.0]
    if table := animation.find("interpolation"):
        return through_table(property_at(path), table)
    scaled = ["product", property_at(path), ["value", number_at(animation, "factor", 1)]]
    shifted = ["sum", scaled, ["value", number_at(animation, "offset-deg", 0)]]
    return clipped(shifted, animation, "min-deg", "max-deg")


def _axis(animation: Prop) -> tuple[float, ...]:
    """Of length 1, or 0 if it is only given by an object of the mesh."""

    def along(axis: str) -> float:
        ends = [number_at(animation, f"axis/{axis}{end}-m", 0) for end in "12"]
        return number_at(animation, f"axis/{axis}", ends[1] - ends[0])

    vector = [*map(along, "xyz")]
    return tuple(part / (math.hypot(*vector) or 1) for part in vector)


def _about_one_axis(rotations: Sequence[tuple[Rotation, tuple[float, ...]]]) -> Iterator[Rotation]:
    """The first rotation, and those that add to it, as a compass card's does to its bug's."""
    for number, (rotation, axis) in enumerate(rotations):
        alignment = sum(a * b for a, b in zip(axis, rotations[0][1], strict=True))
        if number == 0 or alignment > 0.99:
            yield rotation
        elif alignment < -0.99:
            yield Rotation(["product", rotation.angle, ["value", -1.0]], rotation.only_while)


def _drum(name: str, animation: Prop) -> Drum | None:
    """A strip of digits moves by about a tenth of its length for each power of ten."""
    factor, step = (abs(number_at(animation, *it)) for it in (("factor", 1), ("step", 0)))
    if animation.find("interpolation") or not 1e-12 < factor < 1e12:
        return None
    place = step or 0.1 / factor
    power = round(math.log10(place))
    if not (abs(power) < 10 and math.isclose(place, 10.0**power) and 0.04 < factor * place < 0.12):
        return None
    # A bias of half a digit or more serves only negative numbers, which go by their size here.
    bias, offset = (number_at(animation, it, 0) for it in ("bias", "offset"))
    bias = bias if abs(bias) <= max(0.5, place / 2) else 0.0
    bias += offset if math.isclose(offset / place, round(offset / place)) else 0.0
    return Drum(name, ALWAYS, property_at(animation.get("property")), power, bias)


def _shift(animation: Prop) -> Formula:
    """Whether the texture has slid from its place, as it does to show a lit legend."""
    value, step = property_at(animation.get("property")), number_at(animation, "step", 0)
    if table := animation.find("interpolation"):
        value = through_table(value, table)
    value = ["sum", value, ["value", number_at(animation, "bias", 0)]]
    if step > 0:
        value = ["floor", ["div", value, ["value", step]]]
    return ["not-equals", value, ["value", 0.0]]


def _caption(text: Prop, visible: Formula) -> Caption:
    kind, path = text.get("type") or "literal", text.get("property")
    if kind == "literal" or not path:
        return Caption(visible, ["value", text.get("text")], "%s", is_number=False)
    if kind != "number-value":
        return Caption(visible, property_at(path), text.get("format") or "%s", is_number=False)
    scaled = ["product", property_at(path), ["value", number_at(text, "scale", 1)]]
    value = ["sum", scaled, ["value", number_at(text, "offset", 0)]]
    return Caption(visible, value, text.get("format") or "%f", True, as_truth(text.get("truncate")))
