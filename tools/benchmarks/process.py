"""`pitlink` in a process of its own, as a user runs it."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tools.flightgear import HOST, free_port
from tools.waiting import until

PATIENCE = 60


def absent_sims() -> list[str]:
    """Flags that aim at closed ports, so that a sim which the user is flying is left alone."""
    ports = free_port(), free_port(socket.SOCK_DGRAM), free_port(socket.SOCK_DGRAM)
    names = "flightgear", "devicelink", "xplane"
    return [f"--{name}={HOST}:{port}" for name, port in zip(names, ports, strict=True)]


def port_flags(ports: Iterable[str]) -> list[str]:
    return [f"--port={port}" for port in ports]


def cpu_seconds(pid: int, *, main_thread: bool = False) -> float:
    """In nanoseconds where Linux counts them: the usual 10 ms tick is coarse for an idle bridge."""
    tasks = list(Path(f"/proc/{pid}/task").glob(f"{pid if main_thread else '*'}/schedstat"))
    if not tasks:
        return sum(psutil.Process(pid).cpu_times()[:2])
    if main_thread:
        return int(tasks[0].read_bytes().split()[0]) / 1e9
    return time.clock_gettime(~pid << 3 | 2)  # the process's clock, which keeps ended threads' time


def percent_of_a_core(pid: int, seconds: float) -> float:
    before = cpu_seconds(pid)
    time.sleep(seconds)
    return 100 * (cpu_seconds(pid) - before) / seconds


class Pitlink:
    def __init__(self, process: "subprocess.Popen[bytes]", began: float) -> None:
        self.process = process
        self.said = ""
        self._began = began
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self.process.stdout
        with suppress(OSError, ValueError):
            while data := os.read(self.process.stdout.fileno(), 65536):
                self.said += data.decode(errors="replace")

    def seconds_to(self, text: str, times: int = 1) -> float:
        """From the start until it has said this."""
        until(
            lambda: self.said.count(text) >= times or not self._reader.is_alive(),
            PATIENCE,
            repr(text),
        )
        if self.said.count(text) < times:
            raise RuntimeError(f"pitlink ended without saying {text!r}:\n{self.said[-2000:]}")
        return time.perf_counter() - self._began

    def seconds_to_end(self) -> float:
        self._reader.join(PATIENCE)
        seconds = time.perf_counter() - self._began
        if self.process.wait(1):
            raise RuntimeError(f"pitlink failed:\n{self.said[-2000:]}")
        return seconds

    def percent_of_a_core(self, seconds: float) -> float:
        return percent_of_a_core(self.process.pid, seconds)

    @property
    def megabytes(self) -> float:
        return psutil.Process(self.process.pid).memory_info().rss / 1e6


@contextmanager
def pitlink(*arguments: str | Path, module: str = "pitlink") -> Iterator[Pitlink]:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    pipe, began = subprocess.PIPE, time.perf_counter()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as process:
        try:
            yield Pitlink(process, began)
        finally:
            process.terminate()
            try:
                process.wait(10)
            finally:
                process.kill()
