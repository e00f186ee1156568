import re

import pytest

X_WINS = "1\n4\n2\n5\n3\n"
EVERY_CELL = "".join(f"{key}\n" for key in range(1, 10))


def played(cli, *arguments, stdin=""):
    code, out, err = cli("play", *arguments, stdin=stdin)
    assert (code, err) == (0, "")
    assert out.endswith("Thanks for playing.\n")
    return out


def last_board(out):
    rows = re.findall(r"^  \d │(.*)│$", out, re.MULTILINE)[-3:]
    return "/".join(re.sub(r"\d", ".", re.sub(r"[│ \[\]]", "", row)) for row in rows)


def test_the_bare_command_plays(cli):
    assert "Your move (X)" in cli().out
    assert "Your move (O)" in cli("--side", "o").out


@pytest.mark.parametrize("side", ["X", "O"])
@pytest.mark.parametrize("first", ["X", "O", "me", "engine"])
def test_either_side_and_either_starter(cli, side, first):
    out = played(cli, "--side", side, "--first", first, stdin=EVERY_CELL)
    assert (out.index("Your move") < out.index("The engine plays")) == (first in (side, "me"))
    assert "Score: " in out
    assert "You win" not in out


def test_two_people_with_a_running_score(cli):
    out = played(cli, "--players", 2, stdin=f"{X_WINS}y\n9\n{X_WINS}\n{X_WINS}n\n5\n")
    assert re.findall("Score: (.*)", out) == [
        "X 1, O 0, draws 0.",
        "X 1, O 1, draws 0.",
        "X 2, O 1, draws 0.",
    ]
    assert "│[X]│[X]│[X]│" in out


def test_the_engine_draws_against_itself_and_a_seed_repeats_it(cli):
    outs = [played(cli, "--players", 0, "--seed", seed, stdin="y\ny\n") for seed in (1, 1, 2)]
    assert outs[0] == outs[1] != outs[2]
    assert "Score: X 0, O 0, draws 3." in outs[0]


def test_hints_beat_the_medium_level_in_a_won_position(cli):
    out = played(cli, "--position", ".../XOO/.X.", "--level", "medium", stdin="hint\na3\n1\n9\n")
    assert "Hint: a3. It wins in 3 moves, counting both sides." in out
    assert "You win as X!" in out


def test_bad_moves_lose_nothing(cli):
    out = played(cli, "--players", 2, stdin=b"5\n5\n0\nfoo\n\n\xff\x1b[A\nd4\nhelp\n1\nquit\n9\n")
    assert out.count("Try again") == 5
    assert "Three in a row" in out
    assert "\x1b" not in out
    assert last_board(out) == "O../.X./..."


def test_undo_takes_back_your_move_and_the_reply(cli):
    assert last_board(played(cli, stdin="5\nundo\n")) == ".../.../..."
    assert last_board(played(cli, "--players", 2, stdin="5\n1\nu\n")) == ".../.X./..."
    assert "no move to undo" in played(cli, "--side", "O", stdin="undo\n")


def test_undo_after_the_end_takes_back_the_point(cli):
    out = played(cli, "--players", 2, stdin=f"{X_WINS}undo\n9\n6\n")
    assert re.findall("Score: (.*)", out)[-1] == "X 0, O 1, draws 0."


def test_new_starts_again(cli):
    assert (
        last_board(played(cli, "--players", 2, "--moves", "b2", stdin="1\nnew\n")) == ".../.X./..."
    )


def test_the_number_pad(cli):
    out = played(cli, "--players", 2, "--numpad", stdin="7\n3\n")
    assert "1 │ 7 │ 8 │ 9 │" in out
    assert last_board(out) == "X../.../..O"


