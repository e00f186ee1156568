"""This is the one loader of a Python bot's files. It runs them as a program, or as a module."""

import ast
import builtins
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, cast

from unbeatable.audits.hosts.python import clock
from unbeatable.audits.hosts.python.guards import Guard, Leave
from unbeatable.audits.hosts.python.randomness import watch_numpy
from unbeatable.audits.hosts.python.source import Source, parse_cells
from unbeatable.audits.hosts.python.stand_ins import DISPLAYS, StandIn
from unbeatable.audits.own_files import is_own_file
from unbeatable.audits.workspaces.parts import import_roots


class Arguments(list[str]):
    """This is `sys.argv`, in a form that notices a look at anything but the program's name."""

    was_read = False

    def __getitem__(self, index: Any) -> Any:
        self.was_read |= index != 0
        return super().__getitem__(index)

    def __len__(self) -> int:
        self.was_read = True
        return super().__len__()

    def __iter__(self) -> Iterator[str]:
        self.was_read = True
        return super().__iter__()


class Loader:
    """A loader runs a bot's files afresh, as often as is needed.

    It is also a finder and a loader to `importlib`, whose base classes are slow to import. A file
    of the bot's comes before an installed package, but never hides a module of Python's own.
    """

    def __init__(self, path: Path, shortcut: Callable[[Any], Any] | None = None) -> None:
        """If there is a `shortcut`, it decorates each of the bot's recursive functions."""
        self.source, self._path, self._shortcut = Source.whole(path), path, shortcut
        self.arguments = Arguments()
        self.on_catch: Callable[[], None] = lambda: None
        """This is called as the bot enters a handler that takes errors of every kind."""
        self._guard: Callable[[str, int, str], AbstractContextManager[None]] | None = None
        self._windows: Mapping[str, ModuleType] = {}
        self._loaded: list[str] = []
        self._has_stand_ins = False
        self._ours = sys.modules["__main__"]  # Its globals must outlive its place in the list.
        roots = import_roots(path)
        self._top, self._libraries = roots[-1], {*sys.path}
        self._package = ".".join(each.name for each in roots[-2::-1]) or None
        sys.path += map(str, roots)
        sys.meta_path.insert(0, self)
        sys.dont_write_bytecode = True
        if "numpy" in self.source.imports():  # It is slow to import, so that is done just once.
            with suppress(ImportError):
                watch_numpy(import_module("numpy.random"))

    def is_forgiving(self) -> bool:
        """Say whether the bot's errors may come from a stand-in, or from its lack of arguments."""
        return self._has_stand_ins or self.arguments.was_read

    def run_as_a_module(self, guard: Guard) -> dict[str, Any]:
        """Run the file with each top-level statement in a guard, and return its globals."""
        name = self._path.stem
        is_taken = name in sys.modules and name not in self._loaded
        if is_taken or name in sys.stdlib_module_names or not name.isidentifier():
            name = "_bot"
        self._guard = guard
        for code, names in self._cells(name):
            exec(code, names)
        return vars(sys.modules[name])

    def cells_of_the_program(
        self, windows: Mapping[str, ModuleType]
    ) -> Iterator[tuple[CodeType, dict[str, Any]]]:
        """Yield the code of a new run as `__main__`, with its globals. A plain file is one cell."""
        self._windows = windows
        return self._cells("__main__")

    def _cells(self, name: str) -> Iterator[tuple[CodeType, dict[str, Any]]]:
        for each in self._loaded:
            sys.modules.pop(each, None)
        self._loaded = [name]
        os.chdir(self._path.parent)
        sys.argv = self.arguments = Arguments([self._path.name])
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=str(self._path), __package__=self._package)
        if self._path.suffix.lower() == ".ipynb" or "get_ipython" in self.source.unbound_names:
            vars(builtins).update(display=print, get_ipython=StandIn("IPython"))
        return ((code, vars(module)) for code in self._code_of(module))

    def _code_of(self, module: ModuleType) -> list[CodeType]:
        names = {"__leave__": Leave, "__guard__": self._guard, "__shortcut__": self._shortcut}
        vars(module).update(names, __catch__=self.on_catch, **clock.HELPERS)
        return _compiled(module.__file__ or "", bool(self._guard), bool(self._shortcut))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        own = [each for each in path or sys.path if self._is_own(each, is_in_a_package=bool(path))]
        spec = None if name in sys.stdlib_module_names else PathFinder.find_spec(name, own)
        if spec and spec.origin and spec.origin.endswith(".py"):
            spec.loader = cast(Any, self)
        elif name.partition(".")[0] in DISPLAYS:
            spec, self._has_stand_ins = ModuleSpec(name, cast(Any, self), is_package=True), True
        else:
            return None
        self._loaded.append(name)
        return spec

    def _is_own(self, folder: str, is_in_a_package: bool) -> bool:
        """Say whether a folder on an import path has the bot's own files, and no library's."""
        if not is_own_file(os.path.join(folder, "_")):  # noqa: PTH118
            return False
        is_added = not is_in_a_package and folder not in self._libraries
        return is_added or Path(folder).absolute().is_relative_to(self._top)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return None if spec.origin else self._windows.get(spec.name) or StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if not isinstance(module, StandIn):
            exec(self._code_of(module)[0], vars(module))


@cache
def _compiled(file: str, is_guarded: bool, has_shortcuts: bool) -> list[CodeType]:
    """Return the code of a file's cells, changed so that the host can leave it and watch it."""
    trees = parse_cells(Path(file))
    source = Source(*trees)
    recursive = source.recursive_functions() if has_shortcuts else set()
    for node in source.nodes:
        if isinstance(node, ast.ExceptHandler) and _catches_any_error(node):
            call = ast.Call(ast.Name("__catch__", ast.Load()), [], [])
            node.body.insert(0, ast.copy_location(ast.Expr(call), node))
        elif isinstance(node, ast.Try) and any(map(_catches_all, node.handlers)):
            let_through = ast.ExceptHandler(ast.Name("__leave__", ast.Load()), None, [ast.Raise()])
            node.handlers.insert(0, ast.copy_location(let_through, node))
        elif isinstance(node, ast.FunctionDef) and node.name in recursive:
            node.decorator_list.append(
                ast.copy_location(ast.Name("__shortcut__", ast.Load()), node)
            )
    if source.imports() & {"time", "datetime"}:
        trees = [clock.Watcher().visit(tree) for tree in trees]
    if is_guarded:
        trees = [ast.Module([*map(_in_a_guard, tree.body)], []) for tree in trees]
    return [compile(ast.fix_missing_locations(t), file, "exec", dont_inherit=True) for t in trees]


def _catches_all(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or "BaseException" in ast.unparse(handler.type)


def _catches_any_error(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or ast.unparse(handler.type) in ("Exception", "BaseException")


def _in_a_guard(statement: ast.stmt) -> ast.stmt:
    match statement:
        case ast.ImportFrom(module="__future__") | ast.Expr(value=ast.Constant()):
            return statement
    loop = ""
    if isinstance(statement, ast.While):
        loop = "endless" if isinstance(statement.test, ast.Constant) else "while"
    call = ast.parse(f"__guard__(__file__, {statement.lineno}, {loop!r})", mode="eval").body
    for node in ast.walk(call):
        ast.copy_location(node, statement)
    return ast.copy_location(ast.With([ast.withitem(call)], [statement]), statement)
