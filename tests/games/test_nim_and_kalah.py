from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import xor
from random import Random

import pytest

from tests.support import assert_judged_right, judge, truth_rows
from unbeatable import InputError, Solver, load_game, minimax, solve


def test_nim_matches_the_xor_rule():
    solver, nim = Solver(), load_game("nim")
    for heaps in [*product(range(7), repeat=3), (1, 3, 5, 7), (9, 10, 11, 12), (1, 2, 4, 8, 15)]:
        result = solver.solve(nim.read_position(str(heaps)), all_moves=True)
        assert result.outcome == ("win" if reduce(xor, heaps) else "loss")
        for each in result.moves:
            left = result.position.play(each.move).heaps
            assert each.outcome == ("loss" if reduce(xor, left) else "win")


@pytest.mark.parametrize("size", ["4x1", "4x2", "4x3", "4x4", "5x1", "5x2", "5x3", "6x1", "6x2"])
def test_the_published_kalah_margins(size):
    name = f"kalah:{size}"
    ((outcome, margin),) = [row[1:3] for row in truth_rows("empty-boards.tsv") if row[0] == name]
    result = solve(load_game(name))
    assert (result.outcome, result.score) == (outcome, int(margin))
    assert result.position.after(*result.line).outcome() == result.score


def test_kalah_endings_agree_with_brute_force():
    random, solver, start = Random(0), Solver(), load_game("kalah:3x2")
    for _ in range(60):
        position = start
        for _ in range(random.randint(0, 5)):
            if position.outcome() is None:
                position = position.play(random.choice(position.moves()))
        result = solver.solve(position, all_moves=True)
        assert_judged_right(result)
        assert result.score == judge(position)[0]


@pytest.mark.parametrize(
    ("before", "pit", "after"),
    [
        ("1,2,1+0/1,1,1+0", "2", "1,0,2+1/1,1,1+0"),
        ("1,0,1+0/1,5,1+0", "1", "0,0,1+6/1,0,1+0 North"),
        ("1,0,1+0/1,0,1+0", "1", "0,0,1+1/1,0,1+0 North"),
        ("1,1,5+0/1,1,1+0", "3", "2,1,0+1/2,2,2+0 North"),
        ("1,1,1+0/7,1,1+0 North", "1", "2,2,0+0/0,2,2+4"),
    ],
    ids=["extra turn", "capture", "empty capture", "past the other store", "a full lap"],
)
def test_sowing(before, pit, after):
    assert str(load_game("kalah:3x2").read_position(before).after(pit)) == after


@pytest.mark.parametrize(
    ("name", "text", "move", "cause"),
    [
        ("nim:1001", "", "", "up to 1,000"),
        ("nim", "3,x", "", "not a position"),
        ("nim", "3,0", "b1", "empty"),
        ("nim", "3,0", "a4", "from 1 to 3"),
        ("nim", "3,0", "c1", "no heap c"),
        ("kalah:9x4", "", "", "1 to 8 pits"),
        ("kalah:4", "", "", "PITSxSEEDS"),
        ("kalah:2x2", "1,1,1/1,1,1", "", "2 pits a side"),
        ("kalah:2x2", "0,1/1,1", "1", "pit 1 is empty"),
        ("kalah:2x2", "0,1/1,1", "0", "numbered 1 to 2"),
    ],
)
def test_bad_input_is_refused_with_its_cause(name, text, move, cause):
    with pytest.raises(InputError, match=cause):
        load_game(name).read_position(text).after(move)


def test_a_subclass_of_kalah_inherits_no_hint_that_its_rules_break():
    @dataclass(frozen=True)
    class Misere(type(load_game("kalah"))):
        def outcome(self):
            margin = super().outcome()
            return margin and -margin

    start = Misere.of(4, 1)
    assert solve(start).score == minimax(start) == 2


@pytest.mark.parametrize("name", ["kalah", "pig", "vanishing", "nim", "achi", "connect4", "gomoku"])
def test_a_subclass_of_a_built_in_game_is_its_own_key(name):
    start = load_game(name)
    variant = object.__new__(type("Variant", (type(start),), {"__module__": __name__}))
    vars(variant).update(vars(start))
    assert variant.key() == variant
