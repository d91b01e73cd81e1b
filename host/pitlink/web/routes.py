"""The page's HTTP side. Every request passes the same guard."""

import asyncio
import contextlib
import hashlib
import importlib
import json
import logging
import secrets
import time
from collections.abc import AsyncGenerator, Mapping
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path

from aiohttp import WSCloseCode, web
from pydantic import ValidationError

from pitlink.config.faults import ConfigError
from pitlink.contract.notices import Severity
from pitlink.web.calls import CALLS, NEEDS_KEY, Handler, Json, RefusalError
from pitlink.web.context import PageContext
from pitlink.web.edits import Edits
from pitlink.web.page_socket import PageSocket
from pitlink.web.server import LOOPBACK

# Importing each of these modules registers its calls.
_FEATURES = [
    "binding_editor",
    "builder.boards",
    "builder.dialogues",
    "builder.overview",
    "builder.parts",
]
# This one registers commands, which the socket carries out without waiting.
importlib.import_module("pitlink.web.virtual_moves")

MAX_PAGES = 16
MAX_MESSAGE = 1024
MAX_BODY = 64 * 1024
LATEST_CALL = 10.0
"""Seconds after which the user no longer expects what they asked for. A move has less time."""

# Windows takes its idea of these from the registry, where .js is often plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

_COOKIE = "pitlink-files"
_USER_ERRORS = (ValueError, ConfigError, OSError)
# A board file may hold a date, which JSON has no form for.
_dumps = partial(json.dumps, default=str)

_log = logging.getLogger(__name__)
# What is not HTTP gets a 400, and is no reason for a traceback in the pilot's terminal.
_log.addFilter(lambda record: not (record.exc_info and hasattr(record.exc_info[1], "code")))


@cache
def calls() -> Mapping[str, Handler]:
    """They are loaded at the first call, which the first drawing of a page need not wait for."""
    for name in _FEATURES:
        importlib.import_module(f"pitlink.web.{name}")
    return CALLS


def _refusal(status: HTTPStatus, text: str) -> web.Response:
    return web.json_response({"error": text}, status=status)


def _is_same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(errors="replace"), secret.encode())


def _is_late(request: web.BaseRequest) -> bool:
    with contextlib.suppress(ValueError):
        return time.monotonic() - float(request.headers.get("Given-At", "")) > LATEST_CALL
    return False


def _explained(error: Exception) -> Json:
    if isinstance(error, ConfigError):
        faults = [it.text for it in error.faults if it.severity is Severity.ERROR]
        return {"error": str(error), "faults": faults}
    return {"error": str(error)} | (error.details if isinstance(error, RefusalError) else {})


async def _stream(work: AsyncGenerator[Json, None], request: web.BaseRequest) -> web.StreamResponse:
    """Send each value as a line of JSON."""
    response = web.StreamResponse(headers=_HEADERS | {"Content-Type": "application/x-ndjson"})
    with contextlib.suppress(ConnectionError):
        await response.prepare(request)
        try:
            async with contextlib.aclosing(work):
                async for step in work:
                    await response.write(f"{_dumps(step)}\n".encode())
        except _USER_ERRORS as error:
            await response.write(f"{_dumps(_explained(error))}\n".encode())
    return response


class Routes:
    def __init__(self, context: PageContext, host: str, port: int, key: str) -> None:
        self._context, self._port, self._key = context, port, key
        context.feeds["files"] = context.service(Edits).status
        suffix = "" if port == 80 else f":{port}"
        self._is_on_lan = host != LOOPBACK
        self._hosts = {host + suffix} if self._is_on_lan else {host + suffix, "localhost" + suffix}
        # A browser gives a cookie to every port of the PC, so this one fetches only the scripts.
        self._cookie = hashlib.sha256(key.encode()).hexdigest()
        static = Path(__file__).with_name("static")
        self._files = {
            f"/{it.relative_to(static).as_posix()}": it
            for it in static.rglob("*")
            if it.suffix in _TYPES
        }
        self._files["/"] = static / "index.html"
        self._pages = 0

    def server(self) -> web.Server:
        return web.Server(self._handle, access_log=None, logger=_log, auto_decompress=False)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        response = await self._route(request)
        if not response.prepared:
            response.headers.update(_HEADERS)
            if self._is_on_lan and self._has_key(request):
                response.set_cookie(_COOKIE, self._cookie, httponly=True, samesite="Strict")
        return response

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        file = self._files.get(request.path) if request.method == "GET" else None
        if self._is_on_lan and not self._may_look(request, is_file=bool(file)):
            return _refusal(HTTPStatus.FORBIDDEN, "Open the whole link that pitlink printed")
        # A browser names no origin when it opens a page, and always does when a script acts.
        if host not in self._hosts or origin not in (f"http://{host}", *[None] * bool(file)):
            return _refusal(HTTPStatus.FORBIDDEN, f"Open http://{LOOPBACK}:{self._port}/")
        if file:
            return web.Response(
                body=file.read_bytes(), content_type=_TYPES[file.suffix], charset="utf-8"
            )
        if request.path == "/live":
            return await self._open_socket(request)
        if request.method == "POST" and request.path in (known := await asyncio.to_thread(calls)):
            return await self._call(known[request.path], request)
        return _refusal(HTTPStatus.NOT_FOUND, "There is no such page")

    def _has_key(self, request: web.BaseRequest) -> bool:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return _is_same(
            bearer if request.method == "POST" else request.query.get("key", ""), self._key
        )

    def _may_look(self, request: web.BaseRequest, *, is_file: bool) -> bool:
        has_cookie = _is_same(request.cookies.get(_COOKIE, ""), self._cookie)
        return self._has_key(request) or (is_file and has_cookie)

    async def _open_socket(self, request: web.BaseRequest) -> web.StreamResponse:
        socket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE, compress=False, heartbeat=20)
        await socket.prepare(request)
        if self._pages >= MAX_PAGES:
            # A browser tells a script why a socket was closed, but never why it was refused.
            reason = f"{MAX_PAGES} pages are open already. Close one of them."
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=reason.encode())
            return socket
        self._pages += 1
        try:
            await PageSocket(self._context, socket, self._has_key(request)).run()
        finally:
            self._pages -= 1
        return socket

    async def _call(self, handler: Handler, request: web.BaseRequest) -> web.StreamResponse:
        if handler.keyed and not self._has_key(request):
            return _refusal(HTTPStatus.FORBIDDEN, NEEDS_KEY)
        if _is_late(request):
            text = "The bridge did not answer for a while, so this was dropped. Try again"
            return _refusal(HTTPStatus.CONFLICT, text)
        if not 0 < (request.content_length or 0) <= MAX_BODY:
            return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"Send 1 to {MAX_BODY:,} bytes")
        try:
            body = handler.request.model_validate_json(await request.read())
        except ValidationError as error:
            return _refusal(HTTPStatus.BAD_REQUEST, error.errors()[0]["msg"])
        except ConnectionError:
            return _refusal(HTTPStatus.BAD_REQUEST, "The page was closed before it had asked")
        work = handler.run(self._context, body)
        if isinstance(work, AsyncGenerator):
            return await _stream(work, request)
        try:
            return web.json_response(await work, dumps=_dumps)
        except _USER_ERRORS as error:
            return web.json_response(_explained(error), status=HTTPStatus.UNPROCESSABLE_ENTITY)
