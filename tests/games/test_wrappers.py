"""The two examples that wrap games which were written for other libraries."""

import sys

import pytest

from tests.support import PROJECT
from unbeatable import Player, check_game, load_game, solve

CLIMB = '''
from easyAI import TwoPlayerGame


class Climb(TwoPlayerGame):
    """Add 1 or 2; whoever reaches 10 wins. Whoever lands on AGAIN moves again."""

    def __init__(self, players):
        self.players, self.total, self.current_player = players, 0, 1

    def possible_moves(self):
        return [[n] for n in (1, 2) if self.total + n <= 10]

    def make_move(self, move):
        self.total += move[0]
        if self.total == AGAIN:
            self.switch_player()

    def is_over(self):
        return self.total == 10

    def scoring(self):
        return -100 if self.is_over() else 0
'''

# This has the interface of aima-python, which is on no package index. Its states can't be hashed.
SPLIT = '''
class Split:
    """Each side in turn takes the coin at either end of a row, and the richer one wins."""

    initial = {"row": [3, 9, 1, 2], "lead": 0, "mover": "A"}

    def actions(self, state):
        return [0, -1]

    def result(self, state, end):
        row, sign = list(state["row"]), 1 if state["mover"] == "A" else -1
        lead = state["lead"] + sign * row.pop(end)
        return {"row": row, "lead": lead, "mover": "B" if sign > 0 else "A"}

    def to_move(self, state):
        return state["mover"]

    def terminal_test(self, state):
        return not state["row"]

    def utility(self, state, player):
        return state["lead"] if player == "A" else -state["lead"]
'''


@pytest.fixture
def wrapped(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def wrap(example, old_import, source, name):
        (tmp_path / "their_game.py").write_text(source)
        text = (PROJECT / "examples" / example).read_text()
        assert old_import in text
        new_import = f"from their_game import {name} as TicTacToe; from their_game import {name}"
        (tmp_path / "wrapper.py").write_text(text.replace(old_import, new_import))
        return load_game(str(tmp_path / "wrapper.py"))

    yield wrap
    sys.modules.pop("their_game", None)


def test_the_easyai_example_is_a_draw_as_it_stands():
    assert solve(load_game(str(PROJECT / "examples/wrap_easyai.py"))).outcome == "draw"


@pytest.mark.parametrize("again", [None, 1, 2])
def test_an_easyai_game_keeps_its_winner_and_its_extra_turns(wrapped, again):
    def wins(total):
        steps = (total + n for n in (1, 2) if total + n <= 10)
        return any(wins(step) if step == again else not wins(step) for step in steps)

    source = CLIMB.replace("AGAIN", str(again))
    start = wrapped("wrap_easyai.py", "from easyAI.games import TicTacToe", source, "Climb")
    check_game(start, time=1)
    assert (solve(start).winner == Player.MAX) == wins(0)
    assert start.after("[1]").turn == (Player.MAX if again == 1 else Player.MIN)


def test_an_aima_game_keeps_its_margin(wrapped):
    start = wrapped("wrap_aima.py", "from aima.games import TicTacToe", SPLIT, "Split")
    result = solve(start)
    assert (result.outcome, result.score, result.move) == ("win", 7, -1)


@pytest.mark.parametrize("name", ["", ":Climb"])
def test_the_error_for_a_game_that_is_not_wrapped_names_the_examples(cli, tmp_path, name):
    (tmp_path / "climb.py").write_text(CLIMB)
    code, _, err = cli("solve", "-g", f"{tmp_path / 'climb.py'}{name}")
    assert code == 2
    named = [word for word in err.split() if word.startswith("examples/")]
    assert [(PROJECT / each).is_file() for each in named] == [True, True]
