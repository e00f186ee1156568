"""This module decides which files are a bot's own, and so may be shown to it.

A bot's code says which files it wants, but the code is a stranger's. So a file that it names is its
own only if the file lies inside the bot's fence.
"""

import os
import re
import sys
from collections.abc import Set
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

from unbeatable.audits.workspaces.parts import (
    MOST_FILES,
    SOURCES_AND_STYLES,
    absolute,
    entries_under,
    import_roots,
    java_package,
    page_of,
    parts_of,
    real,
    text_of,
    top_of,
)

_CODE_FOLDERS = "src", "source", "java", "js", "scripts", "html", "public"
"""The parent of a folder with such a name is taken to belong to the same program."""

_PERSONAL_FOLDERS = "Desktop", "Documents", "Downloads"
_MOST_NEARBY = 300
_NO_DATA = re.compile(r"(?i)(readme|licen[cs]e|makefile).*|.*\.(md|pdf|docx?|class|o|exe|zip|iml)")
"""These files are not data for a bot, so they need no placeholder in its sandbox."""


@dataclass
class Files:
    """These are the files that go with a bot."""

    own: list[Path] = field(default_factory=list)
    """These are the files that were named, and those that their code names in turn."""
    rest: list[Path] = field(default_factory=list)
    """These are the other files and folders of a student who has a folder to themselves."""
    nearby: list[Path] = field(default_factory=list)
    """These paths lie inside the bot's fence, but nothing shows that they are its own."""
    withheld: list[Path] = field(default_factory=list)
    """The bot's code may name these files, but they lie outside its fence."""
    missed: list[Path] = field(default_factory=list)
    """These are the withheld files that the bot surely names, by a path in quotes."""

    def add(self, more: "Files") -> None:
        for name, paths in vars(more).items():
            getattr(self, name).extend(paths)


@dataclass(frozen=True)
class Fence:
    """A fence sets the bounds of one bot's files. All paths here have their links resolved."""

    folder: Path | None = None
    """This is the folder of the bot's submission or class. A file that is named alone has none."""
    owns_the_folder: bool = False
    """This is true if `folder` holds the work of one student alone."""
    taken: Set[Path] = frozenset()
    """These are the files and folders of all the submissions in the run, and the reports."""
    claimed: Set[Path] = frozenset()
    """These are the paths in `taken` that belong to this bot."""

    def files_of(self, named: Path) -> Files:
        """Return the files that go with a file or a folder that the user has named."""
        named = absolute(named)
        top = self._top_for(named)
        if self._is_a_link_out(named):
            return Files(withheld=[named], missed=[named])
        if named.is_dir():
            return Files(list(filter(Path.is_file, self._held_under(named, top, MOST_FILES))))
        parts = parts_of(named)
        held = (part for part in parts if self._holds(top, part) or self._is_a_sibling(named, part))
        own = dict.fromkeys([named, *held])
        withheld = [part for part in parts if part not in own]
        files = Files(list(own), withheld=withheld, missed=_quoted_in(named, withheld))
        # The others are sought by way of the named file's path, so that they keep their layout.
        start = next((each for each in named.parents if real(each) == top), named.parent)
        if self.owns_the_folder and top == self.folder:
            files.rest = [e for e in self._held_under(start, top, MOST_FILES) if e not in own]
        else:
            near = (e for e in self._held_under(start, top, _MOST_NEARBY) if e not in own)
            files.nearby = [each for each in near if not _NO_DATA.fullmatch(each.name)]
        return files

    def surrounds(self, path: Path) -> bool:
        """Say whether a path lies in the folder of the submission or class, wherever it leads."""
        return bool(self.folder and _steps_from(self.folder, absolute(path)))

    def may_read(self, named: Path, path: Path) -> bool:
        """Say whether a path lies inside the fence of a file that was named."""
        return self._holds(self._top_for(absolute(named)), path)

    def _is_a_link_out(self, path: Path) -> bool:
        """Say whether a student has handed in a link to something that is not theirs."""
        if not (self.folder and (steps := _steps_from(self.folder, path))):
            return False
        return real(path) != self.folder.joinpath(*steps) and not self._holds(self.folder, path)

    def _is_a_sibling(self, named: Path, part: Path) -> bool:
        """Say whether a Java file declares itself to be in a package beside a named file's."""
        root, package = import_roots(named)[-1], java_package(part)
        is_in_its_place = bool(package) and part.parent == root.joinpath(*package.split("."))
        return is_in_its_place and not self.surrounds(named) and self._holds(real(root), part)

    def _top_for(self, named: Path) -> Path:
        if self.folder and self.surrounds(named):
            return self.folder
        return real(named if named.is_dir() else _project_of(named))

    def _holds(self, top: Path, path: Path) -> bool:
        """Say whether what a path leads to is inside a fence that goes round the folder `top`.

        It must be under that folder, and not hidden. In a personal folder, it must be a source file
        at the top. And the nearest submission that it is part of, if any, must be this bot's.
        """
        if not (target := real(path)).is_relative_to(top):
            return False
        if any(step.startswith(".") for step in target.relative_to(top).parts):
            return False
        is_source = SOURCES_AND_STYLES.fullmatch(target.suffix)
        if is_personal(top) and not (target.parent == top and is_source):
            return False
        owners = (each for each in (target, *target.parents) if each in self.taken)
        return (nearest := next(owners, None)) is None or nearest in self.claimed

    def _held_under(self, folder: Path, top: Path, most: int) -> list[Path]:
        """Return the files and folders under `folder` that are inside the fence round `top`.

        Only the `most` entries that are nearest to `folder` are looked at.
        """
        entries = islice(entries_under(folder), most)
        return [each for each in entries if self._holds(top, each) and os.path.exists(each)]


