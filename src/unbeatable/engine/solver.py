"""`Solver`, through which every request for a value or a move reaches a search."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, cast

from unbeatable.engine.backend import Backend, ChanceBackend, backend_type
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import (
    DEFAULT_MEMORY,
    Budget,
    LimitError,
    checked_depth,
    checked_memory,
    checked_threads,
)
from unbeatable.engine.chance import has_chance, refuse_chance
from unbeatable.engine.chance_request import Expectation
from unbeatable.engine.contract import (
    UndeclaredMarginError,
    require_a_position,
    spot_check,
    widest_score,
)
from unbeatable.engine.errors import GameError
from unbeatable.engine.game import Game, Move
from unbeatable.engine.proof_request import Analysis, Evaluation
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.result import MoveResult, Outcome, Result, move_result
from unbeatable.engine.search.bounds import Bounds, Goal, MoveBounds
from unbeatable.engine.search.prover import Prover
from unbeatable.engine.threads import Turns, no_full_collections
from unbeatable.proofs.book import shipped_book
from unbeatable.proofs.prover import BookProver


class Solver:
    """Solves one position after another, and keeps what it learns about their game.

    Threads may share one. They then take turns, and each one's time begins with its turn.
    """

    _backend: Backend[Any]

    def __init__(self, *, memory: float = DEFAULT_MEMORY, threads: int | None = None) -> None:
        self._threads = checked_threads(threads)
        self._memory = checked_memory(memory)
        self._turns = Turns()
        self._game: tuple[type, str, int] | None = None
        """What tells the game that `_backend` is for from any other."""

    def solve(
        self,
        position: Game[Move],
        *,
        weak: bool = False,
        all_moves: bool = False,
        time: float | None = None,
        depth: int | None = None,
        on_depth: Callable[[Result[Move]], None] | None = None,
    ) -> Result[Move]:
        """Do as `solve` does, with the tables that earlier positions of this game have left."""
        with self._turns:
            budget = Budget(time)
            if has_chance(position):
                with self._expectation(position, budget, depth) as expectation:
                    expectation.find(on_depth)
                    return expectation.result(all_moves)
            while True:
                with self._analysis(position, budget, depth) as analysis:
                    if on_depth:
                        analysis.on_depth = partial(_report, analysis, weak, on_depth)
                    bounds = analysis.bounds
                    legal = list(position.moves()) if all_moves and not bounds.finished else []

                    # These lists grow an item at a time, so that a limit leaves what was found.
                    options: list[MoveBounds[Move]] = []
                    line: list[Move] = []
                    try:
                        for option in bounds.after(legal):
                            options.append(option)
                            budget.check_time()
                        if analysis.find_outcome() and not weak:
                            analysis.refine([bounds])
                            if bounds.meets(Goal.SCORE):
                                line.extend(analysis.prover.line(bounds, budget))
                        analysis.prove_moves(options, weak)
                    except LimitError as error:
                        analysis.stopped_by = analysis.stopped_by or error.limit

                    moves = _move_results(bounds, legal, options, weak) if all_moves else None
                    return analysis.result(weak, line, moves)

    @contextmanager
    def _expectation(
        self, position: Game[Move], budget: Budget, depth: int | None = None
    ) -> Iterator[Expectation[Move]]:
        """What `_analysis` is to other games, for one with chance."""
        checked_depth(depth)
        game = type(position), position.game_name, position.max_score
        try:
            with blaming_the_game(), no_full_collections():
                if game != self._game:
                    spot_check(position, widest_score(position), budget)
                    self._game = game
                    self._new_backend(position, widest_score(position))
                yield Expectation(position, cast(ChanceBackend, self._backend), budget, depth)
        except GameError:
            self._game = None
            raise

    @contextmanager
    def _analysis(
        self, position: Game[Move], budget: Budget, depth: int | None = None
    ) -> Iterator[Analysis[Move]]:
        """A fresh analysis of a position. A user's game is checked, and blamed for its faults.

        Put it in `while True`, and return from its block. If a game that sets no `max_score` turns
        out to have margins, what was proved is wrong. The tables are then dropped and the block
        is left, so that the loop runs it once more, with margins allowed. Likewise a fault that
        shows after compiled rules were used is looked for again in plain Python.
        """
        require_a_position(position)
        refuse_chance(position, "a proof")
        checked_depth(depth)
        try:
            with blaming_the_game(), no_full_collections():
                analysis = self._new_analysis(position, budget, depth)
                try:
                    yield analysis
                except UndeclaredMarginError:
                    self._new_backend(position, WIDEST_MARGIN)
                except GameError:
                    if not self._backend.give_up_compiled_rules():
                        raise
        except GameError:
            self._game = None  # Rules that are faulty may have left wrong values in the tables.
            raise

    def _new_analysis(
        self, position: Game[Move], budget: Budget, depth: int | None
    ) -> Analysis[Move]:
        """Begin an analysis with the last position's backend, or a new one for another game."""
        game = type(position), position.game_name, position.max_score
        try:
            if game != self._game:
                self._game = game
                self._new_backend(position, position.max_score)
                spot_check(position, position.max_score, budget)
            return Analysis(position, self._backend, self._prover(position, budget), budget, depth)
        except UndeclaredMarginError:
            self._new_backend(position, WIDEST_MARGIN)
            return Analysis(position, self._backend, self._prover(position, budget), budget, depth)

    def _prover(self, position: Game[Move], budget: Budget) -> Prover[Move]:
        return self._backend.prover(position, budget)

    def _new_backend(self, position: Game[Any], max_score: int) -> None:
        self._backend = backend_type(position)(max_score, self._memory, self._threads)


class OpeningSolver(Solver):
    """A solver that also looks in the books that come with the package."""

    def _new_backend(self, position: Game[Any], max_score: int) -> None:
        super()._new_backend(position, max_score)
        self._book = shipped_book(position)

    def _prover(self, position: Game[Move], budget: Budget) -> Prover[Move]:
        searcher = super()._prover(position, budget)
        return BookProver(self._book, searcher) if self._book else searcher


def solver_for_play(memory: float, threads: int | None, book: bool = True) -> Solver:
    return (OpeningSolver if book else Solver)(memory=memory, threads=threads)


def evaluate(
    solver: Solver, root: Game[Any], positions: Iterable[Game[Any]], time: float | None
) -> dict[Game[Any], Evaluation]:
    """Value many positions that `root` leads to, in `time` seconds for all of them."""
    budget, distinct = Budget(time), list(dict.fromkeys(positions))
    while True:
        with solver._analysis(root, budget) as analysis:
            return analysis.evaluate(distinct)


def _report(analysis: Analysis[Move], weak: bool, on_depth: Callable[[Result[Move]], None]) -> None:
    on_depth(analysis.result(weak))


def _move_results(
    bounds: Bounds[Move], legal: list[Move], options: list[MoveBounds[Move]], weak: bool
) -> tuple[MoveResult[Move], ...]:
    """The value of each legal move. Those that a limit kept out of `options` are unknown."""
    results = [move_result(option.move, bounds.value_of(option)) for option in options]
    if weak:
        results = [replace(each, plies=None) for each in results]
    return (*results, *(MoveResult(move, Outcome.UNKNOWN, None) for move in legal[len(options) :]))
