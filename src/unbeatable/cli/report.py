"""A result as text for people."""

from typing import Any

import click

from unbeatable.cli.picture import faint, painted_name, picture
from unbeatable.cli.terminal import wrapped
from unbeatable.core.result import MoveResult, Outcome, Result
from unbeatable.solver.record import written_line

_TAGS = {
    Outcome.WIN: ("W", "green", "W win"),
    Outcome.DRAW: ("D", "yellow", "D draw"),
    Outcome.LOSS: ("L", "red", "L loss"),
    Outcome.UNKNOWN: ("?", None, "? not proved"),
}


def one_line_report(result: Result[Any]) -> str:
    position, line = result.position, written_line(result)
    turn = f"{position.player_name(position.turn)} to move. " if line else ""
    return f"{position.game_name}\t{position}\t{turn}{result} {_best_move(result, line)}".rstrip()


def full_report(result: Result[Any]) -> str:
    position, line = result.position, written_line(result)
    moves = result.moves or ()
    any_proved = any(each.outcome is not Outcome.UNKNOWN for each in moves)
    labels = {position.notation(each.move): _tag(each) for each in moves if any_proved}
    parts = [f"Position {position} in {position.game_name}", "", picture(position, labels)]
    if line:
        parts.append(f"    {painted_name(position, position.turn)} to move")
    parts += ["", f"{click.style(str(result), bold=True)} {_best_move(result, line)}".rstrip()]
    if len(line) > 1:
        parts.append(wrapped("Line: " + " ".join(line)))
    if not result.exact:
        mover = position.player_name(position.turn)
        parts.append(f"Estimate for {mover}: {result.score:+.2f} (a guess; +1 is a win).")
    if any_proved:
        parts.append(faint(_legend(result, moves)))
    nodes = "1 node" if result.nodes == 1 else f"{result.nodes:,} nodes"
    parts.append(faint(f"Searched {nodes} in {result.seconds:.3f} s."))
    return "\n".join(parts)


def _best_move(result: Result[Any], line: list[str]) -> str:
    if not line:
        return ""
    return f"Best move{'' if result.exact else ' so far'}: {line[0]}."


def _tag(move: MoveResult[Any]) -> str:
    letter, colour, _ = _TAGS[move.outcome]
    return click.style(f"{letter}{move.plies or ''}", fg=colour)


def _legend(result: Result[Any], moves: tuple[MoveResult[Any], ...]) -> str:
    seen = {move.outcome for move in moves}
    meanings = ", ".join(meaning for outcome, (*_, meaning) in _TAGS.items() if outcome in seen)
    legend = f"Each move for {result.position.player_name(result.position.turn)}: {meanings}."
    if any(move.plies for move in moves):
        legend += " A number counts the plies to the end."
    if Outcome.UNKNOWN in seen:
        legend += "\nWith --all and no --time, every move is searched to the end."
    return legend
