"""Runs a Python file or a notebook as the main program, as often as is needed."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, cast

from unbeatable.audits.hosts.python.functions import Leave
from unbeatable.audits.hosts.python.loader import letting_us_leave
from unbeatable.audits.hosts.python.source import Source, parse_cells
from unbeatable.audits.hosts.python.stand_ins import DISPLAYS, StandIn
from unbeatable.audits.workspaces.parts import entries_under


@cache
def _compiled(file: str) -> list[CodeType]:
    trees = map(letting_us_leave, parse_cells(Path(file)))
    return [compile(tree, file, "exec", dont_inherit=True) for tree in trees]


class _OwnFileLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__leave__"] = Leave
        exec(_compiled(self.path)[0], vars(module))


class ProgramRunner:
    """It is also a finder and a loader to `importlib`, for the program's files and stand-ins."""

    def __init__(self, path: Path, top: Path) -> None:
        """All of the program's files are under `top`."""
        modules = (each for each in entries_under(top) if each.suffix == ".py")
        self.source = Source.joined(dict.fromkeys([path, *modules]))
        self._path, self._top = path, top
        self._windows: Mapping[str, ModuleType] = {}
        self._ours = sys.modules["__main__"]  # Its globals must outlive its place in the list.
        self._loaded: list[str] = []
        self._package: list[str] = []
        folder = path.parent
        sys.path.append(str(folder))
        while (folder / "__init__.py").exists() and folder != top:
            self._package.insert(0, folder.name)
            sys.path.append(str(folder := folder.parent))
        sys.meta_path.insert(0, self)
        sys.argv = [path.name]

    def import_libraries(self) -> None:
        """Those that are slow to import are imported once, for all games."""
        if "numpy" in self.source.imports():
            with suppress(ImportError):
                import_module("numpy.random")

    def cells(self, windows: Mapping[str, ModuleType]) -> Iterator[tuple[CodeType, dict[str, Any]]]:
        """The code of a new run, with the globals for it. A plain file is one cell."""
        for name in self._loaded:
            sys.modules.pop(name, None)
        self._windows, self._loaded = windows, []
        main = sys.modules["__main__"] = ModuleType("__main__")
        package = ".".join(self._package) or None
        vars(main).update(__file__=str(self._path), __package__=package, __leave__=Leave)
        return ((code, vars(main)) for code in _compiled(str(self._path)))

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """A file of the program's comes before an installed package, but not Python's own."""
        own = [each for each in path or sys.path if self._top in Path(each, "_").parents]
        spec = None if name in sys.stdlib_module_names else PathFinder.find_spec(name, own)
        if spec and spec.origin and spec.origin.endswith(".py"):
            spec.loader = _OwnFileLoader(name, spec.origin)
        elif name.partition(".")[0] in DISPLAYS:
            spec = ModuleSpec(name, cast(Any, self), is_package=True)
        else:
            return None
        self._loaded.append(name)
        return spec

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return self._windows.get(spec.name) or StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass
