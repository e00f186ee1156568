"""This module unpacks zip archives, within limits that it checks before it writes anything."""

import re
import shutil
import zlib
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from unbeatable.engine.errors import InputError
from unbeatable.engine.words import quoted

MOST_BYTES, MOST_FILES, DEEPEST = 2_000_000_000, 100_000, 3
"""The first two limit the total that is unpacked. The third limits how deeply archives may nest."""

LITTER = re.compile(r"\..*|__pycache__|__MACOSX|node_modules|venv|site-packages|Thumbs\.db")
"""Files and folders with these names are not a student's work."""

_DAMAGE = BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError


def is_an_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


class Unpacker:
    def __init__(self) -> None:
        self._bytes_left, self._files_left = MOST_BYTES, MOST_FILES

    def unpack(self, archive: Path, folder: Path, share: float = 1) -> list[Path]:
        """Unpack an archive, and return the paths of the files that could not be extracted.

        Raise `InputError` if the archive is unreadable, unsafe or too large. It may take only a
        `share` of the limits, so that one student can't use them up.
        """
        try:
            with ZipFile(archive) as zipped:
                members = self._checked(archive.name, zipped.infolist(), share)
                folder.mkdir(parents=True, exist_ok=True)
                targets = ((folder.joinpath(*_steps(each)), each) for each in members)
                return [path for path, each in targets if not _extract(zipped, each, path)]
        except InputError:
            raise
        except _DAMAGE:
            raise InputError(f"{archive.name} is damaged, or no zip archive") from None

    def _checked(self, name: str, members: list[ZipInfo], share: float) -> list[ZipInfo]:
        for member in members:
            if PureWindowsPath(member.filename).anchor or ".." in _steps(member):
                path = quoted(member.filename, 80)
                raise InputError(f"{name} is refused: {path} would lie outside its folder")
        members = [each for each in members if not any(map(LITTER.fullmatch, _steps(each)))]
        size = sum(each.file_size for each in members)
        for amount, most, unit in (
            (size, min(self._bytes_left, share * MOST_BYTES), "bytes"),
            (len(members), min(self._files_left, share * MOST_FILES), "files"),
        ):
            if amount > most:
                raise InputError(f"{name} holds {amount:,} {unit}, and the limit is {most:,.0f}")
        self._bytes_left -= size
        self._files_left -= len(members)
        return members


def _steps(member: ZipInfo) -> tuple[str, ...]:
    """Split a member's path into names, at slashes and at the backslashes that some tools write.

    Colons are replaced, so that a name such as `c:` can't stand for a drive.
    """
    return tuple(step.replace(":", "_") for step in PureWindowsPath(member.filename).parts)


def _extract(zipped: ZipFile, member: ZipInfo, path: Path) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if member.filename.endswith(("/", "\\")):
            path.mkdir(exist_ok=True)
        else:
            with path.open("wb") as target, zipped.open(member) as source:
                shutil.copyfileobj(source, target)
    except _DAMAGE:
        return False
    return True
