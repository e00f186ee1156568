"""This module replays the search of a tree, a step at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from unbeatable.engine.game import Player
from unbeatable.trees.captions import captions_of
from unbeatable.trees.node import Node, Worth
from unbeatable.trees.trace import Trace


class Step(NamedTuple):
    """A `Step` describes one moment of a search, as the web page shows it."""

    node: str
    """This is the id of the node that the search is at."""
    text: str
    value: str
    """This is the node's value so far, or is empty until the node has one."""
    window: tuple[str, ...]
    """These are the current alpha and beta, if the search uses them."""
    done: bool
    """This is true if the search leaves the node with this step."""
    skipped: tuple[str, ...] = ()
    """These are the ids of the children that a cutoff skips at this step."""


def steps(trace: Trace) -> list[Step]:
    """Return the steps of a tree's search, in the order in which they happened."""
    return list(_Replay(trace).through(trace.root))


class _Replay:
    """A `_Replay` walks a searched tree in the search's order, and describes each step."""

    def __init__(self, trace: Trace) -> None:
        self._captions = captions_of(trace)
        self._trace = trace

    def through(self, node: Node) -> Iterator[Step]:
        """Yield the steps from the search's arrival at a node until it leaves that node."""
        captions = self._captions
        window = [captions.limit(node, 0, side) for side in (0, 1) if self._trace.method.prune]
        arrival = f"After {self._way_to(node)}" if node.parent else "At the root"
        if node.parent and self._trace.is_numbers:
            arrival = f"At {captions.called(node)}"
        if not node.children:
            yield Step(node.id, f"{arrival}, {self._ending(node)}", captions.value(node), (), True)
            return
        if node.throws:
            yield Step(node.id, f"{arrival}, chance decides.", "", (), False)
            for child in node.in_order:
                yield from self.through(child)
            text = f"The average is {captions.average(node)}. {self._value_sentence(node)}"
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
        for child in filter(lambda child: child.finding, node.in_order):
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
        """Return the moves from the root to a node, as a phrase such as `a1, then b2`."""
        above = node.parent
        way = f"{self._way_to(above)}, then " if above and above.parent else ""
        return way + self._captions.move(node)

    def _ending(self, node: Node) -> str:
        """Return a clause that says why the search stops at a leaf, and gives its value."""
        value = self._captions.value(node)
        if self._trace.is_numbers:
            return f"the leaf has the value {value}."
        if node.outcome is not None:
            return f"the game is over ({self._captions.status(node)}), so the value is {value}."
        why = "the position repeats" if node.repeats else "the tree is closed"
        what = "the value" if node.found.proved else "an estimate"
        return f"{why}, so the solver gives {what}: {value}."

    def _leaving(self, node: Node, window: tuple[str, ...]) -> Step:
        """Return the step with which the search leaves a node at which a player moves."""
        captions, best = self._captions, node.found.best
        assert best
        unseen = [child for child in node.children if not child.finding]
        if unseen:
            rest = f"{len(unseen)} moves are" if unseen[1:] else f"{captions.called(unseen[0])} is"
            rival = captions.name(node.role.other)
            method = self._trace.method
            choice = "a better choice" if method.strict_cuts else "as good a choice"
            text = f"{method.cut_test}: {rival} has {choice} elsewhere, so {rest} skipped."
        else:
            name = captions.name(node.role)
            text = f"Every move is tried, and {name} takes {captions.called(best)}."
        skipped = tuple(child.id for child in unseen)
        return Step(
            node.id,
            f"{text} {self._value_sentence(node)}",
            captions.value(node),
            window,
            True,
            skipped,
        )

    def _value_sentence(self, node: Node) -> str:
        """Return a sentence to say that a node's value goes to its parent, or is the answer."""
        work = f"{len(self._trace.visited):,} of the {len(self._trace.nodes):,} nodes"
        fate = "goes up" if node.parent else f"is the answer, from {work}"
        return f"The value {self._captions.value(node)} {fate}."


def _beats(parent: Node, new: Worth, old: Worth) -> bool:
    """Say whether the player who moves at `parent` prefers the value `new` to `old`."""
    return new > old if parent.role == Player.MAX else new < old
