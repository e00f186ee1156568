import pytest
from hypothesis import given, settings

from tests.support import drop_positions, json_lines, judge, judge_move, truth_file
from unbeatable import InputError, check_game, load_game, solve
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.positions import read_positions

START = load_game("connect4")
ROWS = ["......."] * 4 + ["...O...", "..OXX.."]
GRID = "/".join(ROWS)
NUMBERS = "1 2 3 4 5 6 7"
SPACED = [" ".join(row) for row in ROWS]
DRAWINGS = [
    "\n".join(ROWS),
    "\n".join([NUMBERS, *SPACED]),
    "\n".join([*SPACED, NUMBERS]),
    "\n".join(f"|{'|'.join(row)}|" for row in ROWS),
    "\n".join(ROWS).translate(str.maketrans("XO", "RY")),
    "\n".join(ROWS).translate(str.maketrans("XO.", "🔴🟡⚪")),
    "\n".join(ROWS).translate(str.maketrans("XO.", "120")),
    "\n".join(SPACED).translate(str.maketrans("XO.", "120")),
    "\n".join(SPACED).translate(str.maketrans("XO", "RB")),
    "\n".join(f"{6 - row} {text}" for row, text in enumerate(SPACED)),
]


@pytest.mark.parametrize("name", ["connect4", "Connect-Four", "connect four:7x6", "connect4:7×6"])
def test_its_names(name):
    assert load_game(name) == START


@pytest.mark.parametrize("name", ["connect4:4x4", "connect4:1x9", "connect4:12x2", "connect4:10x9"])
def test_it_keeps_the_contract(name):
    check_game(load_game(name), time=0.5)
    assert load_game(name).game_name == name


@pytest.mark.parametrize(
    "text",
    [
        *("4453", " 4 4 5 3 ", "4,4,5,3", "[4, 4, 5, 3]", "4-4-5-3", '"4453"', GRID, GRID.lower()),
        "".join(ROWS).translate(str.maketrans("XO.", "120")),
        str([[".XO".index(mark) for mark in row] for row in ROWS]),
        *DRAWINGS,
    ],
)
def test_a_position_in_any_form(text):
    assert str(START.read_position(text)) == GRID


@pytest.mark.parametrize("text", DRAWINGS)
def test_drawings_and_lists_of_moves_share_a_file(cli, text):
    lines = f"4453211\n1212344\n{text}\n4 4 5 3 2 1 1\n"
    run = cli("solve", "-g", "connect4", "--file", "-", "--json", "--depth", 1, stdin=lines)
    expected = [str(START.read_position(each)) for each in ("4453211", "1212344", GRID, "4453211")]
    assert [each.get("position") for each in json_lines(run.out)] == expected


@pytest.mark.parametrize(
    "lines",
    [
        "4453 -2",
        "4453\t11",
        "4453,3",
        "moves score\n4453 2",
        "id,moves\n7,4453",
        "connect4 4453",
        "score,moves\n3,4453",
        "game,moves,score\n1,4453,2",
        "4,4,5,3,18",
        "Ada,4453",
        f"7,{GRID}",
        f"{GRID} 4",
    ],
)
def test_other_columns_are_passed_over(cli, lines):
    run = cli("solve", "-g", "connect4", "--file", "-", "--json", "--depth", 1, stdin=lines)
    assert [each.get("position") for each in json_lines(run.out)] == [GRID]


def test_short_games_with_scores_are_not_rows_of_a_drawing(cli):
    games = {"4455 -1": "4455", "4456 11": "4456", "47 4": "47", "4 -1": "4"}
    run = cli("solve", "-g", "connect4", "-f", "-", "--json", "--depth", 1, stdin="\n".join(games))
    expected = [str(START.read_position(moves)) for moves in games.values()]
    assert [each.get("position") for each in json_lines(run.out)] == expected


@pytest.mark.parametrize(
    "lines", ["moves,score\n44,1\nn/a,4", "moves,score\n44,1\n,4", "44,1\nn/a,4", "44 1\n4x4 4"]
)
def test_a_score_never_stands_in_for_bad_moves(cli, lines):
    run = cli("solve", "-g", "connect4", "--file", "-", "--json", "--depth", 1, stdin=lines)
    good, bad = json_lines(run.out)
    assert "error" not in good
    assert "error" in bad


def test_a_row_number_is_not_taken_for_a_game(cli):
    run = cli("solve", "-g", "connect4", "--file", "-", "--depth", 1, stdin="7,4453")
    assert run.code == 2
    assert "is the position 7 or 4453?" in run.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4444444", "move 7 of '4444444': column 4 is full"),
        ("4483", "move 3 of '4483': '8' is not a column; type 1 to 7"),
        ("3342 -2", "is not a position; write the columns played"),
        ("3302", "'0' is not a column; type 1 to 7"),
        ("12121212", "move 8 .* comes after the game ended"),
        ("/".join([*ROWS[:4], "X..O...", "..OXX.."]), "an X in column 1 is in mid-air"),
        ("/".join([*ROWS[:4], ".......", "XXX...."]), "counts can differ by one at most"),
        (
            "/".join([*ROWS[:3], "X......", "OOOX...", "XXXXO.O"]),
            "stones lie on top of X's line|ended",
        ),
        ("/".join([*ROWS[:4], "OOOX...", "XXXX..O"]), "stones lie on top of X's line"),
        ("/".join(ROWS[1:]), "a 7x6 board has 42 cells in 6 rows.*connect4:7x5"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        START.read_position(text)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("connect4:3x3", "needs four columns or four rows"),
        ("connect4:20x6", "from 1 to 19"),
        ("connect4:7", "COLSxROWS"),
    ],
)
def test_a_bad_board_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        load_game(name)


