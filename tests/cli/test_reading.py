import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.games.boards import DRAWN, ON_ONE_LINE, REFUSED
from unbeatable import MNK, InputError, TicTacToe
from unbeatable.cli.reading.entry import Reading
from unbeatable.cli.reading.positions import read_positions
from unbeatable.system.files import MAX_FILE_BYTES, read_lines

BOARD = "XOX/O../XO."
OTHER = ".../XOO/.X."


def read(text):
    return str(TicTacToe().read_position(text))


def read_file(data):
    data = data.encode() if isinstance(data, str) else data
    lines = read_lines(io.BufferedReader(io.BytesIO(data)), "the file")
    return [
        (number, str(found)) for number, found, _ in read_positions(lines, Reading(TicTacToe()))
    ]


def boards_in(data):
    return [found for _, found in read_file(data)]


@pytest.mark.parametrize("text", ON_ONE_LINE + DRAWN)
def test_every_form_reads_alone_and_in_a_file(text):
    assert read(text) == BOARD
    assert boards_in(text) == [BOARD]
    assert boards_in(f"{OTHER}\n{text}\n\n{text}\n{OTHER}\n") == [OTHER, BOARD, BOARD, OTHER]


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("---------", ".../.../..."),
        ("---\n---\n---", ".../.../..."),
        ("123456789", ".../.../..."),
        ("   |   |\n---+---+---\n   |   |\n---+---+---\n   |   |", ".../.../..."),
        ("___|___|___\n___|_X_|___\n   |   |   ", ".../.X./..."),
        ("7 8 9\n4 X 6\n1 2 3", ".../.X./..."),
        ("1 2 3\n4 X 6\n7 8 9", ".../.X./..."),
        ("0 0 0\n1 0 0\n2 0 0", ".../X../O.."),
        ("    X    ", ".../.X./..."),
        ("X   O   X", "X../.O./..X"),
        ("- - - - O - - - X", ".../.O./..X"),
        ("\t\t\t\tX\t\t\t\t", ".../.X./..."),
        ("O../.X./.O.", "O../.X./.O."),
        ("XO./.X./O.. O", "XO./.X./O.. O"),
        ("XO..X.O.. o", "XO./.X./O.. O"),
        ("[[1,2,0],[0,1,0],[2,0,0]] O", "XO./.X./O.. O"),
        ("XO.\n.X.\nO..\nO", "XO./.X./O.. O"),
        ("XO.\n.X.\nO..\nO's turn", "XO./.X./O.. O"),
        ("XO./.X./O.. (O)", "XO./.X./O.. O"),
        ("X00/000/000", "X../.../..."),
        ("XXX/OO./O.. O", "XXX/OO./O.. O"),
    ],
)
def test_forms_that_could_be_taken_for_something_else(text, board):
    assert read(text) == board
    assert boards_in(text) == [board]


@pytest.mark.parametrize(("text", "cause"), REFUSED)
def test_a_bad_board_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(text)
    first, good, last = boards_in(f"{text}\n{BOARD}\n{text}\n")
    assert cause in first
    assert (good, last) == (BOARD, first)


def test_two_lines_that_no_one_move_makes_are_refused():
    with pytest.raises(InputError, match="after the game ended"):
        MNK(4, 4, 3).read_position("XXX./OO.O/XXX./OO..")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_files_as_they_are_saved(encoding, end):
    lines = ["Résumé of positions", "", "board,note", "# first", "×o×/o../×o.,é", ",,", OTHER]
    assert read_file(end.join(lines).encode(encoding)) == [(5, BOARD), (7, OTHER)]


