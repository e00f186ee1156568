"""The judges and the positions that many tests share."""

import json
import shutil
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import strategies as st

from unbeatable import MNK, solve
from unbeatable.engine.backend import backend_for
from unbeatable.games.connect4 import ConnectFour

PROJECT = Path(__file__).resolve().parents[1]
SAMPLES = PROJECT / "tests" / "samples"
TRUTH = PROJECT.parent / "shared" / "truth"


def truth_file(name):
    if not (TRUTH / name).exists():
        pytest.skip(f"the outside data ../shared/truth/{name} is absent")
    return TRUTH / name


def truth_rows(name, separator="\t"):
    lines = truth_file(name).read_text().splitlines()
    return [line.split(separator) for line in lines if not line.startswith("#")]


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@cache
def reachable(start):
    seen, pending = {start: None}, [start]
    while pending:
        position = pending.pop()
        if position.outcome() is None:
            for child in map(position.play, position.moves()):
                if child not in seen:
                    seen[child] = None
                    pending.append(child)
    return list(seen)


@cache
def judge(position):
    """The score for the side to move and the plies to the end (None in a draw), by brute force."""
    if position.outcome() is not None:
        score = position.outcome() * position.turn
        return score, 0 if score else None
    return max(
        (judge_move(position, move) for move in position.moves()),
        key=lambda end: (end[0], -end[0] * (end[1] or 0)),
    )


def judge_move(position, move):
    child = position.play(move)
    score, plies = judge(child)
    return score if child.turn == position.turn else -score, plies + 1 if score else None


def solved_by(prover, position, all_moves=True):
    with patch.object(type(backend_for(position)), "prover", return_value=prover):
        return solve(position, all_moves=all_moves)


def outcome_name(score):
    return "win" if score > 0 else "loss" if score < 0 else "draw"


def assert_judged_right(result):
    """Hold a full result to brute force: its value, each move's, and every move of its line."""
    position = result.position
    score, plies = judge(position)
    assert (result.outcome, result.plies) == (outcome_name(score), plies)
    for each in result.moves or ():
        score, plies = judge_move(position, each.move)
        assert (each.outcome, each.plies) == (outcome_name(score), plies)
    for move in result.line:
        assert judge_move(position, move) == judge(position)
        position = position.after(move)
    assert position.outcome() is not None


@st.composite
def unfinished_positions(draw, game=MNK, sides=(1, 8), empty=(1, 10)):
    """A position on a board of a random shape, filled at random without ending the game."""
    random = draw(st.randoms(use_true_random=True))
    cols, rows = random.randint(*sides), random.randint(*sides)
    longest = max(cols, rows)
    k = min(longest, random.choice([1, 2, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6]))
    wanted = random.randint(*empty)
    while True:
        position = game(cols, rows, k, turn=random.choice([1, -1]))
        if found := _filled(position, wanted, random):
            return found
        k, wanted = min(longest, k + 1), wanted + (k == longest)


@st.composite
def drop_positions(draw, empty=(1, 10), most_bits=64, lines=(4,)):
    """An unfinished Connect Four position on a board of a random shape."""
    random = draw(st.randoms(use_true_random=True))
    shapes = [(cols, rows) for cols in range(1, 20) for rows in range(1, 20) if max(cols, rows) > 3]
    shapes = [(cols, rows) for cols, rows in shapes if cols * (rows + 1) <= most_bits]
    usual = [shape for shape in shapes if min(shape) > 3]
    while True:
        cols, rows = random.choice(shapes + 4 * usual)
        k = min(random.choice(lines), max(cols, rows))
        start = ConnectFour(cols, rows, k, turn=random.choice([1, -1]))
        if found := _filled(start, random.randint(*empty), random):
            return found


def _filled(position, wanted, random):
    while position.cells.count(".") > wanted:
        moves = position.moves()
        random.shuffle(moves)
        position = next((p for p in map(position.play, moves) if p.outcome() is None), None)
        if position is None:
            return None
    return position


def sample_bot(name):
    """Return the source of a sample bot. Those whose faults a linter would refuse end in .txt."""
    (file,) = SAMPLES.glob(f"*/{name}*")
    return file.read_text("utf-8")


def needing(*tools):
    lacking = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(lacking), reason=f"needs {lacking} on the PATH")
