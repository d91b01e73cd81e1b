"""A round gauge that is drawn on a colour screen, or on the page."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, PlainValidator

from pitlink.contract.values import interpolate
from pitlink.drawing import faces
from pitlink.drawing.art import (
    BLACK,
    WHITE,
    Art,
    Follows,
    Label,
    Layer,
    Photo,
    Readout,
    Shape,
    band,
    flag,
    polar,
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
    from pitlink.drawing.render import open_photo

    if not isinstance(path, str):
        raise ValueError('give the name of a file, such as "face.png"')
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_PICTURE_BYTES + 1)
        if len(data) > _MOST_PICTURE_BYTES:
            raise ValueError(f"it is larger than {_MOST_PICTURE_BYTES >> 20} MB. Make it smaller")
        open_photo(data)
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
    divide: float = Field(1, ge=1e-6, le=1e9, description="The marks' numbers are divided by this.")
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
        yield from self._scale_faults()
        if isinstance(self.marks, float) and not (high - low) / _MOST_MARKS <= self.marks:
            yield ("marks",), f"this step gives over {_MOST_MARKS} marks. Make it larger"
        elif any(not low <= it <= high for it in self._marks()):
            yield ("marks",), "one is off the dial. Keep them within `range`"
        elif self.labels is not None and len(self.labels) != len(self._marks()):
            marks = ", ".join(f"{it:g}" for it in self._marks())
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
        elif readings[0] > self.range[0] or readings[-1] < self.range[1]:
            yield ("scale",), "it covers less than `range`. Add pairs for the dial's ends"

    @property
    def _step(self) -> float:
        """A round number that leaves at least 24 degrees between the marks of an even scale."""
        if isinstance(self.marks, float):
            return self.marks
        low, high = self.range
        least = (high - low) * 24 / max(abs(self.angle(high) - self.angle(low)), 48)
        decade = 10.0 ** math.floor(math.log10(least))
        return next(it * decade for it in (1, 2, 5, 10) if it * decade >= least * 0.999)

    def _marks(self) -> list[float]:
        if isinstance(self.marks, Sequence):
            return list(self.marks)
        first, last = (round(it / self._step, 6) for it in self.range)
        counts = range(math.ceil(first), math.floor(last) + 1)
        return [min(self.range[1], max(self.range[0], it * self._step)) for it in counts]

    def _small_marks(self) -> list[float]:
        marks = sorted(self._marks())
        if not isinstance(self.marks, Sequence) and marks:
            marks = [marks[0] - self._step, *marks, marks[-1] + self._step]
        found = []
        for before, after in itertools.pairwise(marks):
            spaces = self.divisions or (4 if f"{after - before:e}"[0] in "248" else 5)
            found += [before + (after - before) * it / spaces for it in range(1, spaces)]
        return [it for it in found if self.range[0] <= it <= self.range[1]]

    def _scale_shapes(self) -> Iterator[Shape]:
        lines = []
        for index, arc in enumerate(self.arcs):
            (low, high), (first, last) = arc.range, map(self.angle, arc.range)
            # An arc that overlaps an earlier one lies inside it, as an airspeed's white arc does.
            earlier = self.arcs[:index]
            outer = _RIM - 6 * any(it.range[0] < high and low < it.range[1] for it in earlier)
            if low == high:
                lines.append(tick(first, 79, _RIM, 3.5, arc.color))
            else:
                yield band(outer - 6, outer, first, last, arc.color)
        yield from (tick(self.angle(it), 88, _RIM, 1.3) for it in self._small_marks())
        marks = self._marks()
        yield from (tick(self.angle(it), 82, _RIM, 2.4) for it in marks)
        yield from lines
        texts = self.labels or [f"{it / self.divide:z.10g}" for it in marks]
        longest = max(map(len, texts), default=0)
        size, placed = (18 if longest < 3 else 15 if longest < 4 else 13), list[float]()
        for reading, text in zip(marks, texts, strict=True):
            angle = self.angle(reading)
            # On a full circle the last number would fall on the first.
            if all(abs((angle - it + 180) % 360 - 180) > 12 for it in placed):
                placed.append(angle)
                half_width = min(0.29 * size * len(text), 20)
                x, y = polar(1, angle)
                radius = 79 - abs(x) * half_width - abs(y) * 0.45 * size
                yield Label(text, polar(radius, angle), size, widest=40)

    def _readout(self, window: Window) -> Readout:
        low, high = self.range
        decimals = window.decimals
        if decimals is None:
            decimals = min(4, max(0, 2 - math.floor(math.log10(high - low) + 0.4)))
        turns = [it.per_turn for it in self.needles if it.per_turn]
        widest = max(len(f"{it:.{decimals}f}") for it in (low, high, *turns))
        digits = window.digits or min(9, max(5, decimals + 3) if window.name else widest)
        half = min(5.5 * digits, 33)
        return Readout(window.name, (-half, 27, half, 45), digits, decimals)

    def describe(self) -> Sequence[Layer | Readout]:
        shapes: list[Shape] = [*faces.CASE]
        readouts = [self._readout(self.window)] if self.window else []
        if self.picture:
            shapes.append(Photo(self.picture.data))
        else:
            shapes += self._scale_shapes()
            shapes.append(Label(self.title, (0, -30), 13, widest=76))
            shapes.append(Label(self.unit, (0, 17 if readouts else 32), 11, "#c0c0c0", widest=76))
        for left, top, right, bottom in (it.bounds for it in readouts):
            shapes.append(rectangle((left - 3, top - 2, right + 3, bottom + 2), "#808080"))
            shapes.append(rectangle((left - 2, top - 1, right + 2, bottom + 1), BLACK))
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
