"""Where a text has two readings, it is refused, or an option settles it."""

from random import Random

import pytest

from tests.support import SAMPLES, json_lines
from unbeatable import InputError, load_game

POSITIONS = SAMPLES / "positions"


@pytest.fixture(params=["argument", "input", "file"])
def solving(request, cli, tmp_path):
    """Solves one position, given in each of the ways that `solve` takes one."""

    def run(text, *options):
        (file := tmp_path / "position.txt").write_text(text)
        given = {"argument": [text.strip()], "input": ["-"], "file": ["-f", file]}[request.param]
        found = cli("solve", "--json", *options, *given, stdin=text)
        return (json_lines(found.out) or [{"error": found.err}])[0] | {"code": found.code}

    return run


def sample(name):
    return (POSITIONS / name).read_text()


def test_a_mancala_list_that_may_begin_with_a_store_is_refused(solving):
    found = solving(sample("stores_first_start.txt"), "-g", "mancala")
    assert found["code"] == 2
    assert "--stores first" in found["error"]


def test_the_option_says_where_the_stores_are(solving):
    found = solving(sample("storefirst.txt"), "-g", "mancala", "--stores", "first")
    assert (found["to_move"], found["outcome"], found["score"]) == ("South", "loss", -6)
    found = solving("3 1 0 2 1 0 North", "-g", "kalah:2x2", "--stores", "last")
    assert found["position"] == "3,1+0/2,1+0 North"


def test_no_list_from_a_real_game_is_misread():
    random, start, read = Random(0), load_game("mancala"), 0
    for _ in range(100):
        position = start
        while position.outcome() is None:
            *holes, store = position.holes
            with pytest.raises(InputError, match="--stores"):
                start.read_position(str([store, *holes]))
            if position == start or 2 * position.seeds_in_pits < 48:
                assert start.read_position(str(list(position.holes))).holes == position.holes
                read += 1
            position = position.play(random.choice(position.moves()))
    assert read > 1000


@pytest.mark.parametrize(
    ("text", "same"),
    [(sample("zerobased.txt"), "223377"), ("0011220", "1122331"), ("[3, 3, 0]", "441")],
)
def test_columns_may_count_from_zero(text, same, solving):
    found = solving(text, "-g", "connect4", "--numbering", 0, "--depth", 3)
    assert found["position"] == str(load_game("connect4").read_position(same))
    assert same != "223377" or (found["winner"], found["plies"]) == ("X", 3)


def test_cells_may_count_from_zero(cli):
    table = 'id,moves\n1,4 0\n2,"1,1 0,0"\n3,b2 0\n'
    run = cli("solve", "--numbering", 0, "--moves", 8, "--json", "-f", "-", stdin=table)
    assert [each["position"] for each in json_lines(run.out)] == ["O../.X./..X"] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-g", "connect4", "--numbering", 0, "337"], "there is no column 7"),
        (["-g", "connect4", "330"], "--numbering 0"),
        (["-g", "kalah:2x2", "--numbering", 0], "has neither"),
        (["--stores", "first"], "is for a mancala board"),
        (["--numbering", 0, "--numpad"], "not both"),
    ],
)
def test_a_convention_that_does_not_fit_is_refused(options, cause, cli):
    run = cli("solve", *options)
    assert (run.code, run.out) == (2, "")
    assert cause in run.err


def test_a_list_of_seven_columns_is_read_as_columns(solving):
    found = solving(sample("columns.txt"), "-g", "connect4")
    assert (found["winner"], found["plies"]) == ("X", 1)
    for last in [1, 2, 0, 0, 0, 0], [0, 0, 0, 0, 2, 1]:
        found = solving(str([[0] * 6] * 6 + [last]), "-g", "connect4", "--depth", 1)
        assert found["position"].endswith("/......./......O/......X")
    found = solving(str([[0] * 6] * 6 + [[1, 2] * 3]), "-g", "connect4")
    assert "begin at the bottom" in found["error"]


def test_a_column_that_is_full_of_sides_is_not_passed_over(cli):
    run = cli("solve", "-f", POSITIONS / "whose_go.csv")
    assert (run.code, run.out) == (2, "")
    assert "'whose go' holds only sides" in run.err
    assert "O wins in 1" in cli("solve", "-f", POSITIONS / "whose_go.csv", "--side", "O").out


@pytest.mark.parametrize(
    "text", ["board,winner\nXX./OO./...,O\n", "board,note\nX../.../...,good\nXX./OO./...,O\n"]
)
def test_a_column_of_winners_or_of_notes_is(text, cli):
    run = cli("solve", "-f", "-", stdin=text)
    assert run.code == 0, run
    assert run.out.endswith("X wins in 1 ply. Best move: c1.\n"), run


def test_the_moves_of_gomoku_may_be_joined_by_underscores(solving):
    found = solving("h8_a1_h9_c1_h10_e1_h11_g1", "-g", "gomoku")
    assert (found["winner"], found["plies"]) == ("X", 1)
    assert "....." not in solving("h8_a1_zz", "-g", "gomoku")["error"]
