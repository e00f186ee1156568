"""Every request for a value or a move reaches a search through a `Solver`."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from unbeatable.engine.backend import Backend, BackendType, backend_for
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import (
    DEFAULT_MEMORY,
    Budget,
    SearchLimits,
    checked_memory,
    checked_threads,
)
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.contract import UndeclaredMarginError, require_a_position, spot_check
from unbeatable.engine.errors import GameError
from unbeatable.engine.game import Game, Move
from unbeatable.engine.plugins import plugin
from unbeatable.engine.proof import Proof
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.request import Evaluation, Request
from unbeatable.engine.result import Result
from unbeatable.engine.threads import Turns, no_full_collections

Answer = TypeVar("Answer")


def solve(
    position: Game[Move],
    *,
    weak: bool = False,
    all_moves: bool = False,
    time: float | None = None,
    depth: int | None = None,
    memory: float = DEFAULT_MEMORY,
    threads: int | None = None,
    on_depth: Callable[[Result[Move]], None] | None = None,
    book: str | os.PathLike[str] | None = None,
) -> Result[Move]:
    """Find who wins under best play, how soon, and with which move.

    `weak` proves the outcome only, which is faster. `all_moves` also solves each legal move.
    After `time` seconds, or at `depth` plies, the result holds what was proved by then, or else
    an estimate; `on_depth` is given each estimate as it is made. `memory` limits the tables, in
    megabytes. A compiled search uses this many `threads`, or else one for each core.
    With a `book`, the proof is kept in that file as it goes, and the same call resumes it.
    """
    asked: dict[str, Any] = {"weak": weak, "all_moves": all_moves, "time": time, "depth": depth}
    if book is None:
        return Solver(memory=memory, threads=threads).solve(position, on_depth=on_depth, **asked)
    long_solver: Callable[..., AbstractContextManager[Solver]] = plugin("long proof")
    with long_solver(book, position, memory, threads) as solver:
        return solver.solve(position, on_depth=on_depth, **asked)


class Solver:
    """A solver solves one position after another, and keeps what it learns about their game.

    Threads may share one. They then take turns, and each thread's time begins with its turn.
    """

    _backend: Backend

    def __init__(self, *, memory: float = DEFAULT_MEMORY, threads: int | None = None) -> None:
        self._threads = checked_threads(threads)
        self._memory = checked_memory(memory)
        self._turns = Turns()
        self._backend_type: BackendType = backend_for
        self._game: tuple[type, str, int] | None = None
        """This identifies the game that `_backend` serves, by its class, name and `max_score`."""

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
        """Do as the function `solve` does, with the tables that earlier positions have left."""
        limits = SearchLimits(time, depth)
        return self._run(position, limits, lambda asked: asked.solve(weak, all_moves, on_depth))

    def _run(
        self, position: Game[Move], limits: SearchLimits, work: Callable[[Request[Move]], Answer]
    ) -> Answer:
        """Start a request about a position, give it to `work`, and return the answer.

        A user's game is checked first, and is blamed for any exception that its code causes.
        """
        require_a_position(position)
        with self._turns:
            try:
                with blaming_the_game(), no_full_collections():
                    return self._run_until_sound(position, limits, work)
            except GameError:
                self._game = None  # Faulty rules may have left wrong values in the tables.
                raise

    def _run_until_sound(
        self, position: Game[Move], limits: SearchLimits, work: Callable[[Request[Move]], Answer]
    ) -> Answer:
        """Run `work`, and run it again on the same clock if what it relied on proves to be wrong.

        That happens in two ways. A game that sets no `max_score` may turn out to have margins, and
        then needs new tables that allow for them. And a fault that shows after a game's compiled
        rules were used may be the compiler's, so the search is repeated in plain Python.
        """
        budget, game = Budget(limits.time), (type(position), position.game_name, position.max_score)
        while True:
            try:
                if game != self._game:
                    self._new_backend(position, None)
                    self._game = game
                    spot_check(position, self._backend.max_score, budget)
                return work(self._backend.request(position, limits, budget))
            except UndeclaredMarginError:
                self._new_backend(position, WIDEST_MARGIN)
            except GameError:
                if game != self._game or not self._backend.give_up_compiled_rules():
                    raise

    def _new_backend(self, position: Game[Any], max_score: int | None) -> None:
        self._backend = self._backend_type(position, self._memory, self._threads, max_score)


def solver_with(backend_type: BackendType, memory: float, threads: int | None) -> Solver:
    """Return a solver that makes its backends with `backend_type`, in place of `backend_for`."""
    solver = Solver(memory=memory, threads=threads)
    solver._backend_type = backend_type
    return solver


def solver_for_play(
    memory: float = DEFAULT_MEMORY, threads: int | None = None, book: bool = True
) -> Solver:
    """Return a solver that, if `book` is set, looks in the opening books of the package."""
    return solver_with(plugin("opening book") if book else backend_for, memory, threads)


def evaluate(
    solver: Solver, root: Game[Any], positions: Iterable[Game[Any]], limits: SearchLimits
) -> dict[Game[Any], Evaluation]:
    """Value many positions that `root` leads to, within one time limit for all of them."""
    distinct = list(dict.fromkeys(positions))
    return solver._run(root, limits, lambda request: request.evaluate(distinct))


def prove(
    solver: Solver,
    position: Game[Move],
    limits: SearchLimits,
    work: Callable[[Proof[Move]], Answer],
) -> Answer:
    """Give `work` the `Proof` of a position, for a job that needs the prover and its bounds."""
    refuse_chance(position, "a proof")

    def with_proof(request: Request[Move]) -> Answer:
        assert isinstance(request, Proof)
        return work(request)

    return solver._run(position, limits, with_proof)
