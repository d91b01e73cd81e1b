"""MAX7219: eight digits a module, chained through DOUT. Digit 0 is the rightmost, and each further
module lies to the left of the one that feeds it."""

from collections.abc import Iterator

from pydantic import Field

from pitlink.contract.board import Look
from pitlink.parts.base import Table
from pitlink.parts.digits import DigitChip, Digits
from pitlink.parts.layout import Cost, Layout, Painter
from pitlink.parts.pins import Pin, PinUse, Role
from pitlink.parts.segments import POINT, seven_segments

_DIGITS = 8
_MODULE_BYTES = _DIGITS + 1  # the digit registers, then the intensity

# The chip wants segment a in bit 6 and g in bit 0.
_REGISTER = [int(f"{cell & ~POINT:07b}"[::-1], 2) | cell & POINT for cell in range(256)]


class Max7219Pins(Table):
    din: Pin
    clk: Pin
    cs: Pin


class Max7219(DigitChip):
    kind = "max7219"

    pins: Max7219Pins
    chain: int = Field(1, ge=1, le=16)

    @property
    def digit_count(self) -> int:
        return _DIGITS * self.chain

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pins.din, Role.OUTPUT, ("pins", "din"), bus_line="din")
        yield PinUse(self.pins.clk, Role.OUTPUT, ("pins", "clk"), bus_line="clk")
        yield PinUse(self.pins.cs, Role.OUTPUT, ("pins", "cs"))

    def attach(self, layout: Layout) -> None:
        pins = map(layout.number, (self.pins.din, self.pins.clk, self.pins.cs))
        layout.add(
            "max7219",
            (*pins, self.chain),
            label=self.name,
            size=_MODULE_BYTES * self.chain,
            cost=Cost(write=150 + 80 * self.chain),
        )

    def digit_painter(self, address: int, field: Digits) -> Painter:
        places = [divmod(field.offset + digit, _DIGITS) for digit in reversed(range(field.width))]
        registers = [address + module * _MODULE_BYTES + digit for module, digit in places]
        intensities = {address + module * _MODULE_BYTES + _DIGITS for module, _ in places}

        def paint(memory: bytearray, look: Look) -> None:
            brightness = field.brightness if look.brightness is None else look.brightness
            # The chip's lowest intensity still glows, so darkness takes blank digits.
            text = "" if brightness == 0 else None if look.value is None else str(look.value)
            for register, cell in zip(registers, seven_segments(text, field.width), strict=True):
                memory[register] = _REGISTER[cell]
            if brightness:
                for register in intensities:
                    memory[register] = round(brightness * 15)

        return paint
