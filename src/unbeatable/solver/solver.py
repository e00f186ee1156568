"""Solves positions."""

from collections.abc import Callable
from functools import partial

from unbeatable.core.game import Game, Move
from unbeatable.core.limits import DEFAULT_MEMORY
from unbeatable.core.result import Result
from unbeatable.solver.analyst import Analyst
from unbeatable.solver.results import solved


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
) -> Result[Move]:
    """Find who wins under best play, how soon, and with which move.

    `weak` proves the outcome only, which is faster. `all_moves` also solves each legal move.
    After `time` seconds, or at `depth` plies, the result holds what was proved by then, or else
    an estimate; `on_depth` is given each estimate as it is made. `memory` limits the tables, in
    megabytes. A compiled search uses so many `threads`, or else one for each core.
    """
    return Solver(memory=memory, threads=threads).solve(
        position, weak=weak, all_moves=all_moves, time=time, depth=depth, on_depth=on_depth
    )


class Solver:
    """Solves one position after another, and keeps what it learns about their game."""

    def __init__(self, *, memory: float = DEFAULT_MEMORY, threads: int | None = None) -> None:
        self._analyst = Analyst(memory, threads)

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
        job = partial(solved, weak=weak, all_moves=all_moves, on_depth=on_depth)
        return self._analyst.work(job, position, time, depth)
