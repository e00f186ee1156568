"""The program as a whole, mostly in a process of its own."""

import os
import select
import signal
import subprocess
import sys
import time

import pytest

from tests.support import json_lines
from unbeatable import __version__, load_game

PROGRAM = [sys.executable, "-m", "unbeatable"]
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def run(command, **variables):
    return subprocess.run(
        command, env=os.environ | variables, input="", capture_output=True, text=True, check=True
    )


def test_the_version(cli):
    assert cli("--version") == (0, f"unbeatable {__version__}\n", "")


@pytest.mark.parametrize("command", [[], ["play"], ["solve"], ["games"]])
def test_help_has_examples(cli, command):
    code, out, _ = cli(*command, "--help")
    assert code == 0
    assert "Examples:" in out


def test_every_listed_game_loads(cli):
    for game in json_lines(cli("games", "--json").out):
        assert load_game(game["example"]).game_name.startswith(game["name"])
        assert game["usage"] in cli("games").out


@pytest.mark.parametrize(
    "arguments", ["solve", "solve -g misere --all", "play -g mnk:3x3x3", "solve -g achi"]
)
def test_a_3x3_board_loads_nothing_heavy(arguments):
    imports = run([*PROGRAM, *arguments.split()], PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"chess", "numba", "numpy", "rich.console", "unbeatable.trees.explain"}


def test_a_terminal_without_utf8_gets_ascii():
    out = run([*PROGRAM, "solve"], PYTHONIOENCODING="ascii").stdout
    assert "+---+---+---+" in out
    assert "?" not in out


@pytest.mark.slow
def test_the_kernel_runs_where_no_cache_can_be_written():
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    out = run([*PROGRAM, "solve", "-g", "misere:4x4x3"], **nowhere).stdout
    assert "O wins in 15 plies." in out


@on_posix
def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "solve"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a device that is always full")
def test_a_full_disk_is_one_error():
    done = subprocess.run(
        ["sh", "-c", '"$@" > /dev/full', "-", *PROGRAM, "solve"], capture_output=True
    )
    assert done.returncode == 2
    assert done.stderr.count(b"\n") == 1
    assert b"No space" in done.stderr


@on_posix
def test_output_that_is_cut_short_is_an_error_when_unbuffered(tmp_path):
    script = f'ulimit -f 1; "$@" > "{tmp_path}/tree.svg"'
    command = ["sh", "-c", script, "-", *PROGRAM, "explain", "--format", "svg"]
    variables = os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    assert subprocess.run(command, env=variables, capture_output=True).returncode == 2


def test_ctrl_c_during_the_imports_is_quiet(tmp_path):
    (tmp_path / "click.py").write_text("raise KeyboardInterrupt")
    done = subprocess.run(PROGRAM, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


class Terminal:
    """The program on a pseudo-terminal."""

    def __init__(self, *arguments, **variables):
        self._screen, device = os.openpty()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
        self.process = subprocess.Popen(
            [*PROGRAM, *arguments], stdin=device, stdout=device, stderr=device, env=environment
        )
        os.close(device)
        self.shown = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._screen)

    def wait_for(self, text):
        while text not in self.shown:
            assert select.select([self._screen], [], [], 120)[0], (
                f"{text} did not appear after {self.shown}"
            )
            more = os.read(self._screen, 4096)
            assert more
            self.shown += more

    def interrupt(self):
        # Python's readline misses a signal that comes in the instant when it writes its prompt.
        time.sleep(0.3)
        self.process.send_signal(signal.SIGINT)

    def type(self, keys):
        os.write(self._screen, keys)


@on_posix
@pytest.mark.parametrize(
    ("arguments", "sign"),
    [
        ("solve -g mnk:8x8x5", b"Searching"),
        ("solve -g mnk:19x19x5", b"Searching"),
        ("solve -g misere:9x9x4", b"Searching"),
        ("play mnk:8x8x5 --side O --time 600", b"Thinking"),
        ("play", b"Your move"),
    ],
)
def test_ctrl_c_stops_without_a_traceback(arguments, sign):
    with Terminal(*arguments.split()) as terminal:
        terminal.wait_for(sign)
        terminal.interrupt()
        terminal.wait_for(b"Interrupted.")
        assert terminal.process.wait() == 130
        assert b"Traceback" not in terminal.shown


@on_posix
def test_ctrl_c_stops_the_first_compile(tmp_path):
    with Terminal("solve", "-g", "mnk:8x8x5", NUMBA_CACHE_DIR=str(tmp_path)) as terminal:
        terminal.wait_for(b"Loading")
        terminal.interrupt()
        terminal.wait_for(b"Interrupted.")
        assert terminal.process.wait() == 130


@on_posix
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines_and_ctrl_d_ends(no_color, coloured):
    with Terminal("play", NO_COLOR=no_color) as terminal:
        terminal.wait_for(b"Your move")
        terminal.type(b"\x04")
        terminal.wait_for(b"Thanks for playing.")
        assert terminal.process.wait() == 0
        assert (b"\x1b[" in terminal.shown) == coloured
