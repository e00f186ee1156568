"""Solves positions."""

from collections.abc import Callable, Sequence
from functools import partial

from unbeatable.core.budget import LimitError
from unbeatable.core.game import Game, Move
from unbeatable.core.limits import DEFAULT_MEMORY
from unbeatable.core.outcome import Outcome
from unbeatable.core.result import MoveResult, Result
from unbeatable.search.proof import Goal, MoveProof, Proof, described
from unbeatable.solver.analysis import Analysis
from unbeatable.solver.analyst import Analyst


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


def solved(
    analysis: Analysis[Move],
    weak: bool,
    all_moves: bool,
    on_depth: Callable[[Result[Move]], None] | None = None,
) -> Result[Move]:
    proof = analysis.proof
    if on_depth:
        analysis.on_depth = lambda: on_depth(result_of(analysis, weak))
    legal = list(analysis.position.moves()) if all_moves and not proof.finished else []
    options: list[MoveProof[Move]] = []
    line: list[Move] = []
    try:
        for option in proof.after(legal):
            options.append(option)
            analysis.budget.check_time()
        if analysis.find_outcome() and not weak:
            analysis.refine([proof])
            for move in proof.line() if proof.meets(Goal.SCORE) else ():
                line.append(move)  # One at a time, to keep those found before time is up.
        analysis.prove_moves(options, weak)
    except LimitError as error:
        analysis.stopped_by = analysis.stopped_by or error.limit
    if not all_moves:
        return result_of(analysis, weak, line)
    moves = [MoveResult(o.move, *_value(proof, proof.bounds_of(o), weak)) for o in options]
    moves += [MoveResult(move, Outcome.UNKNOWN, None) for move in legal[len(options) :]]
    return result_of(analysis, weak, line, tuple(moves))


def _value(
    proof: Proof[Move], bounds: tuple[int, int], weak: bool
) -> tuple[Outcome, int | None, int | None]:
    outcome, plies, margin = described(*bounds, proof.prover.max_score)
    return outcome, None if weak else plies, margin


def result_of(
    analysis: Analysis[Move],
    weak: bool = False,
    line: Sequence[Move] = (),
    moves: tuple[MoveResult[Move], ...] | None = None,
) -> Result[Move]:
    proof = analysis.proof
    score: float | None
    depth = None
    outcome, plies, score = _value(proof, (proof.low, proof.high), weak)
    if outcome is Outcome.UNKNOWN:
        depth, score, line, _ = analysis.estimate
        score += 0.0  # This turns -0.0 into 0.0.
    return Result(
        position=analysis.position,
        outcome=outcome,
        plies=plies,
        score=score,
        line=tuple(line or ([] if proof.finished else [proof.move])),
        moves=moves,
        depth=depth,
        stopped_by=analysis.stopped_by,
        nodes=analysis.budget.nodes,
        seconds=analysis.budget.seconds,
    )
