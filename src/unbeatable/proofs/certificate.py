"""A certificate is a proof of a position's outcome, which can be checked with no search.

For m,n,k and Connect Four, `checker.py` defines the proof. For any other game it is a strategy for
each side that needs one, in JSON, and the game's own rules in Python check it.
"""

import json
import lzma
from contextlib import suppress
from typing import Any

from unbeatable.engine.budget import (
    Budget,
    LimitError,
    SearchLimits,
    checked_memory,
    checked_threads,
)
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, check_unfinished, write_position
from unbeatable.engine.proof import Proof
from unbeatable.engine.search.bounds import Goal
from unbeatable.engine.solver import Solver, prove
from unbeatable.engine.threads import run_in_background
from unbeatable.engine.words import clipped
from unbeatable.proofs import checker
from unbeatable.proofs.checker import OUTCOMES, FalseProofError, UnreadableError
from unbeatable.proofs.grid_proof import GridProof, claim_about
from unbeatable.proofs.strategy import flaw_in, game_of, strategy_from

_PACKING = 2
"""This preset of xz packs several times as fast as the usual one, and nearly as well."""


def find_certificate(
    solver: Solver, start: Game[Any], time: float | None, memory: float, threads: int | None
) -> bytes:
    """Prove a position's outcome, and return the contents of its certificate's file."""
    check_can_be_certified(start)

    def write(proof: Proof[Any]) -> bytes:
        proof.prover.settle([proof.bounds], Goal.OUTCOME, proof.budget)
        claim = claim_about(start) or {
            "kind": "strategies",
            "game": start.game_name,
            "position": write_position(start),
            "to_move": start.player_name(start.turn),
        }
        claim["outcome"] = proof.bounds.value.outcome.value
        head = json.dumps({"format": checker.FORMAT, "version": checker.VERSION} | claim)
        packer, parts = lzma.LZMACompressor(preset=_PACKING), [f"{head}\n".encode()]

        size = 0

        def emit(data: bytes) -> None:
            nonlocal size
            size += len(data)
            if packed := packer.compress(data):
                parts.append(packed)

        if claim["kind"] == "grid":
            GridProof(proof, emit, checked_memory(memory), checked_threads(threads)).write(claim)
        else:
            sides = _sides_that_need_one(start, claim)
            emit(json.dumps([strategy_from(proof, side).moves for side in sides]).encode())
        parts.append(packer.flush())
        # The checker refuses a proof that unpacks to too much, so zeros pad one that packs well.
        padding = max(0, size // checker.MOST_GROWTH - sum(map(len, parts[1:])))
        return b"".join([*parts, bytes(padding // 4 * 4)])

    try:
        return prove(solver, start, SearchLimits(time), write)
    except LimitError as error:
        raise InputError(f"no whole certificate was found within the {error.limit} limit") from None


def check_can_be_certified(start: Game[Any]) -> None:
    """Raise `InputError` if the game is over, or if its position can't be named in a file."""
    check_unfinished(start)
    with suppress(InputError):
        if claim_about(start) or start.read_position(write_position(start)) == start:
            return
    raise InputError("a certificate needs a position that `read_position` can read from its text")


def _sides_that_need_one(start: Game[Any], claim: dict[str, str]) -> list[Any]:
    sign = OUTCOMES[claim["outcome"]]
    return [side for side in (start.turn, start.turn.other) if sign * start.turn * side >= 0]


def verify(claim: dict[str, str], proof: bytes, game: Game[Any] | None) -> None:
    """Raise `FalseProofError` unless a proof shows its claim.

    Only a built-in game is loaded by the name in the claim. Any other must be given as `game`.
    """
    if claim["kind"] != "strategies":
        if game is not None and (claim_about(game) or {}).get("game") != claim["game"]:
            raise UnreadableError(f"it is for {clipped(claim['game'])}, not {game.game_name}")
        return run_in_background(lambda: checker.check(claim, proof), Budget().report)
    start = game_of("certificate", claim["game"], game).read_position(claim["position"])
    to_move = start.player_name(start.turn)
    if write_position(start) != claim["position"] or to_move != claim["to_move"]:
        raise UnreadableError(
            "its position or its side to move is not written as its game writes it. If the game's "
            "names or notation have changed, write the certificate again"
        )
    if start.outcome() is not None:
        raise FalseProofError("the game is over")
    try:
        strategies = json.loads(proof)
    except (ValueError, RecursionError):
        strategies = None
    sides = _sides_that_need_one(start, claim)
    if not isinstance(strategies, list) or not all(isinstance(each, dict) for each in strategies):
        raise UnreadableError("its proof is not a list of strategies")
    if len(strategies) != len(sides):
        raise FalseProofError("a win or a loss needs one strategy, and a draw two")
    for side, moves in zip(sides, strategies, strict=True):
        if flaw := flaw_in(moves, start, side, must_win=claim["outcome"] != "draw"):
            raise FalseProofError(f"the strategy for {start.player_name(side)} {flaw}")
    return None
