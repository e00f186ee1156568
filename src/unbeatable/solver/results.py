"""Turns an analysis into a `Result`."""

from collections.abc import Callable, Sequence

from unbeatable.core.budget import LimitError
from unbeatable.core.game import Move
from unbeatable.core.outcome import Outcome
from unbeatable.core.result import MoveResult, Result
from unbeatable.search.proof import Goal, MoveProof, Proof, described
from unbeatable.solver.analysis import Analysis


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
