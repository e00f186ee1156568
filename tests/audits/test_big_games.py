"""Audits in a game that is too big for a proof."""

import ast
from threading import Event

import pytest

from tests.audits.samples import of_a_class
from tests.support import json_lines
from unbeatable import Player, audit, solve
from unbeatable.audits import examination, limits, puzzles
from unbeatable.audits.conventions.convention import Convention, Marks
from unbeatable.audits.conventions.probes import probes_in_columns
from unbeatable.audits.hosts.python.call_sites import calls_of_the_search
from unbeatable.audits.hosts.python.source import Source
from unbeatable.engine.budget import SearchLimits
from unbeatable.games.connect4 import ConnectFour

ONE_PLY = """
import math
import numpy as np
PERSON, PC = 1, 2

def has_four(board, piece):
    return any(
        0 <= r + 3 * a < 6 and 0 <= c + 3 * b < 7
        and all(board[r + n * a][c + n * b] == piece for n in range(4))
        for r in range(6) for c in range(7) for a, b in ((0, 1), (1, 0), (1, 1), (1, -1))
    )

def best_move(board):  # Nothing calls this.
    return 0

def search(board, depth, low):
    if depth == 0:
        return None, has_four(board, PC)
    scores = {}
    for column in (c for c in range(7) if board[5][c] == 0):
        after = board.copy()
        after[np.argmin(board[:, column] != 0)][column] = PC
        scores[column] = search(after, depth - 1, low)[1]
    return max(scores.items(), key=lambda item: item[1])

grid = np.zeros((6, 7))
while input("Column? "):
    column, score = search(grid, DEPTH, -math.inf)
"""


@pytest.fixture(autouse=True)
def _in_a_hurry(monkeypatch, request):
    monkeypatch.setattr(limits, "SOLVING_SECONDS", 0.001)
    if not request.node.get_closest_marker("sweep"):
        monkeypatch.setattr(examination, "GAMES_ON_A_SIDE", 1)
        monkeypatch.setattr(examination, "_THOROUGH_REVIEW", SearchLimits(0.1, None))
        monkeypatch.setattr(examination, "_QUICK_REVIEW", SearchLimits(0.03, None))
        monkeypatch.setattr(puzzles, "_PUZZLES", 10)


def test_the_losing_game_replays_and_the_mistake_is_one():
    def first_column(position):
        return position.moves()[0]

    side = audit(first_column, "connect4", side="O").sides["O"]
    position = ConnectFour()
    for ply, move in enumerate(side.shortest_loss):
        assert ply % 2 == 0 or move == position.notation(first_column(position))
        position = position.after(move)
    assert (side.verdict, position.outcome()) == ("beatable", 1)
    held = side.mistake.position
    assert solve(held, weak=True).outcome.value != "loss"
    assert solve(held.after(side.mistake.played), weak=True).outcome.value == "win"
    assert side.missed_blocks > 0
    assert side.kept_outcome < 1


def test_a_bot_that_is_not_beaten_is_never_called_unbeatable():
    def careful(position):
        return solve(position, time=0.05).move

    assert audit(careful, "connect4", side="X", total_time=0.5).verdict == "unproven"


def test_the_call_is_read_from_its_game_and_the_board_is_worked_out(audited):
    options = "-g", "connect4", "--side", "O"
    record = audited(ONE_PLY.replace("DEPTH", "1"), *options)
    called = "--call 'search(board, 1, -math.inf)' --board array-up --marks 2,1,0 --numbering 0"
    assert called in record["assumptions"][0]
    assert (record["sees_ahead"], record["first_miss"]["outcome"]) == (1, "unknown")
    unknown = audited(ONE_PLY.replace("DEPTH", "1").replace("-math.inf)", "worst)"), *options)
    assert "--call 'search(board, 1, ...)'" in unknown["sides"]["O"]["fault"]["message"]


def test_a_function_that_waits_for_input_is_not_blamed(audited):
    record = audited("def move(board): return int(input())", "-g", "connect4", "--side", "O")
    assert record["result"] == "needs a look"


def test_a_depth_that_the_player_chooses_is_the_rubrics(audited, write):
    write({"r.toml": "plies = 1"})
    source = ONE_PLY.replace("grid = ", "DEPTH = int(input('Level? '))\ngrid = ")
    record = audited(source, "-g", "connect4", "--side", "O", "--rubric", "r.toml")
    assert "so it was given 1" in record["assumptions"][0]
    assert record["points"] == round(6 + 4 * record["strength"], 2)


@pytest.mark.parametrize("shape", ["grid-up", "array", "array-up", "columns", "columns-up"])
def test_each_shape_is_read_back_as_it_was_written(shape):
    position = ConnectFour().after("1", "1", "3")
    convention = Convention("", shape, Marks("X", "O", ".", by_side=True))
    board = convention.request(position).arguments["board"]
    assert "".join(convention.cells_of(board, position)) == position.cells
    assert (board[0][0] == "X") == shape.endswith("-up")


def test_the_probes_show_which_side_a_bot_takes_itself_for():
    probes = probes_in_columns(ConnectFour())
    assert [probe.position.turn for probe in probes if probe.wins] == [Player.MIN, Player.MAX] * 6


