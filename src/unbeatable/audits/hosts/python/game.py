"""The host of a game in Python, as `screen` describes one.

Its arguments are the program's file, and the folder that all its files are under.

It forks before each turn, so there is one waiting process for each turn of the game so far, and no
move is ever made twice. The last of them reads the requests, and hands one that is for another game
back to its parent. Where there is no fork, the program is run again from its start.
"""

import builtins
import faulthandler
import gc
import getpass
import io
import json
import os
import random
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, BinaryIO, NoReturn

from unbeatable.audits.hosts.python.functions import Leave
from unbeatable.audits.hosts.python.loader import message_for_a_learner, take_over
from unbeatable.audits.hosts.python.locks import allow_private_locks
from unbeatable.audits.hosts.python.pygame import Display
from unbeatable.audits.hosts.python.randomness import Roll, random_taken_over
from unbeatable.audits.hosts.python.runner import ProgramRunner
from unbeatable.audits.hosts.python.tk import Toolkit
from unbeatable.audits.hosts.transcript import Transcript
from unbeatable.audits.protocol import NEXT_CELL, Board, End, Screen, Script
from unbeatable.audits.suspects.boards import cells_of, find_boards
from unbeatable.audits.suspects.suspect import suspicion_of
from unbeatable.audits.suspects.tracing import CallTrace
from unbeatable.engine.blame import is_users_file, traceback_of
from unbeatable.system.files import private_pipes

_MOST_VIEWS, _MOST_STATES = 12, 12
_OUR_TYPES = "StandIn", "Namespace", "'Surface'", "'Rect'"
_exit_at_once = os._exit


class _Restart(Leave):
    """Takes us out of the program, to run it again."""


class _SkipCell(Leave):
    pass


class _Terminal(io.RawIOBase):
    def __init__(self, read: Callable[[], str], show: Callable[[str], None]) -> None:
        self._read, self._show = read, show

    def readable(self) -> bool:
        return True

    writable = isatty = readable

    def readinto(self, buffer: Any, /) -> int:
        line = f"{self._read()}\n".encode()
        buffer[: len(line)] = line
        return len(line)

    def write(self, data: Any, /) -> int:
        self._show(bytes(data).decode(errors="replace"))
        return len(data)

    def close(self) -> None:
        """A program may wrap a stream anew, and so drop the old one."""


