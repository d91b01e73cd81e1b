"""The child process. Its standard input and output are the firmware's serial line, and it ends,
with its needles parked and its outputs off, when that input closes. Its last line of errors says
why it ended."""

import gc
import importlib
import importlib.util
import io
import os
import queue
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from pitlink.blinka.buses import I2C, SoftSPI
from pitlink.blinka.nvs import NVS
from pitlink.blinka.pins import ADC, PWM, AdapterLost, Pin, Registers
from pitlink.blinka.supervisor import PARK_SECONDS
from pitlink.emulator.cpython import CPython
from pitlink.emulator.virtual.fakes.system import System
from pitlink.link.flashing.image import MAIN
from pitwire import TICKS

_SAMPLE_PERIOD = 0.001
_MOST_CHUNKS = 64


class Serial:
    """A thread reads, since Windows cannot wait on a pipe with a time limit."""

    def __init__(self, is_parking: Callable[[], bool]) -> None:
        self._is_parking = is_parking
        self._closed_at: float | None = None
        self._chunks: queue.Queue[bytes] = queue.Queue(_MOST_CHUNKS)
        self._bytes: deque[int] = deque()
        self._out = os.dup(1)
        os.dup2(2, 1)  # Blinka prints
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        while chunk := os.read(0, 256):
            self._chunks.put(chunk)
        self.close()

    def close(self, *_: object) -> None:
        self._closed_at = self._closed_at or time.monotonic()

    def idle(self) -> None:
        try:
            if not self._bytes:
                self._bytes.extend(self._chunks.get(timeout=_SAMPLE_PERIOD))
        except queue.Empty:
            pass

    def register(self, stream: object, events: int) -> None:
        pass

    def ipoll(self, timeout: int) -> tuple[int, ...]:
        if self._closed_at and (
            not self._is_parking() or time.monotonic() - self._closed_at > PARK_SECONDS
        ):
            raise SystemExit  # here, so that it never cuts a transfer short
        if not self._chunks.empty():
            self.idle()
        return (1,) if self._bytes else ()

    def readinto(self, into: bytearray) -> None:
        into[0] = self._bytes.popleft()

    def write(self, data: bytearray, start: int, length: int) -> None:
        try:
            os.write(self._out, data[start : start + length])
        except OSError:
            self.close()


class Installed(CPython):
    """The firmware's sources where they are installed, in place of a board's flash."""

    def __init__(self, name: str) -> None:
        found = importlib.util.find_spec("pitboard")
        assert found and found.origin
        super().__init__(Path(found.origin).parents[1], heap=0)
        self.name = name

    def open(self, path: str, mode: str = "r") -> Any:
        """The one file that the firmware reads holds its name."""
        return io.StringIO(self.name)

    def is_parking(self) -> bool:
        """Whether a needle that cannot find its own zero is away from its parking place."""
        module = self.modules.get("pitboard.drivers.parked_stepper")
        return any(store.is_moving for store in module.stores.values()) if module else False


def _modules(serial: Serial, interpreter: Installed, adapter: str) -> dict[str, object]:
    stream = SimpleNamespace(buffer=serial)
    peripherals = {kind.__name__: kind for kind in (Pin, ADC, PWM, I2C, SoftSPI)}
    return {
        "esp": SimpleNamespace(osdebug=lambda *settings: None, LOG_NONE=0),
        "esp32": SimpleNamespace(NVS=partial(NVS, interpreter.name)),
        "gc": SimpleNamespace(collect=gc.collect, mem_free=interpreter.mem_free),
        "machine": SimpleNamespace(
            idle=serial.idle,
            mem32=Registers(),
            unique_id=adapter.encode,
            SoftI2C=I2C,
            **peripherals,
        ),
        "micropython": SimpleNamespace(const=int),
        "select": SimpleNamespace(poll=lambda: serial, POLLIN=1),
        "sys": SimpleNamespace(
            stdin=stream,
            stdout=stream,
            implementation=SimpleNamespace(version=interpreter.version, _machine="blinka"),
            print_exception=lambda error, file: file.write(interpreter.describe(error)),
        ),
        "time": SimpleNamespace(
            ticks_us=lambda: time.perf_counter_ns() // 1000 & TICKS,
            ticks_ms=lambda: time.perf_counter_ns() // 1_000_000 & TICKS,
            sleep_us=lambda duration: time.sleep(duration / 1e6),
        ),
    }


def _find_adapter() -> str:
    try:
        adapter = str(importlib.import_module("board").board_id)
    except NotImplementedError:
        adapter = "GENERIC_LINUX_PC"
    except Exception as error:  # each of Blinka's backends fails in its own way
        sys.exit(f"Blinka could not open an adapter: {' '.join(str(error).split())}")
    if adapter == "GENERIC_LINUX_PC":
        sys.exit(
            "Blinka found no pins on this computer. For a USB adapter, plug it in and set "
            "BLINKA_FT232H=1 or BLINKA_MCP2221=1"
        )
    return adapter


def main(name: str) -> None:
    interpreter = Installed(name)
    serial = Serial(interpreter.is_parking)
    signal.signal(signal.SIGTERM, serial.close)
    system = SimpleNamespace(modules=_modules(serial, interpreter, _find_adapter()), print=print)
    try:
        exec(MAIN, interpreter.restart(cast(System, system)))
    except AdapterLost as loss:
        sys.exit(str(loss))


if __name__ == "__main__":
    main(sys.argv[1])
