"""Long proofs: split into jobs, each stored in a book as it ends, so that a proof can be resumed.

A job asks whether one position reaches one target. If it outlasts its share of time, the position
is split: its moves become jobs, and their answers are backed up by minimax. The jobs are begun by
Young Brothers Wait. A position's first move goes alone, since it often decides; its other moves
go ahead of their turn only when a worker would otherwise be idle.

Each worker has a table of its own. So it stays near its last job, where that table helps, and far
from the other workers, whose positions it would prove again.
"""

import os
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from unbeatable.engine.backend import Backend, SearchBackend, backend_for
from unbeatable.engine.budget import Budget, SearchLimits, checked_memory, checked_threads
from unbeatable.engine.contract import require_a_position
from unbeatable.engine.game import Game, Move, sign_after
from unbeatable.engine.proof_request import ProofRequest
from unbeatable.engine.rank import (
    DRAW,
    WIDEST_MARGIN,
    after_move,
    at_least,
    denying,
    plies_of,
    score_of,
)
from unbeatable.engine.request import Request
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.search.prover import Bound, Prover, next_target
from unbeatable.engine.solver import Solver, solver_with
from unbeatable.engine.words import counted
from unbeatable.games.user.margins import may_have_margins
from unbeatable.games.user.reads import reads, stamp_of
from unbeatable.proofs.book import Book, key_of
from unbeatable.proofs.book_check import sign_book
from unbeatable.proofs.jobs import Job, Report, Workers
from unbeatable.proofs.prover import BookProver

LEAST_SHARE = 3.0
"""The seconds that a job gets. In a very long proof it gets more, so that jobs stay few."""
_JOBS_PER_WORKER = 200
_UNITS_FOR_ORDER = 40

Name = tuple[str, int]
"""A question: a position's key, and a target."""


class _Open(NamedTuple):
    """A job that the proof may need."""

    name: Name
    position: Game[Any]
    above: frozenset[Name]
    """The questions that wait on it. If it is among them, to split it would never end."""
    rivals: int = 0
    """How many open moves come before it that are likely to decide, and make it needless."""
    elders: int = 0
    """At how many of the other nodes above it the first move is still open."""


