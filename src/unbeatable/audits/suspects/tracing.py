"""This module records the calls that a tic-tac-toe bot makes for one move, with their boards."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from inspect import CO_GENERATOR
from types import CodeType, FrameType
from typing import Any

from unbeatable.audits.loose_boards import GRID, STRANGE
from unbeatable.audits.own_files import is_own_file
from unbeatable.audits.suspects.boards import Route, cells_of, find_boards, is_plain
from unbeatable.audits.suspects.recursion import MOST_CALLS, cached_functions
from unbeatable.games.grid import EMPTY


@dataclass(slots=True, eq=False)
class TracedCall:
    """This records one call of a function of the bot's. Each board is a text, in our marks."""

    code: CodeType
    caller: "TracedCall | None"
    arguments: tuple[Any, ...]
    """An argument that is neither a plain value nor a pair is recorded as None."""
    holder: Any
    """This is the bot's own object that holds the board."""
    board: str | None
    calls: list["TracedCall"] = field(default_factory=list)
    result: Any = None
    """This is a copy of the return value, in which a list is a tuple and an object is a dict."""
    new_board: str | None = None
    """If the call returned a board other than the `holder`, this is that board."""
    board_after: str | None = None
    """This is what the `holder` showed when the call returned."""
    line: int = 0
    """The call returned from this line. It is 0 until the call returns."""

    def family(self) -> Iterator["TracedCall"]:
        """Yield this call and all the calls under it, in the order in which they began."""
        waiting = [self]
        while waiting:
            yield (call := waiting.pop())
            waiting += reversed(call.calls)


class CallTrace:
    """A trace records the calls of the bot's own functions between `start` and `stop`."""

    def __init__(self, cells: str) -> None:
        """Prepare to trace the bot's move in the position that has these cells."""
        self.cells = cells
        self.mover = "X" if cells.count(EMPTY) % 2 else "O"
        self.calls: list[TracedCall] = []
        """These are the outermost calls."""
        self.count = 0
        self.orders: list[Sequence[int]] = []
        """For each way in which the bot's board may be turned, this has our cells' indexes."""
        self._marks: dict[Any, str] = {}
        self._texts: dict[Any, str] = {}
        self._routes: dict[CodeType, Route] = {}
        self._is_own: dict[CodeType, bool] = {}
        self._current: TracedCall | None = None

    def start(self) -> None:
        """Start to record. The bot's `lru_cache`s would hide calls, so remove them until `stop`."""
        self._cached = [*cached_functions()]
        for names, name, cached in self._cached:
            names[name] = cached.__wrapped__
        self._outer = sys.gettrace()
        sys.settrace(self._enter)

    def stop(self) -> None:
        sys.settrace(self._outer)
        for names, name, cached in self._cached:
            names[name] = cached

    def mark_of(self, value: object) -> str | None:
        """Return our mark for a mark of the bot's, `EMPTY` for a blank, or else None."""
        is_like_one = is_plain(value) and not isinstance(value, bool)
        return self._marks.get(value) if is_like_one else None

    def _enter(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if (is_own := self._is_own.get(code)) is None:
            is_named = code.co_name.isidentifier() and not code.co_name.startswith("__")
            is_own = self._is_own[code] = is_named and is_own_file(code.co_filename)
        if not is_own:
            return None
        if (count := self.count + 1) > MOST_CALLS:
            self.stop()
        self.count, caller, names = count, self._current, frame.f_locals
        holder = None if code.co_flags & CO_GENERATOR else self._holder(frame, names)
        arguments = tuple(
            _argument(names.get(name)) for name in code.co_varnames[: code.co_argcount]
        )
        self._current = TracedCall(code, caller, arguments, holder, self._text(holder))
        (caller.calls if caller else self.calls).append(self._current)
        frame.f_trace_lines = False
        return self._leave

    def _leave(self, frame: FrameType, event: str, result: object) -> Any:
        if event == "return" and (call := self._current):
            self._current, call.line = call.caller, frame.f_lineno
            call.board_after = self._text(call.holder)
            call.result = result if is_plain(result) else _copy(result)
            if not is_plain(result) or type(result) is str:
                inside = getattr(result, "__dict__", {}).values()
                boards = (self._text(each) for each in (result, *inside) if each is not call.holder)
                call.new_board = next((b for b in boards if b and STRANGE not in b), None)
        return self._leave

    def _holder(self, frame: FrameType, names: dict[str, Any]) -> Any:
        """Return the board among a call's arguments or its globals, or else its caller's board."""
        code = frame.f_code
        if (route := self._routes.get(code)) is None:
            used = {
                name: frame.f_globals[name] for name in code.co_names if name in frame.f_globals
            }
            boards = (each for scope in (names, used) for each in find_boards(scope))
            route = next((route for route, board in boards if self._is_the_game(board)), ())
            if self.orders:
                self._routes[code] = route
        with suppress(LookupError, AttributeError):
            first = names[route[0]] if route[0] in names else frame.f_globals[route[0]]
            return reduce(getattr, route[1:], first)
        return self._current.holder if self._current else None

    def _is_the_game(self, board: Any) -> bool:
        """Say whether a board has some of the game's marks, and nothing else but blanks.

        The bot's marks are learnt from the first board that matches the position.
        """
        if not self.orders:
            own = cells_of(board) or ()
            for order in GRID.symmetries:
                pairs = {(own[at], mark) for at, mark in zip(order, self.cells, strict=True)}
                marks = [mark for _, mark in pairs if mark != EMPTY]
                if len(dict(pairs)) == len(pairs) and len({*marks}) == len(marks):
                    blanks = len(pairs) - len(marks)
                    if blanks in (1, self.cells.count(EMPTY)):
                        self._marks = self._marks or dict(pairs)
                        self.orders += [order] if dict(pairs) == self._marks else []
        text = self._text(board)
        return bool(text and STRANGE not in text and text != EMPTY * 9)

    def _text(self, board: Any) -> str | None:
        if board is None or not self.orders or not (own := cells_of(board)):
            return None
        if (text := self._texts.get(own)) is None:
            unknown = [value for value in own if value not in self._marks]
            if len(unknown) == 1 and self.mover not in self._marks.values():
                self._marks[unknown[0]] = self.mover
            text = self._texts[own] = "".join(
                self._marks.get(own[at], STRANGE) for at in self.orders[0]
            )
        return text


def _argument(value: Any) -> Any:
    if is_plain(value):
        return value
    return tuple(value) if type(value) in (tuple, list) and len(value) == 2 else None


def _copy(value: Any, depth: int = 2) -> Any:
    if is_plain(value):
        return value
    if type(value).__module__ == "numpy":
        value = value.tolist()
        return _copy(value, depth)
    if depth and isinstance(value, list | tuple | set | frozenset) and len(value) <= 10:
        return tuple([_copy(each, depth - 1) for each in value])
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", None)
    if depth and fields and len(fields) <= 10:
        return {name: _copy(each, depth - 1) for name, each in fields.items()}
    return ...
