"""The values in a tree, held to brute force."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product
from math import inf
from random import Random

import pytest

from tests.graphs import judge_all, move_value, random_graph
from tests.support import judge, judge_move, reachable, truth_file
from unbeatable import Game, GameError, InputError, Player, TicTacToe, explain, load_game

WORKED = TicTacToe().read_position("XOX/O../XO.")
WAYS = [{"prune": a, "best_first": b} for a, b in product([False, True], repeat=2)]


def children_of(tree):
    children = defaultdict(list)
    for node in tree.nodes:
        children[node.parent].append(node)
    return children


def positions_of(tree, root):
    positions = {}
    for node in tree.nodes:
        positions[node.id] = positions[node.parent].after(node.move) if node.parent else root
    return positions


def assert_true_to(tree, root, value_of):
    positions = positions_of(tree, root)
    for node in tree.nodes:
        position = positions[node.id]
        score, plies = value_of(position)
        score *= position.turn * root.turn
        assert node.level == ("MAX" if position.turn == root.turn else "MIN")
        if node.exact:
            assert node.value == score
            assert node.plies in (None, plies)
        elif node.bound and not node.estimate:
            assert node.value >= score if node.bound == "upper" else node.value <= score


def test_the_worked_tree():
    tree = explain(WORKED)
    assert [(node.id, node.value) for node in tree.nodes] == [
        *[("0.0", 1), ("1.0", 1), ("1.1", -1), ("1.2", -1)],
        *[("2.0", -1), ("2.1", 1), ("2.2", -1), ("2.3", 1), ("3.0", 1), ("3.1", 1)],
    ]
    assert (tree.best, tree.move, tree.nodes[1].move, tree.exact) == ("1.0", 4, "b2", True)
    assert [node.id for node in tree.nodes if node.chosen] == ["0.0", "1.0"]


def test_the_textbook_trees_skip_the_listed_leaves():
    for known in map(json.loads, truth_file("trees.jsonl").read_text().splitlines()):
        tree, paths = explain(known["tree"], prune=True), {"0.0": []}
        for node in tree.nodes[1:]:
            paths[node.id] = [*paths[node.parent], int(node.move)]
        leaves = [node for node in tree.nodes if node.finished]
        assert (tree.value, len(leaves)) == (known["value"], known["leaves"])
        assert [paths[leaf.id] for leaf in leaves if leaf.pruned] == known["pruned_paths"]


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_tic_tac_toe_trees_are_true(way):
    random = Random(1)
    for root in random.sample(reachable(TicTacToe()), 120):
        tree = explain(root, depth=random.choice([None, 1, 2, 3]), **way)
        assert_true_to(tree, root, judge)
        assert (tree.value, tree.nodes[0].plies, tree.exact) == (*judge(root), True)
        assert tree.move is None or judge_move(root, tree.move) == judge(root)
        assert way["prune"] or all(node.exact for node in tree.nodes)


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_trees_with_cycles_margins_and_extra_turns_are_true(way):
    repeats = 0
    for seed in range(60):
        values = judge_all(positions := random_graph(seed))
        for root in positions[:3]:
            tree = explain(root, depth=1 + seed % 5, **way)
            assert_true_to(tree, root, values.get)
            assert (tree.value, tree.nodes[0].plies, tree.exact) == (*values[root], True)
            assert tree.move is None or move_value(root, tree.move, values) == values[root]
            by_id = {node.id: node for node in tree.nodes}
            for node in filter(lambda node: node.repeats, tree.nodes):
                assert by_id[node.repeats].position == node.position
                assert node.id not in children_of(tree)
                repeats += 1
    assert repeats > 50


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_with_no_time_nothing_unproved_is_called_exact(way):
    for seed in range(60):
        values = judge_all(positions := random_graph(seed))
        assert_true_to(explain(positions[0], depth=3, time=1e-9, **way), positions[0], values.get)
    tree = explain(TicTacToe(), time=1e-9, **way)
    assert not tree.exact
    assert all(node.estimate for node in tree.nodes)
    assert "≈" in str(tree)
    assert "nothing here proves it best" in tree.sentences[0]


def test_a_proved_win_outranks_a_larger_estimate():
    tree = explain(load_game("chess").read_position("k7/8/1K6/8/8/8/8/5QQ1 w - - 0 1"), time=1e-9)
    assert (tree.value, tree.exact, tree.nodes[0].plies) == (1, True, 1)
    assert max(node.value for node in tree.nodes) > 10
    assert "[win]" in str(tree)


def random_lists(random, depth):
    if not depth or random.random() < 0.15:
        return random.choice([random.randint(-4, 4), random.randint(-9, 9) / 2])
    return [random_lists(random, depth - 1) for _ in range(random.randint(1, 3))]


def plain_value(lists, sign):
    if not isinstance(lists, list):
        return lists
    return sign * max(sign * plain_value(each, -sign) for each in lists)


@pytest.mark.parametrize("root", Player)
def test_alpha_and_beta_follow_from_the_earlier_nodes(root):
    random = Random(2)
    for _ in range(150):
        lists = [random_lists(random, 3) for _ in range(3)]
        tree = explain(lists, prune=True, root=root)
        assert tree.value == explain(lists, root=root).value == plain_value(lists, root)
        children = children_of(tree)
        for node in filter(lambda node: not node.pruned, tree.nodes):
            true = plain_value(json.loads(node.position), 1 if node.level == "MAX" else -1)
            holds = {"upper": true <= node.value, "lower": true >= node.value}
            assert holds.get(node.bound, true == node.value)
            alpha, beta = window(node.alpha, node.beta)
            for child in children[node.id]:
                assert child.pruned == (alpha >= beta)
                if not child.pruned:
                    assert window(child.alpha, child.beta) == (alpha, beta)
                    alpha = max(alpha, child.value) if node.level == "MAX" else alpha
                    beta = min(beta, child.value) if node.level == "MIN" else beta
            assert window(node.final_alpha, node.final_beta) == (alpha, beta)


def window(alpha, beta):
    return -inf if alpha is None else alpha, inf if beta is None else beta


def test_best_first_visits_the_least_that_knuth_and_moore_allow():
    numbers = iter(Random(3).sample(range(1000), 81))

    def full(depth):
        return [full(depth - 1) for _ in range(3)] if depth else next(numbers)

    tree = explain(full(4), prune=True, best_first=True)
    assert sum(node.finished and not node.pruned for node in tree.nodes) == 9 + 9 - 1
    assert tree.best == "1.0"


@pytest.mark.parametrize(
    "name", ["tictactoe", "achi", "nim", "kalah", "chess", "vanishing", "connect4"]
)
def test_the_default_tree_can_be_read(name):
    tree = explain(load_game(name), time=0.05)
    assert 2 <= sum(node.cut_off for node in tree.nodes) <= 24


def test_a_chess_position_repeats_although_its_history_differs():
    root = load_game("chess").read_position("k7/8/2K5/p7/P7/8/8/8 w - - 0 1")
    assert "0.0" in {node.repeats for node in explain(root, depth=4, time=0.01).nodes}


@dataclass(frozen=True)
class Corridor(Game[int]):
    left: int = 500
    prize: int = 1

    def moves(self):
        return [1]

    def play(self, move):
        return replace(self, left=self.left - 1, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.prize


def test_a_margin_that_was_not_declared_is_kept():
    assert [explain(Corridor(3, 7), depth=depth).value for depth in (1, 3)] == [7, 7]


def test_the_limits_name_the_depth_that_fits():
    with pytest.raises(InputError, match=r"20,000 nodes.*depth of 5 or less"):
        explain(TicTacToe(), depth=9)
    with pytest.raises(InputError, match=r"100 levels.*depth of 100 or less"):
        explain(Corridor(), depth=101)
    with pytest.raises(InputError, match="alone has 26,000 moves"):
        explain(load_game("nim:" + ",".join(["1000"] * 26)))
    assert len(explain(Corridor(), depth=100).render("svg")) > 1000
    assert len(explain(Corridor(4), depth=1000).nodes) == 5


def test_a_broken_game_is_blamed():
    class Stuck(Corridor):
        def moves(self):
            return [1] if self.left > 1 else []

    class Nameless(Corridor):
        def label(self, move):
            raise KeyError(move)

    with pytest.raises(GameError, match="no moves and no outcome"):
        explain(Stuck(3))
    with pytest.raises(GameError, match="KeyError"):
        str(explain(Nameless(2)))
