"""FlightGear's web server: the property tree, the aircraft's files, and the websocket."""

import difflib
from http import HTTPStatus
from typing import Any, Self

import aiohttp
from yarl import URL

from pitlink.contract.actions import Value
from pitlink.sims.flightgear.paths import normal_path
from pitlink.sims.flightgear.replies import Node, parse_node, value_of

MAX_TREE_BYTES = 64_000_000
WHOLE_TREE = 40
FAILURES = (aiohttp.ClientError, OSError, ValueError)
"""What a request can raise if the server is absent, is quitting, or is not FlightGear."""


class Web:
    def __init__(self, host: str, port: int, patience: float = 30.0) -> None:
        self._root = URL.build(scheme="http", host=host, port=port)
        self._timeout = aiohttp.ClientTimeout(sock_connect=5, sock_read=patience)

    async def __aenter__(self) -> Self:
        connector = aiohttp.TCPConnector(limit=16, force_close=True)
        self._http = aiohttp.ClientSession(
            connector=connector, timeout=self._timeout, middlewares=[self._note_upgrade]
        )
        self._upgrades: list[aiohttp.ClientResponse] = []
        return self

    async def _note_upgrade(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        """A websocket's connection belongs to the response that began it, which must be closed."""
        response = await send(request)
        if response.status == HTTPStatus.SWITCHING_PROTOCOLS:
            self._upgrades.append(response)
        return response

    async def __aexit__(self, *_: object) -> None:
        """Drops any websocket as it is: FlightGear never finishes a closing handshake."""
        for response in self._upgrades:
            response.close()
        await self._http.close()

    async def websocket(self) -> "aiohttp.ClientWebSocketResponse[Any]":
        # No heartbeat, since FlightGear answers no ping. Bytes, since its text may not be UTF-8.
        return await self._http.ws_connect(self._root / "PropertyListener", decode_text=False)

    async def fetch(self, path: str, limit: int, **query: int) -> bytes | None:
        """None if there is no such thing."""
        url = self._root.with_path(path).with_query(query)
        async with self._http.get(url, allow_redirects=False) as reply:
            if reply.status != 200:
                return None
            body = bytearray()
            async for chunk in reply.content.iter_any():
                body += chunk
                if len(body) > limit:
                    raise ValueError(f"{path} is larger than {limit // 1_000_000} MB")
            return bytes(body)

    async def size(self, path: str) -> int | None:
        """A file's length, which takes a frame or two where its content may take dozens."""
        async with self._http.head(self._root.with_path(path)) as reply:
            return reply.content_length if reply.status == HTTPStatus.OK else None

    async def node(self, path: str, depth: int = 1) -> Node | None:
        checked = path if path == "/" else normal_path(path)
        body = await self.fetch(f"/json{checked}", MAX_TREE_BYTES, d=depth)
        return parse_node(body) if body else None

    async def value(self, path: str) -> Value | None:
        return value_of(await self.node(path) or {})

    async def children(self, path: str) -> list[Node]:
        return list((await self.node(path) or {}).get("children", ()))

    async def likely_meant(self, missing: str) -> str | None:
        """An existing path that differs from this one by a slip in one name."""
        parent, tail = missing, ""
        while parent:
            parent, _, name = parent.rpartition("/")
            if siblings := await self.children(parent or "/"):
                names = [sibling["path"].rpartition("/")[2] for sibling in siblings]
                for close in difflib.get_close_matches(name, names):
                    if await self.node(meant := f"{parent}/{close}{tail}"):
                        return meant
                break
            tail = f"/{name}{tail}"
        return None


def no_such_property(path: str, meant: str | None) -> str:
    remedy = f"did you mean {meant}?" if meant else "look for it with `pitlink prop find`"
    return f"FlightGear has no property {path}: {remedy}"
