"""The board's process, as its parent sees it."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

_SIMULATION_HEAP = 1_000_000
_HEAP_PER_PART = 8000
_HEAP_PER_SCREEN = 320_000
_MOST_BYTES_ON_THE_LINE = 512
_PATIENCE = 3.0
"""Seconds of silence after which the program is taken to be in a loop that calls no fake."""


class BoardCrashed(RuntimeError):
    """The simulation itself has ended, which no program on the board should bring about."""


def find_micropython() -> str | None:
    return os.environ.get("PITLINK_MICROPYTHON") or shutil.which("micropython")


def _command(runtime: str, spec: dict[str, Any]) -> list[str]:
    if runtime == "cpython":
        return [sys.executable, "-P", "-m", "pitlink.emulator.on_cpython"]
    if runtime != "micropython":
        raise ValueError(f"`runtime` is 'micropython' or 'cpython', not {runtime!r}")
    program = shutil.which(find_micropython() or "micropython")
    if not program:
        raise ValueError("MicroPython was not found. Put it on PATH, or set PITLINK_MICROPYTHON")
    parts = len(spec["chips"]) + len(spec["controls"])
    heap = spec["heap"] + _SIMULATION_HEAP + _HEAP_PER_PART * parts
    heap += sum(_HEAP_PER_SCREEN for chip in spec["chips"] if "rotation" in chip)
    return [program, "-X", f"heapsize={heap}", str(Path(__file__).with_name("on_micropython.py"))]


class Child:
    """It ends when its standard input closes, so it cannot outlive this process."""

    def __init__(
        self,
        runtime: str,
        spec: dict[str, Any],
        on_serial: Callable[[bytes], None],
        on_change: Callable[[str, int, Any], None],
    ) -> None:
        self.violations: list[str] = []
        self._runtime = runtime
        self._on_serial = on_serial
        self._on_change = on_change
        command = _command(runtime, spec)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            # A terminal's Ctrl-C is not meant for the firmware.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.pid = self._process.pid
        self._numbers = itertools.count(1)
        self.booted: Future[Any] = Future()
        self._waiting = {0: self.booted}
        self._writing = threading.Lock()
        self._state = threading.Condition()
        self._on_the_line = 0
        self._crash: BoardCrashed | None = None
        self._reader = threading.Thread(target=self._read, name="virtual board", daemon=True)
        self._reader.start()
        self._write(json.dumps(spec, ensure_ascii=False).encode())

    def _write(self, message: bytes) -> None:
        assert self._process.stdin
        # If it has ended, the reader says why.
        with self._writing, suppress(OSError, ValueError):
            self._process.stdin.write(b"%8d%b" % (len(message), message))
            self._process.stdin.flush()

    def request(self, verb: str, args: list[Any]) -> Future[Any]:
        future: Future[Any] = Future()
        with self._state:
            if self._crash:
                raise self._crash
            number = next(self._numbers)
            self._waiting[number] = future
        self._write(json.dumps([number, verb, args], ensure_ascii=False).encode())
        return future

    def send_serial(self, data: bytes) -> None:
        """Blocks while the line is full, as a serial port does."""
        with self._state:
            self._state.wait_for(lambda: self._crash or self._on_the_line < _MOST_BYTES_ON_THE_LINE)
            self._on_the_line += len(data)
        self._write(json.dumps([0, "serial", data.hex()]).encode())
        if b"\x03" in data:
            with self._state:
                heard = self._state.wait_for(
                    lambda: self._crash or not self._on_the_line, _PATIENCE
                )
            if not heard:
                self._interrupt()

    def rouse(self) -> None:
        """Break into a program that does not let the simulation run."""
        try:
            self.request("counts", []).result(_PATIENCE)
        except TimeoutError:
            self._interrupt()

    def _interrupt(self) -> None:
        if self._runtime == "cpython":
            self._write(b"")
        else:
            self._process.send_signal(signal.SIGINT)

    def _read(self) -> None:
        assert self._process.stdout
        stray = b""
        for line in self._process.stdout:
            if not line.startswith(b'["') or not line.endswith(b"]\n"):
                stray = (stray + line)[-2000:]
                continue
            kind, content = json.loads(line)
            if kind == "serial":
                self._on_serial(bytes.fromhex(content))
            elif kind == "change":
                self._on_change(*content)
            elif kind == "reply":
                number, result, self.violations = content
                self._waiting.pop(number).set_result(result)
            else:
                with self._state:
                    self._on_the_line -= content
                    self._state.notify_all()
        status = self._process.wait()
        self._errors.seek(0)
        words = (stray + self._errors.read()[-2000:]).decode(errors="replace")
        with self._state:
            self._crash = BoardCrashed(f"the virtual board has ended (status {status})\n{words}")
            self._state.notify_all()
        for future in self._waiting.values():
            future.set_exception(self._crash)

    def close(self) -> None:
        self._process.kill()
        self._reader.join()
        for stream in (self._process.stdin, self._process.stdout, self._errors):
            assert stream
            with suppress(OSError):
                stream.close()
