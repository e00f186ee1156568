"""This module makes a `Call` among a Python bot's own names, and reports it as plain data."""

import re
import sys
from collections import deque
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from enum import Enum, EnumType
from importlib import import_module
from itertools import chain
from pathlib import Path
from reprlib import Repr
from time import perf_counter
from types import ModuleType
from typing import Any, SupportsIndex

from unbeatable.audits.conventions.moves import index_of_answer
from unbeatable.audits.hosts.python.clock import Reading
from unbeatable.audits.hosts.python.guards import Alarm, Leave, TooLong
from unbeatable.audits.hosts.python.obstacles import obstacle_in
from unbeatable.audits.hosts.python.randomness import Roll
from unbeatable.audits.own_files import is_own_file
from unbeatable.audits.protocol import NAMED, Call, Return
from unbeatable.engine.blame import is_users_module, message_of, traceback_of
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player

_BRIEF = Repr()
_BRIEF.maxlist = _BRIEF.maxdict = _BRIEF.maxtuple = 10
_BRIEF.maxother = _BRIEF.maxstring = 60

_PARAMETERS = "board", "me", "you", "empties", "position"
_SCALARS = {type(None), bool, int, float}

_MOST_VALUES = 1_000
"""No more than this many values of an answer or a board are sent to the auditor."""

_LONGEST_MARK = 12


