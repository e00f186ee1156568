"""This host runs a Python file as a program, and plays its game turn by turn.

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

from unbeatable.audits.hosts.python import clock
from unbeatable.audits.hosts.python.guards import Leave, Serves, take_over
from unbeatable.audits.hosts.python.loader import Loader
from unbeatable.audits.hosts.python.obstacles import obstacle_in
from unbeatable.audits.hosts.python.pygame import Display
from unbeatable.audits.hosts.python.randomness import Roll
from unbeatable.audits.hosts.python.shortcuts import Shortcuts
from unbeatable.audits.hosts.python.tk import Toolkit
from unbeatable.audits.hosts.transcript import Transcript
from unbeatable.audits.protocol import (
    NEXT_CELL,
    SERVE_IT,
    SHAPES,
    Board,
    End,
    Screen,
    Script,
    choices_in,
)
from unbeatable.audits.suspects.boards import cells_of, find_boards
from unbeatable.audits.suspects.recursion import CallTree
from unbeatable.audits.suspects.suspect import suspicion_of
from unbeatable.audits.suspects.tracing import CallTrace
from unbeatable.engine.blame import is_users_file, message_of, traceback_of

_MOST_VIEWS, _MOST_STATES = 12, 12
_OUR_TYPES = "StandIn", "Namespace", "'Surface'", "'Rect'"
_SLIPS = ArithmeticError, AttributeError, LookupError, NameError, RecursionError, TypeError
"""These errors show a slip in a program's code, and not a wrong key or the end of its game."""

_exit_at_once = os._exit


class _Restart(Leave):
    """This takes us out of the program, so that it can be run again."""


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
        """Do nothing, since a program may wrap a stream anew, and so drop the old one."""