class SplitProver(BookProver[Move]):
    """A prover whose every search is done as jobs."""

    def __init__(
        self, book: Book, searcher: Prover[Move], backend: SearchBackend[Any], workers: Workers
    ) -> None:
        super().__init__(book, searcher)
        self.workers, self._backend = workers, backend
        jobs = book.jobs()
        self._split = {(key, target) for key, target, *_, finished in jobs if not finished}
        self._done, self._seconds = len(jobs), sum(job[3] for job in jobs)
        self._orders: dict[Game[Move], list[Game[Move]]] = {}
        self._tries = Counter[Name]()
        self._paths: dict[Hashable, frozenset[Name]] = {}
        """For each job that has been begun, its question and those above it."""

    def narrow(self, bounds: Bounds[Move], goal: Goal, budget: Budget) -> None:
        if not self.consult(bounds).meets(Goal.OUTCOME):
            self.reaches(bounds, at_least(1) if bounds.high > DRAW else DRAW, budget)
        elif not bounds.meets(goal):
            self.reaches(bounds, next_target(bounds), budget)

    def line(self, bounds: Bounds[Move], budget: Budget) -> Iterator[Move]:
        return Prover.line(self, bounds, budget)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        workers, left = self.workers, set[Hashable]()
        while jobs := self._open(position, target, True, frozenset(), budget):
            self._start(jobs, left - workers.in_hand)
            left = workers.in_hand
            known = _in_words(*self.ranks(position), self.max_score)
            budget.news = f"{counted(self._done, 'job')} done, {len(jobs):,} open; {known}"
            for job, report in workers.reports(budget):
                self.take(job, report)
        self.book.save()
        return super().bound(position, target, budget)

    def _start(self, jobs: list[_Open], ended: set[Hashable]) -> None:
        """Give a job to each idle worker. The jobs in `ended` were their last."""
        workers, size = self.workers, self.workers.size
        share = max(LEAST_SHARE, self._seconds / _JOBS_PER_WORKER / size)
        near = self._around(ended)
        while len(in_hand := workers.in_hand) < size:
            busy = self._around(in_hand)
            if not (free := [job for job in jobs if job.name not in in_hand]):
                return
            job = min(
                free, key=lambda j: (j.rivals, len(j.above & busy), -len(j.above & near), j.elders)
            )
            self._paths[job.name] = job.above | {job.name}
            # A job that can't be split gets twice the time at each try.
            self._tries[job.name] += job.name in job.above
            seconds = share * 2 ** self._tries[job.name]
            workers.start(job.name, Job(job.position, job.name[1], self.max_score, seconds))

    def _around(self, jobs: set[Hashable]) -> set[Name]:
        """The questions on the way to these jobs. One that an earlier request began has none."""
        return {name for job in jobs for name in self._paths.get(job, ())}

    def take(self, job: Job, report: Report) -> None:
        """Store what a job has proved."""
        low, high, move, nodes, seconds, files = report
        for read in files:
            reads.setdefault(read, stamp_of(read.path))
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
        above: frozenset[Name],
        budget: Budget,
    ) -> list[_Open]:
        """The jobs that a question still waits on. What their answers settle is backed up."""
        low, high = self.ranks(position)
        if not low < target <= high:
            return []
        name = key_of(position), target
        if name not in self._split or name in above:
            return [_Open(name, position, above)]
        jobs: list[_Open] = []
        waiting, has_failed = 0, False
        for child in self._children(position, budget):
            is_own = sign_after(position, child) > 0
            wanted = after_move(target) if is_own else denying(after_move(target))
            # A first move is expected to do as its position does, and any later one to fail.
            succeeds = expects_a_cutoff and not (waiting or has_failed)
            own = self._open(child, wanted, succeeds == is_own, above | {name}, budget)
            if expects_a_cutoff:
                jobs += [each._replace(rivals=each.rivals + waiting) for each in own]
            else:
                is_early = waiting > 0 and not has_failed
                jobs += [each._replace(elders=each.elders + is_early) for each in own]
            waiting, has_failed = waiting + bool(own), has_failed or not own
        bounds = self.backed_up(position)
        if bounds.low < target <= bounds.high:
            return jobs
        self.record(bounds)
        return []

    def _children(self, position: Game[Move], budget: Budget) -> list[Game[Move]]:
        """The positions after each move, less mirror images, the best first by an estimate."""
        if position not in self._orders:
            after = map(position.play, position.candidates())
            children = [*{(c.key(), c.turn, c.outcome()): c for c in after}.values()]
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


class LongProofBackend(Backend):
    """This backend keeps every proof in a book, and has workers do the searching."""

    def __init__(
        self,
        book: Book,
        workers: Workers,
        start: Game[Any],
        memory: int,
        threads: int,
        max_score: int | None,
    ) -> None:
        # A book holds only what is true with any margin, so its proofs are never provisional.
        max_score = WIDEST_MARGIN if may_have_margins(start) else max_score
        self._searcher = backend_for(start, memory, 1, max_score)
        self._book, self._workers, self._memory, self._threads = book, workers, memory, threads
        self.max_score = self._searcher.max_score

    def request(self, position: Any, limits: SearchLimits, budget: Budget) -> Request[Any]:
        book, searcher = self._book, self._searcher
        if not book.is_signed:
            with budget.off_the_clock():
                sign_book(book, position, self._memory, self._threads)
        prover = SplitProver(book, searcher.prover(position, budget), searcher, self._workers)
        return ProofRequest(position, limits, budget, searcher, prover)

    def give_up_compiled_rules(self) -> bool:
        return self._searcher.give_up_compiled_rules()


@contextmanager
def long_solver(
    path: str | os.PathLike[str],
    game: Game[Any],
    memory: float,
    threads: int | None,
    cluster: str | None = None,
    *,
    is_one_proof: bool = True,
) -> Iterator[Solver]:
    """Yield a solver whose proofs run on workers and are kept in a book, which is made if need be.

    The parts of one proof have many positions in common. So where the search can share its table
    among threads, a machine runs one job at a time, on all of them.
    """
    require_a_position(game)
    count, size = checked_threads(threads), checked_memory(memory)
    if cluster:
        workers = Workers(1, size, cluster, threads or 1)
    elif is_one_proof and backend_for(game).is_compiled(game):
        workers = Workers(1, size, threads=count)
    else:
        workers = Workers(count, size)
    with workers, Book(path, game, writes=True) as book:
        yield solver_with(partial(LongProofBackend, book, workers), memory, count)
