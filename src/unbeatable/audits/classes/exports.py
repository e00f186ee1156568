"""This module tells whose work each file is, from the names in a course platform's export.

A student gets an id only where it is certain. Otherwise the work is still marked, but the student
is *unmatched*, and has no row in the gradebook.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from unbeatable.audits.findings import Student
from unbeatable.audits.workspaces.parts import text_of
from unbeatable.engine.words import quoted

_AFTER_A_CANVAS_NAME = re.compile(
    r"(?=_(?P<late>(?i:late)_)?(?P<id>[1-9]\d{0,19})_"
    r"(?:(?P<upload>[1-9]\d{0,19})_(?P<file>.+)|(?:text|link)\.html)$)"
)
_CANVAS_NAME = re.compile(r"(?!.*_\d+_)[^\sA-Z.,-]*")
"""Canvas writes a name in lower case with no punctuation, and no number between underscores."""

_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon_[A-Za-z\d]{5})_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
)
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_GROUP = re.compile(
    r"(?i)\b(group|team)\d*\b|^(pair|grupo|groupe|grupp[eo]?|groep|equipo|[eé]quipe)\d*\b"
)
_ADDED_NUMBER = re.compile(r"-\d{1,2}(?=\.\w+$)")
_TYPED_IN = "typed in.txt"

_SMALL = 100
"""A number below this is more likely part of a name than an id that Canvas has given."""


class Work(NamedTuple):
    """This is what one student, or one group, handed in."""

    student: Student
    label: str
    """This name tells the work from all the others in the export."""
    entries: dict[str, Path]
    """This maps the names that the student gave to files and folders."""


class _Reading(NamedTuple):
    """A reading is one way to split the name of an export's entry into its parts."""

    name: str
    id: str
    file: str
    late: bool | None = None
    upload: int | None = None
    """Canvas numbers every upload on its site, so those for one assignment are of a size."""
    doubt: str = ""
    """If `id` may not be the student's, this says why."""


def works_in(entries: Sequence[Path]) -> list[Work]:
    """Group the entries by student. Return [] unless one platform named at least half of them."""
    for platform, read in ("moodle", _moodle), ("canvas", _canvas):
        readings = read(entries)
        if readings and len(readings) >= len(entries) / 2:
            return _works(platform, _without_shared_ids(readings))
    return []


def is_named_by_a_platform(path: Path) -> bool:
    return bool(works_in([path]))


def _works(platform: str, readings: dict[Path, _Reading]) -> list[Work]:
    by_student = defaultdict[tuple[str, str], dict[Path, _Reading]](dict)
    for path, reading in readings.items():
        by_student[reading.name, reading.id][path] = reading
    works = []
    for (name, number), own in by_student.items():
        doubt = max(each.doubt for each in own.values())
        late = any(each.late for each in own.values()) if platform == "canvas" else None
        student = Student(name, None if doubt else number, late, platform, doubt)
        entries: dict[str, Path] = {}
        for path, reading in own.items():
            entries[path.name if reading.file in entries else reading.file] = path
        if platform == "canvas":
            entries = _without_added_numbers(entries)
        works.append(Work(student, "_".join(filter(None, (name, number))), entries))
    return works


def _without_shared_ids(readings: dict[Path, _Reading]) -> dict[Path, _Reading]:
    """Return the readings, with a doubt on each id that stands beside more than one name."""
    shared, doubt = _shared_ids(readings), "another name in the export has the same id"
    return {
        path: each._replace(doubt=each.doubt or doubt) if each.id in shared else each
        for path, each in readings.items()
    }


def _shared_ids(readings: dict[Path, _Reading]) -> set[str]:
    pairs = {(each.name, each.id) for each in readings.values() if not each.doubt}
    return {number for number, names in Counter(n for _, n in pairs).items() if names > 1}


def _moodle(entries: Sequence[Path]) -> dict[Path, _Reading]:
    """Read the names that Moodle gave.

    Moodle names a group's folder as it does a student's, but with the group's id. An assignment is
    either for groups or not, so one folder that is plainly a group's shows that all of them are.
    """
    named = {path: found for path in entries if (found := _MOODLE.fullmatch(path.name))}
    groups = [
        each["name"] for each in named.values() if not each["id"] or _GROUP.search(each["name"])
    ]
    doubt = f"the name {quoted(groups[0])} shows an export with groups' ids" if groups else ""
    return {
        path: _Reading(each["name"], each["id"] or "", each["file"] or path.name, doubt=doubt)
        for path, each in named.items()
    }


