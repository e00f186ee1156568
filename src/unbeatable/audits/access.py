"""Works out which files and tools a command needs, and which a user's own game needs."""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from unbeatable.audits.fence import Fence, Files, is_personal, real
from unbeatable.audits.parts import absolute, import_roots
from unbeatable.core.reads import reads
from unbeatable.system.sandbox.contents import is_common, is_in_a_command_folder, tool_paths

FILE = "{}"
"""In a command, this stands for each file in turn."""

_USUAL_TOOLS = "python", "python3", "node", "java"
"""A script may start one of these, though the command does not name it."""

_BETWEEN_NAMES = re.compile(r"""[\s=:;,&|<>()"']+""")
_MODULE = re.compile(r"(?!\d)\w+(\.\w+)*")
_MODULE_FILES = ".py", ".class", "/__init__.py", "/__main__.py"


class Command(NamedTuple):
    """A command that the user gave, with the submission that it is to run, if there is one."""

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
    """What a sandbox may read outside its scratch folder, beside the system's files."""

    readable: list[Path] = field(default_factory=list)
    listable: list[Path] = field(default_factory=list)


def for_a_command(command: Command, fence: Fence) -> tuple[Files, Access]:
    """Return the bot's files that a command names, and its access to them and to its tools.

    Only the user's own words are searched for names, and never the name of a student's file.
    """
    files, access, template = Files(), Access(), command.template
    for tool in filter(None, map(_tool_called, _USUAL_TOOLS)):
        access.readable += tool_paths(tool)
    pieces = (piece for word in template for piece in (word, *_BETWEEN_NAMES.split(word)) if piece)
    for name in dict.fromkeys(pieces):
        if installed := _tool_called(name):
            access.readable += tool_paths(installed)
            if os.sep in name:
                continue
        path = Path(command.filled_in(name.removesuffix("*") or name))
        is_punctuation = not name.strip("./") and name not in template
        named = [] if is_punctuation or not os.path.exists(path) or is_common(path) else [path]
        for each in *named, *_modules_called(name):
            files.add(found := fence.files_of(each))
            access.readable += *found.own, *_packages_near(each, fence)
            if each.is_absolute():  # The command will read these where they lie, not in the copy.
                access.listable += _import_folders(found.own[1:])
                access.listable += [each] if each.is_dir() and found.own else []
    access.listable = [each for each in access.listable if not is_personal(each)]
    return files, access


def _tool_called(name: str) -> Path | None:
    """Return the installed program that a word names. A bot that was built is not one."""
    if FILE in name or not (found := shutil.which(name)):
        return None
    return Path(found) if os.sep not in name or is_in_a_command_folder(Path(found)) else None


def _modules_called(name: str) -> Iterator[Path]:
    """Yield the files that a word stands for in `python -m bot` or `java Bot`."""
    if _MODULE.fullmatch(name):
        files = (Path(name.replace(".", os.sep) + end) for end in _MODULE_FILES)
        yield from filter(os.path.isfile, files)


def _packages_near(script: Path, fence: Fence) -> list[Path]:
    """Return what Node reads beside a script, or one folder above it."""
    folders = absolute(script).parents[:2] if script.suffix.endswith(("js", "ts")) else ()
    near = (folder / name for folder in folders for name in ("package.json", "node_modules"))
    return [each for each in near if each.exists() and fence.may_read(script, each)]


def _import_folders(files: Iterable[Path]) -> list[Path]:
    """Return the folders that Python lists in order to import these files."""
    return list({root for each in files if each.suffix == ".py" for root in import_roots(each)})


def for_a_game(name: str) -> Access:
    """Grant the code of the game that was loaded by this name, and the files that it has read."""
    source = re.sub(r":\w+$", "", name)
    file = source if os.path.isfile(source) else getattr(sys.modules.get(source), "__file__", None)
    if not file or is_common(Path(file)):
        return Access()
    code = Fence().files_of(real(file)).own
    opened = (read.path for read in list(reads) if Path(read.reader) in code)
    data = [absolute(Path(path)) for path in opened if os.path.isfile(path)]
    return Access([*code, *data], [each for each in _import_folders(code) if not is_personal(each)])
