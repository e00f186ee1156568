"""Tables, JSON and game records: each is read by what it says of itself, or refused."""

import csv
import io
import json
from random import Random

import pytest

from tests.support import SAMPLES, json_lines, reachable, truth_rows
from unbeatable import Game, InputError, TicTacToe, load_game, solve
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.positions import read_positions
from unbeatable.games.registry import rules_of

O_WINS = {"to_move": "O", "winner": "O", "plies": 1}
C4 = load_game("connect4")
FEN = "6k1/5ppp/8/8/8/8/r4PPP/3R2K1 b - - 0 30"
SCHOLAR = "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 4 4"


def c4(moves, **more):
    return {"position": str(C4.read_position(moves))} | more


EXPECTED = {
    **{name: [O_WINS] for name in ("section_row.csv", "hash_side.csv", "player.csv", "side.jsonl")},
    "caption.txt": [O_WINS] * 2,
    "ragged.csv": [O_WINS] * 3,
    "line_break_in_cell.csv": [{"id": "1"}, {}, {"to_move": "O"}, {"id": "4"}],
    "hash_name.csv": [{"id": "Puzzle #1"}, {}, {}],
    "excel_name.csv": [{"to_move": "X"}, {"line_number": 3}, {"to_move": "O"}],
    "shifted.csv": [{"position": "XO./.../..."}] * 2,
    "game_col.csv": [{"game": "misere"}],
    "numbered_c4.txt -g connect4": [{"line_number": 1}, {"line_number": 2}],
    "numbered_c4.txt -g connect4 --column 2": [c4("445566"), c4("445577")],
    "ttt_numbered_header.csv": [{"outcome": "draw", "best": "b3"}, {"plies": 1, "best": "c1"}],
    "ttt_always_o.txt --side O": [O_WINS | {"best": "c2"}, {"outcome": "draw", "best": "b2"}],
    "puzzles.csv -g chess": [{"winner": "White", "plies": 1, "best": "d1d8", "id": "aaaaa"}],
    "kalah_common_capture.txt -g mancala": [{"outcome": "loss", "score": -2}],
    "kalah_common_capture.txt -g kalah": [{"outcome": "win", "score": 4}],
    "c4_by_columns.data -g connect4 --weak": [
        c4("43542611", outcome="loss"),
        c4("11276644", outcome="win"),
    ],
    **{
        f"{name} -g connect4 --weak": [
            c4("4354261177", outcome="loss"),
            c4("435426117723", outcome="win"),
        ]
        for name in ("c4_42_columns.csv", "c4_board_key.jsonl")
    },
    "ttt_source_code.txt": [{"position": "XX./OO./..."}],
    "ttt_dict.txt": [{"position": "XX./OO./..."}],
    "kalah_14_numbers.txt -g kalah": [{"score": 2, "best": "6", "winner": "South"}],
    "nim_last_loses.txt -g misere-nim": [{"outcome": "win", "best": "c3"}],
    "game.pgn -g chess": [{"position": SCHOLAR, "best": "h5f7"}],
    "gomoku_record.psq -g gomoku": [{"winner": "X", "plies": 1}],
    "gomoku_run_together.txt -g gomoku": [{"winner": "X", "plies": 1}],
}


@pytest.mark.parametrize("case", EXPECTED)
def test_files_as_people_bring_them(cli, case):
    name, *options = case.split()
    run = cli("solve", "--json", "-f", SAMPLES / "positions" / name, *options)
    records = json_lines(run.out)
    assert [
        {key: r.get(key) for key in e} for r, e in zip(records, EXPECTED[case], strict=True)
    ] == EXPECTED[case]
    assert run.err.startswith("Reading ")
    assert run.err.count("\n") == 1


@pytest.mark.parametrize("name", ["mancala:6x1", "mancala:6x2", "mancala:6x3"])
def test_the_values_of_mancala(name):
    (row,) = (row for row in truth_rows("mancala.tsv") if row[0] == name)
    result = solve(load_game(name))
    assert [result.outcome.value, f"{result.score:g}"] == row[1:]


def test_misere_nim_follows_boutons_rule():
    for position in reachable(load_game("misere-nim:1,2,4")):
        a, b, c = position.heaps
        loses = a ^ b ^ c == (max(a, b, c) < 2)
        assert solve(position, weak=True).outcome == ("loss" if loses else "win")


@pytest.mark.parametrize(
    ("name", "words"),
    [("mnk:6x5x4", "6x5 board. 4 or"), ("connect4:5x4", "is 5x4."), ("mancala:3x2", "3 pits")],
)
def test_the_rules_describe_the_size(name, words):
    assert words in rules_of(load_game(name))


