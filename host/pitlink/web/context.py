"""What all pages share: the bridge, and the past events that a newly opened page needs."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from pitlink.bridge.daemon import Bridge
from pitlink.bridge.reload import FilesNotice, Reloader
from pitlink.bridge.status import BridgeEvent, Shown
from pitlink.config.faults import ConfigError
from pitlink.config.model import Board
from pitlink.config.source import Source
from pitlink.contract.board import OutputState
from pitlink.contract.notices import Notice
from pitlink.emulator.virtual_boards import VirtualBoards
from pitlink.parts.base import Control

_NOTICES_KEPT = 30

T = TypeVar("T")


class Heading(NamedTuple):
    name: str
    mcu: str
    path: Path

    @classmethod
    def of_broken(cls, path: Path) -> "Heading":
        """As much as can be read. The file's own name stands in for a board's that cannot."""
        try:
            written = Source(path).table.get("board")
        except ConfigError:
            written = None
        keys = written if isinstance(written, dict) else {}
        return cls(str(keys.get("name", path.stem)), str(keys.get("chip", "unknown chip")), path)


class PageContext:
    def __init__(
        self,
        bridge: Bridge,
        reloader: Reloader,
        virtual: VirtualBoards,
        new_paths: Sequence[Path] = (),
    ) -> None:
        """Make it before the bridge runs, or it will miss the first events."""
        self.bridge, self.reloader, self.virtual = bridge, reloader, virtual
        self.hub, self.paths = virtual.hub, reloader.paths
        self.new_paths = new_paths
        """The files that are yet to be made, and the folders that new ones are to go in."""
        self.status = bridge.status
        self.outputs: dict[str, dict[str, OutputState]] = defaultdict(dict)
        self.notices: deque[tuple[float, Notice]] = deque(maxlen=_NOTICES_KEPT)
        self.feeds: dict[str, Callable[[], Any]] = {}
        """More keys for every page's frames, which are read four times a second."""
        self._services: dict[object, object] = {}
        bridge.listeners.append(self._hear)

    def service(self, kind: Callable[["PageContext"], T]) -> T:
        """The one object of this class that all pages share. It is made when first asked for."""
        if kind not in self._services:
            self._services[kind] = kind(self)
        return cast(T, self._services[kind])

    def _hear(self, event: BridgeEvent) -> None:
        if isinstance(event, Shown):
            self.outputs[event.board] |= event.states
        elif isinstance(event, Notice) and not isinstance(event, FilesNotice):
            self.notices.append((time.time(), event))

    @property
    def newest_boards(self) -> Sequence[Board]:
        """As they are in the files, which differs from what flies while an edit waits."""
        return self.reloader.waiting or self.status.board_files

    def headings(self) -> list[Heading]:
        """One for each board file, even if it was broken at the start and so has never loaded."""
        loaded = [Heading(it.name, it.mcu, it.path) for it in self.newest_boards]
        return loaded or [*map(Heading.of_broken, self.paths)]

    def path_of(self, board_name: str) -> Path:
        """A board's own file. Raises ValueError."""
        boards: list[Heading | Board] = [*self.headings(), *self.status.board_files]
        for board in boards:
            if board.name == board_name:
                return board.path
        raise ValueError(f"There is no board {board_name!r:.80}")

    def find(self, full_name: str, newest: bool = False) -> tuple[Board, Control]:
        """Find a control by BOARD.NAME. Raises ValueError."""
        board_name, _, name = full_name.partition(".")
        for board in self.newest_boards if newest else self.status.board_files:
            if board.name == board_name and name in board.controls:
                return board, board.controls[name]
        if self.reloader.state == "broken":
            raise ValueError(f"Mend the board file first, as {full_name!r:.80} is not in use yet")
        raise ValueError(f"There is no control {full_name!r:.80}")
