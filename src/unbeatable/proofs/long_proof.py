"""A long proof is split into jobs. Each answer is stored in a book, so the proof can be resumed.

A job asks whether one position reaches one target. If it outlasts its share of time, the position
is split: its moves become jobs, and their answers are backed up by minimax. A *cut node* is
expected to reach its target with its first move, so no other move is started there. An *all node*
is expected to miss it, so its moves are shared out. The two kinds alternate down the tree, and a
cut node whose first move fails becomes an all node. A job that has become needless is cancelled.

Each worker has a transposition table of its own. So a worker's next job is chosen near its last
one, where that table helps, and far from the other workers' jobs, whose work it would repeat.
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
"""A job gets at least this many seconds. A very long proof gives more, so that jobs stay few."""

_JOBS_PER_WORKER = 200
"""A job's time limit grows with the proof: it is a worker's time so far divided by this number."""

_AHEAD = 24
"""Several workers don't wait for the first jobs to run out of time, but split them at once, until
there are about this many for each worker."""

_MOST_PLIES_AHEAD = 12

_UNITS_FOR_ORDER = 40
"""The estimates that order a split position's moves may search this many `node_unit`s."""

Question = tuple[str, int]
"""A question asks whether the position with this key reaches this target."""


class _PendingJob(NamedTuple):
    """A pending job is a question that is not yet answered, and that the proof may need."""

    question: Question
    position: Game[Any]
    ancestors: frozenset[Question]
    """These questions lead from the root to this job, and wait for its answer.

    If the job's own question is among them, play has gone round a cycle. Such a job is never split,
    since the splitting would not end.
    """
    unsolved_first_moves: int = 0
    """This counts the ancestors at which the job would start before any earlier move is solved.

    Among jobs that are otherwise equal, those with fewer start first: young brothers wait.
    """


