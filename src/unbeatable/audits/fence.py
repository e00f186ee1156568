"""Decides which files are a bot's own, and so may be shown to it.

A bot's code says which files it wants, but the code is a stranger's. So a file that it names is its
own only if the file lies inside the bot's fence.
"""

import os
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from unbeatable.audits.parts import (
    MOST_FILES,
    NOT_A_PART,
    SOURCES,
    absolute,
    import_roots,
    page_of,
    parts_of,
)

_CODE_FOLDERS = "src", "source", "js", "scripts", "html", "public"
"""The parent of a folder with such a name is taken to belong to the same program."""

_PERSONAL_FOLDERS = "Desktop", "Documents", "Downloads"


@dataclass(frozen=True)
class Fence:
    """The bounds of one bot's files. All paths here have their links resolved."""

    folder: Path | None = None
    """The folder of its submission, or of its class. A file that is named alone has none."""
    owns_the_folder: bool = False
    """Whether that folder holds the work of this student alone."""
    taken: Set[Path] = frozenset()
    """The files and folders of all the submissions in the run, and the reports."""
    claimed: Set[Path] = frozenset()
    """Those of them that are this bot's."""

    def files_of(self, named: Path) -> tuple[list[Path], list[Path]]:
        """Return the files that go with one that was named: its own, and those to withhold."""
        named = absolute(named)
        top = self._top_for(named)
        if self.is_a_link_out(named):
            return [], [named]
        if named.is_dir():
            return [each for each in _files_under(named) if self._holds(top, each)], []
        parts = {part: self._holds(top, part) for part in parts_of(named)}
        own = [named, *(part for part in parts if parts[part])]
        if self.owns_the_folder and top == self.folder:  # Its code may work out their names.
            data = (each for each in _files_under(top) if not SOURCES.fullmatch(each.suffix))
            in_place = named.parents[len(_steps_from(top, named)) - 1]
            own += (in_place / each.relative_to(top) for each in data if self._holds(top, each))
        return list(dict.fromkeys(own)), [part for part in parts if not parts[part]]

    def surrounds(self, path: Path) -> bool:
        """Say whether a path lies in the folder of the submission or class, wherever it leads."""
        return bool(self.folder and _steps_from(self.folder, absolute(path)))

    def is_a_link_out(self, path: Path) -> bool:
        """Say whether a student has handed in a link to something that is not theirs."""
        if not (self.folder and (steps := _steps_from(self.folder, absolute(path)))):
            return False
        return _real(path) != self.folder.joinpath(*steps) and not self._holds(self.folder, path)

    def may_read(self, named: Path, path: Path) -> bool:
        """Say whether a path lies inside the fence of a file that was named."""
        return self._holds(self._top_for(absolute(named)), path)

    def _top_for(self, named: Path) -> Path:
        if self.folder and self.surrounds(named):
            return self.folder
        return _real(named if named.is_dir() else _project_of(named))

    def _holds(self, top: Path, path: Path) -> bool:
        if not (real := _real(path)).is_relative_to(top):
            return False
        if any(step.startswith(".") for step in real.relative_to(top).parts):
            return False
        if is_personal(top) and not (real.parent == top and SOURCES.fullmatch(real.suffix)):
            return False
        owners = (each for each in (real, *real.parents) if each in self.taken)
        return (nearest := next(owners, None)) is None or nearest in self.claimed


def is_personal(folder: Path) -> bool:
    """Say whether a folder holds the user's own papers, as the home folder does."""
    home, folder = _real(Path.home()), _real(folder)
    return home.is_relative_to(folder) or folder in (_real(home / n) for n in _PERSONAL_FOLDERS)


def _project_of(file: Path) -> Path:
    """Return the folder that holds a whole program: the file's own, or the top of its package."""
    folder = import_roots(page_of(file) or file)[-1]
    is_inner = folder.name.lower() in _CODE_FOLDERS and not is_personal(folder.parent)
    return folder.parent if is_inner else folder


def _steps_from(folder: Path, path: Path) -> tuple[str, ...]:
    """Return the names that lead from a folder down to a path, or none if it is not under it."""
    above = next((each for each in reversed(path.parents) if _real(each) == folder), None)
    return path.relative_to(above).parts if above else ()


def _files_under(folder: Path) -> list[Path]:
    def walk() -> Iterator[Path]:
        for inner, folders, files in os.walk(folder):
            folders[:] = sorted(name for name in folders if not NOT_A_PART.fullmatch(name))
            yield from (Path(inner, name) for name in sorted(files))

    return list(filter(os.path.isfile, islice(walk(), MOST_FILES)))


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
