"""Serving pages to this user alone: on 127.0.0.1, under a secret path that stays the same from one run to the next."""

import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vidid.atomic import digest
from vidid.errors import Conflict, UsageError, VididError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src 'self' blob:; img-src 'self' data:; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

Handler = Callable[[Request, bytes], Any]
"""It is given the request and its body, in a thread. It returns a `Response`, or something to send as JSON."""


def route(method: str, path: str, handle: Handler) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            result = await run_in_threadpool(handle, request, await request.body())
        except (VididError, msgspec.DecodeError) as error:
            return PlainTextResponse(str(error), 409 if isinstance(error, Conflict) else 400)
        if isinstance(result, Response):
            return result
        return Response(msgspec.json.encode(result), media_type="application/json")

    return Route(path, endpoint, methods=[method])


def router(routes: list[BaseRoute]) -> Router:
    return Router(routes, redirect_slashes=False)


def mounted(prefix: str, app_for: Callable[[str], ASGIApp | None]) -> Mount:
    """Hands all that is under `prefix/KEY/` to the key's app. `app_for` is called in a thread, for every request."""

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            app = await run_in_threadpool(app_for, scope["path_params"]["key"])
        except VididError as error:
            app = PlainTextResponse(str(error), 400)
        await (app or Response(None, 404))(scope, receive, send)

    return Mount(f"{prefix}/{{key}}", dispatch)


class Address(msgspec.Struct):
    port: int
    token: str

    def __str__(self) -> str:
        return f"http://127.0.0.1:{self.port}/{self.token}/"


def serve(app: ASGIApp, subject: Path, port: int, announce: Callable[[str], None]) -> None:
    """Until Ctrl+C. `subject` is the index or folder that is served. Port 0 is its last one, or else a free one."""
    note = platformdirs.user_state_path("vidid") / "addresses" / digest(os.fsencode(subject.resolve()))
    last = _read_address(note)
    with _listen(port, last) as listener, suppress(KeyboardInterrupt):
        port = listener.getsockname()[1]
        # Whatever has taken the last port may have been sent the last token, by a page that was left open.
        address = last if last and last.port == port else Address(port, secrets.token_urlsafe(24))
        _write_address(note, address)
        announce(str(address))
        config = uvicorn.Config(_guarded(app, address), lifespan="off", log_level="error", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _listen(port: int, last: Address | None) -> socket.socket:
    if last and not port:
        with suppress(OSError, OverflowError):
            return socket.create_server(("127.0.0.1", last.port))
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"--port {port}: {error.strerror}. Give another, or leave it out.") from error


def _read_address(note: Path) -> Address | None:
    try:
        return msgspec.json.decode(note.read_bytes(), type=Address)
    except (OSError, msgspec.DecodeError):
        return None


def _write_address(note: Path, address: Address) -> None:
    with suppress(OSError):  # the next run then has another address
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch(mode=0o600)
        note.write_bytes(msgspec.json.encode(address))


def _guarded(app: ASGIApp, address: Address) -> ASGIApp:
    """Refuses a request with another token, Host or Origin."""
    hosts = {f"127.0.0.1:{address.port}", f"localhost:{address.port}"}
    under_token = router([Mount(f"/{address.token}", app)])

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        headers = Request(scope).headers
        host = headers.get("host")
        is_ours = host in hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        token = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        if is_ours and secrets.compare_digest(token, address.token.encode()):
            await under_token(scope, receive, send_with_headers)
        else:
            await PlainTextResponse("Open the address that vidid review printed.", 403)(scope, receive, send)

    return guard
