"""A field of text on an LCD, an OLED or a colour screen."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import partial
from typing import ClassVar, Literal

from pydantic import Field

from pitlink.contract.board import OutputState
from pitlink.contract.styled import Cell
from pitlink.parts.base import Chip, Key, Output, OutputKind
from pitlink.parts.colors import Color
from pitlink.parts.digits import lit_text
from pitlink.parts.i2c import I2cChip
from pitlink.parts.layout import Layout
from pitlink.parts.lettering import TEXT, Font, dimmed
from pitlink.parts.screens import CELL_HEIGHT, CELL_WIDTH, BoardLayer, Drawn, Screen
from pitlink.parts.segments import NO_DATA_MARK

_SCALES = {"small": 1, "medium": 2, "large": 3}
_PLACEHOLDER = ord("?")
_OVERFLOW_MARK = "#"
BLANK = ord(" ")


class TextChip(I2cChip):
    """Its memory is a byte of brightness, then characters. Each is stored less `BLANK`, so that
    the cells which no field paints are blank."""

    codes: ClassVar[Mapping[str, int]]
    has_fonts: ClassVar[bool] = False

    @property
    @abstractmethod
    def grid(self) -> tuple[int, int]:
        """Rows and columns of small characters."""

    @abstractmethod
    def first_cell(self, layout: Layout, field: "Text") -> int: ...


class Text(Output, Drawn):
    kind = "text"
    shows = OutputKind.TEXT
    is_lettering: ClassVar[bool] = True

    chip: str
    row: int = Field(0, ge=0, le=29, description="From 0 at the top, in small characters.")
    column: int = Field(0, ge=0, le=59, description="From 0 at the left, in small characters.")
    width: int = Field(ge=1, le=60, description="Characters of its own font.")
    align: Literal["left", "right", "center"] = "left"
    font: Literal["small", "medium", "large"] = Field(
        "small", description="On an OLED or a screen: 1, 2 or 3 rows and columns to a character."
    )
    brightness: float = Field(0.5, ge=0, le=1, description="An LCD's light is on above 0.")
    color: Color | None = Field(None, description="On a colour screen. By default it is white.")

    @property
    def scale(self) -> int:
        return _SCALES[self.font]

    def places(self) -> list[tuple[int, int]]:
        """The row and column of each small cell that it covers."""
        columns = range(self.column, self.column + self.width * self.scale)
        return [(self.row + down, column) for down in range(self.scale) for column in columns]

    def faults(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        chip = chips[self.chip]
        if not isinstance(chip, TextChip | Screen):
            yield ("chip",), f"`{self.chip}` is a {chip.kind}, which shows no text"
        elif self.color and not isinstance(chip, Screen):
            yield ("color",), f"a {chip.kind} has one colour. Remove `color`"
        elif self.scale > 1 and not chip.has_fonts:
            yield ("font",), f"a {chip.kind} has one font. Remove `font`"
        else:
            ends = zip(("row", "column"), self.places()[-1], chip.grid, strict=True)
            for key, last, count in ends:
                if last >= count:
                    reach = f"this field reaches {key} {last}, and the last is {count - 1}"
                    yield (key,), f"{reach}. Move it, or make it smaller"

    def cautions(self, mcu: str, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        if isinstance(screen := chips[self.chip], Screen):
            left, top, right, bottom = self.box(screen)
            if any(screen.lacks(x, (top + bottom) / 2) for x in (left, right)):
                remedy = "Move it towards the middle, which is row 7 and column 15"
                yield ("row",), f"the screen is round, and cuts this field off. {remedy}"

    def has_colors(self, chips: Mapping[str, Chip]) -> bool:
        return not isinstance(chips.get(self.chip), TextChip)

    def claims(self, chips: Mapping[str, Chip]) -> Iterator[tuple[Key, str]]:
        for row, column in self.places():
            yield ("column",), f"row {row}, column {column} of `{self.chip}`"

    def fit(self, text: str | None) -> str:
        """Words are cut at the field's end. Digits never are: the rest would pass for a number."""
        if text is None:
            return NO_DATA_MARK * self.width
        if len(text) > self.width:
            text = text.strip(" ")
        if any(map(str.isdigit, text[self.width :])):
            return _OVERFLOW_MARK * self.width
        pad = {"left": str.ljust, "right": str.rjust, "center": str.center}[self.align]
        return pad(text[: self.width], self.width)

    @property
    def screen_font(self) -> Font:
        return Font(TEXT, CELL_WIDTH * self.scale, CELL_HEIGHT * self.scale, (0.85,))

    def box(self, screen: Screen) -> tuple[int, int, int, int]:
        left, top, font = self.column * CELL_WIDTH, self.row * CELL_HEIGHT, self.screen_font
        return left, top, left + self.width * font.width, top + font.height

    def board_layers(self, screen: Screen) -> list[BoardLayer]:
        return [self.screen_font.layer(*self.box(screen)[:2], self.width, 1)]

    def ink(self, state: OutputState) -> str:
        """On a colour screen, the usual brightness of one half gives the whole colour."""
        brightness = lit_text(state, self.brightness)[1]
        return dimmed(state.color or self.color or "#ffffff", min(1, 0.4 + 1.2 * brightness))

    def cells(self, state: OutputState) -> list[Cell]:
        text, ink = self.fit(lit_text(state, self.brightness)[0]), self.ink(state)
        return [Cell(character, ink) for character in text]

    def _paint_on_screen(self, address: int, memory: bytearray, state: OutputState) -> None:
        own = self.screen_font.memory(self.cells(state))
        memory[address : address + len(own)] = own

    def attach(self, layout: Layout) -> None:
        chip = layout.chips[self.chip]
        if isinstance(chip, Screen):
            address = layout.addresses[f"{self.chip}.{self.name}"]
            layout.painters[self.name] = partial(self._paint_on_screen, address)
            return
        assert isinstance(chip, TextChip)
        address = layout.addresses[self.chip]
        start = address + chip.first_cell(layout, self)

        def paint(memory: bytearray, state: OutputState) -> None:
            text, brightness = lit_text(state, self.brightness)
            codes = (chip.codes.get(character, _PLACEHOLDER) for character in self.fit(text))
            memory[start : start + self.width] = (code - BLANK for code in codes)
            if brightness:
                memory[address] = max(1, round(brightness * 255))
            elif not any(memory[address + 1 : address + size]):  # no other field needs the light
                memory[address] = 0

        size = next(device.size for device in layout.devices if device.label == self.chip)
        layout.painters[self.name] = paint
