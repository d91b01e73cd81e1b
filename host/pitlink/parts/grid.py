"""A grid of characters that fills a colour screen, as a CDU's does."""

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
        page = styled.cells(str(state.value), self.rows, self.columns, state.color or self.color)
        if (share := state.brightness) is None:
            return page
        return [[it._replace(color=dimmed(it.color, share)) for it in row] for row in page]

    def font(self, screen: Screen) -> Font:
        width, height = screen.shown_size
        return Font(CAPITALS, width // self.columns, height // self.rows, SIZES)

    def box(self, screen: Screen) -> tuple[int, int, int, int]:
        width, height = screen.shown_size
        left, top = width % self.columns // 2, height % self.rows // 2
        return left, top, left + width - width % self.columns, top + height - height % self.rows

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if self.chip is None:
            return
        if not isinstance(screen := chips[self.chip], Screen):
            yield ("chip",), f"`{self.chip}` is a {screen.kind}, and a grid needs a colour screen"
            return
        for key, pixels, least in zip(
            ("columns", "rows"), screen.shown_size, _SMALLEST_CELL, strict=True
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
