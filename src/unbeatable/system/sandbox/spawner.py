"""A spawner starts one program in its sandbox many times, far more cheaply than the launcher can.

Linux confines each thread by itself. So one thread enters the sandbox, and every process that it
starts is born there, while the other threads keep the rights that they need to watch the program.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from subprocess import Popen

from unbeatable.system.sandbox.entry import enter
from unbeatable.system.sandbox.launcher import Launch


class Spawner:
    """A spawner starts a program from a thread that is inside the program's sandbox.

    Use a spawner only in a small host process, since the limits on resources then apply to that
    process too.
    """

    def __init__(self, launch: Launch) -> None:
        """Enter the sandbox, if the launch has one, or raise `OSError`."""
        self._launch, self._command = launch, launch.command
        self._thread = None
        if sandbox := launch.sandbox:
            # Here, /proc/self is the host's folder, and not the program's.
            readable = [each for each in sandbox.readable if not each.startswith("/proc/self/")]
            self._command = sandbox.after_entering(launch.command)
            self._thread = ThreadPoolExecutor(1)
            self._thread.submit(enter, readable, sandbox.listable, sandbox.writable).result()

    def start(self, keys: int, screen: int, variables: Mapping[str, str]) -> Popen[bytes]:
        """Start the program, with `variables` added to its environment, and return its process.

        The program reads from the descriptor `keys`, and writes its output and errors to `screen`.
        """

        def start() -> Popen[bytes]:
            folder, environment = self._launch.folder, {**self._launch.environment, **variables}
            return Popen(
                self._command, stdin=keys, stdout=screen, stderr=screen, cwd=folder, env=environment
            )

        return self._thread.submit(start).result() if self._thread else start()
