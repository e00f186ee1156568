"""The pictures with which a position and a result show themselves in a notebook."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from unbeatable.core.drawing import svg
from unbeatable.core.drawing.board import labelled_board
from unbeatable.core.drawing.lettering import block
from unbeatable.core.game import Game
from unbeatable.core.outcome import Outcome
from unbeatable.core.result import Result
from unbeatable.core.verdict import best_move_of, legend, tag_of
from unbeatable.core.view import View, has_room_for_labels
from unbeatable.core.words import listed


def position_picture(position: Game[Any]) -> str:
    turn = f"{position.player_name(position.turn)} to move"
    caption = turn if position.outcome() is None else "Game over"
    return _plate(position.view(), str(position), [caption])


def result_picture(result: Result[Any]) -> str:
    """The best move is tinted, and each move has its value."""
    position, view = result.position, result.position.view()
    if not result.line:
        return _plate(view, str(position), [str(result)])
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
    return _plate(view, str(position), captions, tinted, labels)


def _plate(
    view: View | None,
    text: str,
    captions: Sequence[str],
    tinted: Collection[int] = (),
    labels: Mapping[int, str] | None = None,
) -> str:
    """A whole document: the board with its coordinates, or else the text, over a few captions."""
    if view is None:
        picture = svg.typewritten(block(text), 14)
    else:
        picture = labelled_board(view, tinted, labels)
        picture = picture.scaled(max(1.2, min(2.4, 320 / picture.width)))
    lines = [svg.paragraph(caption, 14, max(picture.width, 420)) for caption in captions]
    return svg.document(svg.stack([picture, *lines], 6, centred=False), text, " ".join(captions))