def read(text, game="tictactoe", **options):
    try:
        entries = read_positions(text.splitlines(), Reading(load_game(game), **options))
        return [str(entry.found) for entry in entries]
    except InputError as error:
        return [str(error)]


O_MOVES = "XX./OO./... O"
GOMOKU = str(load_game("gomoku").after("h8", "a1", "i8"))
UCI_NAMES = ",".join(letter + str(row) for letter in "abcdefg" for row in range(1, 7))


@pytest.mark.parametrize(
    ("text", "game", "positions"),
    [
        (
            '[{"board": "XX./OO./...", "turn": "o"}, {"board": "XX./OO./..."}]',
            "",
            [O_MOVES, O_MOVES[:-2]],
        ),
        ('{\n"puzzles": [\n{"state": [1,1,0,2,2,0,0,0,0], "mark": 2}\n]\n}', "", [O_MOVES]),
        ('{\n "board": "XX./OO./...",\n "side": "O"\n}', "", [O_MOVES]),
        ('["XX./OO./... O", "X../.../..."]', "", [O_MOVES, "X../.../..."]),
        ("[[1,0,0,0,0,0,0,0,0],\n[1,2,0,0,0,0,0,0,0]]", "", ["X../.../...", "XO./.../..."]),
        ("| board | turn |\n|---|---|\n| `XX./OO./...` | O |", "", [O_MOVES]),
        ("id board turn\n1 XX./OO./... O", "", [O_MOVES]),
        ("# board,turn\nXX./OO./...,O", "", [O_MOVES]),
        ("a,b\nx,XX./OO./... O\na,b\nx,XX./OO./... O", "", [O_MOVES] * 2),
        ('moves,n\n"b2 a1",2', "", ["O../.X./..."]),
        ("XX./OO./... # O to move\nPuzzle #2: X../.../...", "", [O_MOVES, "X../.../..."]),
        ("O to move\nXX.\nOO.\n...\nO to move\nXX.\nOO.\n...", "", [O_MOVES] * 2),
        (
            "const b = [\n ['x','x',''], // top\n ['o','o',''],\n ['','',''],\n];",
            "",
            [O_MOVES[:-2]],
        ),
        ("int[][] b = new int[][] {{1,1,0},{2,2,0},{0,0,0}};", "", [O_MOVES[:-2]]),
        (
            "b = {'7':'X','8':' ','9':' ','4':' ','5':' ','6':' ','1':' ','2':' ','3':' '}",
            "",
            ["X../.../..."],
        ),
        (f"{UCI_NAMES}\nx,o{',b' * 40}", "connect4", [str(C4.after(0, 0))]),
        ('heaps,turn\n"1,2",second', "nim", ["1,2 Second"]),
        (f"aaaaa,{FEN},a2b2 d1d8,600,70", "chess", ["6k1/5ppp/8/8/8/8/1r3PPP/3R2K1 w - - 1 31"]),
        ("1. e4 {best} e5 (1... c5) 2. Bc4 $1 Nc6\n3. Qh5 Nf6?? 1-0", "chess", [SCHOLAR]),
        (
            "(;GM[4]C[a (b\\]];B[hh];W[aa](;B[ih])(;B[cc]))\n(;B[hh];W[aa];B[ih])",
            "gomoku",
            [GOMOKU] * 2,
        ),
        ("Piskvorky 15x15, 11:11, 0\n8,8,1\n1,1,0\n9,8,7\na.zip", "gomoku", [GOMOKU]),
        ("H8A1I8", "gomoku", [GOMOKU]),
    ],
)
def test_what_people_bring(text, game, positions):
    assert read(text, game or "tictactoe") == positions


@pytest.mark.parametrize(
    ("text", "game", "cause"),
    [
        ("before,after\nX../.../...,XO./.../...", "", "--column"),
        ("a,b,c,d,e,f,g,h,i,j\n1,0,0,0,0,0,0,0,0,1", "", "--column"),
        ("m1,m2,m3,class\n4,1,0,win", "", "look like moves"),
        ("board,turn\nXX./OO./...,5", "", "--side"),
        ("board,turn\nX../.../...,X", "", "it is O's turn"),
        ("board,turn\nO to move,\n", "", "this has 0"),
        ('board,note\nX../.../...,"open\nXO./.../...,b', "", "quote"),
        ("O to move\n\nXX./OO./...", "", "--side O"),
        ("XX.\nOO.\n...\nPuzzle 2: O to move\nXX.\nOO.\n...", "", "unclear which board"),
        ('[{"board": "X../.../..."},', "", "JSON"),
        ("3302", "connect4", "counted from 0"),
        ("moves,n\n4 0 8,3", "", "counted from 0"),
        ('[Event "?"]\n\n1. e4 e5 2. Sf3', "chess", "English"),
        ('[Event "?"]\n\n1. e4 e5 2. Ke3', "chess", "move 3"),
        ('[Event "?"]\n\n1. e4', "", "add -g chess"),
        ("(;SZ[19];B[aa])", "gomoku", "-g mnk:19x19x5"),
        ("(;GM[1];B[aa])", "gomoku", "not of gomoku"),
    ],
)
def test_what_could_be_misread_is_refused(text, game, cause):
    assert cause in read(text, game or "tictactoe")[0]


