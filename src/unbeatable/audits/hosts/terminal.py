"""This host plays a program at a terminal. It serves C, C++ and any command that the user gives.

Its arguments are a folder to write in and, if the program was linked with `native/stand_ins.c`, the
word `linked`. Its first line of input is the program's `Launch`. The host runs none of the
program's code, so it stays outside the sandbox in which it starts the program. The program then
needs no right to open a terminal, to read /proc or to send a signal.

On Linux, a linked program is forked before each turn, and the process that stays behind is kept as
a checkpoint. Each game goes on from the last checkpoint on its way. Any other program is run from
its start for each game.
"""

import json
import os
import re
import signal
import sys
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from math import inf
from pathlib import Path
from time import perf_counter, sleep
from typing import Any, NamedTuple

from unbeatable.audits.hosts.console import Console
from unbeatable.audits.hosts.notes import Notes
from unbeatable.audits.hosts.processes import ForkError, Process, pause, prepare_to_fork
from unbeatable.audits.hosts.transcript import Transcript
from unbeatable.audits.protocol import LONGEST_RECORD, End, Screen, Turn
from unbeatable.system.process_tree import MARKER
from unbeatable.system.sandbox.entry import CANNOT_ENTER
from unbeatable.system.sandbox.launcher import Launch, Sandbox
from unbeatable.system.sandbox.spawner import Spawner

_QUIET_SECONDS = 1.5
"""Where a wait for input can't be seen, a program is taken to wait once it is quiet this long."""

_KNOWN_PROMPT_SECONDS = 0.02
"""After a prompt at which the program has waited before, this much quiet is enough."""

_PLAN_BYTES = 1024
"""The file from which `native/stand_ins.c` reads each turn's plan has this size."""

_TRIAL_ARGUMENTS = ["1"], ["1"] * 2, ["1"] * 3, [os.devnull]
"""A program that ends before its first prompt is run again with each of these."""

_MOST_FRAMES = 6
"""The traceback of a crash shows this many calls."""

_ERROR = re.compile(r"(?m)^(Exception in thread \S+ )?([\w.]*(Error|Exception)\b.*)")


@dataclass
class Output:
    """This is what a program has printed so far in one turn."""

    text: Transcript
    notes: Notes
    end: End = ""


class Checkpoint(NamedTuple):
    """A checkpoint is a process that waits for input after some turns, and is only ever forked."""

    process: Process
    played: list[Turn]
    settings: list[Any]
    """The terminal had these settings."""


