"""What the host's own pins can do under Blinka. The pins that a file uses say which adapter it is
for, so none has to be attached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pitlink.contract.notices import Severity
from pitlink.parts.base import Key, Part
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Layout
from pitlink.parts.pins import NAMED_PINS, PinRef, PinUse, Role

BLINKA = "blinka"

Uses = Sequence[tuple[Part, PinUse]]


@dataclass(frozen=True, slots=True)
class Adapter:
    title: str
    pins: tuple[str, ...]
    """Besides SDA and SCL."""
    listing: str
    variable: str | None = None
    """Blinka looks for a USB adapter only while this environment variable is set."""
    adc: tuple[str, ...] = ()


def _row(letter: str, first: int, last: int) -> tuple[str, ...]:
    return tuple(f"{letter}{number}" for number in range(first, last + 1))


ADAPTERS = (
    Adapter("Raspberry Pi", _row("D", 0, 27), "D0 to D27"),
    Adapter("FT232H", _row("D", 4, 7) + _row("C", 0, 7), "D4 to D7 or C0 to C7", "BLINKA_FT232H"),
    Adapter("MCP2221", _row("G", 0, 3), "G0 to G3", "BLINKA_MCP2221", adc=_row("G", 1, 3)),
)
_PI_BUS = {"D2": "SDA", "D3": "SCL"}


def _name(use: PinUse) -> str:
    return use.pin.name or f"D{use.pin.number}"


def _likeliest(uses: Sequence[PinUse]) -> list[Adapter]:
    names = {_name(use) for use in uses if use.pin.chip is None}
    fits = {adapter: len(names.intersection(adapter.pins)) for adapter in ADAPTERS}
    return [adapter for adapter in ADAPTERS if fits[adapter] == max(fits.values())]


def every_pin() -> list[PinRef]:
    """Those of all the adapters, and the two of the I2C bus."""
    numbers = sorted({int(name[1:]) for it in ADAPTERS for name in it.pins if name[0] == "D"})
    named = [PinRef(number, name=name) for number, name in NAMED_PINS.items()]
    return [*map(PinRef, numbers), *named]


def adapters_for(layout: Layout) -> list[Adapter]:
    """Those that have the pins which the board uses."""
    return _likeliest(layout.uses[None])


def describe_adapter(layout: Layout) -> str:
    titles = " or ".join(adapter.title for adapter in adapters_for(layout))
    return f"its pins suit the {titles}, and its speed depends on this computer"


def adapter_faults(uses: Uses) -> Iterator[tuple[Part, Key, str, Severity]]:
    adapter = _likeliest([use for _, use in uses])[0]
    own = [(part, use) for part, use in uses if use.pin.chip is None]
    names = {_name(use) for _, use in own}
    for part, use in own:
        if cause := _why_unusable(adapter, part, use, names):
            yield part, use.key, f"{_name(use)} {cause}", Severity.ERROR
    if not adapter.variable:
        return
    floating = [(part, use) for part, use in own if use.role is Role.CONTACT and not use.pulled_up]
    for part, use in floating[:1]:
        pins = ", ".join(_name(use) for _, use in floating)
        text = (
            f"the {adapter.title} has no pull-ups. Fit 10 kΩ to 3.3 V on each of {pins}, and "
            "say external_pullup = true"
        )
        yield part, use.key, text, Severity.WARNING
    hurried = {part.name: (part, use) for part, use in uses if use.urgent or part.kind == "stepper"}
    for part, use in hurried.values():
        text = (
            f"each use of a pin on the {adapter.title} is a USB transfer, so a {part.kind} can "
            "only move slowly. Put it on an ESP32 if it must be quick"
        )
        yield part, use.key, text, Severity.WARNING


def _why_unusable(adapter: Adapter, part: Part, use: PinUse, in_use: set[str]) -> str | None:
    name = _name(use)
    if isinstance(part, I2cChip) and use.bus_line:
        if name == use.bus_line.upper():
            return None
        return 'cannot carry I2C under Blinka. Write pins = { sda = "SDA", scl = "SCL" }'
    if name in _PI_BUS.values():
        return f"is only for I2C. Use {adapter.listing}"
    if name not in adapter.pins:
        return (
            f"does not exist on the {adapter.title}, which best fits this file's pins. "
            f"Use {adapter.listing}"
        )
    if _PI_BUS.get(name) in in_use:
        return f"is the same pin as {_PI_BUS[name]}, which an I2C chip has. Use another"
    if use.role is Role.ANALOG and name not in adapter.adc:
        choices = "".join(f"{pin}, " for pin in adapter.adc)
        return f"has no ADC on the {adapter.title}. Use {choices}an ADS1115 or an ESP32"
    if use.role is Role.PWM and adapter.variable:
        return f"has no PWM on the {adapter.title}. Use a PCA9685 or, for a lamp, dimmed = false"
    if part.kind == "ws2812":
        return "cannot time a WS2812's pulses under Blinka. Put the strip on an ESP32"
    return None
