"""A round gauge that is drawn on a colour screen, or on the page."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, PlainValidator

from pitlink.contract.values import interpolate
from pitlink.drawing import faces, scale
from pitlink.drawing.art import (
    BLACK,
    WHITE,
    Art,
    Box,
    Follows,
    Label,
    Layer,
    Photo,
    Readout,
    Shape,
    band,
    flag,
    grown,
    on_screens,
    rectangle,
    tick,
)
from pitlink.parts.base import Chip, Key, Table
from pitlink.parts.colors import Color
from pitlink.parts.gauge import Pair, Scaled
from pitlink.parts.instruments import Instrument

_MOST_MARKS = 24
_MOST_PICTURE_BYTES = 32 << 20
_RIM = 96
_GREY = "#c0c0c0"
_TAKEN_NAMES = frozenset(
    "value text when units table format dashes blink brightness color control".split()  # noqa: SIM905
)
Channel = Annotated[str, Field(pattern=r"^([a-z][a-z0-9_]{0,19})?$")]
Caption = Annotated[str, Field(max_length=24)]
Number = Annotated[float, Field(ge=-1e9, le=1e9)]


class Picture(NamedTuple):
    path: str
    data: bytes


def _read_picture(path: object) -> Picture:
    from pitlink.drawing.render import check_photo

    if not isinstance(path, str):
        raise ValueError('give the name of a file, such as "face.png"')
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_PICTURE_BYTES + 1)
        if len(data) > _MOST_PICTURE_BYTES:
            raise ValueError(f"it is larger than {_MOST_PICTURE_BYTES >> 20} MB. Make it smaller")
        check_photo(data)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot use {path}: {getattr(error, 'strerror', error)}") from None
    return Picture(path, data)


class Arc(Table):
    range: Pair = Field(description="Where it starts and ends. One reading twice makes a line.")
    color: Color


class Needle(Table):
    name: Channel = Field("", description="Gives it a reading of its own, wired by this name.")
    color: Color = WHITE
    length: float = Field(0.88, ge=0.3, le=0.95, description="As a share of the radius.")
    per_turn: float | None = Field(
        None, ge=1e-6, le=1e9, description="It goes round once for this much, without stopping."
    )


class Window(Table):
    name: Channel = Field("", description="Gives it a reading of its own, wired by this name.")
    digits: int | None = Field(None, ge=1, le=9, description="With any sign and point.")
    decimals: int | None = Field(None, ge=0, le=4)


def _window_or_flag(written: Any) -> Any:
    return ({} if written else None) if isinstance(written, bool) else written


class Dial(Instrument, Scaled):
    kind = "dial"
    file_keys = ("picture",)

    range: Pair = Field(description="The lowest and highest reading.")
    title: Caption = ""
    unit: Caption = ""
    sweep: float = Field(270, ge=30, le=360, description="Degrees from the lowest to the highest.")
    start: float | None = Field(
        None, ge=-360, le=360, description="The lowest reading's degrees clockwise from the top."
    )
    scale: Sequence[Pair] | None = Field(
        None,
        min_length=2,
        max_length=64,
        description="[reading, degrees clockwise from the top] pairs, for an uneven scale.",
    )
    marks: Number | Annotated[Sequence[Number], Field(max_length=_MOST_MARKS)] | None = Field(
        None, description="The readings that get a number, or the step between them."
    )
    labels: Sequence[Caption] | None = Field(None, description="In place of the marks' numbers.")
    divisions: int | None = Field(None, ge=1, le=10, description="Spaces from mark to mark.")
    divide: float | None = Field(
        None, ge=1e-6, le=1e9, description="Divides the marks' numbers. By default, long ones are."
    )
    arcs: Sequence[Arc] = Field((), max_length=12)
    needles: Sequence[Needle] = Field((Needle(),), min_length=1, max_length=4)
    window: Annotated[
        Window | None, BeforeValidator(_window_or_flag, json_schema_input_type=Window | bool)
    ] = Field(None, description="Shows the reading as a number too.")
    picture: (
        Annotated[Picture, PlainValidator(_read_picture, json_schema_input_type=str)] | None
    ) = Field(None, description="A picture file, which replaces the scale and the lettering.")

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(it.name for it in (*self.needles, self.window) if it))

    @cached_property
    def points(self) -> list[tuple[float, float]]:
        """Readings, each with its degrees clockwise from the top."""
        start = self.start
        if start is None:
            start = 0 if self.sweep == 360 else -self.sweep / 2
        pairs = self.scale or zip(self.range, (start, start + self.sweep), strict=True)
        return [(reading, degrees) for reading, degrees in pairs]

    def angle(self, reading: float, needle: Needle | None = None) -> float:
        if needle and needle.per_turn:
            return self.points[0][1] + 360 * ((reading - self.range[0]) / needle.per_turn % 1)
        return interpolate(self.points, min(self.range[1], max(self.range[0], reading)))

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        yield from Instrument.faults(self, chips)
        if wrong_range := list(Scaled.faults(self, chips)):
            yield from wrong_range
            return
        low, high = self.range
        if high - low < max(1e-6, 1e-8 * abs(low)):
            yield ("range",), "its ends are too close for a scale. Show it in a smaller unit"
            return
        yield from self._caption_faults()
        if wrong_scale := list(self._scale_faults()):
            yield from wrong_scale
        elif isinstance(self.marks, float) and self.marks <= 0:
            yield ("marks",), "a step must be above 0"
        elif isinstance(self.marks, float) and not (high - low) / _MOST_MARKS <= self.marks:
            yield ("marks",), f"this step gives over {_MOST_MARKS} marks. Make it larger"
        elif any(not low <= it <= high for it in self._marks()):
            yield ("marks",), "one is off the dial. Keep them within `range`"
        elif self.labels is not None and len(self.labels) != len(self._marks()):
            marks = ", ".join(map(scale.number, self._marks()))
            yield ("labels",), f"give one for each mark: {marks}"
        for index, arc in enumerate(self.arcs):
            if not low <= arc.range[0] <= arc.range[1] <= high:
                yield ("arcs", index), "write [lowest, highest], within the dial's own `range`"
        for name in _TAKEN_NAMES.intersection(self.channels):
            yield ("needles",), f"`{name}` already means something in a binding. Use another name"

    def _scale_faults(self) -> Iterator[tuple[Key, str]]:
        if not self.scale:
            return
        for key in {"sweep", "start"} & self.model_fields_set:
            yield (key,), f"`scale` already gives the degrees. Remove `{key}`"
        readings, degrees = zip(*self.points, strict=True)
        turns = [after - before for before, after in itertools.pairwise(degrees)]
        if any(before >= after for before, after in itertools.pairwise(readings)):
            yield ("scale",), "the readings must rise from pair to pair. Put them in order"
        elif not (min(turns) > 0 or max(turns) < 0) or abs(sum(turns)) > 360:
            yield ("scale",), "the degrees must all rise or all fall, by at most 360 in all"
        elif abs(sum(turns)) < 30:
            yield ("scale",), "the degrees must span at least 30, or no number has room"
        elif readings[0] > self.range[0] or readings[-1] < self.range[1]:
            yield ("scale",), "it covers less than `range`. Add pairs for the dial's ends"

    def _caption_faults(self) -> Iterator[tuple[Key, str]]:
        captions = {"title": self.title, "unit": self.unit, "labels": "".join(self.labels or ())}
        for key, text in captions.items():
            if not text.isprintable():
                yield (key,), "write it on one line, with no tab"
            elif self.chip and (missing := [it for it in text if not on_screens(it)]):
                remedy = "Write it in Latin letters, or put it in a `picture`"
                yield (key,), f"a screen's lettering has no `{missing[0]}`. {remedy}"

    def _degrees(self, low: float, high: float) -> float:
        return abs(self.angle(high) - self.angle(low))

    @property
    def _step(self) -> float | None:
        """None unless the marks are evenly spaced readings."""
        if self.marks is None and len(self.points) == 2:
            low, high = self.range
            return scale.even_step(low, high, self._degrees(low, high))
        return self.marks if isinstance(self.marks, float) else None

    def _marks(self) -> list[float]:
        if isinstance(self.marks, Sequence):
            return list(self.marks)
        if self._step:
            return scale.multiples(self._step, *self.range)
        low, high = self.range
        bends = [it for it in self.points if low < it[0] < high]
        return scale.uneven_marks([(low, self.angle(low)), *bends, (high, self.angle(high))])

    def _small_marks(self) -> Iterator[float]:
        marks, (low, high) = sorted(self._marks()), self.range
        if self._step and marks:
            marks = [marks[0] - self._step, *marks, marks[-1] + self._step]
        for before, after in itertools.pairwise(marks):
            # The range may end between two marks.
            if (span := after - before) and (shown := min(after, high) - max(before, low)):
                degrees = self._degrees(before, after) * span / shown
                spaces = self.divisions or scale.spaces(span, degrees)
                readings = (before + span * it / spaces for it in range(1, spaces))
                yield from (it for it in readings if low <= it <= high)

    def _bands(self) -> Iterator[Shape]:
        """An arc that overlaps earlier ones lies inside them, as an airspeed's white arc does."""
        lanes: list[tuple[Arc, int]] = []
        for arc in (it for it in self.arcs if it.range[0] < it.range[1]):
            low, high = arc.range
            taken = {lane for it, lane in lanes if it.range[0] < high and low < it.range[1]}
            lanes.append((arc, min(set(range(len(lanes) + 1)) - taken)))
        for arc, lane in lanes:
            width = min(6, 15 / (1 + max(it for _, it in lanes)))
            outer, (first, last) = _RIM - width * lane, map(self.angle, arc.range)
            yield band(outer - width, outer, first, last, arc.color)

    def _scale_shapes(self, window: Box | None) -> Iterator[Shape]:
        marks = self._marks()
        yield from self._bands()
        yield from (tick(self.angle(it), 88, _RIM, 1.3) for it in self._small_marks())
        yield from (tick(self.angle(it), 82, _RIM, 2.4) for it in marks)
        for arc in (it for it in self.arcs if it.range[0] == it.range[1]):
            yield tick(self.angle(arc.range[0]), 79, _RIM, 3.5, arc.color)
        by = self.divide or (1 if self.labels else scale.divisor(marks))
        texts = self.labels or [scale.number(it / by) for it in marks]
        placed = list(map(scale.Mark, map(self.angle, marks), texts))
        numbers = scale.numbers(placed, window, are_even=bool(self._step and not self.labels))
        yield from numbers
        yield scale.caption(Label(self.title, (0, -30), 13), numbers)
        if by != 1 and not self.divide:
            # Below a window, it would seem to multiply the window's number.
            place = 0, -17 if window else 45
            yield scale.caption(Label(f"x {scale.number(by)}", place, 10, _GREY), numbers)
        # Between the hub and a window the needle's tail would cover it, so that is a last resort.
        rows = (56, 17) if window else (32,)
        units = [scale.caption(Label(self.unit, (0, y), 11, _GREY), numbers) for y in rows]
        yield next(filter(scale.has_room, units), units[-1])

    def _readout(self, window: Window) -> Readout:
        low, high = self.range
        decimals = window.decimals
        if decimals is None:
            decimals = max(0, 2 - math.floor(math.log10(high - low) + 0.4))
        turns = [it.per_turn for it in self.needles if it.per_turn]
        widest = max(len(f"{it:.{decimals}f}") for it in (low, high, *turns))
        digits = window.digits or min(11, max(5, decimals + 3) if window.name else widest)
        half = min(5.5 * digits, max(25, 3.5 * digits))
        return Readout(window.name, (-half, 27, half, 45), digits, decimals)

    def describe(self) -> Sequence[Layer | Readout]:
        shapes: list[Shape] = [*faces.CASE]
        readouts = [self._readout(self.window)] if self.window else []
        frames = [grown(it.bounds, 3, 2) for it in readouts]
        if self.picture:
            shapes.append(Photo(self.picture.data))
        else:
            shapes += self._scale_shapes(frames[0] if frames else None)
        for frame in frames:
            shapes += rectangle(frame, "#808080"), rectangle(grown(frame, -1, -1), BLACK)
        needles = [
            Layer(
                faces.needle(100 * it.length, it.color),
                (Follows(it.name, partial(self.angle, needle=it)),),
                needs=(it.name,),
            )
            for it in reversed(self.needles)
        ]
        warning = flag(dict.fromkeys(it.name for it in self.needles))
        return [Layer(Art(tuple(shapes))), *readouts, *needles, faces.HUB, warning]
