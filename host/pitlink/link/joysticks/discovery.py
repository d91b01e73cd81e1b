"""Opens the joysticks that board files name, and no others, as they come and go."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from pitlink.config.model import Board
from pitlink.contract.notices import Notice, Notifier, Severity
from pitlink.link.interface import Endpoint
from pitlink.link.joysticks import SdlError, board_on, poller
from pitlink.link.protocol.events import Event, Hello, Lost
from pitlink.parts.pins import JOYSTICK
from pitlink.platforms.joystick import same_name

if TYPE_CHECKING:
    from pitlink.link.joysticks.endpoint import JoystickEndpoint
    from pitlink.link.joysticks.sdl import Listed, Poller

_RETRY_PERIOD = 1.0
_CLOSING_PATIENCE = 1.0


def plugged_in() -> "list[Listed]":
    """The real ones. It opens none, and raises SdlError."""
    sdl = poller()
    return [it for it in sdl.call(sdl.survey).result() if not board_on(it.name)]


def port_of(device: "Listed") -> str:
    return device.name if board_on(device.name) else f'"{device.name}" ({device.device_id})'


def heading_for(device: "Listed", devices: "Sequence[Listed]") -> dict[str, str]:
    """The keys of `[board]` that name it. An id would tie a lone device to its socket."""
    has_twin = sum(same_name(it.name, device.name) for it in devices) > 1
    keys = {"chip": JOYSTICK, "device": device.name}
    return keys | {"device_id": device.device_id} if has_twin else keys


def fitting(board: Board, devices: "Iterable[Listed]") -> "list[Listed]":
    return [
        it
        for it in devices
        if same_name(it.name, board.device)
        and same_name(it.device_id, board.device_id or it.device_id)
    ]


def complaint(board: Board, devices: "Sequence[Listed]") -> Notice | None:
    """Why these are not one joystick for this board."""
    if len(found := fitting(board, devices)) > 1:
        lines = " or ".join(f'device_id = "{it.device_id}"' for it in found)
        text = (
            f'{len(found)} joysticks are called "{board.device}", and `{board.name}` can be only '
            f"one. Add {lines} to [board] in {board.path}"
        )
        return Notice(text, Severity.ERROR)
    if found:
        return None
    sought = f'"{board.device}"' + f" ({board.device_id})" * bool(board.device_id)
    others = f". These are: {', '.join(map(port_of, devices))}" if devices else ""
    return Notice(f"the joystick {sought} of `{board.name}` is not plugged in{others}")


class Joysticks:
    def __init__(
        self, named: Iterable[str], notifier: Notifier, report: Callable[[Endpoint, Event], None]
    ) -> None:
        self.absent: dict[str, str] = {}
        """A few words on each board that has no joystick."""
        self._named, self._notifier, self._report = set(named), notifier, report
        self._boards: Sequence[Board] = ()
        self._devices: Sequence[Listed] = ()
        self._endpoints: dict[Listed, JoystickEndpoint] = {}
        self._poller: Poller | None = None
        self._is_wanted = asyncio.Event()
        self._opens_real = False

    def seek(self, boards: Sequence[Board]) -> None:
        self._boards = boards
        if boards:
            self._is_wanted.set()
        self._match()

    def open(self, port: str) -> None:
        self._named.add(port)
        self._match()

    def close(self, port: str, reason: str) -> None:
        self._named.discard(port)
        for endpoint in [it for it in self._endpoints.values() if it.port == port]:
            endpoint.close(reason)

    @asynccontextmanager
    async def running(self, opens_real: bool) -> AsyncIterator[None]:
        self._opens_real = opens_real or JOYSTICK in self._named
        watching = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watching.cancel()
            self._poller = None
            closing = [it.close("pitlink stopped") for it in [*self._endpoints.values()]]
            await asyncio.wait(
                [watching, *map(asyncio.wrap_future, closing)], timeout=_CLOSING_PATIENCE
            )

    async def _watch(self) -> None:
        loop = asyncio.get_running_loop()
        lists: asyncio.Queue[Sequence[Listed]] = asyncio.Queue()

        def watcher(devices: "Sequence[Listed]") -> None:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(lists.put_nowait, devices)

        await self._is_wanted.wait()
        try:
            sdl = await asyncio.to_thread(poller)
        except SdlError as error:
            self.absent = {board.name: "needs SDL" for board in self._boards}
            self._notifier.once(str(error), Severity.ERROR, ports=[JOYSTICK])
            return
        try:
            sdl.call(sdl.watchers.append, watcher)
            sdl.call(lambda: watcher(sdl.survey()))
            while True:
                self._devices, self._poller = await lists.get(), sdl
                self._match()
        finally:
            sdl.call(sdl.watchers.remove, watcher)

    def _match(self) -> None:
        if not self._poller:
            return
        from pitlink.link.joysticks.endpoint import JoystickEndpoint

        owners: dict[Listed, str] = {}
        self.absent = {}
        for board in self._boards:
            virtual = [it for it in self._devices if it.name in self._named]
            virtual = [it for it in virtual if board_on(it.name) == board.name]
            real = self._choose(board, is_quiet=bool(virtual)) if self._opens_real else []
            owners |= dict.fromkeys([*virtual, *real], board.name)
        for device, endpoint in [*self._endpoints.items()]:
            if owners.get(device) != endpoint.board:
                is_there = device in self._devices
                endpoint.close("its file no longer names it" if is_there else "it was unplugged")
        for device in owners.keys() - self._endpoints.keys():
            self._endpoints[device] = JoystickEndpoint(
                self._poller, device, port_of(device), owners[device], self._handle
            )

    def _choose(self, board: Board, is_quiet: bool) -> "list[Listed]":
        """Twins are all refused, unless one was in use before the rest came."""
        real = [it for it in self._devices if not board_on(it.name)]
        found, subject = fitting(board, real), f"joystick of {board.name}"
        if not (notice := complaint(board, real)):
            self._notifier.forget(subject)
            return found
        if found or not is_quiet:
            self.absent[board.name] = "name shared" if found else "not plugged in"
            self._notifier.once(notice.text, notice.severity, subject=subject, ports=[JOYSTICK])
        in_use = [it.device for it in self._endpoints.values() if it.board == board.name]
        return [it for it in found if it in in_use]

    def _handle(self, endpoint: "JoystickEndpoint", event: Event) -> None:
        if isinstance(event, Hello):
            self._notifier.forget(endpoint.port)
        elif isinstance(event, Lost):
            del self._endpoints[endpoint.device]
            asyncio.get_running_loop().call_later(_RETRY_PERIOD, self._match)
            if not (endpoint.hello or endpoint.was_closed):
                self.absent[endpoint.board] = "cannot be opened"
                text = f"the joystick {endpoint.port} cannot be opened: {event.reason}"
                self._notifier.once(text, Severity.ERROR, subject=endpoint.port, ports=[JOYSTICK])
        self._report(endpoint, event)
