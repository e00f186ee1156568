"""Plants one fault at a time in the kernels or the compiler, and names the test that catches it.

    python -m scripts.planted_faults [PART OF A NAME ...]

Each fault goes into a copy of the project, whose kernel is then compiled afresh. The exit code is 1
if a fault goes unseen.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT = Path(__file__).parents[1]
ZONES, LINES, DROPS = (f"tests/kernels/test_{n}.py" for n in ("maker_breaker", "mnk", "connect4"))
PROGRAMS = "tests/compiler/test_generated.py --programs 1000"

HANG_SECONDS = 90

# The tests to run, and for each cut its file, its code, and the faulty code.
FAULTS = {
    ZONES: {
        "zones: deputies": ("mnk/maker_breaker", "(zone | deputies)", "zone"),
        "zones: free pairs": ("mnk/maker_breaker", "guarded | paired", "guarded"),
        "zones: late lines": ("mnk/maker_breaker", "late |= lacks", "pass"),
        "zones: forks": ("mnk/bitboard", "involved |= partners", "pass"),
        "zones: mirror images": ("mnk/maker_breaker", "== moves else empty", "== moves else zone"),
        "zones: stored": ("mnk/bitboard", "for _ in range(3):", "for _ in range(1):"),
        "Erdos-Selfridge": ("mnk/table", "CERTAIN // 2 if attacking", "CERTAIN if attacking"),
        "pairing": ("mnk/maker_breaker", "empty, not attacking,", "empty, True,"),
        "one-sided pairs": ("mnk/pairing", "and not board.companions[lsb(others)] & cell", "and 0"),
        "free threat": ("mnk/maker_breaker", "(forcing))] == pair", "(forcing))]"),
        "covered lines": ("mnk/maker_breaker", "kept and not lacks & ~board", "kept and ~board"),
        "fork stoppers": ("mnk/bitboard", "popcount(partners) == 2", "popcount(partners) == 3"),
        "dominated moves": (
            "mnk/bitboard",
            "^= isolate_lsb(cells) if better else NO_",
            "^= better | NO_",
        ),
    },
    LINES: {
        "live lines": ("mnk/search", "missing <= turns", "missing < turns"),
        "dead cells": ("mnk/search", "attack_cells | defence_cells", "attack_cells"),
        "counter-threats": ("mnk/search", "[0] | counters", "[0]"),
        "maker-breaker": ("mnk/search", "blocked != YES or not defence_cells", "True"),
        "symmetric moves": ("mnk/bitboard", "and image(board, mirror, defender) == defender", ""),
        "symmetric keys": ("mnk/bitboard", "(turned, other), mirror", "(turned, defender), mirror"),
    },
    DROPS: {
        "mate distance": ("connect4/search", "(empty - 1) >> 1", "(empty - 2) >> 1"),
        "non-losing moves": ("connect4/board", "~(dangers >> ONE)", "~(dangers >> TWO)"),
        "claimeven": ("connect4/claimeven", "board.upper & ~spare", "board.upper"),
        "odd threat": ("connect4/claimeven", "~board.upper & ~moves", "~moves"),
        "transposition cutoff": ("connect4/search", "if -high >= target:", "if -low >= target:"),
        "mirror images": ("connect4/board", " and key == mirrored(board, key)", ""),
    },
    PROGRAMS: {
        "compiler: pins": ("../compiler/runtime", "part(items, ROOM) <= PINNED", "False"),
        "compiler: set order": ("../compiler/runtime", "if part(items, LENGTH) > 1 else 0", "& 0"),
        "compiler: scopes": ("../compiler/loops", "with self.scoped(outer):", "if True:"),
        "compiler: slices": (
            "../compiler/containers",
            "max(0, at + length)",
            "max(0, at + length - 1)",
        ),
        "compiler: shared lists": (
            "../compiler/runtime",
            "!= LIST and kind_of(target) & 15 != SET",
            "!= SET",
        ),
        "compiler: ties": ("../compiler/prelude", "-at if reverse else at", "at"),
    },
}


def caught_by(tests, module, code, faulty):
    """The first test that fails once `code` is replaced, or None."""
    with TemporaryDirectory() as folder:
        for part in "src", "tests":
            shutil.copytree(PROJECT / part, Path(folder, part))
        shutil.copy(PROJECT / "pyproject.toml", folder)
        file = Path(folder, "src/unbeatable/kernels", f"{module}.py")
        before, after = file.read_text("utf-8").split(code)
        file.write_text(before + faulty + after, "utf-8")
        command = [sys.executable, "-m", "pytest", "-qx", "--tb=no", *tests.split()]
        environment = os.environ | {"PYTHONPATH": str(Path(folder, "src"))}
        command += [
            "-o",
            f"faulthandler_timeout={HANG_SECONDS}",
            "-o",
            "faulthandler_exit_on_timeout=1",
        ]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if hung := re.search(r" in (test_\w+)$", run.stderr, re.MULTILINE):
        return f"{hung[1]}, which never ends"
    failed = re.search(r"^FAILED \S+::(\S+)", run.stdout, re.MULTILINE)
    return failed and failed[1]


def main(wanted):
    unseen = 0
    for tests, faults in FAULTS.items():
        names = [name for name in faults if not wanted or any(part in name for part in wanted)]
        file = tests.split()[0]
        if names and subprocess.run([sys.executable, "-m", "pytest", "-qx", file]).returncode:
            return "These tests fail with no fault planted."
        for name in names:
            test = caught_by(tests, *faults[name])
            print(f"{name}: {test or 'NOT CAUGHT'}", flush=True)
            unseen += not test
    return unseen > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
