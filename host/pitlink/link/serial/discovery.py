"""Finds the ports that may be opened, which are those named and those of known boards, and opens
each of them again whenever it fails."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence

from pitlink.contract.notices import Notifier, Severity
from pitlink.link.serial import known
from pitlink.link.serial.errors import PortError, PortFault
from pitlink.link.serial.ports import UsbPort, canonical, usb_port

_SCAN_PERIOD = 1.0
_RETRY_PERIOD = 0.25


def _lacks_file(port: str) -> bool:
    return port.startswith("/") and not os.path.exists(port)


class Discovery:
    """`serve` opens a port, uses it until it fails, and returns the failure."""

    def __init__(
        self, named: Sequence[str], notifier: Notifier, serve: Callable[[str], Awaitable[PortError]]
    ) -> None:
        self.faults: dict[str, str] = {}
        """A few words on each port that has no working board."""
        self.is_paused = False
        """While this is true, no known board is looked for, and so no further port is opened."""
        self.expects_board = True
        """Whether it is worth saying that no board is plugged in."""
        self._named = list({canonical(port): port for port in named}.values())
        self._known: set[str] = set()
        self._unknown: list[UsbPort] = []
        self._last_boards: dict[str, str] = {}
        """The unique id of the board that last answered on each named port."""
        self._native: set[str] = set()
        """The named ports that were a chip's own USB, whose names can pass to other devices."""
        self._notifier = notifier
        self._serve = serve
        self._tasks: asyncio.TaskGroup | None = None
        self._serving: dict[str, asyncio.Task[None]] = {}

    @property
    def named(self) -> Sequence[str]:
        return self._named

    async def run(self, board_wanted: Callable[[], bool]) -> None:
        """Run until cancelled. Listing ports is slow, so it is done only when a board is wanted."""
        async with asyncio.TaskGroup() as self._tasks:
            try:
                for port in self._named:
                    self._start(port)
                while True:
                    if board_wanted() and not self.is_paused:
                        await self._scan()
                    for port in () if self.is_paused else self._known:
                        self._start(port)
                    await asyncio.sleep(_SCAN_PERIOD)
            finally:
                self._tasks = None

    def _start(self, port: str) -> None:
        if self._tasks and (port not in self._serving or self._serving[port].done()):
            self._serving[port] = self._tasks.create_task(self._keep_open(port))

    def open(self, port: str) -> None:
        """Treat a port as if it had been named at the start."""
        if canonical(port) not in map(canonical, self._named):
            self._named.append(port)
            self._start(port)

    def close(self, port: str) -> dict[str, asyncio.Task[None]]:
        """Let go of a port, under any of its names. It is free once these tasks have ended."""
        names = [it for it in {*self._named, *self._serving} if canonical(it) == canonical(port)]
        closing = {name: self._serving.pop(name) for name in names if name in self._serving}
        for name in names:
            self._drop_named(name)
            self._known.discard(name)
        for task in closing.values():
            task.cancel()
        return closing

    def note_fault(self, port: str, error: PortError, text: str) -> None:
        self.faults[port] = f"{port}: {error.state}"
        severity = Severity.WARNING if error.fault is PortFault.ABSENT else Severity.ERROR
        self._notifier.once(text, severity, subject=port, ports=[port])

    def note_board(self, port: str, name: str, unique_id: str) -> None:
        """Make a board on a named port known, or follow one that has left its named port."""
        self.faults.pop(port, None)
        self._notifier.forget(port)
        if port in self._named:
            self._last_boards[port] = unique_id
            asyncio.get_running_loop().run_in_executor(None, self._remember, port, name)
            return
        for earlier in [it for it, board in self._last_boards.items() if board == unique_id]:
            self._drop_named(earlier)
            text = f"the board that was on {earlier} is now on {port}"
            self._notifier.once(text, Severity.INFO, subject=port)

    async def _scan(self) -> None:
        scan = await asyncio.to_thread(known.scan, self._named)
        self._known = set(scan.known)
        if scan.complaint:
            self._notifier.once(scan.complaint)
        for usb in scan.left_alone:
            # A known S3 shows its built-in port for half a second whenever it starts.
            if usb in self._unknown or not usb.is_built_in:
                self._notifier.once(known.left_alone_text(usb), Severity.INFO, subject=usb.device)
        self._unknown = scan.left_alone
        if self.expects_board and not (self._named or scan.known or scan.left_alone):
            text = "no board is plugged in. Plug one in, or give its port with --port"
            self._notifier.once(text, Severity.INFO)

    async def _keep_open(self, port: str) -> None:
        before = None
        while port in self._named or port in self._known:
            error = await self._serve(port)
            # A new port is often busy or forbidden for a moment, so a fault must come twice.
            if error.fault is before and (port in self._named or before is not PortFault.ABSENT):
                self.note_fault(port, error, str(error))
            # Looking for a device's file costs far less than a thread that tries to open it.
            awaits_file = error.fault is before is PortFault.ABSENT and port in self._named
            before = error.fault
            await asyncio.sleep(_RETRY_PERIOD)
            while awaits_file and port in self._named and _lacks_file(port):
                await asyncio.sleep(_RETRY_PERIOD)
            await self._check_device(port)
        self.faults.pop(port, None)

    async def _check_device(self, port: str) -> None:
        """Before a port is opened again, see whether another device has been given its name."""
        if port not in self._named:
            await self._scan()
        elif port in self._native:
            usb = await asyncio.to_thread(usb_port, port)
            if usb and not usb.is_native:
                self._drop_named(port)

    def _drop_named(self, port: str) -> None:
        """From now on, the port is opened only if a known board is there."""
        self._named = [named for named in self._named if named != port]
        self._last_boards.pop(port, None)
        self.faults.pop(port, None)

    def _remember(self, port: str, name: str) -> None:
        if (usb := usb_port(port)) and usb.is_native:
            self._native.add(port)
        known.remember(port, name)
