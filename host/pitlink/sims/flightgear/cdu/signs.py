"""Recognises the boxes, arrows and stars that a canvas draws with lines in place of characters."""

import itertools
from collections.abc import Sequence

Stroke = tuple[complex, complex]
"""Its two ends, in cells."""

_CLOSE, _MOVE, _LINE, _HORIZONTAL, _VERTICAL = 0, 2, 4, 6, 8
_SMALLEST, _LARGEST = 0.3, 1.3
_TOUCHING = 0.02


def strokes_of(commands: Sequence[float], coordinates: Sequence[float]) -> list[Stroke]:
    """From OpenVG's commands, of which the odd ones are relative. A curve gives nothing."""
    strokes, start, pen, numbers = [], 0j, 0j, iter(coordinates)
    for command in map(int, commands):
        kind, origin = command & ~1, pen if command & 1 else 0j
        if kind in (_MOVE, _LINE):
            to = origin + complex(next(numbers, 0), next(numbers, 0))
        elif kind == _HORIZONTAL:
            to = complex(origin.real + next(numbers, 0), pen.imag)
        elif kind == _VERTICAL:
            to = complex(pen.real, origin.imag + next(numbers, 0))
        elif kind == _CLOSE:
            to = start
        else:
            return []
        if kind == _MOVE:
            start = to
        elif to != pen:
            strokes.append((pen, to))
        pen = to
    return strokes


def sign_of(strokes: Sequence[Stroke]) -> tuple[str, complex] | None:
    """The character that they look like, and its middle."""
    if not 2 <= len(strokes) <= 4:
        return None
    ends = [end for stroke in strokes for end in stroke]
    low, high = (complex(it(e.real for e in ends), it(e.imag for e in ends)) for it in (min, max))
    if not _SMALLEST < max((high - low).real, (high - low).imag) < _LARGEST:
        return None
    middle = (low + high) / 2
    if len(strokes) == 4 and abs(strokes[0][0] - strokes[-1][1]) < _TOUCHING:
        return "□", middle
    if all(abs(sum(stroke) / 2 - middle) < 0.1 for stroke in strokes):
        return "*" if len(strokes) > 2 else "+", middle
    head = sorted(strokes, key=_is_square)[:2]
    for (tip, one), (other_tip, other) in itertools.product(*((it, it[::-1]) for it in head)):
        if abs(tip - other_tip) < _TOUCHING:
            way = tip - (one + other) / 2
            if abs(way.imag) > abs(way.real):
                return "↑↓"[way.imag > 0], middle
            return ("<>" if len(strokes) == 2 else "←→")[way.real > 0], middle
    return None


def _is_square(stroke: Stroke) -> bool:
    """An arrow's shaft is level or upright, and the two strokes of its head are not."""
    way = stroke[1] - stroke[0]
    return min(abs(way.real), abs(way.imag)) < _TOUCHING
