"""A browser has no processes, so these hosts run a bot in the auditor's own interpreter.

A browser has no threads either. Pyodide therefore raises SIGINT many times a second, and `Guard`
checks the time and the memory on each signal.
"""

import json
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from math import inf
from pathlib import Path
from time import perf_counter
from traceback import walk_stack
from types import FrameType
from typing import Literal

from unbeatable.audits.conventions.convention import JAVASCRIPT
from unbeatable.audits.findings import Fault, NoGameError
from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.languages import is_a_script, is_for_a_page, launcher_for
from unbeatable.audits.hosts.python.game import GameHost
from unbeatable.audits.hosts.python.guards import Alarm, Leave
from unbeatable.audits.hosts.python.module import ModuleHost
from unbeatable.audits.limits import Limits
from unbeatable.audits.workspaces.access import Access
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.system.process import Child, ChildLostError

_DEEPEST = 200
"""Deeper recursion through a built-in function would overflow the browser's own stack."""


class Guard(Alarm):
    """A guard stops a bot that takes too much time or memory, and records the bot's stack."""

    def __init__(self, megabytes: Callable[[], float], most: float) -> None:
        self.deadline = inf
        self._megabytes, self._most = megabytes, most
        self.cause: Literal["timeout", "memory"] | None = None
        self.stack = ""
        signal.signal(signal.SIGINT, self._look)

    def _look(self, _: int, frame: FrameType | None) -> None:
        if self.deadline == inf:
            return
        if not self.cause and self._megabytes() > self._most:
            self.cause, self._most = "memory", self._megabytes() + 100  # The heap never shrinks.
        elif not self.cause and perf_counter() > self.deadline:
            self.cause = "timeout"
        if not self.cause:
            self._ring()
            return
        places = ((each.f_code, line) for each, line in walk_stack(frame))
        lines = (
            f'File "{code.co_filename}", line {line} in {code.co_name}' for code, line in places
        )
        self.stack = self.stack or "\n".join(lines)
        raise Leave("was stopped")


class _Hosted:
    """A `Child` that runs in this interpreter. It works on a request when `receive` is called."""

    ending = "ended"

    def __init__(self, work: Callable[[bytes], Iterable[bytes]], guard: Guard) -> None:
        self._work, self._guard = work, guard
        self._requests, self._lines = deque[bytes](), deque[bytes]()
        self.errors = ""

    def send(self, data: bytes) -> None:
        self._requests.append(data)

    def receive(self, deadline: float) -> bytes:
        guard, limit = self._guard, sys.getrecursionlimit()
        if not self._lines:
            guard.deadline, guard.cause, guard.stack = deadline, None, ""
            sys.setrecursionlimit(len([*walk_stack(sys._getframe())]) + _DEEPEST)
            try:
                with suppress(Leave):
                    self._lines += self._work(self._requests.popleft())
            finally:
                guard.deadline = inf
                sys.setrecursionlimit(limit)
        if guard.cause or not self._lines:
            cause, guard.cause, self.errors = guard.cause, None, guard.stack
            raise ChildLostError(cause or "crash")
        return self._lines.popleft()

    def waiting_lines(self) -> list[bytes]:
        return [self._lines.popleft() for _ in range(len(self._lines))]

    def ask_for_its_stack(self) -> None:
        """Do nothing, since `Guard` recorded the stack when it stopped the bot."""

    def is_done(self) -> bool:
        return False

    def close(self) -> None:
        self._lines.clear()


class _ReplayingHost(GameHost):
    """This host runs the program afresh for each request, and stops it after the last turn."""

    def play(self, request: bytes) -> list[bytes]:
        self._wanted, self._screens = json.loads(request)["play"], (screens := BytesIO())
        self.run_from_the_start()
        return screens.getvalue().splitlines()

    def _begin_turn(self) -> None:
        if not self._wanted:
            self._leave()
        super()._begin_turn()


class BrowserWorkspace(Workspace):
    """A workspace that starts each host in this interpreter, and not in a process.

    `javascript` takes a request for a bot in JavaScript, and returns the lines that answer it.
    """

    def __init__(self, limits: Limits, guard: Guard, javascript: Callable[[str], str]) -> None:
        super().__init__(limits)
        self._guard, self._javascript = guard, javascript

    @property
    def path(self) -> Path:
        return Path("/scratch")

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        folder: Path | None = None,
        access: Access | None = None,
        least_memory: float = 0,
        through: Sequence[str] = (),
    ) -> Child:
        return _Hosted(self._work_of(command), self._guard)

    def _work_of(self, command: Sequence[str]) -> Callable[[bytes], Iterable[bytes]]:
        if command[0] == JAVASCRIPT.name:
            return self._answer_in_javascript
        path, hosts = Path(command[-1]), list[Callable[[bytes], Iterable[bytes]]]()

        def answer(line: bytes) -> Iterable[bytes]:
            if not hosts and "play" in json.loads(line):
                hosts.append(_ReplayingHost(path, BytesIO(), BytesIO(), False, None).play)
            elif not hosts:
                module = ModuleHost(path, self._guard)
                hosts.append(lambda request: [module.answer(request)])
            return hosts[0](line)

        return answer

    def _answer_in_javascript(self, line: bytes) -> list[bytes]:
        """Ask the host of JavaScript, which keeps its own time.

        The guard must not raise while Pyodide resumes from that call, or the audit never goes on.
        """
        self._guard.deadline = inf
        return self._javascript(line.decode()).encode().splitlines()


def launcher_in_a_browser(path: Path, workspace: Workspace, plays: bool) -> Launcher:
    """Do as `launcher_for` does, but give JavaScript to the browser's own host, and not to Node."""
    if not is_a_script(path):
        return launcher_for(path, workspace, plays)
    if plays and is_for_a_page(path):
        raise NoGameError(Fault("unclear", "it is the script of a page, which the app can't play."))
    return Launcher([JAVASCRIPT.name], language=JAVASCRIPT, expects_a_game=None)
