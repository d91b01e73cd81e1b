"""Runs the protocol over one opening of a serial port, with whichever board answers there."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import Any

from pitlink.link.protocol import events
from pitlink.link.protocol.connection import Connection
from pitlink.link.protocol.events import Event, Hello
from pitlink.link.serial.async_port import AsyncPort
from pitlink.link.serial.errors import PortError, PortFault
from pitlink.link.serial.probe import Probe

log = logging.getLogger(__name__)

_NOTABLE = (Hello, events.Incompatible, events.Lost, events.FirmwareError, events.ConsoleLine)


class SerialEndpoint:
    def __init__(
        self, port: str, report: Callable[["SerialEndpoint", Event | PortError], None]
    ) -> None:
        self.port = port
        self.began_at = time.monotonic()
        self.is_open = False
        self.connection = Connection(self.began_at)
        self.hello: Hello | None = None
        """The board that last answered here, which may be restarting now."""
        self.connected = False
        self._report = report
        self._serial = AsyncPort(port, self._opened, self._receive)
        self._probe: Probe | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._due = math.inf

    async def serve(self) -> PortError:
        """Run until the port fails, and return the failure."""
        try:
            return await self._serial.serve()
        finally:
            for line in self.connection.held_text():
                self._log(line)
            if self.is_open:
                self._serial.write(self.connection.close())
            self.is_open = self.connected = False
            if self._timer:
                self._timer.cancel()
            await self._serial.close()

    def flush(self) -> None:
        """Send what the connection has to say. Call it after any call of `connection`."""
        if not self.is_open:
            return
        now = time.monotonic()
        self._serial.write(self.connection.outgoing(now))
        due = min(self.connection.deadline(), self._probe.deadline() if self._probe else math.inf)
        if due < self._due:
            if self._timer:
                self._timer.cancel()
            self._due = due
            self._timer = asyncio.get_running_loop().call_later(due - now, self._on_time)

    def _opened(self) -> None:
        self.is_open = True
        self._probe = Probe(time.monotonic())
        self.flush()

    def _on_time(self) -> None:
        self._due = math.inf
        self._receive(b"")

    def _log(self, event: Event) -> None:
        if log.isEnabledFor(logging.INFO):
            level = logging.INFO if isinstance(event, _NOTABLE) else logging.DEBUG
            self._serial.log.log(level, "%s: %r", self.port, event)

    def _receive(self, data: bytes) -> None:
        now = time.monotonic()
        for event in self.connection.receive(data, now):
            self._log(event)
            match event:
                case Hello():
                    self.hello, self.connected, self._probe = event, True, None
                case events.Lost():
                    self.connected, self._probe = False, Probe(now)
                case events.Incompatible(protocol):
                    self.hello = self._probe = None
                    detail = f"protocol {protocol}"
                    self._report(self, PortError(PortFault.OLD_FIRMWARE, self.port, detail))
            self._report(self, event)
        if self._probe:
            self._run_probe(self._probe, data, now)
        self.flush()

    def _run_probe(self, probe: Probe, data: bytes, now: float) -> None:
        before = probe.diagnosis
        self._serial.write(probe.receive(data, now))
        if probe.diagnosis and probe.diagnosis != before:
            fault, detail = probe.diagnosis
            # A board that has answered here before has MicroPython. It is hung, or has no power.
            if not (self.hello and fault is PortFault.NO_MICROPYTHON):
                self._report(self, PortError(fault, self.port, detail))


async def examine(port: str) -> Hello | PortError:
    """Find out what is on a port, without configuring it."""
    found: asyncio.Future[Hello | PortError] = asyncio.get_running_loop().create_future()

    def report(_: SerialEndpoint, event: Event | PortError) -> None:
        if isinstance(event, Hello | PortError) and not found.done():
            found.set_result(event)

    serving = asyncio.create_task(SerialEndpoint(port, report).serve())
    either: list[asyncio.Future[Any]] = [found, serving]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return found.result() if found.done() else serving.result()
    finally:
        serving.cancel()
        await asyncio.wait([serving])
