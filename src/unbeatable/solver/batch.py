"""Solves many positions in order, spreading them over threads where that is faster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event
from typing import Any

from unbeatable.core.budget import Budget
from unbeatable.core.collector import young_collections_only
from unbeatable.core.errors import GameError, InputError
from unbeatable.core.game import Game
from unbeatable.core.limits import checked_threads
from unbeatable.core.result import Result
from unbeatable.games.reading.positions import Entry
from unbeatable.solver.analyst import Analyst, Watcher
from unbeatable.solver.compiled.choice import kit_of

Solved = tuple[int, Result[Any] | InputError | GameError]
Job = Callable[[Analyst, Game[Any]], Result[Any]]

_WORTH_A_THREAD = 0.002
"""Seconds. A shorter search is mostly Python, which runs in one thread at a time."""
_SAMPLE = 50
"""So many more positions are reckoned in, so that one slow search among quick ones isn't enough."""
_AHEAD = 16
"""Positions for each thread that may be solved while an earlier one is awaited."""
_WATCH_SECONDS = 0.05


class _AbandonedError(Exception):
    pass


class Batch:
    """All threads work on one position at first. If compiled searches turn out to take most of the
    time, and enough positions are left, each thread takes its own, with its share of the memory.
    """

    def __init__(self, job: Job, memory: float, threads: int | None, watcher: Watcher) -> None:
        self._job, self._memory, self._watcher = job, memory, watcher
        self._threads = checked_threads(threads)
        self._alone: Analyst | None = Analyst(memory, threads, watcher)
        self.awaited = 0
        """The number of the position whose result comes next."""

    def results(self, entries: Iterable[Entry], may_spread: bool) -> Generator[Solved, None, None]:
        """`may_spread` must be false if the next entry may wait on the last one's result."""
        remaining, compiled_seconds = iter(entries), 0.0
        workers = min(self._threads, int(self._memory))
        for count, entry in enumerate(remaining, 1):
            self.awaited = entry[0]
            assert self._alone
            solved = self._solved(self._alone, entry)
            yield solved
            if isinstance(result := solved[1], Result) and _is_compiled(result.position):
                compiled_seconds += result.seconds
            if (
                may_spread
                and workers > 1
                and compiled_seconds > (count + _SAMPLE) * _WORTH_A_THREAD
            ):
                yield from self._rest(remaining, workers)

    def _solved(self, analyst: Analyst, entry: Entry) -> Solved:
        number, found = entry
        try:
            return number, found if isinstance(found, InputError) else self._job(analyst, found)
        except (InputError, GameError) as error:
            return number, error

    def _rest(self, entries: Iterator[Entry], workers: int) -> Iterator[Solved]:
        failures: list[InputError] = []
        readable = _until_it_fails(entries, failures)
        first = list(islice(readable, 2 * workers))
        if len(first) < 2 * workers:
            yield from self.results(first, may_spread=False)
        else:
            self._alone = None  # Free its table.
            yield from self._spread(chain(first, readable), workers)
        if failures:
            raise failures[0]

    def _spread(self, entries: Iterator[Entry], workers: int) -> Iterator[Solved]:
        abandoned, clock = Event(), Budget(None, self._watcher)

        def watch(budget: Budget) -> None:
            if abandoned.is_set():
                raise _AbandonedError

        def work(entry: Entry) -> Solved:
            analyst = idle.get()
            try:
                return self._solved(analyst, entry)
            finally:
                idle.put(analyst)

        def oldest() -> Solved:
            self.awaited, future = pending.popleft()
            while not wait([future], _WATCH_SECONDS).done:
                clock.report()
            solved = future.result()
            clock.nodes += solved[1].nodes if isinstance(solved[1], Result) else 0
            return solved

        idle: SimpleQueue[Analyst] = SimpleQueue()
        for _ in range(workers):
            idle.put(Analyst(self._memory / workers, 1, watch))
        pending: deque[tuple[int, Future[Solved]]] = deque()
        with young_collections_only(), ThreadPoolExecutor(workers) as pool:
            try:
                for entry in entries:
                    pending.append((entry[0], pool.submit(work, entry)))
                    while pending and (len(pending) > _AHEAD * workers or pending[0][1].done()):
                        yield oldest()
                while pending:
                    yield oldest()
            finally:
                abandoned.set()
                pool.shutdown(cancel_futures=True)


def _is_compiled(position: Game[Any]) -> bool:
    return kit_of(position).prover(position) is not None


def _until_it_fails(entries: Iterator[Entry], failures: list[InputError]) -> Iterator[Entry]:
    """Keeps a fault of the file back, so that the positions before it are still solved."""
    try:
        yield from entries
    except InputError as error:
        failures.append(error)
