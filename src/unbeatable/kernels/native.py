"""Outside a browser, the kernels take their memory and their threads from this module."""

import mmap
from contextlib import suppress
from typing import Any

from unbeatable.engine.threads import run_in_background
from unbeatable.kernels.jit import helper

run_watched = run_in_background
"""A long search runs in another thread, while the caller's thread watches the clock."""


def untouched_pages(size: int) -> mmap.mmap:
    """Return zeroed memory that costs nothing until it is used."""
    if not hasattr(mmap, "MADV_HUGEPAGE"):
        return mmap.mmap(-1, size)
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return pages


@helper
def poll(board: Any) -> None:
    """Do nothing. Another thread watches the clock, and halts the search when the time is up."""
