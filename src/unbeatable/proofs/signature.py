"""Digests all that a user's game depends on, so that no book is used under other rules.

That is the parsed source of the game's files and of the user's files that they import, the other
files that they read, and the settings that they name.
"""

import ast
import os
import sys
import sysconfig
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import file_digest, sha256
from importlib.machinery import PathFinder
from pathlib import Path
from time import time_ns
from types import FunctionType, ModuleType
from typing import Any

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.games.user.reads import STAMP, Stamp, reads, stamp_of, watch_reads
from unbeatable.games.user.source import CACHED
from unbeatable.proofs.settings import names_reached, settings_of

_OWN_FILE = "(the game's file)"
_FROM_HERE = "./"
"""What begins the name of a file that was opened from the working folder."""
_LIBRARIES = tuple(
    os.path.realpath(sysconfig.get_path(name)) + os.sep for name in ("stdlib", "platstdlib")
)
_OURS = str(Path(__file__).resolve().parents[1]) + os.sep


class Rules:
    """The parts of one game's rules, each with a name that is the same in any folder."""

    def __init__(self, game: Game[Any], book: str) -> None:
        kinds = [
            kind for kind in type(game).__mro__ if kind not in Game.__mro__ and not _is_ours(kind)
        ]
        homes = [_globals_of(kind) for kind in kinds]
        self.are_known = all(os.path.isfile(home.get("__file__", "")) for home in homes)
        """Whether the game's classes are in files. Those of a notebook or a prompt are not."""
        self._book, self._kinds = os.path.realpath(book), kinds
        self._homes = {os.path.realpath(home.get("__file__", "")): home for home in homes}
        self._file = next(iter(self._homes))
        self._folder = Path(self._file).parent
        self._package = type(game).__module__.partition(".")[0]

    def parts(self) -> dict[str, str]:
        """Digest each part that is known now. Raise if one is not what this process has loaded."""
        sources, data = self._files()
        for path, home in sources.items():
            if _has_changed(path, home):
                raise _stale(path)
        for path, stamp in data.items():
            if stamp_of(path) != stamp:
                raise _stale(path)
        reached = names_reached(self._kinds, _trees_of(sources))
        settings = settings_of(self._kinds, self._always_loaded(sources), reached)
        folder = repr(str(self._folder))[1:-1]
        return {name: self.digest(name) for name in map(self._name_of, [*sources, *data])} | {
            f"(the value of {name})": _digest_of(text.replace(folder, ""))
            for name, text in settings.items()
        }

    def files_read(self) -> set[str]:
        """Name the files that the rules have read so far. They may read more as they run."""
        return set(map(self._name_of, self._files()[1]))

    def digest(self, name: str) -> str:
        """Digest the file with this name. Comments and layout don't count in a Python file."""
        path = Path(name) if name.startswith(_FROM_HERE) else self._folder / name
        path = Path(self._file) if name == _OWN_FILE else path
        if not os.path.isfile(path):
            return "absent"
        if path.suffix == ".py" or name == _OWN_FILE:
            return _digest_of(ast.dump(_parsed(path.read_bytes())))
        with path.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()

    def _name_of(self, path: str) -> str:
        if not Path(path).is_absolute():
            return _FROM_HERE + Path(path).as_posix()
        real = Path(os.path.realpath(path))
        if str(real) == self._file:
            return _OWN_FILE
        is_on_the_drive = real.drive == self._folder.drive
        return Path(os.path.relpath(real, self._folder) if is_on_the_drive else real).as_posix()

    def _files(self) -> tuple[dict[str, dict[str, Any]], dict[str, Stamp]]:
        """Return the source files with their variables, and the files read with their stamps."""
        sources, data = dict(self._homes), dict[str, Stamp]()
        pending = list(sources)
        while pending:
            for path in pending:
                tree = _parsed(Path(path).read_bytes())
                for file, home in self._imported(tree, sources[path].get("__package__") or ""):
                    pending += [] if file in sources else [file]
                    sources.setdefault(file, home)
            reached = names_reached(self._kinds, _trees_of(sources))
            for (reader, function, line, path), stamp in list(reads.items()):
                if _real(reader) in sources and self._is_own(path):
                    is_loading = function == "<module>" and not _is_in_main(reader, line)
                    data |= {path: stamp} if is_loading or function in reached.all else {}
            # A module that is imported by a computed name shows only as a file that was read.
            modules = {_real(path) for path in data if path.endswith(".py") and stamp_of(path)}
            pending = sorted(modules - sources.keys())
            sources |= {path: _loaded_from(path) for path in pending}
        return sources, data

    def _always_loaded(self, sources: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
        """Return the variables of the source files, less those that only a function imports."""
        homes = list(self._homes.values())
        for value in (value for home in homes for value in list(home.values())):
            is_code = isinstance(value, type | FunctionType | CACHED)
            module = sys.modules.get(value.__module__) if is_code else value
            if (
                isinstance(module, ModuleType)
                and _real(vars(module).get("__file__") or "") in sources
            ):
                homes += [vars(module)] if all(vars(module) is not each for each in homes) else []
        return homes

    def _imported(self, tree: ast.Module, package: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the user's files that a source may import, in a function too, and run none."""
        for name in _imports_in(tree, package):
            folders, parts = None, name.split(".")
            for full in (".".join(parts[: at + 1]) for at in range(len(parts))):
                module = sys.modules.get(full)
                spec = getattr(module, "__spec__", None) or PathFinder.find_spec(full, folders)
                if not spec:
                    break
                file = os.path.realpath(spec.origin or "")
                if file.endswith(".py") and self._is_own(file):
                    yield file, vars(module) if module else {"__package__": spec.parent}
                if (folders := spec.submodule_search_locations) is None:
                    break

    def _is_own(self, path: str) -> bool:
        """Say whether a file is the user's, and is neither an installed library's nor the book."""
        real = _real(path) if Path(path).is_absolute() else os.path.realpath(path)
        if real == self._book or real.startswith(_OURS):
            return False
        parts = Path(real).parts
        for folder in {"site-packages", "dist-packages"} & set(parts[:-1]):
            return parts[parts.index(folder) + 1].removesuffix(".py") == self._package
        return not real.startswith(_LIBRARIES) and not os.path.isdir(real)


_real = lru_cache(4096)(os.path.realpath)


def _is_ours(kind: type) -> bool:
    return kind.__module__.startswith("unbeatable.")


def _globals_of(kind: type) -> dict[str, Any]:
    """Return the variables of a class's module, even if another has since taken its name."""
    for member in vars(kind).values():
        if (
            isinstance(member, FunctionType)
            and member.__globals__.get("__name__") == kind.__module__
        ):
            return member.__globals__
    return getattr(sys.modules.get(kind.__module__), "__dict__", {})


def _loaded_from(path: str) -> dict[str, Any]:
    homes = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    return next((home for home in homes if _real(home.get("__file__") or "") == path), {})


def _has_changed(path: str, home: dict[str, Any]) -> bool:
    """Say whether a source file has been saved again since its code was loaded."""
    stamp = stamp_of(path)
    if STAMP in home:
        return bool(home[STAMP] != stamp)
    stamps = [then for read, then in list(reads.items()) if _real(read.path) == path]
    if stamps or "__file__" not in home:
        return bool(stamps) and stamp not in stamps
    return stamp is None or time_ns() > stamp[0] > watch_reads()


def _stale(path: str) -> InputError:
    return InputError(
        f"{path} has changed since the game was loaded, so a book can't tell which rules these "
        "are; start the program again"
    )


def _is_in_main(file: str, line: int) -> bool:
    """Say whether a line is under `if __name__ == "__main__"`, where a script does its own work."""
    return any(
        node.lineno <= line <= (node.end_lineno or 0) and "__name__" in ast.unparse(node.test)
        for node in _parsed(Path(file).read_bytes()).body
        if isinstance(node, ast.If)
    )


def _imports_in(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            for each in node.names:
                yield ".".join(filter(None, [base, node.module, each.name]))


def _trees_of(files: Iterable[str]) -> list[ast.Module]:
    return [_parsed(Path(file).read_bytes()) for file in files]


@lru_cache(64)
def _parsed(source: bytes) -> ast.Module:
    """Parse a file, and drop its docstrings unless it may read them."""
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


def _digest_of(text: str) -> str:
    return sha256(text.encode(errors="backslashreplace")).hexdigest()
