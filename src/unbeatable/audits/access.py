"""Works out what a command, or a user's own game, must be able to read where it lies."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from unbeatable.audits.fence import Fence, is_personal
from unbeatable.audits.parts import absolute, import_roots
from unbeatable.core.reads import reads
from unbeatable.system.sandbox.contents import is_common, is_in_a_command_folder, tool_paths

_USUAL_TOOLS = "python", "python3", "node", "java"
"""A script may start one of these, though the command does not name it."""

_BETWEEN_NAMES = re.compile(r"""[\s=:;,&|<>()"']+""")
_MODULE = re.compile(r"(?!\d)\w+(\.\w+)*")
_MODULE_FILES = ".py", ".class", "/__init__.py", "/__main__.py"


@dataclass
class Access:
    """What a sandbox needs beside its scratch folder and the system's files."""

    readable: list[Path] = field(default_factory=list)
    listable: list[Path] = field(default_factory=list)
    withheld: list[Path] = field(default_factory=list)
    """The files that the code names, but that are not its own."""

    def add_files(self, named: Path, fence: Fence, is_imported: bool = False) -> None:
        """Grant a file with its parts, or a folder with its files."""
        own, withheld = fence.files_of(named)
        self.readable += own
        self.withheld += withheld
        # Python finds a module by listing a folder, and Java finds the jars of `lib/*` so.
        modules = [each for each in own[0 if is_imported else 1 :] if each.suffix == ".py"]
        folders = {root for each in modules for root in import_roots(each)}
        folders |= {absolute(named)} if own and named.is_dir() else set()
        self.listable += (each for each in folders if not is_personal(each))
        if named.suffix.endswith(("js", "ts")):
            near = (
                folder / name
                for folder in absolute(named).parents[:2]
                for name in ("package.json", "node_modules")
            )
            self.readable += (e for e in near if not e.is_symlink() and fence.may_read(named, e))


def for_a_command(words: Sequence[str], fence: Fence) -> Access:
    """Grant the tools and the files that a command names, by a path or as a module."""
    access = Access()
    pieces = (piece for word in words for piece in (word, *_BETWEEN_NAMES.split(word)))
    names = [name for name in dict.fromkeys(pieces) if name]
    for name in *names, *_USUAL_TOOLS:
        if (tool := shutil.which(name)) and _is_installed(name, Path(tool), fence):
            access.readable += tool_paths(Path(tool))
    for name in names:
        path = Path(name.removesuffix("*") or name)
        is_meant = name in words or name.strip("./") or not os.path.isdir(path)
        if is_meant and (os.path.isfile(path) or os.path.isdir(path)) and not is_common(path):
            access.add_files(path, fence)
        for module in _modules_called(name):
            access.add_files(module, fence, is_imported=True)
    return access


def _is_installed(name: str, program: Path, fence: Fence) -> bool:
    """Say whether a program is one of the user's tools, and not a bot that was built."""
    is_on_the_path = os.sep not in name
    return is_on_the_path or (is_in_a_command_folder(program) and not fence.surrounds(program))


def _modules_called(name: str) -> Iterator[Path]:
    """Yield the files that a word stands for in `python -m bot` or `java Bot`."""
    if _MODULE.fullmatch(name):
        files = (Path(name.replace(".", os.sep) + end) for end in _MODULE_FILES)
        yield from filter(os.path.isfile, files)


def for_a_game(name: str) -> Access:
    """Grant the code of the game that was loaded by this name, and the files that it has read."""
    access, source = Access(), re.sub(r":\w+$", "", name)
    file = source if os.path.isfile(source) else getattr(sys.modules.get(source), "__file__", None)
    if file and not is_common(Path(file)):
        access.add_files(Path(os.path.realpath(file)), Fence(), is_imported=True)
        access.readable += _read_by(access.readable)
    return Access(access.readable, access.listable)


def _read_by(code: Iterable[Path]) -> list[Path]:
    readers = set(map(str, code))
    opened = (read.path for read in list(reads) if read.reader in readers)
    return [absolute(Path(path)) for path in opened if os.path.isfile(path)]
