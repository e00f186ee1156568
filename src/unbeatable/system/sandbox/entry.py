"""To enter a sandbox, a small process gives up its own rights, and then becomes the command.

Every bot waits for that process to start, so this module and those that it uses import little.
"""

import os
import signal
import sys
from collections.abc import Iterable, Sequence

MOST_BYTES = 200_000_000
"""One sandbox may use this many bytes of disk space."""

CANNOT_ENTER = "the sandbox could not be entered"
END_OF_PATHS = "--"


def enter(readable: Iterable[str], listable: Iterable[str], writable: Iterable[str]) -> None:
    """Confine this thread for good to these paths and to harmless system calls.

    This also limits the size of the files that it writes, and raises `OSError` if it fails. On
    macOS it sets only such limits, and `sandbox-exec` does the confining.
    """
    _lower("RLIMIT_FSIZE", MOST_BYTES)
    _lower("RLIMIT_CORE", 0)
    if sys.platform == "linux":
        from unbeatable.system.sandbox import linux

        _lower("RLIMIT_NPROC", linux.ceiling_on_tasks())
        linux.confine(readable, listable, writable)


def _lower(name: str, most: int) -> None:
    """Lower the named resource limit to `most` for good, unless its hard limit is lower still."""
    import resource  # Windows has no such module.

    limit = getattr(resource, name)
    if (present := resource.getrlimit(limit)[1]) != resource.RLIM_INFINITY:
        most = min(most, present)
    resource.setrlimit(limit, (most, most))


def main(arguments: Sequence[str]) -> None:
    """Enter a sandbox, and replace this process with a command.

    The arguments are the three lists of paths for `enter`, each ended by `END_OF_PATHS`, and then
    the command.
    """
    words = iter(arguments)
    readable, listable, writable = (list(iter(words.__next__, END_OF_PATHS)) for _ in range(3))
    command = list(words)
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        enter(readable, listable, writable)
    except OSError as error:
        sys.exit(f"{CANNOT_ENTER}: {error.strerror}")
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]} could not be run: {error.strerror}")
