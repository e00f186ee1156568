"""These tests plant faults in sound bots, and check which call is blamed for the loss."""

import json
import linecache
import re
from functools import cache
from itertools import islice
from pathlib import Path

import pytest

from tests import support
from tests.audits import shapes
from unbeatable import TicTacToe, audit
from unbeatable.audits.loose_boards import state_of, value_of
from unbeatable.audits.suspects.suspect import suspicion_of
from unbeatable.audits.suspects.tracing import CallTrace

FAULTS = [
    ("FLAT", "LINES[:8]", "LINES[:7]", "has_won"),
    ("FLAT", "depth + 1, not maxing", "depth + 1, maxing", "minimax"),
    ("FLAT", "minimax(board, 0, False)", "minimax(board, 0, True)", "choose"),
    ("FLAT", "return depth - 10", "return 10 - depth", "minimax"),
    ("FLAT", "score > top", "top == -math.inf or score < top", "choose"),
    ("COURSE", "a == b == c and a is not EMPTY", "a == b == c", "winner"),
    ("COURSE", "O: -1", "O: 1", "utility"),
    ("COURSE", "v = min(v, max_value", "v = max(-5, max_value", "min_value"),
    (
        "COURSE",
        "return winner(board) is not None or not actions(board)",
        "return not actions(board)",
        "terminal",
    ),
    ("COURSE", "key=lambda a: max_value(result", "key=lambda a: min_value(result", "minimax"),
    ("ALPHA_BETA", "value > best", "value >= best", "reply"),
    ("ALPHA_BETA", '1 if line[0] == "O" else -1', '-1 if line[0] == "O" else 1', "judge"),
    ("ALPHA_BETA", "if alpha >= beta", "if alpha <= beta", "search"),
    ("ALPHA_BETA", "beta = min(beta, value)", "beta = max(beta, value)", "search"),
    ("ALPHA_BETA", "rows = g + [[g[r][c]", "rows = g + [[g[c][r]", "judge"),
    ("NEGAMAX", "score = -negamax", "score = negamax", "negamax"),
    ("NEGAMAX", "best, pick = -2, None", "best, pick = 0, moves(board)[0]", "negamax"),
    ("NEGAMAX", "for w in WINS)", "for w in WINS[1:])", "won"),
    ("NEGAMAX", "return -1, None", "return 1, None", "negamax"),
    ("GLOBALS", "minimax(9, False)", "minimax(2, False)", "compMove"),
    ("GLOBALS", "return -100 if", "return 0 if", "evaluate"),
    ("GLOBALS", "best = -800 if isMax else 800", "best = 0", "minimax"),
    ("GLOBALS", "BOT if isMax else HUMAN", "BOT", "minimax"),
]
"""Each fault has a shape, a piece of its source, the replacement, and the faulty function."""


def asking(shape, names):
    """Return a function that gives the bot's move as O in a position."""

    def flat(position):
        cells = position.cells
        names["board"][:] = cells.replace(".", " ")
        return names["choose"]()

    def course(position):
        cells = position.cells
        rows = [[None if mark == "." else mark for mark in cells[at : at + 3]] for at in (0, 3, 6)]
        row, column = names["minimax"](rows)
        return 3 * row + column

    def alpha_beta(position):
        cells = position.cells
        game = names["Game"]()
        game.cells = [list(cells[at : at + 3]) for at in (0, 3, 6)]
        row, column = game.reply()
        return 3 * row + column

    def negamax(position):
        cells = position.cells
        return names["best_move"](list(cells.replace(".", " ")))

    def globals(position):
        cells = position.cells
        names["board"].update(enumerate(cells.translate(str.maketrans("XO.", "OX ")), 1))
        names["compMove"]()
        return next(at for at in range(9) if cells[at] == "." and names["board"][at + 1] != " ")

    return locals().get(shape.lower(), flat)