def within(position, plies):
    """Return the outcome for the side to move by plain search, with 0 for none in these plies."""
    if position.outcome() is not None or not plies:
        return (position.outcome() or 0) * position.turn
    best = -1
    for move in position.moves():
        if (best := max(best, -within(position.play(move), plies - 1))) == 1:
            break
    return best


def test_each_puzzle_needs_just_its_plies_by_a_plain_search():
    by_depth = puzzles.Puzzles(ConnectFour(), list(Player), Event()).by_depth()
    for plies, found in zip(range(1, 5), by_depth, strict=False):
        assert {puzzle.position.turn for puzzle in found} == {*Player}
        for position, _, is_a_win, best, right in found:
            outcomes = {m: -within(position.play(m), plies - 1) for m in position.moves()}
            assert within(position, plies - 1) == 0
            assert max(outcomes.values()) == is_a_win
            assert {*best} <= {m for m in outcomes if outcomes[m] == is_a_win} <= {*right}
            assert len(right) <= len(outcomes) / 2


def marks(cli, *arguments):
    records = json_lines(cli("audit", *arguments, "-g", "connect4", "--json").out)
    fields = "sees_ahead", "prunes", "strength", "points"
    return {each["submission"][:-3]: [each[name] for name in fields] for each in records}


@pytest.mark.slow
def test_a_search_sees_as_far_as_its_code_says(cli, write):
    write({"bot.py": of_a_class("connect4_class")["depth_3_no_pruning.py"]})
    assert marks(cli, "bot.py", "--side", "O")["bot"][:2] == [3, False]


@pytest.mark.slow
@pytest.mark.sweep
def test_a_class_is_marked_by_its_depth_and_its_strength(cli, write):
    write({f"c/{name}": source for name, source in of_a_class("connect4_class").items()})
    found = marks(cli, "c")
    four, three = found["depth_4"], found["depth_3_no_pruning"]
    flipped, first = found["flipped_estimate"], found["first_free"]
    assert [each[:2] for each in (four, three, first)] == [[4, True], [3, False], [0, False]]
    assert min(four[2], three[2]) > flipped[2] > first[2]
    assert four[3] == round(6 + 4 * four[2], 2) > three[3] > first[3]


RANDOM = """
import os, random, time
def move(position):
    moves = position.moves()
    return CHOICE
"""


@pytest.mark.slow
@pytest.mark.sweep
def test_a_mark_is_the_same_each_time_or_else_is_held_back(cli, write):
    choices = {
        "seeded": "random.choice(moves)",
        "unseeded": "moves[os.urandom(1)[0] % len(moves)]",
        "hurried": "[moves[0] for _ in range(9) if time.time() > 0][0]",
    }
    write({f"c/{name}.py": RANDOM.replace("CHOICE", each) for name, each in choices.items()})
    write({"r.toml": "version = 1\nnever_loses_first = 3\ntakes_wins = 2\nwins_fastest = 1"})
    first, second = marks(cli, "c"), marks(cli, "c", "--threads", 1, "--rubric", "r.toml")
    assert first["seeded"][:3] == second["seeded"][:3]
    assert [first["seeded"][3], second["seeded"][3]] == [round(4 * first["seeded"][2], 2), 0]
    assert [first["unseeded"][3], first["hurried"][3]] == [None, None]


OBJECTS = """
class Board:
    def __init__(self):
        self.slots = [[" "] * 7 for _ in range(6)]
    def free(self):
        return [c for c in range(7) if self.slots[0][c] == " "]
    def after(self, column, mark):
        (child := Board()).slots = [row[:] for row in self.slots]
        [row for row in child.slots if row[column] == " "][-1][column] = mark
        return child
    def has_four(self, mark):
        return any(
            0 <= r + 3 * a < 6 and 0 <= c + 3 * b < 7
            and all(self.slots[r + n * a][c + n * b] == mark for n in range(4))
            for r in range(6) for c in range(7) for a, b in ((0, 1), (1, 0), (1, 1), (1, -1))
        )

class Person:
    def turn(self, board):
        return int(input())

class Computer:
    def __init__(self, mark, depth=1):
        self.mark, self.depth = mark, depth
    def turn(self, board):
        return self.search(board, self.depth)[1]
    def search(self, board, depth):
        if not depth:
            return board.has_four(self.mark), None
        return max((self.search(board.after(c, self.mark), depth - 1)[0], c) for c in board.free())

def play():
    board = Board()
    for player in [Person(), Computer("O")] * 21:
        board = board.after(player.turn(board), "X")
"""


def test_a_depth_is_followed_through_a_field_and_a_default():
    assert calls_of_the_search(Source(ast.parse(OBJECTS))) == [
        ["Computer('O').turn(board)", "Computer('O').search(board, 1)"]
    ]


def test_a_bot_in_another_file_gets_its_board_in_its_own_object(played):
    files = {"main.py": "from game import play\nif __name__ == '__main__': play()"}
    record = played(files | {"game.py": OBJECTS}, "-g", "connect4", "--side", "O")
    assert "turn(with_board(Board(), board))" in record["assumptions"][0]
    assert record["sees_ahead"] == 1
