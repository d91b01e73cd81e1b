"""The one pin notation, and the roles that a part can give a pin."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, NamedTuple

from pydantic import PlainValidator, WithJsonSchema


class PinRef(NamedTuple):
    number: int
    chip: str | None = None
    """The expander that it is on, or None for the board's own GPIO."""
    name: str | None = None
    """What a Blinka adapter or a joystick calls it, if that is not a number."""

    @property
    def written(self) -> int | str:
        """As a person would put it in a board file."""
        return str(self) if self.chip or self.name else self.number

    def __str__(self) -> str:
        return f"{self.chip}.{self.number}" if self.chip else self.name or f"GPIO{self.number}"


# The firmware knows pins only by number, so these take the ones that no ESP32 has.
NAMED_PINS = dict(enumerate("C0 C1 C2 C3 C4 C5 C6 C7 G0 G1 G2 G3 SDA SCL".split(), 50))  # noqa: SIM905
_BY_NAME = {name: PinRef(number, name=name) for number, name in NAMED_PINS.items()}

JOYSTICK = "joystick"
"""The `chip` of a USB game controller. Its inputs are numbered in these three ranges."""
BUTTONS = range(1000, 1256)
AXES = range(2000, 2032)
HAT_SIDES = ("up", "right", "down", "left")
HATS = range(3000, 3000 + 8 * len(HAT_SIDES))
JOYSTICK_PINS = {
    number: PinRef(number, name=name)
    for number, name in (
        *((it, f"button.{it - BUTTONS.start}") for it in BUTTONS),
        *((it, f"axis.{it - AXES.start}") for it in AXES),
        *((it, f"hat.{(it - HATS.start) // 4}.{HAT_SIDES[(it - HATS.start) % 4]}") for it in HATS),
    )
}


_PIN = re.compile(r"(?:(?P<chip>[\w-]+)\.|(?:GP)?IO ?|GP|D)?(?P<number>\d{1,4})", re.I | re.A)


def _parse_pin(written: object) -> PinRef:
    if isinstance(written, PinRef):
        return written
    if isinstance(written, str) and (named := _BY_NAME.get(written.strip().upper())):
        return named
    found = _PIN.fullmatch(str(written).strip()) if type(written) in (int, str) else None
    if not found:
        raise ValueError(f'{written!r} is not a pin. Write 13, "GPIO13" or, on a chip, "left.3"')
    return PinRef(int(found["number"]), found["chip"])


Pin = Annotated[
    PinRef,
    PlainValidator(_parse_pin),
    # The page offers a drawing of the board for whatever has this format.
    WithJsonSchema({"anyOf": [{"type": "integer"}, {"type": "string"}], "format": "pin"}),
]


class Role(StrEnum):
    CONTACT = "contact"  # an input that needs a pull-up
    ANALOG = "analog"
    OUTPUT = "output"
    PWM = "pwm"

    @property
    def drives(self) -> bool:
        return self in (Role.OUTPUT, Role.PWM)


@dataclass(frozen=True, slots=True)
class PinUse:
    pin: PinRef
    role: Role
    key: tuple[str | int, ...]
    """Where it is written within the part's table, such as ("pins", "clk")."""
    bus_line: str | None = None
    """Parts that name the same line of a bus, such as "clk", may share the pin."""
    urgent: bool = False
    """It must be sampled between all slices of work, as a knob's is."""
    pulled_up: bool = False
    """Something outside the board keeps it from floating."""
    fastest: int | None = None
    """The GPIO on which a plain ESP32 drives it fastest."""
    is_built_in: bool = False
    """The board's maker has wired it, and has seen to it that the board still starts."""