class PythonHost:
    """It is also the `Desktop` of the program's windows."""

    def __init__(
        self,
        path: Path,
        top: Path,
        requests: BinaryIO,
        screens: BinaryIO,
        *,
        may_fork: bool,
        stack_signal: int | None,
    ) -> None:
        """Without `may_fork`, the host runs the program again to return to an earlier turn.

        If there is a `stack_signal`, the host answers it during a turn by writing a traceback.
        """
        self._may_fork, self._stack_signal = may_fork, stack_signal
        self._requests, self._screens = requests, screens
        self._runner = ProgramRunner(path, top)
        self.source = self._runner.source
        self.skipped_seconds = 0.0
        self._is_notebook = path.suffix.lower() == ".ipynb"
        self._numbers = {each for each in self.source.constants() if isinstance(each, int | str)}
        self._wanted: list[Any] = []
        self._played: list[Any] = []
        self._to_parent: int | None = None
        self._is_leaving = self._has_read = False
        self._boards: dict[str, Any] = {}
        self._trace: CallTrace | None = None

    def serve(self) -> NoReturn:
        self.take_over()
        while True:
            self.run_from_the_start()

    def take_over(self) -> None:
        """Put our own input and clocks in place of Python's."""
        self._runner.import_libraries()
        take_over()
        clocks = {name: self._ahead(getattr(time, name)) for name in ("time", "monotonic")}
        vars(time).update(clocks, sleep=self._sleep)
        vars(builtins)["input"] = vars(getpass)["getpass"] = self._input
        gc.freeze()  # Or each new process would copy the pages that the collector looks through.

    def run_from_the_start(self) -> None:
        """Run the program until a request is for another game."""
        self._played, self._boards, self._is_leaving = [], {}, False
        self.skipped_seconds = 0
        with Roll(Script()) as self._roll, suppress(_Restart):
            self._roll.is_fixed = self._numbers.__contains__
            self._begin_turn()
            self._run()

    def _run(self) -> NoReturn:
        terminal = _Terminal(self.next_key, self._show)
        sys.stdin = io.TextIOWrapper(io.BufferedReader(terminal), "utf-8")
        sys.stdout = sys.stderr = io.TextIOWrapper(
            terminal, "utf-8", "replace", "\n", write_through=True
        )
        first_error = None
        try:
            for code, names in self._runner.cells(
                Toolkit(self).modules() | Display(self).modules()
            ):
                self._has_read = False
                try:
                    exec(code, names)
                except _SkipCell:
                    continue
                except Exception as error:
                    if self._has_read or not self._is_notebook:
                        raise
                    first_error = first_error or error  # A person would go on to the next cell.
                if len(self._played) > 1:
                    self._end("exit")
            if first_error and not self._played[0]["keys"]:
                raise first_error
        except _Restart:
            raise
        except BaseException as error:
            self._look(frame for frame, _ in walk_tb(error.__traceback__))
            if not isinstance(error, SystemExit | Leave):
                self.report(error)
                self._end("crash")
        self._end("exit")

    # What the program and its windows call.

    def next_key(self, controls: Sequence[str] = (), grids: Sequence[list[str]] = ()) -> str:
        if self._is_leaving:
            raise _Restart
        sys.stdout.flush()
        while not self._keys:
            self._screen.controls = [*controls, NEXT_CELL] if self._is_notebook else [*controls]
            self._screen.grids = [*grids]
            self._end_turn()
            self._begin_turn()
        self._has_read = True
        self._text.add("\f")
        if (key := self._keys.popleft()) == NEXT_CELL:
            raise _SkipCell
        return key

    def glance(self, views: Mapping[str, Board] | None = None) -> None:
        self._note(views or {})
        self._look(frame for frame, _ in walk_stack(None))

    def report(self, error: BaseException) -> None:
        screen = self._screen
        screen.error, screen.traceback = message_for_a_learner(error), traceback_of(error)
        files = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)]
        is_in_ours = Path(files[-1]).stem in ("tk", "pygame") and not is_users_file(files[-1])
        screen.obstacle = (
            "x" if is_in_ours or any(name in screen.error for name in _OUR_TYPES) else ""
        )

    def _input(self, prompt: object = "", *_: object) -> str:
        sys.stdout.flush()
        self._show(str(prompt))
        return self.next_key()

    def _show(self, text: str) -> None:
        if self._is_leaving:
            raise _Restart
        if self._text.add(text.replace("\f", "\n")):
            self._end("flood")

    def _sleep(self, seconds: object) -> None:
        self.skipped_seconds += seconds if isinstance(seconds, int | float) else 0

    def _ahead(self, clock: Callable[[], float]) -> Callable[[], float]:
        return lambda: clock() + self.skipped_seconds

    def _look(self, frames: Iterable[FrameType]) -> None:
        """Read each variable that may be the board. One whose function has ended is still read."""
        for frame in frames:
            if is_users_file(frame.f_code.co_filename):
                for names in frame.f_globals, frame.f_locals:
                    found = (("variable " + ".".join(route), b) for route, b in find_boards(names))
                    self._boards |= found
        states = ((name, cells_of(board)) for name, board in self._boards.items())
        self._note({name: [*map(str, cells)] for name, cells in states if cells})

    def _note(self, views: Mapping[str, Board]) -> None:
        for name, board in list(views.items())[:_MOST_VIEWS]:
            states = self._screen.views.setdefault(name, [])
            if states[-1:] != [board]:
                states[_MOST_STATES - 1 :] = [board]

    # From turn to turn.

    def _begin_turn(self) -> None:
        """Return when there is a turn to play next, in the process that is to play it."""
        while True:
            if not self._wanted:
                self._wanted = json.loads(self._requests.readline() or _exit_at_once(0))["play"]
            if self._wanted[:-1][: len(self._played)] != self._played:
                self._leave()
            if not self._may_fork or self._fork():
                break
        turn = self._wanted[len(self._played)]
        self._screen, self._text = Screen(len(self._played)), Transcript()
        self._keys: deque[str] = deque(turn["keys"])
        self._played.append(turn)
        self._roll.follow(Script(tuple(map(tuple, turn["choices"])), turn["seed"]))
        self._numpy_state = _numpy_state(turn["seed"] * 16 + len(self._played))
        if self._stack_signal:
            faulthandler.register(self._stack_signal, 2)
        self._trace = CallTrace(turn["trace"][0]) if turn["trace"] else None
        self._began = perf_counter()
        if self._trace:
            self._trace.start()

    def _fork(self) -> bool:
        """Return True in a new process, and False in this one once that has ended."""
        state, (from_child, to_parent) = random.getstate(), os.pipe()
        if not (child := os.fork()):
            random.setstate(state)
            self._to_parent = to_parent
            return True
        os.close(to_parent)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os.set_blocking(from_child, False)
        with os.fdopen(from_child, "rb") as pipe:
            self._wanted = json.loads((request := pipe.read()) or "[]")
        if not request:
            how = f"was ended by {signal.Signals(-code).name}" if code < 0 else "ended"
            self._send(Screen(len(self._played), end="crash", error=f"it {how}"))
        return False

    def _end_turn(self) -> None:
        screen = self._screen
        screen.seconds = perf_counter() - self._began
        if self._trace:
            self._trace.stop()
            screen.suspicion = suspicion_of(self._trace, self._played[-1]["trace"][1]).as_list()
        if self._stack_signal:
            faulthandler.unregister(self._stack_signal)
        self.glance()
        screen.text, screen.choices = str(self._text), tuple(self._roll.choices)
        screen.has_hidden_randomness = self._roll.is_hidden or _numpy_state() != self._numpy_state
        self._send(screen)
        if screen.end or len(self._played) == len(self._wanted):
            self._wanted = []
        if screen.end:
            self._leave()

    def _end(self, end: End) -> NoReturn:
        if self._is_leaving:
            raise _Restart
        self._screen.end = end
        self._end_turn()
        raise AssertionError("an end always leaves")

    def _send(self, screen: Screen) -> None:
        self._screens.write(json.dumps(vars(screen)).encode() + b"\n")
        self._screens.flush()

    def _leave(self) -> NoReturn:
        if self._to_parent is None:
            self._is_leaving = True
            raise _Restart
        os.write(self._to_parent, json.dumps(self._wanted).encode())
        _exit_at_once(0)


def _numpy_state(seed: int | None = None) -> object:
    """What shows whether NumPy's generator has been used, after it is given any seed."""
    if not (generator := sys.modules.get("numpy.random")):
        return None
    if seed is not None:
        generator.seed(seed % 2**32)
    _, key, *rest = generator.get_state()
    return key[0], rest


def main(file: str, top: str) -> None:
    may_fork, stack_signal = hasattr(os, "fork"), getattr(signal, "SIGUSR1", None)
    if stack_signal:
        signal.signal(stack_signal, signal.SIG_IGN)  # Only the process that plays answers it.
    allow_private_locks()
    with random_taken_over():
        pipes = private_pipes(keep_prints=False)
        host = PythonHost(
            Path(file), Path(top), *pipes, may_fork=may_fork, stack_signal=stack_signal
        )
        host.serve()


if __name__ == "__main__":
    main(*sys.argv[1:])
