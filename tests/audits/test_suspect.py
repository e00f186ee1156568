"""The faulty call behind a loss, with faults that are planted in sound bots."""

import re
from pathlib import Path

from tests import support
from tests.audits import shapes
from unbeatable import TicTacToe, audit
from unbeatable.audits.suspects.roles import value_of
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
"""The shape, a piece of one line, what takes its place, and the function that it is in."""


def asking(shape, names):
    """A function from a position to the bot's move as O."""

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

    return locals()[shape.lower()]


def late_positions():
    """Those with three marks."""
    level = {TicTacToe()}
    for _ in range(3):
        level = {position.play(move) for position in level for move in position.moves()}
    return sorted(level, key=str)


def suspicion(shape, old, new):
    """For the first of some positions in which it turns a game that is not lost into a loss."""
    source = re.split(r"(?m)^(?:while |Game\(\))", getattr(shapes, shape))[0]
    assert source.count(old) == 1
    Path("bot.py").write_text(source := source.replace(old, new))
    exec(compile(source, str(Path("bot.py").absolute()), "exec"), names := {"__name__": "bot"})
    ask = asking(shape, names)
    for position in late_positions():
        move = ask(position)
        if value_of(position.cells, "O") < 1 and value_of(position.play(move).cells, "X") == 1:
            trace = CallTrace(position.cells)
            trace.start()
            try:
                ask(position)
            finally:
                trace.stop()
            return suspicion_of(trace, move)
    raise AssertionError(f"{new} makes no mistake")


def test_the_suspect_is_in_the_right_function_or_is_none():
    found = [(fault, suspicion(*fault[:3])) for fault in FAULTS]
    named = [(fault, each.suspect.function) for fault, each in found if each.suspect]
    assert [(fault, name) for fault, name in named if name != fault[3]] == []
    assert len(named) >= 0.8 * len(FAULTS), [each.reason for _, each in found if each.reason]
    assert all(each.suspect or each.reason for _, each in found)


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
