"""`GameCode` finds the files that a user's game is made of.

A book digests these files, a worker is sent the code in them, a sandbox lets a bot's host read
them, and the app ships them. None of those looks for a game's files in any other way.
"""

import ast
import gc
import os
import sys
import sysconfig
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache, partial
from importlib.machinery import PathFinder
from pathlib import Path
from types import FunctionType, MappingProxyType, MethodType, ModuleType, NoneType, SimpleNamespace
from typing import Any

from unbeatable.engine.blame import is_users_module
from unbeatable.engine.game import Game
from unbeatable.games.user.loader import loaded_module
from unbeatable.games.user.reached import Reached, names_reached
from unbeatable.games.user.reads import Stamp, reads, stamp_of
from unbeatable.games.user.source import CACHED, closure_of

Globals = dict[str, Any]

_LIBRARIES = tuple(
    os.path.realpath(sysconfig.get_path(name)) + os.sep for name in ("stdlib", "platstdlib")
)
_OURS = str(Path(__file__).resolve().parents[2]) + os.sep

_COMPUTED_NAMES = {"getattr", "hasattr", "vars", "dir", "eval", "attrgetter", "__dict__"}
"""Code that uses one of these may reach a variable whose name is not written in the source."""

_CONTAINERS = (
    *(tuple, list, set, frozenset, dict, deque, MappingProxyType, SimpleNamespace),
    *(partial, MethodType, staticmethod, classmethod, property, cached_property),
)
"""An object of one of these types of Python's may hold one of the user's functions."""

_PLAIN = {int, float, bool, str, bytes, NoneType}
"""A value of one of these types holds no code."""

real_path = cache(os.path.realpath)
"""Each noted read is looked at again and again, so its path is resolved only once."""


