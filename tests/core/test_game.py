from dataclasses import dataclass, replace

import pytest

from unbeatable import Game, InputError, Player, TicTacToe, solve


@dataclass(frozen=True)
class Sticks(Game[int]):
    left: int = 21

    def moves(self):
        return range(1, min(3, self.left) + 1)

    def play(self, take):
        return replace(self, left=self.left - take, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other


def test_a_player_equals_the_score_of_their_win():
    assert (Player.MAX, Player.MIN, Player.MAX.other) == (1, -1, Player.MIN)


def test_three_methods_make_a_game():
    result = solve(Sticks())
    assert (result.move, result.plies, str(result)) == (1, 11, "MAX wins in 11 plies.")


def test_after_takes_values_and_text():
    assert Sticks().after(1, "3") == Sticks(17)
    assert str(TicTacToe().after(4, "a1")) == "O../.X./..."


@pytest.mark.parametrize(
    ("start", "moves", "cause"),
    [
        (Sticks(), [4], "4 is not a legal move"),
        (Sticks(), ["4"], "try 1, 2, 3"),
        (Sticks(2), [2, 1], "after the game ended"),
        (TicTacToe(), [4, 4], "not a legal move"),
        (TicTacToe(), [-1], "not a legal move"),
        (TicTacToe(), [0, 3, 1, 4, 2, 5], "after the game ended"),
    ],
)
def test_an_illegal_move_is_not_let_in(start, moves, cause):
    with pytest.raises(InputError, match=cause):
        start.after(*moves)


def test_a_game_without_a_notation_says_so():
    with pytest.raises(InputError, match="Sticks has no notation"):
        Sticks().read_position("7")
