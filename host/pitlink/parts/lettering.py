"""Characters on a colour screen: the fonts, and the memory of a layer of cells."""

from collections.abc import Sequence
from typing import NamedTuple

from pitlink.contract.styled import Cell
from pitlink.parts.screens import BoardLayer, LayerKind

_ASCII = "".join(map(chr, range(0x20, 0x7F)))
TEXT = _ASCII + "°"
CAPITALS = "".join(it for it in TEXT if not it.islower()) + "←→↑↓□Δ"
DIGITS = " ?0123456789.-#"


class Font(NamedTuple):
    characters: str
    """The first is a blank, and one is a question mark, for those that it lacks."""
    width: int
    height: int
    sizes: tuple[float, ...]
    """As shares of the height. A second is for small characters."""

    def layer(self, left: int, top: int, columns: int, rows: int) -> BoardLayer:
        from pitlink.drawing.packing import pack_font

        box = left, top, left + columns * self.width, top + rows * self.height
        size = 2 * columns * rows
        return BoardLayer(LayerKind.CELLS, pack_font(*self), box, size, (0, columns, rows), size)

    def memory(self, cells: Sequence[Cell]) -> bytes:
        characters, small = self.characters, len(self.characters) * (len(self.sizes) - 1)
        missing = characters.index("?")
        glyphs, colors = bytearray(), bytearray()
        for character, color, is_small in cells:
            glyph = characters.find(character)
            if glyph < 0 and (glyph := characters.find(character.upper())) < 0:
                glyph = missing
            glyphs.append(glyph + small if is_small and glyph else glyph)
            colors.append(_rgb332(color))
        return bytes(glyphs + colors)


def dimmed(color: str, brightness: float) -> str:
    return "#" + bytes(round(it * brightness) for it in bytes.fromhex(color[1:])).hex()


def _rgb332(color: str) -> int:
    red, green, blue = bytes.fromhex(color[1:])
    # A colour that is dimmed below the fewest levels must not vanish.
    if 0 < (strongest := max(red, green, blue)) < 85:
        red, green, blue = (it * 85 // strongest for it in (red, green, blue))
    if red == green == blue:  # Blue has the fewest levels, and a grey must not turn yellow.
        red = green = (blue + 42) // 85 * 85
    return (red + 18) * 7 // 255 << 5 | (green + 18) * 7 // 255 << 2 | (blue + 42) // 85
