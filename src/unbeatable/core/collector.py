"""Keeps Python's cycle collector from walking through a search's tables again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_YOUNG_ONLY = (10_000, 1 << 30, 1 << 30)


@contextmanager
def young_collections_only() -> Iterator[None]:
    """A full collection takes about a second for each 500 MB, which would break a time limit."""
    usual = gc.get_threshold()
    if usual == _YOUNG_ONLY or not usual[0]:
        yield
        return
    gc.set_threshold(*_YOUNG_ONLY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
