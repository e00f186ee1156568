"""This module copies a bot's files into its scratch folder, and keeps their layout."""

import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from unbeatable.audits.workspaces.parts import absolute, real

_MOST_BYTES = 100_000_000


class Mirror:
    """A mirror is a scratch folder, `root`, that stands for the user's folder `top`."""

    def __init__(self, root: Path, top: Path) -> None:
        self.root, self._top = root, top
        self._room = _MOST_BYTES
        self._copied: set[Path] = set()
        self._placeholders: list[Path] = []

    def place_of(self, original: Path) -> Path:
        return self.root / original.relative_to(self._top)

    def origin_of(self, place: Path) -> Path:
        return self._top / place.relative_to(self.root)

    def redirected(self, word: str, names: Collection[str]) -> str:
        """Return a word of a command, with each of these absolute paths changed to its copy's."""
        if not names:
            return word
        longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        pattern = rf"(?<![\w./-])({longest_first})(?![\w.-])"
        return re.sub(pattern, lambda found: f"{self.root}{found[0]}", word)

    def copy(self, file: Path) -> None:
        """Copy a file, or make an empty folder in the place of a folder; or raise `OSError`."""
        if file.is_dir():
            self.place_of(file).mkdir(parents=True, exist_ok=True)
            return
        if not file.is_file() or file.stat().st_size > self._room:
            raise OSError(0, "it is too large, or no plain file")
        self._room -= file.stat().st_size
        self._copied.add(file)
        (copy := self.place_of(file)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        if os.access(file, os.X_OK):
            copy.chmod(0o700)

    def copy_all(self, files: Iterable[Path]) -> list[Path]:
        """Copy the files that lie under `top`, and return those that could not be copied."""
        left = []
        for file in (
            each for each in files if self._top in each.parents and each not in self._copied
        ):
            try:
                self.copy(file)
            except OSError:
                left.append(file)
        return left

    def link(self, original: Path) -> Path | None:
        """Add a link to a file or a folder. Return the link, or None if it can't be made."""
        if self._make_folder((original := absolute(original)).parent):
            with suppress(OSError):
                (place := self.place_of(original)).symlink_to(original)
                return place
        return None

    def _make_folder(self, original: Path) -> bool:
        """Make a folder's counterpart in the mirror, and say whether that succeeded.

        Nothing is made through an earlier link, since it would then be in the user's own folder.
        """
        if original.is_relative_to(self._top):
            with suppress(OSError):
                if real(place := self.place_of(original)) == place:
                    place.mkdir(parents=True, exist_ok=True)
                    return True
        return False

    def add_placeholders(self, files: Iterable[Path]) -> None:
        """Stand in for files that the bot may not read, with links to them.

        The sandbox refuses to open what such a link leads to, so a bot that wants the file gets an
        error, and does not take it to be missing.
        """
        for file in files:
            if file.is_dir():
                self._make_folder(file)
            elif link := self.link(file):
                os.utime(link, (0, 0), follow_symlinks=False)
                self._placeholders.append(link)

    def wanted(self) -> Path | None:
        """Return a file whose placeholder was followed, as the link's time of access shows."""
        for link in self._placeholders:
            with suppress(OSError):
                if link.lstat().st_atime:
                    return self.origin_of(link)
        return None
