"""TM1637: a module of four or six digits on two wires of its own."""

from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import Field

from pitlink.parts.base import Chip, Key, Table
from pitlink.parts.circuit import (
    Circuit,
    Component,
    powered,
)
from pitlink.parts.digits import DigitChip
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.pins import Pin, PinUse, Role
from pitlink.parts.segments import seven_segments

# The grid of each digit, from the right. Six-digit modules wire each half backwards.
_GRIDS = {4: (3, 2, 1, 0), 6: (3, 4, 5, 0, 1, 2)}
_BRIGHTNESS = 6


class Tm1637Pins(Table):
    clk: Pin
    dio: Pin


class Tm1637(DigitChip):
    kind = "tm1637"

    pins: Tm1637Pins
    digits: Literal[4, 6] = 4
    colon: bool = Field(False, description="A clock module, with a colon and no decimal points.")

    @property
    def digit_count(self) -> int:
        return self.digits

    def pin_uses(self) -> Iterator[PinUse]:
        yield PinUse(self.pins.clk, Role.OUTPUT, ("pins", "clk"), bus_line="TM1637 clk")
        yield PinUse(self.pins.dio, Role.OUTPUT, ("pins", "dio"))

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.colon and self.digits != 4:
            yield ("colon",), "only a module of 4 digits has a colon. Remove `colon`"

    def attach(self, layout: Layout) -> None:
        pins = map(layout.number, (self.pins.clk, self.pins.dio))
        layout.add("tm1637", pins, label=self.name, size=_BRIGHTNESS + 1, cost=Cost(write=400))

    def cells(self, text: str | None, width: int) -> list[tuple[str, str]]:
        is_lamp_test = text == "8." * width
        if self.colon and text and not is_lamp_test:
            text = text.replace(".", "_")  # or 1.5 would pass for 15
        return super().cells(text, width)

    def put(self, memory: dict[int, int], digit: int, character: str, mark: str) -> None:
        memory[_GRIDS[self.digits][digit]] = seven_segments(character, mark)

    def dim(self, memory: dict[int, int], digits: range, brightness: float) -> None:
        memory[_BRIGHTNESS] = round(brightness * 7)

    def connect(self, circuit: Circuit) -> None:
        terminals, notes = [*self.signals(circuit), *powered()], self.fields_note(circuit)
        what = f"TM1637 module, {self.digits} digits"
        circuit.add(Component(self.name, what, terminals, notes=notes))
