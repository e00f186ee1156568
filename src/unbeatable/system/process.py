"""A child process that is spoken to in lines, within limits on its time and memory.

Run as a module, it cleans up after a process that was killed before it could do so itself.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import perf_counter, sleep
from typing import IO, Literal

import psutil

_LONGEST_LINE = 1 << 16
_MOST_WAITING_LINES = 1000
_CHECK_SECONDS, _GRACE_SECONDS = 0.03, 0.5

_RECOUNT_SECONDS = 0.5

_MARKER = "UNBEATABLE_BOT"
"""The environment variable by which a child's descendants are known, wherever they go."""

_AFTER_THE_INPUT = "import sys; sys.stdin.read(); import subprocess; subprocess.run(sys.argv[1:])"


class ChildLostError(Exception):
    """A child process gave no line: it ran out of time or memory, or it ended."""

    def __init__(self, cause: Literal["timeout", "memory", "crash"]) -> None:
        self.cause = cause


class CancelledError(Exception):
    """The user has stopped the run that this process was part of."""


class _Watchdog:
    """A process that runs this module with some arguments if we die without dismissing it.

    It waits for the end of its input, which comes however we die.
    """

    def __init__(self, *arguments: str) -> None:
        clean_up = sys.executable, "-P", "-m", __name__, *arguments
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _AFTER_THE_INPUT, *clean_up],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def dismiss(self) -> None:
        self._process.kill()
        self._process.communicate()


