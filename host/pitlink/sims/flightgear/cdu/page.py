"""Fits text that may lie anywhere into the cells of a grid."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pitlink.contract.styled import style

LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0
_MARGIN = 0.2
"""Text is often set in from the screen's edges, so it is rounded towards the nearer one."""
_NARROWEST_BLANK = 0.6


class Label(NamedTuple):
    text: str
    row: int
    x: float
    """In cells from the left edge."""
    anchor: float
    """The share of the text that lies to the left of `x`."""
    color: str = "#ffffff"
    is_small: bool = False
    pitch: float = 1.0
    """How many cells a character takes in the sim. In the grid each takes one."""


class _Run(NamedTuple):
    column: int
    text: str
    style: str
    left: float
    right: float
    """Its edges in the sim, where it may be narrower."""


def _runs(label: Label, columns: int) -> Iterator[_Run]:
    """Aircraft lay labels over one another, lined up with blanks, so a blank covers nothing."""
    text = "".join(it if it.isprintable() else " " if it.isspace() else "?" for it in label.text)
    left = label.x - label.anchor * len(text) * label.pitch
    ink = style(label.color, small=label.is_small)
    for word in re.finditer(r"\S+" if label.pitch == 1 else r"\S+( \S+)*", text):
        start, end = (left + at * label.pitch for at in word.span())
        if start < columns and end > 0:
            widened = start - label.anchor * (len(word[0]) - (end - start))
            column = math.floor(widened + 0.5 + _MARGIN * (label.anchor - CENTER))
            yield _Run(column, word[0], ink, start, end)


def _line(runs: list[_Run], columns: int) -> str:
    """Runs that would overlap move aside, so nothing is lost while the row has room. The grid cuts
    a row that has none."""
    runs = sorted({it[:2]: it for it in runs}.values(), key=lambda it: it.left + it.right)
    gaps = [0, *(b.left - a.right > _NARROWEST_BLANK for a, b in itertools.pairwise(runs))]
    needed = sum(len(it.text) for it in runs)
    while needed + sum(gaps) > columns and any(gaps):
        gaps[gaps.index(True)] = False
    line, end, needed = "", 0, needed + sum(gaps)
    for run, gap in zip(runs, gaps, strict=False):
        needed -= gap
        start = max(end + gap, min(run.column, columns - needed))
        line += " " * (start - end) + run.style + run.text
        end, needed = start + len(run.text), needed - len(run.text)
    return line or " "


def page_text(labels: Iterable[Label], columns: int, rows: int) -> str:
    lines: list[list[_Run]] = [[] for _ in range(rows)]
    for label in labels:
        if 0 <= label.row < rows:
            lines[label.row] += _runs(label, columns)
    return "\n".join(_line(runs, columns) for runs in lines)
