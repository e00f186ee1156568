"""These functions build an opening book, by proving every position in a game's first plies."""

from typing import Any

from unbeatable.engine.budget import Budget, SearchLimits
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.proof import Proof
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.solver import Solver, prove
from unbeatable.proofs.book import key_of
from unbeatable.proofs.jobs import Job
from unbeatable.proofs.long_proof import SplitProver

MOST_MOVES = 300_000
"""An opening may have this many moves in all, which allows eight plies of Connect Four."""

_SECONDS_PER_POSITION = 60
"""A position that takes longer than this is split into jobs, so that a kill loses little."""


def list_opening(start: Game[Any], plies: int) -> list[list[Game[Any]]]:
    """Return a list of the unfinished positions at each ply, from `start` to `plies` plies on.

    Of the positions that share a key, only the first is listed.
    """
    levels, seen, moves = [[start]], {start.key()}, 0
    while len(levels) <= plies and levels[-1]:
        moves += sum(len(list(parent.moves())) for parent in levels[-1])
        if moves > MOST_MOVES:
            raise InputError(
                f"an opening may have {MOST_MOVES:,} moves in all; give --plies {len(levels) - 1}"
            )
        levels.append([])
        for parent in levels[-2]:
            for child in map(parent.play, parent.moves()):
                if child.outcome() is None and (key := child.key()) not in seen:
                    seen.add(key)
                    levels[-1].append(child)
    return levels


def build_opening(solver: Solver, levels: list[list[Game[Any]]], weak: bool) -> int:
    """Prove each position of an opening with a `long_solver`, and return how many there are.

    The deepest positions go first. Those above them then follow by minimax, with no search.
    """
    goal, total = Goal.OUTCOME if weak else Goal.RANK, sum(map(len, levels))

    def prove_all(proof: Proof[Any]) -> None:
        prover, done = proof.prover, 0
        assert isinstance(prover, SplitProver)
        for level in reversed(levels):
            _prove_each(level, prover, goal, proof.budget, done, total)
            done += len(level)
        prover.book.compact()

    prove(solver, levels[0][0], SearchLimits(), prove_all)
    return total


def _prove_each(
    level: list[Game[Any]],
    prover: SplitProver[Any],
    goal: Goal,
    budget: Budget,
    done: int,
    total: int,
) -> None:
    """Prove every position of one ply, and save the book.

    Each position gets one job, and any that its job leaves unproved is then split into more. `done`
    and `total` count the positions of the whole opening, for the progress report.
    """
    workers, size = prover.workers, prover.workers.size

    def is_proved(position: Game[Any]) -> bool:
        return prover.consult(Bounds(position, prover.max_score)).meets(goal)

    for count, position in enumerate(level, done):
        budget.news = f"{count:,} of {total:,} positions"
        budget.report()
        if not is_proved(position) and (bounds := prover.backed_up(position)).meets(goal):
            prover.record(bounds)
        if not is_proved(position):
            workers.start(
                key_of(position), Job(position, goal, prover.max_score, _SECONDS_PER_POSITION)
            )
        while len(workers.running) > (0 if position is level[-1] else size):
            for job, report in workers.reports(budget):
                prover.store_report(job, report)
    prover.settle([Bounds(p, prover.max_score) for p in level if not is_proved(p)], goal, budget)
    prover.book.save()