class Scratch:
    """A temporary folder, which is removed even if this process is killed."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="unbeatable-")).resolve()
        self._watchdog = _Watchdog("remove", str(self.path))

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._watchdog.dismiss()


class Child:
    """A running program. Threads read its output, so that it never blocks on a full pipe."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        memory: float,
        cancelled: Event,
        folder: Path | None = None,
        inherits: bool = True,
    ) -> None:
        """Start it. It may use `memory` megabytes, and setting `cancelled` ends any wait for it."""
        pipe, marker = subprocess.PIPE, os.urandom(8).hex()
        self._watchdog = _Watchdog("kill", marker)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env={**(os.environ if inherits else {}), _MARKER: marker, **environment},
                start_new_session=True,
            )
        except OSError:
            self._watchdog.dismiss()
            raise
        self._tree = _ProcessTree(self._process.pid, marker)
        assert self._process.stdin
        self._input = self._process.stdin
        self._memory, self._cancelled = memory, cancelled
        self._closed = False
        self._checked_at = perf_counter()
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._errors: deque[bytes] = deque(maxlen=300)
        self._readers = [
            self._read_beside(self._process.stdout, self._queue),
            self._read_beside(self._process.stderr, self._errors.append),
        ]

    def _read_beside(self, stream: IO[bytes] | None, keep: Callable[[bytes], None]) -> Thread:
        def read() -> None:
            assert stream
            with stream:
                while line := stream.readline(_LONGEST_LINE):
                    keep(line)
            keep(b"")

        thread = Thread(target=read, daemon=True)
        thread.start()
        return thread

    def _queue(self, line: bytes) -> None:
        while self._lines.qsize() > _MOST_WAITING_LINES and not self._closed:
            sleep(0.001)
        self._lines.put(line)

    def never_block_on_sending(self) -> None:
        """Make `send` drop its data, rather than wait, if the program has stopped reading."""
        with suppress(OSError, AttributeError):
            os.set_blocking(self._input.fileno(), False)

    def send(self, data: bytes) -> None:
        with suppress(OSError):  # If it has ended, `receive` says so.
            self._input.write(data)
            self._input.flush()

    def waiting_lines(self) -> list[bytes]:
        """The lines that have come, and that `receive` has not yet taken."""
        lines = [self._lines.get() for _ in range(self._lines.qsize())]
        if b"" in lines:
            self._lines.put(b"")
        return lines

    def receive(self, deadline: float) -> bytes:
        """The next line of its output, or `ChildLostError` if none comes by `deadline`."""
        while True:
            try:
                line = self._lines.get(timeout=_CHECK_SECONDS)
            except Empty:
                line = None
            if line == b"":
                raise ChildLostError("crash")
            if (now := perf_counter()) > self._checked_at + _CHECK_SECONDS:
                self._checked_at = now
                self._check_limits(idle=line is None)
            if line:
                return line
            if now > deadline:
                raise ChildLostError("timeout")

    def _check_limits(self, idle: bool) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        if idle and self._process.poll() is not None:  # Its own children may hold the pipe open.
            self._readers[0].join(0.2)
            if self._lines.empty():
                raise ChildLostError("crash")
        if self._tree.megabytes() > self._memory:
            raise ChildLostError("memory")

    def ask_for_its_stack(self) -> None:
        """Make a Python process write its traceback, if it has given SIGUSR1 to `faulthandler`."""
        if hasattr(signal, "SIGUSR1") and self._process.poll() is None:
            self._errors.clear()
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGUSR1)
            seen = 0
            for _ in range(20):
                sleep(0.02)
                if seen == len(self._errors) != 0:
                    return
                seen = len(self._errors)

    def is_done(self) -> bool:
        """Give the process a moment to end by itself; return whether it did, with no error."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        return self._process.returncode == 0

    def close(self) -> None:
        """End the process, and all that it has started."""
        self._closed = True
        self._tree.kill()
        self._process.kill()
        self._process.wait()
        self._watchdog.dismiss()
        with suppress(OSError):
            self._input.close()
        for reader in self._readers:
            reader.join(0.5)

    @property
    def errors(self) -> str:
        """The last lines that the process wrote to standard error."""
        return b"".join(self._errors.copy()).decode(errors="replace")

    @property
    def ending(self) -> str:
        """Words for how the process ended, such as `exited with code 1`."""
        code = self._process.returncode
        with suppress(ValueError):
            return f"was ended by {signal.Signals(-code).name}"
        return f"exited with code {code}"


class _ProcessTree:
    """A process and all that it has started."""

    def __init__(self, pid: int, marker: str) -> None:
        """The process leads its own group, and has the `marker` in its environment."""
        self._pid = pid
        self._marker = marker
        self._earlier = set(psutil.pids())
        self._members: list[psutil.Process] = []
        with suppress(psutil.Error):
            self._members.append(psutil.Process(pid))
        self._counted = perf_counter()

    def _recount(self) -> None:
        """Add any new descendants to the list, since they can't be found once they are orphans."""
        self._counted = perf_counter()
        with suppress(psutil.Error, IndexError):
            living = [member for member in self._members[1:] if member.is_running()]
            born = self._members[0].children(recursive=True)
            self._members[1:] = dict.fromkeys([*living, *born])

    def megabytes(self) -> float:
        """The resident memory of all of them."""
        if perf_counter() > self._counted + _RECOUNT_SECONDS:
            self._recount()
        size = 0
        for member in self._members:
            with suppress(psutil.Error):
                size += member.memory_info().rss
        return size / 1e6

    def kill(self) -> None:
        try:
            self._recount()
            # Some may have left the group, and lost their parent before they were counted.
            later = (pid for pid in psutil.pids() if pid > self._pid or pid not in self._earlier)
            self._members += _marked(later, self._marker)
        finally:
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(self._pid, signal.SIGKILL)
            for member in self._members:
                with suppress(psutil.Error):
                    member.kill()


def _marked(pids: Iterable[int], marker: str) -> Iterator[psutil.Process]:
    for pid in pids:
        with suppress(psutil.Error, OSError):
            if (process := psutil.Process(pid)).environ().get(_MARKER) == marker:
                yield process


def _clean_up(task: str, name: str) -> None:
    if task == "remove":
        sleep(_GRACE_SECONDS)  # Those who write there are being killed.
        shutil.rmtree(name, ignore_errors=True)
    for _ in range(10 if task == "kill" else 0):  # One may fork just before it is killed.
        for process in _marked(psutil.pids(), name):
            with suppress(psutil.Error):
                process.kill()


if __name__ == "__main__":
    _clean_up(*sys.argv[1:])


def end_with_parent(pid: int) -> None:
    """Make this process deaf to Ctrl-C, and end it when its parent ends, even by a kill.

    The parent gives its own `pid`, since it may have gone before this runs.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                sleep(0.2)
        os._exit(0)

    Thread(target=watch, daemon=True).start()
