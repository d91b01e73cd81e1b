"""Text as seven-segment cells: bit 0 is segment a, bit 6 is g, and bit 7 the decimal point."""

import re

POINT = 0x80

_SHAPES = {
    "0": "abcdef", "1": "bc", "2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg",
    "6": "acdefg", "7": "abc", "8": "abcdefg", "9": "abcdfg", " ": "", "-": "g", "_": "d",
    "=": "dg", "°": "abfg", "A": "abcefg", "b": "cdefg", "C": "adef", "c": "deg", "d": "bcdeg",
    "E": "adefg", "F": "aefg", "G": "acdef", "H": "bcefg", "h": "cefg", "I": "ef", "i": "e",
    "J": "bcde", "L": "def", "n": "ceg", "O": "abcdef", "o": "cdeg", "P": "abefg", "q": "abcfg",
    "r": "eg", "S": "acdfg", "t": "defg", "U": "bcdef", "u": "cde", "y": "bcdfg", "+": "",
}  # fmt: skip
_CELLS = {
    character: sum(1 << "abcdefg".index(segment) for segment in segments)
    for character, segments in _SHAPES.items()
}
_CELLS = {character.swapcase(): cell for character, cell in _CELLS.items()} | _CELLS
_PLACEHOLDER = 0b1001001  # three bars, which no character uses

# A point or colon rides on the cell before it.
_CELL = re.compile(r"([^.:]|(?=[.:]))([.:]?)", re.S)

NO_DATA_MARK = "-"
OVERFLOW_MARK = "E"


def fit(text: str | None, width: int) -> list[tuple[str, str]]:
    """Right-align text as (character, mark) cells. What is too wide is never cut: the last
    digits of a number would pass for the number."""
    if text is None:
        return [(NO_DATA_MARK, "")] * width
    cells = [(character or " ", point) for character, point in _CELL.findall(text)]
    if len(cells) > width:
        return [(OVERFLOW_MARK, "")] * width
    return [(" ", "")] * (width - len(cells)) + cells


def seven_segments(character: str, mark: str) -> int:
    return _CELLS.get(character, _PLACEHOLDER) | (POINT if mark else 0)
