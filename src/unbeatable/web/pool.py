"""Shares child processes among the requests, so that a long query never blocks a short one.

Every query starts as a short one. If it runs past its head start, it needs one of the places for
long queries, and a new process stands in for the one that it keeps. If no place is free, it is
stopped, and runs afresh when one is.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from unbeatable.games.registry import family_and_sizes
from unbeatable.web.limits import MAX_WAITING, RefusalError, Settings
from unbeatable.web.query import Query
from unbeatable.web.reply import Reply
from unbeatable.web.run import Run
from unbeatable.web.worker import Worker

_LONGEST_HEAD_START = 1.0


@dataclass
class _Crowd:
    """The requests for one game. They take their head starts in turn, to leave room for others."""

    size: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Pool:
    """`spare` processes are kept free of long queries. To cancel `answer` is to stop its work."""

    def __init__(self, settings: Settings, spare: int, head_start: float) -> None:
        self._settings, self._spare, self._head_start = settings, spare, head_start
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._free = asyncio.Semaphore(0)
        self._size, self._long = spare, 0
        self._places = asyncio.Semaphore(settings.searches)
        self._crowds: WeakValueDictionary[str, _Crowd] = WeakValueDictionary()
        self._chores: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        await asyncio.gather(*(self._add() for _ in range(self._spare)))

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        await asyncio.gather(*(worker.end() for worker in self._workers))

    async def answer(self, query: Query) -> Reply:
        crowd = self._crowds.setdefault(family_and_sizes(query.game or "")[0], _Crowd())
        if crowd.size >= MAX_WAITING:
            raise RefusalError(503, "too many requests for this game are waiting; try again soon")
        crowd.size += 1
        try:
            async with crowd.turn:
                run = await self._begin(query)
                if await self._is_short(run):
                    return run.reply
            if crowded := self._places.locked():
                run.stop()
            async with self._places:
                return await self._as_a_long_query(query, None if crowded else run)
        finally:
            crowd.size -= 1

    async def _is_short(self, run: Run) -> bool:
        """A query is not sent to wait for a place just because the machine is slow to run it."""
        try:
            while not await run.ends_within(self._head_start):
                is_spent = run.cpu_seconds > self._head_start or run.seconds > _LONGEST_HEAD_START
                if is_spent or not self._places.locked():
                    return False
        except asyncio.CancelledError:
            run.stop()
            raise
        return True

    async def _as_a_long_query(self, query: Query, run: Run | None) -> Reply:
        self._long += 1
        if self._size < self._long + self._spare:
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

    async def _begin(self, query: Query) -> Run:
        while not (worker := await self._idle_worker(query.game or "")).is_alive:
            self._in_the_background(self._replace(worker))
        run = Run(worker, query)
        self._in_the_background(self._take_back(worker, run))
        return run

    async def _idle_worker(self, game: str) -> Worker:
        """The one that has this game's tables, or else has none, or has been idle the longest."""
        await self._free.acquire()
        worker = min(self._idle, key=lambda each: (each.game != game, each.game is not None))
        self._idle.remove(worker)
        worker.game = game
        return worker

    async def _take_back(self, worker: Worker, run: Run) -> None:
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


class Pools:
    """Queries that only look at a game have processes of their own, and so wait for no search."""

    def __init__(self, settings: Settings) -> None:
        self._searching = Pool(settings, spare=2, head_start=0.15)
        self._looking = Pool(settings, spare=1, head_start=0.5)

    async def open(self) -> None:
        await asyncio.gather(self._searching.open(), self._looking.open())

    async def close(self) -> None:
        await asyncio.gather(self._searching.close(), self._looking.close())

    async def answer(self, query: Query) -> Reply:
        return await (self._searching if query.searches else self._looking).answer(query)
