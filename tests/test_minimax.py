from functools import cache

import pytest

from tests.support import assert_judged_right, judge, judge_move, reachable, truth_rows
from unbeatable import (
    InputError,
    TicTacToe,
    best_move,
    expectiminimax,
    load_game,
    minimax,
    minimax_search,
    solve,
)
from unbeatable.engine.solver import Solver
from unbeatable.games.mnk import Misere

SCORES = {"win": 1, "draw": 0, "loss": -1}


def test_minimax_scores_for_max():
    start = TicTacToe()
    boards = ["XOX/O../XO.", "O../XXO/.X.", ".X./.O./OXX", "X../.../..."]
    assert [minimax(start.read_position(board)) for board in boards] == [1, 0, -1, 0]


def test_every_position_agrees_with_the_plain_minimax(monkeypatch):
    # The same code, remembering its answers, so that 5,478 trees need not be played out.
    remembering = cache(minimax_search.minimax)
    monkeypatch.setattr(minimax_search, "minimax", remembering)
    positions = reachable(TicTacToe())
    assert len(positions) == 5478
    for position in positions:
        result = solve(position)
        assert SCORES[result.outcome] * position.turn == remembering(position)
        assert_judged_right(result)


def test_best_move_and_alpha_beta_agree_with_brute_force_in_every_position(monkeypatch):
    monkeypatch.setattr(minimax_search, "minimax", cache(minimax_search.minimax))
    for position in reachable(TicTacToe()):
        score = judge(position)[0]
        assert minimax_search.alpha_beta(position) * position.turn == score
        if position.outcome() is None:
            assert judge_move(position, best_move(position))[0] == score


def test_best_move_refuses_what_has_no_best_move():
    with pytest.raises(InputError, match="already over"):
        best_move(TicTacToe().read_position("XXX/OO./..."))
    with pytest.raises(InputError, match="needs a game without chance"):
        best_move(load_game("pig"))
    with pytest.raises(TypeError, match=r"write TicTacToe\(\)"):
        best_move(TicTacToe)


@pytest.mark.parametrize("search", [minimax, expectiminimax])
def test_on_score_is_told_of_each_position_after_those_under_it(search):
    start, told = TicTacToe().read_position("XOX/O../XO."), []
    assert search(start, lambda position, score: told.append((str(position), score))) == 1
    assert len(told) == 10
    assert told[0] == ("XOX/OX./XO.", 1)
    assert told[-1] == (str(start), 1)

    assert search(start) == 1
    assert len(told) == 10, "a later call must not report to an earlier callback"


def test_one_table_serves_every_position_and_every_move():
    solver = Solver()
    for position in reachable(TicTacToe()) + reachable(Misere()):
        assert_judged_right(solver.solve(position, all_moves=True))


def test_the_finished_games_agree_with_their_labels():
    rows = truth_rows("endgames.csv", ",")
    assert len(rows) == 958
    for row in rows:
        position = TicTacToe().read_position(",".join(row))
        result = solve(position)
        assert (result.move, result.exact) == (None, True)
        assert (result.winner == 1) == (minimax(position) == 1) == (row[-1] == "positive")
