"""The limits that a user may set, each checked as it comes in."""

import math
import os

from unbeatable.core.errors import InputError

DEFAULT_MEMORY = 512
MAX_MEMORY = 65_536
MAX_THREADS = 256


def checked_time(seconds: float | None) -> float:
    if seconds is None:
        return math.inf
    if not seconds > 0:
        raise InputError(f"the time limit must be above 0 seconds, not {seconds}")
    return seconds


def checked_depth(plies: int | None) -> int | None:
    if plies is not None and not (isinstance(plies, int) and 1 <= plies <= 1_000_000):
        raise InputError(f"the depth limit must be from 1 to 1,000,000 plies, not {plies}")
    return plies


def checked_memory(megabytes: float) -> int:
    """The limit in bytes."""
    if not 1 <= megabytes <= MAX_MEMORY:
        raise InputError(f"the memory limit must be from 1 to {MAX_MEMORY:,} MB, not {megabytes:g}")
    return int(megabytes * 1_000_000)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_threads(threads: int | None) -> int:
    """None stands for one on each core."""
    if threads is None:
        return min(cores(), MAX_THREADS)
    if not (isinstance(threads, int) and 1 <= threads <= MAX_THREADS):
        raise InputError(f"the number of threads must be from 1 to {MAX_THREADS}, not {threads}")
    return threads


MAX_CHARACTERS = 20_000


def check_length(position: str) -> None:
    if len(position) > MAX_CHARACTERS:
        raise InputError(
            f"a position may have {MAX_CHARACTERS:,} characters, not {len(position):,}"
        )
