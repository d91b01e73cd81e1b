"""What `--web` and `--virtual` add to a bridge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from pitlink.bridge.daemon import Bridge
from pitlink.bridge.reload import Reloader
from pitlink.bridge.status import BridgeEvent, Rewired
from pitlink.cli.common import fail
from pitlink.cli.serve import SideTask
from pitlink.config.model import Board
from pitlink.contract.notices import Notice, Severity
from pitlink.web.context import PageContext
from pitlink.web.key import new_key, stored_key
from pitlink.web.server import LOOPBACK, listen, serve_page

if TYPE_CHECKING:
    from pitlink.emulator.virtual_board import VirtualBoard


def web_port(written: str) -> int | None:
    if written.lower() == "off":
        return None
    if not (written.isascii() and written.isdigit() and len(written) < 6 and int(written) < 65536):
        fail(f"--web takes a port, 0 for any free one, or off, and not {written!r}")
    return int(written)


@contextmanager
def virtual_boards(boards: Sequence[Board]) -> "Iterator[dict[str, VirtualBoard]]":
    from pitlink.emulator.child import BoardCrashed
    from pitlink.emulator.virtual_board import VirtualBoard

    with ExitStack() as running:

        def start(board: Board) -> VirtualBoard:
            return running.enter_context(closing(VirtualBoard(board, strict=False)))

        try:
            with ThreadPoolExecutor() as pool:
                started = list(pool.map(start, boards))
        except (ValueError, OSError, BoardCrashed) as error:
            fail(f"A virtual board did not start: {error}")
        yield {panel.board.name: panel for panel in started}


def _warn_of_new_parts(bridge: Bridge, virtual: "Mapping[str, VirtualBoard]") -> None:
    def hear(event: BridgeEvent) -> None:
        for board in event.boards if isinstance(event, Rewired) else ():
            built = virtual[board.name].board if board.name in virtual else None
            if not built or (built.chips, built.controls) != (board.chips, board.controls):
                text = f"The parts of `{board.name}` have changed, but not its virtual board's"
                bridge.tell(Notice(f"{text}. Restart pitlink to build it anew"))

    bridge.listeners.append(hear)


def _owner_key(bridge: Bridge) -> str:
    try:
        return stored_key()
    except OSError as error:
        text = f"The page's link will work for this run only, as its key cannot be stored: {error}"
        bridge.tell(Notice(text))
        return new_key()


def page_sides(
    port: int | None,
    virtual: "Mapping[str, VirtualBoard]",
    on_ready: Callable[[str], object] = lambda address: None,
    view: str = "",
) -> list[SideTask]:
    """`on_ready` is given the owner's link, which opens on `view`."""

    async def page(bridge: Bridge, reloader: Reloader) -> None:
        assert port is not None
        if virtual:
            _warn_of_new_parts(bridge, virtual)
        try:
            listener = listen(port)
        except OSError as error:
            bridge.tell(Notice(f"There is no page, as nothing can listen on {LOOPBACK}: {error}"))
            return
        with listener:
            got = listener.getsockname()[1]
            key = _owner_key(bridge)
            address = f"http://{LOOPBACK}:{got}/#key={key}" + (f"&view={view}" if view else "")
            lead = "The page" if port in (0, got) else f"Port {port} is taken, so the page"
            bridge.tell(Notice(f"{lead} is at {address}", Severity.INFO))
            reloader.how_to_confirm = f"confirm it on the page, or {reloader.how_to_confirm}"
            on_ready(address)
            # Pages show the notices that their context hears, so it must not hear the one above.
            await serve_page(listener, PageContext(bridge, reloader, virtual), key)

    return [] if port is None else [page]
