"""`solve`, the one call that most programs need."""

import os
from collections.abc import Callable
from typing import Any

from unbeatable.engine.budget import DEFAULT_MEMORY
from unbeatable.engine.game import Game, Move
from unbeatable.engine.result import Result
from unbeatable.engine.solver import Solver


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
    megabytes. A compiled search uses so many `threads`, or else one for each core.
    With a `book`, the proof is kept in that file as it goes, and the same call resumes it.
    """
    asked: dict[str, Any] = {"weak": weak, "all_moves": all_moves, "time": time, "depth": depth}
    if book is None:
        return Solver(memory=memory, threads=threads).solve(position, on_depth=on_depth, **asked)
    from unbeatable.proofs.long_proof import long_solver

    with long_solver(book, position, memory, threads) as solver:
        return solver.solve(position, on_depth=on_depth, **asked)
