"""Text whose characters have colours and two sizes, as a CDU's do.

A sim's value is plain text, so a style is a private character, put before those that have it.
"""

from typing import NamedTuple

_FIRST_STYLE = 0xF0000
_SMALL = 0x1000
_STYLES = range(_FIRST_STYLE, _FIRST_STYLE + 2 * _SMALL)


class Cell(NamedTuple):
    character: str
    color: str
    is_small: bool = False


def style(color: str, *, small: bool = False) -> str:
    """What to put before text in this colour, which is "#rrggbb". It lasts to the row's end."""
    return chr(_FIRST_STYLE + small * _SMALL + int(color[1::2], 16))


def cells(text: str, rows: int, columns: int, color: str) -> list[list[Cell]]:
    """Lay out a line on each row, filled with blanks or cut. `color` is for text with no style."""
    page = []
    for line in [*text.split("\n", rows), *[""] * rows][:rows]:
        row, ink, is_small = [], color, False
        for character in line:
            if ord(character) in _STYLES:
                is_small = bool(ord(character) & _SMALL)
                ink = "#" + "".join(2 * digit for digit in f"{ord(character) & 0xFFF:03x}")
            else:
                row.append(Cell(character, ink, is_small))
        page.append(row[:columns] + [Cell(" ", ink)] * (columns - len(row)))
    return page
