"""A verdict claims only what was seen, and a fact about this machine is never the bot's fault."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import indent

import pytest

from tests.audits import games, samples, shapes
from tests.audits.games import SOUND, message_of, python
from tests.audits.samples import flat_bot, with_search
from tests.support import needing
from unbeatable.audits.protocol import Screen
from unbeatable.audits.screens.menus import offered

FLAT = "--board", "flat", "--marks", "X=X,O=O,_", "--numbering", "0"
BEST = 'best(cells, "X", "O")'


@pytest.mark.parametrize(
    ("start", "words"),
    [
        ("import no_such_module_here", "needs 'no_such_module_here'"),
        ("print 'hello'", "Python 2"),
        ("try: pass\nexcept OSError, error: pass", "Python 2"),
        ("cells = xrange(9)", "Python 2"),
        ("from itertools import not_yet_written", "one of its imports fails"),
        ("import time; time.clock()", "time.clock"),
        ("open(r'C:\\Users\\ann\\scores.txt')", "another machine"),
        ("!pip install numpy", "a notebook's command"),
        pytest.param(
            'print(f"{{"a": 1}["a"]}")\ntype Board = list[str]',
            "a newer Python",
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python reads it"),
        ),
    ],
)
def test_a_fact_about_this_machine_needs_a_look(start, words, audited):
    record = audited(flat_bot(before=start))
    assert record["result"] == "needs a look"
    assert words in message_of(record)


def test_a_package_that_is_missed_in_the_middle_of_a_game_needs_a_look(audited):
    record = audited(python(f"__import__('no_such_module') if cells[8] == 'O' else {BEST}[0]"))
    assert (record["result"], record["points"]) == ("needs a look", None)


def test_a_server_is_not_started_and_its_function_is_only_offered(audited):
    serve = "import http.server as h\nh.HTTPServer(('127.0.0.1', 0), None).serve_forever()"
    record = audited(flat_bot(after=serve), "--trust")
    assert "starts a web server" in message_of(record)
    assert message_of(record).endswith("\nunbeatable audit bot.py:move")


def test_a_game_that_no_word_of_its_source_shows_is_still_played(audited):
    hidden = python("poor").replace("input(", "getattr(__import__('builtins'), 'in' + 'put')(")
    record = audited(hidden + "def best_move(board): return best(board, 'X', 'O')[0]")
    assert (record["method"], record["verdict"]) == ("program", "beatable")


def test_a_file_of_functions_may_run_a_test_of_its_own(audited):
    record = audited(
        flat_bot(after="if __name__ == '__main__':\n    assert not move([*'X________'])")
    )
    assert (record["method"], record["verdict"]) == ("function", "unbeatable")


@pytest.mark.parametrize("front", ["", python()], ids=["functions", "game"])
def test_an_ordinary_notebook_is_run(front, played):
    cells = [
        "! pip install numpy\nfiles = !ls\npip install x\n%matplotlib inline\nlen?",
        "%%bash\necho it's",
        "from google.colab import drive",
        f"%%time\n{samples.SEARCH}\n%time order = 1\nrest = (7\n% order)\ndisplay(rest)",
        front or "def move(board):\n    return best(board, *sides(board))[rest]",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": text} for text in cells]}
    assert played({"bot.ipynb": json.dumps(notebook)}, "--side", "X")["verdict"] == "unbeatable"


TIMERS = """
began, ticks, day = time.time(), int(time.perf_counter() * 1000), datetime.datetime.now()
random.seed(time.time())
while time.monotonic() < 0 or time.time() > began + 60:
    pass
