"""One opening of a joystick, as the event loop sees it. Commands cross to SDL's thread here, and
events cross back."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pitlink.link.joysticks.scanner import Scanner
from pitlink.link.joysticks.sdl import Listed, Poller
from pitlink.link.protocol.events import Counters, Event, Hello, Lost, Stats
from pitlink.parts.layout import Device

log = logging.getLogger(__name__)


class JoystickEndpoint:
    """It is its own connection, as there are no bytes to frame."""

    def __init__(
        self,
        poller: Poller,
        device: Listed,
        port: str,
        board: str,
        report: Callable[["JoystickEndpoint", Event], None],
    ) -> None:
        self.device, self.port, self.board = device, port, board
        self.began_at = self._asked_at = time.monotonic()
        self.is_open, self.connected = True, False
        self.hello: Hello | None = None
        self.was_closed = False
        """Whether it ended because it was told to."""
        self.connection = self
        self.counters = Counters(connections=1)
        self._loop = asyncio.get_running_loop()
        self._poller, self._report = poller, report
        self._tag = 0
        self._scanner = Scanner(poller, device, self._send)
        self._call(self._scanner.open, board, device.device_id)

    def _call(self, method: Callable[..., None], *args: Any) -> None:
        def end_if_failed(done: Future[None]) -> None:
            if error := done.exception():
                log.error("A joystick failed", exc_info=error)
                self._scanner.end(f"it failed: {error}")

        self._poller.call(method, *args).add_done_callback(end_if_failed)

    def _send(self, tag: int, event: Event) -> None:
        with suppress(RuntimeError):  # The loop has closed, so nobody is listening.
            self._loop.call_soon_threadsafe(self._receive, tag, event)

    def _receive(self, tag: int, event: Event) -> None:
        if not self.is_open or (tag != self._tag and not isinstance(event, Lost)):
            return
        is_notable = isinstance(event, Hello | Lost)
        log.log(logging.INFO if is_notable else logging.DEBUG, "%s: %r", self.port, event)
        match event:
            case Hello():
                self.hello, self.connected = event, True
            case Lost():
                self.is_open = self.connected = False
            case Stats():
                self.counters = replace(self.counters, round_trip=time.monotonic() - self._asked_at)
        self._report(self, event)

    def close(self, reason: str) -> Future[None]:
        """It is lost at once, and SDL has let go of the device when the future is done."""
        self.was_closed = True
        self._receive(self._tag, Lost(reason))
        return self._poller.call(self._scanner.end, reason)

    def flush(self) -> None:
        """Each command is on its way as soon as it is given."""

    def configure(self, devices: Sequence[Device], idle: bytes | bytearray) -> None:
        self._tag += 1
        self._call(self._scanner.configure, self._tag, [*devices], bytes(idle))

    def show(self, memory: bytes | bytearray) -> None:
        self._call(self._scanner.show, bytes(memory))

    def renew_lease(self) -> None:
        self._call(self._scanner.renew_lease, time.monotonic())

    def request_stats(self) -> None:
        self._asked_at = time.monotonic()
        self._call(self._scanner.request_stats)

    def ask_time(self, at: float = -math.inf) -> None:
        self._call(self._scanner.ask_time, at)

    def watch_raw(self, on: bool) -> None:
        self._call(self._scanner.watch_raw, on)

    def inject(self, pin: int, value: int | None) -> None:
        self._call(self._scanner.inject, pin, value)

    def shift_needle(self, device: int, steps: int) -> None:
        raise ValueError("a joystick has no needles")
