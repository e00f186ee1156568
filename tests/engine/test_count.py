import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graphs import random_graph
from tests.support import PROJECT, drop_positions, reachable, truth_file, unfinished_positions
from unbeatable import MNK
from unbeatable.engine.backend import backend_for
from unbeatable.engine.budget import Budget
from unbeatable.engine.search.count import Census, Counting
from unbeatable.engine.tablebase import count
from unbeatable.games.mnk import Misere


@pytest.fixture
def truth():
    return json.loads(truth_file("counts.json").read_text())


@pytest.fixture
def counted(cli):
    return lambda *arguments: json.loads(cli("count", "--json", *arguments).out)


@pytest.mark.parametrize("by_ply", [[], ["--by-ply"]])
def test_tic_tac_toe(counted, truth, by_ply):
    found, known = counted(*by_ply), truth["tictactoe_counts"]
    for name in ("positions", "up_to_symmetry", "terminal", "games", "tree_nodes"):
        assert found[name] == known[name]
    for name in ("games", "terminal"):
        assert list(found[f"{name}_by_winner"].values()) == list(known[f"{name}_split"].values())
    if by_ply:
        assert [ply["positions"] for ply in found["by_ply"]] == known["positions_by_ply"]
        assert [ply["tree_nodes"] for ply in found["by_ply"]] == known["nodes_by_ply"]


@pytest.mark.parametrize("game", ["misere", "achi", "tapatan", "vanishing"])
def test_the_other_small_games(counted, truth, game):
    found, known = counted("-g", game), truth["games"][game]
    assert (found["positions"], found["terminal"]) == (known["positions"], known["terminal"])
    assert ("games" in found) == ("tree_nodes" in found) == (game == "misere")


@pytest.mark.parametrize("game", ["mnk:4x3x3", "mnk:4x4x3", "connect4:4x4", "connect4:5x4"])
@pytest.mark.slow
def test_bigger_boards(counted, truth, game):
    assert counted("-g", game)["positions"] == truth["positions"][game]


def test_chess_gives_the_perft_numbers(counted):
    plies = counted("-g", "chess", "--depth", 3, "--by-ply")["by_ply"]
    assert [ply["tree_nodes"] for ply in plies] == [1, 20, 400, 8902]


@settings(max_examples=90)
@given(
    st.sampled_from([MNK, Misere]).flatmap(lambda game: unfinished_positions(game, (1, 5), (1, 7)))
    | drop_positions((1, 8), 32),
    st.sampled_from([None, 1, 3]),
)
def test_arrays_count_as_the_plain_way_does(position, depth):
    fast, plain = Census(), Census()
    backend_for(position, 10**8)._count_in_arrays(position, Budget())(fast, depth)
    Counting(plain, 10**8, Budget()).count(position, depth, by_ply=True)
    assert fast == plain


def levels_of_the_tree(start, depth):
    level = [start]
    for _ in range(depth + 1):
        yield level
        level = [p.play(move) for p in level if p.outcome() is None for move in p.moves()]


def test_counts_match_a_walk_through_the_whole_tree():
    for seed in range(150):
        start = random_graph(seed)[0]
        levels = list(filter(None, levels_of_the_tree(start, 6)))
        census, whole = count(start, Budget(), 10, depth=6), count(start, Budget(), 10)
        assert [ply.tree_nodes for ply in census.plies] == list(map(len, levels))
        nodes = [position for level in levels for position in level]
        ends = [position.outcome() for position in nodes if position.outcome() is not None]
        assert census.whole.games == Counter((end > 0) - (end < 0) for end in ends)
        assert census.whole.positions == len(set(nodes))
        assert whole.whole.positions == len(reachable(start))
        if len(levels) <= 6:
            assert (whole.endless, whole.whole) == (False, census.whole)
        going_on = [position for position in reachable(start) if position.outcome() is None]
        assert whole.endless == any(
            position in reachable(position.play(move))
            for position in going_on
            for move in position.moves()
        )


def test_a_count_of_thousands_of_digits_is_written(cli):
    arguments = "count", "-g", PROJECT / "examples/sticks.py", "left=20000"
    assert "e+5292" in cli(*arguments).out
    assert len(cli(*arguments, "--json").out) > 4 * 5000


@pytest.mark.parametrize("game", ["kalah", "mnk:5x5x4"])
def test_a_count_that_does_not_fit_is_refused_with_a_depth_that_does(cli, game):
    run = cli("count", "-g", game, "--memory", 5)
    assert (run.code, run.out) == (2, "")
    assert cli("count", "-g", game, "--memory", 5, "--depth", run.err.split()[-1]).code == 0


def test_other_refusals(cli):
    assert "--depth" in cli("count", "-g", "chess").err
    assert "time limit" in cli("count", "-g", "kalah", "--time", 0.01).err
