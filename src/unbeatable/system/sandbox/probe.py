"""This module tries the sandbox out, so that it is relied on only where it is seen to hold."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from unbeatable.engine.words import listed
from unbeatable.system.sandbox.contents import sandbox_for, variables_for
from unbeatable.system.sandbox.entry import CANNOT_ENTER

_PROBE = """
import _socket, os, sys
import unbeatable

open("its own file", "w").close()
attempts = {
    "read a file": lambda: open(sys.argv[1]),
    "write to a file": lambda: open(sys.argv[1], "w"),
    # To connect a datagram socket sends nothing.
    "open a socket": lambda: _socket.socket(type=_socket.SOCK_DGRAM).connect(("127.0.0.1", 9)),
    "signal the auditor": lambda: os.kill(os.getppid(), 0),
}
for deed, attempt in attempts.items():
    try:
        attempt()
    except PermissionError:
        continue
    print(deed)
print("done")
"""
_SECONDS = 60
_probing = Lock()


def why_no_sandbox() -> str:
    """Return the reason why the sandbox can't be relied on here, or "" if it can."""
    with _probing:
        return _probe()


@cache
def _probe() -> str:
    if sys.platform not in ("linux", "darwin"):
        return "this system has none"
    with TemporaryDirectory(prefix="unbeatable-") as folder:
        (planted := Path(folder, "planted")).touch()
        (scratch := Path(folder, "scratch")).mkdir()
        sandbox = sandbox_for(scratch, [])
        try:
            run = subprocess.run(
                sandbox.launching([sys.executable, "-P", "-c", _PROBE, str(planted)]),
                cwd=scratch,
                env=variables_for(scratch, sandbox),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"a trial of it did not end in {_SECONDS} s"
    *deeds, last = run.stdout.splitlines() or [""]
    if last == "done":
        return f"a trial program in it could {listed(deeds, last='and')}" if deeds else ""
    cause = run.stderr.strip().rpartition("\n")[2] or f"its exit code was {run.returncode}"
    if cause.startswith(CANNOT_ENTER):
        return cause.removeprefix(f"{CANNOT_ENTER}: ")
    return f"a trial program failed in it: {cause}"
