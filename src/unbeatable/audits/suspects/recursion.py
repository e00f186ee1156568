"""This module records the shape of the tree that a bot's recursive functions make.

It reads no board and no name, so it serves any game and any way of holding a position.
"""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import wraps
from inspect import CO_GENERATOR
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any

from unbeatable.audits.call_graph import called_under
from unbeatable.audits.own_files import is_own_file
from unbeatable.audits.protocol import Shape

MOST_CALLS = 1_500_000
"""A trace stops after this many calls."""

_MOST_TOPS, _MOST_SHAPES = 400, 8


def cached_functions() -> Iterator[tuple[dict[str, Any], str, Any]]:
    """Yield each of the bot's global functions that has an `lru_cache`, after its home and name."""
    for module in list(sys.modules.values()):
        if is_own_file(getattr(module, "__file__", None)):
            for name, value in list(vars(module).items()):
                if "lru_cache" in type(value).__name__:
                    yield vars(module), name, value


class CallTree:
    """A call tree records which call of the bot's own functions made which, while it is started."""

    def __init__(self) -> None:
        self._functions: list[int] = []
        """Each call has the `id` of its function's code here."""
        self._callers: list[int] = []
        """Each call has the index of its caller here, or else -1."""
        self._codes: dict[int, tuple[CodeType, bool]] = {}
        """Each piece of code is here by its `id`, with whether it is a function of the bot's."""
        self._running: dict[int, int] = {}
        """The index of each call is here by the `id` of its frame."""

    def start(self) -> None:
        """Start to record. A call that an `lru_cache` answers is made to show like any other."""
        self._cached = [*cached_functions()]
        for names, name, cached in self._cached:
            names[name] = self._shown(cached, name)
        self._earlier = [*walk_stack(sys._getframe())]  # No later frame may get one of their ids.
        self._outer = sys.gettrace()
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    def stop(self) -> None:
        sys.settrace(self._outer)
        threading.settrace(None)
        for names, name, cached in self._cached:
            names[name] = cached

    def _shown(self, cached: Any, name: str) -> Callable[..., Any]:
        @wraps(cached, ("cache_info", "cache_clear"))
        def shown(*given: Any, **named: Any) -> Any:
            return cached(*given, **named)

        code = shown.__code__ = shown.__code__.replace(co_name=name)  # type: ignore[attr-defined]
        self._codes[id(code)] = code, True
        return shown

    def _enter(self, frame: FrameType, *_: object) -> None:
        code, codes = frame.f_code, self._codes
        if (known := codes.get(id(code))) is None:
            is_a_function = code.co_name.isidentifier() and not code.co_flags & CO_GENERATOR
            known = codes[id(code)] = code, is_a_function and is_own_file(code.co_filename)
        if not known[1]:
            return
        caller = frame.f_back
        while caller and not codes.get(id(caller.f_code), (None, False))[1]:
            caller = caller.f_back
        self._callers.append(self._running.get(id(caller), -1))
        self._running[id(frame)] = len(self._functions)
        self._functions.append(id(code))
        if len(self._functions) >= MOST_CALLS:
            sys.settrace(None)

    def shapes(self) -> list[Shape]:
        """Return the shape of each group of functions that call one another, the largest first."""
        functions, callees = self._functions, defaultdict[int, set[int]](set)
        for function, caller in zip(functions, self._callers, strict=False):
            if caller >= 0:
                callees[functions[caller]].add(function)
        under = {function: called_under(callees, function) for function in callees}
        groups = {frozenset(f for f in under[each] if each in under.get(f, ())) for each in under}
        shapes = [self._shape(group) for group in groups if group]
        return sorted(shapes, key=lambda shape: (-shape.calls, shape.tops))[:_MOST_SHAPES]

    def _shape(self, group: frozenset[int]) -> Shape:
        functions, tops = self._functions, list[int]()
        below = defaultdict[int, list[int]](list)
        for call, (function, caller) in enumerate(zip(functions, self._callers, strict=False)):
            if function in group:
                is_below = caller >= 0 and functions[caller] in group
                (below[caller] if is_below else tops).append(call)
        branching = {functions[call] for call, calls in below.items() if len(calls) > 1}
        is_whole, unfinished = len(functions) < MOST_CALLS, set[int]()
        last = -1 if is_whole else len(functions) - 1
        while last >= 0:
            unfinished.add(last)
            last = self._callers[last]

        def children(call: int) -> list[int]:
            """Pass over a function that only hands a position on, as a cache's wrapper does."""
            while branching and functions[call] not in branching and call in below:
                (call,) = below[call]
            return below.get(call, [])

        def widths(calls: list[int]) -> list[int]:
            return [len(children(call)) for call in calls if call not in unfinished]

        def measured(top: int) -> tuple[int, int]:
            level, calls, height = [top], 0, -1
            while level:
                calls, height = calls + len(level), height + 1
                level = [child for call in level for child in children(call)]
            return calls, height

        while branching and len(tops) == 1 and len(children(tops[0])) == 1:
            tops = children(tops[0])
        sizes, heights = zip(*map(measured, tops), strict=True)
        second = children(tops[heights.index(max(heights))])
        third = next(filter(None, map(children, second)), [])
        first = widths(tops[:_MOST_TOPS])
        return Shape(
            sum(sizes), is_whole, list(heights[:_MOST_TOPS]), first, widths(second), widths(third)
        )
