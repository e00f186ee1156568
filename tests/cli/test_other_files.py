"""Files of positions for the games that have no board of X and O, or more than a board."""

import pytest

from tests.support import PROJECT, json_lines

FEN = "7k/8/6K1/8/8/8/8/R7 w - - 0 1"
STICKS = str(PROJECT / "examples/sticks.py")


def read(cli, game, text):
    out = cli("solve", "-g", game, "--file", "-", "--json", "--depth", 1, stdin=text).out
    return [record.get("position", "error") for record in json_lines(out)]


@pytest.mark.parametrize(
    ("game", "text", "positions"),
    [
        ("chess", f'Mates for class 3\n{FEN[:-4]} bm Ra8#; id "a, b";\n', [FEN]),
        ("chess", f"fen\n{FEN}\n", [FEN]),
        ("chess", f"id,fen,note\n7,{FEN},easy\n", [FEN]),
        ("chess", f"first\t{FEN}\n{FEN};x\n", [FEN, FEN]),
        ("chess", f"kk6/8/8 w - -\n{FEN}\n", ["error", FEN]),
        ("nim", "3,4,5\n1 2 Second\n3,4,x\n3;4;5\n", ["3,4,5", "1,2 Second", "error", "error"]),
        ("nim", 'heaps,label\n"3,4",easy\n3,4,5,easy\n', ["3,4", "error"]),
        ("nim", 'sep=,\nValues,\nheaps,label\n"3,4",a\ttab\n', ["3,4"]),
        ("nim", "a,b,c\n3,4,5\n", ["3,4,5"]),
        ("vanishing", '"XO./.X./... a1b1b2"\n', ["XO./.X./... a1b1b2"]),
        ("nim", "7\t3,4,5\twin\t11\n", ["3,4,5"]),
        ("tictactoe", 'nim:3,4,5\t1,2\nkalah:2x1,"1,0+1/1,1+0"\n', ["1,2", "1,0+1/1,1+0"]),
        ("vanishing", "XO./.X./... a1b1b2\twin\n", ["XO./.X./... a1b1b2"]),
        ("achi", "position,to_move\nXO./OXX/OXO,O\n", ["XO./OXX/OXO O"]),
        (STICKS, "7\nleft=5 turn=MIN\teasy\nseven\n", ["left=7", "left=5 turn=MIN", "error"]),
    ],
)
def test_positions_are_found_or_refused(cli, game, text, positions):
    assert read(cli, game, text) == positions


@pytest.mark.parametrize("form", [[], ["--json"]])
@pytest.mark.parametrize("game", ["achi", "vanishing", "nim", "kalah:3x2", "chess", STICKS])
def test_the_output_reads_back(cli, game, form):
    (position,) = json_lines(cli("solve", "-g", game, "--depth", 1, "--json").out)
    written = cli("solve", "-g", game, "--depth", 3, *form).out
    assert read(cli, game, written * 2) == [position["position"]] * 2
    in_one_line = cli("solve", "-g", game, "--depth", 1, "--file", "-", stdin=written).out
    assert read(cli, game, in_one_line) == [position["position"]]


def test_a_file_of_positions_runs_no_code(cli, tmp_path):
    game, trace = tmp_path / "game.py", tmp_path / "ran"
    game.write_text(f"open({str(trace)!r}, 'w').close()")
    lines = [f"Position 7 in {game}", f"{game}\t7", f'{{"game": "{game}", "position": "7"}}']
    assert cli("solve", "--file", "-", stdin="\n".join(lines)).code == 2
    assert not trace.exists()


@pytest.mark.parametrize(
    "header",
    [
        "class,a1,a2,a3,b1,b2,b3,c1,c2,c3",
        "class,TL,ML,BL,TM,MM,BM,TR,MR,BR",
        "class,top-left,middle-left,bottom-left,top-middle,middle-middle,bottom-middle,top-right,"
        "middle-right,bottom-right-square",
    ],
)
def test_columns_that_are_named_after_cells_may_stand_in_any_order(cli, header):
    assert read(cli, "tictactoe", f"{header}\nx,x,o,x,o,b,o,x,b,b\n") == ["XOX/O../XO."]


@pytest.mark.parametrize("number", ["2.25258E+36", "4453.0"])
def test_columns_played_that_a_spreadsheet_has_spoilt_are_refused(cli, number):
    run = cli("solve", "-g", "connect4", "--file", "-", stdin=f"moves,score\n{number},1\n")
    assert run.code == 2
    assert "was saved as a number" in run.err


def test_a_spoilt_number_is_not_split_at_its_decimal_comma(cli):
    run = cli("solve", "-g", "connect4", "-f", "-", "--depth", "1", stdin="2,25E+36;1\n")
    assert run.code == 2
    assert "was saved as a number" in run.err


def test_named_cells_count_beside_a_column_called_board(cli):
    text = "board,a1,a2,a3,b1,b2,b3,c1,c2,c3\n1,x,b,b,o,x,b,b,b,b\n"
    run = cli("solve", "-f", "-", "--json", stdin=text)
    assert [record["position"] for record in json_lines(run.out)] == ["XO./.X./..."]


@pytest.mark.parametrize("header", ["position,p1,p2,q1,q2", "game state,p1,p2,q1,q2"])
def test_other_columns_are_not_taken_for_cells(cli, header):
    run = cli("solve", "-f", "-", "--json", stdin=f"{header}\nXOX/O../XO.,1,2,3,4\n")
    assert [record["position"] for record in json_lines(run.out)] == ["XOX/O../XO."]
