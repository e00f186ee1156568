"""Audits in a game that is too big for a proof."""

import pytest

from unbeatable import audit, solve
from unbeatable.audits import hunt, limits
from unbeatable.audits.conventions.convention import Convention, Marks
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
def _in_a_hurry(monkeypatch):
    monkeypatch.setattr(limits, "SOLVING_SECONDS", 0.001)
    monkeypatch.setattr(hunt, "_SHORTENING_SECONDS", 0)
    monkeypatch.setattr(hunt, "_SAMPLING_SECONDS", 1)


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
    options = "-g", "connect4", "--side", "O", "--total-time", 2
    record = audited(ONE_PLY.replace("DEPTH", "1"), *options)
    called = "--call 'search(board, 1, -math.inf)' --board array-up --marks 2,1,0 --numbering 0"
    assert called in record["assumptions"][0]
    unknown = audited(ONE_PLY.replace("DEPTH", "level"), *options)
    assert "--call 'search(board, ..., -math.inf)'" in unknown["sides"]["O"]["fault"]["message"]


@pytest.mark.parametrize("shape", ["grid-up", "array", "array-up", "columns", "columns-up"])
def test_each_shape_is_read_back_as_it_was_written(shape):
    position = ConnectFour().after("1", "1", "3")
    convention = Convention("", shape, Marks("X", "O", ".", by_side=True))
    board = convention.request(position).arguments["board"]
    assert "".join(convention.cells_of(board, position)) == position.cells
    assert (board[0][0] == "X") == shape.endswith("-up")
