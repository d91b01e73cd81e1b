"""Installs the firmware and a board's name. Stopped at any point, it can be run again."""

import asyncio
import hashlib
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pitlink.config.esp32 import mcu_of
from pitlink.config.model import Board
from pitlink.link import known
from pitlink.link.image import MAIN, MAIN_PATH, NAME_PATH, PACKAGES, board_files
from pitlink.link.remote import FlashError, Remote, Runtime, remote
from pitlink.link.station import examine
from pitlink.link.troubles import PortError, Trouble

OLDEST_MICROPYTHON = (1, 26)

_OUR_PATHS = [*(f"/lib/{package}" for package in PACKAGES), NAME_PATH, MAIN_PATH]

Progress = Callable[[int, int], None]
"""Given the bytes written, and the bytes to write."""


class NeedsMicroPython(FlashError):
    """The board has none that will do."""


@dataclass(frozen=True, slots=True)
class Flashed:
    written: int
    unchanged: int


def flash(board: Board, port: str, progress: Progress, say: Callable[[str], None]) -> Flashed:
    """Raises `FlashError` or `PortError` unless the board ends up running, under its name."""
    files = board_files(board.name)
    try:
        with remote(port) as target:
            _check_runtime(target.runtime(), board, port, files)
            written = _install(target, files, progress, say)
    except PortError as error:
        if error.trouble is Trouble.NO_MICROPYTHON:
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
    return Flashed(written, len(files) - written)


def _check_runtime(runtime: Runtime, board: Board, port: str, files: Mapping[str, bytes]) -> None:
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
    bytecode = next(data[1] for path, data in files.items() if path.endswith(".mpy"))
    if runtime.bytecode != bytecode:
        raise FlashError(
            f"MicroPython {version} on {port} cannot load what this PC's mpy-cross compiles. "
            "Install the mpy-cross release of the same version"
        )


def _install(
    target: Remote, files: Mapping[str, bytes], progress: Progress, say: Callable[[str], None]
) -> int:
    wanted = {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}
    target.prepare()
    found = target.digests(_OUR_PATHS)
    if found == wanted:
        return 0
    # main.py goes first and returns last, so that half of one firmware never runs with another.
    main = found.pop(MAIN_PATH, None)
    if main == hashlib.sha256(MAIN).hexdigest():
        target.remove(MAIN_PATH)
    elif main:
        copy = _free_backup_name(target.root_names())
        target.rename(MAIN_PATH, f"/{copy}")
        say(f"The board's own main.py is kept on it as {copy}")
    for stale in found.keys() - wanted.keys():
        target.remove(stale)
    changed = [path for path in files if found.get(path) != wanted[path]]
    done, total = 0, sum(len(files[path]) for path in changed)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress(done, total)

    for path in changed:
        target.write(path, files[path], advance)
    if target.digests(_OUR_PATHS) != wanted:
        target.remove(MAIN_PATH)
        raise FlashError("the board does not hold what was written. Try another cable, and again")
    return len(changed)


def _free_backup_name(taken: list[str]) -> str:
    names = (f"main.py.bak{number if number > 1 else ''}" for number in itertools.count(1))
    return next(name for name in names if name not in taken)