class Host:
    def __init__(self, folder: Path, launch: Launch, console: Console, is_linked: bool) -> None:
        """Enter the program's sandbox, or raise `OSError`."""
        self._launch, self._console, self._is_linked = launch, console, is_linked
        self._forks = is_linked and prepare_to_fork()
        self._spawner = Spawner(launch)
        self._plan_path, self._serials = folder / "plan", count(1)
        # The program may write in this folder, so the file is opened only once, through no link.
        flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
        self._plan = os.open(self._plan_path, flags, 0o600)
        self._process: Process | None = None
        self._played: list[Turn] = []
        self._checkpoints: list[Checkpoint] = []
        self._start = Output(Transcript(), Notes(is_first_turn=True))
        """This is what the program printed before the checkpoint that has played no turn."""
        self._prompts: set[str] = set()
        self._sees_waits = False
        self._tracebacks: dict[tuple[int, ...], str] = {}

    def answer(self, turns: list[Turn]) -> None:
        """Send a screen for the last turn, and for each earlier turn that has to be played."""
        try:
            self._rewind(turns[:-1])
            for turn in turns[len(self._played) :]:
                _send(screen := self._play(turn))
                if screen.end:
                    return self._end_the_process()
        except ForkError:
            self._forks = False
            self._end_the_process()
            while self._checkpoints:
                self._checkpoints.pop().process.end(has_forked=True)
            self.answer(turns)
        except OSError as error:
            self._end_the_process()
            _send(Screen(end="crash", error=f"it could not be run: {error.strerror}"))

    def _rewind(self, turns: list[Turn]) -> None:
        """End each process whose game is not the start of these turns."""
        if self._process and self._played == turns[: len(self._played)]:
            return
        self._end_the_process()
        while self._checkpoints:
            if (played := self._checkpoints[-1].played) == turns[: len(played)]:
                self._played = played
                return
            self._checkpoints.pop().process.end(has_forked=True)

    def _end_the_process(self) -> None:
        if self._process:
            self._process.end()
        self._process, self._played = None, []

    def _play(self, turn: Turn) -> Screen:
        began, number = perf_counter(), len(self._played)
        output = Output(Transcript(), Notes(is_first_turn=not number))
        self._write_the_plan(turn)
        if self._process:
            self._keep_a_checkpoint()
        elif self._checkpoints:
            self._console.restore(self._checkpoints[-1].settings)
            self._process = self._checkpoints[-1].process.fork()
            output = output if number else deepcopy(self._start)
        else:
            output = self._run_to_the_first_prompt()
            if output.end:
                return self._screen_of_a_failed_start(turn, output, began)
            if not (output.notes.choices or output.notes.has_hidden_randomness):
                self._start = deepcopy(output)
                self._write_the_plan(turn)  # This fork must find the plan unused, as later ones do.
                self._keep_a_checkpoint()
        for key in turn.keys:
            if not output.end:
                self._console.type(key)
                output.text.add("\f")
                self._listen(output)
        self._played = [*self._played, turn]
        return self._screen(number, output, began)

    def _write_the_plan(self, turn: Turn) -> None:
        seed = turn.seed % 2**31 * 16 + len(self._played)
        words = next(self._serials), seed, *(choice for choice, _ in turn.choices)
        os.lseek(self._plan, 0, os.SEEK_SET)
        os.write(self._plan, " ".join(map(str, words)).encode().ljust(_PLAN_BYTES, b"\0"))

    def _keep_a_checkpoint(self) -> None:
        """Leave the process where it is and go on in a copy, if the process can be forked."""
        if self._forks and (process := self._process) and process.can_fork():
            self._checkpoints.append(Checkpoint(process, self._played, self._console.settings()))
            self._process = None
            self._process = process.fork()

    def _run_to_the_first_prompt(
        self, arguments: list[str] | None = None, seconds: float = inf
    ) -> Output:
        variables = {"UNBEATABLE_PLAN": str(self._plan_path), "TERM": "xterm"}
        variables[MARKER] = os.environ[MARKER]
        keys, screen = self._console.connect()
        try:
            started = self._spawner.start(keys, screen, variables, arguments or [])
        finally:
            os.close(keys)
            os.close(screen)
        self._process = Process(started.pid, started)
        self._listen(output := Output(Transcript(), Notes(is_first_turn=True)), seconds)
        return output

    def _listen(self, output: Output, seconds: float = inf) -> None:
        """Take the program's output until the program waits for input, ends or floods."""
        process, began = self._process, perf_counter()
        assert process
        heard, tail, work, is_waiting = began, "", 0.0, False
        while not output.end:
            has_ended = process.exit_code() is not None
            is_waiting = is_waiting or (not has_ended and process.waits_anew())
            if more := self._console.read():
                more = output.notes.read(more).replace("\f", "\n")
                heard, tail = perf_counter(), (tail + more)[-200:]
                output.end = "flood" if output.text.add(more) else ""
            elif has_ended:
                output.end = "exit"
            elif is_waiting:
                self._sees_waits = True
                return
            elif perf_counter() > began + seconds:
                output.end = "timeout"
            elif self._sees_waits or perf_counter() < heard + _KNOWN_PROMPT_SECONDS:
                pause(began)
            else:
                prompt = re.sub(r"\d", "", tail.strip().rpartition("\n")[2])
                quiet = _KNOWN_PROMPT_SECONDS if prompt in self._prompts else _QUIET_SECONDS
                if work != (work := process.processor_seconds()):
                    heard = perf_counter()
                elif perf_counter() > heard + quiet:
                    self._prompts.update(filter(None, [prompt]))
                    return
                sleep(0.002)

    def _screen(self, number: int, output: Output, began: float) -> Screen:
        notes = output.notes
        screen = Screen(
            number,
            notes.resolve(str(output.text)),
            choices=tuple(notes.choices[:LONGEST_RECORD]),
            has_hidden_randomness=notes.has_hidden_randomness,
            end=output.end,
            seconds=perf_counter() - began,
        )
        assert self._process
        code = self._process.exit_code() if output.end == "exit" else 0
        if code and (error := _error_of(code, screen)):
            screen.end, screen.error = "crash", error
            screen.traceback = self._traceback(tuple(notes.addresses))
        return screen

    def _screen_of_a_failed_start(self, turn: Turn, output: Output, began: float) -> Screen:
        """Return the screen of a program that ended before its first prompt.

        A linked program is seen to read its arguments if it behaves otherwise when it gets some.
        """
        screen = self._screen(0, output, began)
        for arguments in _TRIAL_ARGUMENTS if self._is_linked and output.end == "exit" else ():
            self._end_the_process()
            self._write_the_plan(turn)
            output = self._run_to_the_first_prompt(arguments, 2 * screen.seconds + _QUIET_SECONDS)
            other = self._screen(0, output, began)
            if _behaviour(other) != _behaviour(screen):
                screen.reads_arguments = True
                break
        return screen

    def _traceback(self, addresses: tuple[int, ...]) -> str:
        """Return the lines of the program's own source at some addresses, outermost first."""
        if addresses and self._is_linked and addresses not in self._tracebacks:
            command = ["addr2line", "-Cfe", self._launch.command[0], *map(hex, addresses)]
            lines = self._spawner.output_of(command).splitlines()
            calls = (
                f"{Path(found[1]).name}, line {found[2]}, in {function.partition('(')[0]}"
                for function, place in zip(lines[::2], lines[1::2], strict=False)
                if (found := re.match(r"(.+):(\d+)", place))
                if Path(found[1]).is_relative_to(self._plan_path.parent)
            )
            self._tracebacks[addresses] = "\n".join([*dict.fromkeys(calls)][:_MOST_FRAMES][::-1])
        return self._tracebacks.get(addresses, "")


