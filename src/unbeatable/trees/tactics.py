"""Names what a move does, in any game: it wins, blocks, forks or threatens."""

from dataclasses import replace
from typing import Any

from unbeatable.core.game import Game, Player
from unbeatable.core.rules import winning_moves
from unbeatable.trees.node import Node


def _threats(position: Game[Any]) -> dict[str, Any]:
    """The moves, by label, with which the side that is not to move would win if it were."""
    try:
        passed = replace(position, turn=Player(-position.turn))
        return {passed.label(move): move for move in winning_moves(passed)}
    except Exception:  # No game need make sense of a position that play cannot reach.
        return {}


def _comes_true(threat: Any, position: Game[Any], side: int) -> bool:
    if position.turn != side or position.outcome() is not None or threat not in position.moves():
        return False
    return (position.play(threat).outcome() or 0) * side > 0


def blocked(chosen: Node) -> list[str]:
    """The wins that the other side had next, and has no longer. Some other move allows each."""
    assert chosen.parent
    before, after = chosen.parent.position, chosen.position
    threats = _threats(before)
    goes_on = chosen.outcome is None and after.turn != before.turn
    if not (threats and goes_on) or winning_moves(after):
        return []
    others = [node.position for node in chosen.parent.children]
    return [
        label
        for label, threat in threats.items()
        if any(_comes_true(threat, other, -before.turn) for other in others)
    ]


def threats_after(before: Game[Any], after: Game[Any]) -> list[str]:
    """The wins that the player who made a move has next. Some reply allows each."""
    side = before.turn
    if after.turn == side or after.outcome() is not None:
        return []
    return [
        label
        for label, threat in _threats(after).items()
        if any(_comes_true(threat, after.play(reply), side) for reply in after.moves())
    ]
