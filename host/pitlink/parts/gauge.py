"""What servo and stepper gauges share: a dial, and where each reading lies on it."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.contract.values import interpolate
from pitlink.parts.base import Chip, Key, Output, OutputKind

Pair = Annotated[
    Sequence[Annotated[float, Field(ge=-1e9, le=1e9)]], Field(min_length=2, max_length=2)
]


@dataclass(slots=True, unsafe_hash=True)
class Raw(OutputState):
    """Puts a needle at a pulse width or a step, whatever its dial and trim say."""


def finite(state: OutputState) -> float | None:
    value = state.value
    return value if isinstance(value, (float, int)) and math.isfinite(value) else None


class Scaled(Output):
    """An output that is given a reading in the sim's units."""

    shows = OutputKind.NUMBER

    range: Pair = Field((0, 1), description="The lowest and highest reading.")

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.range[0] >= self.range[1]:
            yield ("range",), "the first reading must be below the second. Write [lowest, highest]"


class Gauge(Scaled):
    """A position is a servo's pulse width in microseconds, or a stepper's step from home."""

    calibration: Sequence[Pair] | None = Field(
        None,
        min_length=2,
        max_length=64,
        description="[reading, position] pairs, interpolated. A position is a servo's pulse "
        "width in microseconds, or a stepper's step from home.",
    )
    sweep: float | None = Field(
        None, gt=0, le=360, description="Degrees that the needle turns over `range`."
    )
    park: float | None = Field(
        None, description="The reading shown when there is no data. By default, the lowest."
    )
    trim: int = Field(0, ge=-10_000, le=10_000, description="Added to every position.")
    reverse: bool = Field(False, description="The motor turns the other way.")
    smooth_ms: int = Field(
        80, ge=10, le=2000, description="How far the needle lags, to glide between readings."
    )

    @property
    @abstractmethod
    def degrees(self) -> float:
        """How far the needle turns over `range`."""

    @property
    @abstractmethod
    def limits(self) -> tuple[int, int]:
        """The lowest and highest position that it can be sent to."""

    @property
    @abstractmethod
    def plain_ends(self) -> tuple[float, float]:
        """The positions of the ends of `range`, without `calibration`."""

    @cached_property
    def points(self) -> list[tuple[float, float]]:
        pairs = self.calibration or zip(self.range, self.plain_ends, strict=True)
        return [(reading, position) for reading, position in pairs]

    def on_dial(self, reading: float) -> float:
        low, high = self.range
        return low if reading < low else high if reading > high else reading

    def angle(self, reading: float) -> float:
        """Degrees clockwise from the lowest reading, for drawing the dial."""
        first, last, here = (interpolate(self.points, at) for at in (*self.range, reading))
        return self.degrees * (here - first) / (last - first)

    def position(self, state: OutputState) -> int:
        value = finite(state)
        if value is None:
            value = self.range[0] if self.park is None else self.park
        elif isinstance(state, Raw):
            return self.reachable(round(value))
        return self.reachable(round(interpolate(self.points, self.on_dial(value)) + self.trim))

    def reachable(self, position: int) -> int:
        low, high = self.limits
        return low if position < low else high if position > high else position

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if wrong_range := list(super().faults(chips)):
            yield from wrong_range
            return
        if self.park is not None and not self.range[0] <= self.park <= self.range[1]:
            yield ("park",), "it is off the dial. Give a reading within `range`"
        if fault := self._dial_fault():
            yield ("calibration" if self.calibration else "sweep",), fault

    def _dial_fault(self) -> str | None:
        readings, positions = zip(*self.points, strict=True)
        low, high = self.limits
        if any(before >= after for before, after in pairwise(readings)):
            return "the readings must rise from pair to pair. Put them in order"
        rises = [after - before for before, after in pairwise(positions)]
        if not (min(rises) > 0 or max(rises) < 0):
            return "the positions must all rise or all fall. Measure them again"
        if readings[0] > self.range[0] or readings[-1] < self.range[1]:
            return (
                f"it covers {readings[0]:g} to {readings[-1]:g}, which is less than `range`. "
                f"Add pairs, or write range = [{readings[0]:g}, {readings[-1]:g}]"
            )
        if min(positions) < low or max(positions) > high:
            return f"this motor reaches only positions {low} to {high}. Keep the dial within them"
        return None
