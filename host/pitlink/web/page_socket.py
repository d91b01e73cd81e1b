"""One page's websocket, which sends it frames and carries out its commands."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Iterator

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic import BaseModel, ValidationError

from pitlink.contract.notices import Notice
from pitlink.contract.sim import LONGEST_STUTTER
from pitlink.emulator.child import BoardCrashed
from pitlink.web.calls import COMMANDS, NEEDS_KEY, Nothing, command
from pitlink.web.context import PageContext
from pitlink.web.feed import Feed

log = logging.getLogger(__name__)


class _Envelope(BaseModel):
    do: str
    at: float | None = None
    """When the user acted, by the bridge's clock, which the page learns from its pings."""


class PageSocket:
    def __init__(self, context: PageContext, socket: web.WebSocketResponse, is_owner: bool) -> None:
        self.context, self._socket, self._is_owner = context, socket, is_owner
        self._feed = Feed(context)
        self.drawn = asyncio.Event()
        self.held: dict[str, Callable[[], None]] = {}
        """What this page holds, each with the way to let go of it if the page cannot."""

    async def run(self) -> None:
        listeners = self.context.bridge.listeners
        listeners.append(self._feed.hear)
        sending = asyncio.create_task(self._send_frames())
        try:
            async for message in self._socket:
                try:
                    await self._receive(message.data if message.type is WSMsgType.TEXT else "")
                except ValidationError:
                    await self._socket.close(code=WSCloseCode.UNSUPPORTED_DATA)
                # Messages that are already buffered would otherwise keep the loop from the boards.
                await asyncio.sleep(0)
        except ConnectionError:
            pass
        finally:
            listeners.remove(self._feed.hear)
            sending.cancel()
            self._release_held()

    async def _receive(self, text: str) -> None:
        envelope = _Envelope.model_validate_json(text)
        if envelope.do == "ping":
            await self._socket.send_json({"clock": time.monotonic(), "owner": self._is_owner})
        elif not (handler := COMMANDS.get(envelope.do)):
            await self._socket.close(code=WSCloseCode.UNSUPPORTED_DATA)
        elif handler.keyed and not self._is_owner:
            await self._socket.send_json({"refused": NEEDS_KEY})
        else:
            request = handler.request.model_validate_json(text)
            is_late = envelope.at is not None and time.monotonic() - envelope.at > LONGEST_STUTTER
            with self._reporting_faults():
                if handler.keyed and is_late:
                    # It may have been the release of something that this page holds.
                    self._release_held()
                    name = getattr(request, "control", envelope.do)
                    raise ValueError(f"{name:.80} was worked while the bridge did not answer")
                handler.run(self, request)

    @contextlib.contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, BoardCrashed) as error:
            notice = Notice(f"A move on the page was dropped: {error}")
            if all(notice != said for _, said in self.context.notices):
                self.context.bridge.tell(notice)

    def _release_held(self) -> None:
        while self.held:
            with self._reporting_faults():
                self.held.popitem()[1]()

    async def _send_frames(self) -> None:
        try:
            while True:
                frame = await self._feed.frame()
                # The page is about to replace its widgets, so a held one will send no release.
                if "boards" in frame:
                    self._release_held()
                self.drawn.clear()
                await self._socket.send_json(frame)
                await self.drawn.wait()
        except ConnectionError:
            pass
        except Exception:
            # A page that is cut off says so and reconnects, where a frozen one would look live.
            log.exception("The page failed, and the panel flies on")
            await self._socket.close(code=WSCloseCode.INTERNAL_ERROR)


@command("next", keyed=False)
def _next(page: PageSocket, _: Nothing) -> None:
    page.drawn.set()


@command("sync")
def _sync(page: PageSocket, _: Nothing) -> None:
    page.context.bridge.sync()
