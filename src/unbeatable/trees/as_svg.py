"""A tree as one SVG document. Shape, weight and words carry all that colour does."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from unbeatable.core.game import Game, Player
from unbeatable.draw import svg
from unbeatable.draw.board import small_board
from unbeatable.draw.svg import GREY, INK, PAPER, RULE, Drawing, path, row, stack, tag, words
from unbeatable.draw.view import View
from unbeatable.trees.captions import LINES, Captions, captions_of
from unbeatable.trees.layout import centres
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Trace

_GAP, _DROP, _STUB = 10, 52, 13
_BAND, _BAND_MARGIN = "#f3f5f7", 9
_LONGEST_ROW = 12
"""A tree of one level with more moves than this is folded into rows."""
_NARROWEST, _WIDEST_PROSE = 600, 1000

_CHOSEN = "#1a7f37"

_PADDING = 6
_NOTHING = Drawing(0, 0)


def as_svg(trace: Trace, sentences: list[str]) -> str:
    captions = captions_of(trace)
    tree = _Picture(trace, captions).drawing()
    width = min(tree.width, _WIDEST_PROSE)
    signs = f"{LINES} MAX moves at ▲, and MIN at ▽."
    legend = " ".join([*captions.legend(), signs if trace.root.children else ""])
    parts = [
        words(captions.title, 16, bold=True, anchor="start"),
        tree,
        stack([svg.paragraph(each, 14, width) for each in sentences], 3, centred=False),
        svg.paragraph(legend, 12, width, GREY),
    ]
    return svg.document(stack(parts, 12, centred=False), captions.title, " ".join(sentences))


class _Picture:
    """Places a tree's nodes, and draws its levels and its edges."""

    def __init__(self, trace: Trace, captions: Captions) -> None:
        self._trace = trace
        maker = _Cards(trace, captions)
        self._cards = {node: maker.of(node) for node in trace.nodes}
        self._labels = [_label(captions.level(level)) for level in trace.levels]
        self._left = max(label.width for label in self._labels) + 3 * _GAP
        self._folded = len(trace.levels) == 2 and len(trace.levels[1]) > _LONGEST_ROW
        self._places = dict(self._in_rows() if self._folded else self._in_levels())

    def _in_levels(self) -> Iterator[tuple[Node, tuple[float, float]]]:
        """Each node with the middle of its top edge, in the usual layout of a tree."""
        widths = {node: card.width for node, card in self._cards.items()}
        middles, top = centres(self._trace.root, widths, _GAP), float(_BAND_MARGIN)
        for level in self._trace.levels:
            yield from ((node, (self._left + middles[node], top)) for node in level)
            top += max(self._cards[node].height for node in level) + _DROP

    def _in_rows(self) -> Iterator[tuple[Node, tuple[float, float]]]:
        """The same for a tree of one wide level, whose moves are folded into rows."""
        root, moves = self._trace.root, self._trace.levels[1]
        rows = math.ceil(len(moves) / max(_LONGEST_ROW, round(math.sqrt(len(moves)))))
        per_row = math.ceil(len(moves) / rows)
        width = max(self._cards[node].width for node in moves) + _GAP
        height = max(self._cards[node].height for node in moves) + 2 * _STUB + _GAP
        middle = max(per_row * width, self._cards[root].width) / 2
        yield root, (self._left + middle, _BAND_MARGIN)
        top = _BAND_MARGIN + self._cards[root].height + _DROP
        for at, node in enumerate(moves):
            row, col = divmod(at, per_row)
            yield node, (self._left + (col + 0.5) * width, top + row * height)

    def _foot(self, node: Node) -> float:
        return self._places[node][1] + self._cards[node].height

    def drawing(self) -> Drawing:
        trace, cards, places = self._trace, self._cards, self._places
        width = max(places[node][0] + cards[node].width / 2 for node in cards) + _GAP
        spare, width = max(0, _NARROWEST - width), max(width, _NARROWEST)
        parts = []
        for level, label in zip(trace.levels, self._labels, strict=True):
            top, foot = places[level[0]][1], max(map(self._foot, level))
            y, height = top - _BAND_MARGIN, foot - top + 2 * _BAND_MARGIN
            parts.append(svg.tag("rect", y=y, width=width, height=height, rx=8, fill=_BAND))
            parts.append(label.at(_GAP, top + (cards[level[0]].height - label.height) / 2))
        # The lines that matter most are drawn last, on top of the others.
        edges = sorted(trace.nodes[1:], key=lambda n: (n in trace.chosen, n.rises, bool(n.finding)))
        boxes = (card.at(places[n][0] - card.width / 2, places[n][1]) for n, card in cards.items())
        tree = Drawing(width - spare, foot, "\n".join(chain(map(self._edge, edges), boxes)))
        return Drawing(width, foot + _BAND_MARGIN, "\n".join([*parts, tree.at(spare / 2, 0)]))

    def _edge(self, node: Node) -> str:
        assert node.parent
        (x, y), (above, _) = self._places[node], self._places[node.parent]
        start, bend = self._foot(node.parent), y - _STUB
        route: tuple[str | float, ...]
        if not self._folded:
            turn = y - _DROP + _BAND_MARGIN / 2
            route = "M", above, start, "V", turn, "L", x, bend, "V", y
        else:
            first = start + _DROP - _STUB - 5
            route = "M", above, start, "V", first
            if y > start + _DROP + 1:
                route += "H", self._left - _GAP, "V", bend - 5
            route += "H", x, "V", y
        chosen = node in self._trace.chosen
        colour = _CHOSEN if chosen else INK if node.rises else GREY if node.finding else RULE
        line = path(
            *route,
            stroke=colour,
            stroke_width=3.5 if chosen else 1.4 if node.rises else 1,
            stroke_linejoin="round",
            stroke_dasharray=None if node.finding else "4 4",
        )
        if not node.rises:
            return line
        half = 7 if chosen else 4.5
        return line + path("M", x, bend - 1, "l", half, 10, "h", -2 * half, "z", fill=colour)


def _label(lines: list[str]) -> Drawing:
    return stack(words(text, 12 if at else 14, bold=not at) for at, text in enumerate(lines))


class _Cards:
    """Draws each node as a card: its id and move, a small board, and its value."""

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
            stroke=_CHOSEN if chosen else GREY if node.finding else RULE,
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
