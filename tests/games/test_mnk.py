import json
from collections import Counter
from itertools import product

import pytest
from hypothesis import given

from tests.support import judge, reachable, truth_file, unfinished_positions
from unbeatable import MNK, InputError, Player, TicTacToe, load_game
from unbeatable.games.mnk import Misere


@pytest.mark.parametrize("name", ["tictactoe", "misere"])
def test_the_published_counts(name):
    counts = json.loads(truth_file("counts.json").read_text())
    positions = reachable(load_game(name))
    scores = Counter(judge(position)[0] for position in positions)
    assert [scores[1], scores[-1], scores[0]] == counts["games"][name]["wins_losses_draws"]
    assert len({p.key() for p in positions}) == counts["tictactoe_counts"]["up_to_symmetry"]


@pytest.mark.parametrize(("cols", "rows"), list(product([1, 2, 3, 5, 8], repeat=2)))
def test_the_lines_are_all_the_straight_runs(cols, rows):
    cells = set(product(range(cols), range(rows)))
    for k in range(1, max(cols, rows) + 1):
        runs = (
            {(col + n * right, row + n * down) for n in range(k)}
            for col, row in cells
            for right, down in [(1, 0), (0, 1), (1, 1), (1, -1)]
        )
        expected = {frozenset(r * cols + c for c, r in run) for run in runs if run <= cells}
        lines = MNK(cols, rows, k)._lines.all
        assert (len(lines), set(map(frozenset, lines))) == (len(expected), expected)


def test_a_line_does_not_wrap_round_the_edge():
    assert MNK(4, 4, 3).read_position("..XX/X.../..../.O.O").outcome() is None


def test_exactly_the_reachable_boards_are_read():
    expected = {*reachable(TicTacToe()), *reachable(TicTacToe(turn=Player.MIN))}
    read = set()
    for *cells, side in product(*["XO."] * 9, "XO"):
        try:
            read.add(TicTacToe().read_position(f"{''.join(cells)} {side}"))
        except InputError:
            continue
    assert read == expected


@given(unfinished_positions(MNK, empty=(1, 40)) | unfinished_positions(Misere, empty=(1, 40)))
def test_what_is_written_reads_back(position):
    assert load_game(position.game_name).read_position(str(position)) == position
    assert [position.read_move(position.notation(m)) for m in position.moves()] == position.moves()


@pytest.mark.parametrize("text", ["b2", "B2", "2b", "5", "2 2", "2,2", " b 2 ", "(2, 2)"])
def test_the_centre(text):
    assert TicTacToe().read_move(text) == 4


def test_two_numbers_are_a_row_then_a_column():
    assert MNK(5, 4, 4).read_move("1 5") == MNK(5, 4, 4).read_move("e1") == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(zero, "counting starts at 1") for zero in ["0", "0 0", "1,0", "a0", "0b"]],
        *[(outside, "off the board") for outside in ["d1", "a4", "4 1", "z9"]],
        *[(nonsense, "not a cell") for nonsense in ["", "10", "bb", "²", "-1", "9" * 5000]],
        ("a1", "a1 is taken by X"),
    ],
)
def test_a_bad_move_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        TicTacToe().after("a1").read_move(text)


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("tictactoe", TicTacToe()),
        ("Tic-Tac-Toe", TicTacToe()),
        ("mnk:5x4x3", MNK(cols=5, rows=4, k=3)),
        ("MNK:19X19X5", MNK(19, 19, 5)),
        ("mnk:4,4,4", MNK(4, 4, 4)),
        ("misère", Misere()),
        ("misere:4x4x3", Misere(4, 4, 3)),
    ],
)
def test_game_names(name, game):
    assert load_game(name) == game


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "no game ''"),
        ("draughts", "the games are tictactoe"),
        ("mnk", "write mnk:COLSxROWSxK"),
        ("mnk:4x4", "write mnk:COLSxROWSxK"),
        ("mnk:4x4x-1", "write mnk:COLSxROWSxK"),
        ("tictactoe:4", "write tictactoe"),
        ("mnk:20x20x5", "from 1 to 19 columns"),
        ("mnk:999999999x999999999x5", "from 1 to 19 columns"),
        ("mnk:0x3x3", "from 1 to 19 columns"),
        ("mnk:3x3x4", "from 1 to 3 cells"),
        ("misere:3x3x0", "from 1 to 3 cells"),
    ],
)
def test_bad_game_names(name, cause):
    with pytest.raises(InputError, match=cause):
        load_game(name)


def test_a_shape_given_in_code_is_checked():
    with pytest.raises(InputError, match="from 1 to 3 cells"):
        MNK(3, 3, 9, cells="X........")


@pytest.mark.parametrize("cells", ["XO", "XOZ......", "xo......."])
def test_cells_given_in_code_are_checked(cells):
    with pytest.raises(InputError, match="read_position"):
        TicTacToe(cells=cells)
