"""The watchdog: one process that holds sandboxes to their quotas, and cleans up if we are killed.

It is a process, and not a thread, so that it keeps watch while we are busy, suspended or dead. It
reads its orders from a pipe, and the end of that pipe comes however we die.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import perf_counter, sleep
from typing import NamedTuple

import psutil

from unbeatable.system.process_tree import kill_group, marked, process_groups
from unbeatable.system.sandbox.quotas import Quota

_LOOK_SECONDS, _GRACE_SECONDS = 0.1, 0.5
_KILLING_ROUNDS = 10
"""A process may fork just before it is killed, so one round is not enough."""


class Order(NamedTuple):
    """What the watchdog is to look after."""

    folder: str = ""
    """A folder to remove if we die."""
    marker: str = ""
    """The marker of the processes to kill if we die."""
    group: int = 0
    """The group of those processes, once they have started."""
    scratch: str = ""
    """The folder in which that group writes, if it is in a sandbox and so is held to a quota."""


class _Link:
    """Our end of the pipe. The watchdog runs for as long as it has any order."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._orders: dict[str, Order] = {}
        self._process: subprocess.Popen[bytes] | None = None

    def watch(self, key: str, order: Order) -> None:
        """Give an order, in place of any earlier one with the same key."""
        with self._lock:
            self._orders[key] = order
            if self._process and self._process.poll() is None:
                self._send(key, order)
                return
            self._stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            for each in self._orders.items():
                self._send(*each)

    def forget(self, key: str) -> None:
        with self._lock:
            self._orders.pop(key, None)
            if self._orders:
                self._send(key, None)
            else:
                self._stop()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()

    def _send(self, key: str, order: Order | None) -> None:
        assert self._process
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps([key, order]).encode() + b"\n")


watchdog = _Link()


class Scratch:
    """A temporary folder, which is removed even if this process is killed."""

    def __init__(self) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="unbeatable-")).resolve()
        watchdog.watch(str(self._root), Order(folder=str(self._root)))
        self.path = self._root / "scratch"
        self.path.mkdir()

    def excess(self) -> str:
        """Say why the watchdog stopped the sandbox that ran here, or return "" if it did not."""
        with suppress(FileNotFoundError):
            return _record_of(self.path).read_text("utf-8")
        return ""

    def remove(self) -> None:
        _remove(self._root)
        watchdog.forget(str(self._root))


def _record_of(scratch: Path) -> Path:
    """Return the file that tells why a sandbox was stopped. It is out of the sandbox's reach."""
    return scratch.with_name("stopped")


def _remove(folder: Path) -> None:
    with suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(folder) and os.name == "posix":  # A bot left a locked or very deep folder.
        for command in ("chmod", "-R", "u+rwx"), ("rm", "-rf"):
            subprocess.run([*command, folder], capture_output=True, check=False)


def _enforce(orders: dict[str, Order], quotas: dict[str, Quota]) -> None:
    groups = process_groups()
    for key, quota in quotas.items():
        order = orders[key]
        try:
            excess = quota.excess(groups[order.group]) if groups[order.group] else ""
        except Exception as error:  # The other sandboxes must still be watched.
            excess = f"its use of the machine could not be measured ({type(error).__name__})"
        if excess:
            with suppress(OSError):
                _record_of(Path(order.scratch)).write_text(excess, "utf-8")
            kill_group(order.group)


def _clean_up(orders: list[Order]) -> None:
    for order in orders:
        if order.group:
            kill_group(order.group)
    for _ in range(_KILLING_ROUNDS):
        for process in marked(psutil.pids(), {order.marker for order in orders if order.marker}):
            with suppress(psutil.Error):
                process.kill()
    sleep(_GRACE_SECONDS)  # Those who write in the folders are being killed.
    for order in orders:
        if order.folder:
            _remove(Path(order.folder))


def main() -> None:
    lines: SimpleQueue[bytes] = SimpleQueue()

    def read() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        lines.put(b"")

    Thread(target=read, daemon=True).start()
    orders: dict[str, Order] = {}
    quotas: dict[str, Quota] = {}
    due = perf_counter()
    while True:
        try:
            line = lines.get(timeout=max(0, due - perf_counter()))
        except Empty:
            if quotas:
                _enforce(orders, quotas)
            due = perf_counter() + _LOOK_SECONDS
            continue
        if not line.endswith(b"\n"):
            return _clean_up(list(orders.values()))
        key, fields = json.loads(line)
        orders.pop(key, None)
        quotas.pop(key, None)
        if fields:
            order = orders[key] = Order(*fields)
            if order.scratch:
                quotas[key] = Quota(order.group, Path(order.scratch))


if __name__ == "__main__":
    main()
