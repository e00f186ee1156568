"""This module defines the HTTP server's routes, and runs it until it is interrupted."""

import asyncio
import html
import json
import mimetypes
import socket
from collections.abc import Callable, Collection
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted
from unbeatable.web.api.query import MAX_BODY, ROUTES, Query, Settings, read_body, read_link
from unbeatable.web.api.reply import HttpReply, RefusalError
from unbeatable.web.server.addresses import is_own_name, listen
from unbeatable.web.server.pool import Pools

_HEADERS = [
    ("Cache-Control", "no-cache"),
    ("Content-Security-Policy", "default-src 'self'; base-uri 'none'"),
    ("X-Content-Type-Options", "nosniff"),
]
"""Every reply has these headers."""

_STATIC = Path(__file__).parents[1] / "page"
_CAUSE = "<!-- cause -->"


class _Routes:
    """This class builds the Starlette application, which hands each query to a child process."""

    def __init__(self, settings: Settings, pool: Pools, names: Collection[str]) -> None:
        self._settings, self._pool = settings, pool
        self._page = (_STATIC / "index.html").read_text("utf-8")
        self._pending: set[asyncio.Task[HttpReply]] = set()
        # Windows takes media types from its registry, where other programs leave wrong ones.
        mimetypes.add_type("text/javascript", ".js")
        mimetypes.add_type("text/css", ".css")
        mimetypes.add_type("image/svg+xml", ".svg")
        mimetypes.add_type("application/manifest+json", ".webmanifest")
        self.app = Starlette(
            routes=[
                Route("/", self._index),
                Route("/api/games", self._games),
                *(Route(f"/api/{name}", self._api, methods=["POST"]) for name in ROUTES),
                Mount("/static", StaticFiles(directory=_STATIC)),
            ],
            middleware=[Middleware(_only_for, names=names)],
            exception_handlers=dict.fromkeys(
                (HTTPException, InputError, RefusalError, ClientDisconnect), self._refused
            ),
        )

    def stop_searches(self) -> None:
        for task in self._pending:
            task.cancel()

    async def _index(self, request: Request) -> Response:
        """Return the page, which is the same for every link. A bad link gets an error status."""
        reply = await self._answer(request, read_link(request.query_params, self._settings))
        if reply.status != 200:
            raise RefusalError(reply.status, json.loads(reply.body)["error"])
        return Response(self._page, media_type="text/html")

    async def _games(self, request: Request) -> Response:
        return _response(await self._answer(request, Query("games", self._settings.limits)))

    async def _api(self, request: Request) -> Response:
        if _is_from_another_site(request):
            raise RefusalError(403, "a page of another site may not use this server")
        route = request.scope["path"].rpartition("/")[2]
        query = read_body(route, await _body(request), self._settings)
        return _response(await self._answer(request, query))

    async def _answer(self, request: Request, query: Query) -> HttpReply:
        """Wait for a query's reply. Its search is stopped if the client leaves."""
        self._pending.add(work := asyncio.create_task(self._pool.answer(query)))
        watch = asyncio.create_task(_cancel_on_leaving(request, work))
        try:
            await asyncio.wait([work])
        finally:
            self._pending.discard(work)
            watch.cancel()
            work.cancel()
        return (
            HttpReply.refusal(503, "the search was stopped") if work.cancelled() else work.result()
        )

    async def _refused(self, request: Request, error: Exception) -> Response:
        """Answer an error with JSON for the API, or for a browser with a page that says why."""
        path, status, cause = request.scope["path"], 400, str(error)
        headers = None
        if isinstance(error, RefusalError):
            status = error.status
        elif isinstance(error, HTTPException):
            status, headers = error.status_code, error.headers
            cause = f"there is nothing at {quoted(path)}"
            if status == 405:
                allowed = (headers or {}).get("Allow", "GET")
                cause = f"{quoted(path)} takes {allowed}, not {request.method}"
        if path.startswith("/api") or request.method not in ("GET", "HEAD"):
            response = _response(HttpReply.refusal(status, cause))
            response.headers.update(headers or {})
            return response
        page = self._page.replace(_CAUSE, html.escape(cause))
        return Response(page.encode(errors="replace"), status, media_type="text/html")


def _only_for(app: ASGIApp, /, names: Collection[str]) -> ASGIApp:
    """Refuse a request for any other host's name.

    Another site can point its own name at this machine, and its page then counts as the server's.
    """

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        host = Request(scope).headers.get("Host")
        if host is None or is_own_name(host, names):
            return await app(scope, receive, send)
        cause = f"this server is not {quoted(host)}; use its address, or name it with --host"
        return await _response(HttpReply.refusal(403, cause))(scope, receive, send)

    return guarded


def _is_from_another_site(request: Request) -> bool:
    """Return whether another site's page made the request.

    Browsers say so in `Sec-Fetch-Site`, but only over HTTPS and on the loopback address. Elsewhere
    the `Origin` header must match the host.
    """
    if relation := request.headers.get("Sec-Fetch-Site"):
        return relation == "cross-site"
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")


def _response(reply: HttpReply) -> Response:
    return Response(reply.body, reply.status, media_type=reply.media_type)


async def _body(request: Request) -> bytes:
    too_long = RefusalError(413, f"a request's body may have {MAX_BODY:,} bytes")
    if int(request.headers.get("Content-Length", 0)) > MAX_BODY:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise too_long
    return bytes(body)


async def _cancel_on_leaving(request: Request, work: "asyncio.Task[HttpReply]") -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    work.cancel()


class _Server(uvicorn.Server):
    """This is Uvicorn's server, extended to open and close the pools of child processes."""

    def __init__(
        self,
        listener: socket.socket,
        settings: Settings,
        on_ready: Callable[[], None],
        names: Collection[str],
    ) -> None:
        self._listener, self._address = listener, listener.getsockname()[:2]
        self._pool = Pools(settings)
        self._routes = _Routes(settings, self._pool, names)
        self._on_ready = on_ready
        config = uvicorn.Config(
            self._routes.app,
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            headers=_HEADERS,
            server_header=False,
            proxy_headers=False,
            h11_max_incomplete_event_size=MAX_BODY,  # A link may be as long as a body.
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            await self._pool.open()
        except RefusalError:
            raise InputError("the processes for the searches could not start") from None
        await super().startup(sockets)
        self._on_ready()

    async def on_tick(self, counter: int) -> bool:
        """Listen again if the listener has closed, as on Windows when a new client resets."""
        if self._listener.fileno() < 0:
            self._listener = listen(*self._address)
            await super().startup([self._listener])
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stop, without waiting for any search or slow client."""
        self._routes.stop_searches()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)
        await self._pool.close()


def run(
    listener: socket.socket,
    settings: Settings,
    on_ready: Callable[[], None],
    names: Collection[str] = (),
) -> None:
    """Serve until interrupted. `names` are those by which other machines may ask for this one."""
    asyncio.run(_Server(listener, settings, on_ready, names).serve([listener]))
