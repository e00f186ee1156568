"""Runs a bot's file, and the files beside it, past any game that they start.

Each top-level statement runs inside a guard, which leaves just that statement when it asks for
input, exits or opens a window. So the functions that come after a game loop are still defined.
"""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from math import inf
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from unbeatable.audits.bots.chance import Roll
from unbeatable.audits.bots.function import Leave
from unbeatable.audits.bots.source import Source, parsed
from unbeatable.audits.host.alarm import Alarm
from unbeatable.audits.host.habits import DISPLAYS, StandIn, allowance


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
        sys.path.append(str(path.parent))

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
        tree = parsed(Path(module.__file__))
        self._trees.append(tree)
        self._loaded.add(module.__name__)
        vars(module).update(__guard__=self._guard, __leave__=Leave)
        exec(compile(_guarded(tree), module.__file__, "exec", dont_inherit=True), vars(module))

    @contextmanager
    def _guard(self, file: str, line: int, is_loop: bool) -> Iterator[None]:
        allowance.renew()
        roll = self._roll
        draws, hidden = len(roll.draws), roll.hidden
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
            name = type(error).__name__
            self.skipped.append(f"Line {line} of {Path(file).name} was skipped after a {name}.")
        else:
            return
        finally:
            allowance.lift()
        del roll.draws[draws:]
        roll.hidden = hidden


def _guarded(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Try) and any(map(_catches_all, node.handlers)):
            let_through = ast.ExceptHandler(ast.Name("__leave__", ast.Load()), None, [ast.Raise()])
            node.handlers.insert(0, ast.fix_missing_locations(ast.copy_location(let_through, node)))
    return ast.Module([_in_a_guard(statement) for statement in tree.body], [])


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
