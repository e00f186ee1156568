"""This module solves many positions in order, and spreads them over threads if that is faster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from queue import SimpleQueue
from threading import Event
from typing import Any

from unbeatable.cli.reading.entry import Entry
from unbeatable.engine.backend import SearchBackend
from unbeatable.engine.budget import (
    Budget,
    abandoned_when,
    checked_threads,
)
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import Game
from unbeatable.engine.result import Result
from unbeatable.engine.solver import Solver
from unbeatable.engine.threads import no_full_collections
from unbeatable.system.parallel import ordered_map, thread_pool

Solved = tuple[Entry, Result[Any] | InputError | GameError]
"""This pairs an entry of a file with its result, or with the error that it caused."""

Job = Callable[[Solver, Game[Any]], Result[Any]]

_WORTH_A_THREAD = 0.002
"""Threads pay off once the mean compiled search takes this many seconds.

A shorter search spends most of its time in Python, which runs only one thread at a time.
"""

_PRIOR_POSITIONS = 50
"""The mean time counts this many extra positions as instant, so one slow search cannot sway it."""

_READ_AHEAD = 16
"""Each thread may solve this many later positions while an earlier result is still awaited."""


class Batch:
    """A batch solves the positions of one file.

    At first, all threads work on one position at a time. If compiled searches turn out to take most
    of the time, and enough positions are left, each thread then takes positions of its own, with an
    equal share of the memory.
    """

    def __init__(self, job: Job, memory: float, threads: int | None) -> None:
        self._job, self._memory = job, memory
        self._threads = checked_threads(threads)
        self._solver: Solver | None = Solver(memory=memory, threads=threads)
        self.awaited = 0
        """The next result will be for the position on this line of the file."""

    def results(self, entries: Iterable[Entry], may_spread: bool) -> Generator[Solved, None, None]:
        """Yield each entry with its result or its error, in the order of the entries.

        `may_spread` allows entries to be read ahead and solved side by side. It must be false if
        the sender may wait for one result before sending the next entry.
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
            is_worth_it = compiled_seconds > (count + _PRIOR_POSITIONS) * _WORTH_A_THREAD
            if may_spread and workers > 1 and is_worth_it:
                yield from self._solve_remaining(remaining, workers)

    def _has_a_kernel(self, position: Game[Any]) -> bool:
        """Say whether a kernel solves this position. Only a kernel lets other threads run."""
        backend = self._solver and self._solver._backend
        return isinstance(backend, SearchBackend) and backend.is_compiled(position)

    def _solve(self, solver: Solver, entry: Entry) -> Solved:
        found = entry.found
        try:
            return entry, found if isinstance(found, InputError) else self._job(solver, found)
        except (InputError, GameError) as error:
            return entry, error

    def _solve_remaining(self, entries: Iterator[Entry], workers: int) -> Iterator[Solved]:
        """Yield the results of the remaining entries, using separate threads if there are many."""
        failures: list[InputError] = []
        readable = _entries_before_error(entries, failures)
        first = list(islice(readable, 2 * workers))
        if len(first) < 2 * workers:
            yield from self.results(first, may_spread=False)
        else:
            self._solver = None  # Free this solver's table before the threads make theirs.
            yield from self._solve_in_parallel(chain(first, readable), workers)
        if failures:
            raise failures[0]

    def _solve_in_parallel(self, entries: Iterator[Entry], workers: int) -> Iterator[Solved]:
        """Yield the entries' results in order, from threads that each have their own solver."""
        cancelled, clock = Event(), Budget()
        idle: SimpleQueue[Solver] = SimpleQueue()
        for _ in range(workers):
            idle.put(Solver(memory=self._memory / workers, threads=1))

        def work(entry: Entry) -> Solved:
            solver = idle.get()
            try:
                with abandoned_when(cancelled.is_set):
                    return self._solve(solver, entry)
            finally:
                idle.put(solver)

        def report(awaited: Entry) -> None:
            self.awaited = awaited.line
            clock.report()

        pool = thread_pool(workers, cancelled)
        results = ordered_map(work, entries, pool, report, ahead=_READ_AHEAD * workers)
        with no_full_collections(), closing(results):
            for entry, result in results:
                if isinstance(result, Result):
                    clock.nodes += result.nodes
                yield entry, result


def _entries_before_error(entries: Iterator[Entry], failures: list[InputError]) -> Iterator[Entry]:
    """Yield entries until reading fails, and then add the error to `failures`.

    The caller raises that error once the earlier entries have been solved.
    """
    try:
        yield from entries
    except InputError as error:
        failures.append(error)