def test_wide_boards_have_columns_of_two_digits():
    wide = load_game("connect4:12x4")
    assert wide.read_position("12") == wide.after(11)
    assert wide.read_position("10 11 1") == wide.after(9, 10, 0)
    with pytest.raises(InputError, match="'13' is not a column"):
        wide.read_position("13")
    assert wide.read_position("445") == wide.after(3, 3, 4)


@pytest.mark.parametrize("moves", ["4453", "4 4 5 3", "1. 4 4 2. 5 3", "d d e c"])
def test_moves_on_the_command_line(cli, moves):
    run = cli("solve", "-g", "connect4", "--moves", moves, "--json", "--depth", 1)
    assert json_lines(run.out)[0]["position"] == GRID


@settings(max_examples=150)
@given(drop_positions(empty=(1, 9), most_bits=90))
def test_candidates_hold_a_best_move_and_mirror_images_share_a_key(position):
    assert judge(position) in [judge_move(position, move) for move in position.candidates()]
    rows = position._grid.write(position.cells).split("/")
    side = position.player_name(1 if position.turn > 0 else -1)
    mirrored = position.read_position("/".join(row[::-1] for row in rows) + f" {side}")
    assert mirrored.key() == position.key()
    assert position.read_position(str(position)) == position


def test_painted_stones_drop():
    assert START._editor_paint(0, 3, "X") == START.after(3)
    assert (
        START.after(3, 3)._editor_paint(5, 3, "empty").cells == START._editor_paint(2, 3, "O").cells
    )


@pytest.mark.parametrize("side", ["Yellow to move", "Y to play", "black's turn"])
def test_a_colour_may_have_the_move(cli, side):
    text = "\n".join([*ROWS[:4], "...R...", "...Y...", side])
    run = cli("solve", "-g", "connect4", "--file", "-", "--json", "--depth", 1, stdin=text)
    assert [each["to_move"] for each in json_lines(run.out)] == ["O"]
    assert START.read_position(text).turn == -1


@pytest.mark.parametrize("first", [NUMBERS, "1,2,3,4,5,6,7"])
def test_a_game_may_play_the_columns_in_order(first):
    found = [
        position for _, position, _ in read_positions([first, "4 4 4 4 4 4 3"], Reading(START))
    ]
    assert found == [START.read_position("1234567"), START.read_position("4444443")]


def test_a_bad_first_row_is_not_taken_for_a_second_header(cli):
    lines = "id,moves,score\n1,n/a,4\n2,4453,3"
    run = cli("solve", "-g", "connect4", "--file", "-", "--json", "--depth", 1, stdin=lines)
    assert [each.get("position") for each in json_lines(run.out)] == [None, GRID]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["4453"], "add -g connect4"),
        (["connect4", "4453"], "'connect4' is a game, not a position; put -g before it"),
        (["-g", "connect4", "--moves", "4. 4."], "has only move numbers"),
    ],
)
def test_a_near_miss_gets_advice(cli, arguments, advice):
    assert advice in cli("solve", *arguments).err


@pytest.mark.parametrize("depth", [2, 3, 4, 5])
def test_the_plain_search_opens_a_big_board_near_the_centre(depth):
    assert solve(load_game("connect4:9x14"), depth=depth).move in (3, 4, 5)


@pytest.mark.parametrize("name", ["begin-easy", "begin-hard"])
def test_every_line_of_a_benchmark_file_is_read(name):
    lines = truth_file(f"connect4/{name}.txt").read_text().splitlines()
    expected = [START.after(*line.split()[0]) for line in lines]
    assert [position for _, position, _ in read_positions(lines, Reading(START))] == expected


@pytest.mark.parametrize(
    ("reply", "options"),
    [("column", ["--board", "grid"]), ("column + 1, 0.5", ["--numbering", "1"])],
)
def test_a_bot_that_takes_a_grid_and_gives_a_column_is_audited(cli, tmp_path, reply, options):
    source = f"def best_move(board):\n    column = board[0].index(0)\n    return {reply}\n"
    (tmp_path / "bot.py").write_text(source)
    run = cli("audit", "-g", "connect4:4x4", tmp_path / "bot.py", "--json", *options)
    sides = json_lines(run.out)[0]["sides"]
    assert (sides["X"]["verdict"], sides["X"]["shortest_loss"][0]) == ("beatable", "1")
