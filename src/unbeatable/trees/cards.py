"""One node of a tree as SVG: its id and move, a small board, and its value."""

from functools import lru_cache

from unbeatable.core.drawing import svg
from unbeatable.core.drawing.board import small_board
from unbeatable.core.drawing.svg import GREY, INK, PAPER, RULE, Drawing, row, stack, tag, words
from unbeatable.core.game import Game, Player
from unbeatable.core.view import View
from unbeatable.trees.captions import Captions
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Trace

CHOSEN = "#1a7f37"

_PADDING = 6
_NOTHING = Drawing(0, 0)


class Cards:
    def __init__(self, trace: Trace, captions: Captions) -> None:
        self._trace, self._captions = trace, captions
        self._view = lru_cache(maxsize=64)(_view_of)

    def of(self, node: Node) -> Drawing:
        return self._framed(node, self._content(node))

    def _content(self, node: Node) -> Drawing:
        captions = self._captions
        heading = [words(node.id, 11, GREY), words(captions.move(node), 12, bold=True)]
        value, at, end = _typeset(captions.value(node)).partition("@")
        notes = [*map(_typeset, captions.window(node)), captions.status(node)]
        parts = [
            row(heading, 5),
            self._board(node),
            row([_marker(node), words(value, 16, bold=True), words(at + end, 10.5, GREY)], 2),
            stack(words(note, 11, GREY) for note in notes if note),
        ]
        return stack([part for part in parts if part.width], 3)

    def _board(self, node: Node) -> Drawing:
        if not (view := self._view(node.position)):
            return svg.typewritten(self._captions.board(node), 11)
        before = self._view(node.parent.position) if node.parent else None
        pairs = enumerate(zip(before.cells if before else (), view.cells, strict=False))
        return small_board(
            view, [at for at, (old, new) in pairs if new.owner not in (0, old.owner)]
        )

    def _framed(self, node: Node, content: Drawing) -> Drawing:
        width, height = content.width + 2 * _PADDING, content.height + 2 * _PADDING
        chosen = node in self._trace.chosen
        frame = tag(
            "rect",
            width=width,
            height=height,
            rx=7,
            fill=PAPER if node.finding else "none",
            stroke=CHOSEN if chosen else GREY if node.finding else RULE,
            stroke_width=3 if chosen else 1,
            stroke_dasharray=None if node.finding else "4 3",
        )
        inside = content.at(_PADDING, _PADDING)
        inside = inside if node.finding else tag("g", inside, opacity=0.7)
        return Drawing(width, height, tag("g", frame + inside, data_node=node.id))


def _view_of(position: Game[object]) -> View | None:
    return position.view()


def _marker(node: Node) -> Drawing:
    """The textbook's triangles: upwards for MAX, and downwards for MIN."""
    if node.outcome is not None:
        return _NOTHING
    base, tip = (10, 0) if node.role == Player.MAX else (0, 10)
    fill = INK if node.role == Player.MAX else PAPER
    shape = svg.path("M", 0.5, base, "H", 11.5, "L", 6, tip, "z", fill=fill, stroke=INK)
    return Drawing(12, 10, shape)


def _typeset(text: str) -> str:
    return text.replace("-", "−").replace("→", " → ")
