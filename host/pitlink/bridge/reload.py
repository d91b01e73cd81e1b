"""Applies board files as they are saved. A broken file leaves the old wiring flying."""

import asyncio
import contextlib
import logging
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from pitlink.bridge.daemon import Bridge
from pitlink.config.board_set import load_boards
from pitlink.config.faults import ConfigError
from pitlink.config.model import Board
from pitlink.config.source import resolved
from pitlink.contract.notices import Notice, Severity
from pitlink.contract.sim import Dialect
from pitlink.home import remove_scratch_files
from pitlink.parts.base import Part
from pitlink.parts.i2c import I2cChip
from pitlink.parts.pins import PinRef, PinUse

if TYPE_CHECKING:
    from pitlink.config.editing.save import Draft

log = logging.getLogger(__name__)

_CHECK_EVERY = 0.2

Stamp = dict[Path, tuple[int, int] | None]


class FilesNotice(Notice):
    """Why the files are not applied. A front that shows `Reloader.reason` has no need of it."""


class _WiredPin(NamedTuple):
    """A pin as a switch is soldered to it, whatever the file calls its chip."""

    board: str
    chip: Hashable
    number: int


def _wiring_of(board: Board, name: str | None) -> Hashable:
    """What tells a chip from the board's others: its pins and, on a bus, its address."""
    if name is None:
        return None
    chip = board.chips[name]
    pins = tuple(_wired(board, use.pin) for use in chip.pin_uses())
    if isinstance(chip, I2cChip):
        return pins, chip.address, chip.mux and _wired(board, chip.mux)
    return pins


def _wired(board: Board, pin: PinRef) -> _WiredPin:
    return _WiredPin(board.name, _wiring_of(board, pin.chip), pin.number)


def _pin_uses(board: Board) -> Iterator[PinUse]:
    parts: list[Part] = [*board.chips.values(), *board.controls.values()]
    return (use for part in parts for use in part.pin_uses())


def _with_moved_chips(
    inputs: set[_WiredPin], before: Sequence[Board], after: Sequence[Board]
) -> set[_WiredPin]:
    """A chip that keeps its name and leaves its address empty has taken its switches along."""
    old, new = (
        {(it.name, name): _wiring_of(it, name) for it in boards for name in it.chips}
        for boards in (before, after)
    )
    taken = {(board, wiring) for (board, _), wiring in new.items()}
    moves = {
        (board, old[board, name]): new[board, name]
        for board, name in old.keys() & new.keys()
        if (board, old[board, name]) not in taken
    }
    return {pin._replace(chip=moves.get((pin.board, pin.chip), pin.chip)) for pin in inputs}


