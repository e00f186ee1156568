"""Shares the child processes among the requests, so that a long search never blocks a short one.

Every query starts as a short one. If it runs past its head start, it needs one of the places for
long searches, and a new process stands in for the one that it keeps. If no place is free, it is
stopped, and runs afresh when one is.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from unbeatable.web.limits import MAX_WAITING, RefusalError, Settings
from unbeatable.web.query import Query
from unbeatable.web.reply import Reply
from unbeatable.web.worker import Worker

_HEAD_START = 0.15
_SPARE = 2
"""Processes that no long search may keep."""
_SECONDS_TO_GIVE_UP = 1.0
_SEARCHING = ("move", "solve", "review", "tree")


class Pool:
    """To cancel `answer` is to stop its search."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._free = asyncio.Semaphore(0)
        self._size = self._long = self._waiting = 0
        self._places = asyncio.Semaphore(settings.searches)
        self._turns: WeakValueDictionary[str | None, asyncio.Lock] = WeakValueDictionary()
        self._chores: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        self._size = _SPARE
        await asyncio.gather(*(self._add() for _ in range(_SPARE)))

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await asyncio.gather(*(worker.end() for worker in self._workers))

    async def answer(self, query: Query) -> Reply:
        # One game has one head start at a time, so a crowd at one game leaves room for the others.
        async with self._turns.setdefault(query.game, asyncio.Lock()):
            run = await self._begin(query)
            try:
                if await run.ends_within(_HEAD_START):
                    return run.reply
            except asyncio.CancelledError:
                run.stop()
                raise
            if crowded := self._places.locked():
                run.stop()
        if crowded and self._waiting >= MAX_WAITING:
            raise RefusalError(503, "the server has too many searches to do; try again soon")
        self._waiting += 1
        try:
            await self._places.acquire()
        finally:
            self._waiting -= 1
        return await self._as_a_long_search(query, None if crowded else run)

    async def _as_a_long_search(self, query: Query, run: "_Run | None") -> Reply:
        self._long += 1
        if self._size < self._long + _SPARE:
            self._size += 1
            self._in_the_background(self._keep_adding())
        try:
            run = run or await self._begin(query)
            limit = query.time + self._settings.overtime
            if await run.ends_within(limit):
                return run.reply
            raise RefusalError(500, f"the game's rules gave no answer in {limit:g} seconds")
        finally:
            if run:
                run.stop()
            self._long -= 1
            self._places.release()

    async def _begin(self, query: Query) -> "_Run":
        while not (worker := await self._idle_worker(query)).is_alive:
            self._in_the_background(self._replace(worker))
        if query.route in _SEARCHING:
            worker.game = query.game
        run = _Run(worker, query)
        self._in_the_background(self._take_back(worker, run))
        return run

    async def _idle_worker(self, query: Query) -> Worker:
        await self._free.acquire()
        worker = next((each for each in self._idle if each.game == query.game), self._idle[0])
        self._idle.remove(worker)
        return worker

    async def _take_back(self, worker: Worker, run: "_Run") -> None:
        if await run.frees_its_worker() and worker.is_alive:
            self._offer(worker)
        else:
            await self._replace(worker)

    async def _replace(self, worker: Worker) -> None:
        await worker.end()
        self._workers.discard(worker)
        await self._keep_adding()

    async def _keep_adding(self) -> None:
        while True:
            with suppress(OSError, RefusalError):  # The machine is short of memory or processes.
                return await self._add()
            await asyncio.sleep(1)

    async def _add(self) -> None:
        self._workers.add(worker := await Worker.started(self._settings))
        self._offer(worker)

    def _offer(self, worker: Worker) -> None:
        self._idle.append(worker)
        self._free.release()

    def _in_the_background(self, chore: Coroutine[Any, Any, None]) -> None:
        self._chores.add(task := asyncio.create_task(chore))
        task.add_done_callback(self._chores.discard)


class _Run:
    """One query in one process."""

    def __init__(self, worker: Worker, query: Query) -> None:
        self._worker = worker
        self._answer = asyncio.create_task(self._ask(query))

    async def _ask(self, query: Query) -> Reply:
        try:
            return await self._worker.ask(query)
        except RefusalError as error:
            return Reply.refusal(error.status, str(error))

    @property
    def reply(self) -> Reply:
        return self._answer.result()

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
