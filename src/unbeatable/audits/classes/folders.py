"""This module finds the one bot in what each student handed in."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import PathFinder
from itertools import count
from pathlib import Path

from unbeatable.audits.classes.archives import DEEPEST, LITTER, Unpacker, is_an_archive
from unbeatable.audits.classes.exports import Work, is_named_by_a_platform, works_in
from unbeatable.audits.conventions.names import is_cs50, likeliest_functions
from unbeatable.audits.findings import Fault
from unbeatable.audits.hosts.languages import (
    IS_A_PROJECT,
    LAUNCHERS,
    has_functions,
    is_a_python_game,
    is_a_script,
    starts_a_program,
)
from unbeatable.audits.hosts.python.source import ADAPTER, Source, adapter_for, is_python_name
from unbeatable.audits.submission import Submission
from unbeatable.audits.workspaces.parts import parts_of, text_of
from unbeatable.engine.errors import InputError
from unbeatable.engine.words import listed
from unbeatable.system.outputs import Kind, kind_of
from unbeatable.system.sandbox.contents import package_folders

MOST_BOTS = 5_000
_MOST_FILES = 200
"""At most this many files are looked at in one submission."""

_ONE_STUDENTS_SHARE = 0.1

_NOT_A_BOT = re.compile(r"(runner|setup|conftest|__init__|tests?|test_.*|.*_test)\.py", re.I)
_NOT_WORK = re.compile(
    r"(?!.*\.py\.txt$).*\.(md|txt|html?|css|csv|jsonl?|toml|ini|cfg|ttf|otf|png|jpg|svg|pyc|pkl|npy)"
    r"|license|makefile|readme",
    re.I,
)
_READS_KEYS = re.compile(r"readline|prompt-sync|process\.stdin")
_DOCUMENTS = ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pptx", ".pages"
_OTHER_ARCHIVES = ".rar", ".7z", ".tar", ".gz", ".tgz"


def is_a_program(path: Path) -> bool:
    """Say whether a file starts a program in a language other than Python."""
    return path.suffix.lower() in LAUNCHERS and not is_python_name(path) and starts_a_program(path)


def why_no_bot(path: Path) -> str:
    """Say why a file can't be audited, in words that follow the file's name in a sentence."""
    if path.suffix.lower() in _OTHER_ARCHIVES:
        return "is not a zip archive; unpack it first"
    if ".py" in path.suffixes:
        return "does not end in .py; rename it first"
    if path.suffix.lower() in (".jsx", ".tsx", ".vue", ".svelte") or path.name == "package.json":
        return IS_A_PROJECT.replace(":\n", " ")
    if path.suffix.lower() in _DOCUMENTS:
        return "is a document, and not a program"
    if path.suffix.lower() in LAUNCHERS:
        return "starts no game; audit the file that does"
    return 'is not in a language that the audit knows; give --program, as in --program "ruby {}"'


class Folder:
    """This is the folder or archive that holds a class's submissions."""

    def __init__(
        self, path: Path, function: str | None, wanted: str, scratch: Callable[[], Path]
    ) -> None:
        """List a folder, or unpack an archive. `wanted` is a name that every bot defines, or ""."""
        self._function, self._wanted = function, wanted
        self._scratch, self._numbers, self._unpacker = scratch, count(), Unpacker()
        self._shown: dict[Path, Path] = {}
        """This maps each scratch folder to the path by which reports name it."""
        self.given = path
        """This is the path that the user gave. `path` is the folder that holds the entries."""
        self._damaged: list[Path] = []
        self._depth = int(is_an_archive(path))
        self.path = self._unpacked(path, 1) if self._depth else path
        self._inside = _listing(self.path)
        while self._depth and len(self._inside) == 1 and _is_a_wrapper(self._inside[0]):
            self.path = self._inside[0]
            self._inside = _listing(self.path)
        if len(self._inside) > MOST_BOTS:
            raise InputError(f"a folder may have {MOST_BOTS:,} entries, not {len(self._inside):,}")
        self.left_out: list[Path] = []

    def private_entries(self) -> list[Path]:
        """Return the students' work and any earlier reports, as against shared helpers and data."""
        shared = {each for each in self.left_out if not _is_a_report(each)}
        return [each for each in self._inside if each not in shared]

    def files(self) -> list[Submission]:
        """Return each entry as a submission for the user's command, with no search for a bot."""
        if not self._inside:
            raise InputError(f"there are no files in {self._called(self.path)}")
        students = {
            p: work.student for work in works_in(self._inside) for p in work.entries.values()
        }
        found = (
            Submission(
                each, student=students.get(each), folder=each if each.is_dir() else self.path
            )
            for each in self._inside
        )
        return [self._named(each, each.path.name) for each in found]

    def as_one_submission(self) -> Submission:
        return self._named(self._in_folder(self.path, self._depth), self.path.name)

    def submissions(self) -> list[Submission]:
        """Return a submission for each student of an export, and for each other file or folder.

        Shared helpers and data are put in `left_out` instead.
        """
        works = works_in(self._inside)
        taken = {path for work in works for path in work.entries.values()}
        rest = [path for path in self._inside if path not in taken]
        if not (entries := [*map(self._of_a_student, works), *self._loose(rest)]):
            raise InputError(f"there are no bots in {self._called(self.path)}")
        return entries

    def _loose(self, paths: list[Path]) -> list[Submission]:
        sources = {each: Source.of(each) for each in paths if _is_python(each)}
        imports = {
            path: source.imports() - {path.stem} - sys.stdlib_module_names
            for path, source in sources.items()
            if not _NOT_A_BOT.fullmatch(path.name)
        }
        # A file that hides an installed package would run in the place of everyone's import of it.
        helpers = {name for name in set[str]().union(*imports.values()) if not _is_installed(name)}
        adapted = {path for path in imports if path.with_name(adapter_for(path.stem)) in imports}
        programs, parts = _programs(paths)
        programs += filter(_plays_by_itself, paths)
        entries = []
        for path in paths:
            source = sources.get(path) or Source.of(path / "__init__.py")
            is_helper = (
                path.stem in helpers and source.is_readable and not self._merit(path, source)
            )
            if is_helper or path in adapted or _is_a_report(path):
                self.left_out.append(path)
                continue
            if path.is_dir():
                found = self._in_folder(path, self._depth)
            elif is_an_archive(path):
                found = self._in_archive(path, self._depth)
            elif path in imports or path in programs:
                function = self._function if has_functions(path) else None
                found = Submission(path, function, self._damage_in(path), folder=self.path)
            elif path in sources or _NOT_WORK.fullmatch(path.name) or path.resolve() in parts:
                self.left_out.append(path)
                continue
            else:
                found = _unclear(path, f"it {why_no_bot(path)}")
            entries.append(self._named(found, path.name))
        return entries

    def _of_a_student(self, work: Work) -> Submission:
        """Find the bot in one student's work.

        Loose files are first copied into one folder, under the names by which they import each
        other.
        """
        (folder, *others), damage = work.entries.values(), None
        if others or not folder.is_dir():
            folder = self._new_folder(self.path / work.label)
            for name, path in work.entries.items():
                damage = damage or self._damage_in(path)
                try:
                    _copy(path, folder / name)
                except OSError as error:
                    damage = Fault("unclear", f"its {name} can't be read: {error.strerror}")
        found = self._in_folder(folder, self._depth)
        found = found._replace(student=work.student, problem=damage or found.problem)
        if found.problem and found.problem.kind == "load":  # There may be a link or typed text.
            found = found._replace(problem=Fault("unclear", found.problem.message.rstrip(".")))
        return self._named(found, Path(self._called(folder)).name)

    def _in_archive(self, path: Path, depth: int) -> Submission:
        try:
            if depth == DEEPEST:
                raise InputError(f"{path.name} is refused: archives may lie {DEEPEST} deep")
            return self._in_folder(self._unpacked(path, _ONE_STUDENTS_SHARE), depth + 1)
        except InputError as error:
            return _unclear(path, f"its {error}")

    def _in_folder(self, folder: Path, depth: int) -> Submission:
        """Find the one bot in a folder, or return a submission that says why none was chosen.

        The folder lies inside `depth` archives.
        """
        try:
            inside = _files_under(folder)
        except OSError as error:
            cause = f"The folder can't be read: {error.strerror}"
            return Submission(folder, problem=Fault("load", cause))
        if damage := self._damage_in(folder):
            return Submission(folder, problem=damage)
        best, others = self._candidates(inside)
        archives = [path for path in inside if is_an_archive(path) and not path.is_symlink()]
        is_a_bot = len(best) > 1 or any(self._merit(path, Source.of(path)) for path in best)
        if archives and not is_a_bot:
            best = archives
        if not best:
            return Submission(folder, problem=_why_none_of(inside))
        if len(best) > 1:
            choices = listed([str(path.relative_to(folder)) for path in best], 8)
            return _unclear(folder, f"any of these may be the bot, so audit one by name: {choices}")
        if is_an_archive(best[0]):
            return self._in_archive(best[0], depth)
        names = tuple(
            str(path.relative_to(folder)) for path in others + archives if path not in best
        )
        function = self._function if has_functions(best[0]) else None
        return Submission(best[0], function, other_files=names, folder=folder)

    def _candidates(self, inside: list[Path]) -> tuple[list[Path], list[Path]]:
        """Return the files that are likeliest to be the bot, and all those that may be a bot."""
        sources = {path: Source.of(path) for path in inside if _is_python(path)}
        merits = {path: self._merit(path, source) for path, source in sources.items()}
        files = [path for path in merits if not _NOT_A_BOT.fullmatch(path.name)]
        files = (
            files
            or [path for path in merits if merits[path] and path.name != "runner.py"]
            or [path for path in merits if likeliest_functions(sources[path].functions)]
        )
        if not any(merits[path] for path in files) and (programs := _programs(inside)[0]):
            return programs, programs
        highest = max(map(merits.__getitem__, files), default=0)
        # The course's own file may be the bot even if it shows no sign of one, as it may be broken.
        best = [
            path
            for path in files
            if merits[path] == highest or (path.name.lower() == "tictactoe.py" and not merits[path])
        ]
        adapters = [path for path in files if path.name.endswith(ADAPTER) and merits[path]]
        best = adapters or [p for p in best if not _serves(p, best, sources)] or best
        named = [path for path in best if path.name.lower() == "tictactoe.py" and merits[path]]
        if named and all(named[0].stem in sources[p].imports() for p in best if p not in named):
            best = named  # The others only use the course's own file.
        used = {part.resolve() for path in best if merits[path] == 2 for part in parts_of(path)}
        return best, [
            path for path in files if (merits[path] and path.resolve() not in used) or path in best
        ]

    def _merit(self, path: Path, source: Source) -> int:
        """Rate how likely a file is to be a bot, from 0 for no sign to 3 for a CS50 module."""
        if not is_python_name(path):
            return (
                2 * is_a_program(path)
                if path.is_file()
                else int(bool(likeliest_functions(source.functions)))
            )
        if self._wanted:
            return int(self._wanted.partition(".")[0] in source.defined())
        if is_cs50(source.functions):
            return 3
        return 2 if is_a_python_game(path) else int(bool(likeliest_functions(source.functions)))

    # What is unpacked or renamed lies in a scratch folder, but is reported under its own name.

    def _new_folder(self, standing_for: Path) -> Path:
        (folder := self._scratch() / f"{id(self)}-{next(self._numbers)}").mkdir()
        self._shown[folder] = Path(self._called(standing_for))
        return folder

    def _unpacked(self, archive: Path, share: float) -> Path:
        folder = self._new_folder(archive)
        self._damaged += self._unpacker.unpack(archive, folder, share)
        return folder

    def _damage_in(self, path: Path) -> Fault | None:
        found = next((each.name for each in self._damaged if each.is_relative_to(path)), None)
        return Fault("unclear", f"its {found} is damaged or locked in the zip") if found else None

    def _called(self, path: Path) -> str:
        ours = next((each for each in (path, *path.parents) if each in self._shown), None)
        return str(self._shown[ours] / path.relative_to(ours) if ours else path)

    def _named(self, found: Submission, submission: str) -> Submission:
        called = self._called(found.path)
        shown_as = "" if called == str(found.path) else called
        return found._replace(label=submission, shown_as=shown_as)


