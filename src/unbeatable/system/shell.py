"""These functions join and split command lines as this system's shell does, but run no shell."""

import os
import shlex
import subprocess
from collections.abc import Iterable

_ON_WINDOWS = os.name == "nt"


def command_line(words: Iterable[str]) -> str:
    """Join words into a command line, quoted so that a shell takes each as one literal word."""
    if not _ON_WINDOWS:
        return shlex.join(words)
    return " ".join(map(_in_double_quotes, words))


def _in_double_quotes(word: str) -> str:
    """Return a word as Windows needs it, in double quotes if it has a space or a special sign."""
    written = subprocess.list2cmdline([word])
    has_signs = not written.startswith('"') and set(word) & set("&|<>^(),;'`{}@#")
    return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1) if has_signs else written


def words_in(line: str) -> list[str]:
    """Split a command line into its words. Raise `ValueError` if a quote is not closed."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    if _ON_WINDOWS:  # On Windows, a path has backslashes and may have an apostrophe.
        reader.escape, reader.quotes = "", '"'
    return list(reader)
