"""Solves positions."""

from collections.abc import Callable
from contextlib import suppress

from unbeatable.core.budget import DEFAULT_MEMORY, Budget, OutOfTimeError
from unbeatable.core.game import Game, Move
from unbeatable.core.rank import score_of
from unbeatable.core.result import MoveResult, Outcome, Result
from unbeatable.search.proof import Goal, Proof, outcome_between, plies_between, settle
from unbeatable.solver.provers import Provers


def solve(
    position: Game[Move],
    *,
    weak: bool = False,
    all_moves: bool = False,
    time: float | None = None,
    memory: float = DEFAULT_MEMORY,
) -> Result[Move]:
    """Find who wins under best play, how soon, and with which move.

    `weak` proves the outcome only, which is faster. `all_moves` also solves each legal move.
    After `time` seconds the result holds what was proved by then. `memory` limits the table,
    in megabytes; a search that fills it goes on more slowly.
    """
    return Solver(memory).solve(position, weak=weak, all_moves=all_moves, time=time)


class Solver:
    """Solves one position after another, and keeps what it learns."""

    def __init__(
        self, memory: float = DEFAULT_MEMORY, watcher: Callable[[Budget], None] | None = None
    ) -> None:
        self._provers = Provers(memory)
        self._watcher = watcher

    def begin(self, position: Game[Move], time: float | None) -> Proof[Move]:
        """A proof of the position with nothing proved yet, and its clock running."""
        if not isinstance(position, Game):
            raise TypeError(
                f"a position is a Game, not a {type(position).__name__}; "
                'get one with TicTacToe().read_position("XOX/O../XO.")'
            )
        budget = Budget(time, self._watcher)
        return Proof(position, self._provers.pick(position, budget), budget)

    def solve(
        self,
        position: Game[Move],
        *,
        weak: bool = False,
        all_moves: bool = False,
        time: float | None = None,
    ) -> Result[Move]:
        proof = self.begin(position, time)
        goal = Goal.OUTCOME if weak else Goal.RANK
        legal = position.moves() if all_moves and not proof.finished else ()
        options = list(proof.after(legal))
        line: list[Move] = []
        with suppress(OutOfTimeError):
            settle([proof], goal)
            if not weak:
                for move in proof.line():
                    line.append(move)  # One at a time, to keep those found before time is up.
            settle([option.reply for option in options], goal)
        if not line and not proof.finished:
            line.append(proof.move)

        def describe(low: int, high: int) -> tuple[Outcome, int | None]:
            return outcome_between(low, high), None if weak else plies_between(low, high)

        outcome, plies = describe(proof.low, proof.high)
        moves = tuple(MoveResult(option.move, *describe(*option.bounds)) for option in options)
        return Result(
            position=position,
            outcome=outcome,
            plies=plies,
            score=_score(proof, outcome),
            line=tuple(line),
            moves=moves if all_moves else None,
            nodes=proof.budget.nodes,
            seconds=proof.budget.seconds,
        )


def _score(proof: Proof[Move], outcome: Outcome) -> float | None:
    position = proof.position
    if outcome is Outcome.UNKNOWN:
        return position.estimate() * position.turn + 0.0  # The sum turns -0.0 into 0.0.
    if position.max_score > 1 and score_of(proof.low) == score_of(proof.high):
        return score_of(proof.low)
    return None
