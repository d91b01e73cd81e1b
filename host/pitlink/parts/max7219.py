"""MAX7219: eight digits a module, chained through DOUT. Digit 0 is the rightmost, and each further
module lies to the left of the one that feeds it."""

from collections.abc import Iterator

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.parts.base import Part, Table
from pitlink.parts.circuit import (
    Circuit,
    Component,
    Lead,
    Rail,
    Socket,
    Terminal,
    powered,
)
from pitlink.parts.digits import DigitChip, Digits
from pitlink.parts.expander import Expander
from pitlink.parts.layout import SPI_BYTE_US, Cost, Layout, Painter
from pitlink.parts.led import Led
from pitlink.parts.pins import Pin, PinRef, PinUse, Role
from pitlink.parts.segments import POINT, seven_segments

_DIGITS = 8
_MODULE_BYTES = _DIGITS + 1  # the digit registers, then the intensity
_LAMPS = 8 * _DIGITS
_SET_BY_DIGITS = 0x10  # in a bit of the intensity that the chip ignores

# The chip wants segment a in bit 6 and g in bit 0.
_REGISTER = [int(f"{cell & ~POINT:07b}"[::-1], 2) | cell & POINT for cell in range(256)]


class Max7219Pins(Table):
    din: Pin
    clk: Pin
    cs: Pin


class Max7219(DigitChip, Expander):
    kind = "max7219"
    roles = frozenset({Role.OUTPUT})

    pins: Max7219Pins
    chain: int = Field(1, ge=1, le=16, description="How many modules are chained.")
    lamp_brightness: float = Field(
        0.5, ge=0, le=1, description="Of single LEDs, on a module that has no digits."
    )

    @property
    def pin_count(self) -> int:
        return _LAMPS * self.chain

    @property
    def digit_count(self) -> int:
        return _DIGITS * self.chain

    @property
    def module_digits(self) -> int:
        return _DIGITS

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
            cost=Cost(write=20 + 2 * SPI_BYTE_US * self.chain),
        )

    def put(self, memory: dict[int, int], digit: int, character: str, mark: str) -> None:
        # Each module that comes before has one byte more than it has digits.
        memory[digit + digit // _DIGITS] = _REGISTER[seven_segments(character, mark)]

    def dim(self, memory: dict[int, int], digits: range, brightness: float) -> None:
        for module in range(digits[0] // _DIGITS, digits[-1] // _DIGITS + 1):
            memory[module * _MODULE_BYTES + _DIGITS] = _SET_BY_DIGITS | round(brightness * 15)

    def objection(self, user: Part, pin: PinRef, parts: list[Part]) -> str | None:
        if not isinstance(user, Led) or user.invert:
            return f"`{self.name}` can only light LEDs, and without `invert`. Use another pin"
        digit = pin.number // 8
        for field in (part for part in parts if isinstance(part, Digits)):
            if field.chip == self.name and digit in field.wired_digits(self):
                return f"this is a segment of digit {digit}, which `{field.name}` has. Move one"
        return None

    def lamp_painter(self, address: int, lamp: Led) -> Painter:
        module = lamp.pin.number // _LAMPS
        paint_bit = super().lamp_painter(address + module * (_MODULE_BYTES - _DIGITS), lamp)
        intensity = address + module * _MODULE_BYTES + _DIGITS

        def paint(memory: bytearray, state: OutputState) -> None:
            paint_bit(memory, state)
            if not memory[intensity] & _SET_BY_DIGITS:
                memory[intensity] = round(self.lamp_brightness * 15)

        return paint

    def _module_name(self, module: int) -> str:
        return f"{self.name}, module {module}" if self.chain > 1 else self.name

    def socket(self, number: int) -> Socket:
        module, lamp = divmod(number, _LAMPS)
        owner, (digit, segment) = self._module_name(module), divmod(lamp, 8)
        anode = Lead(owner, f"SEG {[*'GFEDCBA', 'DP'][segment]}")
        return Socket(anode, Lead(owner, f"DIG {digit}"), limits_current=True)

    def connect(self, circuit: Circuit) -> None:
        din, clk, cs = circuit.raised(self.pins.din, self.pins.clk, self.pins.cs)
        for module in range(self.chain):
            name, notes = self._module_name(module), self.fields_note(circuit, module)
            if self.chain > 1:
                place = f"left of module {module - 1}" if module else "furthest to the right"
                notes.append(f"In one row of digits, it stands {place}.")
            signals = Terminal("DIN", din), Terminal("CLK", clk), Terminal("CS or LOAD", cs)
            terminals = [*signals, *powered(Rail.FIVE)]
            circuit.add(Component(name, "MAX7219 module", terminals, notes=notes, milliamps=330))
            din = Lead(name, "DOUT")
