"""A `BookProver` looks in a book before it searches."""

from collections.abc import Iterator
from typing import Any

from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game, Move, sign_after, write_position
from unbeatable.engine.rank import bounds_before
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.search.prover import Bound, Prover
from unbeatable.proofs.book import Book


class BookProver(Prover[Move]):
    """This prover answers from a book where it can, and asks another prover elsewhere."""

    def __init__(self, book: Book, searcher: Prover[Move]) -> None:
        self.book, self._searcher = book, searcher
        self.max_score, self.node_unit = searcher.max_score, searcher.node_unit
        self.is_compiled = searcher.is_compiled

    def consult(self, bounds: Bounds[Move]) -> Bounds[Move]:
        """Narrow these bounds in place by the book's entry for their position, and return them.

        The lower bound rises only if a move that gets it can be found in this position.
        """
        position = bounds.position
        if bounds.finished or not (row := self.book.get(position)):
            return bounds
        bounds.high = min(bounds.high, row.high)
        if row.low > bounds.low:
            if row.move is None:
                bounds.low, bounds.line = row.low, ()
            for move in _same_moves(position, row.position, row.move):
                bounds.low, bounds.line = row.low, (move,)
                break
        return bounds

    def record(self, bounds: Bounds[Move]) -> None:
        """Put a position's bounds and its move in the book."""
        move = bounds.position.notation(bounds.move) if bounds.line else None
        self.book.put(bounds.position, bounds.low, bounds.high, move)

    def ranks(self, position: Game[Move]) -> tuple[int, int]:
        """Return the lowest and highest rank that the rules and the book allow a position."""
        bounds = Bounds(position, self.max_score)
        row = None if bounds.finished else self.book.get(position)
        if not row:
            return bounds.low, bounds.high
        return max(row.low, bounds.low), min(row.high, bounds.high)

    def backed_up(self, position: Game[Move]) -> Bounds[Move]:
        """Return an unfinished position's bounds, by minimax over its children's in the book."""
        bounds, highs = Bounds(position, self.max_score), []
        for move in position.candidates():
            child = position.play(move)
            low, high = bounds_before(*self.ranks(child), sign_after(position, child))
            highs.append(high)
            if low > bounds.low:
                bounds.low, bounds.line = low, (move,)
        bounds.high = min(bounds.high, max(highs))
        return bounds

    def bound(self, position: Game[Move], target: int, budget: Budget) -> Bound[Move]:
        return self._from_the_book(position, target) or self._searcher.bound(
            position, target, budget
        )

    def _from_the_book(self, position: Game[Move], target: int) -> Bound[Move] | None:
        """Return the book's bound if that decides whether `target` is reached, or else None."""
        known = self.consult(Bounds(position, self.max_score))
        if known.low >= target:
            return Bound(known.low, known.line)
        return Bound(known.high, ()) if known.high < target else None

    def has_solved(self, position: Game[Move]) -> bool:
        return self._searcher.has_solved(position)

    def needs_horizon(self, budget: Budget) -> bool:
        return self._searcher.needs_horizon(budget)

    def narrow(self, bounds: Bounds[Move], goal: Goal, budget: Budget) -> None:
        if not self.consult(bounds).meets(goal):
            self._searcher.narrow(bounds, goal, budget)

    def line(self, bounds: Bounds[Move], budget: Budget) -> Iterator[Move]:
        if not bounds.finished and self.book.get(bounds.position):
            return super().line(bounds, budget)
        return self._searcher.line(bounds, budget)


def _same_moves(position: Game[Move], text: str, name: str | None) -> Iterator[Move]:
    """Yield the moves of `position` that match a book's move in a position with the same key.

    `text` is the book's position, which may be a mirror image, and `name` is its move. Two moves
    match if they lead to the same key.
    """
    if name is None:
        return
    twin: Game[Any] = position if write_position(position) == text else position.read_position(text)
    after = twin.play(twin.read_move(name))
    wanted = after.key(), sign_after(twin, after), after.outcome() is None
    for move in position.moves():
        child = position.play(move)
        if (child.key(), sign_after(position, child), child.outcome() is None) == wanted:
            yield move
