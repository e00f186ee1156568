from random import Random

import pytest

from unbeatable import TicTacToe, explain
from unbeatable.trees.steps import steps


def numbers(random, depth):
    if not depth or random.random() < 0.1:
        return random.randrange(9)
    return [numbers(random, depth - 1) for _ in range(random.randint(1, 3))]


@pytest.mark.parametrize("seed", range(40))
def test_the_steps_end_at_what_the_search_recorded(seed):
    random = Random(seed)
    tree = explain([numbers(random, 3), numbers(random, 3)], prune=seed % 4 > 0)
    walk = steps(tree._trace)
    last = {step.node: step for step in walk}
    visited = [node for node in tree.nodes if not node.pruned]
    assert sorted(step.node for step in walk if step.done) == sorted(node.id for node in visited)
    for node in visited:
        assert float(last[node.id].value.lstrip("≤≥")) == node.value
        limits = [None if "∞" in limit else float(limit) for limit in last[node.id].window]
        assert limits in ([], [node.final_alpha, node.final_beta])
    cut = {node.id for node in tree.nodes if node.pruned and node.parent in last}
    assert {skipped for step in walk for skipped in step.skipped} == cut


def test_the_steps_tell_of_a_cut():
    tree = explain(TicTacToe().read_position("XOX/O../XO."), prune=True)
    assert [step.text for step in steps(tree._trace)][:7] == [
        "At the root, X is to move, and wants the highest value. It starts with α = -∞ and β = +∞. "
        "These are the values that X and O are already sure of.",
        "After b2, the game is over (X wins), so the value is +1.",
        "b2 gives +1, the best so far for X. Now α = +1.",
        "After c2, O is to move, and wants the lowest value. It starts with α = +1 and β = +∞.",
        "After c2, then b2, the game is over (O wins), so the value is -1.",
        "b2 gives -1, the best so far for O. Now β = -1.",
        "α ≥ β: X has as good a choice elsewhere, so c3 is skipped. The value ≤-1 goes up.",
    ]