class GameHost:
    """This is also the `Desktop` of the program's windows."""

    def __init__(
        self,
        path: Path,
        requests: BinaryIO,
        screens: BinaryIO,
        may_fork: bool,
        stack_signal: int | None,
    ) -> None:
        """If there is a `stack_signal`, the host answers it during a turn with a traceback."""
        self._path, self._may_fork, self._stack_signal = path, may_fork, stack_signal
        self._requests, self._screens = requests, screens
        self._shortcuts = None if may_fork else Shortcuts(self._signs_of_life)
        self._loader = Loader(path, self._shortcuts)
        self._loader.on_catch = self._note_a_catch
        self._asking: list[FrameType] = []
        """These frames were running when the program last read a key."""
        self._caught: BaseException | None = None
        self.source = self._loader.source
        self._events = 0
        self.skipped_seconds = 0.0
        self._is_notebook = path.suffix.lower() == ".ipynb"
        self._constants = self.source.constants()
        self._wanted: list[Any] = []
        self._played: list[Any] = []
        self._to_parent: int | None = None
        self._is_leaving = self._has_read = False
        self._boards: dict[str, Any] = {}
        self._trace: CallTrace | CallTree | None = None
        take_over()
        clocks = {name: clock.watched(self._ahead(name)) for name in ("time", "monotonic")}
        vars(time).update(clocks, sleep=self._sleep)
        vars(builtins)["input"] = vars(getpass)["getpass"] = self._input
        gc.freeze()  # Or each new process would copy the pages that the collector looks through.

    def serve(self, first_request: bytes) -> NoReturn:
        self._wanted = json.loads(first_request)["play"]
        while True:
            self.run_from_the_start()

    def run_from_the_start(self) -> None:
        """Run the program until a request is for another game."""
        self._played, self._boards, self._is_leaving = [], {}, False
        self.skipped_seconds, self._caught = 0, None
        with Roll(Script(), self._constants) as self._roll, suppress(_Restart):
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
            for code, names in self._loader.cells_of_the_program(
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
            if isinstance(error, Leave):
                step = f". {SERVE_IT}" if isinstance(error, Serves) else ""
                self._screen.obstacle = f"it {error}, which the audit can't play{step}"
        self._end("exit")

    # The program and its windows call these methods.

    def next_key(self, controls: Sequence[str] = (), grids: Sequence[list[str]] = ()) -> str:
        if self._is_leaving:
            raise _Restart
        sys.stdout.flush()
        while not self._keys:
            self._screen.controls = [*controls, NEXT_CELL] if self._is_notebook else [*controls]
            self._screen.grids = [*grids]
            self._end_turn()
            self._begin_turn()
        self._has_read, self._events = True, self._events + 1
        self._asking, self._caught = [frame for frame, _ in walk_stack(None)], None
        self._text.add("\f")
        if (key := self._keys.popleft()) == NEXT_CELL:
            raise _SkipCell
        return key

    def glance(self, views: Mapping[str, Board] | None = None) -> None:
        self._note(views or {})
        self._look(frame for frame, _ in walk_stack(None))

    def report(self, error: BaseException) -> None:
        screen = self._screen
        screen.error, screen.traceback = message_of(error), traceback_of(error)
        file = [frame.f_code.co_filename for frame, _ in walk_tb(error.__traceback__)][-1]
        is_in_ours = Path(file).stem in ("tk", "pygame") and not is_users_file(file)
        if is_in_ours or any(name in screen.error for name in _OUR_TYPES):
            screen.obstacle = "it needs more of its window than the audit's stand-in has"
        else:
            screen.obstacle = obstacle_in(error, self._path)

    def _note_a_catch(self) -> None:
        """Keep an error that the program catches round its whole game, as it may end the game."""
        if sys._getframe(1) in self._asking and isinstance(error := sys.exception(), _SLIPS):
            self._caught = error

    def _signs_of_life(self) -> object:
        return self._events, len(self._roll.choices), self._roll.hidden, self.skipped_seconds

    def _input(self, prompt: object = "", *_: object) -> str:
        sys.stdout.flush()
        self._show(str(prompt))
        return self.next_key()

    def _show(self, text: str) -> None:
        if self._is_leaving:
            raise _Restart
        self._events += 1
        if self._text.add(text.replace("\f", "\n")):
            self._end("flood")

    def _sleep(self, seconds: object) -> None:
        self.skipped_seconds += seconds if isinstance(seconds, int | float) else 0

    def _ahead(self, name: str) -> Callable[[], float]:
        """Return one of Python's clocks, moved on by the time that the program has slept."""
        true = getattr(time, name)
        return lambda: true() + self.skipped_seconds

    def _look(self, frames: Iterable[FrameType]) -> None:
        """Read each variable that may be the board. One whose function has ended is still read."""
        own = (frame for frame in frames if "__leave__" in frame.f_globals)
        scopes = {id(names): names for frame in own for names in (frame.f_globals, frame.f_locals)}
        for names in scopes.values():
            self._boards |= (("variable " + ".".join(route), b) for route, b in find_boards(names))
        states = ((name, cells_of(board)) for name, board in self._boards.items())
        self._note({name: [*map(str, cells)] for name, cells in states if cells})

    def _note(self, views: Mapping[str, Board]) -> None:
        for name, board in list(views.items())[:_MOST_VIEWS]:
            states = self._screen.views.setdefault(name, [])
            if states[-1:] != [board]:
                states[_MOST_STATES - 1 :] = [board]

    # These methods lead from turn to turn.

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
        self._roll.follow(
            Script(choices_in(turn["choices"]), turn["seed"] * 16 + len(self._played))
        )
        if self._shortcuts:
            self._shortcuts.begin_turn(None if turn["trace"] else json.dumps(self._played))
        if self._stack_signal:
            faulthandler.register(self._stack_signal, 2)
        trace = turn["trace"]
        self._trace = CallTree() if trace == SHAPES else CallTrace(trace[0]) if trace else None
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
        if isinstance(self._trace, CallTree):
            screen.traced = self._trace.shapes()
        elif self._trace:
            screen.traced = suspicion_of(self._trace, self._played[-1]["trace"][1]).as_list()
        if self._stack_signal:
            faulthandler.unregister(self._stack_signal)
        self.glance()
        screen.text, screen.choices = str(self._text), tuple(self._roll.choices)
        screen.has_hidden_randomness = self._roll.is_hidden
        screen.reads_arguments = self._loader.arguments.was_read
        self._send(screen)
        if screen.end or len(self._played) == len(self._wanted):
            self._wanted = []
        if screen.end:
            self._leave()

    def _end(self, end: End) -> NoReturn:
        if self._is_leaving:
            raise _Restart
        self._screen.end = end
        if end == "exit" and self._caught and not self._screen.obstacle:
            self.report(self._caught)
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