class SplitProver(BookProver[Move]):
    """This prover has workers do every search as jobs, and keeps their answers in a book."""

    def __init__(
        self, book: Book, searcher: Prover[Move], backend: SearchBackend[Any], workers: Workers
    ) -> None:
        super().__init__(book, searcher)
        self.workers, self._backend = workers, backend
        jobs = book.jobs()
        self._split = {(key, target) for key, target, *_, finished in jobs if not finished}
        """A job has run out of time on each of these questions, so their moves are now the jobs."""
        self._done, self._seconds = len(jobs), sum(job[3] for job in jobs)
        self._orders: dict[Game[Move], list[Game[Move]]] = {}
        """This caches the children of each split position, in the order of their search."""
        self._cycle_tries = Counter[Question]()
        """This counts how often each question has been started as a job that can't be split."""
        self._paths: dict[Hashable, frozenset[Question]] = {}
        """For each job that has been started, this holds its question and its ancestors."""

    def narrow(self, bounds: Bounds[Move], goal: Goal, budget: Budget) -> None:
        """Ask one question towards the goal, and wait until the jobs have answered it."""
        if not self.consult(bounds).meets(Goal.OUTCOME):
            self.reaches(bounds, at_least(1) if bounds.high > DRAW else DRAW, budget)
        elif not bounds.meets(goal):
            self.reaches(bounds, next_target(bounds), budget)

    def line(self, bounds: Bounds[Move], budget: Budget) -> Iterator[Move]:
        return Prover.line(self, bounds, budget)

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        """Run jobs until the book shows whether the mover can force `target`. Return the bound."""
        workers, were_running = self.workers, set[Hashable]()
        while jobs := self._pending_jobs(position, target, True, frozenset(), 1, budget):
            workers.cancel(workers.running - {job.question for job in jobs})
            self._start_jobs(jobs, were_running - workers.running)
            were_running = workers.running
            known = _in_words(*self.ranks(position), self.max_score)
            budget.news = f"{counted(self._done, 'job')} done, {len(jobs):,} open; {known}"
            for job, report in workers.reports(budget):
                self.store_report(job, report)
        workers.cancel(workers.running)
        self.book.save()
        return super().bound(position, target, budget)

    def _start_jobs(self, jobs: list[_PendingJob], ended: set[Hashable]) -> None:
        """Give each idle worker one of `jobs`. `ended` names the jobs that have just ended."""
        workers, size = self.workers, self.workers.size
        share = max(LEAST_SHARE, self._seconds / _JOBS_PER_WORKER / size)
        near = self._questions_leading_to(ended)
        while len(running := workers.running) < size:
            busy = self._questions_leading_to(running)
            if not (free := [job for job in jobs if job.question not in running]):
                return
            job = min(
                free,
                key=lambda each: (
                    len(each.ancestors & busy),
                    -len(each.ancestors & near),
                    each.unsolved_first_moves,
                ),
            )
            self._paths[job.question] = job.ancestors | {job.question}
            # A job on a cycle can't be split, so it gets twice the time at each try.
            if job.question in job.ancestors:
                self._cycle_tries[job.question] += 1
            seconds = share * 2 ** self._cycle_tries[job.question]
            workers.start(job.question, Job(job.position, job.question[1], self.max_score, seconds))

    def _questions_leading_to(self, jobs: set[Hashable]) -> set[Question]:
        """Return the questions of these jobs, and of all their ancestors.

        A job that an earlier request started adds nothing, since its ancestors are not known.
        """
        return {question for job in jobs for question in self._paths.get(job, ())}

    def store_report(self, job: Job, report: Report) -> None:
        """Save what a job has proved in the book, and split its question if it ran out of time."""
        low, high, move, nodes, seconds, files, _ = report
        for read in files:
            reads.setdefault(read, stamp_of(read.path))
        self.book.put(job.position, low, high, move)
        if not isinstance(target := job.question, Goal):
            # A job that was cancelled has not shown that its position is worth splitting.
            is_finished = not low < target <= high or seconds < job.seconds
            self.book.log_job(key_of(job.position), target, nodes, seconds, is_finished)
            if not is_finished:
                self._split.add((key_of(job.position), target))
        self._done, self._seconds = self._done + 1, self._seconds + seconds
        self.book.save()

    def _pending_jobs(
        self,
        position: Game[Move],
        target: int,
        is_a_cut_node: bool,
        ancestors: frozenset[Question],
        breadth: int,
        budget: Budget,
    ) -> list[_PendingJob]:
        """Return the jobs that may still be needed to show whether `position` reaches `target`.

        If the answers for its moves already decide that, record the position's bounds in the book
        and return no jobs. The tree is expected to have `breadth` positions at this ply.
        """
        low, high = self.ranks(position)
        if not low < target <= high:
            return []
        question = key_of(position), target
        size = self.workers.size
        if size > 1 and 0 < len(ancestors) < _MOST_PLIES_AHEAD and breadth < _AHEAD * size:
            self._split.add(question)
        if question not in self._split or question in ancestors:
            return [_PendingJob(question, position, ancestors)]
        jobs: list[_PendingJob] = []
        path, children, has_failed = ancestors | {question}, self._children(position, budget), False
        for child in children:
            keeps_turn = sign_after(position, child) > 0
            wanted = after_move(target) if keeps_turn else denying(after_move(target))
            is_alone = is_a_cut_node and not has_failed
            below = breadth if is_alone else breadth * len(children)
            found = self._pending_jobs(child, wanted, is_alone == keeps_turn, path, below, budget)
            wait = int(bool(jobs) and not has_failed)
            jobs += [
                each._replace(unsolved_first_moves=each.unsolved_first_moves + wait)
                for each in found
            ]
            if found and is_alone:
                break  # This move is expected to succeed, so the later ones wait for it.
            if not found and (self.ranks(child)[0] >= wanted) == keeps_turn:
                break  # This move has succeeded, so the later ones are needless.
            has_failed |= not found
        bounds = self.backed_up(position)
        if bounds.low < target <= bounds.high:
            return jobs
        self.record(bounds)
        return []

    def _children(self, position: Game[Move], budget: Budget) -> list[Game[Move]]:
        """Return the positions after each move, with the best move by a quick estimate first.

        Of the positions that share a key, such as mirror images, only one is kept.
        """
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
            # Positions that are already split go first, so a resumed proof keeps to its old line.
            begun = {key for key, _ in self._split}
            children.sort(key=lambda child: (key_of(child) not in begun, scores.get(child, 0)))
            self._orders[position] = children
        return self._orders[position]


def _in_words(low: int, high: int, max_score: int) -> str:
    """Return a phrase for the bounds on a rank, such as `between a draw and a win in 7`."""

    def end(rank: int) -> str:
        score = score_of(rank)
        by = f" by {abs(score)}" if max_score > 1 else ""
        length = f" in {plies_of(rank)}" if 2 < plies_of(rank) < 10**6 else ""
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

    The jobs of one proof have many positions in common. So if `is_one_proof` is set and the game
    has a kernel, this machine runs one job at a time, on threads that share one table. Otherwise it
    runs one job in each of `threads` processes. With a `cluster`, the jobs run there instead.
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
