# mypy: disable-error-code="import-not-found, attr-defined, misc, assignment"
"""The child process on MicroPython's unix port."""

import _thread
import builtins
import gc
import io
import json
import os
import select
import struct
import sys
import time

import ffi
import vfs
from virtual.boot import live
from virtual.interpreter import BOARD_PATH, Interpreter
from virtual.pacer import Pacer, Parent
from virtual.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HERE = __file__.rsplit("/", 1)[0]
_FILE_CALLS = "chdir getcwd listdir mkdir mount remove rename rmdir stat statvfs umount unlink"
_exit = ffi.open(None).func("v", "_exit", "i")


class Pipes(Parent):
    def __init__(self) -> None:
        self._input = open(0, "rb")  # noqa: SIM115
        self._poll = select.poll()
        self._poll.register(self._input, select.POLLIN)

    def wall_us(self) -> int:
        return int(time.ticks_us())

    def receive(self, timeout_ms: int) -> bytes | None:
        for _ in self._poll.ipoll(timeout_ms):
            return self._input.read(int(self._input.read(8) or _exit(0)))
        return None

    def send(self, line: str) -> None:
        sys.stdout.write(line)


def _end_with_parent() -> None:
    """In a thread of its own, since a program that spins never looks at the pipe."""
    hang_up = select.poll()
    hang_up.register(0, select.POLLHUP)
    hang_up.poll()
    _exit(0)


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


def _fill_heap(leave: int) -> object:
    """Take up all but one piece for the firmware, so that the models do not count against it."""
    gc.collect()
    share = [None] * (leave // struct.calcsize("P"))
    ballast: object = None
    for size in (16_384, 1024, 64):
        try:
            while True:
                ballast = (ballast, bytes(size))
        except MemoryError:
            pass
    share.clear()
    return ballast


def main() -> None:
    _thread.start_new_thread(_end_with_parent, ())
    pipes = Pipes()
    spec = json.loads(pipes.receive(-1) or b"")
    world = World(spec)
    Pacer(world, pipes, spec["doze"])
    interpreter = Native(spec["flash"])
    interpreter.ballast = _fill_heap(spec["heap"])
    live(world, interpreter)


main()
