"""Installs the firmware and a board's name. Stopped at any point, it can be run again."""

import asyncio
import hashlib
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pitlink.config.model import Board
from pitlink.link.endpoint import examine
from pitlink.link.flashing.image import MAIN_PATH, NAME_PATH, PACKAGES, board_files
from pitlink.link.flashing.remote import FlashError, Remote, Runtime, StepFailed, remote
from pitlink.link.matching import faulty_micropython, psram_clash
from pitlink.link.serial import known
from pitlink.link.serial.errors import PortError, PortFault
from pitlink.platforms.esp32 import mcu_of

OLDEST_MICROPYTHON = (1, 26)

_OUR_PATHS = [*(f"/lib/{package}" for package in PACKAGES), NAME_PATH, MAIN_PATH]

Progress = Callable[[int, int], None]
"""It is given the bytes written and the total."""


class NeedsMicroPython(FlashError):
    """The board has no MicroPython, or one that is too old."""


@dataclass(frozen=True, slots=True)
class Flashed:
    written: int
    unchanged: int


def flash(board: Board, port: str, progress: Progress, say: Callable[[str], None]) -> Flashed:
    """Raises `FlashError` or `PortError` unless the board ends up running, under its name."""
    installation = _Installation(progress, say)
    try:
        with remote(port) as target:
            runtime = target.runtime()
            _check_runtime(runtime, board, port)
            files = _files_for(runtime, board.name, port, say)
            written = installation.run(target, files)
    except StepFailed as error:
        raise StepFailed(error.cause, error.remedy, installation.state) from error
    except PortError as error:
        if error.fault is PortFault.NO_MICROPYTHON:
            raise NeedsMicroPython(f"no MicroPython answers on {port}") from error
        raise
    known.remember(port, board.name)
    hello = asyncio.run(examine(port))
    if isinstance(hello, PortError) or hello.name != board.name:
        cause = hello if isinstance(hello, PortError) else f"it answers as {hello.name!a}"
        raise FlashError(
            f"the files are on the board, but they did not start: {cause}. If that does not help, "
            "look at the board's boot.py, which runs first"
        )
    if faulty := faulty_micropython(port, hello):
        say(f"Warning: {faulty.with_file(board.path)}.")
    if clash := psram_clash(hello, board):
        say(f"Warning: {clash}.")
    return Flashed(written, len(files) - written)


def _check_runtime(runtime: Runtime, board: Board, port: str) -> None:
    if (mcu := mcu_of(runtime.machine)) != board.mcu:
        raise FlashError(
            f"the board on {port} has the chip {mcu!a}, and {board.path} is for an {board.mcu}. "
            "Nothing was written. Use another board, or correct the file's `chip` and its pins"
        )
    version = ".".join(map(str, runtime.version))
    if runtime.version < OLDEST_MICROPYTHON:
        oldest = ".".join(map(str, OLDEST_MICROPYTHON))
        raise NeedsMicroPython(
            f"the board on {port} has MicroPython {version}, which is too old: "
            f"pitlink needs {oldest} or later"
        )


def _files_for(
    runtime: Runtime, name: str, port: str, say: Callable[[str], None]
) -> dict[str, bytes]:
    """The firmware with machine code if the board can load that, and otherwise as bytecode."""
    files = board_files(name, runtime.architecture)
    headers = [data for path, data in files.items() if path.endswith(".mpy")]
    micropython = f"MicroPython {'.'.join(map(str, runtime.version))} on {port}"
    remedy = "Install the mpy-cross release of the same version"
    if runtime.bytecode != headers[0][1]:
        raise FlashError(f"{micropython} cannot load what this PC's mpy-cross compiles. {remedy}")
    if not runtime.architecture:
        cause, remedy = "runs no machine code", "The official builds for real boards do"
    elif {header[2] & 3 for header in headers if header[2] >> 2} != {runtime.native}:
        cause = "cannot load the machine code that this PC's mpy-cross compiles"
    else:
        return files
    say(
        f"{micropython} {cause}, so it gets the same firmware as bytecode. That polls knobs and "
        f"steps needles several times more slowly than `pitlink check` estimates. {remedy}."
    )
    return board_files(name)


class _Installation:
    def __init__(self, progress: Progress, say: Callable[[str], None]) -> None:
        self.state = "Nothing on it was changed"
        """How far the installation has come, for the message if it fails."""
        self._progress = progress
        self._say = say

    def run(self, target: Remote, files: Mapping[str, bytes]) -> int:
        """Return the number of files written."""
        wanted = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
        target.prepare()
        found = target.digests(_OUR_PATHS)
        if found == wanted:
            return 0
        self.state = "No file had been written yet"
        # main.py goes first and returns last, so that half of one firmware never runs with another.
        self._remove_main(target, found.pop(MAIN_PATH, None), wanted[MAIN_PATH])
        for stale in found.keys() - wanted.keys():
            target.remove(stale)
        changed = {path: data for path, data in files.items() if found.get(path) != wanted[path]}
        self._write(target, changed)
        self.state = "Every file had been written, but they were not yet verified"
        if target.digests(_OUR_PATHS) != wanted:
            target.remove(MAIN_PATH)
            raise FlashError(
                "the board does not hold what was written. Try another cable, and again"
            )
        self.state = "Every file had been written and verified"
        return len(changed)

    def _remove_main(self, target: Remote, digest: str | None, ours: str) -> None:
        if digest == ours:
            target.remove(MAIN_PATH)
        elif digest:
            copy = _free_backup_name(target.root_names())
            target.rename(MAIN_PATH, f"/{copy}")
            self._say(f"The board's own main.py is kept on it as {copy}")

    def _write(self, target: Remote, files: Mapping[str, bytes]) -> None:
        done, total = 0, sum(map(len, files.values()))

        def advance(count: int) -> None:
            nonlocal done
            done += count
            self._progress(done, total)

        for count, (path, data) in enumerate(files.items()):
            self.state = f"It has {count} of the {len(files)} new files, and cannot start yet"
            target.write(path, data, advance)


def _free_backup_name(taken: list[str]) -> str:
    names = (f"main.py.bak{number if number > 1 else ''}" for number in itertools.count(1))
    return next(name for name in names if name not in taken)