def _canvas(entries: Sequence[Path]) -> dict[Path, _Reading]:
    """Read the names that Canvas gave. Return {} if the likeness to such names may be by chance."""
    options = {path: found for path in entries if (found := [*_canvas_readings(path.name)])}
    certain = [found[0] for found in options.values() if len(found) == 1 and not found[0].doubt]
    readings = {path: _likely(found, certain) for path, found in options.items()}
    shared, found = _shared_ids(readings), list(readings.values())
    is_of_one = len({(each.name, each.id) for each in found}) == 1 < len(found)
    uploads = Counter(each.upload for each in found)
    own_uploads = Counter((each.id, each.upload) for each in found)

    def is_odd(each: _Reading) -> bool:
        """Canvas gives no upload's number twice, and small numbers are seldom its own."""
        if each.id in shared or not each.upload:
            return each.id in shared
        is_small = each.upload < _SMALL and (is_of_one or uploads[each.upload] > 1)
        is_repeated = own_uploads[each.id, each.upload] > 1
        return is_small or is_repeated or _is_a_date(each) or (is_of_one and int(each.id) < _SMALL)

    return {} if sum(map(is_odd, found)) > len(found) / 2 else readings


def _is_a_date(reading: _Reading) -> bool:
    return bool(re.fullmatch(r"20\d\d", reading.id)) and 0 < (reading.upload or 0) <= 31


def _canvas_readings(name: str) -> Iterator[_Reading]:
    """Yield each reading of `name_[LATE_]id_upload_file`.

    There are two if the student's name may end with a number, or the file's may begin with one.
    """
    if found := _ANONYMOUS.fullmatch(name):
        doubt = "the export is anonymous"
        yield _Reading(found["name"], "", found["file"] or _TYPED_IN, bool(found["late"]), 0, doubt)
        return
    ends = set[int]()
    for found in _AFTER_A_CANVAS_NAME.finditer(name):
        student = name[: found.start()]
        if _CANVAS_NAME.fullmatch(student) and found.end("id") not in ends:
            ends.add(found.end("id"))
            upload = int(found["upload"]) if found["upload"] else None
            file = found["file"] or _TYPED_IN
            yield _Reading(student, found["id"], file, bool(found["late"]), upload)


def _likely(readings: list[_Reading], certain: list[_Reading]) -> _Reading:
    """Return the one reading that fits the rest of the export, or else the first, with a doubt."""
    if len(readings) == 1:
        return readings[0]
    known = {(each.name, each.id) for each in certain}
    fitting = [each for each in readings if (each.name, each.id) in known]
    if not fitting:
        fitting = [each for each in readings if _fits(each, certain)]
    if len(fitting) == 1:
        return fitting[0]
    return readings[0]._replace(doubt="more than one number in its name may be the student's id")


def _fits(reading: _Reading, certain: list[_Reading]) -> bool:
    """Say whether a reading's numbers are of the size of those that are certain.

    If none is certain, a number of one or two digits is taken for part of a name.
    """
    uploads = [each.upload for each in certain if each.upload]
    if not uploads:
        return min(int(reading.id), reading.upload or _SMALL) >= _SMALL
    digits = [len(each.id) for each in certain]
    is_an_id = min(digits) - 1 <= len(reading.id) <= max(digits) + 1
    return is_an_id and min(uploads) / 2 <= (reading.upload or uploads[0]) <= max(uploads) * 2


def _without_added_numbers(entries: dict[str, Path]) -> dict[str, Path]:
    """Give back its name to each file that Canvas has numbered, as it does `helper-1.py`.

    Canvas adds that ending if the student has ever uploaded the same name. The student may have
    written it too, so it stays where two files would get one name, or where a file uses it.
    """
    plain = {name: _ADDED_NUMBER.sub("", name) for name in entries}
    if all(name == bare for name, bare in plain.items()):
        return entries
    counts, texts = Counter(plain.values()), {name: text_of(entries[name]) for name in entries}

    def restored(name: str) -> str:
        is_used = any(Path(name).stem in text for other, text in texts.items() if other != name)
        return name if is_used or counts[plain[name]] > 1 else plain[name]

    return {restored(name): path for name, path in entries.items()}
