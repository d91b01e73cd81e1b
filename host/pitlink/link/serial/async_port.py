"""A serial port for the event loop. Windows cannot poll one, so threads do the waiting.

Where the port has a descriptor that never blocks, the loop reads and writes that itself, since
passing an acknowledgement between threads costs several times as much as handling it."""

import asyncio
import contextlib
import logging
import os
import queue
import threading
import time
from collections.abc import Callable

import serial

from pitlink.link.serial.errors import PortError, PortFault
from pitlink.link.serial.ports import BAUD, close_port, open_port

log = logging.getLogger(__name__)

_READ_TIMEOUT = 0.2
_CLOSE_TIMEOUT = 2.0
_LAST_BYTES_TIME = 0.02
_CHUNK = 256
_MOST_CHUNKS_WAITING = 16
_MOST_WRITES_WAITING = 64
# No board sends faster than its baud rate, so holding a flood to twice that costs a board nothing.
_BYTES_A_SECOND = 2 * BAUD / 10
_BURST_TIME = 0.1


class AsyncPort:
    """Each is opened only once. Both callbacks run on the event loop."""

    def __init__(
        self, port: str, on_open: Callable[[], None], on_data: Callable[[bytes], None]
    ) -> None:
        self._port = port
        self.log = logging.LoggerAdapter(log, {"port": port})
        self._on_open = on_open
        self._on_data = on_data
        self._loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[PortError] = self._loop.create_future()
        self._writes: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._room = threading.Semaphore(_MOST_CHUNKS_WAITING)
        self._closing = threading.Event()
        self._descriptor: int | None = None
        """Only the event loop uses this, and it lets go before it sets `_closing`."""
        self._allowed_at = 0.0

    async def serve(self) -> PortError:
        """Open the port and read it. Return why that ended."""
        threading.Thread(target=self._run, name=f"read {self._port}", daemon=True).start()
        return await asyncio.shield(self._ended)

    def write(self, data: bytes) -> None:
        """This never waits. What a stuck port cannot take is dropped, as on a noisy line."""
        if not data:
            return
        if log.isEnabledFor(logging.DEBUG):
            self.log.debug("%s -> %s", self._port, data.hex(" "))
        if self._descriptor is not None:
            try:
                os.write(self._descriptor, data)
            except OSError:  # The reader notices a port that has gone.
                return
        elif self._writes.qsize() < _MOST_WRITES_WAITING:
            self._writes.put(data)

    async def close(self) -> None:
        """Send what was written, and close the port."""
        self._let_go()
        await asyncio.wait([self._ended], timeout=_CLOSE_TIMEOUT)

    def _let_go(self) -> None:
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)
            self._descriptor = None
        self._closing.set()

    def _run(self) -> None:
        try:
            port = open_port(self._port, _READ_TIMEOUT)
        except PortError as error:
            self._post(self._ended.set_result, error)
            return
        try:
            if type(port) is serial.Serial and os.name == "posix":
                self._post(self._opened, port.fd)
                self._closing.wait()
            else:
                self._use_threads(port)
        finally:
            time.sleep(_LAST_BYTES_TIME)
            close_port(port)
            self._post(self._ended.set_result, PortError(PortFault.ABSENT, self._port))

    def _pause_after(self, data: bytes) -> float:
        now = time.monotonic()
        self._allowed_at = max(self._allowed_at, now - _BURST_TIME) + len(data) / _BYTES_A_SECOND
        return self._allowed_at - now

    def _listen(self) -> None:
        if self._descriptor is not None:
            self._loop.add_reader(self._descriptor, self._read_descriptor, self._descriptor)

    def _read_descriptor(self, descriptor: int) -> None:
        try:
            data = os.read(descriptor, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:  # A port that is ready and has nothing has been unplugged.
            self._let_go()
            return
        if (pause := self._pause_after(data)) > 0:
            self._loop.remove_reader(descriptor)
            self._loop.call_later(pause, self._listen)
        self._deliver(data)

    def _use_threads(self, port: serial.Serial) -> None:
        writer = threading.Thread(target=self._write_all, args=(port,), daemon=True)
        writer.start()
        try:
            self._post(self._opened, None)
            with contextlib.suppress(OSError):
                self._read_all(port)
        finally:
            self._writes.put(b"")
            writer.join(_CLOSE_TIMEOUT)

    def _read_all(self, port: serial.Serial) -> None:
        while not self._closing.is_set():
            if not self._room.acquire(timeout=_READ_TIMEOUT):
                continue
            data = port.read(1)
            while data and len(data) < _CHUNK and (waiting := port.in_waiting):
                data += port.read(min(waiting, _CHUNK - len(data)))
            if not data:
                self._room.release()
                continue
            self._post(self._take_chunk, data)
            if (pause := self._pause_after(data)) > 0:
                time.sleep(pause)

    def _write_all(self, port: serial.Serial) -> None:
        while data := self._writes.get():
            try:
                port.write(data)
            except serial.SerialTimeoutException:
                with contextlib.suppress(Exception):  # termios has its own error class.
                    port.reset_output_buffer()
            except OSError:
                self._closing.set()

    def _post(self, callback: Callable[..., None], *args: object) -> None:
        try:
            self._loop.call_soon_threadsafe(callback, *args)
        except RuntimeError:  # The loop has closed.
            self._closing.set()

    def _opened(self, descriptor: int | None) -> None:
        if not self._closing.is_set():
            self._descriptor = descriptor
            self._listen()
            self.log.info("%s is open", self._port)
            self._on_open()

    def _take_chunk(self, data: bytes) -> None:
        self._room.release()
        self._deliver(data)

    def _deliver(self, data: bytes) -> None:
        if log.isEnabledFor(logging.DEBUG):
            self.log.debug("%s <- %s", self._port, data.hex(" "))
        if not self._closing.is_set():
            self._on_data(data)
