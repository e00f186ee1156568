"""These tests cover the conventions of alpha-beta, and trees that are set as questions."""

import re
import subprocess
from itertools import product
from math import inf
from pathlib import Path
from random import Random

import pytest

from tests.support import json_lines, needing
from unbeatable import InputError, Player, TicTacToe, explain
from unbeatable.trees.exercise import random_tree
from unbeatable.trees.notation import read_tree


def leaves_seen(tree, is_max, from_right, strict, seen, path=(), alpha=-inf, beta=inf):
    if not isinstance(tree, list):
        return seen.append(path) or tree
    best = -inf if is_max else inf
    for at in range(len(tree))[:: -1 if from_right else 1]:
        value = leaves_seen(
            tree[at], not is_max, from_right, strict, seen, (*path, at), alpha, beta
        )
        best = max(best, value) if is_max else min(best, value)
        alpha, beta = (max(alpha, best), beta) if is_max else (alpha, min(beta, best))
        if alpha > beta or (alpha == beta and not strict):
            break
    return best


def grown(random, depth):
    if not depth or (depth < 4 and random.random() < 0.15):
        return random.choice([-inf, inf, *range(6), *range(6)])
    return [grown(random, depth - 1) for _ in range(random.randint(1, 3))]


@pytest.mark.parametrize(("from_right", "strict"), [*product([False, True], repeat=2)])
def test_each_convention_skips_what_a_separate_search_skips(from_right, strict):
    random = Random(0)
    for _ in range(200):
        lists, root, seen = [grown(random, 3), [grown(random, 2)]], random.choice([*Player]), []
        value = leaves_seen(lists, root == Player.MAX, from_right, strict, seen)
        tree = explain(lists, prune=True, root=root, from_right=from_right, strict_cuts=strict)
        paths = {"0.0": ()}
        for node in tree.nodes[1:]:
            paths[node.id] = (*paths[node.parent], int(node.move))
        assert {paths[n.id] for n in tree.nodes if n.finished and not n.pruned} == {*seen}
        assert tree.value == value
        assert tree.render("svg")


def test_the_answer_names_its_convention_and_where_the_others_differ():
    assert explain([[6, 7], [6, 1]], prune=True).sentences[-3:] == [
        "It searches from the left, with cuts when α ≥ β.",
        "From the right, it would skip nothing.",
        "With cuts when α > β, it would skip nothing.",
    ]
    unknown = explain(read_tree("max(min(5, 8), min(1, p, q))"), prune=True).sentences
    assert "It skips the leaves p and q." in unknown
    assert unknown[-1] == "From the right, it would need a leaf that is left unknown."


def test_a_leaf_that_is_needed_may_not_be_unknown():
    with pytest.raises(InputError, match=r"'p' .* only if alpha-beta skips it"):
        explain(read_tree("max(min(5, 8), min(6, p))"), prune=True)


def test_the_best_move_is_searched_first_from_either_side():
    trees = (
        explain([[1, 2], [9, 7], [4, 3]], prune=True, best_first=True, from_right=side)
        for side in (False, True)
    )
    assert [sum(node.pruned for node in tree.nodes) for tree in trees] == [2, 2]


@pytest.mark.parametrize("form", ["text", "svg", "dot", "tikz"])
def test_a_question_gives_nothing_away(form):
    """These trees differ in their best move and their cuts, so only their leaves may differ."""
    one, other = (
        explain(lists, prune=True).render(form, question=True)
        for lists in ([[333, 555], [222, 999]], [[222, 333], [999, 555]])
    )
    leaf = re.compile(r"(?<![\d.])(222|333|555|999)\b")
    assert leaf.findall(one) == ["333", "555", "222", "999"]
    assert leaf.sub("", one) == leaf.sub("", other)


def test_a_random_tree_has_distinct_leaves_and_a_cut_and_belongs_to_its_seed(cli):
    def drawn(*options):
        return json_lines(cli("explain", "--tree", "random", "--json", *options).out)[0]

    trees = set()
    for seed, more in product(range(12), [(), ("--from-right", "--root", "min")]):
        tree = drawn("--seed", seed, "--branching", "2,2", "--prune", *more)
        assert len({node["position"] for node in tree["nodes"] if node["finished"]}) == 4
        assert tree["saved"]
        trees.add(tree["position"])
    assert len(trees) > 12
    assert drawn("--seed", 7)["position"] == "[[[9,14],[3,4]],[[12,8],[21,19]],[[6,5],[20,1]]]"
    question = cli("explain", "--tree", "random", "--question")
    again = cli("explain", "--tree", "random", "--question", "--seed", question.err.split()[-1])
    assert question.out == again.out
    assert "has a cut" in cli("explain", "--tree", "random", "--branching", "1,4").err


def test_a_branching_is_refused_only_if_no_tree_with_it_has_a_cut():
    for seed in range(4):
        assert len(random_tree(seed, [2, 2_100], None, False)[0]) == 4_200
    with pytest.raises(InputError, match="each player needs a choice"):
        random_tree(0, [2, 1, 2], None, False)


@pytest.mark.slow
@needing("pdflatex")
def test_a_question_and_its_key_compile_alone_and_in_a_paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = r"\input{x}", "50% & #1_$", "[é~^]<λ>树🙂"
    odd = explain({names[0]: [*names[1:]], names[1]: [3, inf], names[2]: [-2, 9]}, prune=True)
    odd.save("question.tex", question=True)
    odd.save("key.tex")
    explain(TicTacToe().after("b2", "a1", "c3"), depth=1).save("game.tex")
    explain([[(0.5, 2), (0.5, [4, 5])], 3]).save("chance.tex")
    inputs = "".join(rf"\input{{{name}}}" for name in ("question", "key", "game", "chance"))
    paper = (
        rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{inputs}\end{{document}}"
    )
    Path("paper.tex").write_text(paper)
    for name in "question", "key", "paper":
        run = subprocess.run(["pdflatex", "-halt-on-error", name], input=b"", capture_output=True)
        assert run.returncode == 0, run.stdout
        assert Path(f"{name}.pdf").stat().st_size


def test_every_seed_skips_as_many_leaves(cli):
    outs = (cli("explain", "--tree", "random", "--prune", "--seed", n).out for n in range(8))
    assert {"looks at 9 of 12 leaves" in out for out in outs} == {True}


def test_a_key_names_a_move_that_is_as_good(cli):
    assert "It does as well with node 1.2." in cli("explain", "--tree", "[6, 3, 6]").out