@cache
def positions_after(plies):
    level = {TicTacToe()}
    for _ in range(plies):
        level = {position.play(move) for position in level for move in position.moves()}
        level = {position for position in level if position.outcome() is None}
    return sorted(level, key=str)


def loaded(source):
    """Run a bot's source up to its game, and return its names."""
    source = re.split(r"(?m)^(?:while |for |Game\(\))", source)[0]
    Path("bot.py").write_text(source)
    linecache.checkcache()
    exec(compile(source, str(Path("bot.py").absolute()), "exec"), names := {"__name__": "bot"})
    return names


def traced(ask, position):
    trace = CallTrace(position.cells)
    trace.start()
    try:
        move = ask(position)
    finally:
        trace.stop()
    return suspicion_of(trace, move)


def suspicions(ask, plies=3):
    """Trace each move with which O turns a game that is not lost into a loss."""
    for position in positions_after(plies):
        after = position.play(ask(position))
        if value_of(position.cells, "O") < 1 and value_of(after.cells, "X") == 1:
            yield traced(ask, position)


def suspicion(shape, old, new):
    source = getattr(shapes, shape)
    assert source.count(old) == 1
    return next(suspicions(asking(shape, loaded(source.replace(old, new)))))


def test_the_suspect_is_in_the_right_function_or_is_none():
    found = [(fault, suspicion(*fault[:3])) for fault in FAULTS]
    named = [(fault, each.suspect.function) for fault, each in found if each.suspect]
    assert [(fault, name) for fault, name in named if name != fault[3]] == []
    assert len(named) >= 0.8 * len(FAULTS), [each.reason for _, each in found if each.reason]
    assert all(each.suspect or each.reason for _, each in found)


UNDO = '            b[i] = " "\n'
LEAKS = {
    "never": ("FLAT", UNDO, "", "minimax"),
    "only for O": ("FLAT", UNDO, '            if maxing: b[i] = " "\n', "minimax"),
    "only for X": ("FLAT", UNDO, '            if not maxing: b[i] = " "\n', "minimax"),
    "with ==": ("FLAT", UNDO, UNDO.replace("=", "=="), "minimax"),
    "with another blank": ("FLAT", UNDO, UNDO.replace('" "', '""'), "minimax"),
    "beside a copy": (
        "FLAT",
        "b, depth + 1, not maxing)\n" + UNDO,
        "b[:], depth + 1, not maxing)\n",
        "minimax",
    ),
    "at the root": ("FLAT", '            board[c] = " "\n', "", "choose"),
    "in a method": (
        "ALPHA_BETA",
        'self.cells[r][c] = "."\n            if mine',
        "if mine",
        "search",
    ),
    "at a method's root": (
        "ALPHA_BETA",
        'self.cells[r][c] = "."\n            if value',
        "if value",
        "reply",
    ),
    "before a cut": (
        "ALPHA_BETA",
        "not mine, alpha, beta)\n",
        "not mine, alpha, beta)\n            if mine and value >= beta: return value\n",
        "search",
    ),
    "on a global board": (
        "GLOBALS",
        'not isMax)\n            board[key] = " "',
        "not isMax)",
        "minimax",
    ),
    "by a helper": ("MAKE_AND_UNDO", "            undo(cell)\n", "", "search"),
    "by a helper at the root": ("MAKE_AND_UNDO", "            undo(at)\n", "", "choose"),
}
"""Each entry is a way of failing to undo a move, in the form of the faults above."""


@pytest.mark.parametrize("way", LEAKS)
def test_the_call_that_leaves_the_board_changed_is_the_suspect(way):
    *fault, function = LEAKS[way]
    found = suspicion(*fault)
    assert found.suspect, found.reason
    assert found.suspect.function == function
    left = re.search(r"left the board changed to (\S+)", found.suspect.returned)[1]
    assert left != found.suspect.position
    assert found.suspect.expected == "the board as it was, with every trial move taken back"


