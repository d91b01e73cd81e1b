"""The page's socket. Nothing heavy is imported, and nothing is drawn, until a browser knocks."""

import asyncio
import importlib
import socket
from typing import TYPE_CHECKING

from pitlink.web.scene import Scene

if TYPE_CHECKING:
    from aiohttp.web import Server

LOOPBACK = "127.0.0.1"
MAX_CONNECTIONS = 128
_RETRY = 0.5


def listen(port: int) -> socket.socket:
    """On loopback, at any free port if this one cannot be had."""
    try:
        door = socket.create_server((LOOPBACK, port))
    except OSError:
        door = socket.create_server((LOOPBACK, 0))
    door.setblocking(False)
    return door


async def serve_page(door: socket.socket, scene: Scene) -> None:
    """Until cancelled."""
    loop = asyncio.get_running_loop()
    server: Server | None = None
    try:
        while True:
            try:
                caller, _ = await loop.sock_accept(door)
                if server is None:
                    routes = await asyncio.to_thread(importlib.import_module, "pitlink.web.routes")
                    server = routes.Routes(scene, door.getsockname()[1]).server()
                if len(server.connections) < MAX_CONNECTIONS:
                    await loop.connect_accepted_socket(server, caller)
                else:
                    caller.close()
            except OSError:
                # A caller that hung up, or a lack of file handles, must not stop the bridge.
                await asyncio.sleep(_RETRY)
    finally:
        if server:
            for connection in server.connections:
                connection.force_close()
            await server.shutdown(0.2)
