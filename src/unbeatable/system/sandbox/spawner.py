"""A spawner starts one program in its sandbox many times, far more cheaply than the launcher can.

Linux confines each thread by itself. So one thread enters the sandbox, and every process that it
starts is born there, while the other threads keep the rights that they need to watch the program.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from subprocess import DEVNULL, Popen, SubprocessError, check_output
from typing import TypeVar

from unbeatable.system.sandbox.entry import enter
from unbeatable.system.sandbox.launcher import Launch

_Result = TypeVar("_Result")

_TOOL_SECONDS = 3.0
"""A tool that examines the program has this long to answer."""


class Spawner:
    """A spawner starts a program from a thread that is inside the program's sandbox.

    Use a spawner only in a small host process, since the limits on resources then apply to that
    process too.
    """

    def __init__(self, launch: Launch) -> None:
        """Enter the sandbox, if the launch has one, or raise `OSError`."""
        self._launch = launch
        self._thread = None
        if sandbox := launch.sandbox:
            # Here, /proc/self is the host's folder, and not the program's.
            readable = [each for each in sandbox.readable if not each.startswith("/proc/self/")]
            self._thread = ThreadPoolExecutor(1)
            self._thread.submit(enter, readable, sandbox.listable, sandbox.writable).result()

    def start(
        self, keys: int, screen: int, variables: Mapping[str, str], arguments: Sequence[str] = ()
    ) -> Popen[bytes]:
        """Start the program, with more variables and arguments, and return its process.

        The program reads from the descriptor `keys`, and writes its output and errors to `screen`.
        """
        command = self._confined([*self._launch.command, *arguments])
        folder, environment = self._launch.folder, {**self._launch.environment, **variables}
        return self._in_the_sandbox(
            lambda: Popen(
                command, stdin=keys, stdout=screen, stderr=screen, cwd=folder, env=environment
            )
        )

    def output_of(self, command: Sequence[str]) -> str:
        """Run a tool in the program's sandbox, and return its output, or "" if the tool fails."""

        def run() -> bytes:
            words, environment = self._confined(command), self._launch.environment
            return check_output(
                words, stdin=DEVNULL, stderr=DEVNULL, env=environment, timeout=_TOOL_SECONDS
            )

        try:
            return self._in_the_sandbox(run).decode(errors="replace")
        except (OSError, SubprocessError):
            return ""

    def _confined(self, command: Sequence[str]) -> Sequence[str]:
        sandbox = self._launch.sandbox
        return sandbox.after_entering(command) if sandbox else command

    def _in_the_sandbox(self, start: Callable[[], _Result]) -> _Result:
        return self._thread.submit(start).result() if self._thread else start()