class Functions:
    """These are the functions of one loaded bot."""

    def __init__(
        self,
        names: dict[str, Any],
        alarm: Alarm | None = None,
        path: Path | None = None,
        constants: Collection[object] = (),
    ) -> None:
        """A bot with no `path` is in the caller's own process, which imported it before we came."""
        self.names, self._alarm, self._path = names, alarm, path
        self._constants = constants
        self._compiled: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {}
        self._first_boards: dict[str, Any] = {}
        self._own_marks: dict[str, Any] = {}
        self._named: dict[str, Any] = {}
        homes = (getattr(each, "__globals__", {}) for each in [*names.values()] if callable(each))
        if path:  # The loader gives this name to each of the bot's modules.
            modules = (getattr(module, "__dict__", {}) for module in [*sys.modules.values()])
            homes = (each for each in modules if "__leave__" in each)
        own = {id(each): each for each in homes if is_own_file(each.get("__file__"))}
        self._homes = [names, *own.values()]
        for home in reversed(self._homes):
            for name, value in list(home.items()):
                if isinstance(value, EnumType) and is_users_module(value.__module__):
                    self._named |= {f"{name}.{each.name}": each for each in list[Enum](value)}
                elif not (
                    name.startswith("__") or callable(value) or isinstance(value, ModuleType)
                ):
                    self._named[name] = value
        self.values = {name: self._as_a_value(name, each) for name, each in self._named.items()}
        """Each global variable is here as plain data, or else as its name after `NAMED`."""

    def _as_a_value(self, name: str, value: Any) -> Any:
        if type(value) in _SCALARS or (type(value) is str and len(value) <= _LONGEST_MARK):
            return value if not isinstance(value, int) or abs(value) < 1e9 else NAMED + name
        if isinstance(value, Enum):
            name = next((n for n, v in self._named.items() if v is value and "." in n), name)
        elif _is_a_board(value):
            return self._plain(value, [_MOST_VALUES // 10])
        return NAMED + name

    def call(self, request: Call) -> Return:
        """Make a call. Whatever the bot does, only the caller's own Ctrl-C gets out of here."""
        returned, board, answer = Return(), None, None
        roll = request.script and Roll(request.script, self._constants, came_late=not self._path)
        try:
            function, home = self._function(request.expression)
            arguments = self._arguments(request, returned.written)
            board, before = arguments["board"], None
            if name := request.global_board:
                board = arguments["board"] = self._put(home, name, board)
                before = self._plain(board, [_MOST_VALUES])
            began, looks = perf_counter(), Reading.looks
            try:
                with ExitStack() as limits:
                    if request.seconds and self._alarm:
                        limits.enter_context(self._alarm.after(request.seconds))
                    if roll:
                        limits.enter_context(roll)
                    answer = function(**arguments)
            finally:
                returned.seconds = perf_counter() - began
                returned.clock_readings = Reading.looks - looks
                if name and answer is None and self._plain(board, [_MOST_VALUES]) == before:
                    board = home.get(name)  # The bot may have made a new board.
        except BaseException as error:
            if not self._path and isinstance(error, KeyboardInterrupt):
                raise
            self._note_the_end(returned, error)
        if roll:
            returned.choices, returned.has_hidden_randomness = tuple(roll.choices), roll.is_hidden
        self._note_the_answer(returned, request, answer, board)
        return returned

    def _function(self, expression: str) -> tuple[Callable[..., Any], dict[str, Any]]:
        """Compile a call.

        Its globals are those of the bot's file from which the whole call comes. It may also use the
        names in the bot's other files, and `with_board`.
        """
        if expression not in self._compiled:
            own = self.names
            words = re.findall(r"(?<![.\w])\w+", expression)
            for word in {*words} - {*own, *_PARAMETERS} if self._path else ():
                if lender := next((e for e in (*self._homes, _HELPERS) if word in e), None):
                    own[word] = lender[word]
            used = [word for word in words if word in own and word not in _PARAMETERS]
            home = getattr(own[used[0]], "__globals__", own) if used and self._path else own
            home = home if all(home.get(word) is own[word] for word in used) else own
            source = f"lambda {', '.join(_PARAMETERS)}: ({expression}\n)"
            self._compiled[expression] = eval(compile(source, "<string>", "eval"), home), home
        return self._compiled[expression]

    def _arguments(self, request: Call, written: list[Any]) -> dict[str, Any]:
        position = request.position
        if not request.arguments:
            me = Player(position.turn)
            return dict(zip(_PARAMETERS, (position, me, me.other, None, position), strict=True))
        arguments = {name: self._own(value) for name, value in request.arguments.items()}
        if request.shape == "dict":
            arguments["board"] = {int(number): cell for number, cell in arguments["board"].items()}
        elif request.shape == "array":
            arguments["board"] = import_module("numpy").array(arguments["board"])
        if request.watches:
            arguments["board"] = _watched(arguments["board"], written)
        return arguments | {"position": position}

    def _own(self, value: Any) -> Any:
        """Return a copy of plain data, with the bot's own objects in place of their names."""
        if type(value) is list:
            return [*map(self._own, value)]
        if type(value) is dict:
            return {key: self._own(each) for key, each in value.items()}
        if type(value) is str and value.startswith(NAMED):
            return self._own_marks.setdefault(value, self._named[value[1:]])
        return value

    def _put(self, home: dict[str, Any], name: str, board: Any) -> Any:
        """Put a board in a global.

        The bot's own list is refilled, as other names may refer to it.
        """
        old = self._first_boards.setdefault(name, home.get(name))
        if callable(old) or isinstance(old, ModuleType):
            return board
        if type(old) is type(board) is list:
            old[:], board = board, old
        elif type(old) is type(board) is dict:
            old.clear()
            old.update(board)
            board = old
        elif getattr(old, "ndim", 0) and isinstance(board, list):
            with suppress(TypeError, ValueError):
                old[...], board = board, old
        home[name] = board
        return board

    def _note_the_end(self, returned: Return, error: BaseException) -> None:
        returned.traceback = traceback_of(error)
        if isinstance(error, TooLong):
            returned.end, returned.error = "timeout", "it took too long"
        elif isinstance(error, Leave):
            returned.end, returned.error = "left", str(error)
        elif isinstance(error, SystemExit):
            code = _BRIEF.repr(error.code) if error.code else ""
            returned.end, returned.error = "exit", f"calls exit({code})"
        else:
            returned.end = "memory" if isinstance(error, MemoryError) else "crash"
            returned.error = message_of(error)
            returned.obstacle = obstacle_in(error, self._path) if self._path else ""

    def _note_the_answer(self, returned: Return, request: Call, answer: Any, board: Any) -> None:
        returned.refusal = "that is not a move"
        try:
            returned.shown = _BRIEF.repr(answer)
            returned.answer = self._plain(answer, [_MOST_VALUES])
            if not request.arguments:
                returned.move = None if returned.end else index_of_answer(answer, request.position)
                return
            returned.board = self._plain(board, [_MOST_VALUES])
            written = (self._plain(each, [1]) for each in returned.written[:_MOST_VALUES])
            returned.written = [*dict.fromkeys(m for m in written if isinstance(m, int | str))]
        except InputError as error:
            returned.refusal = str(error)
        except Exception:  # The answer may be an object of any kind.
            returned.written = []

    def _plain(self, value: Any, room: list[int], depth: int = 3) -> Any:
        """Return a value as JSON can hold it. `room` has the number of values that may follow."""
        room[0] -= 1
        for name, mark in self._own_marks.items():
            if value is mark or (type(value) is type(mark) and value == mark):
                return name
        if type(value) in _SCALARS:
            return value if not isinstance(value, int) or abs(value) < 1e18 else {}
        if hasattr(type(value), "tolist"):  # It is NumPy's.
            return self._plain(value.tolist(), room, depth)
        if isinstance(value, str):
            return str.__str__(value)[:_MOST_VALUES]
        if isinstance(value, SupportsIndex):
            return value.__index__()
        if depth and isinstance(value, list | tuple | deque):
            return [self._plain(each, room, depth - 1) for each in value if room[0] > 0]
        fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        items = fields.items() if depth else ()
        return {str(k)[:50]: self._plain(v, room, depth - 1) for k, v in items if room[0] > 0}


def with_board(holder: Any, board: Any) -> Any:
    """Put a board in the field that an object, or an object inside it, has for one."""
    inner = [each for each in vars(holder).values() if is_users_module(type(each).__module__)]
    fields = [(o, *field) for o in (holder, *inner) for field in getattr(o, "__dict__", {}).items()]
    alike = (field for field in fields if _size(board) and _size(field[2]) == _size(board))
    named = (field for field in fields if field[1].lower() in ("board", "grid", "cells"))
    if not (found := next(chain(alike, named), None)):
        raise TypeError(f"a {type(holder).__name__} has no field for such a board")
    setattr(found[0], found[1], board)
    return holder


_HELPERS = {"with_board": with_board}


def _size(board: Any) -> tuple[int, ...]:
    """Return the length of a list or an array, and then that of its rows, if it has rows."""
    is_a_list = isinstance(board, list | tuple) or bool(getattr(board, "ndim", 0))
    return (len(board), *_size(board[0])[:1]) if is_a_list and len(board) else ()


def _is_a_board(value: object) -> bool:
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        is_small = 0 < len(value) <= 400
        return is_small and all(isinstance(item, str | int | list | Enum | None) for item in items)
    return type(value).__name__ == "ndarray" and 1 < getattr(value, "size", 0) <= 400


def _watched(board: Any, written: list[object]) -> Any:
    """Return the board in a form that records what is written into it and into its copies."""

    class WatchedList(list[Any]):
        def __setitem__(self, key: SupportsIndex | slice, value: Any) -> None:
            written.append(value)
            super().__setitem__(key, value)

        def __getitem__(self, key: Any) -> Any:
            item = super().__getitem__(key)
            return WatchedList(item) if isinstance(key, slice) else item

        def copy(self) -> "WatchedList":
            return WatchedList(self)

    class WatchedDict(dict[Any, Any]):
        def __setitem__(self, key: Any, value: Any) -> None:
            if key in self:
                written.append(value)
            super().__setitem__(key, value)

        def copy(self) -> "WatchedDict":
            return WatchedDict(self)

    if isinstance(board, list):
        return WatchedList(WatchedList(row) if isinstance(row, list) else row for row in board)
    return WatchedDict(board) if isinstance(board, dict) else board
