"""Long proofs: split into jobs, each stored in a book as it ends, so that a proof can be resumed.

A job asks whether one position reaches one target. If it outlasts its share of time, the position
is split: its moves become jobs, and their answers are backed up by minimax. The jobs are begun by
Young Brothers Wait. A position's first move goes alone, since it often decides; its other moves
go ahead of their turn only when a worker would otherwise be idle.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from unbeatable.books.book import Book, key_of
from unbeatable.books.prover import BookProver
from unbeatable.core.budget import Budget, checked_memory, checked_threads
from unbeatable.core.contract import require_a_position
from unbeatable.core.game import Game, Move, sign_after
from unbeatable.core.rank import DRAW, after_move, at_least, denying, plies_of, score_of
from unbeatable.search.bounds import Bounds, Goal
from unbeatable.search.prover import Bound, Prover, next_target
from unbeatable.solver.backends import Backend
from unbeatable.solver.jobs import Job, Report, Workers
from unbeatable.solver.solver import Solver
from unbeatable.words import counted

LEAST_SHARE = 3.0
"""The seconds that a job gets. In a very long proof it gets more, so that jobs stay few."""
_JOBS_PER_WORKER = 200
_UNITS_FOR_ORDER = 40
_WAITING_COST = 3
"""How much less urgent a move is for each one before it, where the first is likely to decide."""


class _Open(NamedTuple):
    """A job that the proof may need."""

    cost: int
    """0 if it is surely needed; the higher, the less likely it is to be."""
    name: tuple[str, int]
    position: Game[Any]
    is_repeated: bool
    """Whether it stands above itself in the proof, so that to split it would never end."""


class SplitProver(BookProver[Move]):
    """A prover whose every search is done as jobs."""

    def __init__(
        self, book: Book, searcher: Prover[Move], backend: Backend[Any], workers: Workers
    ) -> None:
        super().__init__(book, searcher)
        book.hold_to(self.max_score)
        self.workers, self._backend = workers, backend
        jobs = book.jobs()
        self._split = {(key, target) for key, target, *_, finished in jobs if not finished}
        self._done, self._seconds = len(jobs), sum(job[3] for job in jobs)
        self._orders: dict[Game[Move], list[Game[Move]]] = {}
        self._tries = Counter[tuple[str, int]]()

    def narrow(self, bounds: Bounds[Move], goal: Goal, budget: Budget) -> None:
        if not self.consult(bounds).meets(Goal.OUTCOME):
            self.reaches(bounds, at_least(1) if bounds.high > DRAW else DRAW, budget)
        elif not bounds.meets(goal):
            self.reaches(bounds, next_target(bounds), budget)

    def line(self, bounds: Bounds[Move], budget: Budget) -> Iterator[Move]:
        return Prover.line(self, bounds, budget)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        workers = self.workers
        while jobs := self._open(position, target, True, frozenset(), budget):
            size = workers.size
            share = max(LEAST_SHARE, self._seconds / _JOBS_PER_WORKER / size)
            for _, name, place, is_repeated in sorted(jobs, key=lambda each: each.cost):
                if len(workers.in_hand) < size and name not in workers.in_hand:
                    # A job that can't be split gets twice the time at each try.
                    self._tries[name] += is_repeated
                    seconds = share * 2 ** self._tries[name]
                    workers.start(name, Job(place, name[1], self.max_score, seconds))
            known = _in_words(*self.ranks(position), self.max_score)
            budget.news = f"{counted(self._done, 'job')} done, {len(jobs):,} open; {known}"
            for job, report in workers.reports(budget):
                self.take(job, report)
        self.book.save()
        return super().bound(position, target, budget)

    def take(self, job: Job, report: Report) -> None:
        """Store what a job has proved."""
        low, high, move, nodes, seconds = report
        self.book.put(job.position, low, high, move)
        if not isinstance(target := job.question, Goal):
            is_finished = not low < target <= high
            self.book.log_job(key_of(job.position), target, nodes, seconds, is_finished)
            self._split |= set() if is_finished else {(key_of(job.position), target)}
        self._done, self._seconds = self._done + 1, self._seconds + seconds
        self.book.save()

    def _open(
        self,
        position: Game[Move],
        target: int,
        expects_a_cutoff: bool,
        above: frozenset[tuple[str, int]],
        budget: Budget,
    ) -> list[_Open]:
        """The jobs that a question still waits on. What their answers settle is backed up."""
        low, high = self.ranks(position)
        if not low < target <= high:
            return []
        name = key_of(position), target
        if name not in self._split or name in above:
            return [_Open(0, name, position, name in above)]
        jobs: list[_Open] = []
        waiting, has_failed = 0, False
        for child in self._children(position, budget):
            is_own = sign_after(position, child) > 0
            wanted = after_move(target) if is_own else denying(after_move(target))
            # A first move is expected to do as its position does, and any later one to fail.
            succeeds = expects_a_cutoff and not (waiting or has_failed)
            own = self._open(child, wanted, succeeds == is_own, above | {name}, budget)
            cost = waiting * _WAITING_COST if expects_a_cutoff else min(waiting, not has_failed)
            jobs += [each._replace(cost=each.cost + cost) for each in own]
            waiting, has_failed = waiting + bool(own), has_failed or not own
        bounds = self.backed_up(position)
        if bounds.low < target <= bounds.high:
            return jobs
        self.record(bounds)
        return []

    def _children(self, position: Game[Move], budget: Budget) -> list[Game[Move]]:
        """The positions after each move, the best first by a short estimate."""
        if position not in self._orders:
            children = [position.play(move) for move in position.candidates()]
            going = [child for child in children if child.outcome() is None]
            estimator, clock = self._backend.estimator(position, budget), Budget()
            scores: dict[Game[Move], float] = {}
            nodes = _UNITS_FOR_ORDER * self.node_unit
            with clock.limit_nodes(nodes), clock.time_slice(LEAST_SHARE / 10):
                for depth in range(1, 16):
                    found = {c: [*estimator.search(c, depth, clock)][-1].score for c in going}
                    scores = {c: -sign_after(position, c) * found[c] for c in going}
            begun = {key for key, _ in self._split}  # A proof that resumes keeps to its old line.
            children.sort(key=lambda child: (key_of(child) not in begun, scores.get(child, 0)))
            self._orders[position] = children
        return self._orders[position]


def _in_words(low: int, high: int, max_score: int) -> str:
    """What bounds on a rank say of the side to move."""

    def end(rank: int) -> str:
        score = score_of(rank)
        by = f" by {abs(score)}" * (max_score > 1)
        length = f" in {plies_of(rank)}" * (2 < plies_of(rank) < 10**6)
        return f"{'win' if score > 0 else 'loss'}{by}{length}" if score else "draw"

    return f"between a {end(low)} and a {end(high)}"


class LongSolver(Solver):
    """A solver for one game, whose proofs go through a book and run on workers."""

    def __init__(self, book: Book, workers: Workers, memory: float) -> None:
        super().__init__(memory=memory, threads=1)
        self._book, self._workers = book, workers

    def _prover(self, position: Game[Move], budget: Budget) -> SplitProver[Move]:
        searcher = super()._prover(position, budget)
        return SplitProver(self._book, searcher, self._backend, self._workers)


@contextmanager
def long_solver(
    path: str | os.PathLike[str],
    game: Game[Any],
    memory: float,
    threads: int | None,
    cluster: str | None = None,
) -> Iterator[LongSolver]:
    """A `LongSolver` with its book, which is made if there is none, and with its workers."""
    require_a_position(game)
    workers = Workers(checked_threads(threads), checked_memory(memory), cluster)
    with workers, Book(path, game, writes=True) as book:
        yield LongSolver(book, workers, memory)
