"""What `--web` and `--virtual` add to a bridge."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pitlink.bridge.daemon import Bridge
from pitlink.bridge.reload import Reloader
from pitlink.bridge.status import BridgeEvent
from pitlink.cli.common import fail
from pitlink.cli.serve import SideTask
from pitlink.config.model import Board
from pitlink.contract.board import BoardJoined
from pitlink.contract.notices import Notice, Severity
from pitlink.emulator.virtual_boards import NotStarted, VirtualBoards
from pitlink.link.hub import Hub
from pitlink.web.context import PageContext
from pitlink.web.key import new_key, stored_key
from pitlink.web.lan import lan_address
from pitlink.web.server import LOOPBACK, listen, serve_page


def web_port(written: str) -> int | None:
    if written.lower() == "off":
        return None
    if not (written.isascii() and written.isdigit() and len(written) < 6 and int(written) < 65536):
        fail(f"--web takes a port, 0 for any free one, or off, and not {written!r}")
    return int(written)


def lan_host(written: str | None, port: int | None) -> str | None:
    if written is None:
        return None
    if port is None:
        fail("--lan needs the page. Leave out --web off")
    try:
        host = lan_address(written)
    except ValueError as fault:
        fail(f"--lan: {fault}")
    if host == LOOPBACK:
        fail(f"--lan: a tablet cannot reach {LOOPBACK}. Write --lan auto")
    return host


def has_desktop() -> bool:
    """Without a display, Python would start a text browser in this terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stdout.isatty() and bool(display or sys.platform in ("win32", "darwin"))


def open_browser(address: str) -> None:
    import webbrowser

    if has_desktop():
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


@contextmanager
def virtual_boards(
    hub: Hub, boards: Sequence[Board], *, by_default: bool, real: Iterable[str] = ()
) -> Iterator[VirtualBoards]:
    with closing(VirtualBoards(hub, by_default=by_default)) as virtual:
        for name in real:
            virtual.choose(name, virtual=False)
        try:
            virtual.start(boards)
        except NotStarted as error:
            fail(str(error))
        yield virtual


async def _run_virtual_boards(bridge: Bridge, virtual: VirtualBoards) -> None:
    def hear(event: BridgeEvent) -> None:
        if isinstance(event, BoardJoined):
            virtual.note_joined(event.board, event.port)

    bridge.listeners.append(hear)
    await virtual.run(bridge.tell)


def _owner_key(bridge: Bridge) -> str:
    try:
        return stored_key()
    except OSError as error:
        text = f"The page's link will work for this run only, as its key cannot be stored: {error}"
        bridge.tell(Notice(text))
        return new_key()


def page_sides(
    port: int | None,
    virtual: VirtualBoards,
    on_ready: Callable[[str], object] | None = None,
    view: str = "",
    new_paths: Sequence[Path] = (),
    lan: str | None = None,
) -> list[SideTask]:
    """`on_ready` is given the owner's link, which opens on `view`."""

    async def page(bridge: Bridge, reloader: Reloader) -> None:
        assert port is not None
        try:
            listener = listen(port)
        except OSError as error:
            bridge.tell(Notice(f"There is no page, as nothing can listen on {LOOPBACK}: {error}"))
            return
        with listener, ExitStack() as listening:
            got = listener.getsockname()[1]
            key = _owner_key(bridge)
            address = f"http://{LOOPBACK}:{got}/#key={key}" + (f"&view={view}" if view else "")
            lead = "The page" if port in (0, got) else f"Port {port} is taken, so the page"
            bridge.tell(Notice(f"{lead} is at {address}", Severity.INFO))
            reloader.how_to_confirm = f"confirm it on the page, or {reloader.how_to_confirm}"
            if on_ready:
                on_ready(address)
            listeners = [listener]
            if lan:
                try:
                    listeners.append(listening.enter_context(listen(got, lan)))
                except OSError as error:
                    cause = f"nothing can listen on {lan}. Is that this PC's address? {error}"
                    bridge.tell(Notice(f"No tablet can reach the page, as {cause}", Severity.ERROR))
                else:
                    link = f"http://{lan}:{listeners[-1].getsockname()[1]}/?key={key}"
                    bridge.tell(Notice(f"On a tablet, open {link}", Severity.INFO))
            # Pages show the notices that their context hears, so it must not hear those above.
            context = PageContext(bridge, reloader, virtual, new_paths)
            async with asyncio.TaskGroup() as servers:
                for each in listeners:
                    servers.create_task(serve_page(each, context, key))

    return [] if port is None else [page, lambda bridge, _: _run_virtual_boards(bridge, virtual)]
