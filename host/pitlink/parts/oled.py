"""SSD1306 and SH1106: OLEDs 128 pixels wide. The host sends characters, and the board draws."""

from itertools import groupby
from types import MappingProxyType
from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from pitlink.parts.circuit import (
    Circuit,
    Component,
    powered,
)
from pitlink.parts.layout import Cost, Layout
from pitlink.parts.text import Text, TextChip

_COLUMNS = 21
_LONGEST_TRANSFER = 33


class _Run(NamedTuple):
    """Characters side by side. It takes `width` bytes of memory for each row that it covers."""

    row: int
    column: int
    width: int
    scale: int


class Oled(TextChip):
    addresses = (0x3C, 0x3D)
    codes = MappingProxyType({chr(code): code for code in range(0x20, 0x7F)} | {"°": 0x7F})
    has_fonts = True
    is_sh1106: ClassVar[bool] = False

    address: int = 0x3C
    height: Literal[32, 64] = Field(64, description="In pixels.")
    flip: bool = Field(False, description="It is mounted upside down.")

    @property
    def grid(self) -> tuple[int, int]:
        return self.height // 8, _COLUMNS

    def _runs(self, layout: Layout) -> list[_Run]:
        """The fields, and then the gaps between them, so that a refresh reaches every pixel."""
        fields = [it for it in layout.controls if isinstance(it, Text) and it.chip == self.name]
        runs = [_Run(field.row, field.column, field.width, field.scale) for field in fields]
        covered = {place for field in fields for place in field.places()}
        for row in range(self.height // 8):
            places = [(row, column) for column in range(_COLUMNS)]
            for is_covered, group in groupby(places, covered.__contains__):
                if not is_covered:
                    gap = list(group)
                    runs.append(_Run(*gap[0], len(gap), 1))
        return runs

    def first_cell(self, layout: Layout, field: Text) -> int:
        runs = self._runs(layout)
        before = runs[: runs.index(_Run(field.row, field.column, field.width, field.scale))]
        return 1 + sum(run.width * run.scale for run in before)

    def attach(self, layout: Layout) -> None:
        runs = self._runs(layout)
        glass = (self.is_sh1106, self.height, self.flip)
        layout.add(
            "oled",
            (*self.bus_params(layout), *glass, *(word for run in runs for word in run)),
            label=self.name,
            size=1 + sum(run.width * run.scale for run in runs),
            cost=Cost(write=self.transfer_us(layout, _LONGEST_TRANSFER)),
        )

    def connect(self, circuit: Circuit) -> None:
        what = f"{self.kind.upper()} OLED, 128 by {self.height}"
        mark = f"0x{self.address << 1:02X}"
        notes = [f"Its address is {self.address:#04x}, which its address resistor may call {mark}."]
        circuit.add(Component(self.name, what, [*self.signals(circuit), *powered()], notes=notes))


class Ssd1306(Oled):
    kind = "ssd1306"


class Sh1106(Oled):
    kind = "sh1106"
    is_sh1106 = True

    height: Literal[64] = 64
