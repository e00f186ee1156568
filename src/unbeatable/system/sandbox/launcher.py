"""This module describes a sandbox, and writes the command line that runs a program in it."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from unbeatable.system.sandbox import entry, macos

IMPORT_ROOT = str(Path(__file__).parents[3])
"""The `unbeatable` package is imported from this folder."""

_BOOT = (
    f"import sys; sys.path.append(sys.argv[1]); from {entry.__name__} import main; "
    "main(sys.argv[2:])"
)


class Sandbox(NamedTuple):
    """A sandbox lists the files and folders that a command may use.

    The command gets no other files, and no network.
    """

    readable: Sequence[str] = ()
    """The command may read and run these. A folder stands for all that is under it."""
    listable: Sequence[str] = ()
    """The command may see the names in these folders, as Python must in order to import a file."""
    writable: Sequence[str] = ()

    def as_arguments(self) -> list[str]:
        """Return the paths as `entry.main` takes them."""
        return [word for paths in self for word in (*paths, entry.END_OF_PATHS)]

    def launching(self, command: Sequence[str]) -> list[str]:
        """Return the command line that runs `command` in this sandbox."""
        launcher = sys.executable, "-I", "-S", "-c", _BOOT, IMPORT_ROOT
        return [*launcher, *self.as_arguments(), *self.after_entering(command)]

    def after_entering(self, command: Sequence[str]) -> list[str]:
        """Return the command line to run after `entry.enter`. On macOS it completes the sandbox."""
        return [*macos.sandbox_exec(*self), *command] if sys.platform == "darwin" else [*command]


class Launch(NamedTuple):
    """A launch holds all that is needed to start a stranger's program."""

    command: Sequence[str]
    folder: str | None
    environment: Mapping[str, str]
    sandbox: Sandbox | None
