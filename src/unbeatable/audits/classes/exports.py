"""This module tells whose work each file is, from the names in a course platform's export."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from unbeatable.audits.findings import Student

_CANVAS = re.compile(r"(?i)([^_]+)_(late_)?(\d+)_(?:(\d+)_(.+)|(?:text|link)\.html)")
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_[a-z]+(?:_(.*))?")
_RESUBMITTED = re.compile(r"-\d{1,2}(?=\.\w+$)")


class Work(NamedTuple):
    """This is what one student handed in."""

    student: Student
    entries: dict[str, Path]
    """This maps the names that the student gave to files and folders. Canvas's latest is last."""


def works_in(entries: Sequence[Path]) -> list[Work]:
    """Group the entries by student. Return [] unless one platform named at least half of them."""
    for read in _canvas, _moodle, _github_classroom:
        works, named = read(entries)
        if named and named >= len(entries) / 2:
            return works
    return []


def is_named_by_a_platform(path: Path) -> bool:
    return bool(_CANVAS.fullmatch(path.name) or _MOODLE.fullmatch(path.name))


def _canvas(entries: Sequence[Path]) -> tuple[list[Work], int]:
    """Return each student's work in a Canvas export, and the number of entries that Canvas named.

    Canvas gives a later upload a higher number. If the upload repeats a name, Canvas also adds an
    ending such as `-1` before the suffix.
    """
    named = [(found, path) for path in entries if (found := _CANVAS.fullmatch(path.name))]
    works: dict[str, Work] = dict.fromkeys((found[3] for found, _ in named), _NOTHING)
    for found, path in sorted(named, key=lambda each: int(each[0][4] or 0)):
        name = _RESUBMITTED.sub("", found[5] or "typed in.txt")
        earlier = {key: file for key, file in works[found[3]].entries.items() if key != name}
        student = Student(found[1], found[3], late=bool(found[2]), platform="canvas")
        works[found[3]] = Work(student, earlier | {name: path})
    return [*works.values()], len(named)


def _moodle(entries: Sequence[Path]) -> tuple[list[Work], int]:
    named = [(found, path) for path in entries if (found := _MOODLE.fullmatch(path.name))]
    works: dict[str, Work] = {}
    for found, path in named:
        work = works.setdefault(found[2], Work(Student(found[1], found[2], None, "moodle"), {}))
        work.entries[found[3] or path.name] = path
    return [*works.values()], len(named)


def _github_classroom(entries: Sequence[Path]) -> tuple[list[Work], int]:
    folders = [path for path in entries if path.is_dir()]
    shared = os.path.commonprefix([path.name for path in folders])  # noqa: RUF071 (these are names)
    assignment, dash, _ = shared.rpartition("-")
    logins = {path.name[len(assignment + dash) :]: path for path in folders}
    if not assignment or len(folders) < 2 or all(login.isdigit() for login in logins):
        return [], 0
    works = (
        Work(Student(login, login, None, "github"), {path.name: path})
        for login, path in logins.items()
    )
    return [*works], len(folders)


_NOTHING = Work(Student("", "", None, ""), {})
