# mypy: disable-error-code="import-not-found, attr-defined, misc, assignment"
"""The child process on MicroPython's unix port."""

import _thread
import gc
import json
import select
import struct
import sys
import time

import ffi
import vfs
from native import Native
from virtual.boot import live
from virtual.real_time import Parent, RealTimeKeeper
from virtual.world import World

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
    RealTimeKeeper(world, pipes, spec["doze"])
    interpreter = Native(vfs.VfsPosix(spec["flash"]))
    interpreter.ballast = _fill_heap(spec["heap"])
    live(world, interpreter)


main()
