from dataclasses import dataclass

import pytest

from examples.sticks import Sticks
from unbeatable import InputError, Player, TicTacToe, solve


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


@dataclass(frozen=True)
class Shelf(Sticks):
    row: tuple = (Player.MAX, 0)
    word: str = "a b"
    taken: frozenset = frozenset()
    last: int | None = None


@pytest.mark.parametrize(
    "position",
    [Sticks(7), Sticks(turn=Player.MIN), Shelf(), Shelf(3, (), "x=1, y", frozenset({1, 2}), 4)],
)
def test_a_position_is_written_as_its_fields_and_reads_back(position):
    assert type(position)().read_position(str(position)) == position


def test_a_game_of_one_field_needs_only_its_value():
    assert Sticks().read_position("7 turn=min") == Sticks(7, turn=Player.MIN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("7", "write it as in left=21"),
        ("right=7", "no field 'right'"),
        ("left=seven", "left must be a value such as 21"),
        ("left=print(1)", "left must be"),
        ("row=({},)", "row must be"),
        ("turn=X", "MAX or MIN"),
    ],
)
def test_bad_fields_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Shelf().read_position(text)