def are_one_program(entries: list[Submission], folder: Path) -> bool:
    """Say whether these are a project's loose files, one of which imports all the others."""
    paths = [each.path for each in entries]
    if len(paths) < 2 or not all(path.parent == folder for path in paths):
        return False
    if any(each.student for each in entries) or not all(map(_is_python, paths)):
        return False
    stems = {path.stem for path in paths}
    return any(stems <= {path.stem, *Source.of(path).imports()} for path in paths)


def _unclear(path: Path, question: str) -> Submission:
    return Submission(path, problem=Fault("unclear", question))


def _is_installed(module: str) -> bool:
    return bool((spec := PathFinder.find_spec(module, package_folders())) and spec.origin)


def _plays_by_itself(path: Path) -> bool:
    """Say whether a file is a game of its own, and so no part of another that names it."""
    return is_a_program(path) and (not is_a_script(path) or bool(_READS_KEYS.search(text_of(path))))


def _is_a_report(path: Path) -> bool:
    """Say whether a file is an earlier report. Source code is none, whatever its comments say."""
    suffix = path.suffix.lower()
    if is_python_name(path) or (suffix in LAUNCHERS and not suffix.startswith(".htm")):
        return False
    with suppress(OSError):
        return path.is_file() and kind_of(path) in (Kind.MARKS, Kind.AUDIT, Kind.MATCH)
    return False