class Reloader:
    def __init__(
        self, bridge: Bridge, paths: Sequence[Path], dialects: Mapping[str, Dialect]
    ) -> None:
        self._bridge, self._dialects = bridge, dialects
        self.paths = list(paths)
        self.lock = asyncio.Lock()
        """Held while files are read or saved, so that an older reading never replaces a newer."""
        self.reason = ""
        """Why the files are not applied, if they are not."""
        self.waiting: Sequence[Board] | None = None
        """An edit that needs the user's word."""
        self._edits = 0
        self._outdated = False
        self.how_to_confirm = "restart pitlink"
        self._files = {file for board in bridge.status.board_files for file in board.files}
        # Removing a switch in one edit does not unsolder it before the next.
        self._input_pins: set[_WiredPin] = set()
        self._note_pins(bridge.status.board_files)
        self._stamp = self.read_stamps()

    @property
    def waiting_number(self) -> int:
        """Tells one waiting edit from the next. 0 while none waits."""
        return self._edits if self.waiting else 0

    @property
    def state(self) -> Literal["applied", "broken", "waiting"]:
        return "waiting" if self.waiting else "broken" if self.reason else "applied"

    def _note_pins(self, boards: Sequence[Board]) -> None:
        pins = _with_moved_chips(self._input_pins, self._bridge.status.board_files, boards)
        for board in boards:
            for use in _pin_uses(board):
                (pins.discard if use.role.drives else pins.add)(_wired(board, use.pin))
        self._input_pins = pins

    def read_stamps(self) -> Stamp:
        """Polled, because editors, network drives and links defeat change notification."""
        stamp: Stamp = {}
        files = set(self._files)
        for path in self.paths:
            with contextlib.suppress(OSError):
                files.update(path.glob("*.[tT][oO][mM][lL]"))
        for path in files:
            try:
                stamp[path] = (status := path.stat()).st_mtime_ns, status.st_size
            except OSError:
                stamp[path] = None
        return stamp

    async def run(self) -> None:
        for folder in {resolved(file).parent for file in self._files}:
            remove_scratch_files(folder)
        if self.paths and not self._bridge.status.board_files:
            # The bridge was started on broken files, whose faults are yet to be told.
            async with self.lock:
                self._stamp = {}
                self._files.update(self.paths)
                await self._reload()
        seen = self._stamp
        while True:
            await asyncio.sleep(_CHECK_EVERY)
            earlier, seen = seen, self.read_stamps()
            # A file that is still being written is left until it has stood for one check.
            if seen == earlier != self._stamp:
                async with self.lock:
                    try:
                        await self._reload()
                    except Exception as error:
                        self.waiting, self.reason = None, f"pitlink failed: {error!r}"
                        log.exception("The saved files could not be applied. The panel flies on")

    async def _reload(self) -> None:
        # The page may have saved and applied this very change while the lock was awaited.
        if (stamp := self.read_stamps()) == self._stamp:
            return
        self._stamp = stamp
        # What waited is out of date, and must not be confirmed while the new files are read.
        self._outdated = True
        try:
            boards = await asyncio.to_thread(load_boards, self.paths, self._dialects)
        except ConfigError as error:
            self._follow(error.files)
            self.waiting, self.reason = None, str(error)
            fate = (
                "The old wiring stays" if self._bridge.status.board_files else "Nothing flies yet"
            )
            self._bridge.tell(FilesNotice(f"{fate}:\n{error}", Severity.ERROR))
            return
        self._take(boards)

    def take_saved(self, draft: "Draft", stamps: Stamp) -> None:
        """Apply a draft that has just been saved. `stamps` were read before it was made."""
        self._files.update(draft.paths)
        now = self.read_stamps()
        # A file that no longer holds what was saved keeps its old stamp, and so is read again.
        saved = {resolved(it.path) for it in draft.revisions if it.is_saved()}
        is_news = draft.revisions or stamps != self._stamp or self.state == "broken"
        self._stamp = stamps | {path: it for path, it in now.items() if resolved(path) in saved}
        if is_news:
            self._take(draft.boards)

    def _take(self, boards: Sequence[Board]) -> None:
        self._follow({file for board in boards for file in board.files})
        self.waiting, self._outdated = boards, False
        self._edits += 1
        inputs = _with_moved_chips(self._input_pins, self._bridge.status.board_files, boards)
        if risky := [
            f"{use.pin} of {board.name}"
            for board in boards
            for use in _pin_uses(board)
            if use.role.drives and _wired(board, use.pin) in inputs
        ]:
            self.reason = (
                f"This edit turns an input into an output: {', '.join(risky)}. A closed switch "
                "would short it, so the old wiring stays"
            )
            self._bridge.tell(
                FilesNotice(f"{self.reason}. Once it is rewired, {self.how_to_confirm}")
            )
        else:
            self.confirm()

    def _follow(self, files: set[Path]) -> None:
        self._files |= files
        self._stamp = self.read_stamps() | self._stamp

    def confirm(self) -> None:
        """Apply the edit that is waiting."""
        if self.waiting is None or self._outdated:
            return
        boards, self.waiting, self.reason = self.waiting, None, ""
        said = {it.text for board in self._bridge.status.board_files for it in board.cautions}
        for caution in (it for board in boards for it in board.cautions if it.text not in said):
            self._bridge.tell(Notice(str(caution)))
        self._note_pins(boards)
        self._bridge.rewire(boards)
