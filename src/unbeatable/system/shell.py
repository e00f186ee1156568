"""Command lines as this system's shell has them. No shell is ever run."""

import os
import shlex
import subprocess
from collections.abc import Iterable

_ON_WINDOWS = os.name == "nt"


def command_line(words: Iterable[str]) -> str:
    """Join words into a command line, quoted so that each stays one word, and text."""
    if not _ON_WINDOWS:
        return shlex.join(words)
    return " ".join(map(_in_double_quotes, words))


def _in_double_quotes(word: str) -> str:
    written = subprocess.list2cmdline([word])
    has_signs = not written.startswith('"') and set(word) & set("&|<>^(),;'`{}@#")
    return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1) if has_signs else written


def words_in(line: str) -> list[str]:
    """Split a command line into its words. It raises `ValueError` if a quote is not closed."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    if _ON_WINDOWS:  # There, a path has backslashes and may have an apostrophe.
        reader.escape, reader.quotes = "", '"'
    return list(reader)
