"""Stand-ins take the place of the modules that only show things, whether or not those are here."""

import builtins
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from unbeatable.audits.hosts.python.guards import Leave

DISPLAYS = (
    *("pygame", "tkinter", "customtkinter", "turtle", "curses", "winsound", "playsound"),
    *(
        "colorama",
        "termcolor",
        "pyfiglet",
        "IPython",
        "ipywidgets",
        "matplotlib",
        "seaborn",
        "tqdm",
        "PIL",
    ),
)

_EVENT_LOOPS = (
    *("mainloop", "done", "exitonclick", "event.get", "event.wait", "event.poll", "wrapper"),
    *("showinfo", "showwarning", "showerror", "askyesno", "askquestion"),
)


def _unchanged(first: object = None, *_: object, **__: object) -> object:
    return first


def _show(text: object = "", *_: object, end: str = "\n", **__: object) -> None:
    vars(builtins)["print"](text, end=end)


_WORKING: dict[str, Callable[..., object]] = {
    "colored": _unchanged,
    "tqdm": _unchanged,
    "trange": range,
    "cprint": _show,
    "display.display": _show,
}
"""These functions really work, since a program's own text or data passes through them."""


class StandIn(ModuleType):
    """A stand-in is a module, or anything in one, that can be used in any way and does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        whole = f"{self.__name__}.{name}"
        return _WORKING.get(name) or _WORKING.get(whole.partition(".")[2]) or StandIn(whole)

    def __call__(self, *_: object, **__: object) -> Any:
        if self.__name__.endswith(tuple(f".{name}" for name in _EVENT_LOOPS)):
            raise Leave("opens a window")
        return (self, self) if self.__name__.endswith(".subplots") else self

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
    """A class inherits from this in place of a window or a sprite."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(StandIn("window"), name)
