import json
from collections import Counter

import pytest

from tests.support import truth_file, truth_rows
from unbeatable import InputError, Solver, load_game, solve, solve_all

KINDS = {"centre": ["b2"], "corner": ["a1", "c1", "a3", "c3"], "edge": ["b1", "a2", "c2", "b3"]}


def test_every_row_of_the_truth():
    solver, rows = Solver(), truth_rows("moving-pieces.tsv")
    for name, text, outcome, plies in rows:
        result = solver.solve(load_game(name).read_position(text))
        assert (result.outcome, "-" if result.plies is None else str(result.plies)) == (
            outcome,
            plies,
        )
    assert {name for name, *_ in rows} == {"achi", "tapatan"}


@pytest.mark.parametrize("name", ["tictactoe", "misere", "achi", "tapatan", "vanishing"])
def test_the_counts_and_first_moves(name):
    truth = json.loads(truth_file("counts.json").read_text())["games"][name]
    start = load_game(name)
    values = solve_all(start)
    outcomes = Counter(value.outcome for value in values.values())
    assert len(values) == truth["positions"]
    assert sum(position.outcome() is not None for position in values) == truth["terminal"]
    assert [outcomes[each] for each in ("win", "loss", "draw")] == truth["wins_losses_draws"]

    result = solve(start, all_moves=True)
    assert {"outcome": result.outcome, "plies": result.plies} == truth["start"]
    found = {start.notation(m.move): {"outcome": m.outcome, "plies": m.plies} for m in result.moves}
    assert found == {move: truth["first_move"][kind] for kind in KINDS for move in KINDS[kind]}


def test_a_blocked_player_passes():
    blocked = load_game("achi").read_position("XO./XOO/OXX X")
    assert str(blocked.after("pass")) == "XO./XOO/OXX O"
    with pytest.raises(InputError, match="type pass"):
        blocked.after("a1-b1")


def test_a_line_counts_only_after_the_oldest_mark_has_gone():
    position = load_game("vanishing").after("a1", "a2", "b1", "b2", "c3", "a3", "c1")
    assert (str(position), position.outcome()) == (".XX/OO./O.X a2b1b2c3a3c1", None)


@pytest.mark.parametrize("text", ["c2-c1", "C2 C1", "c2c1", "6-3", "63", "c2 to c1"])
def test_ways_to_type_a_slide(text):
    position = load_game("achi").read_position("XO./OXX/OXO X")
    assert position.notation(position.read_move(text)) == "c2-c1"


@pytest.mark.parametrize(
    ("name", "text", "move", "cause"),
    [
        ("achi", "XO./OXX/OXO X", "c1", "not a slide"),
        ("achi", "XO./OXX/OXO X", "b1-c1", "no piece on b1"),
        ("achi", "XO./OXX/OXO X", "b3-c1", "not one step"),
        ("achi", "XO./OXX/OXO X", "pass", "only when no piece can move"),
        ("achi", "XO./.../...", "a1-a2", "must place all 4"),
        ("tapatan", "XO./OXX/OXO", "", "only 3 pieces"),
        ("vanishing", "XO./.X./...", "", "oldest"),
        ("vanishing", "XO./.X./... a1b2b1", "", "in turn"),
    ],
)
def test_bad_input_is_refused_with_its_cause(name, text, move, cause):
    with pytest.raises(InputError, match=cause):
        load_game(name).read_position(text).after(move)
