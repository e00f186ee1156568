"""These functions draw a position and list its moves, in the terminal's colours."""

from collections.abc import Collection, Mapping
from textwrap import indent
from typing import Any

import click

from unbeatable.cli.terminal import faint, wrapped
from unbeatable.engine.contract import checked_view
from unbeatable.engine.game import Game, Player
from unbeatable.engine.view import Cell, View, cells_in_play, colour_of
from unbeatable.engine.words import printable
from unbeatable.trees.draw.text import large_board

_COLOURS: dict[int, str] = {Player.MAX: "cyan", Player.MIN: "magenta"}
_NAMED_COLOURS = {
    "red": 196,
    "orange": 208,
    "yellow": 178,
    "green": 34,
    "blue": 33,
    "purple": 135,
    "pink": 205,
    "brown": 130,
}
"""These are numbers in a terminal's palette. Black and white are left out, since either may be the
terminal's background."""

_SHOWN_PLIES = 60
_NO_BREAK = "\N{NO-BREAK SPACE}"


def painted_name(position: Game[Any], player: Player) -> str:
    """Return a player's name, in the colour of that player's marks."""
    colour = _colour(checked_view(position), player)
    return click.style(position.player_name(player), fg=colour, bold=True)


def _colour(view: View | None, owner: int) -> int | str | None:
    named = colour_of(view, owner) if view else None
    return _NAMED_COLOURS.get(named or "") or _COLOURS.get(owner)


def picture(
    position: Game[Any], labels: Mapping[str, str] | None = None, latest: Collection[int] = ()
) -> str:
    """Return the board as text for the terminal.

    `labels` maps the notation of a move to the text to show in that move's cell. The marks in the
    cells that `latest` lists are underlined.
    """
    view = checked_view(position)
    if view is None:
        return indent(str(position), "    ")
    texts = [_mark(view, cell, index in latest) for index, cell in enumerate(view.cells)]
    for index in cells_in_play(view):
        texts[index] = "*"
    for move, label in (labels or {}).items():
        texts[view.picks[move][-1]] = label
    board = large_board(view, texts, faint)
    return f"{board}\n    {printable(view.status)}" if view.status else board


def _mark(view: View, cell: Cell, latest: bool) -> str:
    if not cell.mark:
        return ""
    colour = _colour(view, cell.owner)
    if cell.decisive:
        return click.style(f"[{cell.mark}]", fg=colour, bold=True, reverse=True)
    return click.style(cell.mark, fg=colour, bold=True, underline=latest)


def join_moves(line: list[str], most: int) -> str:
    """Join up to `most` moves with spaces, or with semicolons if any move contains a space."""
    gap = "; " if any(len(move.split()) > 1 for move in line) else " "
    return gap.join(line[:most]) + (" ..." if len(line) > most else "")


def paragraph(heading: str, moves: list[str]) -> str:
    """Return a heading with the moves after it, wrapped so that no move is split across lines."""
    text = join_moves([move.replace(" ", _NO_BREAK) for move in moves], _SHOWN_PLIES)
    return heading + wrapped(text, " " * len(heading)).lstrip().replace(_NO_BREAK, " ")
