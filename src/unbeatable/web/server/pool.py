"""A pool shares child processes among requests, so that a long query never blocks a short one.

Every query starts at once as a short one, and may run for a time called its *head start*. A query
that runs longer needs one of the slots for long queries. It then keeps its process, and the pool
starts another for the short queries. If no slot is free, the query is stopped, and runs afresh when
one is.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any
from weakref import WeakValueDictionary

from unbeatable.games.registry import DEFAULT_GAME, family_and_sizes, names_a_built_in
from unbeatable.web.api.query import MAX_WAITING, Query, Settings
from unbeatable.web.api.reply import HttpReply, RefusalError
from unbeatable.web.server.worker import Worker

_SECONDS_TO_GIVE_UP = 1.0
"""A process that is asked to stop its query is replaced if it has not replied in this time."""

_LONGEST_HEAD_START = 1.0
"""A head start ends after this many seconds, however little processor time the query has had."""


class _Run:
    """A run is one attempt to answer a query, in one child process."""

    def __init__(self, worker: Worker, query: Query) -> None:
        self._worker = worker
        self._began, self._cpu_before = perf_counter(), worker.cpu_seconds
        self._answer = asyncio.create_task(self._ask(query))

    async def _ask(self, query: Query) -> HttpReply:
        try:
            return await self._worker.ask(query)
        except RefusalError as error:
            return HttpReply.refusal(error.status, str(error))

    @property
    def reply(self) -> HttpReply:
        return self._answer.result()

    @property
    def seconds(self) -> float:
        return perf_counter() - self._began

    @property
    def cpu_seconds(self) -> float:
        return self._worker.cpu_seconds - self._cpu_before

    async def ends_within(self, seconds: float | None) -> bool:
        await asyncio.wait([self._answer], timeout=seconds)
        return self._answer.done()

    def stop(self) -> None:
        if not self._answer.done():
            loop = asyncio.get_running_loop()
            # The query may not have been sent yet, and the request to stop must come after it.
            loop.call_soon(self._worker.abandon)
            loop.call_later(_SECONDS_TO_GIVE_UP, self._answer.cancel)

    async def frees_its_worker(self) -> bool:
        """Wait for the run to end, and return whether its process can be used again.

        A process that was asked to stop, and did not stop in time, can't be used again.
        """
        await asyncio.wait([self._answer])
        return not self._answer.cancelled()


@dataclass
class _GameQueue:
    """The requests for one game take their head starts in turn, to leave room for other games."""

    size: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Pool:
    """A pool of child processes, of which `spare` are kept free of long queries.

    Cancelling the task that awaits `answer` stops the query's work.
    """

    def __init__(self, settings: Settings, spare: int, head_start: float) -> None:
        self._settings, self._spare, self._head_start = settings, spare, head_start
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._free = asyncio.Semaphore(0)
        self._size, self._long = spare, 0
        self._long_slots = asyncio.Semaphore(settings.searches)
        self._queues: WeakValueDictionary[str, _GameQueue] = WeakValueDictionary()
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> None:
        await asyncio.gather(*(self._add() for _ in range(self._spare)))

    async def close(self) -> None:
        for work in self._tasks:
            work.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await asyncio.gather(*(worker.end() for worker in self._workers))

    async def answer(self, query: Query) -> HttpReply:
        queue = self._queues.setdefault(family_and_sizes(query.game or "")[0], _GameQueue())
        if queue.size >= MAX_WAITING:
            raise RefusalError(503, "too many requests for this game are waiting; try again soon")
        queue.size += 1
        try:
            async with queue.turn:
                run = await self._begin(query)
                if await self._is_short(run):
                    return run.reply
            if is_full := self._long_slots.locked():
                run.stop()
            async with self._long_slots:
                return await self._as_a_long_query(query, None if is_full else run)
        finally:
            queue.size -= 1

    async def _is_short(self, run: _Run) -> bool:
        """Wait out a query's head start, and return whether the query has ended.

        When no slot is free, the head start is measured in processor time, so that a busy machine
        does not make a short query look long.
        """
        try:
            while not await run.ends_within(self._head_start):
                is_spent = run.cpu_seconds > self._head_start or run.seconds > _LONGEST_HEAD_START
                if is_spent or not self._long_slots.locked():
                    return False
        except asyncio.CancelledError:
            run.stop()
            raise
        return True

    async def _as_a_long_query(self, query: Query, run: _Run | None) -> HttpReply:
        self._long += 1
        if self._size < self._long + self._spare:
            self._size += 1
            self._in_the_background(self._keep_adding())
        try:
            run = run or await self._begin(query)
            # Our own games never hang, but they may be compiling, or finishing a proof.
            is_ours = names_a_built_in(query.game or [*self._settings.games, DEFAULT_GAME][0])
            limit = query.limits.seconds + self._settings.overtime
            if await run.ends_within(None if is_ours else limit):
                return run.reply
            raise RefusalError(500, f"the game's rules gave no answer in {limit:g} seconds")
        finally:
            if run:
                run.stop()
            self._long -= 1

    async def _begin(self, query: Query) -> _Run:
        while not (worker := await self._idle_worker(query.game or "")).is_alive:
            self._in_the_background(self._replace(worker))
        run = _Run(worker, query)
        self._in_the_background(self._take_back(worker, run))
        return run

    async def _idle_worker(self, game: str) -> Worker:
        """Wait for an idle process, and take it.

        The first choice is a process that has this game's tables, then one that has no tables, and
        then the one that has been idle longest.
        """
        await self._free.acquire()
        worker = min(self._idle, key=lambda each: (each.game != game, each.game is not None))
        self._idle.remove(worker)
        worker.game = game
        return worker

    async def _take_back(self, worker: Worker, run: _Run) -> None:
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

    def _in_the_background(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)


class Pools:
    """The server has two pools, so that a query with no search never waits behind a search."""

    def __init__(self, settings: Settings) -> None:
        self._searching = Pool(settings, spare=2, head_start=0.15)
        self._plain = Pool(settings, spare=1, head_start=0.5)

    async def open(self) -> None:
        await asyncio.gather(self._searching.open(), self._plain.open())

    async def close(self) -> None:
        await asyncio.gather(self._searching.close(), self._plain.close())

    async def answer(self, query: Query) -> HttpReply:
        return await (self._searching if query.searches else self._plain).answer(query)
