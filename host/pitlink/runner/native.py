# mypy: disable-error-code="import-not-found, attr-defined, misc, assignment"
"""Runs a board's files on the MicroPython that runs this one."""

import builtins
import gc
import io
import os
import sys

import vfs
from virtual.interpreter import BOARD_PATH, Interpreter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HERE = __file__.rsplit("/", 1)[0]
_FILE_CALLS = "chdir getcwd listdir mkdir mount remove rename rmdir stat statvfs umount unlink"


class Native(Interpreter):
    version = sys.implementation.version
    mpy_version = sys.implementation._mpy & 0x3FF  # without this PC's architecture
    modules = sys.modules
    path = sys.path

    def __init__(self, flash: str) -> None:
        self._flash = flash
        self.ballast: object = None

    def restart(self, system: "Any") -> "dict[str, Any]":
        for _, mount_point in vfs.mount():
            vfs.umount(mount_point)
        vfs.mount(vfs.VfsPosix(self._flash), "/")
        os.chdir("/")
        sys.path[:] = list(BOARD_PATH)
        sys.modules.clear()
        sys.modules.update(system.modules)
        builtins.print = system.print
        gc.collect()
        return {"__name__": "__main__"}

    def file_calls(self) -> "dict[str, Any]":
        def ilistdir(folder: str = ".") -> "Any":
            """With sizes, as the board's file system gives them."""
            for entry in list(os.ilistdir(folder)):
                is_file = entry[1] == 0x8000
                yield entry[:3] + (os.stat((folder or ".") + "/" + entry[0])[6] * is_file,)

        calls = {name: getattr(os, name) for name in _FILE_CALLS.split()}
        calls["ilistdir"] = ilistdir
        return calls

    def open(self, path: str, mode: str = "r") -> "Any":
        return open(path, mode)

    def describe(self, error: BaseException) -> str:
        text = io.StringIO()
        sys.print_exception(error, text)
        return "".join(line + "\n" for line in text.getvalue().splitlines() if _HERE not in line)

    def collect(self) -> None:
        gc.collect()

    def mem_free(self) -> int:
        return int(gc.mem_free())
