"""A CDU that keeps its page in text properties, as FlightGear's Boeings do."""

import re
from collections.abc import Iterator

from pitlink.sims.flightgear.cdu.page import CENTER, LEFT, RIGHT, Label
from pitlink.sims.flightgear.cdu.tree import Branch

_SCRATCHPAD_ROW = 13
_PLACES = {
    "left": (0.0, LEFT),
    "center-left": (0.4, CENTER),
    "center": (0.5, CENTER),
    "center-right": (0.6, CENTER),
    "right": (1.0, RIGHT),
}
_FIELD = re.compile(rf"({'|'.join(_PLACES)})(-title)?(-small|-large)?")


def labels_of_lines(cdu: Branch, columns: int) -> Iterator[Label]:
    yield Label(cdu.word("input"), _SCRATCHPAD_ROW, 0, LEFT)
    for output in cdu.named("output"):
        yield Label(output.word("title"), 0, columns / 2, CENTER)
        yield Label(output.word("page"), 0, columns, RIGHT, is_small=True)
        for number in range(1, 7):
            for line in output.named(f"line{number}"):
                yield from _fields(line, 2 * number, columns)


def _fields(line: Branch, row: int, columns: int) -> Iterator[Label]:
    for name in line.leaves:
        if field := _FIELD.fullmatch(name):
            place, is_title, size = field.groups()
            share, anchor = _PLACES[place]
            is_small = size == "-small" if size else bool(is_title)
            at = row - bool(is_title)
            yield Label(line.word(name), at, share * columns, anchor, is_small=is_small)
