"""One websocket. It has no acknowledgements, but answers in order, so a `get` serves as one."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from aiohttp import ClientWebSocketResponse, WSMsgType

from pitlink.contract.actions import Value
from pitlink.sims.flightgear import messages
from pitlink.sims.flightgear.replies import Node, parse_node, value_of
from pitlink.sims.flightgear.web import FAILURES, Web

log = logging.getLogger(__name__)

INTERVAL = "/sim/http/property-websocket/update-interval-secs"
"""Unless this is 0 when a socket opens, that socket misses most one-off changes."""
MAX_UNSENT = 50_000
HANDSHAKE_TIMEOUT = 10.0
_ECHO = messages.about("get", INTERVAL)


class Channel:
    def __init__(self, socket: "ClientWebSocketResponse[Any]") -> None:
        self.on_value: Callable[[str, Value | None], None] = lambda path, value: None
        self.nodes: dict[str, Node] = {}
        """The last reply about each path."""
        self._socket = socket
        self._unsent: asyncio.Queue[str | None] = asyncio.Queue(MAX_UNSENT)
        self._echoes: deque[asyncio.Future[None]] = deque()
        self._failure: Exception | None = None

    def send(self, message: str) -> None:
        try:
            self._unsent.put_nowait(message)
        except asyncio.QueueFull:
            self._fail(ConnectionError("FlightGear has stopped reading"))

    def echo(self) -> asyncio.Future[None]:
        """Done once the sim has dealt with all that was sent before. Fails if the socket does."""
        if self._failure:
            raise self._failure
        self._echoes.append(answered := asyncio.get_running_loop().create_future())
        self.send(_ECHO)
        return answered

    def _fail(self, failure: Exception) -> None:
        self._failure = self._failure or failure
        while self._echoes:
            if not (waiting := self._echoes.popleft()).done():
                waiting.set_exception(self._failure)

    async def _write(self) -> None:
        try:
            while True:
                message = await self._unsent.get()
                if message:
                    log.debug("FlightGear -> %s", message)
                await (self._socket.send_str(message) if message else self._socket.pong())
        except FAILURES as failure:
            self._fail(failure)

    async def _read(self) -> None:
        try:
            while (message := await self._socket.receive()).type is WSMsgType.TEXT:
                log.debug("FlightGear <- %r", message.data)
                try:
                    node = parse_node(message.data)
                except ValueError:
                    continue
                if node["path"] == INTERVAL and self._echoes:
                    with suppress(asyncio.InvalidStateError):  # The caller may have given up.
                        self._echoes.popleft().set_result(None)
                if self._unsent.empty():
                    # FlightGear holds a frame's changes until all before are acknowledged, which
                    # TCP puts off for 40 ms or more unless we send something. It ignores a pong.
                    self._unsent.put_nowait(None)
                self.nodes[node["path"]] = node
                self.on_value(node["path"], value_of(node))
            raise ConnectionError("FlightGear closed the connection")
        except Exception as failure:  # a listener's own fault too, which must not pass unseen
            self._fail(failure)


@asynccontextmanager
async def _connected(host: str, port: int, greeting: str | None) -> AsyncIterator[Channel]:
    async with Web(host, port, HANDSHAKE_TIMEOUT) as web:
        channel = Channel(await web.websocket())
        tasks = [asyncio.create_task(work) for work in (channel._read(), channel._write())]
        try:
            if greeting:
                channel.send(greeting)
                async with asyncio.timeout(HANDSHAKE_TIMEOUT):
                    await channel.echo()
            yield channel
        finally:
            for task in tasks:
                task.cancel()


@asynccontextmanager
async def open_channel(host: str, port: int) -> AsyncIterator[Channel]:
    """A socket that loses no change. A reset removes the setting, so it is made every time."""
    every_frame = messages.command("property-assign", {"property": INTERVAL, "value": 0})
    async with _connected(host, port, every_frame):
        pass
    async with _connected(host, port, None) as channel:
        yield channel
