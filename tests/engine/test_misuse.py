"""The Python API refuses what it would get wrong."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

import pytest

from tests.support import judge, judge_move, reachable
from unbeatable import MNK, Engine, InputError, Player, TicTacToe, load_game, solve
from unbeatable.games.registry import FAMILIES


def test_cells_that_do_not_fit_the_default_turn_are_refused():
    for make in lambda: TicTacToe(cells="XX.OO.X.."), lambda: MNK(3, 1, 3, cells="X.."):
        with pytest.raises(InputError, match="it is O's turn"):
            make()
    with pytest.raises(InputError, match="two winners"):
        TicTacToe(cells="XXXOOO...")
    assert solve(TicTacToe(cells="XX.OO.X..", turn=Player.MIN)).winner is Player.MIN
    assert solve(TicTacToe(cells="XX.OO....")).winner is Player.MAX


@pytest.mark.parametrize("moves", [(4, 4), (-1,), (9,), (0, 3, 1, 4, 2, 5)])
def test_play_refuses_a_move_that_is_not_legal(moves):
    position = TicTacToe().after(*moves[:-1])
    with pytest.raises(InputError, match=r"not a legal move|after the game ended"):
        position.play(moves[-1])


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
@pytest.mark.parametrize("move", ["b2", "3", None, 0.5, ("a", "b"), (0, 1, 2)])
def test_each_built_in_game_refuses_a_move_of_the_wrong_type(family, move):
    with pytest.raises(InputError, match="not a legal move"):
        load_game(family.example).play(move)


@pytest.mark.parametrize("limit", ["time", "depth", "memory", "threads"])
def test_a_limit_that_is_given_as_text_is_refused_with_its_quotes(limit):
    with pytest.raises(InputError, match="not '2'"):
        solve(TicTacToe(), **{limit: "2"})


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_each_built_in_game_refuses_the_moves_of_other_positions(family):
    random, position, seen, refused = Random(0), load_game(family.example), {}, 0
    for _ in range(60):
        legal = list(position.moves()) if position.outcome() is None else []
        for move in (each for each in seen if each not in legal):
            with pytest.raises(InputError):
                position.play(move)
            refused += 1
        if not legal:
            break
        seen |= dict.fromkeys(legal)
        position = position.play(random.choice(legal))
    assert refused


def test_a_subclass_may_allow_more():
    @dataclass(frozen=True)
    class Overwriting(MNK):
        def moves(self):
            return list(range(9))

    assert Overwriting().play(4).play(4).cells == "....O...."


def test_threads_may_share_an_engine():
    going = [each for each in reachable(TicTacToe()) if each.outcome() is None]
    positions = Random(0).sample(going, 150) + [load_game("nim:2,3,4"), load_game("misere")] * 5
    Random(0).shuffle(positions)
    engine = copy.deepcopy(Engine(time=None))
    with ThreadPoolExecutor(8) as pool:
        moves = list(pool.map(engine.choose, positions))
    assert list(map(judge_move, positions, moves)) == list(map(judge, positions))
