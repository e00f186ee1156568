"""Solves many positions in order, spreading them over threads where that is faster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event
from typing import Any

from unbeatable.cli.reading.entry import Entry
from unbeatable.engine.backend import SearchBackend
from unbeatable.engine.budget import Budget, checked_threads, watched_by
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import Game
from unbeatable.engine.result import Result
from unbeatable.engine.solver import Solver
from unbeatable.engine.threads import no_full_collections
from unbeatable.system.parallel import ordered_map, thread_pool

Solved = tuple[Entry, Result[Any] | InputError | GameError]
Job = Callable[[Solver, Game[Any]], Result[Any]]

_WORTH_A_THREAD = 0.002
"""The mean seconds of compiled search from which threads pay. A shorter one is mostly Python."""
_SAMPLE = 50
"""That mean counts this many more positions as instant, so that one slow search can't decide."""
_AHEAD = 16
"""For each thread, how many positions may be solved while an earlier one is awaited."""


class _AbandonedError(Exception):
    """Ends a thread's search, once nobody waits for its result."""


class Batch:
    """Solves the positions of a file.

    All threads work on one position at first. If compiled searches turn out to take most of the
    time, and enough positions are left, each thread takes its own, with its share of the memory.
    """

    def __init__(self, job: Job, memory: float, threads: int | None) -> None:
        self._job, self._memory = job, memory
        self._threads = checked_threads(threads)
        self._solver: Solver | None = Solver(memory=memory, threads=threads)
        self.awaited = 0
        """The line number of the position whose result comes next."""

    def results(self, entries: Iterable[Entry], may_spread: bool) -> Generator[Solved, None, None]:
        """Each entry's result or error, in order.

        `may_spread` must be false if the next entry may wait on the last one's result.
        """
        remaining, compiled_seconds = iter(entries), 0.0
        workers = min(self._threads, int(self._memory))
        for count, entry in enumerate(remaining, 1):
            self.awaited = entry.line
            assert self._solver
            _, result = self._solve(self._solver, entry)
            yield entry, result
            if isinstance(result, Result) and self._has_a_kernel(result.position):
                compiled_seconds += result.seconds
            is_worth_it = compiled_seconds > (count + _SAMPLE) * _WORTH_A_THREAD
            if may_spread and workers > 1 and is_worth_it:
                yield from self._rest(remaining, workers)

    def _has_a_kernel(self, position: Game[Any]) -> bool:
        """Say whether a kernel solved this position. Only kernels let other threads run."""
        backend = self._solver and self._solver._backend
        return isinstance(backend, SearchBackend) and backend.is_compiled(position)

    def _solve(self, solver: Solver, entry: Entry) -> Solved:
        found = entry.found
        try:
            return entry, found if isinstance(found, InputError) else self._job(solver, found)
        except (InputError, GameError) as error:
            return entry, error

    def _rest(self, entries: Iterator[Entry], workers: int) -> Iterator[Solved]:
        """Solve the remaining entries: on separate threads if there are enough of them to share."""
        failures: list[InputError] = []
        readable = _until_it_fails(entries, failures)
        first = list(islice(readable, 2 * workers))
        if len(first) < 2 * workers:
            yield from self.results(first, may_spread=False)
        else:
            self._solver = None  # Free its table.
            yield from self._spread(chain(first, readable), workers)
        if failures:
            raise failures[0]

    def _spread(self, entries: Iterator[Entry], workers: int) -> Iterator[Solved]:
        """Solve the entries on a pool of threads, each with a solver of its own."""
        cancelled, clock = Event(), Budget()
        idle: SimpleQueue[Solver] = SimpleQueue()
        for _ in range(workers):
            idle.put(Solver(memory=self._memory / workers, threads=1))

        def end_if_cancelled(_: Budget) -> None:
            if cancelled.is_set():
                raise _AbandonedError

        def work(entry: Entry) -> Solved:
            solver = idle.get()
            try:
                with watched_by(end_if_cancelled):
                    return self._solve(solver, entry)
            finally:
                idle.put(solver)

        def report(awaited: Entry) -> None:
            self.awaited = awaited.line
            clock.report()

        pool = thread_pool(workers, cancelled)
        results = ordered_map(work, entries, pool, report, ahead=_AHEAD * workers)
        with no_full_collections(), closing(results):
            for entry, result in results:
                if isinstance(result, Result):
                    clock.nodes += result.nodes
                yield entry, result


def _until_it_fails(entries: Iterator[Entry], failures: list[InputError]) -> Iterator[Entry]:
    """The entries up to a fault in the file, which goes in `failures` to be raised after them."""
    try:
        yield from entries
    except InputError as error:
        failures.append(error)