def test_a_note_names_each_column(cli):
    text = "id;who;board;to_move;rating\n7;Ann;XX./OO./...;O;900"
    run = cli("solve", "-f", "-", stdin=text)
    assert run.err == (
        "Reading standard input as a table with semicolons: the position in board, the side in "
        "to_move, the id in id; not used: who, rating.\n"
    )
    assert run.out.endswith("\t# 7\n")
    assert read(run.out) == [O_MOVES]


def test_a_file_that_is_wrong_throughout_gets_one_message(cli, tmp_path):
    (file := tmp_path / "games.txt").write_text("4453 1\n" * 3000)
    run = cli("solve", "-f", file, "--json")
    assert run.code == 2
    assert run.out == ""
    assert run.err.count("Error") == 1
    assert "3,000" in run.err
    file.write_text("4453 1\n" * 30 + "X../.../...")
    assert len(json_lines(cli("solve", "-f", file, "--json").out)) == 31


@pytest.mark.parametrize(
    ("arguments", "side"),
    [
        (["XX./OO./..."], "O"),
        (["XX./OO./... X"], "X"),
        (["O../.../..."], "X"),
        ([], "O"),
        (["-g", "nim", "1,2"], "Second"),
        (["-g", "examples.sticks:Sticks", "4"], "MIN"),
    ],
)
@pytest.mark.parametrize("command", ["solve", "explain"])
def test_side_counts_where_the_position_does_not_say(cli, command, arguments, side):
    record = json_lines(cli(command, *arguments, "--side", "min", "--json").out)[0]
    assert record["to_move"] == side


def test_pgn_in_moves(cli):
    pgn = '[Event "x"] [Result "*"] 1. e4 e5 2. Bc4 {!} Nc6 3. Qh5 Nf6 *'
    assert (
        json_lines(cli("solve", "-g", "chess", "--moves", pgn, "--json").out)[0]["best"] == "h5f7"
    )


AWKWARD = ["Puzzle #1", "#2", "O", "x", 'a "b"', "a,b;c|d\te", "two\nlines", "", "7", "é"]


def random_table(random, positions):
    """The text of a table of these positions."""
    marks = random.choice(["XO.", "xob", ("1", "-1", "0"), "120"])
    columns = {
        random.choice(["to_move", "Turn", "side to move", "player"]): lambda p: p.player_name(
            p.turn
        )
    }
    if random.random() < 0.5:
        columns[random.choice(["board", "Position", "state", "layout"])] = lambda p: str(p)[:11]
    else:
        name = random.choice(["s{}", "cell_{}", "{}", "Box {}"]).format
        for at in range(9):
            columns[name(at + 1)] = lambda p, at=at: marks["XO.".index(p.cells[at])]
    for extra in random.sample(
        ["name", "id", "note", "rating", "winner", ""], random.randint(0, 3)
    ):
        columns[extra] = lambda p, odd=AWKWARD + ["misere"] * (extra == "name"): random.choice(odd)
    names = random.sample(list(columns), len(columns))
    rows = [[columns[name](position) for name in names] for position in positions]
    if random.random() < 0.2:
        return "\n".join(json.dumps(dict(zip(names, row, strict=True))) for row in rows)
    for _ in range(random.randint(0, 2)):
        rows.insert(random.randint(0, len(rows)), ["Easy puzzles", *[""] * (len(names) - 1)])
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text := io.StringIO(), delimiter=random.choice(",;\t|"), quoting=quoting)
    writer.writerows([names, *rows])
    return text.getvalue()


def test_a_random_table_reads_back_whole_or_is_refused():
    random, whole = Random(0), 0
    either = [*reachable(TicTacToe()), *reachable(TicTacToe(turn=-1))]
    unfinished = sorted((each for each in either if each.outcome() is None), key=str)
    for _ in range(3000):
        text = random_table(random, positions := random.sample(unfinished, 4))
        try:
            found = [each.found for each in read_positions(text.splitlines(), Reading(TicTacToe()))]
        except InputError:
            continue
        if any(isinstance(each, Game) for each in found):
            assert found == positions, text
            whole += 1
    assert whole > 2900
