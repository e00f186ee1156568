"""These functions draw the pictures that a Jupyter notebook shows for a position and a result."""

from typing import Any

from unbeatable.engine.contract import checked_view
from unbeatable.engine.game import Game
from unbeatable.engine.result import Outcome, Result, best_move_of, legend, tag_of
from unbeatable.engine.view import has_room_for_labels
from unbeatable.engine.words import listed
from unbeatable.trees.draw.board import captioned_board


def position_svg(position: Game[Any]) -> str:
    """Draw a position, with a caption that says whose turn it is."""
    turn = f"{position.player_name(position.turn)} to move"
    caption = turn if position.outcome() is None else "Game over"
    return captioned_board(checked_view(position), str(position), [caption])


def result_svg(result: Result[Any]) -> str:
    """Draw a result's position, with the best move tinted and the value of each proved move."""
    position, view = result.position, checked_view(result.position)
    if not result.line:
        return captioned_board(view, str(position), [str(result)])
    mover = position.player_name(position.turn)
    captions = [f"{mover} to move. {result} {best_move_of(result)}"]
    proved = [each for each in result.moves or () if each.outcome is not Outcome.UNKNOWN]
    labels = {}
    if view and has_room_for_labels(view):
        labels = {view.picks[position.notation(each.move)][0]: tag_of(each) for each in proved}
    elif proved:
        captions.append(listed([f"{position.label(m.move)}: {tag_of(m)}" for m in proved]))
    if proved:
        captions.append(legend(mover, proved))
    tinted = view.picks[position.notation(result.line[0])] if view else ()
    return captioned_board(view, str(position), captions, tinted, labels)
