"""The host of a program that we can't see into: it runs it at a terminal, afresh for each line.

Its argument is a folder to write in, and its first line of input is the program's `Launch`. It runs
none of the program's code, and so stays outside the sandbox, in which each run is started.
The program therefore needs no right to open a terminal, to read /proc or to signal.
"""

import codecs
import json
import os
import re
import signal
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import psutil

from unbeatable.audits.hosts.transcript import Transcript
from unbeatable.audits.protocol import DREW, Screen
from unbeatable.system.process_tree import MARKER
from unbeatable.system.sandbox.entry import CANNOT_ENTER
from unbeatable.system.sandbox.launcher import Launch, Sandbox
from unbeatable.system.sandbox.spawner import Spawner

if sys.platform != "win32":
    import termios

_CHOICE = re.compile(r"\x02(\d+)/(\d+)\x03")
"""How `native/stand_ins.c` tells of a random choice that can be planned."""

_LONGEST_RECORD = 64

_READ_CALLS = "0 0x0 ", "63 0x0 "
"""How Linux shows a thread that is reading its standard input, on x86-64 and on Arm."""

_KNOWN_PROMPT_SECONDS, _QUIET_SECONDS = 0.02, 1.5
"""Where a wait for input can't be seen, a program is taken to wait once it is quiet so long."""

_ERROR = re.compile(r"(?m)^(Exception in thread \S+ )?([\w.]*(Error|Exception)\b.*)")