class GameCode:
    """A game's code is the files of its classes, and the user's files that those import or read.

    Python's own modules, installed libraries and this package are no part of it. The rules may
    read more files as they run, and a new `GameCode` then has those too.
    """

    def __init__(self, game: Game[Any], name: str | None = None) -> None:
        """Find a game's files as this process has them.

        Given the `name` that the game was loaded by, find instead what another process needs to
        load it by that name. That includes the named file, and never the script that is running.
        """
        module = loaded_module(name) if name else None
        self._follows_the_script = name is None
        self._package = (module.__name__ if module else type(game).__module__).partition(".")[0]
        self.classes = [kind for kind in type(game).__mro__ if _is_the_users(kind)]
        """The user wrote these classes of the game. Its own class comes first."""
        self.homes = {
            os.path.realpath(home.get("__file__", "")): home
            for home in map(_globals_of, self.classes)
        }
        """These are the files that define the classes, each with its global variables."""
        self.is_in_files = all(map(os.path.isfile, self.homes)) and all(
            is_users_module(kind.__module__) for kind in self.classes
        )
        """This is false if a class has no source file, as in a notebook."""
        roots = dict(self.homes)
        if module and self._is_own(file := os.path.realpath(vars(module).get("__file__") or "")):
            roots[file] = vars(module)
        self.sources = {path: home for path, home in roots.items() if os.path.isfile(path)}
        """These are all the source files, each with its global variables if it has been loaded."""
        self.data: dict[str, Stamp] = {}
        """The rules have read these files, which had these stamps at the time."""
        self.reached = self._follow_imports_and_reads()
        """The game's classes lead to these names in its source files."""

    def files_opened(self) -> set[str]:
        """Return the user's files that the source files have read, for the rules or otherwise."""
        paths = {read.path for read in list(reads) if real_path(read.reader) in self.sources}
        return set(filter(self._is_own, paths))

    @cached_property
    def users_modules(self) -> set[ModuleType]:
        """Return every module of the user's that this process has loaded, for the game or not."""
        loaded = [each for each in list(sys.modules.values()) if isinstance(each, ModuleType)]
        files = {each: vars(each).get("__file__") or "" for each in loaded}
        own = {each for each, file in files.items() if file.endswith(".py") and self._is_own(file)}
        own |= {each for each, file in files.items() if file and real_path(file) in self.sources}
        # A package with no `__init__.py` has no file, and is known only by the modules in it.
        packages = (name for each in own for name in _prefixes(each.__name__))
        return {sys.modules[name] for name in packages if name in sys.modules}

    def imported_late(self) -> dict[ModuleType, set[str]]:
        """Return the user's loaded modules that the rules import inside a function.

        Each comes with the names of its variables that the rules may use.
        """
        reached, own = self.reached.all, self.users_modules
        names = {
            prefix
            for path, home in self.sources.items()
            for node in ast.walk(parsed(path))
            if isinstance(node, ast.FunctionDef) and node.name in reached
            for name in _imports_in(node, home.get("__package__") or "")
            for prefix in _prefixes(name)
        }
        modules = [sys.modules[name] for name in names if sys.modules.get(name) in own]
        if reached & _COMPUTED_NAMES:
            return {module: set(vars(module)) for module in modules}
        return {module: reached & set(vars(module)) for module in modules}

    def attributes_named(self) -> set[str] | None:
        """Return each name by which the source may take a value from a module, or None for any."""
        nodes = [node for path in self.sources for node in ast.walk(parsed(path))]
        names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        names |= {node.name for node in nodes if isinstance(node, ast.alias)}
        used = names | {node.id for node in nodes if isinstance(node, ast.Name)}
        is_known = self.is_in_files and not used & {*_COMPUTED_NAMES, "__getattr__"}
        return names if is_known else None

    def _follow_imports_and_reads(self) -> Reached:
        """Add each file that a source file uses, until no more are found.

        Return the names that the game's classes lead to in all those source files.
        """
        sources, data = self.sources, self.data
        pending = list(sources)
        while True:
            for path in pending:
                package = sources[path].get("__package__") or ""
                held = _modules_in(self._values_in(sources[path]))
                statements = [
                    each
                    for each in parsed(path).body
                    if self._follows_the_script or not _is_the_main_guard(each)
                ]
                names = {package, *_imports_in(ast.Module(statements, []), package), *held}
                for file, home in self._files_of(sorted(names - {""})):
                    if file not in sources:
                        sources[file] = home
                        pending.append(file)
            reached = names_reached(self.classes, [parsed(path) for path in sources])
            for (reader, function, line, path), stamp in list(reads.items()):
                if real_path(reader) in sources and self._is_own(path):
                    is_loading = function == "<module>" and not _is_in_main(reader, line)
                    if is_loading or function in reached.all:
                        data[path] = stamp
            # A module that is imported by a computed name shows only as a file that was read.
            modules = {real_path(path) for path in data if path.endswith(".py") and stamp_of(path)}
            if not (pending := sorted(modules - sources.keys())):
                return reached
            sources |= {path: _loaded_from(path) for path in pending}

    def _values_in(self, home: Globals) -> list[object]:
        """Return the values of a file's global variables.

        A script may have put a rule anywhere inside those values. So unless the game is to be
        loaded afresh by name, all that they hold at any depth is returned as well.
        """
        values = [value for name, value in list(home.items()) if name != "__builtins__"]
        seen: set[int] = set()
        if self._follows_the_script:
            for value in values:
                if id(value) not in seen:
                    seen.add(id(value))
                    values += [each for each in self._contents(value) if type(each) not in _PLAIN]
        return values

    def _contents(self, value: object) -> Iterable[object]:
        """Return what a container holds, or one of the user's functions, classes or objects."""
        if isinstance(value, _CONTAINERS):
            return gc.get_referents(value)
        if isinstance(value, FunctionType):
            return value.__defaults__, value.__kwdefaults__, *closure_of(value).values()
        module = sys.modules.get((value if isinstance(value, type) else type(value)).__module__)
        file = getattr(module, "__file__", None)
        if not (file and self._is_own(file)):
            return ()
        return list(vars(value).values()) if isinstance(value, type) else gc.get_referents(value)

    def _files_of(self, names: Iterable[str]) -> Iterator[tuple[str, Globals]]:
        """Yield the user's files that an import of these names would load, and run none of them.

        A module that is loaded already gives its own file. The running script is found in this way.
        """
        for name in names:
            if name.partition(".")[0] == "__main__" and not self._follows_the_script:
                continue
            folders = None
            for full in _prefixes(name):
                if module := sys.modules.get(full):
                    home = vars(module)
                    file, folders = home.get("__file__"), home.get("__path__")
                elif spec := PathFinder.find_spec(full, folders):
                    home = {"__package__": spec.parent}
                    file, folders = spec.origin, spec.submodule_search_locations
                else:
                    break
                file = os.path.realpath(file or "")
                if file.endswith(".py") and self._is_own(file):
                    yield file, home
                if folders is None:
                    break

    def _is_own(self, path: str) -> bool:
        """Say whether a file is the user's, and not Python's, ours or an installed library's."""
        real = real_path(path) if Path(path).is_absolute() else os.path.realpath(path)
        if real.startswith(_OURS):
            return False
        parts = Path(real).parts
        for folder in {"site-packages", "dist-packages"} & set(parts[:-1]):
            return parts[parts.index(folder) + 1].removesuffix(".py") == self._package
        return not real.startswith(_LIBRARIES) and not os.path.isdir(real)


