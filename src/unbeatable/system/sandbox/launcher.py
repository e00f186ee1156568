"""Starts a command inside a sandbox.

The launcher is a small Python process, which gives up its own rights and then becomes the command.
Every bot waits for it to start, so this module imports little.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

MOST_BYTES = 200_000_000
"""The disk space that one sandbox may use."""

CANNOT_ENTER = "the sandbox could not be entered"

_END_OF_PATHS = "--"
_BOOT = f"import sys; sys.path.append(sys.argv[1]); import {__name__} as it; it.main(sys.argv[2:])"

IMPORT_ROOT = __file__.rsplit(os.sep, __name__.count(".") + 1)[0]
"""The folder from which this package is imported."""


class Sandbox(NamedTuple):
    """The files and folders that a command may use. It gets nothing else, and no network."""

    readable: Sequence[str] = ()
    """It may read these, and run them. A folder stands for all that is under it."""
    listable: Sequence[str] = ()
    """It may see the names in these folders, as Python must in order to import a file."""
    writable: Sequence[str] = ()

    def as_arguments(self) -> list[str]:
        """Return the words with which another process can rebuild this sandbox."""
        return [word for paths in self for word in (*paths, _END_OF_PATHS)]

    @classmethod
    def from_arguments(cls, words: Sequence[str]) -> tuple["Sandbox", list[str]]:
        """Return the sandbox that `as_arguments` wrote, and the words that follow it."""
        fields, rest = [], list(words)
        for _ in cls._fields:
            end = rest.index(_END_OF_PATHS)
            fields.append(rest[:end])
            del rest[: end + 1]
        return cls(*fields), rest

    def launching(self, command: Sequence[str]) -> list[str]:
        """Return the command line that runs `command` in this sandbox."""
        launcher = sys.executable, "-I", "-S", "-c", _BOOT, IMPORT_ROOT
        return [*launcher, *self.as_arguments(), *command]

    def enter(self) -> None:
        """Give up this process's rights for good. It must then run `after_entering(command)`."""
        import resource  # Windows has no such module.

        def lower(limit: int, most: int) -> None:
            present = resource.getrlimit(limit)[1]
            most = most if present == resource.RLIM_INFINITY else min(most, present)
            resource.setrlimit(limit, (most, most))

        lower(resource.RLIMIT_FSIZE, MOST_BYTES)
        lower(resource.RLIMIT_CORE, 0)
        if sys.platform == "linux":
            from unbeatable.system.sandbox import linux

            lower(resource.RLIMIT_NPROC, linux.ceiling_on_tasks())
            linux.confine(*self)

    def after_entering(self, command: Sequence[str]) -> list[str]:
        """Return the command line to run after `enter`. On macOS, it completes the sandbox."""
        if sys.platform == "linux":
            return list(command)
        from unbeatable.system.sandbox import macos

        return [*macos.sandbox_exec(*self), *command]


class Launch(NamedTuple):
    """All that is needed to start a stranger's program."""

    command: Sequence[str]
    folder: str | None
    environment: Mapping[str, str]
    sandbox: Sandbox | None


def main(arguments: Sequence[str]) -> NoReturn:
    import signal

    sandbox, command = Sandbox.from_arguments(arguments)
    command = sandbox.after_entering(command)
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        sandbox.enter()
    except OSError as error:
        sys.exit(f"{CANNOT_ENTER}: {error.strerror}")
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]} could not be run: {error.strerror}")
