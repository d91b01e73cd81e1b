"""Conversion between the units that sims and instruments use."""

import math
import re

from pitlink.contract.notices import unknown

_FOOT, _POUND, _MILE, _NAUTICAL_MILE = 0.3048, 0.45359237, 1609.344, 1852.0

# For each quantity, every unit's size in the first.
_QUANTITIES: list[dict[str, float]] = [
    {"m": 1, "km": 1000, "ft": _FOOT, "in": 0.0254, "mi": _MILE, "nm": _NAUTICAL_MILE},
    {
        "m/s": 1,
        "km/h": 1 / 3.6,
        "kt": _NAUTICAL_MILE / 3600,
        "mph": _MILE / 3600,
        "ft/s": _FOOT,
        "ft/min": _FOOT / 60,
    },
    {"hPa": 1, "bar": 1000, "inHg": 33.86389, "mmHg": 1.333224, "psi": 68.94757, "ata": 980.665},
    {"kg": 1, "lb": _POUND},
    {"l": 1, "gal": 3.785411784},
    {"deg": 1, "rad": 180 / math.pi},
    {"deg/s": 1, "rad/s": 180 / math.pi, "rpm": 6},
    {"Hz": 1, "kHz": 1e3, "10kHz": 1e4, "MHz": 1e6},
    {"s": 1, "min": 60, "h": 3600},
    {"ratio": 1, "%": 0.01},
    {"degC": 1, "degF": 5 / 9, "K": 1},
]
_ZERO_CELSIUS = {"degF": 32.0, "K": 273.15}
UNITS = [unit for quantity in _QUANTITIES for unit in quantity]
_SPELLINGS = {unit.lower(): unit for unit in UNITS if len(unit) > 1} | {
    **dict.fromkeys(("kts", "knots"), "kt"),
    **dict.fromkeys(("degs", "degrees"), "deg"),
    "m": "m",
    "feet": "ft",
    "fpm": "ft/min",
    "fps": "ft/s",
    "mps": "m/s",
    "kmh": "km/h",
    "degps": "deg/s",
    "lbs": "lb",
    "volts": "V",
    "amps": "A",
}
# As words of a name, these seldom mean a unit. X-Plane's "hz" is also used for kHz and 10 kHz.
_MISLEADING = {"in", "min", "mi", "bar", "hz", "ratio"}


def unit_in_name(name: str) -> str:
    """The unit of a value such as `indicated-speed-kt` or `altitude_ft_pilot`, or nothing."""
    words = re.findall(r"[a-z]+", name.rpartition("/")[2].lower())
    units = [_SPELLINGS[it] for it in words if it in _SPELLINGS and it not in _MISLEADING]
    # A name that ends in "deg_sec" or "kg_per_hour" is of a rate.
    is_rate = not {"per", "sec", "min"}.isdisjoint(words)
    return units[0] if len(units) == 1 and not is_rate else ""


class Conversion(tuple[float, float]):
    """The factor, and the offset to add after it."""

    unit: str
    """That of the result."""


def conversion(source: str, result: str) -> Conversion:
    sizes = next((quantity for quantity in _QUANTITIES if source in quantity), None)
    if sizes is None:
        raise ValueError(unknown("unit", source, UNITS))
    if result not in sizes:
        raise ValueError(f"{source} converts to {', '.join(sizes)}, but not to `{result}`")
    factor = sizes[source] / sizes[result]
    offset = _ZERO_CELSIUS.get(result, 0) - factor * _ZERO_CELSIUS.get(source, 0)
    converted = Conversion((factor, offset))
    converted.unit = result
    return converted
