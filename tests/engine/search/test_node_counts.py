"""The work of each search in Python. A refactor leaves it as it is; a new search changes it."""

import pytest

from tests.support import PROJECT
from unbeatable import Solver, load_game, solve


@pytest.mark.parametrize(
    ("game", "options", "nodes"),
    [
        ("tictactoe", {}, 206),
        ("tictactoe", {"all_moves": True}, 343),
        ("misere", {"weak": True}, 1_202),
        ("achi", {}, 1_062),
        ("vanishing", {}, 34_548),
        ("nim", {}, 505),
        ("kalah:3x3", {}, 1_986),
        ("kalah:3x3", {"all_moves": True}, 2_770),
        (str(PROJECT / "examples/drop_three.py"), {}, 2_672),
        ("kalah", {"depth": 6}, 1_038),
        ("connect4:9x7", {"depth": 4}, 446),
        ("chess", {"depth": 3}, 813),
        ("chess", {"depth": 6}, 38_539),
    ],
    ids=lambda value: str(value).split("/")[-1],
)
def test_the_node_count_signature(game, options, nodes, monkeypatch):
    monkeypatch.setattr("unbeatable.compiler.switching.Compiler.is_ready", lambda *_: False)
    assert solve(load_game(game), **options).nodes == nodes


def test_the_node_count_of_a_game_with_cycles_once_it_is_listed():
    solver, start = Solver(), load_game("tapatan")
    positions = start.after("a1"), start.after("b1"), start
    assert [solver.solve(position).nodes for position in positions] == [4_309, 447, 114]
