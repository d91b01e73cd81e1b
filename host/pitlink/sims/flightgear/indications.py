"""Works out what the wired lamps, needles and windows show, from the properties that they read."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass

from pitlink.contract.actions import Value
from pitlink.contract.notices import Notice
from pitlink.sims.flightgear.aircraft import Aircraft
from pitlink.sims.flightgear.conditions import (
    Formula,
    Held,
    as_number,
    as_text,
    as_truth,
    evaluate,
    paths_in,
)
from pitlink.sims.flightgear.dialect import INDICATION
from pitlink.sims.flightgear.indicators import Caption, Drum, Indicator, Rotation
from pitlink.sims.flightgear.names import find_named
from pitlink.sims.flightgear.replies import Node, value_of

_FIELD = re.compile(r"%%|%([-+ #0]{0,5}\d{0,2}(?:\.\d{0,2})?)l{0,2}([dieEfFgGs])")


@dataclass(frozen=True)
class Indication:
    """One way to show an indicator."""

    formulas: Sequence[Formula]
    show: Callable[[Held], Value]

    @property
    def paths(self) -> set[str]:
        return {path for formula in self.formulas for path in paths_in(formula)}


def indication_for(aircraft: Aircraft, reading: str) -> Indication:
    """Raises ValueError, with a cause that can follow "because"."""
    asked = INDICATION.fullmatch(reading)
    assert asked
    name = asked["name"]
    if not any(name in it.names for it in aircraft.indicators) and any(
        name in it.names for it in aircraft.controls
    ):
        raise ValueError("it is only something to click: `pitlink controls` lists its lamps too")
    it = find_named(aircraft.indicators, name, aircraft.faults)
    if it.fault:
        raise ValueError(f"the aircraft's file is faulty: {it.fault}")
    if asked["lamp"] and (lit := it.lit):
        return Indication([lit], lambda held: as_truth(evaluate(lit, held)))
    if asked["needle"] and it.rotations:
        return _needle(it.rotations)
    if asked["width"] and it.captions:
        formulas = [part for caption in it.captions for part in (caption.visible, caption.value)]
        return Indication(formulas, lambda held: _caption_text(it.captions, held))
    if asked["width"] and it.drums:
        return _counter(it, int(asked["width"]))
    suits = {"an led or a pixel": it.lit, "a gauge": it.rotations}
    suits["digits or text"] = it.captions or it.drums
    parts = ", or to ".join(part for part, can in suits.items() if can)
    reads = [*paths_in(it.own)] if it.own else []
    remedy = f". It follows {reads[0]}, which you can wire as a `value`" if reads else ""
    raise ValueError(f"it does not suit this part: wire it to {parts}{remedy}")


def _needle(rotations: Sequence[Rotation]) -> Indication:
    angles: dict[int, float] = {}

    def show(held: Held) -> float:
        for number, it in enumerate(rotations):
            if number not in angles or as_truth(evaluate(it.only_while, held)):
                angles[number] = as_number(evaluate(it.angle, held))
        return round(sum(angles.values()), 6)

    return Indication([part for it in rotations for part in (it.angle, it.only_while)], show)


def _caption_text(captions: Sequence[Caption], held: Held) -> str:
    caption = next((it for it in captions if as_truth(evaluate(it.visible, held))), None)
    if caption is None:
        return ""
    value = evaluate(caption.value, held)
    if caption.truncates:
        value = float(math.trunc(round(as_number(value), 9)))

    def fill(field: re.Match[str]) -> str:
        if not field[2]:
            return "%"
        is_text = field[2] == "s"
        return f"%{field[1]}{field[2]}" % (as_text(value) if is_text else as_number(value))

    return _FIELD.sub(fill, caption.format).strip()[:255]


def _counter(indicator: Indicator, width: int) -> Indication:
    """A field of one digit shows the drum that it names, and a wider one shows them all."""
    drums, minus = indicator.drums, indicator.minus
    if width == 1:
        own = indicator.name.partition("/")[2]
        drum = next(drum for drum in drums if drum.object == own)
        return Indication([drum.visible, drum.value], lambda held: _digit(drum, held))
    highest, lowest = max(it.power for it in drums), min(it.power for it in drums)

    def show(held: Held) -> str:
        digits = {it.power: digit for it in drums if (digit := _digit(it, held))}
        if not digits:
            return ""
        value = as_number(evaluate(drums[0].value, held))
        sign = "-" * (value < 0 or bool(minus and evaluate(minus, held)))
        top = max(digits)
        # Zeros that never change are painted on the panel, and are added if there is room.
        bottom = min(lowest, 0) if highest > lowest and len(sign) + top < width else lowest
        # A radio's leading 1 may be painted on the panel too, so it is added in the same way.
        if top == highest > lowest and top >= 0 and abs(value) // 10 ** (top + 1) == 1:
            sign += "1" * (len(sign) + top - bottom + 1 < width)
        top = 0 if top == -1 > lowest and len(sign) - lowest < width else top
        places = range(top, bottom - 1, -1)
        point = "." if len(places) > 1 else ""
        return sign + "".join(point * (at == -1) + digits.get(at, "0") for at in places)

    return Indication([drums[0].value, *(it.visible for it in drums), *filter(None, [minus])], show)


def _digit(drum: Drum, held: Held) -> str:
    if not as_truth(evaluate(drum.visible, held)):
        return ""
    size = abs(as_number(evaluate(drum.value, held))) + drum.bias
    return str(math.floor(round(size / 10.0**drum.power, 6)) % 10)


class WiredIndications:
    """The readings that stand for indicators."""

    def __init__(self, nodes: Mapping[str, Node], emit: Callable[[Notice], None]) -> None:
        """`nodes` has the sim's last reply about each path, which tells its type."""
        self.paths: Set[str] = frozenset()
        self._nodes, self._emit = nodes, emit
        self._aircraft: Aircraft | None = None
        self._indications: dict[str, Indication | None] = {}
        self._readers: dict[str, list[str]] = {}
        self._unreported: set[str] = set()
        self._held: dict[str, Value | None] = {}
        self._rewritten: set[str] = set()

    def want(self, readings: Iterable[str], aircraft: Aircraft | None) -> None:
        known = self._indications if aircraft is self._aircraft else {}
        self._aircraft = aircraft
        self._indications = {
            it: known[it] if it in known else self._find(it, aircraft) for it in readings
        }
        self._unreported = set(self._indications)
        readers = defaultdict(list)
        for reading, indication in self._indications.items():
            for path in indication.paths if indication else ():
                readers[path].append(reading)
        self._readers, self.paths = dict(readers), frozenset(readers)
        self._held = {path: it for path, it in self._held.items() if path in readers}

    def _find(self, reading: str, aircraft: Aircraft | None) -> Indication | None:
        try:
            return indication_for(aircraft, reading) if aircraft else None
        except ValueError as fault:
            self._emit(Notice(f"The {reading} shows nothing, because {fault}"))
            return None

    def update(self, changed: Set[str], values: Held) -> dict[str, Value | None]:
        """The readings that the changed properties bear on. Each waits for all of its own."""
        for path in (changed & self.paths | self.paths - self._held.keys()) & values.keys():
            self._held[path] = self._typed(path, values[path])
            self._unreported.update(self._readers[path])
        due, self._unreported = self._unreported, set()
        return {reading: self._show(self._indications[reading]) for reading in due}

    def _show(self, indication: Indication | None) -> Value | None:
        if indication is None:
            return None
        if len(self._held) < len(self.paths) and not indication.paths <= self._held.keys():
            return None
        try:
            shown = indication.show(self._held)
        except (ArithmeticError, ValueError):
            return None
        return None if isinstance(shown, float) and not math.isfinite(shown) else shown

    def _typed(self, path: str, value: Value | None) -> Value | None:
        """JSON does not tell 1.0 from 1, and a property from XML is text until it is set."""
        node = self._nodes.get(path, {})
        if node.get("type") == "unspecified" and path not in self._rewritten:
            if value == value_of(node):
                return str(node.get("value", ""))
            # A packed change comes without its type, but only a number can have been written.
            self._rewritten.add(path)
        is_whole = isinstance(value, bool) or node.get("type") in ("int", "long")
        return float(value) if isinstance(value, int) and not is_whole else value
