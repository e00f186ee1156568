"""A child process that is spoken to in lines, within limits on its time and memory."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from time import perf_counter, sleep
from typing import IO, Literal

from unbeatable.audits.bots.bot import Limits

_LONGEST_LINE = 1 << 16
_MOST_WAITING_LINES = 1000
_GLANCE_SECONDS, _GRACE_SECONDS = 0.03, 0.5


class ChildLostError(Exception):
    def __init__(self, cause: Literal["timeout", "memory", "crash"]) -> None:
        self.cause = cause


class CancelledError(Exception):
    """The whole run has been called off."""


class Child:
    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str], limits: Limits
    ) -> None:
        pipe, badge = subprocess.PIPE, ("UNBEATABLE_BOT", os.urandom(8).hex())
        self._process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**os.environ, "PYTHONHASHSEED": "0", badge[0]: badge[1], **environment},
            start_new_session=True,
        )
        from unbeatable.audits.bots.family import Family  # It loads while the process starts.

        self._family = Family(self._process.pid, badge)
        assert self._process.stdin
        self._input = self._process.stdin
        self._limits = limits
        self._closed = False
        self._glanced = perf_counter()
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
        with suppress(OSError, AttributeError):
            os.set_blocking(self._input.fileno(), False)

    def send(self, data: bytes) -> None:
        with suppress(OSError):  # If it has ended, `receive` says so.
            self._input.write(data)
            self._input.flush()

    def waiting_lines(self) -> list[bytes]:
        lines = [self._lines.get() for _ in range(self._lines.qsize())]
        if b"" in lines:
            self._lines.put(b"")
        return lines

    def receive(self, deadline: float) -> bytes:
        """The next line, or `ChildLostError`."""
        while True:
            try:
                line = self._lines.get(timeout=_GLANCE_SECONDS)
            except Empty:
                line = None
            if line == b"":
                raise ChildLostError("crash")
            if (now := perf_counter()) > self._glanced + _GLANCE_SECONDS:
                self._glanced = now
                self._glance(idle=line is None)
            if line:
                return line
            if now > deadline:
                raise ChildLostError("timeout")

    def _glance(self, idle: bool) -> None:
        if self._limits.cancelled.is_set():
            raise CancelledError
        if idle and self._process.poll() is not None:  # Its own children may hold the pipe open.
            self._readers[0].join(0.2)
            if self._lines.empty():
                raise ChildLostError("crash")
        if self._family.megabytes() > self._limits.memory:
            raise ChildLostError("memory")

    def ask_for_its_stack(self) -> None:
        """For a process that has given `faulthandler` this signal."""
        if hasattr(signal, "SIGUSR1") and self._process.poll() is None:
            self._errors.clear()
            self._process.send_signal(signal.SIGUSR1)
            seen = 0
            for _ in range(20):
                sleep(0.02)
                if seen == len(self._errors) != 0:
                    return
                seen = len(self._errors)

    def is_done(self) -> bool:
        """Give it a moment to end by itself, and return whether it did so with no error."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        return self._process.returncode == 0

    def close(self) -> None:
        """End it, and all that it has started."""
        self._closed = True
        self._family.kill()
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._input.close()
        for reader in self._readers:
            reader.join(0.5)

    @property
    def errors(self) -> str:
        """The end of what it wrote to standard error."""
        return b"".join(self._errors.copy()).decode(errors="replace")

    @property
    def ending(self) -> str:
        code = self._process.returncode
        with suppress(ValueError):
            return f"was ended by {signal.Signals(-code).name}"
        return f"exited with code {code}"
