"""Prints each benchmark as a Markdown table."""

import argparse
import compileall
import os
import platform
from importlib import import_module
from importlib.metadata import version

import unbeatable

# Those that measure memory come first, since a child process inherits its parent's peak.
BENCHMARKS = ["connect4", "threads", "mnk", "limits", "counting", "plain", "small_games"]
BENCHMARKS += [
    "judged_play",
    "long_proofs",
    "certificates",
    "own_games",
    "chess_engine",
    "gomoku",
    "hex",
    "app",
    "phone",
    "auditing",
    "pages",
    "marking",
    "web",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", choices=BENCHMARKS, help="run just this benchmark")
parser.add_argument("--limit", type=float, default=15, help="seconds for a run that can't finish")
arguments = parser.parse_args()

# An installed package has its bytecode, and so do the peers.
compileall.compile_dir(unbeatable.__path__[0], quiet=1)

packages = ", ".join(
    f"{name} {version(name)}" for name in ("numba", "bitbully", "easyAI", "open_spiel", "chess")
)
print(
    f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {packages}"
)
for name in BENCHMARKS:
    if arguments.only in (None, name):
        benchmark = import_module(f"benchmarks.{name}")
        print(f"\n## {benchmark.__doc__}\n", flush=True)
        benchmark.main(arguments.limit)
