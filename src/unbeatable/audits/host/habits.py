"""Makes a program that was written for a person at a keyboard fit to be asked for moves."""

import builtins
import io
import os
import sys
import time
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NoReturn

from unbeatable.audits.bots.function import Leave

DISPLAYS = "pygame", "tkinter", "turtle", "curses", "colorama", "termcolor", "pyfiglet", "winsound"
"""These modules only show things, so a stand-in takes their place, installed or not."""

_EVENT_LOOPS = "mainloop", "done", "exitonclick", "event.get", "event.wait", "event.poll", "wrapper"


class Allowance:
    """How much more one statement of a file may print and sleep before it counts as a game."""

    def __init__(self) -> None:
        self.lift()

    def lift(self) -> None:
        self._left = float("inf")

    def renew(self) -> None:
        self._left = 1.0

    def spend(self, share: float) -> None:
        self._left -= share
        if self._left < 0:
            raise Leave("plays on and on")


allowance = Allowance()


class _Nowhere(io.TextIOWrapper):
    def write(self, text: str, /) -> int:
        allowance.spend(len(text) / 5e6)
        return len(text)


class _NoKeyboard(io.TextIOBase):
    def read(self, *_: object) -> NoReturn:
        raise Leave("asks for input")

    readline = read

    @property
    def buffer(self) -> "_NoKeyboard":
        return self


def _exit(code: object = None) -> NoReturn:
    raise SystemExit(code)


def take_over() -> None:
    """From here on, printing, sleeping and clearing the screen do nothing, and input leaves."""
    run = os.system
    sys.stdin = sys.__stdin__ = keyboard = _NoKeyboard()  # type: ignore[misc, assignment]
    sys.stdout = _Nowhere(open(os.devnull, "wb"), "utf-8")  # noqa: SIM115, PTH123
    vars(builtins).update(input=keyboard.read, exit=_exit, quit=_exit)
    vars(time).update(sleep=lambda seconds: allowance.spend(float(seconds) / 60))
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
