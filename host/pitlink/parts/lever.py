"""A potentiometer between 3.3 V and ground."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, model_validator

from pitlink.parts.base import Input, Motion
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import Pin, PinUse, Role

FULL_SCALE = 4095
# A wiper stops a little short of its track's ends, and must still give exactly 0 and 1.
_END_MARGIN = 40
LEAST_GAP = 120
"""Readings that are closer than this cannot be told apart through a converter's noise."""

Raw = Annotated[int, Field(ge=0, le=FULL_SCALE)]


class Lever(Input):
    kind = "lever"
    motion = Motion.SLIDING

    pin: Pin = Field(description="The wiper's pin.")
    invert: bool = Field(False, description="It stands at 1 where the reading is lowest.")
    raw_min: Raw = Field(0, description="The reading at the stop where it is lowest.")
    raw_max: Raw = Field(FULL_SCALE, description="The reading at the stop where it is highest.")
    raw_centre: Raw | None = Field(None, description="The reading that counts as half way.")

    @model_validator(mode="after")
    def _check_calibration(self) -> Self:
        marks = [raw for raw in (self.raw_min, self.raw_centre, self.raw_max) if raw is not None]
        if any(high - low < LEAST_GAP for low, high in pairwise(marks)):
            raise ValueError(
                f"`raw_min`, any `raw_centre` and `raw_max` must each rise by {LEAST_GAP} or more. "
                "To reverse a lever, use `invert = true`"
            )
        return self

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.ANALOG, ("pin",))

    def attach(self, layout: Layout) -> None:
        pin = layout.analog(self.pin, label=self.name)
        layout.readers[self.name] = Reader((pin,), self._position)

    def _position(self, raw: Sequence[int]) -> float:
        low, high = self.raw_min + _END_MARGIN, self.raw_max - _END_MARGIN
        centre = (low + high) / 2 if self.raw_centre is None else self.raw_centre
        half = centre - low if raw[0] < centre else high - centre
        travel = min(1.0, max(0.0, 0.5 + (raw[0] - centre) / half / 2))
        return 1.0 - travel if self.invert else travel
