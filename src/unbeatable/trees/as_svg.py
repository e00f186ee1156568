"""A tree as one SVG document. Shape, weight and words carry all that colour does."""

from collections.abc import Iterator
from itertools import chain

from unbeatable.core.drawing import svg
from unbeatable.core.drawing.svg import GREY, INK, RULE, Drawing, path, stack, words
from unbeatable.trees.captions import LINES, Captions
from unbeatable.trees.cards import CHOSEN, Cards
from unbeatable.trees.layout import centres
from unbeatable.trees.node import Node
from unbeatable.trees.trace import Trace

_GAP, _DROP, _STUB = 10, 52, 13
_BAND, _BAND_MARGIN = "#f3f5f7", 9
_LONGEST_ROW = 12
"""A tree of one level with more moves than this is folded into rows."""
_NARROWEST, _WIDEST_PROSE = 600, 1000


def as_svg(trace: Trace, sentences: list[str]) -> str:
    captions = Captions(trace)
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
    def __init__(self, trace: Trace, captions: Captions) -> None:
        self._trace = trace
        maker = Cards(trace, captions)
        self._cards = {node: maker.of(node) for node in trace.nodes}
        self._labels = [_label(captions.level(level)) for level in trace.levels]
        self._left = max(label.width for label in self._labels) + 3 * _GAP
        self._folded = len(trace.levels) == 2 and len(trace.levels[1]) > _LONGEST_ROW
        self._places = dict(self._in_rows() if self._folded else self._in_levels())

    def _in_levels(self) -> Iterator[tuple[Node, tuple[float, float]]]:
        """Each node with the middle of its top edge."""
        widths = {node: card.width for node, card in self._cards.items()}
        middles, top = centres(self._trace.root, widths, _GAP), float(_BAND_MARGIN)
        for level in self._trace.levels:
            yield from ((node, (self._left + middles[node], top)) for node in level)
            top += max(self._cards[node].height for node in level) + _DROP

    def _in_rows(self) -> Iterator[tuple[Node, tuple[float, float]]]:
        root, moves = self._trace.root, self._trace.levels[1]
        rows = -(-len(moves) // max(_LONGEST_ROW, round(len(moves) ** 0.5)))
        per_row = -(-len(moves) // rows)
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
        colour = CHOSEN if chosen else INK if node.rises else GREY if node.finding else RULE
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
