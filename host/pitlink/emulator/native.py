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
_FILE_CALLS = (
    "chdir getcwd ilistdir listdir mkdir mount remove rename rmdir stat statvfs umount unlink"
)


class _Flash:
    """A file system on which each use takes the board's time."""

    def __init__(self, files: "Any", storage: "Any") -> None:
        self._files = files
        self._storage = storage

    def __getattr__(self, name: str) -> "Any":
        def charged(*arguments: "Any") -> "Any":
            if arguments and isinstance(arguments[0], str):
                self._storage.look_up(arguments[0])
            return getattr(self._files, name)(*arguments)

        return charged

    def open(self, path: str, mode: str) -> "Any":
        self._storage.look_up(path)
        self._storage.read(self._files.stat(path)[6] if "r" in mode else 0)
        # The simulation's garbage would scatter the modules that are being imported all over the
        # heap, until no gap was large enough for a buffer.
        gc.collect()
        return self._files.open(path, mode)

    def ilistdir(self, folder: str) -> "Any":
        """With sizes, as the board's file system gives them."""
        self._storage.look_up(folder)
        for entry in list(self._files.ilistdir(folder)):
            size = self._files.stat((folder or ".").rstrip("/") + "/" + entry[0])[6]
            yield entry[:3] + (size if entry[1] == 0x8000 else 0,)


class Native(Interpreter):
    version = sys.implementation.version
    mpy_version = sys.implementation._mpy & 0x3FF  # without this PC's architecture
    modules = sys.modules
    path = sys.path

    def __init__(self, flash: "Any") -> None:
        self._flash = flash
        self.ballast: object = None

    def restart(self, system: "Any") -> "dict[str, Any]":
        for _, mount_point in vfs.mount():
            vfs.umount(mount_point)
        vfs.mount(_Flash(self._flash, self.storage), "/")
        os.chdir("/")
        sys.path[:] = list(BOARD_PATH)
        sys.modules.clear()
        sys.modules.update(system.modules)
        builtins.print = system.print
        gc.collect()
        return {"__name__": "__main__"}

    def file_calls(self) -> "dict[str, Any]":
        return {name: getattr(os, name) for name in _FILE_CALLS.split()}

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
