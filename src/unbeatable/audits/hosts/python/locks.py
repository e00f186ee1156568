"""This module lets a bot use `multiprocessing` in a sandbox.

That library's locks are files in a shared folder, to which the sandbox refuses access.
"""

import sys
from importlib import import_module
from typing import Any

_SEMAPHORE_BYTES = 64


def allow_private_locks() -> None:
    """Where Linux refuses a named semaphore, use a nameless one, which forked processes share."""
    if sys.platform != "linux":
        return
    primitives = import_module("_multiprocessing")
    named = primitives.SemLock
    memory = []

    def lock(kind: int, value: int, most: int, name: str, is_unlinked: bool) -> Any:
        try:
            return named(kind, value, most, name, is_unlinked)
        except PermissionError:
            if not is_unlinked:  # Another process would have to open it by its name.
                raise
        import ctypes
        import mmap

        memory.append(mmap.mmap(-1, _SEMAPHORE_BYTES))
        address = ctypes.addressof(ctypes.c_char.from_buffer(memory[-1]))
        ctypes.CDLL(None).sem_init(ctypes.c_void_p(address), 1, value)
        return named._rebuild(address, kind, most, None)

    vars(lock).update(SEM_VALUE_MAX=named.SEM_VALUE_MAX, _rebuild=named._rebuild)
    vars(primitives)["SemLock"] = lock
