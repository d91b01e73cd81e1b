"""Characters as fourteen segments. a to f are the rim, and g and G the halves of the middle bar.
h, j and k run from the centre up to the left, straight up and up to the right; l, m and n down."""

_SEGMENTS = "abcdefgGhjklmn"
_POINT = 1 << 14
_SHAPES = {
    "0": "abcdefkl", "1": "bc", "2": "abdegG", "3": "abcdG", "4": "bcfgG", "5": "adfgn",
    "6": "acdefgG", "7": "abc", "8": "abcdefgG", "9": "abcdfgG", "A": "abcefgG", "B": "abcdGjm",
    "C": "adef", "D": "abcdjm", "E": "adefgG", "F": "aefg", "G": "acdefG", "H": "bcefgG",
    "I": "adjm", "J": "bcde", "K": "efgkn", "L": "def", "M": "bcefhk", "N": "bcefhn",
    "O": "abcdef", "P": "abefgG", "Q": "abcdefn", "R": "abefgGn", "S": "acdfgG", "T": "ajm",
    "U": "bcdef", "V": "efkl", "W": "bcefln", "X": "hkln", "Y": "hkm", "Z": "adkl", " ": "",
    "-": "gG", "+": "gGjm", "_": "d", "=": "dgG", "/": "kl", "\\": "hn", "*": "gGhjklmn",
    "<": "kn", ">": "hl", "°": "abfgG",
}  # fmt: skip
_PLACEHOLDER = "adgG"  # three bars, as on seven segments


def fourteen_segments(character: str, mark: str) -> int:
    shape = _SHAPES.get(character.upper(), _PLACEHOLDER)
    return sum(1 << _SEGMENTS.index(segment) for segment in shape) | _POINT * bool(mark)
