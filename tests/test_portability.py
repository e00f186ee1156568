"""What must hold on Windows, on a bare terminal, and where a library is missing or set oddly."""

import os
import subprocess
import sys

import pytest

from tests.support import PROJECT
from unbeatable import load_game, solve
from unbeatable.cli.main import _COMMANDS
from unbeatable.games.registry import FAMILIES
from unbeatable.kernels.wasm.build import _ENTRIES
from unbeatable.system import shell

WITHOUT = """
import os, signal, sys
import asyncio, click, psutil, subprocess, uvicorn  # These see for themselves where they are.
for module in sys.argv[1].split():
    sys.modules[module] = None
for name in "fork killpg setsid getuid sched_getaffinity sysconf openpty".split():
    vars(os).pop(name, None)
for name in "SIGHUP SIGUSR1 SIGPIPE SIGALRM alarm".split():
    vars(signal).pop(name, None)
from unbeatable.cli.main import run
import unbeatable.web.server.app, unbeatable.web.server.child, unbeatable.audits.hosts.python.module
print([run(line.split()) for line in sys.argv[2:]])
"""


def python(*arguments, stdin="", **variables):
    return subprocess.run(
        [sys.executable, *arguments],
        input=stdin.encode(),
        env=os.environ | variables,
        cwd=PROJECT,
        capture_output=True,
        check=False,
    )


def test_nothing_needs_what_only_unix_has():
    lines = ["play", "solve -g connect4:5x4", "explain", "audit examples/hasty_bot.py"]
    done = python("-c", WITHOUT, "fcntl termios resource pwd grp readline", *lines, stdin="5\n")
    assert done.stdout.splitlines()[-1] == b"[0, 0, 0, 1]", done.stderr


BARE = """
import sys, threading
for module in sys.argv[1].split():
    sys.modules[module] = None
def refuse(thread):
    raise RuntimeError("can't start new thread")
if sys.argv[2] == "no threads":
    threading.Thread.start = refuse
from unbeatable import Engine, load_game, solve
from unbeatable.cli.main import run
for name in sys.argv[3:]:
    start = load_game(name)
    print(name, Engine(time=0.1).choose(start) in start.moves())
middle = load_game("connect4:5x4").after(*"33242")
print(solve(middle).outcome, solve(middle).plies, run("count -g mnk:4x3x3 --depth 2".split()))
"""


@pytest.mark.parametrize(
    ("blocked", "threads"),
    [("numba llvmlite numpy", "no threads"), ("numba", "threads"), ("", "no threads")],
)
@pytest.mark.slow
def test_every_game_plays_in_python_where_a_kernel_cannot_load(blocked, threads):
    games = [family.example for family in FAMILIES.values()]
    games += ["connect4", "mnk:4x4x4", "mnk:19x19x5", "misere:5x5x4"]
    done = python("-c", BARE, blocked, threads, *games)
    lines = done.stdout.decode().splitlines()
    assert lines[: len(games)] == [f"{game} True" for game in games], done.stderr
    compiled = solve(load_game("connect4:5x4").after(*"33242"))
    assert lines[-1] == f"{compiled.outcome} {compiled.plies} 0"


IN_A_BROWSER = """
import ctypes, subprocess, sys, sysconfig  # These see for themselves where they are.
from importlib import import_module
sysconfig.get_paths()
sys.platform = "emscripten"
for module in "llvmlite mmap numba numpy platformdirs psutil rich".split():
    sys.modules[module] = None
for module in sys.argv[1:]:
    import_module(f"unbeatable.{module}")
from unbeatable.trees.draw.widths import text_width
print(text_width("Zoe\\u0308\\u674e"))
"""


def test_the_app_and_its_kernels_import_no_library_that_a_browser_lacks():
    modules = ["web.browser.engine", "web.browser.audit"]
    modules += [f"kernels.{name}" for name in _ENTRIES]
    done = python("-c", IN_A_BROWSER, *modules, "kernels.mnk.prover", "kernels.kalah.prover")
    assert done.stdout.strip() == b"5", done.stderr.decode()


def test_the_small_games_need_neither_numba_nor_chess():
    lines = ["solve", "explain -g achi", "count -g nim", "solve -g chess"]
    done = python("-c", WITHOUT, "numba numpy chess", *lines)
    assert done.stdout.splitlines()[-1] == b"[0, 0, 0, 2]", done.stderr
    assert b"pip install chess" in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp437", "cp1252"])
def test_output_that_is_not_utf8_is_drawn_in_ascii(encoding):
    lines = [
        "solve -g achi",
        "solve -g mnk:11x1x2",
        "explain --prune XO./.X./... --depth 2",
        "games",
    ]
    lines += ["explain -g kalah --time 0.01", *(f"{command} --help" for command in _COMMANDS)]
    done = python("-c", WITHOUT, "", *lines, PYTHONIOENCODING=encoding)
    assert done.stderr == b""
    assert done.stdout.isascii()
    assert b"?" not in done.stdout
    assert b"|  \\  |  /  |" in done.stdout


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", b"Zoe?"), ("cp1252", b"Zo\xeb?")])
def test_a_name_keeps_what_the_encoding_has(encoding, shown):
    assert (
        shown
        in python("-m", "unbeatable", "solve", "-g", "Zoë李", PYTHONIOENCODING=encoding).stderr
    )


def test_an_empty_file_with_a_byte_order_mark_gets_one_message():
    done = python("-m", "unbeatable", "solve", "--file", "-", stdin="\ufeff")
    assert done.stderr.startswith(b"Error: standard input has no position")


def test_numba_without_its_compiler_is_refused():
    done = python("-m", "unbeatable", "solve", "-g", "mnk:4x4x4", NUMBA_DISABLE_JIT="1")
    assert done.stderr.endswith(b"unset NUMBA_DISABLE_JIT\n")
    assert done.returncode == 2


def test_command_lines_on_windows(monkeypatch):
    monkeypatch.setattr(shell, "_ON_WINDOWS", True)
    words = ["node", r"C:\Users\O'Neil\b.js", r"my bots\a.py", "a&b", "f(x)"]
    line = r'''node "C:\Users\O'Neil\b.js" "my bots\a.py" "a&b" "f(x)"'''
    assert (shell.command_line(words), shell.words_in(line)) == (line, words)
    assert shell.words_in(r"node C:\Users\O'Neil\b.js") == words[:2]
