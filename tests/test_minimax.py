import sys
from functools import cache

from tests.support import assert_judged_right, reachable, truth_rows
from unbeatable import TicTacToe, minimax, solve
from unbeatable.engine.solver import Solver
from unbeatable.games.mnk import Misere

SCORES = {"win": 1, "draw": 0, "loss": -1}


def test_minimax_scores_for_max():
    start = TicTacToe()
    boards = ["XOX/O../XO.", "O../XXO/.X.", ".X./.O./OXX", "X../.../..."]
    assert [minimax(start.read_position(board)) for board in boards] == [1, 0, -1, 0]


def test_every_position_agrees_with_the_plain_minimax(monkeypatch):
    # The same code, remembering its answers, so that 5,478 trees need not be played out.
    remembering = cache(minimax)
    monkeypatch.setattr(sys.modules[minimax.__module__], "minimax", remembering)
    positions = reachable(TicTacToe())
    assert len(positions) == 5478
    for position in positions:
        result = solve(position)
        assert SCORES[result.outcome] * position.turn == remembering(position)
        assert_judged_right(result)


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
