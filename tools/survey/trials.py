"""Works an offered line from a virtual board, and compares the result with the mouse's."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pitlink.testing import VirtualBoard
from tools.survey.mouse import Behaviour, Mouse, Value
from tools.waiting import until

PATIENCE = 3.0
_SAME = 0.011

State = dict[str, Value]


@dataclass(frozen=True)
class Line:
    """What `pitlink controls` offers, on a part of the virtual board."""

    part: str
    kind: str
    toml: str

    @property
    def positions(self) -> int:
        table = tomllib.loads(f"it = {self.toml}")["it"]
        return len(table.get("values", ())) if self.kind == "selector" else 2

    def table(self, pins: Iterator[int]) -> str:
        """A lever is tried as a knob, since the board has few analog pins."""
        kind = "knob" if self.kind == "lever" else self.kind
        count = {"knob": 2, "selector": self.positions}.get(kind)
        wired = (
            f"pins = {[f'in.{next(pins)}' for _ in range(count)]}"
            if count
            else f"pin = 'in.{next(pins)}'"
        )
        unsynced = "sync = false\n" if kind in ("switch", "selector") else ""
        return f"[{kind}.{self.part}]\n{wired}\n{unsynced}flightgear = {self.toml}\n"


def _same(one: Value, other: Value) -> bool:
    return (
        abs(one - other) <= _SAME
        if isinstance(one, float) and isinstance(other, float)
        else one == other
    )


def _holds(path: str, value: Value, state: State) -> bool:
    return _same(state[path], value)


def _is_there_and_back(start: Value, turned: Value, back: Value, steps: frozenset[float]) -> bool:
    """By the mouse's own steps, which in some aircraft are larger one way than the other."""
    if not (isinstance(start, float) and isinstance(turned, float) and isinstance(back, float)):
        return start == back != turned
    moves = turned - start, back - turned
    are_steps = all(any(abs(abs(move) - step) <= 2e-4 for step in steps) for move in moves)
    return moves[0] * moves[1] < 0 and are_steps


class Trial:
    """It passes if one of the properties that the mouse moves is moved alike."""

    def __init__(self, panel: VirtualBoard, mouse: Mouse, behaviours: list[Behaviour]) -> None:
        self._panel, self._mouse, self._behaviours = panel, mouse, behaviours
        self._paths = [it.path for it in behaviours]

    def fault(self, line: Line) -> str | None:
        if line.kind == "button":
            return self._press(line)
        return self._turn(line) if line.kind in ("knob", "lever") else self._select(line)

    def _after(
        self, move: Callable[[], None], arrived: Callable[[State], bool] | None = None
    ) -> State:
        before = self._mouse.read(self._paths)
        move()
        with suppress(AssertionError):
            until(lambda: (arrived or before.__ne__)(self._mouse.read(self._paths)), PATIENCE)
        return self._mouse.at_rest(self._paths)

    def _press(self, line: Line) -> str | None:
        if len(self._behaviours[0].buttons) == 2:
            return "a button goes only one way"
        states = [self._mouse.read(self._paths)]
        states += [self._after(lambda: self._panel.press(line.part, hold_ms=50)) for _ in range(2)]
        return None if states[0] != states[1] else f"a press changed nothing: {states}"

    def _turn(self, line: Line) -> str | None:
        states = [self._mouse.read(self._paths)]
        # It may stand at either end, so only the middle moves of the four are sure to show.
        for detent in (1, -1, 1, -1):
            states.append(self._after(partial(self._panel.turn, line.part, detent)))
            for it in self._behaviours if len(states) > 2 else ():
                start, turned, back = (state[it.path] for state in states[-3:])
                if _is_there_and_back(start, turned, back, it.steps):
                    return None
        return f"it did not turn there and back: {states}"

    def _select(self, line: Line) -> str | None:
        def select(position: int, arrived: Callable[[State], bool] | None = None) -> State:
            return self._after(lambda: self._panel.set(line.part, position), arrived)

        last = line.positions - 1
        self._panel.set(line.part, last)
        self._mouse.at_rest(self._paths, still_for=0.3 + 0.2 * last)
        states = [self._mouse.read(self._paths), *(select(it) for it in range(last - 1, -1, -1))]
        fitting = [
            it
            for it in self._behaviours
            if len({state[it.path] for state in states}) == len(states) == len(it.values)
            and all(any(_same(state[it.path], rest) for rest in it.values) for state in states)
        ]
        if not fitting:
            return f"its positions gave {states}, and the mouse {self._behaviours}"
        # From one end to the other and back, it has to meet the positions between in order.
        path = fitting[0].path
        values = [state[path] for state in reversed(states)]
        self._mouse.trace(path)
        for position in (last, 0):
            reached = select(position, partial(_holds, path, values[position]))[path]
            if not _same(reached, values[position]):
                return f"position {position} gave {values[position]}, and then {reached}"
        met = [at for it in self._mouse.trail() for at, value in enumerate(values) if it == value]
        met = [at for at, before in zip(met, [0, *met], strict=False) if at != before]
        is_straight = (
            len(fitting[0].buttons) == 1
            or last == 1
            or met == [*range(1, last), *range(last, -1, -1)]
        )
        return None if is_straight else f"it went by way of {met}"
