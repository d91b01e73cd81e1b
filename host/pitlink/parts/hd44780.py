"""HD44780: a character LCD behind a PCF8574 backpack."""

from types import MappingProxyType
from typing import Literal

from pydantic import Field

from pitlink.parts.circuit import (
    Circuit,
    Component,
    Rail,
    Terminal,
    powered,
)
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.text import Text, TextChip

# The usual character ROM, A00, has a yen sign and an arrow where ASCII has \ and ~.
_CODES = {chr(code): code for code in range(0x20, 0x7E) if chr(code) != "\\"} | {
    "→": 0x7E, "←": 0x7F, "°": 0xDF, "ä": 0xE1, "ö": 0xEF, "ü": 0xF5,
}  # fmt: skip


class Hd44780(TextChip):
    kind = "hd44780"
    addresses = (*range(0x20, 0x28), *range(0x38, 0x40))
    codes = MappingProxyType(_CODES)

    address: int = 0x27
    khz: int = Field(100, ge=10, le=100, description="The backpack takes 100 at most.")
    columns: int = Field(16, ge=8, le=20)
    rows: Literal[1, 2, 4] = 2

    @property
    def grid(self) -> tuple[int, int]:
        return self.rows, self.columns

    def first_cell(self, layout: Layout, field: Text) -> int:
        return 1 + field.row * self.columns + field.column

    def attach(self, layout: Layout) -> None:
        layout.add(
            "hd44780",
            (*self.bus_params(layout), self.columns),
            label=self.name,
            size=1 + self.rows * self.columns,
            cost=Cost(write=self.transfer_us(layout, 10)),
        )

    def connect(self, circuit: Circuit) -> None:
        sda, scl = circuit.shifted_both_ways(*self.bus_leads(circuit))
        terminals = [Terminal("SDA", sda), Terminal("SCL", scl), *powered(Rail.FIVE)]
        backpack = "PCF8574A" if self.address >= 0x38 else "PCF8574"
        what = f"{self.columns} by {self.rows} LCD with a {backpack} backpack"
        notes = [self.address_pads(self.address | 7)]
        circuit.add(Component(self.name, what, terminals, notes=notes, milliamps=200))
