"""This module runs a child process, and holds it to limits on its time and memory."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from time import perf_counter, sleep
from typing import IO

from unbeatable.system.process import CancelledError, ChildLostError, is_starved
from unbeatable.system.process_tree import MARKER, ProcessTree
from unbeatable.system.watchdog import Order, watchdog

_LONGEST_LINE = 1 << 16
_MOST_WAITING_LINES = 1000
_CHECK_SECONDS, _SENDING_SECONDS, _GRACE_SECONDS = 0.03, 0.001, 0.5


class ChildProcess:
    """A `Child` that is a real process. Threads read its output, so a full pipe never blocks it."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        memory: float,
        cancelled: Event,
        folder: Path | None = None,
        scratch: Path | None = None,
    ) -> None:
        """Start the program, with `environment` as all of its variables.

        It may use `memory` megabytes, and setting `cancelled` ends any wait for it. If it runs in a
        sandbox, `scratch` is the folder that it writes in, and the watchdog holds it to the quotas.
        """
        pipe, marker = subprocess.PIPE, os.urandom(8).hex()
        self._marker = marker
        watchdog.watch(marker, Order(marker=marker))
        try:
            self._process = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env={**environment, MARKER: marker},
                start_new_session=True,
            )
        except OSError:
            watchdog.forget(marker)
            raise
        group = self._process.pid
        watchdog.watch(marker, Order(marker=marker, group=group, scratch=str(scratch or "")))
        self._tree = ProcessTree(group, marker)
        assert self._process.stdin
        self._input, self._unsent = self._process.stdin, bytearray()
        with suppress(AttributeError):  # Before Python 3.12, a pipe on Windows always blocks.
            os.set_blocking(self._input.fileno(), False)
        self._memory, self._cancelled = memory, cancelled
        self._closed = False
        self._checked_at = perf_counter()
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._errors: deque[bytes] = deque(maxlen=300)
        self._readers = [
            self._read_in_background(self._process.stdout, self._queue),
            self._read_in_background(self._process.stderr, self._errors.append),
        ]

    def _read_in_background(
        self, stream: IO[bytes] | None, keep: Callable[[bytes], None]
    ) -> Thread:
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

    def send(self, data: bytes) -> None:
        """Send what the pipe has room for. `receive` sends the rest, within its deadline."""
        self._unsent += data
        try:
            while self._unsent and (count := os.write(self._input.fileno(), self._unsent)):
                del self._unsent[:count]
        except BlockingIOError:
            pass
        except (OSError, ValueError):  # It has ended, and `receive` will say so.
            self._unsent.clear()

    def waiting_lines(self) -> list[bytes]:
        """The lines that have come, and that `receive` has not yet taken."""
        lines = [self._lines.get() for _ in range(self._lines.qsize())]
        if b"" in lines:
            self._lines.put(b"")
        return lines

    def receive(self, deadline: float) -> bytes:
        """Return the next line of output, or raise `ChildLostError` if none comes by `deadline`.

        On a busy machine, the wait goes on until the process has had as much time on a core.
        """
        began, before = perf_counter(), None
        while True:
            self.send(b"")
            try:
                line = self._lines.get(timeout=_SENDING_SECONDS if self._unsent else _CHECK_SECONDS)
            except Empty:
                line = None
            if line == b"":
                raise ChildLostError("crash")
            if (now := perf_counter()) > self._checked_at + _CHECK_SECONDS:
                self._checked_at = now
                self._check_limits(idle=line is None)
            if line:
                return line
            if before is None:  # Most lines come sooner, and this figure is slow to get.
                before = self._tree.cpu_seconds()
            if now > deadline:
                worked = self._tree.cpu_seconds() - before + _CHECK_SECONDS
                if not is_starved(deadline - began, now - began, worked):
                    raise ChildLostError("timeout")

    def _check_limits(self, idle: bool) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        if idle and self._process.poll() is not None:  # Its own children may hold the pipe open.
            self._readers[0].join(0.2)
            if self._lines.empty():
                raise ChildLostError("crash")
        if self._tree.megabytes(self._memory) > self._memory:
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
        watchdog.forget(self._marker)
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
