"""This module finds the files that a program needs, by the names in its source."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

SOURCES = re.compile(r"(?i)\.(pyw?|ipynb|[cm]?js|html?|java|[ch](pp|c|xx)?)")
SOURCES_AND_STYLES = re.compile(rf"{SOURCES.pattern}|\.css")

MOST_FILES, _LARGEST_SOURCE = 2_000, 20_000_000
_HIGHEST = 6
"""A program's files may lie up to this many folders above the program's own."""

_NOT_A_PART = re.compile(r"\..*|__pycache__|node_modules|venv")
_PYTHON_COMMENT = re.compile(r"""(?m)^([^#'"\n]*)#.*""")
_PYTHON_IMPORT = re.compile(r"(?m)\b(?:from|import) +([\w., ]+)")


def text_of(path: Path) -> str:
    """Return a file's text, or "" if it can't be read. Bytes that are not UTF-8 are escaped."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(_LARGEST_SOURCE).decode("utf-8-sig", "surrogateescape")
    return ""


def parts_of(path: Path) -> list[Path]:
    """Return the files near a program that it names, and those that they name.

    They need not be its own: a `Fence` decides that.
    """
    path = absolute(path)
    found, roots = {path: None}, import_roots(path)
    waiting = [path]
    for each in waiting:
        with suppress(OSError):
            if each.is_dir():
                near = [inner for inner in sorted(each.iterdir()) if not inner.is_symlink()]
            else:
                is_code = SOURCES.fullmatch(each.suffix) or each.suffix == path.suffix
                near = [*_named_in(each, roots)] if is_code else []
            for new in near:
                is_wanted = top_of(path) in new.parents and not _NOT_A_PART.fullmatch(new.name)
                if is_wanted and new not in found and len(found) < MOST_FILES:
                    found[new] = None
                    waiting.append(new)
    return [each for each in waiting[1:] if os.path.isfile(each)]


def entries_under(folder: Path) -> Iterator[Path]:
    """Yield all that is under a folder, nearest first, apart from litter. No link is followed."""
    folders = [folder]
    for each in folders:
        with suppress(OSError):
            for entry in sorted(each.iterdir()):
                if not _NOT_A_PART.fullmatch(entry.name):
                    yield entry
                    if not entry.is_symlink() and entry.is_dir():
                        folders.append(entry)


def page_of(script: Path) -> Path | None:
    """Return a page, beside a script or one folder above it, that loads the script."""
    folders = absolute(script).parents[:2] if script.suffix.lower().endswith("js") else ()
    for page in (page for folder in folders for page in sorted(folder.glob("*.htm*"))):
        names = re.findall(r"""(?i)<script[^>]*\bsrc=["']?([^"'>?]+)""", text_of(page))
        if real(script) in (real(page.parent / name) for name in names if name.isprintable()):
            return page
    return None


def java_package(path: Path) -> str:
    found = path.suffix == ".java" and re.search(r"(?m)^\s*package\s+([\w.]+)\s*;", text_of(path))
    return found[1] if found else ""


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name and neighbours)


def real(path: Path | str) -> Path:
    """Return a path with its links resolved. Unlike `Path.resolve`, it never raises for a loop."""
    return Path(os.path.realpath(path))


def top_of(path: Path) -> Path:
    """Return the highest folder in which a program's parts are sought."""
    return path.parents[min(_HIGHEST, len(path.parents) - 1)]


def import_roots(path: Path) -> list[Path]:
    """Return a file's folder and those above it, up to the one that holds its outermost package."""
    depth = len(package.split(".")) if (package := java_package(path)) else 0
    while depth < len(path.parents) - 1 and os.path.exists(path.parents[depth] / "__init__.py"):
        depth += 1
    return list(path.parents)[: min(depth, _HIGHEST) + 1]


def _named_in(source: Path, roots: list[Path]) -> Iterator[Path]:
    """Yield the files that a source file imports or includes, and the paths that it quotes."""
    text, suffix = text_of(source), source.suffix.lower()
    if suffix in (".py", ".pyw"):
        text = _PYTHON_COMMENT.sub(r"\1", text)
    if suffix in (".py", ".pyw", ".ipynb"):
        kinds, names = {".py", ""}, " ".join([*_PYTHON_IMPORT.findall(text), "__init__"])
    elif suffix == ".java":
        kinds, names = {".java", ""}, text
    elif SOURCES.fullmatch(suffix):
        kinds = {".c", ".cpp", ".cc", ".cxx"}
        names = source.stem if suffix.startswith(".h") else ""
    else:  # A command has named a script in another language, or something that was built.
        kinds, names = {suffix} - {""}, text
        words = set(re.findall(r"\w[\w./-]*\.\w+", text))
        yield from filter(
            os.path.isfile, (absolute(source.parent / word) for word in sorted(words))
        )
    words = set(re.findall(r"[\w$]+", names))
    for folder in dict.fromkeys([source.parent, *roots]):
        yield from (e for e in sorted(folder.iterdir()) if e.stem in words and e.suffix in kinds)
    # JavaScript, and many languages that we don't know, leave the suffix out of an import.
    implied = ".js" if suffix.endswith("js") else "" if SOURCES.fullmatch(suffix) else suffix
    for name in re.findall(r"""(?<=["'=])([\w. /-]{1,200})(?=\\?["'>?])""", text):
        if name.startswith("/") or not re.search(r"\w", name):
            continue
        for end in {"", implied}:
            each = absolute(source.parent / (name + end))
            is_data_folder = os.path.isdir(each) and source.parent in each.parents
            if os.path.isfile(each) or is_data_folder:
                yield each
