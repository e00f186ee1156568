"""Makes a program that was written for a person at a keyboard fit to be asked for moves."""

import builtins
import io
import os
import re
import sys
import time
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NoReturn

from unbeatable.audits.bots.function import Leave

DISPLAYS = "pygame", "tkinter", "turtle", "curses", "colorama", "termcolor", "pyfiglet", "winsound"
"""These modules only show things, so a stand-in takes their place, installed or not."""

_WHICH_MARK = re.compile(r"\b(x\W{0,3}(or|/)\W{0,3}o|o\W{0,3}(or|/)\W{0,3}x)\b", re.IGNORECASE)
_EVENT_LOOPS: tuple[str, ...] = (
    "mainloop",
    "done",
    "exitonclick",
    "event.get",
    "event.wait",
    "event.poll",
    "wrapper",
)
_EVENT_LOOPS += "showinfo", "showwarning", "showerror", "askyesno", "askquestion"


class Allowance:
    """How much more one statement of a file may print and sleep before it counts as a game."""

    def __init__(self) -> None:
        self.has_answered = False
        """Whether the one question that gets an answer has had it."""
        self.lift()

    def lift(self) -> None:
        self._left = float("inf")

    def renew(self) -> None:
        self._left = 1.0

    def answer(self, prompt: object = "") -> str:
        """While a file loads, the person takes X, so that it can set the bot's mark."""
        found = _WHICH_MARK.search(str(prompt))
        if not found or self.has_answered or self._left == float("inf"):
            raise Leave("asks for input")
        self.has_answered = True
        return "X" if "X" in found[0] else "x"

    def spend(self, share: float) -> None:
        self._left -= share
        if self._left < 0:
            raise Leave("plays on and on")


allowance = Allowance()


class _Nowhere(io.TextIOWrapper):
    def write(self, text: str, /) -> int:
        allowance.spend(len(text) / 5e6)
        return len(text)


class _NoKeyboard(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, _: object, /) -> NoReturn:
        raise Leave("asks for input")


_streams: list[io.TextIOWrapper] = []
"""A bot may wrap a stream's buffer, which would be closed if the stream were collected."""


def renew_streams() -> None:
    keyboard = io.TextIOWrapper(io.BufferedReader(_NoKeyboard()), "utf-8")
    screens = [_Nowhere(open(os.devnull, "wb"), "utf-8") for _ in range(2)]  # noqa: SIM115, PTH123
    _streams.extend([keyboard, *screens])
    sys.stdin, (sys.stdout, sys.stderr) = keyboard, screens


def _sleep(seconds: object) -> None:
    allowance.spend(seconds / 60 if isinstance(seconds, int | float) else 0)


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def take_over() -> None:
    """From here on, sleeping and clearing the screen do nothing, and input leaves."""
    run = os.system
    vars(builtins).update(input=allowance.answer, exit=_exit, quit=_exit)
    vars(time).update(sleep=_sleep)
    vars(os).update(
        _exit=_exit_unless_forked(os.getpid(), os._exit),
        system=lambda line: 0 if str(line).strip().lower() in ("clear", "cls") else run(line),
    )


def _exit_unless_forked(process: int, leave: Any) -> Any:
    return lambda code: _exit(code) if os.getpid() == process else leave(code)


class StandIn(ModuleType):
    """A module, and anything in it, that lets itself be used in any way and does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}")

    def __call__(self, *_: object, **__: object) -> "StandIn":
        if self.__name__.endswith(tuple(f".{name}" for name in _EVENT_LOOPS)):
            raise Leave("opens a window")
        return self

    def __mro_entries__(self, _: object) -> tuple[type]:
        return (_Base,)

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __index__(self) -> int:
        return 1

    def __str__(self) -> str:
        return ""

    def __add__(self, other: Any) -> Any:
        return other

    def __setitem__(self, *_: object) -> None:
        pass

    __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __or__ = __ror__ = __add__
    __truediv__ = __floordiv__ = __add__
    __getitem__ = __call__


class _Base:
    """What a class inherits from in place of a window or a sprite."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn("window"), name)
