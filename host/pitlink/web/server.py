"""Accepts the page's connections. The slow imports wait until the first browser connects."""

import asyncio
import importlib
import socket
from functools import partial
from typing import TYPE_CHECKING

from pitlink.web.context import PageContext

if TYPE_CHECKING:
    from aiohttp.web import Server

LOOPBACK = "127.0.0.1"
MAX_CONNECTIONS = 128
_RETRY = 0.5


def listen(port: int, host: str = LOOPBACK) -> socket.socket:
    """Listen at any free port if this one is taken."""
    try:
        listener = socket.create_server((host, port))
    except OSError:
        listener = socket.create_server((host, 0))
    listener.setblocking(False)
    return listener


async def serve_page(listener: socket.socket, context: PageContext, key: str) -> None:
    """Serve until cancelled."""
    loop = asyncio.get_running_loop()
    server: Server | None = None
    load = partial(asyncio.to_thread, importlib.import_module, "pitlink.web.routes")
    try:
        if context.virtual:
            # A virtual board is worked only from a page, so load while the browser starts.
            await load()
        while True:
            try:
                client, _ = await loop.sock_accept(listener)
                if server is None:
                    routes = await load()
                    host, port = listener.getsockname()
                    server = routes.Routes(context, host, port, key).server()
                if len(server.connections) < MAX_CONNECTIONS:
                    await loop.connect_accepted_socket(server, client)
                else:
                    client.close()
            except OSError:
                # A client that hung up, or a lack of file handles, must not stop the bridge.
                await asyncio.sleep(_RETRY)
    finally:
        if server:
            for connection in server.connections:
                connection.force_close()
            await server.shutdown(0.2)
