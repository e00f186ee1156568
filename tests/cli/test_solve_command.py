import sys

import pytest

from tests.support import json_lines, truth_file, truth_rows
from unbeatable import TicTacToe, solve
from unbeatable.cli.solve import full_report

BOARD = "XOX/O../XO."


def solved(cli, *arguments, stdin=""):
    code, out, err = cli("solve", "--json", *arguments, stdin=stdin)
    assert code == 0, err
    assert err.count("\n") == (1 if "--file" in arguments else 0), err
    (record,) = json_lines(out)
    return record


def test_the_json_fields(cli):
    record = solved(cli, BOARD, "--all")
    assert record.pop("nodes") > 0
    assert record.pop("seconds") >= 0
    assert record == {
        "game": "tictactoe",
        "position": BOARD,
        "to_move": "X",
        "outcome": "win",
        "winner": "X",
        "plies": 1,
        "score": None,
        "exact": True,
        "best": "b2",
        "line": ["b2"],
        "depth": None,
        "stopped_by": None,
        "backend": "python",
        "moves": [
            {"move": "b2", "outcome": "win", "plies": 1},
            {"move": "c2", "outcome": "loss", "plies": 2},
            {"move": "c3", "outcome": "loss", "plies": 2},
        ],
    }


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {"outcome": "draw", "winner": None, "plies": None, "exact": True}),
        (["XXX/OO./..."], {"outcome": "loss", "winner": "X", "plies": 0, "best": None, "line": []}),
        ([BOARD, "--weak"], {"outcome": "win", "plies": None, "best": "b2"}),
        (["-g", "mnk:8x8x5", "--time", "0.05"], {"outcome": "unknown", "exact": False}),
        (["---------"], {"position": ".../.../..."}),
        (["--x-o----", "-g", "misere"], {"position": "..X/.O./...", "game": "misere"}),
        (["-X-/---/--O", "O"], {"position": ".X./.../..O O", "to_move": "O"}),
        (["---", "-X-", "---"], {"position": ".../.X./..."}),
        (["--", "-X-------"], {"position": ".X./.../..."}),
        (["--moves", "b2 a1"], {"position": "O../.X./..."}),
        (["--moves", "2,2 1,3"], {"position": "..O/.X./..."}),
        (["--moves", "2,2, 1,3"], {"position": "..O/.X./..."}),
        (["--moves", "b2,a1, 9"], {"position": "O../.X./..X"}),
        (["--moves", "(2,2) (1, 3)"], {"position": "..O/.X./..."}),
        (["--moves", "5,1,9"], {"position": "O../.X./..X"}),
        (["--moves", "7 3", "--numpad"], {"position": "X../.../..O"}),
        ([BOARD, "--moves=c3"], {"winner": "O"}),
    ],
)
def test_arguments(cli, arguments, expected):
    assert expected.items() <= solved(cli, *arguments).items()


def test_the_text_shows_each_move_on_the_board(cli):
    out = cli("solve", BOARD).out
    assert "  2 │ O │ W1│ L2│" in out
    assert "X wins in 1 ply. Best move: b2." in out
    assert "\x1b" not in out


def test_the_text_claims_no_proof_when_time_ran_out(cli):
    out = cli("solve", "-g", "mnk:8x8x5", "--time", "0.05").out
    assert "The outcome is unknown" in out
    assert "Best move so far: " in out


@pytest.mark.parametrize(
    ("game", "moves"),
    [
        ("tictactoe", ""),
        ("tictactoe", "b2 b1"),
        ("tictactoe", "1 4 2 5 3"),
        ("misere:4x4x3", "b2"),
        ("mnk:12x12x3", "f6 a1 g6"),
        ("mnk:4x1x2", "a1"),
    ],
)
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_output_reads_back(cli, game, moves, form):
    written = cli("solve", "-g", game, "--moves", moves, *form).out
    position = solved(cli, "-g", game, "--moves", moves)["position"]
    assert solved(cli, "-", stdin=written)["game"] == game
    assert solved(cli, "--file", "-", stdin=written)["position"] == position

    listed = cli("solve", "--file", "-", stdin=written).out
    assert {"game": game, "position": position}.items() <= solved(cli, "-", stdin=listed).items()


