"""A potentiometer between 3.3 V and ground."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Self

from pydantic import Field, field_validator, model_validator

from pitlink.contract.values import interpolate
from pitlink.parts.adc import (
    FULL_SCALE,
    LEAST_GAP,
    Adc,
    Ohms,
    Raw,
    adc_of,
    resistance,
    resistor_remedy,
    top_terminal,
    top_volts,
)
from pitlink.parts.base import Chip, Input, Key, Motion
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Rail,
    Terminal,
)
from pitlink.parts.layout import Layout, Reader
from pitlink.parts.pins import Pin, PinUse, Role

# A wiper stops a little short of its track's ends, and must still give exactly 0 and 1.
_END_MARGIN = 40
_MOST_ZONES = 32
# The words that are left out already mean something after `on`.
_ZONE_NAME = re.compile(r"(?!(?:any|on|off|cw)$)[^\W\d][\w-]{0,31}")
_WEAKEST_TRACK = 0.8  # a potentiometer's resistance may be a fifth below its marking


class Lever(Input):
    kind = "lever"
    motion = Motion.SLIDING

    pin: Pin = Field(description="The wiper's pin.")
    invert: bool = Field(False, description="It stands at 1 where the reading is lowest.")
    raw_min: Raw = Field(0, description="The reading at the stop where it is lowest.")
    raw_max: Raw | None = Field(
        None,
        description="The reading at the stop where it is highest. By default, one that every chip "
        "of the board's kind can reach.",
    )
    raw_centre: Raw | None = Field(None, description="The reading that counts as half way.")
    ohms: Ohms = Field(10_000, description="The potentiometer's resistance.")
    series_ohms: Ohms | None = Field(
        None, description="A resistor that is fitted between 3.3 V and the potentiometer."
    )
    zones: dict[str, tuple[float, float]] | None = Field(
        None, max_length=_MOST_ZONES, description="Named stretches of its travel, from 0 to 1."
    )

    @field_validator("zones")
    @classmethod
    def _check_zones(cls, zones: dict[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
        for name, (start, end) in zones.items():
            if not _ZONE_NAME.fullmatch(name):
                raise ValueError(f"a zone cannot be called {name!r:.40}. Give it a word of its own")
            if not 0 <= start <= end <= 1:
                raise ValueError(
                    f"`{name}` must run upwards within the travel of 0 to 1, as in [0, 0.2], "
                    f"and not from {start:g} to {end:g}"
                )
        return zones

    def zones_at(self, travel: float) -> frozenset[str]:
        """Where two zones meet, the lever is in the upper one."""
        return frozenset(
            name
            for name, (start, end) in (self.zones or {}).items()
            if start <= travel < end or start < end == travel == 1
        )

    @model_validator(mode="after")
    def _check_calibration(self) -> Self:
        highest = FULL_SCALE if self.raw_max is None else self.raw_max
        marks = [raw for raw in (self.raw_min, self.raw_centre, highest) if raw is not None]
        if any(high - low < LEAST_GAP for low, high in pairwise(marks)):
            raise ValueError(
                f"`raw_min`, any `raw_centre` and `raw_max` must each rise by {LEAST_GAP} or more. "
                "To reverse a lever, use `invert = true`"
            )
        return self

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pin, Role.ANALOG, ("pin",))

    def cautions(self, mcu: str, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        adc, volts = adc_of(self.pin, mcu, chips), self._volts()
        end = (self.raw_max or FULL_SCALE) - _END_MARGIN
        if adc.clips(volts) and end >= FULL_SCALE - _END_MARGIN:
            track = f"this {resistance(self.ohms)} potentiometer"
            yield (
                ("pin",),
                f"the {adc.title} reads no higher than {adc.top_volts:g} V, so the last "
                f"{1 - adc.top_volts / volts:.0%} of this lever's travel does nothing. "
                f"{resistor_remedy(adc, self.ohms, track)}. For another potentiometer, give `ohms`",
            )
        elif self.raw_max and end > adc.reading(self._volts(1 / _WEAKEST_TRACK)) * (1 + adc.spread):
            yield (
                ("raw_max",),
                f"the {adc.title} reads only about {adc.reading(volts)} here, so this lever "
                "will stop short of its end. Remove `raw_max`, or run `pitlink calibrate`",
            )

    def attach(self, layout: Layout) -> None:
        pin = layout.analog(self.pin, label=self.name)
        marks = self._marks(adc_of(self.pin, layout.mcu, layout.chips))
        layout.readers[self.name] = Reader((pin,), partial(self._position, *marks))

    def reading_at(self, position: float, layout: Layout) -> float:
        """The converter's reading that gives this position."""
        marks = self._marks(adc_of(self.pin, layout.mcu, layout.chips))
        travel = 1 - position if self.invert else position
        return interpolate(list(zip((0, 0.5, 1), marks, strict=True)), travel)

    def _volts(self, tolerance: float = 1.0) -> float:
        return top_volts(self.ohms * tolerance, self.series_ohms)

    def _marks(self, adc: Adc) -> tuple[float, float, float]:
        """The readings that give 0, 0.5 and 1. Without `raw_max`, the end is where even the
        weakest chip and potentiometer get to, and the centre is where typical ones have it."""
        weakest = adc.reading(self._volts(_WEAKEST_TRACK) * (1 - adc.spread))
        end = self.raw_max or max(weakest, (self.raw_centre or self.raw_min) + LEAST_GAP)
        low, high = self.raw_min + _END_MARGIN, end - _END_MARGIN
        typical = (self.raw_min + (self.raw_max or adc.reading(self._volts()))) / 2
        centre = typical if low < typical < high else (low + high) / 2
        return low, self.raw_centre or centre, high

    def _position(self, low: float, centre: float, high: float, raw: Sequence[int]) -> float:
        half = centre - low if raw[0] < centre else high - centre
        travel = min(1.0, max(0.0, 0.5 + (raw[0] - centre) / half / 2))
        return 1.0 - travel if self.invert else travel

    def connect(self, circuit: Circuit) -> None:
        low, high = ("end at 0%", "end at 100%")[:: -1 if self.invert else 1]
        ends = [Terminal(low, Rail.GROUND), top_terminal(high, self.series_ohms)]
        what = f"{resistance(self.ohms)} linear potentiometer"
        circuit.add(Component(self.name, what, [Terminal("wiper", circuit.lead(self.pin)), *ends]))
