"""How each analog converter turns volts into readings, and the parts that depend on that.

The firmware always reports a converter's own counts, and a calibration is stored in those."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from pitlink.contract.values import interpolate
from pitlink.parts.ads1115 import Ads1115
from pitlink.parts.base import Chip
from pitlink.parts.circuit import Rail, Terminal, resistor
from pitlink.parts.pins import JOYSTICK, PinRef

FULL_SCALE = 4095
SUPPLY_VOLTS = 3.3
LEAST_GAP = 120
"""Readings that are closer than this cannot be told apart through a converter's noise."""

Raw = Annotated[int, Field(ge=0, le=FULL_SCALE)]
Ohms = Annotated[float, Field(ge=1, le=10_000_000)]

_E12 = (1.0, 1.2, 1.5, 1.8, 2.2, 2.7, 3.3, 3.9, 4.7, 5.6, 6.8, 8.2, 10.0)
_UNNOTICED_VOLTS = 0.25  # A lever's mechanism seldom reaches this last part of a track anyway.


@dataclass(frozen=True, slots=True)
class Adc:
    title: str
    curve: tuple[tuple[float, int], ...]
    """Volts and readings of a typical chip, up to the first voltage that reads no higher."""
    spread: float = 0.05
    """By what share one chip's readings may differ from those."""

    @property
    def top_volts(self) -> float:
        return self.curve[-1][0]

    def reading(self, volts: float) -> int:
        return round(interpolate(self.curve, volts))

    def clips(self, volts: float) -> bool:
        """Whether a part that rises to this voltage loses a part of its travel that matters."""
        return volts > self.top_volts + _UNNOTICED_VOLTS

    def resistor_above(self, ohms: float) -> float:
        """The smallest stock resistor that keeps a track of so many ohms within the range."""
        least = ohms * (SUPPLY_VOLTS / self.top_volts - 1)
        decade = 10.0 ** math.floor(math.log10(least))
        return next(round(step * decade, 2) for step in _E12 if step * decade >= least)


_BENT = ((0.1, 0), (2.5, 2950), (3.1, FULL_SCALE))
_LINEAR = ((0.0, 0), (SUPPLY_VOLTS, FULL_SCALE))
_ADS1115 = Adc("ADS1115", _LINEAR, spread=0)
_ADCS = {
    "esp32": Adc("ESP32", _BENT),
    "esp32s2": Adc("ESP32-S2", ((0.0, 0), (2.55, FULL_SCALE))),
    "esp32s3": Adc("ESP32-S3", _BENT),
    "esp32c3": Adc("ESP32-C3", ((0.0, 0), (2.9, FULL_SCALE))),
    "esp32c6": Adc("ESP32-C6", ((0.0, 0), (SUPPLY_VOLTS, 3350))),
    "blinka": Adc("MCP2221", _LINEAR, spread=0),
    JOYSTICK: Adc("joystick", _LINEAR, spread=0),
}


def adc_of(pin: PinRef, mcu: str, chips: Mapping[str, Chip]) -> Adc:
    """A multiplexer only passes a voltage on to the board's own converter."""
    return _ADS1115 if isinstance(chips.get(pin.chip or ""), Ads1115) else _ADCS[mcu]


def top_volts(ohms: float, series_ohms: float | None) -> float:
    """At the upper end of a track or a ladder, below any resistor that joins it to the supply."""
    return SUPPLY_VOLTS * ohms / (ohms + (series_ohms or 0))


def resistance(ohms: float) -> str:
    return f"{ohms / 1000:g} kΩ" if ohms >= 1000 else f"{ohms:g} Ω"


def resistor_remedy(adc: Adc, ohms: float, what: str) -> str:
    stock = adc.resistor_above(ohms)
    return (
        f"Put a {resistance(stock)} resistor between 3.3 V and {what}, and write "
        f"series_ohms = {stock:.10g}"
    )


def top_terminal(name: str, series_ohms: float | None) -> Terminal:
    """The end of a track or a ladder that goes to the supply."""
    return Terminal(
        name, Rail.LOGIC, through=resistor(resistance(series_ohms)) if series_ohms else None
    )