def _behaviour(screen: Screen) -> tuple[str, ...]:
    """Return what should be the same in two runs. A number in the text may be a time."""
    return re.sub(r"\d+", "", screen.text), screen.end, screen.error, screen.traceback


def _error_of(code: int, screen: Screen) -> str:
    """Describe the crash that an exit code shows, or return "" if the program only exited."""
    if code < 0:
        with suppress(ValueError):
            return f"it was ended by {signal.Signals(-code).name}"
        return f"it was ended by signal {-code}"
    if code >= 0xC000_0000:  # Windows ends a program that crashes with such a code.
        return f"it was ended by the error {code:#x}"
    errors = _ERROR.findall(screen.prompt)
    return str(errors[-1][1]) if errors else ""


def _send(screen: Screen) -> None:
    fields = {name: getattr(screen, name) for name in Screen.__dataclass_fields__}
    sys.stdout.write(json.dumps(fields) + "\n")
    sys.stdout.flush()


def main(folder: str, kind: str = "") -> None:
    command, start_in, environment, paths = json.loads(sys.stdin.readline())
    console, sandbox = Console(Path(folder)), paths and Sandbox(*paths)
    if sandbox:  # A program may open its terminal again, as /dev/stdin.
        sandbox = sandbox._replace(writable=[*sandbox.writable, console.device])
    launch = Launch(command, start_in, environment, sandbox)
    try:
        host = Host(Path(folder), launch, console, is_linked=kind == "linked")
    except OSError:
        _send(Screen(end="crash", error=CANNOT_ENTER))
        return
    for line in sys.stdin:
        host.answer([Turn(**turn) for turn in json.loads(line)["play"]])


if __name__ == "__main__":
    main(*sys.argv[1:])