def _copy(path: Path, target: Path) -> None:
    if path.is_dir():
        shutil.copytree(path, target, symlinks=True)
    else:
        shutil.copyfile(path, target, follow_symlinks=False)


def _is_a_wrapper(path: Path) -> bool:
    """Say whether the only entry of an archive is the folder that was zipped."""
    return path.is_dir() and not is_named_by_a_platform(path)


def _programs(files: list[Path]) -> tuple[list[Path], set[Path]]:
    """Return the files that start a program in a language other than Python, and their parts.

    A file that another program uses counts only as a part.
    """
    starts = [path for path in files if is_a_program(path)]
    parts = {part.resolve() for path in starts for part in parts_of(path)}
    return [path for path in starts if path.resolve() not in parts], parts


def _serves(helper: Path, files: list[Path], sources: dict[Path, Source]) -> bool:
    """Say whether another of the files imports `helper`, to start a game or to use its search."""
    return any(
        helper.stem in sources[path].imports()
        and (sources[path].moves_by(sources[helper]) or is_a_python_game(path))
        for path in files
        if path != helper
    )


def _why_none_of(files: list[Path]) -> Fault:
    for path in files:
        if not _is_python(path) and not _NOT_WORK.fullmatch(path.name):
            return Fault("unclear", f"its {path.name} {why_no_bot(path)}")
    only = listed([path.name for path in files], 8, "and")
    return Fault("load", f"There is no bot here, only {only}." if files else "The folder is empty.")


def _is_python(path: Path) -> bool:
    return is_python_name(path) and (path.is_file() or not os.path.exists(path))


def _listing(folder: Path) -> list[Path]:
    def with_numbers_in_order(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), path.name.lower()), path.name

    inside = (each for each in folder.iterdir() if not LITTER.fullmatch(each.name))
    return sorted(inside, key=with_numbers_in_order)


def _files_under(folder: Path) -> list[Path]:
    """List the files under a folder: Python files first, and then the least deeply nested.

    A link to a folder is not followed.
    """
    folders = [folder]
    files: list[Path] = []
    for each in folders:
        if len(folders) + sum(map(is_python_name, files)) > _MOST_FILES:
            break
        inside = _listing(each)
        files += [path for path in inside if not path.is_dir()]
        folders += [path for path in inside if path.is_dir() and not path.is_symlink()]
    return sorted(files, key=lambda path: not is_python_name(path))[:_MOST_FILES]
