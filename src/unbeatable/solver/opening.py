"""Builds the book of an opening, and checks any book."""

from contextlib import suppress
from random import Random
from typing import Any

from unbeatable.books.book import Book, key_of
from unbeatable.books.prover import BookProver
from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import Budget, LimitError
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.search.bounds import Bounds, Goal
from unbeatable.solver.backends import Backend
from unbeatable.solver.jobs import Job
from unbeatable.solver.long_proof import LongSolver, SplitProver

MOST_MOVES = 300_000
"""Enough for the first eight plies of Connect Four."""
_SECONDS_FOR_ONE = 60
"""A position that takes longer is split into jobs, so that a kill loses little."""


def list_opening(start: Game[Any], plies: int) -> list[list[Game[Any]]]:
    """The unfinished positions at each ply. Of those that share a key, the first stands for all."""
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


def build_opening(solver: LongSolver, levels: list[list[Game[Any]]], weak: bool) -> int:
    """Prove each position of an opening, and return how many there are.

    The deepest go first. Those above them then follow by minimax, with no search.
    """
    budget, goal = Budget(), Goal.OUTCOME if weak else Goal.RANK
    while True:
        with solver._analysis(levels[0][0], budget) as analysis:
            prover = analysis.prover
            assert isinstance(prover, SplitProver)
            total, done = sum(map(len, levels)), 0
            for level in reversed(levels):
                _prove_each(level, prover, goal, budget, done, total)
                done += len(level)
            prover.book.compact()
            return total


def _prove_each(
    level: list[Game[Any]],
    prover: SplitProver[Any],
    goal: Goal,
    budget: Budget,
    done: int,
    total: int,
) -> None:
    workers, size = prover.workers, prover.workers.size

    def is_proved(position: Game[Any]) -> bool:
        return prover.consult(Bounds(position, prover.max_score)).meets(goal)

    for count, position in enumerate(level, done):
        budget.news = f"{count:,} of {total:,} positions"
        budget.report()
        if not is_proved(position) and (bounds := prover.backed_up(position)).meets(goal):
            prover.record(bounds)
        if not is_proved(position):
            workers.start(key_of(position), Job(position, goal, prover.max_score, _SECONDS_FOR_ONE))
        while len(workers.in_hand) > (0 if position is level[-1] else size):
            for job, report in workers.reports(budget):
                prover.take(job, report)
    prover.settle([Bounds(p, prover.max_score) for p in level if not is_proved(p)], goal, budget)
    prover.book.save()


def check_book(
    book: Book, start: Game[Any], backend: Backend[Any], seconds: float
) -> tuple[int, int, int]:
    """Raise `InputError` for a wrong entry. Return the counts of entries, leaves and those proved.

    Each entry is held against those after its moves. One that does not follow from them is a leaf,
    and leaves are proved afresh, in a random order, for so many seconds.
    """
    budget, rows = Budget(), list(book)
    with blaming_the_game():
        prover, leaves = BookProver(book, backend.prover(start, budget)), []
        for count, row in enumerate(rows):
            budget.news = f"{count:,} of {len(rows):,} entries"
            budget.report()
            position = start.read_position(row.position)
            implied = prover.backed_up(position)
            if key_of(position) != row.key or row.low > implied.high or row.high < implied.low:
                raise _wrong(book, position)
            if row.low > implied.low or row.high < implied.high:
                leaves.append((position, row))
        Random(0).shuffle(leaves)

        budget, proved = Budget(seconds), 0
        with suppress(LimitError):
            for position, row in leaves:
                budget.news = f"{proved:,} leaves proved afresh"
                searcher, bounds = (
                    backend.prover(position, budget),
                    Bounds(position, book.max_score),
                )
                moves = [] if row.move is None else [position.read_move(row.move)]
                if not all(searcher.move_reaches(o, row.low, budget) for o in bounds.after(moves)):
                    raise _wrong(book, position)
                is_low = not moves and not searcher.reaches(bounds, row.low, budget)
                if is_low or searcher.reaches(bounds, row.high + 1, budget):
                    raise _wrong(book, position)
                proved += 1
    return len(rows), len(leaves), proved


def _wrong(book: Book, position: Game[Any]) -> InputError:
    return InputError(f"the book {book.name} has a wrong value for {position}")