@pytest.mark.parametrize("pasted", ["X\t\t\r\n\tO\t\r\n\t\t\r\n", "X,,\n,O,\n,,\n"])
def test_cells_pasted_from_a_spreadsheet_may_have_an_empty_row(cli, pasted):
    assert solved(cli, "-", stdin=pasted)["position"] == "X../.O./..."


def test_the_side_to_move_survives_the_drawing(cli):
    written = cli("solve", "XO./.X./O.. O").out
    assert solved(cli, "-", stdin=written)["to_move"] == "O"
    assert solved(cli, written)["to_move"] == "O"


def test_a_bad_line_does_not_stop_a_file(cli, tmp_path):
    (tmp_path / "boards.txt").write_text(f"board\n{BOARD}\nXXX/.../...\n\n---------\n")
    code, out, _ = cli("solve", "--file", tmp_path / "boards.txt", "--json")
    good, bad, last = json_lines(out)
    assert (code, good["best"], last["outcome"]) == (2, "b2", "draw")
    assert (list(bad), bad["line_number"]) == (["line_number", "error"], 3)

    code, out, err = cli("solve", "--file", tmp_path / "boards.txt")
    assert (code, len(out.splitlines())) == (2, 2)
    assert err.splitlines()[1].startswith("Error: line 3: XXX/.../... is impossible")


def test_the_truth_files_are_read_as_they_are(cli):
    records = json_lines(cli("solve", "--json", "--file", truth_file("mnk.tsv")).out)
    rows = [[r["game"], r["position"], r["outcome"], str(r["plies"] or "-")] for r in records]
    assert rows == truth_rows("mnk.tsv")

    records = json_lines(cli("solve", "--json", "--file", truth_file("endgames.csv")).out)
    labels = [row[-1] == "positive" for row in truth_rows("endgames.csv", ",")]
    for record, x_has_won in zip(records, labels, strict=True):
        assert (record["winner"] == "X") == x_has_won, record


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["XXX/OOO/..."], "two winners"),
        ([""], "9 cells, but this has 0"),
        (["mnk:4x4x4"], "put -g before it"),
        ([sys.executable], "put --file before it"),
        (["-g", "go"], "no game 'go'"),
        (["--moves", "b2 b2"], "move 2 of --moves: b2 is taken"),
        (["XXX/OO./...", "--moves", "c2"], "after the game ended"),
        (["--file", "no-such-file"], "no-such-file: No such file"),
        (["--file", "-"], "standard input has no position"),
        (["--file", "-", BOARD], "not both"),
        (["--time", "-1"], "above 0 seconds"),
        (["--time", "soon"], "not a valid float"),
        (["--time"], "requires an argument"),
        (["--memory", "1e9"], "from 1 to 65,536 MB"),
        (["--jsno"], "--json"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    code, out, err = cli("solve", *arguments)
    assert (code, out) == (2, "")
    assert cause in err


def test_depths_are_reported_on_standard_error(cli):
    code, out, err = cli("solve", "-g", "chess", "--depth", 3)
    assert code == 0
    assert [line.split()[:3] for line in err.splitlines()] == [["depth", n, "score"] for n in "123"]
    assert "no proof within the depth limit" in out
    assert "Estimate for White at depth 3" in out


@pytest.mark.parametrize(
    ("game", "moves", "position"),
    [
        ("kalah:4x1", "4,3", "1,1,0,0+3/0,1,1,1+0 North"),
        ("nim", "a2, b1;c5", "1,3,0 Second"),
        ("tapatan", "1 3 5 4 7 9 1-2", ".XO/OX./X.O O"),
        ("examples.odd_coin:OddCoin", "6 either against 6 either left", "suspects=Coins(either=0,"),
    ],
)
def test_a_list_of_moves_is_split_as_the_game_writes_them(cli, game, moves, position):
    assert solved(cli, "-g", game, "--moves", moves, "--depth", 1)["position"].startswith(position)


def test_a_board_shows_margins_where_a_game_has_them():
    class Scored(TicTacToe):
        max_score = 2

        def outcome(self):
            return super().outcome() and 2 * super().outcome()

    report = full_report(solve(Scored().read_position("XOX/O../XO."), all_moves=True))
    assert all(words in report for words in ("W+2", "L-2", "A number is the margin."))
