"""The compiled player for big boards, and the search for runs of fours."""

from random import Random

from hypothesis import given, settings

from tests.fours import positions_with_a_run, wins_by_fours
from tests.support import judge, judge_move, unfinished_positions
from unbeatable import MNK, Engine, load_game, solve
from unbeatable.engine.budget import Budget
from unbeatable.engine.rank import plies_to_end
from unbeatable.kernels.mnk.estimator import MnkEstimator


def test_runs_of_fours_are_won_as_soon_or_sooner():
    engine = Engine(time=None, depth=9)
    for plies, positions in positions_with_a_run(Random(1), 1).items():
        for position in positions:
            assert solve(position, depth=plies).plies <= plies
            for _ in range(plies):
                if position.outcome() is None:
                    position = position.play(engine.choose(position))
            assert position.outcome() == 1


@settings(max_examples=150)
@given(unfinished_positions(MNK, sides=(3, 7), empty=(2, 7)))
def test_a_win_that_the_player_sees_is_real(position):
    player = MnkEstimator(position, 2_000_000)
    for depth in range(1, 8):
        (estimate,) = player.search(position, depth, Budget())
        position.after(*estimate.line)
    score, _ = judge(position)
    assert (estimate.score > 0 and plies_to_end(estimate.score) is not None) == (score > 0)
    assert judge_move(position, estimate.line[0])[0] == score


def test_an_open_three_is_stopped():
    position = load_game("gomoku").after("g8", "a1", "h8", "a15", "i8")
    position = position.play(Engine(depth=2, time=None).choose(position))
    own, rival = ({at for at, mark in enumerate(position.cells) if mark == side} for side in "XO")
    assert not wins_by_fours(own, rival, 9)
