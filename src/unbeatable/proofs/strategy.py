"""A strategy gives one side a move for every position it can meet, and is stored as JSON."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from unbeatable.engine.budget import LimitError, SearchLimits
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, write_position
from unbeatable.engine.proof import Proof
from unbeatable.engine.result import SIGNS, outcome_of
from unbeatable.engine.search.bounds import Bounds, Goal
from unbeatable.engine.solver import Solver, prove
from unbeatable.system.files import MAX_FILE_BYTES

VERSION = 1
"""A strategy file states this as the version of its format."""

MOST_POSITIONS = 100_000
"""A strategy may give a move for at most this many positions."""

_FORMAT = "unbeatable strategy"


class Strategy(NamedTuple):
    """A strategy is a table of one side's moves from a starting position, all written as text."""

    game: str
    start: str
    side: str
    outcome: str
    """The strategy gets `side` at least this outcome, whatever the other side does."""
    moves: dict[str, str]
    """This maps the text of each position to the notation of the move to make there."""

    def as_json(self) -> str:
        return json.dumps({"format": _FORMAT, "version": VERSION} | self._asdict(), indent=1) + "\n"


def read_strategy(path: Path) -> Strategy:
    """Read a strategy from a JSON file, or raise `InputError` if the file does not hold one."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
        raise InputError(f"{path} is not a strategy; `solve --strategy` writes one")
    if fields.get("version") != VERSION:
        raise InputError(f"{path} is a strategy of a later format; upgrade Unbeatable")
    *texts, moves = map(fields.get, Strategy._fields)
    if not isinstance(moves, dict) or not all(
        isinstance(t, str) for t in (*texts, *moves.values())
    ):
        raise InputError(f"{path} needs {', '.join(Strategy._fields)}, with each move as text")
    return Strategy(*map(fields.__getitem__, Strategy._fields))


def find_strategy(
    solver: Solver, start: Game[Any], side: Player | None, time: float | None
) -> Strategy:
    """Find a best move for one side in each position that the other side can bring about.

    With no `side`, the strategy is the winner's, or in a draw that of the side to move.
    """
    try:
        return prove(solver, start, SearchLimits(time), lambda proof: _strategy_from(proof, side))
    except LimitError as error:
        raise InputError(f"no whole strategy was found within the {error.limit} limit") from None


def _strategy_from(proof: Proof[Any], side: Player | None) -> Strategy:
    """Follow one best move for `side`, and every move for the other side, to the game's ends."""
    start, prover, budget, moves = proof.position, proof.prover, proof.budget, {}
    prover.settle([proof.bounds], Goal.OUTCOME, budget)
    sign = SIGNS[proof.bounds.value.outcome] * start.turn
    side = side or Player(sign or start.turn)
    pending, seen = [start], {start}
    for position in pending:
        legal = list(position.moves()) if position.outcome() is None else []
        if legal and position.turn == side:
            prover.settle([best := Bounds(position, prover.max_score)], Goal.RANK, budget)
            moves[write_position(position)] = position.notation(best.move)
            legal = [best.move]
        pending += [child for child in map(position.play, legal) if child not in seen]
        seen.update(pending[-len(legal) - 1 :])
        if len(moves) > MOST_POSITIONS or len(seen) > 10 * MOST_POSITIONS:
            raise InputError(f"a strategy may have up to {MOST_POSITIONS:,} positions")
    names = start.game_name, write_position(start), start.player_name(side)
    return Strategy(*names, outcome_of(sign * side).value, moves)
