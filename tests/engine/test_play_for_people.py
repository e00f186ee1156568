"""What the engine and a view do for someone who plays: blocks, proved play, colours and effects."""

from dataclasses import dataclass, replace

import pytest

from tests.support import PROJECT
from unbeatable import MNK, Cell, Engine, GameError, Solver, TicTacToe, check_game, load_game
from unbeatable.engine.contract import checked_view
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import engine_limits
from unbeatable.engine.reach import limits_for_a_match, may_guess
from unbeatable.engine.view import cells_in_play


@pytest.mark.parametrize("level", ["medium", "unbeatable"])
@pytest.mark.parametrize(
    ("game", "moves", "blocks"),
    [
        ("tictactoe", "a1 b1 a2 a3 b2", {"c2", "c3"}),
        ("connect4", "4 4 3 3 5", {"2", "6"}),
        ("gomoku", "h8 a1 i8 a3 j8 a5 k8", {"g8", "l8"}),
    ],
)
def test_a_lost_engine_still_blocks(level, game, moves, blocks):
    position = load_game(game).after(*moves.split())
    chosen = set(map(position.notation, Engine(level, time=None).choices(position)))
    assert chosen
    assert chosen <= blocks


def test_the_easy_level_does_not_block_though_an_earlier_search_saw_the_threats():
    match, solver = Match(TicTacToe().after("a1", "b1", "a2", "a3", "b2")), Solver()
    match.solve(solver, engine_limits())
    assert set(match.choices(solver, "easy", engine_limits()).moves) == set(match.position.moves())


def test_only_a_small_game_of_a_users_loses_the_default_time():
    sticks = load_game(str(PROJECT / "examples/sticks.py"))
    assert not may_guess(sticks, engine_limits())
    assert limits_for_a_match(sticks, engine_limits()).time is None
    assert may_guess(sticks, engine_limits(1.0))
    assert may_guess(replace(sticks, left=10**9), engine_limits())


def drawn(names=("X", "O"), **fields):
    @dataclass(frozen=True)
    class Drawn(MNK):
        def player_name(self, player):
            return names[player < 0]

        def view(self):
            return replace(super().view(), **fields)

    return Drawn()


def test_sides_get_the_colours_that_the_game_names():
    assert checked_view(drawn(("Orange", "Blue"))).colours == ("orange", "blue")
    assert checked_view(drawn(("Orange", "Robot"))).colours is None
    assert checked_view(drawn(("Red", "Blue"), colours=("green", "pink"))).colours[0] == "green"
    assert "#17753a" in drawn(colours=("green", "pink")).after("a1")._repr_svg_()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"blocks": 3}, "such as"),
        ({"blocks": (0, 3)}, "such as"),
        ({"blocks": (2, 3)}, "do not divide"),
        ({"blocks": (1, 3), "block_marks": (Cell(),)}, "has 3 blocks"),
        ({"colours": ("red", "url(x)")}, "choose two of"),
        ({"status": 3}, "status as text"),
    ],
)
def test_a_mistake_in_a_view_is_named(fields, cause):
    with pytest.raises(GameError, match=cause):
        check_game(drawn(**fields))


def test_cells_are_marked_only_where_some_may_not_be_played():
    assert cells_in_play(TicTacToe().after("b2").view()) == []
    assert cells_in_play(load_game("connect4").view()) == []
    assert cells_in_play(load_game("ultimate").after("a1").view()) == [1, 2, 9, 10, 11, 18, 19, 20]


@pytest.mark.parametrize("turn", ["", " North"])
def test_the_pits_that_are_sown_are_those_that_grow(turn):
    position = load_game("mancala:3x3").read_position(f"9,2,3+0/9,2,3+0{turn}")
    for pit in position.moves():
        seeds = [int(cell.mark or 0) for cell in position.view().cells]
        seeds[position.view().picks[str(pit)][0]] = 0
        for cell in position._hook_sown(pit):
            seeds[cell] += 1
        assert seeds == [int(cell.mark or 0) for cell in position.play(pit).view().cells]
    capture = load_game("kalah:3x3").read_position("1,0,3+0/2,5,2+0")
    assert capture._hook_effect(1) == ", which captured 6 seeds"
