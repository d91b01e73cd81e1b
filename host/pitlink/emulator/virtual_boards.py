"""The virtual boards of a running bridge. Each is built anew when its file's parts change."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pitlink.config.model import Board
from pitlink.contract.notices import Notice, Severity
from pitlink.link.hub import Hub
from pitlink.parts.base import Control, Input, Motion

if TYPE_CHECKING:
    from pitlink.emulator.virtual_board import VirtualBoard

Positions = Sequence[tuple[Control, Any]]


class NotStarted(Exception):
    """A virtual board could not be built. The text says why."""


def _same_parts(one: Board, other: Board) -> bool:
    return (one.mcu, one.chips, one.controls) == (other.mcu, other.chips, other.controls)


def _successor(board: Board, old: Control) -> Control | None:
    """What a control has become: it has kept its name or, if it was renamed, its pins."""
    alike = [it for it in board.controls.values() if it.kind == old.kind]
    named = [it for it in alike if it.name == old.name]
    return next(iter(named or (it for it in alike if [*it.pin_uses()] == [*old.pin_uses()])), None)


def _take_apart(panel: "VirtualBoard") -> Positions:
    """Close a board, and return where its switches and levers were left."""
    from pitlink.emulator.child import BoardCrashed

    with contextlib.closing(panel), contextlib.suppress(BoardCrashed, TimeoutError):
        return [
            (control, position)
            for name, position in panel.snapshot().items()
            if isinstance(control := panel.board.controls[name], Input)
            and control.motion in (Motion.LATCHING, Motion.SLIDING)
            and position not in control.sprung
        ]
    return []


def _build(board: Board, positions: Positions = ()) -> "VirtualBoard":
    """The controls are put in place before anyone connects, so that no move is seen."""
    from pitlink.emulator.child import BoardCrashed
    from pitlink.emulator.virtual_board import VirtualBoard

    wanted = {it.name: position for old, position in positions if (it := _successor(board, old))}

    def put_back(name: str) -> None:
        if wanted[name] != fresh[name]:
            with contextlib.suppress(ValueError):  # A selector may have lost that position.
                panel.set(name, wanted[name], bounce_ms=0)

    try:
        with contextlib.ExitStack() as unless_ready, ThreadPoolExecutor(32) as pool:
            panel = unless_ready.enter_context(VirtualBoard(board, strict=False))
            fresh = panel.snapshot()
            list(pool.map(put_back, wanted))
            unless_ready.pop_all()
    except (ValueError, OSError, BoardCrashed) as error:
        raise NotStarted(f"The virtual board `{board.name}` did not start: {error}") from error
    return panel


class VirtualBoards(Mapping[str, "VirtualBoard"]):
    """Those that run now, by name. Only `start` and `close` may be called off the event loop."""

    def __init__(self, hub: Hub, *, by_default: bool) -> None:
        self.hub, self._by_default = hub, by_default
        self._choices: dict[str, bool] = {}
        self._files: dict[str, Board] = {}
        self._running: dict[str, VirtualBoard] = {}
        self._built: list[VirtualBoard] = []
        self._retired: list[VirtualBoard] = []
        self._positions: dict[Path, Positions] = {}
        self._builder = ThreadPoolExecutor(thread_name_prefix="virtual boards")
        self._has_work = asyncio.Event()
        hub.before_update.append(self._follow)

    def __getitem__(self, name: str) -> "VirtualBoard":
        return self._running[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._running)

    def __len__(self) -> int:
        return len(self._running)

    def is_wanted(self, name: str) -> bool:
        """Whether a board is virtual, even if that is being built at this moment."""
        board = self._files.get(name)
        # A real joystick may be found at any moment, and a virtual one must not join ahead of it.
        awaits_real = bool(board and board.is_joystick and self.hub.opens_known_boards)
        can_be = not board or board.has_hardware
        return can_be and self._choices.get(name, self._by_default and not awaits_real)

    def choose(self, name: str, *, virtual: bool) -> None:
        self._choices[name] = virtual
        self._has_work.set()

    def start(self, boards: Sequence[Board]) -> None:
        """Build the first boards, before the bridge runs. Raises NotStarted."""
        self._files = {board.name: board for board in boards}
        list(self._builder.map(self._make, self._lacking()))
        self._plug_in()

    def note_joined(self, name: str, port: str) -> None:
        """Once the real board has been seen, a loose cable must not bring the virtual one back,
        whose positions a sync would give to the sim."""
        self.choose(name, virtual=port in self.hub.virtual_ports)

    def _follow_renames(self, boards: Sequence[Board]) -> None:
        """A new name for a real board must not bring a virtual one in its place."""
        names = {board.path: name for name, board in self._files.items()}
        for board in boards:
            if (old := names.get(board.path, "")) in self._choices:
                self._choices[board.name] = self._choices[old]

    def _follow(self, boards: Sequence[Board]) -> None:
        """A board whose parts are out of date is unplugged at once, before it can report pins
        that now mean something else. One that a dialogue has borrowed is left until it returns."""
        self._follow_renames(boards)
        self._files = {board.name: board for board in boards}
        for name, panel in list(self._running.items()):
            if not (self._is_current(panel) or self.hub.is_borrowed(name)):
                is_rebuilt = name in self._files and self.is_wanted(name)
                fate = "is being built anew" if is_rebuilt else "was put away"
                self.hub.close_port(panel.port, f"its virtual board {fate}")
                self.hub.virtual_ports.discard(panel.port)
                self._retired.append(self._running.pop(name))
        self._has_work.set()

    async def run(self, tell: Callable[[Notice], None]) -> None:
        """Keep the boards as their files and the user's choices want them, until cancelled."""
        loop = asyncio.get_running_loop()
        while await self._has_work.wait():
            self._follow([*self._files.values()])
            self._has_work.clear()
            while self._retired:
                panel = self._retired.pop(0)
                positions = await loop.run_in_executor(self._builder, _take_apart, panel)
                # Those of removed controls are kept, since an undo may bring them back.
                earlier = self._positions.get(panel.board.path, ())
                removed = [it for it in earlier if not _successor(panel.board, it[0])]
                self._positions[panel.board.path] = [*removed, *positions]
            for board in self._lacking():
                try:
                    await loop.run_in_executor(self._builder, self._make, board)
                except NotStarted as error:
                    tell(Notice(str(error), Severity.ERROR))
            self._plug_in()

    def close(self) -> None:
        self._builder.shutdown()
        for panel in (*self._running.values(), *self._retired, *self._built):
            panel.close()

    def _lacking(self) -> list[Board]:
        return [it for name, it in self._files.items() if self.is_wanted(name) and name not in self]

    def _is_current(self, panel: "VirtualBoard") -> bool:
        board = self._files.get(panel.board.name)
        return bool(board and self.is_wanted(board.name) and _same_parts(board, panel.board))

    def _make(self, board: Board) -> None:
        self._built.append(_build(board, self._positions.get(board.path, ())))

    def _plug_in(self) -> None:
        while self._built:
            if self._is_current(panel := self._built.pop()):
                self._running[panel.board.name] = panel
                self.hub.virtual_ports.add(panel.port)
                self.hub.open_port(panel.port)
            else:
                self._retired.append(panel)
                self._has_work.set()
