"""A result as text for people."""

from collections.abc import Sequence
from typing import Any

import click

from unbeatable.cli.picture import painted_name, picture
from unbeatable.cli.terminal import faint, wrapped
from unbeatable.core.estimator import plies_to_end
from unbeatable.core.outcome import Outcome, merit
from unbeatable.core.result import MoveResult, Result
from unbeatable.core.verdict import best_move_of, legend, name_of, tag_of
from unbeatable.core.view import has_room_for_labels
from unbeatable.core.words import counted, extent, in_plies
from unbeatable.solver.record import written_line

_COLOURS = {Outcome.WIN: "green", Outcome.DRAW: "yellow", Outcome.LOSS: "red"}
_SHOWN_PLIES = 60
_SHOWN_ON_THE_WAY = 10
_NO_BREAK = "\N{NO-BREAK SPACE}"


def one_line_report(result: Result[Any]) -> str:
    position, line = result.position, written_line(result, for_people=True)
    name = "/".join(str(position).splitlines())
    turn = f"{position.player_name(position.turn)} to move. " if line else ""
    verdict = f"{turn}{result} {best_move_of(result)} {_estimate(result)}"
    return f"{position.game_name}\t{name}\t{verdict}".rstrip()


def depth_report(result: Result[Any]) -> str:
    score = result.score or 0
    end = plies_to_end(score)
    shown = f"{score:+.2f}" if end is None else f"{'W' if score > 0 else 'L'}{end}?"
    line = _shortened(written_line(result, for_people=True), _SHOWN_ON_THE_WAY)
    return faint(f"depth {result.depth:>2}  score {shown:>6}  {result.seconds:5.2f} s  {line}")


def full_report(result: Result[Any]) -> str:
    position, line = result.position, written_line(result, for_people=True)
    moves = result.moves or ()
    if all(each.outcome is Outcome.UNKNOWN for each in moves):
        moves = ()
    on_the_board = has_room_for_labels(position.view())
    labels = {position.notation(each.move): _tag(each) for each in moves if on_the_board}

    drawn = "\n" in str(position)
    parts = [f"Position {'' if drawn else f'{position} '}in {position.game_name}"]
    if drawn or position.view():
        parts += ["", picture(position, labels)]
    if line:
        parts.append(f"    {painted_name(position, position.turn)} to move")
    parts += ["", f"{click.style(str(result), bold=True)} {best_move_of(result)}".rstrip()]
    if len(line) > 1:
        parts.append(paragraph("Line: ", line))
    if not result.exact:
        parts.append(_estimate(result))
    if moves:
        parts += [faint(_legend(result, moves))] if on_the_board else _listed(result, moves)
    nodes = counted(result.nodes, "node")
    parts.append(faint(f"Searched {nodes} in {result.seconds:.3f} s."))
    return "\n".join(parts)


def _shortened(line: list[str], plies: int) -> str:
    gap = "; " if any(len(move.split()) > 1 for move in line) else " "
    return gap.join(line[:plies]) + (" ..." if len(line) > plies else "")


def paragraph(heading: str, moves: list[str]) -> str:
    """The moves beside a heading, wrapped only between one move and the next."""
    text = _shortened([move.replace(" ", _NO_BREAK) for move in moves], _SHOWN_PLIES)
    return heading + wrapped(text, " " * len(heading)).lstrip().replace(_NO_BREAK, " ")


def _estimate(result: Result[Any]) -> str:
    if result.exact or result.score is None:
        return ""
    guess = f"{result.score:+.2f}"
    if end := plies_to_end(result.score):
        guess = f"a {'win' if result.score > 0 else 'loss'} in {in_plies(end)}"
    mover = result.position.player_name(result.position.turn)
    return f"Estimate for {mover} at depth {result.depth}: {guess} (not proved)."


def _tag(move: MoveResult[Any]) -> str:
    return click.style(tag_of(move), fg=_COLOURS.get(move.outcome))


def _legend(result: Result[Any], moves: Sequence[MoveResult[Any]]) -> str:
    text = legend(result.position.player_name(result.position.turn), moves)
    if any(move.outcome is Outcome.UNKNOWN for move in moves):
        text += "\nWith --all and no limit, every move is searched to the end."
    return text


def _listed(result: Result[Any], moves: Sequence[MoveResult[Any]]) -> list[str]:
    """The moves, best first, with those of one value on one line."""
    position = result.position
    groups: dict[str, list[str]] = {}
    for move in sorted(moves, key=lambda each: -merit(each.outcome, each.plies, each.score)):
        value = name_of(move.outcome) + extent(move.score, move.plies)
        groups.setdefault(value, []).append(position.label(move.move))
    width = max(map(len, groups))
    lines = [f"Each move for {position.player_name(position.turn)}:"]
    return lines + [paragraph(f"  {value:<{width}}  ", names) for value, names in groups.items()]
