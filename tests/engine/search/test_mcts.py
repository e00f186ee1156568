"""Monte Carlo tree search: what it proves is right, and what it guesses is sensible."""

from random import Random

import pytest

from tests.support import PROJECT, judge, judge_move, reachable
from unbeatable import TicTacToe, expectiminimax, load_game, solve
from unbeatable.compiler.switching import Compiler
from unbeatable.engine.budget import Budget
from unbeatable.engine.rank import sign_of
from unbeatable.engine.search.mcts import MonteCarlo, PlainPlayouts

STICKS = load_game(str(PROJECT / "examples/sticks.py"))


def searched(position, depth, max_score=1):
    return [*MonteCarlo(max_score, 10**8).search(position, depth, Budget())][-1]


def test_it_keeps_the_outcome_in_tic_tac_toe_and_proves_only_what_is_true():
    unfinished = [each for each in reachable(TicTacToe()) if each.outcome() is None]
    proved = 0
    for position in Random(0).sample(unfinished, 150):
        estimate, score = searched(position, 7), judge(position)[0]
        assert judge_move(position, estimate.line[0])[0] == score
        assert not estimate.complete or sign_of(estimate.score) == score
        proved += estimate.complete
    assert proved > 100


def test_it_averages_over_throws():
    game = load_game(str(PROJECT / "examples/patent_race.py"))
    estimate = searched(game, 11, game.max_score)
    assert estimate.line[0] == "crash programme"
    assert estimate.score == pytest.approx(
        expectiminimax(game), abs=1e-9 if estimate.complete else 1
    )


def test_a_game_with_no_estimate_gets_one_that_is_not_called_exact():
    result = solve(STICKS.read_position("left=5000"), depth=3)
    assert result.outcome == "unknown"
    assert result.exact is False
    assert abs(result.score) <= 1


@pytest.mark.slow
def test_compiled_playouts_end_as_often_in_each_way_as_plain_ones():
    from unbeatable.compiler.playouts import CompiledPlayouts

    position, means = STICKS.read_position("left=4"), []
    for playouts in PlainPlayouts(1), CompiledPlayouts(Compiler(STICKS).rules(Budget())):
        random, budget = Random(0), Budget()
        games = [game for _ in range(3_000) for game in playouts.finish(position, random, budget)]
        legal = {playouts.mark(turn, take) for turn in (1, -1) for take in (1, 2, 3)}
        assert set().union(*(marks for _, marks in games)) == legal
        means.append(sum(score for score, _ in games) / len(games))
    assert means == pytest.approx([-1 / 3, -1 / 3], abs=0.05)