def _is_the_users(kind: type) -> bool:
    """Say whether one of a game's classes is neither this package's nor a mixin of Python's own."""
    if issubclass(kind, Game):
        return not kind.__module__.startswith("unbeatable.")
    return is_users_module(kind.__module__)


def _globals_of(kind: type) -> Globals:
    """Return the variables of a class's module, even if another has since taken its name."""
    for member in vars(kind).values():
        if (
            isinstance(member, FunctionType)
            and member.__globals__.get("__name__") == kind.__module__
        ):
            return member.__globals__
    return getattr(sys.modules.get(kind.__module__), "__dict__", {})


def _prefixes(name: str) -> list[str]:
    """Return the names of the packages that a module is in, outermost first, and then its own."""
    parts = name.split(".")
    return [".".join(parts[: at + 1]) for at in range(len(parts))]


def _modules_in(values: Iterable[object]) -> Iterator[str]:
    """Yield the names of the modules among these values, and of those that define the others.

    This finds a module that was imported by a computed name, or that a script gave to the game.
    """
    for value in values:
        if isinstance(value, ModuleType):
            yield value.__name__
        elif isinstance(value, type | FunctionType | CACHED) and isinstance(value.__module__, str):
            yield value.__module__


def _loaded_from(path: str) -> Globals:
    """Return the global variables of the module that was loaded from a file, if there is one."""
    homes = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    return next((home for home in homes if real_path(home.get("__file__") or "") == path), {})


def _is_in_main(file: str, line: int) -> bool:
    """Say whether a line is under `if __name__ == "__main__"`, where a script does its own work."""
    guards = filter(_is_the_main_guard, parsed(file).body)
    return any(node.lineno <= line <= (node.end_lineno or 0) for node in guards)


def _is_the_main_guard(node: ast.stmt) -> bool:
    tests = "__name__ == '__main__'", "'__main__' == __name__"
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in tests


def _imports_in(tree: ast.AST, package: str) -> Iterator[str]:
    """Yield the full name of all that a source imports, even inside a function."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            for each in node.names:
                yield ".".join(filter(None, [base, node.module, each.name]))


def parsed(file: str | Path) -> ast.Module:
    """Return the syntax tree of a file. It has no docstrings, unless the code may read them."""
    return _tree_of(Path(file).read_bytes())


@lru_cache(64)
def _tree_of(source: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([ast.Expr(ast.Constant(source))], [])
    for node in ast.walk(tree) if b"__doc__" not in source else ():
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_a_remark(each)]
    return tree


def _is_a_remark(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
