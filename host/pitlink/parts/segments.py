"""Text as cells of seven or fourteen segments. Bit 0 is segment a, and the top bit the point."""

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
_BARE_MARKS = frozenset((("", "."), ("", ":")))

NO_DATA_MARK = "-"
OVERFLOW_MARK = "E"


def fit(text: str | None, width: int) -> list[tuple[str, str]]:
    """Right-align text as (character, mark) cells. What is too wide is never cut: the last
    digits of a number would pass for the number."""
    if text is None:
        return [(NO_DATA_MARK, "")] * width
    cells = _CELL.findall(text)
    if not _BARE_MARKS.isdisjoint(cells):
        cells = [(character or " ", point) for character, point in cells]
    if len(cells) > width:
        return [(OVERFLOW_MARK, "")] * width
    return [(" ", "")] * (width - len(cells)) + cells


def seven_segments(character: str, mark: str) -> int:
    return _CELLS.get(character, _PLACEHOLDER) | (POINT if mark else 0)


# Of fourteen segments, a to f are the rim, and g and G the halves of the middle bar. From the
# centre, h, j and k run up to the left, straight up and up to the right, and l, m and n run down.
_SEGMENTS = "abcdefgGhjklmn"
_STARBURSTS = {
    "0": "abcdefkl", "1": "bc", "2": "abdegG", "3": "abcdG", "4": "bcfgG", "5": "adfgn",
    "6": "acdefgG", "7": "abc", "8": "abcdefgG", "9": "abcdfgG", "A": "abcefgG", "B": "abcdGjm",
    "C": "adef", "D": "abcdjm", "E": "adefgG", "F": "aefg", "G": "acdefG", "H": "bcefgG",
    "I": "adjm", "J": "bcde", "K": "efgkn", "L": "def", "M": "bcefhk", "N": "bcefhn",
    "O": "abcdef", "P": "abefgG", "Q": "abcdefn", "R": "abefgGn", "S": "acdfgG", "T": "ajm",
    "U": "bcdef", "V": "efkl", "W": "bcefln", "X": "hkln", "Y": "hkm", "Z": "adkl", " ": "",
    "-": "gG", "+": "gGjm", "_": "d", "=": "dgG", "/": "kl", "\\": "hn", "*": "gGhjklmn",
    "<": "kn", ">": "hl", "°": "abfgG",
}  # fmt: skip


def fourteen_segments(character: str, mark: str) -> int:
    shape = _STARBURSTS.get(character.upper(), "adgG")  # The placeholder is three bars here too.
    return sum(1 << _SEGMENTS.index(segment) for segment in shape) | bool(mark) << 14
