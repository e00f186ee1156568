"""Runs the site until it is interrupted."""

import asyncio
import socket
from collections.abc import Callable

import uvicorn

from unbeatable.core.errors import InputError
from unbeatable.web.addresses import listen
from unbeatable.web.app import HEADERS, Site
from unbeatable.web.limits import MAX_BODY, RefusalError, Settings
from unbeatable.web.pool import Pools


class _Server(uvicorn.Server):
    def __init__(
        self, listener: socket.socket, settings: Settings, on_ready: Callable[[], None]
    ) -> None:
        self._listener, self._address = listener, listener.getsockname()[:2]
        self._pool = Pools(settings)
        self._site = Site(settings, self._pool)
        self._on_ready = on_ready
        config = uvicorn.Config(
            self._site.app,
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            headers=HEADERS,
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
        """On Windows, asyncio closes the listener if a client resets as it is being accepted."""
        if self._listener.fileno() < 0:
            self._listener = listen(*self._address)
            await super().startup([self._listener])
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """No search and no slow client is waited for."""
        self._site.stop_searches()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)
        await self._pool.close()


def run(listener: socket.socket, settings: Settings, on_ready: Callable[[], None]) -> None:
    asyncio.run(_Server(listener, settings, on_ready).serve([listener]))
