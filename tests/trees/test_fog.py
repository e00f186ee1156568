"""Trees whose leaves are only partly proved, with the solver's bounds loosened at random."""

import re
from random import Random

import pytest

from tests.graphs import judge_all, move_value, random_graph
from tests.trees.test_search import WAYS, assert_true_to
from unbeatable import explain
from unbeatable.engine.rank import at_least, at_most, score_of, widest
from unbeatable.engine.search.bounds import Goal
from unbeatable.engine.search.prover import Estimate
from unbeatable.engine.solver import evaluate


@pytest.fixture
def fog(monkeypatch):
    random = Random(5)

    def loosened(found):
        bounds = found.bounds
        if bounds.finished:
            return found
        score, (worst, best) = score_of(bounds.low), widest(bounds.max_score)
        bounds.low = random.choice([bounds.low, at_least(score), at_least(score), worst])
        bounds.high = random.choice([bounds.high, at_most(score), at_most(score), best])
        if bounds.meets(Goal.SCORE):
            return found
        return found._replace(estimate=Estimate(0, random.randint(-2, 2), found.line))

    def foggy(*arguments):
        return {position: loosened(found) for position, found in evaluate(*arguments).items()}

    monkeypatch.setattr("unbeatable.trees.explain.evaluate", foggy)


def merit(value):
    score, plies = value
    return score, (plies or 0) * (-1 if score > 0 else 1)


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_nothing_is_claimed_beyond_what_is_proved(fog, way):
    for seed in range(50):
        values = judge_all(positions := random_graph(seed))
        for root in [each for each in positions if each.outcome() is None][:4]:
            tree = explain(root, depth=1 + seed % 4, **way)
            assert_true_to(tree, root, values.get)
            assert not any(node.bound for node in tree.nodes if node.chosen)
            assert not re.search(r"@\d{4}|in \d{4}", str(tree))
            assert way["prune"] or not way["best_first"] or tree.best == "1.0"
            chosen = move_value(root, tree.move, values)
            assert not tree.exact or chosen[0] == tree.value
            claims = (
                r"The moves? (.*?) (?:\w+ no better|\w+ just as good|also wins?, but|only draw)"
            )
            for sentence in tree.sentences:
                if (claim := re.match(claims, sentence)) and "seem" not in sentence:
                    for move in map(int, re.findall(r"\d+", claim[1])):
                        assert merit(move_value(root, move, values)) <= merit(chosen)


def test_a_limit_is_marked_as_an_estimate_just_when_its_source_is(fog):
    for seed in range(0, 400, 2):
        tree = explain(root := random_graph(seed)[0], depth=2, prune=True)
        if first := next((node for node in tree.nodes if node.id == "1.0"), None):
            label = re.search(rf'"1\.1" \[label=.*?{"αβ"[root.turn < 0]} (≈?)', tree.render("dot"))
            assert not label or bool(label[1]) == first.estimate