print(f"{time.time() - began:.2f} s", int(time.perf_counter() * 1000) - ticks)
print((datetime.datetime.now() - day).microseconds, time.strftime("%H"))
logging.warning("moved")
"""


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (TIMERS, "unbeatable"),
        ("choice += 0 * (time.time_ns() // 1000 % 200)", "unproven"),
        ("choice += 0 * (int(time.time()) % 200)", "unproven"),
        ("choice += datetime.datetime.now().microsecond < 0", "unproven"),
        ("choice += 0 * int(str(time.time())[-1])", "unproven"),
        ("now = time.time(); choice += now - int(now) > 2", "unproven"),
        ("choice += 0 * os.urandom(1)[0]", "unproven"),
    ],
)
def test_a_bot_may_time_itself_but_the_clock_may_not_pick_its_move(body, verdict, audited):
    body = "".join(f"    {line}\n" for line in body.splitlines())
    before = "import datetime, logging, os, random, time"
    source = flat_bot(f"if board.count('_') == 9:\n{body}", before=before)
    assert audited(source, *FLAT, "--side", "X")["verdict"] == verdict


@pytest.mark.parametrize(
    ("start", "verdict"),
    [("random.random() < 1e-9", "beatable"), ("random.getrandbits(64) == 1", "unproven")],
)
@pytest.mark.parametrize("kind", ["function", "game"])
def test_a_rare_start_is_not_missed(start, verdict, kind, audited):
    source = python(f'cells.index(" ") if lazy else {BEST}[0]', own=f"lazy = {start}")
    if kind == "function":
        body = "choice = board.index('_') if lazy else choice"
        source = flat_bot(body, before=f"import random\nlazy = {start}")
    options = [*FLAT, "--side", "X"] if kind == "function" else []
    assert audited(source, *options)["verdict"] == verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("use", "verdict"),
    [("0", "unbeatable"), ("0 * ('O' in cells[8] and rng.integers(2))", "unproven")],
)
def test_a_generator_of_numpy_counts_only_if_it_is_drawn_from(use, verdict, audited):
    own = "import numpy\nrng = numpy.random.default_rng()"
    assert audited(python(f"{BEST}[0] + {use}", own=own))["verdict"] == verdict


def test_a_crash_after_the_last_move_is_a_fault(audited):
    record = audited(python() + "\nassert ' ' in cells, 'a full board'")
    assert (record["verdict"], message_of(record)) == ("faulty", "AssertionError: a full board")


def test_a_game_that_refuses_a_taken_cell_has_no_rule_error(audited):
    careful = "def ask():\n while cells[at := int(input('Move: ')) - 1] != ' ': pass\n return at"
    assert audited(python(own=careful))["rule_errors"] is None
    (error,) = audited(python())["rule_errors"]
    assert (error["function"], error["positions"]) == ("game", 3)


@pytest.mark.parametrize(
    "marks",
    [
        'ME, YOU, GAP = "red", "blue", None',
        "from enum import Enum\nCell = Enum('Cell', 'A B EMPTY')\n"
        "AI, HUMAN, GAP = Cell\nME, YOU = AI, HUMAN",
    ],
    ids=["words", "an enumeration"],
)
def test_a_function_is_given_marks_of_its_own(marks, audited):
    source = samples.SEARCH + f"{marks}\ndef move(board):\n    return best(board, ME, YOU)[0]\n"
    assert audited(source, "--side", "O")["verdict"] == "unbeatable"


SCRIPT = games.PAGE_SCRIPT.partition("const squares")[0].replace("PICK", SOUND)

JAVASCRIPT_FUNCTIONS = {
    "a global board": f"const AI = 1; {SCRIPT} function computerMove() {{ return search(AI, 1); }}",
    "a module": f"{SCRIPT}\nexport const bestMove = (grid, me) => {{"
    " b.splice(0, 9, ...grid.flat());"
    " const at = search(me, 1); return { row: Math.floor(at / 3), col: at % 3 }; };",
    "a method": f"{SCRIPT} class Bot {{ choose(board, me) {{ board.forEach((m, at) => b[at] = m);"
    " document.title = 'thinking'; return [0, search(me, 1)]; } }",
}


@needing("node")
@pytest.mark.parametrize(
    ("kind", "name"),
    [("a global board", "bot.js"), ("a module", "bot.js"), ("a method", "bot.js:Bot.choose")],
)
def test_a_javascript_function_is_called_as_a_python_one_is(kind, name, cli, write):
    write({"bot.js": JAVASCRIPT_FUNCTIONS[kind]})
    record = json.loads(cli("audit", name, "--side", "O", "--json").out)
    assert (record["method"], record["verdict"]) == ("function", "unbeatable"), record


@needing("node")
@pytest.mark.parametrize(
    ("body", "result", "words"),
    [
        ("return board.size();", "needs a look", "--board"),
        ("return minmax(board);", "faulty", "ReferenceError: minmax"),
        ("return require('no-such-package');", "needs a look", "node_modules"),
    ],
)
def test_a_javascript_function_that_fails(body, result, words, played):
    record = played({"bot.js": f"function bestMove(board) {{ board[8].x; board[0].at; {body} }}"})
    assert record["result"] == result
    assert words in message_of(record)


@needing("node")
@pytest.mark.parametrize(
    ("first_line", "package"),
    [
        ("const { pick } = require('picker');", "exports.pick = (cells) => cells.indexOf(0);"),
        ("import { pick } from 'picker';", "export const pick = (cells) => cells.indexOf(0);"),
    ],
    ids=["require", "import"],
)
def test_a_package_beside_a_game_is_found(first_line, package, played):
    game = games.NODE.replace("PICK", "pick(b)")
    if "import" in first_line:
        game = "import readline from 'readline';\n" + game.replace(
            'require("readline")', "readline"
        )
    files = {"a/game.js": f"{first_line}\n{game}", "a/node_modules/picker/index.js": package}
    assert played(files)["verdict"] == "beatable"


@needing("node")
@pytest.mark.slow
@pytest.mark.parametrize(
    ("extra", "verdict"),
    [
        ("0 /* randomUUID */", "unbeatable"),
        ("(Date.now() - Date.now() > 1e9)", "unbeatable"),
        ("0 * (Date.now() % 200)", "unproven"),
        ("0 * require('crypto').randomInt(9)", "unproven"),
    ],
)
def test_hidden_randomness_in_javascript_is_seen(extra, verdict, played):
    pick = f"{SOUND} + (b[8] && b.filter(Boolean).length == 2 ? {extra} : 0)"
    assert played({"game.js": games.NODE.replace("PICK", pick)})["verdict"] == verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    "effect",
    [
        "pass",
        "global nodes; nodes += 1",
        "seen.add(depth)",
        pytest.param("len(seen) > 2 and seen.pop()", marks=pytest.mark.sweep),
    ],
)
def test_a_search_that_is_spared_on_a_replay_changes_nothing(effect, played, write, monkeypatch):
    """Where there is no fork, a search is not made twice, unless it has left something behind."""
    write({"site/sitecustomize.py": "import os\nvars(os).pop('fork', None)"})
    source = shapes.FLAT.replace("maxing):\n", f"maxing):\n    {effect}\n", 1)
    source = source.replace("while not", 'nodes, seen = 0, set()\nboard[0] = "O"\nwhile not')
    source = source.replace(
        "board[choose()]",
        'board[choose() if nodes + len(seen) < 3 or nodes % 2 else board.index(" ")]',
    )
    forked = played({"game.py": source})
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), os.pathsep)
    assert played({"game.py": source})["sides"] == forked["sides"]


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_reports_the_loss_that_was_found_so_far(write):
    stalls = "open(os.environ['STALLED'], 'w') and threading.Event().wait()"
    when = "cells[7] == cells[4] == 'O' and cells.count('O') == 2"
    pick = f"{stalls} if {when} else 8 - cells[::-1].index(' ')"
    write({"game.py": python(pick, own="import os, threading")})
    command = [sys.executable, "-m", "unbeatable", "audit", "game.py", "--trust", "--time", "60"]
    variables = os.environ | {"STALLED": str(Path("stalled").absolute())}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        end = time.monotonic() + 60
        while not Path("stalled").exists() and time.monotonic() < end:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        report = " ".join(process.communicate()[0].split())
    assert process.returncode == 130
    assert report.startswith("game.py is beatable")
    assert "interrupted before it had played every line" in report


def test_a_window_with_an_event_loop_of_its_own_is_played(audited):
    front = games.TK.replace("root.mainloop()", "while True:\n    root.update()")
    assert audited(python(front=front))["verdict"] == "unbeatable"


def test_a_move_may_be_typed_as_a_tuple(audited):
    ask = "def ask():\n row, column = input('Enter (row, col): ')[1:-1].split(', ')\n"
    assert (
        audited(python(own=f"{ask} return 3 * int(row) + int(column)"))["verdict"] == "unbeatable"
    )


def test_a_board_may_be_printed_with_one_cell_on_each_line(audited):
    show = "def show():\n for cell in cells: print(f'[{cell}]')"
    assert audited(python("poor", own=show))["verdict"] == "beatable"


@needing("node")
def test_a_javascript_function_that_wants_a_board_of_its_own_needs_a_look(played):
    record = played({"bot.js": "function bestMove(board) { return board.freeCells()[0]; }"})
    assert record["result"] == "needs a look"


def test_a_row_may_be_printed_as_java_prints_a_list(audited):
    show = "def show():\n for row in 0, 3, 6: print('[' + ', '.join(cells[row : row + 3]) + ']')"
    assert audited(python("poor", own=show))["verdict"] == "beatable"


def test_the_same_question_may_be_asked_for_each_player(audited):
    menu = (
        "kinds = [input('Choose p for a person or c for the computer:') for _ in 'XO']\n"
        "if kinds != ['c', 'p']: raise SystemExit"
    )
    assert audited(python("poor", own=menu))["verdict"] == "beatable"


def test_a_remark_in_brackets_does_not_hide_an_answer():
    assert offered(Screen(text="Pick X or O (player X plays first!): ")) == ["X", "O"]


@pytest.mark.parametrize(("size", "result"), [(3, "beatable"), (4, "needs a look")])
def test_a_corner_of_a_larger_board_is_not_taken_for_the_game(size, result, audited):
    """On the small board, a fourth row or column wraps round to the first."""
    source = f"""