def is_personal(folder: Path) -> bool:
    """Say whether a folder holds the user's own documents, as the home folder does."""
    home, folder = real(Path.home()), real(folder)
    # Under WSL, the user has a second home, and under OneDrive a second Desktop.
    if folder.name in _PERSONAL_FOLDERS or folder.parent.name == "Users":
        return True
    return home.is_relative_to(folder) or folder in _personal_folders(home)


@cache
def _personal_folders(home: Path) -> list[Path]:
    """Return the user's folders for documents, under the names of the user's own language."""
    folders = [home / name for name in _PERSONAL_FOLDERS]
    if sys.platform == "linux":  # Other systems translate only the names that they show.
        from platformdirs import user_desktop_path, user_documents_path, user_downloads_path

        folders += user_desktop_path(), user_documents_path(), user_downloads_path()
    return [*map(real, folders)]


def _quoted_in(source: Path, files: list[Path]) -> list[Path]:
    """Return the files whose paths, from the folder of a source file, stand in quotes in it."""
    literals = re.findall(r"""(?<=["'])[^"'\n]+(?=\\?["'])""", text_of(source)) if files else []
    named = {absolute(source.parent / each.rstrip("\\")) for each in literals}
    return [each for each in files if each in named]


def _project_of(file: Path) -> Path:
    """Return the folder that holds a whole program.

    That is the file's own folder, or its outermost package's. The folder above a package may hold
    anything, so it counts only if its name says that it holds code.
    """
    if file.suffix.lower().endswith("js"):
        above = (each for each in file.parents if each.parent.is_relative_to(top_of(file)))
        for sources in (each for each in above if each.name == "src"):
            if (sources.parent / "package.json").is_file() and not is_personal(sources.parent):
                return sources.parent
    *packages, root = import_roots(page_of(file) or file)
    declared = java_package(file).split(".")[::-1]
    if file.suffix == ".java" and [each.name for each in packages] != declared[: len(packages)]:
        packages, root = [], file.parent
    if root.name.lower() not in _CODE_FOLDERS:
        root = packages[-1] if packages else root
    is_inner = root.name.lower() in _CODE_FOLDERS and not is_personal(root.parent)
    return root.parent if is_inner else root


def _steps_from(folder: Path, path: Path) -> tuple[str, ...]:
    """Return the names that lead from a folder down to a path, or none if it is not under it."""
    above = next((each for each in reversed(path.parents) if real(each) == folder), None)
    return path.relative_to(above).parts if above else ()
