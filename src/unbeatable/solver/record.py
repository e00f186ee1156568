"""A result as plain data, in the game's own notation."""

from typing import Any

from unbeatable.core.game import Move
from unbeatable.core.result import Result
from unbeatable.core.rules import written


def written_line(result: Result[Move], for_people: bool = False) -> list[str]:
    position, names = result.position, []
    for move in result.line:
        names.append(position.label(move) if for_people else position.notation(move))
        position = position.play(move)
    return names


def as_record(result: Result[Move]) -> dict[str, Any]:
    """The fields of `unbeatable solve --json`."""
    position, line = result.position, written_line(result)
    record: dict[str, Any] = {
        "game": position.game_name,
        "position": written(position),
        "to_move": position.player_name(position.turn),
        "outcome": result.outcome.value,
        "winner": result.winner and position.player_name(result.winner),
        "plies": result.plies,
        "score": result.score and round(result.score, 4),
        "exact": result.exact,
        "best": line[0] if line else None,
        "line": line,
    }
    if result.moves is not None:
        record["moves"] = [
            {"move": position.notation(m.move), "outcome": m.outcome.value, "plies": m.plies}
            | ({} if m.score is None else {"score": m.score})
            for m in result.moves
        ]
    limits = {"depth": result.depth, "stopped_by": result.stopped_by}
    return record | limits | {"nodes": result.nodes, "seconds": round(result.seconds, 6)}
