from dataclasses import dataclass

import pytest

from tests.support import truth_rows
from unbeatable import MNK, Outcome, TicTacToe, load_game, minimax, solve
from unbeatable.compiler.backend import CompilingBackend
from unbeatable.engine.backend import backend_for
from unbeatable.engine.solver import Solver
from unbeatable.kernels.backends import MnkBackend

TOO_SLOW_FOR_A_TEST = {"mnk:7x7x5", "mnk:8x8x5"}


def values(board):
    position = TicTacToe().read_position(board)
    moves = solve(position, all_moves=True).moves
    return {position.notation(each.move): (each.outcome, each.plies) for each in moves}


@pytest.mark.parametrize(
    ("board", "value", "best"),
    [
        ("XXO/OX./O..", ("win", 1), {"b3", "c3"}),
        (".../XOO/.X.", ("win", 3), {"a3"}),
        ("O../.X./.O.", ("draw", None), {"a2", "c2", "a3", "c3"}),
        (".X./.O./OXX", ("win", 1), {"c1"}),
        ("O../XXO/.X.", ("draw", None), {"b1"}),
        ("O../.O./..X", ("draw", None), {"c1", "a3"}),
    ],
)
def test_positions_that_other_solvers_got_wrong(board, value, best):
    result = solve(TicTacToe().read_position(board))
    assert (result.outcome, result.plies) == value
    assert result.position.notation(result.move) in best
    assert {move for move, found in values(board).items() if found == value} == best


def test_a_lost_position_has_a_move_and_it_resists():
    result = solve(TicTacToe().read_position("XO./.X./..."))
    assert (result.outcome, result.plies, result.position.notation(result.move)) == (
        "loss",
        4,
        "c3",
    )


def test_every_row_of_the_mnk_truth():
    solver = Solver()
    for name, board, outcome, plies in truth_rows("mnk.tsv"):
        result = solver.solve(load_game(name).read_position(board))
        assert (result.outcome, str(result.plies or "-")) == (outcome, plies), (name, board)
        end = result.position.after(*result.line)
        assert end.outcome() == (result.winner or 0)
        assert result.plies in (None, len(result.line))


def test_the_empty_boards():
    for name, outcome, plies, _ in truth_rows("empty-boards.tsv"):
        if name.startswith(("mnk", "misere")) and name not in TOO_SLOW_FOR_A_TEST:
            result = solve(load_game(name), weak=plies == "-")
            assert (result.outcome, str(result.plies or "-")) == (outcome, plies), name


@pytest.mark.parametrize("name", ["mnk:8x8x5", "mnk:19x19x5", "misere:6x6x4", "misere:19x19x5"])
def test_out_of_time_is_unknown_with_a_legal_move(name):
    result = solve(load_game(name), time=0.05, all_moves=True)
    assert result.outcome is Outcome.UNKNOWN
    assert (result.exact, result.plies, result.winner) == (False, None, None)
    assert -1 < result.score < 1
    assert result.move in result.position.moves()
    assert {each.outcome for each in result.moves} == {"unknown"}


def test_even_no_time_at_all_blocks_a_line():
    position = MNK(15, 15, 5).after("a1", "h8", "b1", "j3", "c1", "m9", "d1")
    assert position.notation(solve(position, time=1e-9).move) == "e1"


def test_a_quick_win_on_a_huge_board_is_proved():
    result = solve(MNK(19, 19, 5).after("j10", "a1", "k10", "s1", "l10", "a19"))
    assert (result.outcome, result.plies) == ("win", 3)


@dataclass(frozen=True)
class CornerWins(MNK):
    """Rules with no symmetry, in which a block is not forced."""

    def outcome(self):
        return {"X": 1, "O": -1}.get(self.cells[-1]) or super().outcome()


def test_a_subclass_keeps_its_own_rules():
    start = CornerWins(4, 4, 4)
    assert type(start.play(0)) is CornerWins
    assert type(backend_for(MNK(4, 4, 4))) is MnkBackend
    assert type(backend_for(start)) is CompilingBackend
    assert (solve(start).move, solve(start).plies) == (15, 1)

    threatened = CornerWins().after("a1", "a2", "b1")
    assert (solve(threatened).winner, minimax(threatened)) == (-1, -1)


def test_text_is_not_a_position():
    with pytest.raises(TypeError, match="read_position"):
        solve("XOX/O../XO.")


def test_one_solver_keeps_games_apart():
    solver = Solver()
    names = ["mnk:4x3x3", "misere:4x3x3", "mnk:3x4x3", "mnk:4x3x4", "tictactoe", "mnk:3x3x2"]
    for start in map(load_game, names * 2):
        result, fresh = solver.solve(start), solve(start)
        assert (result.outcome, result.plies) == (fresh.outcome, fresh.plies)
