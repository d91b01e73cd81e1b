"""A grid of characters that fills a colour screen, as a CDU's does."""

import math
import re
from collections.abc import Iterator, Mapping

from pydantic import Field

from pitlink.contract import styled
from pitlink.contract.board import OutputState
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.colors import Color
from pitlink.parts.layout import Layout
from pitlink.parts.lettering import CAPITALS, Font, dimmed
from pitlink.parts.screens import BoardLayer, Drawn, Screen

_SMALLEST_CELL = 6, 10
SIZES = 0.98, 0.76
"""Its large and small characters, as shares of a row's height."""
_FLAG = "NO DATA"
_HIGHEST_CELL = 48
"""A larger font would take most of a board's memory."""
_NUMBER = re.compile(r"\d+([.,:]\d+)*")


def _room(screen: Screen) -> tuple[int, int]:
    """On a round glass, it is the largest square."""
    width, height = screen.shown_size
    side = int(max(screen.controller.ram) / (math.sqrt(2) if screen.is_round else 1))
    return min(width, side), min(height, side)


def _cut(row: list[styled.Cell], columns: int) -> list[styled.Cell]:
    """What is left of a number that is cut would pass for the whole, so it is blotted out."""
    for number in _NUMBER.finditer("".join(it.character for it in row)):
        if (start := number.start()) < columns < number.end():
            return row[:start] + [it._replace(character="#") for it in row[start:columns]]
    return row[:columns]


class Grid(Output, Drawn):
    kind = "grid"
    shows = OutputKind.TEXT

    chip: str | None = Field(None, description="Without one, it is drawn only on the page.")
    columns: int = Field(24, ge=len(_FLAG), le=60)
    rows: int = Field(14, ge=1, le=30)
    color: Color = Field("#ffffff", description="Of text that has no colour of its own.")

    def page(self, state: OutputState) -> list[list[styled.Cell]]:
        if state.value is None:
            text = "\n" * (self.rows // 2) + _FLAG.center(self.columns)
            return styled.cells(text, self.rows, self.columns, "#ff0000")
        wide = styled.cells(
            str(state.value), self.rows, self.columns + 2, state.color or self.color
        )
        page = [_cut(row, self.columns) for row in wide]
        if (share := state.brightness) is None:
            return page
        return [[it._replace(color=dimmed(it.color, share)) for it in row] for row in page]

    def font(self, screen: Screen) -> Font:
        across, down = _room(screen)
        height = min(down // self.rows, _HIGHEST_CELL)
        return Font(CAPITALS, min(across // self.columns, height), height, SIZES)

    def box(self, screen: Screen) -> tuple[int, int, int, int]:
        font = self.font(screen)
        width, height = font.width * self.columns, font.height * self.rows
        left, top = (screen.shown_size[0] - width) // 2, (screen.shown_size[1] - height) // 2
        return left, top, left + width, top + height

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.chip is None:
            return
        if not isinstance(screen := chips[self.chip], Screen):
            yield ("chip",), f"`{self.chip}` is a {screen.kind}, and a grid needs a colour screen"
            return
        for key, pixels, least in zip(
            ("columns", "rows"), _room(screen), _SMALLEST_CELL, strict=True
        ):
            if getattr(self, key) > pixels // least:
                yield (key,), f"this screen has room for {pixels // least} {key} that can be read"

    def board_layers(self, screen: Screen) -> list[BoardLayer]:
        return [self.font(screen).layer(*self.box(screen)[:2], self.columns, self.rows)]

    def attach(self, layout: Layout) -> None:
        if not isinstance(screen := layout.chips.get(self.chip or ""), Screen):
            return
        font, address = self.font(screen), layout.addresses[f"{self.chip}.{self.name}"]

        def paint(memory: bytearray, state: OutputState) -> None:
            own = font.memory([cell for row in self.page(state) for cell in row])
            memory[address : address + len(own)] = own

        layout.painters[self.name] = paint
