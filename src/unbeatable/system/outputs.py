"""This module decides whether an output may replace an existing file of the same name.

An output may replace only an earlier output of its own kind, which is recognised by how the file
begins.
"""

import os
import re
from collections.abc import Iterable
from enum import Enum
from pathlib import Path

from unbeatable.engine.errors import InputError
from unbeatable.system.files import check_writable, is_stream

_ENOUGH_BYTES = 100_000
"""This many bytes are read from the start of a file to recognise its kind."""

_SVG_TITLE = r"<svg xmlns=[^>]*>\n<title>"
_TREE_TITLE = "(Position |A tree of numbers)"
_MATCH_TITLE = r".* \(A\) against .* \(B\): "
_PAGE = r"<!doctype html>(?s:.{0,400})<title>Audit of "
_VERDICT = (
    r"(.+\n){0,9}\nAs .+: (unbeatable|beatable|faulty|unproven)\n"
    r"|(.+\n){0,3}.*\bcould\snot\sbe\s(loaded|audited)\.\n+  "
)


class Kind(Enum):
    """These are the kinds of file that the program writes.

    Each has a description for messages, and a pattern for how such a file begins. A file is of the
    first kind whose pattern matches.
    """

    BOOK = "a book or another database", "SQLite format 3\0|.?7zXZ\0"
    STRATEGY = "a strategy", r'\{\s*"format": "unbeatable strategy"'
    CERTIFICATE = "a certificate", r'\{"format": "unbeatable certificate"'
    TREE = (
        "a drawn tree",
        rf"{_TREE_TITLE}.*\n\n.*\b0\.0\b|{_SVG_TITLE}{_TREE_TITLE}|digraph tree \{{\n  graph \[ord"
        r'|% This tree is from Unbeatable|\{"game": .*, "saved": \d+, "sentences": ',
    )
    MATCH = (
        "the report of a match",
        rf'({_SVG_TITLE}|With best play .*\n)?{_MATCH_TITLE}|\{{"game": .*, "opening": \d'
        r"|(<!doctype html>(?s:.{0,400})<title>)?Tournament of [\d,]+ bots: ",
    )
    MARKS = (
        "a file of marks",
        rf'bot +result |{_PAGE}[\d,]+ bots<|(?s:.*)\bMark: [\d.]+ out of |\{{\n  "output": '
        r'|\{"bot": .*, "submission": .*("points": \d|\n.)'
        "|bot,submission,|Student,ID,|Identifier,Full name,|student,student_id,",
    )
    AUDIT = "the report of an audit", rf'{_PAGE}|\{{"bot": .*, "submission": |{_VERDICT}'

    def __init__(self, words: str, beginning: str) -> None:
        self.words, self.beginning = words, beginning


def kind_of(path: str | os.PathLike[str]) -> Kind | None:
    """Return the kind of output that a file holds, or None if it is not recognised as one."""
    with Path(path).open("rb") as stream:
        text = stream.read(_ENOUGH_BYTES).decode("utf-8-sig", "replace")
    return next((kind for kind in Kind if re.match(kind.beginning, text)), None)


def check_output(
    path: str | os.PathLike[str], kind: Kind, inputs: Iterable[str | None] = (), force: bool = False
) -> None:
    """Raise an error if an output cannot be written, or would replace a file that it should not.

    `inputs` are the files and folders that the command reads, which are never replaced. `force` is
    the audit's `--force`, which lets its report replace a file of marks or an unrecognised file.
    """
    check_writable(path)
    if is_stream(Path(path)):
        return
    real, others = Path(os.path.realpath(path)), [Path(os.path.realpath(n)) for n in inputs if n]
    exists = real.exists()
    for other in others:
        if other == real or (exists and os.path.exists(other) and real.samefile(other)):
            raise InputError(f"{path} is an input of this command; give the output another name")
    if not exists or not real.stat().st_size:
        return
    found, audits = kind_of(real), (Kind.MARKS, Kind.AUDIT)
    if found is None and kind in audits and any(other in real.parents for other in others):
        raise InputError(f"{path} is among the submissions; give the output another name")
    if kind in audits and found in (None, *audits):
        if not (force or kind is found is Kind.AUDIT):
            raise InputError(f"{path} exists; give --force to replace it, or choose another name")
    elif found is not kind:
        what = f"is {found.words}" if found else f"exists, and is not {kind.words}"
        raise InputError(f"{path} {what}; give the output another name, or delete that file first")
