"""The search of a tree as it happened, a step at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from unbeatable.engine.game import Player
from unbeatable.trees.captions import captions_of
from unbeatable.trees.node import Node, Worth
from unbeatable.trees.trace import Trace


class Step(NamedTuple):
    """One moment of the search, as the page shows it."""

    node: str
    """The id of the node where the search is."""
    text: str
    value: str
    """The node's value so far; empty until it has one."""
    window: tuple[str, ...]
    """Alpha and beta so far, if the search has them."""
    done: bool
    """Whether the search leaves the node with this step."""
    skipped: tuple[str, ...] = ()


def steps(trace: Trace) -> list[Step]:
    return list(_Replay(trace).through(trace.root))


class _Replay:
    """Goes through a searched tree in the search's order, and says what happens at each node."""

    def __init__(self, trace: Trace) -> None:
        self._captions = captions_of(trace)
        self._trace = trace

    def through(self, node: Node) -> Iterator[Step]:
        captions = self._captions
        window = [captions.limit(node, 0, side) for side in (0, 1) if self._trace.pruning]
        arrival = f"After {self._way_to(node)}" if node.parent else "At the root"
        if node.parent and self._trace.is_numbers:
            arrival = f"At {captions.called(node)}"
        if not node.children:
            yield Step(node.id, f"{arrival}, {self._ending(node)}", captions.value(node), (), True)
            return
        if node.throws:
            yield Step(node.id, f"{arrival}, chance decides.", "", (), False)
            for child in node.children:
                yield from self.through(child)
            text = f"The average is {captions.average(node)}. {self._fate(node)}"
            yield Step(node.id, text, captions.value(node), (), True)
            return

        side, name = int(captions.role(node) == Player.MIN.name), captions.name(node.role)
        aim = f"{name} is to move, and wants the {'lowest' if side else 'highest'} value"
        given = " It starts with α = {} and β = {}.".format(*window) if window else ""
        if window and not node.parent:
            sure = [captions.name(role) for role in Player][:: -1 if captions.is_flipped else 1]
            given += " These are the values that {} and {} are already sure of.".format(*sure)
        yield Step(node.id, f"{arrival}, {aim}.{given}", "", tuple(window), False)

        best: Node | None = None
        for child in filter(lambda child: child.finding, node.children):
            yield from self.through(child)
            text = f"{captions.move(child) or f'Node {child.id}'} gives {captions.value(child)}"
            if best and not _beats(node, child.found.worth, best.found.worth):
                text += f", which is no better for {name} than {captions.called(best)}."
            else:
                best, text = child, f"{text}, the best so far for {name}."
                own = int(node.role == Player.MIN)
                if window and _beats(node, child.found.worth, node.found.windows[0][own]):
                    window[side] = captions.plain(child.found)
                    text += f" Now {'αβ'[side]} = {window[side]}."
            yield Step(node.id, text, captions.plain(best.found), tuple(window), False)
        yield self._leaving(node, tuple(window))

    def _way_to(self, node: Node) -> str:
        above = node.parent
        way = f"{self._way_to(above)}, then " if above and above.parent else ""
        return way + self._captions.move(node)

    def _ending(self, node: Node) -> str:
        value = self._captions.value(node)
        if self._trace.is_numbers:
            return f"the leaf has the value {value}."
        if node.outcome is not None:
            return f"the game is over ({self._captions.status(node)}), so the value is {value}."
        why = "the position repeats" if node.repeats else "the tree is closed"
        what = "the value" if node.found.proved else "an estimate"
        return f"{why}, so the solver gives {what}: {value}."

    def _leaving(self, node: Node, window: tuple[str, ...]) -> Step:
        captions, best = self._captions, node.found.best
        assert best
        unseen = [child for child in node.children if not child.finding]
        if unseen:
            rest = f"{len(unseen)} moves are" if unseen[1:] else f"{captions.called(unseen[0])} is"
            rival = captions.name(node.role.other)
            text = f"α ≥ β: {rival} has as good a choice elsewhere, so {rest} skipped."
        else:
            name = captions.name(node.role)
            text = f"Every move is tried, and {name} takes {captions.called(best)}."
        skipped = tuple(child.id for child in unseen)
        return Step(
            node.id, f"{text} {self._fate(node)}", captions.value(node), window, True, skipped
        )

    def _fate(self, node: Node) -> str:
        work = f"{len(self._trace.visited):,} of the {len(self._trace.nodes):,} nodes"
        fate = "goes up" if node.parent else f"is the answer, from {work}"
        return f"The value {self._captions.value(node)} {fate}."


def _beats(parent: Node, new: Worth, old: Worth) -> bool:
    return new > old if parent.role == Player.MAX else new < old
