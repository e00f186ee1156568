"""One query in one process."""

import asyncio
from time import perf_counter

from unbeatable.web.limits import RefusalError
from unbeatable.web.query import Query
from unbeatable.web.reply import Reply
from unbeatable.web.worker import Worker

_SECONDS_TO_GIVE_UP = 1.0


class Run:
    def __init__(self, worker: Worker, query: Query) -> None:
        self._worker = worker
        self._began, self._cpu_before = perf_counter(), worker.cpu_seconds
        self._answer = asyncio.create_task(self._ask(query))

    async def _ask(self, query: Query) -> Reply:
        try:
            return await self._worker.ask(query)
        except RefusalError as error:
            return Reply.refusal(error.status, str(error))

    @property
    def reply(self) -> Reply:
        return self._answer.result()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._began

    @property
    def cpu_seconds(self) -> float:
        return self._worker.cpu_seconds - self._cpu_before

    async def ends_within(self, seconds: float) -> bool:
        await asyncio.wait([self._answer], timeout=seconds)
        return self._answer.done()

    def stop(self) -> None:
        if not self._answer.done():
            loop = asyncio.get_running_loop()
            loop.call_soon(self._worker.abandon)  # After the query, if that is still to be sent.
            loop.call_later(_SECONDS_TO_GIVE_UP, self._answer.cancel)

    async def frees_its_worker(self) -> bool:
        """Wait for the end. A process that was stopped, and went on, is of no more use."""
        await asyncio.wait([self._answer])
        return not self._answer.cancelled()