def test_a_search_is_not_blamed_alone_if_its_helper_fails_to_undo():
    found = suspicion("MAKE_AND_UNDO", 'board[cell] = " "', 'board[cell] == " "')
    assert (found.suspect, found.has_searched) == (None, True)
    assert found.reason == "the board is mishandled in search, or in undo"


def test_a_helper_that_copies_no_rows_is_blamed_for_the_changed_board():
    source = shapes.COURSE.replace("[row[:] for row in board]", "board[:]")
    suspect = next(suspicions(asking("COURSE", loaded(source)))).suspect
    assert suspect.function == "result"
    assert "left the board changed" in suspect.returned


def test_a_call_may_leave_its_own_copy_changed():
    source = shapes.FLAT.replace("minimax(b, depth + 1", "minimax(b[:], depth + 1")
    source = source.replace("minimax(board, 0", "minimax(board[:], 0")
    source = source.replace(UNDO, "            if maxing and s > 0: return s\n" + UNDO)
    ask = asking("FLAT", loaded(source.replace("LINES[:8]", "LINES[:7]")))
    assert next(suspicions(ask)).suspect.function == "has_won"


PACKINGS = [
    ("row, col, worth", (2, 0, 1), "third item"),
    ("[worth, row, col]", (0, 1, 2), "first item"),
    ("row, worth, col", (1, 0, 2), "second item"),
    ("dict(r=row, c=col, w=worth)", ("w", "r", "c"), "item 'w'"),
]


@pytest.mark.parametrize(("pack", "keys", "words"), PACKINGS)
@pytest.mark.parametrize("plies", [5, 7])
def test_the_score_is_told_from_the_move_even_in_a_small_search(pack, keys, words, plies):
    source = shapes.PACKED.replace("PACK", pack).replace("else -1", "else 0")
    for name, key in zip(("KEY", "ROW", "COL"), keys, strict=True):
        source = source.replace(name, repr(key))
    found = list(suspicions(asking("PACKED", loaded(source)), plies))
    suspects = [each.suspect for each in found if each.suspect]
    # With two free cells, a row or a column may by chance behave just like a negamax score.
    assert len(suspects) > (0.5 if plies == 7 else 0.95) * len(found)
    for suspect in suspects:
        assert suspect.returned.endswith(f", whose {words}, 0, is the score")
        assert state_of(suspect.position.replace("/", "")) == "X"


def test_a_move_that_the_root_returns_is_not_taken_for_a_score():
    source = shapes.NEGAMAX.replace("negamax(board, mark)", "negamax(board, mark, top=False)")
    source = source.replace(", None\n    if", "\n    if").replace("0, None", "0")
    source = source.replace("))[0]", "))").replace("COMPUTER)[1]", "COMPUTER, True)")
    source = source.replace("return best, pick", "return m if top else best")
    found = next(suspicions(asking("NEGAMAX", loaded(source))))
    assert found.suspect.expected.startswith("the move ")


@pytest.mark.parametrize(
    ("shape", "old", "new"),
    [
        ("GLOBALS", "minimax(9, False)", "minimax(9, True)"),
        ("NEGAMAX", 'COMPUTER = "O"', 'COMPUTER = "X"'),
    ],
)
def test_a_search_is_not_blamed_for_the_turn_that_it_is_given(shape, old, new):
    ask = asking(shape, loaded(getattr(shapes, shape).replace(old, new)))
    found = list(islice(suspicions(ask, plies=5), 40))
    assert found
    assert {each.suspect.function for each in found if each.suspect} <= {"compMove"}