def test_the_engine_says_when_it_has_no_proof(cli):
    assert "not proved" in played(cli, "mnk:15x15x5", "--time", 0.05, stdin="h8\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--side", "Z"], "--side must be X or O"),
        (["--first", "Z"], "--first must be X or O or me or engine"),
        (["--level", "hard"], "easy"),
        (["--players", "3"], "0<=x<=2"),
        (["--time", "0"], "above 0 seconds"),
        (["misere", "-g", "misere"], "name the game once"),
        (["--position", "XXX/OO./..."], "already over"),
        (["--position", "---------", "--first", "O"], "drop --first"),
    ],
)
def test_bad_options_name_their_cause(cli, arguments, cause):
    code, out, err = cli("play", *arguments)
    assert (code, out) == (2, "")
    assert cause in err


SHUFFLE = "a1-b1\nc3-b3\nb1-a1\nb3-c3\n"


def test_the_third_repetition_is_a_draw_and_can_be_undone(cli):
    start = ("tapatan", "--players", 2, "--position", "X.O/OX./X.O X")
    assert "draw" not in played(cli, *start, stdin=SHUFFLE)
    out = played(cli, *start, stdin=SHUFFLE * 2 + "undo\nb3-c3\n")
    assert out.count("It's a draw: this position has come up three times.") == 2
    assert "draws 2" not in out


def test_slides_take_the_number_keys(cli):
    start = ("tapatan", "--players", 2, "--position", "X.O/OX./X.O X")
    moved = played(cli, *start, stdin="a1-b1\n").split("a1-b1")[-1]
    assert "· ─── X ─── O" in moved
    assert played(cli, *start, "--numpad", stdin="7 8\n").endswith(moved)


def test_extra_turns_and_a_margin(cli):
    out = played(cli, "kalah:4x2", "--side", "north", stdin="hint\n" + "1\n2\n3\n4\n" * 9)
    assert "best play beats you by 6" in out
    assert re.search(r"The engine wins as South by \d+\.", out)


def test_chess_is_played_in_san(cli):
    out = played(
        cli, "chess", "--side", "Black", "--moves", "1. f3 e5 2. g4 a6 3.a3", stdin="hint\nQh4\n"
    )
    assert "Hint: Qh4#. It wins in 1 move." in out
    assert "You win as Black!" in out


@pytest.mark.parametrize("level", ["easy", "medium", "unbeatable"])
@pytest.mark.parametrize("game", ["achi", "vanishing", "nim", "kalah:3x3", "connect4:5x4"])
def test_every_level_finishes_a_game(cli, game, level):
    assert "Score: " in played(cli, game, "--players", 0, "--level", level, "--seed", 1)


@pytest.mark.parametrize("seed", range(4))
def test_why_chooses_the_engines_move_among_its_equals(cli, seed):
    out = played(cli, "--seed", seed, stdin="why\nb2\nwhy\n")
    assert "There is no move to explain yet." in out
    (move,) = re.findall(r"The engine plays (\w+)", out)
    assert f"O plays {move} (node" in out
    assert "Position .../.X./... in tictactoe" in out
    assert "instead" not in out


def test_why_says_when_a_better_move_was_passed_over(cli):
    out = played(cli, "--players", 2, stdin="b2\nb1\nwhy\n")
    assert "O plays a1 (node 1.0), which draws" in out
    assert "In this game, O played b1 (node 1.1) instead." in out


def test_why_fits_the_screen_and_works_after_the_game(cli):
    out = played(cli, "--position", "XXO/.O./...", stdin="c2\nwhy\nn\n")
    tree = out.partition("Play again?")[2]
    assert "O plays a3 (node 1.1), which wins now." in tree
    assert len(tree.splitlines()) < 30
    assert "Score:" not in tree


@pytest.mark.parametrize(
    ("game", "moves"), [("pig:5", "roll\nhold\n" * 3), ("nim", "a1\n"), ("achi", "b2\n")]
)
def test_why_works_in_other_games(cli, game, moves):
    assert "Values are" in played(cli, game, "--players", 2, "--seed", 1, stdin=f"{moves}why\n")
