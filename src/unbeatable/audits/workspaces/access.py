"""This module works out which files and tools a command needs, and which a user's game needs."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from unbeatable.audits.workspaces.fence import Fence, Files, is_personal
from unbeatable.audits.workspaces.parts import absolute, import_roots
from unbeatable.engine.game import Game
from unbeatable.games.user.code import GameCode
from unbeatable.system.sandbox.contents import is_common, is_in_a_command_folder, tool_paths

FILE = "{}"
"""In a command, this stands for each file in turn."""

_USUAL_TOOLS = "python", "python3", "node", "java"
"""A script may start one of these, though the command does not name it."""

_ENVIRONMENT_SIGNS = "pyvenv.cfg", "conda-meta"
"""A folder that holds one of these is an environment of Python's, and not a user's project."""

_PACKAGE_DEPTH = 6
"""Packages are sought in this many folders, from that of a script upwards."""

_BETWEEN_NAMES = re.compile(r"""[\s=:;,&|<>()"']+""")
_MODULE = re.compile(r"(?!\d)\w+(\.\w+)*")
_MODULE_FILES = ".py", ".class", "/__init__.py", "/__main__.py"


class Command(NamedTuple):
    """This is a command that the user gave, with the submission that it is to run, if any."""

    template: Sequence[str]
    file: str = ""

    @property
    def words(self) -> list[str]:
        return list(map(self.filled_in, self.template))

    def filled_in(self, word: str) -> str:
        file = self.file
        if file.startswith("-") or (FILE in self.template[0] and os.sep not in file):
            file = f"{os.curdir}{os.sep}{file}"
        return word.replace(FILE, file)


@dataclass
class Access:
    """This lists what a bot may read outside its scratch folder, besides the system's files."""

    readable: list[Path] = field(default_factory=list)
    listable: list[Path] = field(default_factory=list)


@dataclass
class Needs:
    """These are the files and the tools that a command needs in its sandbox."""

    files: Files = field(default_factory=Files)
    tools: list[Path] = field(default_factory=list)
    """These are the installed programs and libraries, which the command reads in place."""
    absolute_names: list[str] = field(default_factory=list)
    """These are the absolute paths by which the command names some of the bot's files."""


def for_a_command(command: Command, fence: Fence) -> Needs:
    """Return the files and the tools that a command names.

    Only the user's own words are searched for names, and never the name of a student's file.
    """
    needs, template = Needs(), command.template
    for tool in filter(None, map(_tool_called, _USUAL_TOOLS)):
        needs.tools += tool_paths(tool)
    pieces = (piece for word in template for piece in (word, *_BETWEEN_NAMES.split(word)) if piece)
    for piece in dict.fromkeys(pieces):
        if installed := _tool_called(piece):
            needs.tools += tool_paths(installed)
            if os.sep in piece:
                continue
        path = Path(command.filled_in(piece.removesuffix("*") or piece))
        is_punctuation = not piece.strip("./") and piece not in template
        named = [] if is_punctuation or not os.path.exists(path) or is_common(path) else [path]
        for each in *named, *_modules_called(piece):
            needs.files.add(fence.files_of(each))
            needs.tools += packages_near(each, fence)
            needs.absolute_names += [str(each)] if each.is_absolute() and each.name else []
    return needs


def _tool_called(name: str) -> Path | None:
    """Return the installed program that a word names. A bot that was built is not one."""
    if FILE in name or not (found := shutil.which(name)):
        return None
    path = absolute(Path(found))
    if os.sep not in name:
        return Path(found)
    # A project's own bin folder holds the bot, unless the project is an environment of Python's.
    is_an_environment = any((path.parent.parent / sign).exists() for sign in _ENVIRONMENT_SIGNS)
    is_installed = is_an_environment or str(path.parent) in os.get_exec_path()
    is_the_projects = path.is_relative_to(Path.cwd()) and not (is_installed or is_common(path))
    return Path(found) if is_in_a_command_folder(path) and not is_the_projects else None


def _modules_called(name: str) -> Iterator[Path]:
    """Yield the files that a word stands for in `python -m bot` or `java Bot`."""
    if _MODULE.fullmatch(name):
        files = (Path(name.replace(".", os.sep) + end) for end in _MODULE_FILES)
        yield from filter(os.path.isfile, files)


def packages_near(script: Path, fence: Fence) -> list[Path]:
    """Return what Node reads beside a script or above it, as far as the script's fence goes."""
    is_script = script.suffix.endswith(("js", "ts"))
    folders = absolute(script).parents[:_PACKAGE_DEPTH] if is_script else ()
    near = (folder / name for folder in folders for name in ("package.json", "node_modules"))
    # A folder is granted whole, so a link could open up the class that it lies in.
    found = (each for each in near if each.exists() and not each.is_symlink())
    return [each for each in found if fence.may_read(script, each)]


def for_a_game(name: str, start: Game[Any]) -> Access:
    """Return access to the files that a user's game was seen to import or read.

    `name` is the name by which the game was loaded. A hidden file is left out, and so is one in a
    hidden folder that the game's code is not in, since either may hold a secret.
    """
    found = GameCode(start, name)
    loaded = [Path(file) for file, home in found.sources.items() if "__name__" in home]
    code = [file for file in loaded if not is_common(file)]
    data = [absolute(Path(path)) for path in sorted(found.files_opened()) if os.path.isfile(path)]
    above_the_code = {folder for each in code for folder in each.parents}
    data = [
        each
        for each in data
        if not any(p.name.startswith(".") for p in {each, *each.parents} - above_the_code)
    ]
    folders = {root for each in code for root in import_roots(each)}
    return Access([*code, *data], [each for each in folders if not is_personal(each)])
