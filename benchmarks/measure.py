"""Runs a program in a fresh process, and measures it from outside. It needs Linux or macOS."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

TRUTH = Path(__file__).resolve().parents[2] / "shared" / "truth"

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Run:
    answers: list[dict[str, Any]]
    """The JSON lines that the program wrote."""
    stopped: bool
    seconds: float
    megabytes: float

    @property
    def search_seconds(self) -> float:
        return sum(answer["seconds"] for answer in self.answers)


def measure(
    module: str,
    *arguments: str,
    limit: float = 600,
    stop: int = signal.SIGKILL,
    codes: Sequence[int] = (0,),
) -> Run:
    """Run `python -m module`, and send it the signal `stop` after `limit` seconds."""
    began = perf_counter()
    command = [sys.executable, "-m", module, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        timer = threading.Timer(limit, process.send_signal, [stop])
        timer.start()
        try:
            out, err = process.stdout.read(), process.stderr.read()
        finally:
            timer.cancel()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = perf_counter() - began
    if os.waitstatus_to_exitcode(status) not in codes and seconds < limit:
        sys.exit(f"{' '.join(command)} failed:\n{err.decode()}")
    answers = [json.loads(line) for line in out.splitlines()]
    return Run(answers, bool(status), seconds, usage.ru_maxrss * _BYTES_PER_UNIT / 1e6)


def solve(*arguments: str, **limits: Any) -> Run:
    return measure("unbeatable", "solve", "--json", *arguments, **limits)


def print_row(cells: Sequence[object], heading: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if heading:
        print("|---" * len(cells) + "|")