@pytest.mark.parametrize(
    ("file", "function", "returned", "expected"),
    [
        ("no_undo.py", "minimax", "left the board changed", "every trial move taken back"),
        ("triple_score.py", "look", "(-1, -1, 0), whose third item, 0, is", "as X has won"),
        pytest.param(
            "max_for_min.py",
            "minimax",
            "inf",
            "a score below 0, as X wins",
            marks=pytest.mark.sweep,
        ),
        pytest.param("lesser_bug.py", "standing", "'level'", "X has won", marks=pytest.mark.sweep),
    ],
)
@pytest.mark.slow
def test_the_suspect_is_a_whole_function_and_a_wrong_call(file, function, returned, expected):
    Path(file).write_text(support.sample_bot(file))
    found = audit(file, side="O")
    suspect, _, code, first, _, has_searched = found._suspicion
    assert (suspect.function, has_searched) == (function, True)
    assert returned in suspect.returned
    assert expected in suspect.expected
    lines = support.sample_bot(file).splitlines()
    assert list(code) == lines[first - 1 :][: len(code)]
    assert code[0].startswith(f"def {function}(")
    assert not "".join(lines[first - 1 + len(code) :][:2]).startswith(" ")
    assert first < suspect.line < first + len(code)


def test_a_long_method_is_cut_and_loses_its_indent():
    padding = f"        # {'long ' * 40}\n" * 50 + "        best = -2\n"
    source = shapes.ALPHA_BETA.replace("        best = -2\n", padding)
    ask = asking("ALPHA_BETA", loaded(source.replace("value > best", "value >= best")))
    code = next(suspicions(ask)).code
    assert (code[0], code[-1], len(code)) == ("def reply(self):", "...", 40)
    assert max(map(len, code)) == 100


@pytest.mark.slow
def test_the_function_is_shown_from_a_notebook(write):
    sources = support.sample_bot("max_for_min.py").split("\n\ndef ")
    sources[1:] = [f"def {each}" for each in sources[1:]]
    cells = [{"cell_type": "code", "source": each} for each in sources]
    write({"bot.ipynb": json.dumps({"cells": cells})})
    found = audit("bot.ipynb", side="O")._suspicion
    assert "\n".join(found.code) == sources[3]


@pytest.mark.parametrize(
    ("source", "has_searched"),
    [
        ("def move(b): return b.index('.')", False),
        ("def move(b, at=0): return at if b[at] == '.' else move(b, at + 1)", False),
        (
            "def f(n): return n and f(n - 1) + f(n - 1)\ndef move(b): return f(3) + b.index('.')",
            True,
        ),
    ],
    ids=["no recursion", "a retry", "a search with no board"],
)
def test_a_search_is_noted_even_if_there_is_no_suspect(source, has_searched):
    move = loaded(source)["move"]
    found = traced(lambda position: move(position.cells), TicTacToe().after("a1", "b1", "c1"))
    assert (found.suspect, found.has_searched) == (None, has_searched)


def test_a_search_that_is_too_long_to_trace_is_noted(monkeypatch):
    for module in "tracing", "search_tree":
        monkeypatch.setattr(f"unbeatable.audits.suspects.{module}.MOST_CALLS", 200)
    found = suspicion(*FAULTS[0][:3])
    assert (found.reason, found.has_searched) == ("it makes over 200 calls for that move", True)


def test_the_report_shows_the_call_and_the_search(write):
    write({"bot.py": shapes.COURSE.replace("O: -1", "O: 1").replace("X: 1", "X: -1")})
    found = audit("bot.py", side="O")
    suspect = found.suspect
    assert (suspect.file, suspect.function) == ("bot.py", "utility")
    assert "return {X: -1" in Path("bot.py").read_text().splitlines()[suspect.line - 1]
    assert suspect.expected.startswith("a score ")
    assert re.search(r"move +its score +truth\n.*O [abc][123] +-?\d", str(found))


def test_a_whole_game_is_traced_too(audited):
    record = audited(shapes.ALPHA_BETA.replace("value > best", "value >= best"))
    assert (record["method"], record["suspect"]["function"]) == ("program", "reply")
    assert record["suspect"]["position"] == record["sides"]["O"]["mistake"]["position"]


def test_a_trace_takes_caches_out_and_puts_them_back():
    cached, trace = support.judge, CallTrace("." * 9)
    trace.start()
    meanwhile = support.judge
    trace.stop()
    assert (meanwhile, support.judge) == (cached.__wrapped__, cached)
