"""A program that runs in a host, and is played turn by turn."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from unbeatable.audits.limits import Limits
from unbeatable.audits.protocol import Screen, Turn
from unbeatable.audits.workspaces.access import Access
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.system.process import Child, ChildLostError

_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1"}
_START_SECONDS = 5.0
"""The host's own time to start, which no limit on the program should count."""


def why_lost(limits: Limits, cause: str, seconds: float, ending: str) -> str:
    return {
        "timeout": f"it gave no answer in {seconds:.3g} s (--time sets this limit)",
        "memory": f"it took over {limits.memory:g} MB (--memory sets this limit)",
        "crash": f"it {ending} before it had answered",
    }[cause]


class Launcher(NamedTuple):
    """How to start the process that runs a program."""

    command: Sequence[str]
    folder: Path | None = None
    shows_chance: bool = True
    """Whether its screens tell of the program's random choices."""
    traceback: Callable[[str], str] | None = None
    """For a Python program: reads where it was stuck, in what the host wrote when it was asked."""
    doubt: str = ""
    """Why it can't be proved unbeatable."""
    assumption: str = ""
    access: Access | None = None
    """What it needs to read, outside its scratch folder."""
    through: Sequence[str] = ()
    """The host's own command, where `command` is the bot's program and the host runs it."""


class Program:
    def __init__(self, host: Launcher, workspace: Workspace) -> None:
        self.host = host
        self._workspace, self._limits = workspace, workspace.limits
        self._child: Child | None = None
        self._slowest = 0.0
        self.hangs = 0

    def play(self, turns: Sequence[Turn], patience: float = 1.0) -> list[Screen]:
        """The screens of the turns that had to be played. The last is the last turn's, or an end.

        Each turn gets `patience` times its usual limit.
        """
        is_used = bool(self._child)
        screens = self._play(turns, patience)
        if is_used and not self._child and screens[-1].end != "timeout":
            return self._play(turns, patience)  # The host may have been worn out by earlier games.
        return screens

    def _play(self, turns: Sequence[Turn], patience: float) -> list[Screen]:
        extra = 0.0 if self._child else _START_SECONDS
        if not self._child:
            host = self.host
            self._child = self._workspace.start(
                host.command, _ENVIRONMENT, host.folder, host.access, through=host.through
            )
        self._child.send(json.dumps({"play": [turn._asdict() for turn in turns]}).encode() + b"\n")
        screens: list[Screen] = []
        while not screens or (screens[-1].turn < len(turns) - 1 and not screens[-1].end):
            seconds = patience * self.seconds(len(turns) == 1)
            if len(turns) > 1 and not screens:  # It may have to make its first move again.
                extra += 2 * self._slowest
            began = perf_counter()
            try:
                screens.append(Screen(**json.loads(self._child.receive(began + seconds + extra))))
            except (ChildLostError, ValueError, TypeError) as loss:
                screens.append(self._lost(loss, seconds, len(turns) - 1))
            else:
                self._slowest = max(self._slowest, screens[-1].seconds)
            extra = 0
        return screens

    def seconds(self, opening: bool) -> float:
        """After a hang there can be no proof, so later ones are not waited for as long."""
        allowed = self._limits.seconds(opening)
        return min(allowed, 1 + 10 * self._slowest) if self.hangs and not opening else allowed

    def _lost(self, loss: Exception, seconds: float, turn: int) -> Screen:
        child, self._child = self._child, None
        assert child
        cause = loss.cause if isinstance(loss, ChildLostError) else "crash"
        if cause == "crash":
            child.is_done()
        elif self.host.traceback:
            child.ask_for_its_stack()
        child.close()
        self.hangs += cause == "timeout"
        message = why_lost(self._limits, cause, seconds, child.ending)
        traceback = self.host.traceback(child.errors) if self.host.traceback else ""
        return Screen(turn, end=cause, error=message, traceback=traceback, seconds=seconds)

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.close()