@pytest.mark.parametrize(
    "line",
    [
        f"{BOARD}\twin\t1",
        f"{BOARD};win",
        f"{BOARD} win 1",
        f"{BOARD}  # a comment",
        f"| {BOARD} | win |",
        f'"{BOARD}","a, b"',
        f"17,alice,{BOARD},X",
        f"tictactoe {BOARD}",
        f"Puzzle 1: {BOARD}",
        "XOXO..XO.,,,,,,,,,",
        f"A title,,,,,,,,,\n{BOARD}",
        f"| board | note |\n|---|---|\n| {BOARD} | a |",
        '"x,o,x,o,b,b,x,o,b",win',
        "[[1,2,1],[2,0,0],[1,2,0]]\twin",
        f'{{"game": "tictactoe", "position": "{BOARD}"}}',
    ],
)
def test_other_columns_are_ignored(line):
    assert boards_in(line) == [BOARD]


@pytest.mark.parametrize(
    ("text", "board"),
    [
        ("name,a1,b1,c1,a2,b2,c2,a3,b3,c3\nB,x,,,,o,,,,", "X../.O./..."),
        (",0,1,2,3,4,5,6,7,8\n0,1,-1,0,0,0,0,0,0,0", "XO./.../..."),
        ("0,1,2,3,4,5,6,7,8\n1,-1,0,0,0,0,0,0,0", "XO./.../..."),
        ("board,To move\nXX./OO./...,O", "XX./OO./... O"),
        ("id;turn;board\n7;o;XX./OO./...", "XX./OO./... O"),
        ("board,winner\nXX./OO./...,O", "XX./OO./..."),
        ("Puzzle 1 (O to move): XX./OO./...", "XX./OO./... O"),
    ],
)
def test_a_header_or_a_remark_says_what_the_columns_are(text, board):
    assert boards_in(text) == [board]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("XX./OO./...,O", "is the O the side to move?"),
        ("XX./OO./...\tO", "is the O the side to move?"),
        ("O to move\n\nXX.\nOO.\n...", "right after its board"),
        ("Puzzle 1: XOX/OZ./XO.", "unknown mark 'Z'"),
        ("Ann,easy,x,b,b,b,o,b,b,b", "9 cells, but this has 8"),
        ("board,turn\nXX./OO./...,white", "'white' is not a side"),
    ],
)
def test_what_may_be_a_position_is_never_passed_over(text, cause):
    assert cause in boards_in(text)[0]


def test_a_real_list_is_read():
    assert read([["X", "O", "X"], ["O", None, None], ["X", "O", None]]) == BOARD


def test_a_first_column_may_name_the_game():
    ((_, found, _),) = read_positions(["mnk:4x3x3\t..../X.O./..X.\twin"], Reading(TicTacToe()))
    assert found == MNK(4, 3, 3).after("a2", "c2", "c3")


def test_drawings_and_empty_boards_may_follow_each_other():
    assert boards_in("XOX\nO..\nXO.\n...\nXOO\n.X.") == [BOARD, OTHER]
    assert boards_in(f"---------\n---------\n{BOARD}") == [".../.../..."] * 2 + [BOARD]


def test_words_after_a_position_are_a_bad_line():
    assert [number for number, _ in read_file(f"title\n{BOARD}\nnonsense")] == [2, 3]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"X" * 30_000, "past the limit of 20,000 characters"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"PK\x03\x04\x14\0", "save it as CSV"),
    ],
    ids=["long", "binary", "workbook"],
)
def test_files_that_are_not_positions(data, cause):
    with pytest.raises(InputError, match=cause):
        read_file(data)


def test_input_past_a_limit_is_refused(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with (tmp_path / "big").open("rb") as file, pytest.raises(InputError, match="the limit is"):
        next(read_lines(file, "big"))
    with pytest.raises(InputError, match="20,000 characters"):
        read("." * 20_001)


@settings(max_examples=600)
@given(st.text("XOxo.-_|/ ,;\t\n[]()\"'{}012b#a+=", max_size=40) | st.text(max_size=20))
def test_any_text_gives_a_position_or_a_clear_error(text):
    for _, found, _ in read_positions(text.splitlines(), Reading(TicTacToe())):
        assert isinstance(found, InputError) or read(str(found)) == str(found)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_byte_order_mark_is_refused_with_the_way_out(encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_file(BOARD.encode(encoding))
