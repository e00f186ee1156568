"""Runs a bot's file, and the files beside it, past any game that they start.

Each top-level statement runs inside a guard, which leaves just that statement when it asks for
input, exits or opens a window. So the functions that come after a game loop are still defined.
"""

import ast
import builtins
import io
import os
import re
import signal
import sys
import time
from _thread import interrupt_main
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from math import inf
from pathlib import Path
from threading import Thread
from time import perf_counter, sleep
from types import ModuleType
from typing import Any, NoReturn, cast

from unbeatable.audits.hosts.python.functions import Leave
from unbeatable.audits.hosts.python.randomness import Roll
from unbeatable.audits.hosts.python.source import Source, parse_file
from unbeatable.audits.hosts.python.stand_ins import DISPLAYS, StandIn
from unbeatable.audits.workspaces.parts import import_roots
from unbeatable.engine.blame import message_of

_FOR_SHOW = re.compile(r"(?i)\s*(clear|cls|color|title|pause|mode|tput)\b")
_WHICH_MARK = re.compile(r"\b(x\W{0,3}(or|/)\W{0,3}o|o\W{0,3}(or|/)\W{0,3}x)\b", re.IGNORECASE)
_PYTHON_2 = re.compile(r"Missing parentheses in call|name '(raw_input|xrange)' is not defined")


class TooLong(Leave):
    pass


class Alarm:
    """Interrupts a bot's code after a while."""

    def __init__(self) -> None:
        self._due = self._seconds = inf
        signal.signal(signal.SIGINT, self._ring)
        Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def after(self, seconds: float) -> Iterator[None]:
        outer, self._due = self._due, min(self._due, perf_counter() + seconds)
        self._seconds = min(seconds, 2)
        try:
            yield
        finally:
            self._due = outer

    def _ring(self, *_: object) -> None:
        if perf_counter() > self._due:
            self._due = perf_counter() + self._seconds  # It may be caught, and then rings again.
            raise TooLong("plays on and on")

    def _watch(self) -> None:
        while True:
            sleep(0.05)
            if perf_counter() > self._due:
                interrupt_main()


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
        system=lambda line: 0 if _FOR_SHOW.match(str(line)) else run(line),
    )


def _exit_unless_forked(process: int, leave: Any) -> Any:
    return lambda code: _exit(code) if os.getpid() == process else leave(code)


class BotLoader:
    """It is a finder and a loader to `importlib`, whose base classes are slow to import."""

    def __init__(self, path: Path, alarm: Alarm, loop_seconds: float) -> None:
        """A top-level `while True` is left after `loop_seconds`."""
        self.skipped: list[str] = []
        """A sentence for each statement that was left."""
        self._path = path
        self._alarm = alarm
        self._loop_seconds = loop_seconds
        self._trees: list[ast.Module] = []
        self._loaded: set[str] = set()
        self._has_stand_ins = False
        sys.meta_path.insert(0, self)
        roots = import_roots(path)  # The last is the one from which its package is imported.
        sys.path += map(str, dict.fromkeys([roots[0], roots[-1]]))

    def load(self, roll: Roll) -> tuple[ModuleType, Source]:
        """Each time, the files are run again. `roll` is told to forget a game's random choices."""
        self._roll = roll
        for name in self._loaded:
            sys.modules.pop(name, None)
        self.skipped, self._trees, allowance.has_answered = [], [], False
        os.chdir(self._path.parent)
        sys.argv = [str(self._path)]
        name = self._path.stem
        if name in sys.modules or name in sys.stdlib_module_names or not name.isidentifier():
            name = "_bot"
        module = sys.modules[name] = module_from_spec(self._spec(name, self._path))
        self.exec_module(module)
        allowance.lift()
        return module, Source(*self._trees)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """A file beside the bot comes before an installed package, but never hides Python's own."""
        if not path and name not in sys.stdlib_module_names:
            beside = PathFinder.find_spec(name, [str(self._path.parent)])
            if beside and beside.origin:
                is_file = beside.origin.endswith(".py") and not beside.submodule_search_locations
                return self._spec(name, Path(beside.origin)) if is_file else beside
        if name.partition(".")[0] in DISPLAYS:
            self._has_stand_ins = True
            return ModuleSpec(name, cast(Any, self), is_package=True)
        return None

    def _spec(self, name: str, path: Path) -> ModuleSpec:
        spec = spec_from_file_location(name, path, loader=cast(Any, self))
        assert spec
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return None if spec.origin else StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if isinstance(module, StandIn) or not module.__file__:
            return
        tree = parse_file(Path(module.__file__))
        self._trees.append(tree)
        self._loaded.add(module.__name__)
        vars(module).update(__guard__=self._guard, __leave__=Leave)
        exec(compile(_guarded(tree), module.__file__, "exec", dont_inherit=True), vars(module))

    @contextmanager
    def _guard(self, file: str, line: int, is_loop: bool) -> Iterator[None]:
        allowance.renew()
        roll = self._roll
        choices, hidden = len(roll.choices), roll.hidden
        try:
            with self._alarm.after(self._loop_seconds if is_loop else inf):
                yield
        except (Leave, SystemExit) as error:
            what = str(error) if isinstance(error, Leave) else "calls exit()"
            self.skipped.append(
                f"Line {line} of {Path(file).name} {what}, so that statement was skipped."
            )
        except (ImportError, SyntaxError, MemoryError):
            raise
        except Exception as error:
            if not (self.skipped or self._has_stand_ins or allowance.has_answered):
                raise
            # The game that was cut short would have set up what this statement needs.
            self.skipped.append(
                f"Line {line} of {Path(file).name} was skipped: it raises "
                f"{type(error).__name__} when the game is not being played."
            )
        else:
            return
        finally:
            allowance.lift()
        del roll.choices[choices:]
        roll.hidden = hidden


def message_for_a_learner(error: BaseException) -> str:
    message = message_of(error)
    if _PYTHON_2.search(message):
        message += " (this looks like Python 2; --command or --program can run that)"
    return message


def _guarded(tree: ast.Module) -> ast.Module:
    return ast.Module([_in_a_guard(statement) for statement in letting_us_leave(tree).body], [])


def letting_us_leave(tree: ast.Module) -> ast.Module:
    """Make every `except:` pass on the class named `__leave__`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Try) and any(map(_catches_all, node.handlers)):
            let_through = ast.ExceptHandler(ast.Name("__leave__", ast.Load()), None, [ast.Raise()])
            node.handlers.insert(0, ast.fix_missing_locations(ast.copy_location(let_through, node)))
    return tree


def _catches_all(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or "BaseException" in ast.unparse(handler.type)


def _in_a_guard(statement: ast.stmt) -> ast.stmt:
    match statement:
        case ast.ImportFrom(module="__future__") | ast.Expr(value=ast.Constant()):
            return statement
    is_loop = isinstance(statement, ast.While) and isinstance(statement.test, ast.Constant)
    call = ast.parse(f"__guard__(__file__, {statement.lineno}, {is_loop})", mode="eval").body
    for node in ast.walk(call):
        ast.copy_location(node, statement)
    return ast.copy_location(ast.With([ast.withitem(call)], [statement]), statement)
