"""Measures what one more position in a table costs."""

import gc
import sys
from enum import Enum
from types import FunctionType, ModuleType

_SHARED = (type, Enum, FunctionType, ModuleType)


class Scales:
    def __init__(self) -> None:
        self._last: dict[int, object] = {}

    def weigh(self, sample: object) -> int:
        """The bytes of an object and of what it holds, less what the last sample also held."""
        size = 0
        seen: dict[int, object] = {}
        pending = [sample]
        while pending:
            item = pending.pop()
            if id(item) not in seen and not isinstance(item, _SHARED):
                seen[id(item)] = item
                if id(item) not in self._last:
                    parts = gc.get_referents(item)
                    size += sys.getsizeof(item) + 16 + 8 * len(parts)
                    pending += parts
        self._last = seen
        return size
