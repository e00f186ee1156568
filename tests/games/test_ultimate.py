"""Ultimate tic-tac-toe keeps its rules, and its quick playouts are games that those allow."""

from random import Random

import pytest

from unbeatable import InputError, load_game

START = load_game("ultimate")


def names(position):
    return {position.notation(move) for move in position.moves()}


def test_the_numbers_of_lines_of_play_grow_as_the_rules_say():
    level, counts = [START], []
    for _ in range(4):
        level = [position.play(move) for position in level for move in position.moves()]
        counts.append(len(level))
    assert counts == [81, 720, 6_336, 55_080]


def test_a_move_sends_the_opponent_to_its_board_unless_that_is_finished():
    sent = START.after("c1")
    assert names(sent) == {column + row for column in "ghi" for row in "123"}
    with pytest.raises(InputError, match="the top-right board"):
        sent.after("e5")
    free = START.after("a1", "b2", "d4", "c3", "g7", "a3", "a7", "b1", "d1", "c1", "g1")
    assert free.target is None
    assert not {"a2", "b3", "c2"} & names(free)
    assert len(names(free)) == 81 - 9 - 5


@pytest.mark.parametrize("seed", range(20))
def test_a_quick_playout_is_a_legal_game_and_each_position_reads_back(seed):
    position = START.play(seed)
    outcome, played = position._hook_play_out(Random(seed))
    for side, move in played:
        assert position.turn == side
        position = position.after(move)
        assert START.read_position(str(position)) == position
    assert position.outcome() == outcome
    assert any(mark.decisive for mark in position.view().block_marks) == bool(outcome)
