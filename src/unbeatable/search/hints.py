"""Tests a game's `key`, `candidates` and `score_range` against a search that uses none of them."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from unbeatable.core.budget import Budget, OutOfMemoryError
from unbeatable.core.errors import GameError
from unbeatable.core.game import Game, Move
from unbeatable.core.limits import DEFAULT_MEMORY, checked_memory
from unbeatable.core.outcome import Outcome
from unbeatable.core.rank import score_of
from unbeatable.core.rules import UndeclaredMarginError
from unbeatable.core.words import extent
from unbeatable.search.general import GeneralProver
from unbeatable.search.proof import Goal, Proof, described


@dataclass(frozen=True)
class _Bare(Game[Any]):
    """A position with only its three rules."""

    inner: Game[Any]

    def moves(self) -> Iterable[Any]:
        return self.inner.moves()

    def play(self, move: object, /) -> "_Bare":
        child = self.inner.play(move)
        return _Bare(child, turn=child.turn)

    def outcome(self) -> int | None:
        return self.inner.outcome()

    def __str__(self) -> str:
        return str(self.inner)


def check_hints(positions: Sequence[Game[Move]], max_score: int, budget: Budget) -> None:
    """A hint is blamed only with a proof. The easiest positions should come first."""
    alike: dict[Hashable, list[Game[Move]]] = {}
    for position in positions:
        if position.outcome() is None:
            budget.count()
            alike.setdefault(position.key(), []).append(position)
    groups = [
        group
        for group in alike.values()
        if len(group) > 1 or _skips_a_move(group[0]) or group[0].score_range()
    ]
    if not groups:
        return

    prover = GeneralProver(_Bare(groups[0][0]), max_score, checked_memory(DEFAULT_MEMORY))
    unsettled = [[Proof(_Bare(p, turn=p.turn), prover, budget) for p in group] for group in groups]
    with suppress(OutOfMemoryError, UndeclaredMarginError):
        while unsettled:
            unsettled = [proofs for proofs in unsettled if not _settles(proofs)]


def _skips_a_move(position: Game[Move]) -> bool:
    return len(list(position.candidates())) < len(list(position.moves()))


def _settles(proofs: list[Proof[Any]]) -> bool:
    """Work on positions of one key for a round, and return whether that finished them."""
    best = worst = proofs[0]
    for proof in proofs:
        if not proof.meets(Goal.RANK):
            proof.advance(Goal.RANK)
            assert isinstance(proof.position, _Bare)
            _check_range(proof.position.inner, proof)
            if proof.meets(Goal.RANK):
                _check_candidates(proof.position.inner, proof)
        best, worst = max(best, proof, key=lambda p: p.low), min(worst, proof, key=lambda p: p.high)
        if best.low > worst.high:
            raise GameError(
                f"{best.position} and {worst.position} have the same key(), but the first is "
                f"better for the side to move: {_in_words(best)} against {_in_words(worst)}"
            )
    return all(proof.meets(Goal.RANK) for proof in proofs)


def _check_range(position: Game[Move], proof: Proof[Move]) -> None:
    if limits := position.score_range():
        low, high = sorted(score_of(bound) * position.turn for bound in (proof.low, proof.high))
        if high < limits[0] or low > limits[1]:
            raise GameError(
                f"in {position}, score_range() is {limits}, but best play gives "
                f"{_in_words(proof)} for the side to move"
            )


def _check_candidates(position: Game[Move], proof: Proof[Move]) -> None:
    if _skips_a_move(position):
        with proof.budget.ration(8 * proof.prover.pace):
            if not any(each.reaches(proof.low) for each in proof.after(position.candidates())):
                raise GameError(
                    f"in {position}, candidates() leaves out the best move, "
                    f"{position.notation(proof.move)}, which gives {_in_words(proof)}"
                )


def _in_words(proof: Proof[Any]) -> str:
    outcome, plies, score = described(proof.low, proof.high, proof.prover.max_score)
    if outcome is Outcome.UNKNOWN:
        return "no quick end"
    return f"a {outcome}{extent(score, plies)}"