class Terminal:
    """The one terminal at which all runs take place. On Windows, a pipe and a file stand in."""

    def __init__(self, folder: Path) -> None:
        self._output = folder / "output"
        self.device = ""
        if sys.platform != "win32":
            self._ours, self._theirs = os.openpty()
            self.device = os.ttyname(self._theirs)
            self._settings = termios.tcgetattr(self._theirs)
            self._settings[3] &= ~termios.ECHO
            os.set_blocking(self._ours, False)

    def connect(self) -> tuple[int, int, int, int]:
        """Return new descriptors: ours to type and to read, and the program's input and output."""
        if sys.platform == "win32":
            keys, keyboard = os.pipe()
            screen = os.open(self._output, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            return keyboard, os.open(self._output, os.O_RDONLY), keys, screen
        termios.tcflush(self._theirs, termios.TCIOFLUSH)
        termios.tcflush(self._ours, termios.TCIOFLUSH)
        termios.tcsetattr(self._theirs, termios.TCSANOW, self._settings)
        screen = os.open(self.device, os.O_RDWR | os.O_NOCTTY)
        return os.dup(self._ours), os.dup(self._ours), os.dup(screen), screen


class Run:
    """One run of the program."""

    prompts: set[str] = set()  # noqa: RUF012 (all runs share it)
    is_seen_to_wait = False

    def __init__(self, spawner: Spawner, terminal: Terminal, seed: Path) -> None:
        """`seed` is the file in which `rand` finds its seed."""
        self.played: list[Any] = []
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._last_wait = ""
        self._keyboard, self._screen, keys, screen = terminal.connect()
        variables = {"UNBEATABLE_SEED": str(seed), "TERM": "xterm", MARKER: os.environ[MARKER]}
        self._process = spawner.start(keys, screen, variables)
        os.close(keys)
        os.close(screen)

    def play(self, turn: dict[str, Any]) -> Screen:
        screen, text, began = Screen(len(self.played)), Transcript(), perf_counter()
        if not self.played:
            self._listen(screen, text)
        for key in turn["keys"]:
            if not screen.end:
                with suppress(OSError):
                    os.write(self._keyboard, f"{key}\n".encode())
                text.add("\f")
                self._listen(screen, text)
        self.played.append(turn)
        screen.text, screen.seconds = str(text), perf_counter() - began
        if screen.end == "exit":
            self._explain_the_end(screen)
        return screen

    def _listen(self, screen: Screen, text: Transcript) -> None:
        """Take its output until it waits for input, ends or floods."""
        began = heard = perf_counter()
        tail, work = "", self._work()
        while not screen.end:
            has_ended = self._process.poll() is not None
            wait = "" if has_ended else self._wait_for_input()
            if more := self._output():
                screen.choices += tuple((int(a), int(b)) for a, b in _CHOICE.findall(more))
                screen.has_hidden_randomness |= (
                    DREW in more or len(screen.choices) > _LONGEST_RECORD
                )
                screen.choices = screen.choices[:_LONGEST_RECORD]
                more = re.sub(f"{DREW}+", DREW, _CHOICE.sub("", more)).replace("\f", "\n")
                heard, tail = perf_counter(), (tail + more)[-200:]
                screen.end = "flood" if text.add(more) else ""
            elif has_ended:
                screen.end = "exit"
            elif wait and wait != self._last_wait:
                self._last_wait, Run.is_seen_to_wait = wait, True
                return
            elif not self.is_seen_to_wait and perf_counter() > heard + _KNOWN_PROMPT_SECONDS:
                prompt = re.sub(r"\d", "", tail.strip().rpartition("\n")[2])
                quiet = _KNOWN_PROMPT_SECONDS if prompt in self.prompts else _QUIET_SECONDS
                if work != (work := self._work()):
                    heard = perf_counter()
                elif perf_counter() > heard + quiet:
                    self.prompts.update(filter(None, [prompt]))
                    return
                sleep(0.002)
            else:
                sleep(min(0.005, (perf_counter() - began) / 10))

    def _output(self) -> str:
        with suppress(OSError):
            return self._decoder.decode(os.read(self._screen, 1 << 16))
        return ""

    def _wait_for_input(self) -> str:
        """On Linux, a name for this wait, if a thread is reading and none is running."""
        wait, pids = "", [str(self._process.pid)]
        with suppress(OSError):
            for pid in pids:
                for task in Path("/proc", pid, "task").iterdir():
                    switches = (task / "status").read_text().rpartition("\nvoluntary")[2]
                    call = (task / "syscall").read_text()
                    if call.startswith("running"):
                        return ""
                    if call.startswith(_READ_CALLS) and switches in (task / "status").read_text():
                        wait = f"{task} {switches}"
                    with suppress(OSError):
                        pids += (task / "children").read_text().split()
        return wait

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            own = psutil.Process(self._process.pid)
            return [own, *own.children(recursive=True)]
        return []

    def _work(self) -> float:
        """The processor time that it has used, where that has to show whether it is thinking."""
        with suppress(psutil.Error):
            family = [] if self.is_seen_to_wait else self._family()
            return sum(sum(member.cpu_times()[:2]) for member in family)
        return 0

    def _explain_the_end(self, screen: Screen) -> None:
        code = self._process.returncode
        if code < 0:
            screen.end, screen.error = "crash", f"it was ended by {signal.Signals(-code).name}"
        elif code >= 0xC000_0000:
            screen.end, screen.error = "crash", f"it was ended by the error {code:#x}"
        elif code and (errors := _ERROR.findall(screen.prompt)):
            screen.end, screen.error = "crash", errors[-1][1]

    def close(self) -> None:
        for member in self._family()[1:] if self._has_children() else ():
            with suppress(psutil.Error):
                member.kill()
        self._process.kill()
        self._process.wait()
        os.close(self._keyboard)
        os.close(self._screen)

    def _has_children(self) -> bool:
        pid = self._process.pid
        with suppress(OSError):  # This is far quicker than a look at every process.
            return bool(Path(f"/proc/{pid}/task/{pid}/children").read_text())
        return self._process.poll() is None


def _send(screen: Screen) -> None:
    sys.stdout.write(json.dumps(asdict(screen)) + "\n")
    sys.stdout.flush()


def main(folder: str) -> None:
    command, start_in, environment, paths = json.loads(sys.stdin.readline())
    terminal, sandbox = Terminal(Path(folder)), paths and Sandbox(*paths)
    if sandbox:  # A program may open its terminal again, as /dev/stdin.
        sandbox = sandbox._replace(writable=[*sandbox.writable, terminal.device])
    try:
        spawner = Spawner(Launch(command, start_in, environment, sandbox))
    except OSError:
        _send(Screen(end="crash", error=CANNOT_ENTER))
        return
    seed, run = Path(folder, "seed"), None
    # The program may write in this folder, so the file is opened just once, and through no link.
    plans = os.open(seed, os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)
    for line in sys.stdin:
        turns = json.loads(line)["play"]
        if run and turns[: len(turns) - 1][: len(run.played)] != run.played:
            run.close()
            run = None
        for number in range(len(run.played) if run else 0, len(turns)):
            plan = (choice for choice, _ in turns[number]["choices"])
            words = number, turns[number]["seed"] % 2**31, *plan, "."
            os.lseek(plans, 0, os.SEEK_SET)
            os.write(plans, " ".join(map(str, words)).encode())
            try:
                run = run or Run(spawner, terminal, seed)
                screen = run.play(turns[number])
            except OSError as error:
                screen = Screen(end="crash", error=f"it could not be run: {error.strerror}")
            _send(screen)
            if screen.end:
                if run:
                    run.close()
                run = None
                break


if __name__ == "__main__":
    main(*sys.argv[1:])
