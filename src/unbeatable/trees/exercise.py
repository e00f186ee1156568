"""This module makes up a tree of numbers, and turns its search into questions for a learner."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod
from random import Random
from typing import Literal, NamedTuple

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player
from unbeatable.engine.words import listed
from unbeatable.trees.captions import Captions, captions_of, written
from unbeatable.trees.explain import trace_numbers
from unbeatable.trees.graph import TOO_BIG
from unbeatable.trees.grow import MAX_NODES
from unbeatable.trees.node import Node
from unbeatable.trees.steps import Step
from unbeatable.trees.trace import Method, Trace

RANDOM = "random"
"""This word, in place of a tree, asks for a new exercise."""

_USUAL_BRANCHING = 3, 2, 2

_MOST_LEAVES_ON_PAPER = 100
"""Up to this size, every seed skips about as many leaves, so that students get equal tasks."""


def random_tree(
    seed: int, branching: Sequence[int] | None, root: Player | None, from_right: bool
) -> tuple[list[int], list[int]]:
    """Return leaves that all differ, and their branching, such that alpha-beta makes a cut.

    A branching of one number is for three levels. Python keeps `random()` the same for a seed in
    every version, as it does not keep `sample`, so a key can be made years after its question.
    """
    widths = [*(branching or _USUAL_BRANCHING)] * (3 if branching and len(branching) == 1 else 1)
    if (count := prod(widths)) >= MAX_NODES:
        raise InputError(TOO_BIG)
    if prod(widths[::2]) == 1 or prod(widths[1::2]) == 1:
        raise InputError(
            "no tree with that branching has a cut; each player needs a choice, as in 3,2"
        )

    def draws(random: Random) -> Iterator[tuple[int, list[int]]]:
        """Yield the leaves of trees that have a cut, each after the number that are skipped."""
        while True:
            leaves = sorted(range(1, max(20, 2 * count) + 1), key=lambda _: random.random())[:count]
            trace = trace_numbers(leaves, widths, root, Method(prune=True, from_right=from_right))
            if skipped := sum(not (node.children or node.finding) for node in trace.nodes):
                yield skipped, leaves

    if count > _MOST_LEAVES_ON_PAPER:
        return next(draws(Random(seed)))[1], widths
    # Every seed aims at the third highest of 15 fixed draws, which is common but has several cuts.
    usual = sorted(skipped for skipped, _ in islice(draws(Random(0)), 15))[12]
    alike = (
        leaves for skipped, leaves in draws(Random(seed)) if abs(skipped - usual) <= count // 20
    )
    return next(alike), widths


class Question(NamedTuple):
    """A `Question` asks for a node's value, or whether its remaining children can be skipped."""

    kind: Literal["value", "cut"]
    node: str
    after: int
    """This many steps of the search come before the question."""
    text: str
    answers: tuple[str, ...]
    """These are the right answers. Each is a number, `yes` or `no`."""
    hint: str
    reason: str


def questions(trace: Trace, steps: Sequence[Step]) -> Iterator[Question]:
    """Yield the questions about a search, in the order of its steps."""
    captions, nodes = captions_of(trace), {node.id: node for node in trace.nodes}
    for at, step in enumerate(steps):
        node, before = nodes[step.node], steps[at - 1]
        follows_a_sibling = node.parent and before.node == node.parent.id and before.value
        if trace.method.prune and (step.skipped or follows_a_sibling):
            is_cut = bool(step.skipped)
            yield _about_a_cut(nodes[before.node], at, before, is_cut, trace.method, captions)
        if step.done and node.children:
            yield _about_a_value(node, at, captions)


def _about_a_cut(
    node: Node, at: int, state: Step, is_cut: bool, method: Method, captions: Captions
) -> Question:
    """Return the question of whether the rest of a node's children can be skipped."""
    (alpha, beta), test = state.window, method.cut_test
    fate = f"α {'≤' if method.strict_cuts else '<'} β, so the next child must be searched."
    if is_cut:
        fate = f"{test}, so {node.role.other.name} will avoid this node, and the rest are skipped."
    return Question(
        "cut",
        node.id,
        at,
        f"Can the other children of {captions.called(node)} be skipped?",
        ("yes" if is_cut else "no",),
        "α is the most that MAX is sure of, here or above, and β the least that MIN is. "
        f"Is {test}?",
        f"At {captions.called(node)}, α = {alpha} and β = {beta}. {fate}",
    )


def _about_a_value(node: Node, at: int, captions: Captions) -> Question:
    """Return the question of what value a node gets."""
    found, value = node.found, captions.plain(node.found)
    answers = [value]
    most = "highest" if node.role == Player.MAX else "lowest"
    seen = [captions.plain(child.found) for child in node.in_order if child.finding]
    hint = f"{node.role.name} takes the {most} value among the children that were searched."
    reason = f"{node.role.name} takes the {most} of {listed(seen, 12, 'and')}, which is {value}."
    if node.throws:
        hint = "Multiply each child's value by its probability, and add them up."
        reason = f"{captions.average(node)}."
    elif found.windows:
        alpha, beta = found.windows[0]
        if (kept := min(max(found.worth, alpha), beta)) != found.worth:
            answers.append(written(kept.score))
            reason += f" Some books keep a value between α and β, and so give {answers[1]}."
    text = f"What value does {captions.called(node)} get?"
    return Question("value", node.id, at, text, tuple(answers), hint, reason)
