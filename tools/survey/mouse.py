"""Finds out what kind of control an object is by clicking it in the running sim."""

import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from tools.standins.flightgear.remote import RealSim

Value = float | str
Moves = list[tuple[Value, Value]]

CLICKS = 14
"""More than a rotary switch has positions."""
# The wheel up, down and up again, then the same with the left and middle buttons, then the right.
_PASSES = (3, 4, 3, 0, 1, 0, 2)
_NO_POSITION = re.compile(
    r"sound|click|^/(survey|_|sim/(gui|bindings|messages|screen|tooltip|current-view))", re.I
)
_MOST_PROPERTIES = 6
_LONGEST_GLIDE = 12.0


@dataclass(frozen=True)
class Clickable:
    index: int
    file: str
    names: list[str]
    """The objects that answer to the same animations."""
    placing: int
    """How many earlier files of the same name have such an object."""


@dataclass(frozen=True)
class Behaviour:
    """What the mouse does to one property."""

    path: str
    buttons: tuple[int, ...]
    """Two that undo each other, or one that goes round or onwards."""
    values: list[Value]
    """Where it comes to rest, in order. Empty if there is no end to them."""
    steps: frozenset[float]
    """The amounts by which it was seen to move."""


def plain(value: object) -> Value:
    """The sim gives one value as a number, a truth value or text, depending on how it is asked."""
    text = str(value)
    with suppress(ValueError):
        return round(float({"true": 1, "false": 0, "none": 0}.get(text.lower(), text)), 4)
    return text


class Mouse:
    def __init__(self, sim: RealSim) -> None:
        self._sim = sim
        sim.command(
            "nasal", module="survey", script=Path(__file__).with_suffix(".nas").read_text("utf-8")
        )

    def clickables(self) -> list[Clickable]:
        found: dict[str, Clickable] = {}
        seen: dict[tuple[str, str], int] = defaultdict(int)
        for index, (file, name, animations) in enumerate(self._ask("list()")):
            key = Path(file).stem, name
            found.setdefault(animations, Clickable(index, key[0], [], seen[key])).names.append(name)
            seen[key] += 1
        print(self._sim.get("/survey/unread") or "", end="")
        return list(found.values())

    def behaviours(self, it: Clickable) -> list[Behaviour]:
        """Empty for a push button, and for a control that the aircraft's state has disabled."""
        buttons = [button for button in _PASSES for _ in range(CLICKS)]
        passes: dict[str, list[Moves]] = defaultdict(lambda: [[] for _ in _PASSES])
        last: dict[str, Value] = {}
        for turn, path, text in self._ask(f"click({it.index}, {buttons})"):
            value = plain(text)
            if last.get(path, value) != value and not _NO_POSITION.search(path):
                passes[path][int(turn) // CLICKS].append((last[path], value))
            last[path] = value
        found = [each for path in sorted(passes) if (each := _behaviour(path, passes[path]))]
        # One job of each control is tested: the wheel's if it has one, and else the first button's.
        found.sort(key=lambda each: (-len(each.buttons), _PASSES.index(each.buttons[0])))
        found = [each for each in found if each.buttons == found[0].buttons][:_MOST_PROPERTIES]
        return self._lasting(it, found) if found else []

    def _lasting(self, it: Clickable, found: list[Behaviour]) -> list[Behaviour]:
        """Without the properties that the aircraft puts back a moment later."""
        seen: dict[str, set[Value]] = defaultdict(set)
        paths, buttons = [each.path for each in found], found[0].buttons
        for button in (buttons[-1], buttons[0], buttons[-1]):
            self._ask(f"click({it.index}, [{button}])")
            for path, value in self.at_rest(paths).items():
                seen[path].add(value)
        return [each for each in found if len(seen[each.path]) > 1]

    def read(self, paths: list[str]) -> dict[str, Value]:
        return {path: plain(self._sim.get(path)) for path in paths}

    def at_rest(self, paths: list[str], still_for: float = 0.15) -> dict[str, Value]:
        deadline, before = time.monotonic() + _LONGEST_GLIDE, None
        while (now := self.read(paths)) != before and time.monotonic() < deadline:
            before = now
            time.sleep(still_for)
        return now

    def trace(self, path: str) -> None:
        self._sim.nasal(f'survey.trace("{path}")')

    def trail(self) -> list[Value]:
        return [plain(it) for it in (self._sim.get("/survey/trail") or "").splitlines()]

    def _ask(self, call: str) -> list[list[str]]:
        self._sim.nasal(f'setprop("/survey/answer", ""); survey.{call}')
        lines = (self._sim.get("/survey/answer") or "").split("\n")
        return [line.split("\t", 2) for line in lines if line]


def _behaviour(path: str, passes: list[Moves]) -> Behaviour | None:
    moves: dict[int, Moves] = defaultdict(list)
    for button, seen in zip(_PASSES, passes, strict=True):
        moves[button] += seen
    latest = {button: seen for button, seen in zip(_PASSES, passes, strict=True) if seen}
    steps = frozenset(abs(it) for seen in passes for it in _amounts(seen))

    def undoes(one: int, other: int) -> bool:
        return any((after, before) in moves[other] for before, after in moves[one])

    for one, other in permutations(latest, 2):
        if undoes(one, other) and not (undoes(one, one) or undoes(other, other)):
            return Behaviour(path, (one, other), _rests(latest[one]), steps)
    for button, seen in latest.items():
        goes_round = len(seen) >= CLICKS - 1 and _rests(seen)
        goes_on = len(amounts := _amounts(seen)) >= 3 and len(set(amounts[:3])) == 1
        if goes_round or goes_on:
            return Behaviour(path, (button,), _rests(seen) if goes_round else [], steps)
    return None


def _rests(moves: Moves) -> list[Value]:
    values = list(dict.fromkeys([moves[0][0], *(after for _, after in moves)]))
    if len(moves) > len(values):  # It went round, though perhaps not from where it began.
        values = list(dict.fromkeys(after for _, after in moves))
    return values if len(values) < CLICKS - 1 else []


def _amounts(moves: Moves) -> list[float]:
    return [
        round(after - before, 4)
        for before, after in moves
        if isinstance(before, float) and isinstance(after, float)
    ]
