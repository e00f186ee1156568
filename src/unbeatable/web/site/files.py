"""The steps of the app's build share these helpers for files."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parents[2]


def digest_of(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:12]


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Return a folder of the user's cache. If it is not there yet, `fill` is given an empty one."""
    folder = user_cache_path("unbeatable", ensure_exists=True) / "site" / name
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, name)).mkdir()
            fill(draft)
            if not folder.exists():  # Another build may have finished first.
                draft.rename(folder)
    return folder