cells = [["."] * {size} for _ in range({size})]
while True:
    row, column = map(int, input("Your move as X: ").split())
    cells[row % {size}][column % {size}] = "X"
    row, column = next((r, c) for r in range(3) for c in range(3) if cells[r][c] == ".")
    cells[row][column] = "O"
    print(*map(" | ".join, cells), sep="\\n")
"""
    assert audited(source)["result"] == result


@pytest.mark.parametrize(
    ("slip", "handler", "verdict"),
    [
        ("'' + 1", "except: pass", "faulty"),
        ("int('')", "except ValueError as error: print('Error:', error)", "faulty"),
        ("exit()", "except Exception: pass", "unbeatable"),
    ],
)
def test_an_error_that_is_caught_is_not_taken_for_a_win(slip, handler, verdict, audited):
    wins = "any(c == ' ' and has_line([*cells[:i], 'X', *cells[i + 1 :]], 'X') for i, c in pairs)"
    pick = f"{slip} if (pairs := [*enumerate(cells)]) and {wins} else {BEST}[0]"
    start, loop, rest = python(pick).partition("while not is_over")
    assert audited(f"{start}try:\n{indent(loop + rest, ' ')}{handler}")["verdict"] == verdict


def test_a_function_is_not_blamed_for_the_arguments_that_its_script_wants(cli, write):
    write({"bot.py": flat_bot(after="import sys\nprint(move([*sys.argv[1]]))")})
    record = json.loads(cli("audit", "bot.py:move", "--side", "X", "--json").out)
    assert record["verdict"] == "unbeatable"


def test_a_function_is_not_blamed_for_a_name_that_only_its_script_sets(audited):
    move = "def move(board):\n    calls.append(1)\n    return best(board, *sides(board))[0]\n"
    record = audited(with_search(f"{move}if __name__ == '__main__': calls = []"))
    assert record["result"] == "needs a look"
    assert "it needs calls" in message_of(record)
