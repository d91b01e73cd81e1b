"""Pin values in, the positions of a board's controls out."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping

from pitlink.config.model import Board
from pitlink.contract.board import Moved, Position
from pitlink.parts.base import Input


class Controls:
    """Lasts from one snapshot to the next."""

    def __init__(
        self, board: Board, values: Mapping[int, int], emit: Callable[[Moved], None]
    ) -> None:
        self.values = dict(values)
        self._board = board
        self._emit = emit
        self._readers = board.layout.readers
        self._readers_of: dict[int, list[str]] = defaultdict(list)
        self._settling: dict[str, tuple[Position, asyncio.TimerHandle]] = {}
        self.positions: dict[str, Position] = {}
        for name, reader in self._readers.items():
            for pin in reader.pins:
                self._readers_of[pin].append(name)
            if (position := self._read(name)) is not None:
                self.positions[name] = position

    def set_pin(self, pin: int, value: int) -> None:
        self.values[pin] = value
        for name in self._readers_of.get(pin, ()):
            position = self._read(name)
            if name in self._settling and self._settling[name][0] == position:
                continue
            self._stop_settling(name)
            if position is None or position == self.positions.get(name):
                continue
            if settle := self._readers[name].settle:
                timer = asyncio.get_running_loop().call_later(settle, self._move, name, position)
                self._settling[name] = position, timer
            else:
                self._move(name, position)

    def lose_chip(self, chip: str) -> None:
        """Nobody can report letting go of a control on a missing chip, so let go of it here."""
        for name in self._readers:
            control = self._board.controls[name]
            if isinstance(control, Input) and any(u.pin.chip == chip for u in control.pin_uses()):
                self._stop_settling(name)
                held = self.positions.get(name)
                if held is not None and held in control.sprung:
                    resting = set(range(control.position_count)) - control.sprung
                    _, nearest = min((abs(place - held), place) for place in resting)
                    self._move(name, type(held)(nearest))

    def stop(self) -> None:
        for name in list(self._settling):
            self._stop_settling(name)

    def _read(self, name: str) -> Position | None:
        reader = self._readers[name]
        if any(pin not in self.values for pin in reader.pins):
            return None
        return reader.position([self.values[pin] for pin in reader.pins])

    def _move(self, name: str, position: Position) -> None:
        self._stop_settling(name)
        self.positions[name] = position
        self._emit(Moved(self._board.name, name, position))

    def _stop_settling(self, name: str) -> None:
        if name in self._settling:
            self._settling.pop(name)[1].cancel()
