"""A user's own file: loading it, and what its faults look like."""

from dataclasses import replace

import pytest

from tests.support import PROJECT, json_lines
from unbeatable import Cell, GameError, TicTacToe, check_game, load_game, solve

STICKS = (PROJECT / "examples/sticks.py").read_text()


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def written(source, name="my_game.py"):
        (tmp_path / name).write_text(source)
        return name

    return written


def test_a_file_works_in_every_command(cli, write):
    game = write(
        STICKS.replace("return replace", "return print(1) or replace") + "print(2)", "GAME.PY"
    )
    (record,) = json_lines(cli("solve", "-g", game, "--moves", "3, 3", "--json").out)
    assert (record["game"], record["position"], record["best"]) == ("Sticks", "left=15", "3")
    assert "all 42 positions" in cli("check", game).out
    out = cli("play", "-g", game, "--position", "2", stdin="help\n3\n2\n").out
    for text in ("Moves: 1 2", "whoever takes the last", "not a legal move", "You win as MAX!"):
        assert text in out


def test_a_class_a_position_or_a_function_may_be_named(write):
    source = STICKS + "\nclass Other(Sticks): ...\nFIVE = Sticks(5)\ndef six(): return Sticks(6)\n"
    write(source, "many_sticks.py")
    names = ["many_sticks.py:Other", "many_sticks.py:FIVE", "many_sticks:six"]
    assert [load_game(name).left for name in names] == [21, 5, 6]


@pytest.mark.parametrize("command", ["solve -g", "play --players 0", "check"])
def test_an_error_shows_the_users_file_line_and_position(cli, write, command):
    game = write(STICKS.replace("self.left - take,", "self.left - take + 0 // (self.left - 9),"))
    code, _, err = cli(*command.split(), game)
    assert code == 2
    assert err.startswith("Error: ZeroDivisionError")
    assert "my_game.py, line 16, in play\n    return replace(" in err
    assert "position: left=9" in err
    assert "unbeatable" not in err


def test_in_python_the_cause_is_kept(write):
    game = load_game(write(STICKS.replace("range(1,", "range(first,")))
    with pytest.raises(GameError, match="line 13, in moves") as caught:
        solve(game)
    assert isinstance(caught.value.__cause__, NameError)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-> range:", "-> range", "my_game.py, line 12"),
        ("import Game", "import Gaem", "my_game.py, line 3"),
        ("Game[int]", "object", "has no game"),
        ("def outcome", "def result", "needs a method called outcome"),
        ("int = 21", "int = 21\n    size: int", "could not be loaded"),
        (" = 21", "", "give it a default"),
        ("@dataclass(frozen=True)", "", "put @dataclass(frozen=True) above"),
        ("return replace", "replace", "must return the new position, not None"),
        ("return range", "range", "must give a list of moves"),
        ("None if self.left else self.turn.other", "self.left == 0", "whole number"),
        ("turn=self.turn.other", "turn='O'", "turn must be"),
        ("return range", "exit()\n        return range", "line 13, in moves"),
        ("    def outcome", "    @property\n    def outcome", "outcome must be a plain method"),
        ("int = 21", "int = 21\n    moves: int = 0", "moves must be a plain method"),
        ("    def play", "    def max_score(self): return 3\n    def play", "put @property"),
        ("    def play", "    def __str__(self): print(1)\n    def play", "must return its text"),
        ("    def play", "    def key(self): return self.left % 3\n    def play", "key()"),
        ("left: int = 21", "left = 21", "a field needs a type"),
        ("class Sticks(Game[int])", "class Sticks(Game[int], Missing)", "NameError"),
    ],
)
def test_a_learners_mistake_is_named(cli, write, old, new, cause):
    code, out, err = cli("solve", "-g", write(STICKS.replace(old, new)))
    assert (code, out) == (2, "")
    assert cause in err
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.py", "no file 'missing.py'"),
        ("missing.module:Game", "no game or module 'missing'"),
        ("my_game.py", "more than one game"),
        ("my_game.py:Stick", "it has Sticks, Other"),
        ("my_game.py:replace", "starting position"),
    ],
)
def test_a_bad_name_is_explained(cli, write, name, cause):
    write(STICKS + "\nclass Other(Sticks): ...\n")
    code, _, err = cli("solve", "-g", name)
    assert code == 2
    assert cause in err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cells": ()}, "9 Cells"),
        ({"columns": (1, 2, 3)}, "must label its columns"),
        ({"cells": (Cell(7),) * 9}, "a mark is text"),
        ({"columns": "abc"}, "must label its columns"),
        ({"picks": {"a1": range(1)}}, "needs a tuple"),
        ({"surface": "hex"}, "choose lines, crossings"),
        ({"picks": {}}, "no picks for the move 'a1'"),
        ({"picks": {"a1": 0}}, "needs a tuple"),
        ({"edges": {(0, 9)}}, "from 0 to 8"),
    ],
)
def test_a_faulty_view_is_named(change, cause):
    class Faulty(TicTacToe):
        def view(self):
            return replace(super().view(), **change)

    with pytest.raises(GameError, match=cause):
        check_game(Faulty())


def test_the_example_with_a_picture_is_sound():
    assert check_game(load_game(str(PROJECT / "examples/drop_three.py")), time=0.5) is None
