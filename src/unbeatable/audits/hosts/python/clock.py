"""This module notices a Python bot that lets the clock choose its move.

What the bot reads from a clock is a *reading*: a number that remembers where it came from. The
difference of two readings is a plain number, so a bot may time itself, and may stop at a deadline.
Any use that shows a reading's own digits, such as `%`, counts as hidden randomness.
"""

import ast
import datetime
import sys
import time
from collections.abc import Callable
from typing import Any

from unbeatable.audits.own_files import is_own_file

CLOCKS = [
    f"{name}{unit}"
    for name in ("time", "monotonic", "perf_counter", "process_time")
    for unit in ("", "_ns")
]
"""These are the functions of `time` that give readings."""

_FIELDS = "second", "microsecond", "tm_sec"


class Reading:
    """This is the base of a reading's two types, which are also a float and an int."""

    on_misuse: Callable[[], None] = staticmethod(lambda: None)
    """This is called whenever a reading's digits are used."""
    looks = 0
    """The bot has read a clock this often so far."""
    origin = 0
    """This numbers the look at the clock that gave the reading."""


class _Seconds(Reading, float):
    pass


class _Ticks(Reading, int):
    pass


class _Field(_Ticks):
    """This is one field of the time of day, for which even a comparison is a matter of luck."""


def reading_of(number: float, origin: int | None = None) -> Any:
    reading = _Ticks(number) if isinstance(number, int) else _Seconds(number)
    Reading.looks += origin is None
    reading.origin = Reading.looks if origin is None else origin
    return reading


def _plain(value: Any) -> Any:
    return value.real if isinstance(value, _Seconds | _Ticks) else value


def _operation(name: str, is_misuse: bool) -> Callable[..., Any]:
    def operate(reading: Reading, *others: Any) -> Any:
        is_a_difference = name == "__sub__" and isinstance(others[0], Reading)
        if is_misuse or (is_a_difference and others[0].origin == reading.origin):
            Reading.on_misuse()
        number = _plain(reading)
        if others and isinstance(others[0], float) and name != "__round__":
            number = float(number)
        result = getattr(number, name)(*map(_plain, others))
        is_kept = not (is_misuse or is_a_difference) and result is not NotImplemented
        return reading_of(result, reading.origin) if is_kept else result

    return operate


_KEEPING = "add radd sub rsub mul rmul truediv floordiv round floor ceil"
_MISUSING = "mod divmod int trunc hash str repr"
for _kind, _more in (_Seconds, ""), (_Ticks, "and xor rshift index"), (_Field, "lt le gt ge eq"):
    for _name in _KEEPING.split():
        setattr(_kind, f"__{_name}__", _operation(f"__{_name}__", is_misuse=False))
    for _name in f"{_MISUSING} {_more}".split():
        setattr(_kind, f"__{_name}__", _operation(f"__{_name}__", is_misuse=True))


def watched(clock: Callable[[], float]) -> Callable[[], float]:
    """Return a clock that gives readings to the bot's own code, and plain numbers to libraries."""

    def read() -> Any:
        return reading_of(clock()) if is_own_file(sys._getframe(1).f_code.co_filename) else clock()

    return read


def _whole(convert: Any, value: Any) -> Any:
    is_a_reading = convert is int and isinstance(value, Reading)
    return reading_of(int(_plain(value)), value.origin) if is_a_reading else convert(value)


def _member(owner: Any, name: str) -> Any:
    value = getattr(owner, name)
    if not isinstance(owner, datetime.datetime | datetime.time | time.struct_time):
        return value
    return _Field(value) if name in _FIELDS else lambda: reading_of(value())


HELPERS = {"__whole__": _whole, "__member__": _member}
"""The code that a `Watcher` has changed needs these among its globals."""


class Watcher(ast.NodeTransformer):
    """A watcher changes a bot's code so that `int` keeps a reading, and a datetime gives one."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("int"), [value], []) if not isinstance(value, ast.Starred):
                node.func, node.args = ast.Name("__whole__", ast.Load()), [node.func, value]
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr not in (*_FIELDS, "timestamp") or not isinstance(node.ctx, ast.Load):
            return node
        helper = ast.Name("__member__", ast.Load())
        return ast.copy_location(ast.Call(helper, [node.value, ast.Constant(node.attr)], []), node)

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = [self.visit(statement) for statement in node.body]  # A pattern has no calls.
        return node
