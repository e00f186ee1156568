"""The routes."""

import asyncio
import html
import json
import mimetypes
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from unbeatable.core.errors import InputError
from unbeatable.core.words import quoted
from unbeatable.web.limits import MAX_BODY, RefusalError, Settings
from unbeatable.web.pool import Pools
from unbeatable.web.query import ROUTES, Query, read_body, read_link
from unbeatable.web.reply import Reply

HEADERS = [
    ("Cache-Control", "no-cache"),
    ("Content-Security-Policy", "default-src 'self'; base-uri 'none'"),
    ("X-Content-Type-Options", "nosniff"),
]
"""For every reply."""

_STATIC = Path(__file__).parent / "static"
_CAUSE = "<!-- cause -->"


class Site:
    def __init__(self, settings: Settings, pool: Pools) -> None:
        self._settings, self._pool = settings, pool
        self._page = (_STATIC / "index.html").read_text("utf-8")
        self._pending: set[asyncio.Task[Reply]] = set()
        # Windows takes these from its registry, where other programs leave wrong ones.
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
            exception_handlers=dict.fromkeys(
                (HTTPException, InputError, RefusalError, ClientDisconnect), self._refused
            ),
        )

    def stop_searches(self) -> None:
        for task in self._pending:
            task.cancel()

    async def _index(self, request: Request) -> Response:
        """The page is the same for every link, but the status says whether the link is good."""
        reply = await self._answer(request, read_link(request.query_params, self._settings))
        if reply.status != 200:
            raise RefusalError(reply.status, json.loads(reply.body)["error"])
        return Response(self._page, media_type="text/html")

    async def _games(self, request: Request) -> Response:
        return _response(await self._answer(request, Query("games", self._settings.time)))

    async def _api(self, request: Request) -> Response:
        if _is_from_another_site(request):
            raise RefusalError(403, "a page of another site may not use this server")
        route = request.scope["path"].rpartition("/")[2]
        query = read_body(route, await _body(request), self._settings)
        return _response(await self._answer(request, query))

    async def _answer(self, request: Request, query: Query) -> Reply:
        self._pending.add(work := asyncio.create_task(self._pool.answer(query)))
        watch = asyncio.create_task(_cancel_on_leaving(request, work))
        try:
            await asyncio.wait([work])
        finally:
            self._pending.discard(work)
            watch.cancel()
            work.cancel()
        return Reply.refusal(503, "the search was stopped") if work.cancelled() else work.result()

    async def _refused(self, request: Request, error: Exception) -> Response:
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
            response = _response(Reply.refusal(status, cause))
            response.headers.update(headers or {})
            return response
        page = self._page.replace(_CAUSE, html.escape(cause))
        return Response(page.encode(errors="replace"), status, media_type="text/html")


def _is_from_another_site(request: Request) -> bool:
    """Browsers say so themselves, but only over HTTPS and on the loopback address."""
    if relation := request.headers.get("Sec-Fetch-Site"):
        return relation == "cross-site"
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")


def _response(reply: Reply) -> Response:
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


async def _cancel_on_leaving(request: Request, work: "asyncio.Task[Reply]") -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    work.cancel()
