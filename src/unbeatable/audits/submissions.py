"""Finds the bots that the arguments name: files, functions in them, and a class's folder."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any, NamedTuple

from unbeatable.audits.bot import Bot, Limits, NoBotError, Reply, Script
from unbeatable.audits.command import FILE, CommandBot, words_of
from unbeatable.audits.convention import Options
from unbeatable.audits.findings import Fault
from unbeatable.audits.python.file import FileBot
from unbeatable.audits.python.source import (
    ADAPTER,
    Source,
    adapter_for,
    is_cs50,
    likeliest_functions,
)
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, is_built_in
from unbeatable.words import listed, quoted

MOST_BOTS = 5_000
_MOST_FILES = 200
"""The most files that are looked at in one submission."""

_NOT_A_BOT = re.compile(r"(runner|setup|conftest|__init__|tests?|test_.*|.*_test)\.py", re.I)
_LITTER = re.compile(r"\..*|__pycache__|__MACOSX|node_modules|venv|site-packages|Thumbs\.db")
_NOT_WORK = re.compile(
    r"(?!.*\.py\.txt$).*\.(md|txt|html?|csv|jsonl?|toml|ini|cfg|ttf|otf|png|jpg|svg|pyc|pkl|npy)"
    r"|license|makefile|readme",
    re.I,
)
_RENAMED = re.compile(r"([^_]+)_(?:late_)?(?:\d+_)+(.+)", re.I)
_ARCHIVES = ".zip", ".rar", ".7z", ".tar", ".gz", ".tgz"

_WITH_FUNCTION = re.compile(r"(.+):((?!\d)\w+(?:\.\w+)*)", re.DOTALL)


class Submission(NamedTuple):
    path: Path
    function: str | None = None
    problem: Fault | None = None
    """Why a submission has no one bot."""
    submission: str = ""
    other_files: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.path}:{self.function}" if self.function else str(self.path)


def is_python_name(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".pyw")


def why_no_bot(path: Path) -> str:
    """Words to follow the name of a file that is not Python's."""
    if path.suffix.lower() in _ARCHIVES:
        return "is an archive; unpack it first"
    if path.suffix.lower() == ".ipynb":
        return "is a notebook; export it first, as with: jupyter nbconvert --to script"
    if ".py" in path.suffixes:
        return "does not end in .py; rename it first"
    return 'is not a .py file; for another language, give --command, as in --command "node bot.js"'


class Folder:
    def __init__(self, path: Path, function: str | None, wanted: str) -> None:
        """`wanted` is a name that every bot defines, if one is known."""
        self._path, self._function, self._wanted = path, function, wanted
        self._inside = _listing(path)
        if len(self._inside) > MOST_BOTS:
            raise InputError(f"a folder may have {MOST_BOTS:,} entries, not {len(self._inside):,}")
        self.left_out: list[Path] = []

    def files(self) -> list[Submission]:
        if not self._inside:
            raise InputError(f"there are no files in {self._path}")
        return [Submission(each, submission=each.name) for each in self._inside]

    def submissions(self) -> list[Submission]:
        """Each Python file is a bot, unless it only serves another. Each folder holds one bot."""
        sources = {each: Source.of(each) for each in self._inside if _is_python(each)}
        runners = _renamed_runners(sources)
        imports = {
            path: source.imports() - {path.stem} - sys.stdlib_module_names
            for path, source in sources.items()
            if not _NOT_A_BOT.fullmatch(path.name) and path not in runners
        }
        renamed = _renamed_helpers(imports)
        helpers = set().union(*imports.values(), (helper.stem for helper in renamed.values()))
        adapted = {path for path in imports if path.with_name(adapter_for(path.stem)) in imports}
        entries = []
        for path in self._inside:
            source = sources.get(path) or Source.of(path / "__init__.py")
            is_helper = path.stem in helpers and source.is_readable and not self._merit(source)
            if is_helper or path in adapted:
                self.left_out.append(path)
            elif path.is_dir():
                entries.append(self._in_folder(path))
            elif path in renamed:
                advice = "put the two in a folder, under the names that they had"
                cause = f"it imports a file that seems to be {renamed[path].name} now; {advice}"
                entries.append(Submission(path, problem=Fault("unclear", cause)))
            elif path in imports:
                entries.append(Submission(path, self._function))
            elif path in sources or _NOT_WORK.fullmatch(path.name):
                self.left_out.append(path)
            else:
                entries.append(Submission(path, problem=Fault("unclear", f"it {why_no_bot(path)}")))
        if not entries:
            raise InputError(f"there are no .py files in {self._path}")
        return [e._replace(submission=e.path.relative_to(self._path).parts[0]) for e in entries]

    def _in_folder(self, folder: Path) -> Submission:
        try:
            inside = _files_under(folder)
        except OSError as error:
            cause = f"The folder can't be read: {error.strerror}"
            return Submission(folder, problem=Fault("load", cause))
        sources = {path: Source.of(path) for path in inside if _is_python(path)}
        merits = {path: self._merit(source) for path, source in sources.items()}
        files = [path for path in merits if not _NOT_A_BOT.fullmatch(path.name)]
        if not (files := files or [path for path in merits if merits[path]]):
            return Submission(folder, problem=_why_none_of(inside))

        signs = [(int(path.name.lower() == "tictactoe.py"), merits[path]) for path in files]
        # The contents count before the name, unless a tictactoe.py shows no bot: it may be broken.
        ranks = signs if (1, 0) in signs else [(merit, named) for named, merit in signs]
        best = [path for path, rank in zip(files, ranks, strict=True) if rank == max(ranks)]
        adapters = [path for path in files if path.name.endswith(ADAPTER) and merits[path]]
        best = adapters or [p for p in best if not _serves(p, best, sources)] or best
        if len(best) == 1:
            others = (path for path in files if path not in best and merits[path])
            names = tuple(str(path.relative_to(folder)) for path in others)
            return Submission(best[0], self._function, other_files=names)
        choices = listed([str(path.relative_to(folder)) for path in best], 8)
        question = f"any of these may be the bot, so audit one by name: {choices}"
        return Submission(folder, problem=Fault("unclear", question))

    def _merit(self, source: Source) -> int:
        """How surely a file is a bot."""
        if self._wanted:
            return int(self._wanted.partition(".")[0] in source.defined())
        return 2 if is_cs50(source.functions) else int(bool(likeliest_functions(source.functions)))


def _serves(helper: Path, files: list[Path], sources: dict[Path, Source]) -> bool:
    """Whether it has only a search, with which one of the files chooses its move."""
    return any(
        helper.stem in sources[path].imports() and sources[path].moves_by(sources[helper])
        for path in files
    )


def _why_none_of(files: list[Path]) -> Fault:
    for path in files:
        if not _is_python(path) and not _NOT_WORK.fullmatch(path.name):
            return Fault("unclear", f"its {path.name} {why_no_bot(path)}")
    only = listed([path.name for path in files], 8, "and")
    return Fault("load", f"There is no bot here, only {only}." if files else "The folder is empty.")


def _by_student(paths: Iterable[Path]) -> dict[tuple[str, str], Path]:
    """A course platform may put a student's name and some numbers before each file's own name."""
    named = ((_RENAMED.fullmatch(path.stem), path) for path in paths)
    return {(found[1], found[2]): path for found, path in named if found}


def _renamed_runners(paths: Iterable[Path]) -> set[Path]:
    """Those of students who have handed in something else too."""
    files = _by_student(paths)
    others = {student for student, name in files if name != "runner"}
    return {files[student, "runner"] for student in others if (student, "runner") in files}


def _renamed_helpers(imports: dict[Path, set[str]]) -> dict[Path, Path]:
    """For a file that imports one by the name that it used to have, that file."""
    stems, by_student = {path.stem for path in imports}, _by_student(imports)
    return {
        path: helper
        for path, names in imports.items()
        for name in sorted(names - stems)
        if (helper := by_student.get((path.stem.partition("_")[0], name), path)) != path
    }


def _is_python(path: Path) -> bool:
    return is_python_name(path) and (path.is_file() or not os.path.exists(path))


def _listing(folder: Path) -> list[Path]:
    def with_numbers_in_order(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), path.name.lower()), path.name

    inside = (each for each in folder.iterdir() if not _LITTER.fullmatch(each.name))
    return sorted(inside, key=with_numbers_in_order)


def _files_under(folder: Path) -> list[Path]:
    """The nearest first, and Python's before the others. A link to a folder is not followed."""
    folders = [folder]
    files: list[Path] = []
    for each in folders:
        if len(folders) + sum(map(is_python_name, files)) > _MOST_FILES:
            break
        inside = _listing(each)
        files += [path for path in inside if not path.is_dir()]
        folders += [path for path in inside if path.is_dir() and not path.is_symlink()]
    return sorted(files, key=lambda path: not is_python_name(path))[:_MOST_FILES]


class _Missing(Bot):
    def __init__(self, name: str, fault: Fault) -> None:
        super().__init__(name)
        self._fault = fault

    def load(self) -> None:
        raise NoBotError(self._fault)

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        raise NoBotError(self._fault)


@dataclass
class Roster:
    start: Game[Any]
    game: str | None
    """The name that `start` was loaded by."""
    options: Options
    limits: Limits

    def __post_init__(self) -> None:
        self.options.check(self.start)
        self.left_out: list[Path] = []
        """The files in the folders that are not taken for bots."""
        self.has_folder = False

    def bots(
        self, names: Sequence[str], command: str | None = None, reports: Iterable[str] = ()
    ) -> list[Bot]:
        """`reports` are where the audit writes, which may be among the submissions."""
        if command is not None and (FILE in command) != bool(names):
            raise InputError(
                f'to run files with --command, give both: --command "node {FILE}" bots/'
            )
        if command is not None and not names:
            return [CommandBot(command, words_of(command), self.start, self.options, self.limits)]
        # Windows's shells leave a pattern such as *.py to the program.
        names = [each for name in names for each in _matches(name)]
        found = (entry for name in names for entry in self._entries(name, command is None))
        reports = set(map(os.path.realpath, reports))
        entries = [e for e in dict.fromkeys(found) if os.path.realpath(e.path) not in reports]
        if not entries:
            raise InputError("there is no bot here, only the reports")
        named = [entry.submission for entry in entries if entry.submission]
        are_distinct = len(set(named)) == len(named)  # If not, their paths tell them apart.
        bots = []
        for entry in entries:
            bots.append(bot := self._bot(entry, command))
            bot.submission = entry.submission if are_distinct else ""
            bot.other_files = entry.other_files
        return bots

    def one_bot(self, name: str) -> Bot:
        """A Python file, or else a command."""
        path, _ = _split(name)
        if is_python_name(path) and (os.path.exists(path) or len(name.split()) == 1):
            return self.bots([name])[0]
        if os.path.exists(path) and path.is_dir():
            raise InputError(f"{quoted(name, 200)} is a folder; name one bot")
        return self.bots([], name)[0]

    def _bot(self, entry: Submission, command: str | None) -> Bot:
        start, options, limits = self.start, self.options, self.limits
        if entry.problem:
            return _Missing(entry.name, entry.problem)
        if command is not None:
            return CommandBot(entry.name, words_of(command, entry.name), start, options, limits)
        if not is_built_in(start) and not self.game:
            raise InputError("a bot in a file needs the game by name, as in game='my_game.py'")
        game_file = None if is_built_in(start) else self.game
        return FileBot(entry.name, entry.path, entry.function, start, game_file, options, limits)

    def _entries(self, name: str, is_python: bool) -> list[Submission]:
        path, function = _split(name)
        if function and self.options.call:
            raise InputError("name the function once: after the colon or in --call")
        if not name or not os.path.exists(path):
            advice = '; to run a command, give --command "..."' if " " in name else ""
            raise InputError(f"there is no file or folder {quoted(name, 200)}{advice}")
        if not path.is_dir():
            if is_python and not is_python_name(path):
                raise InputError(f"{quoted(name, 200)} {why_no_bot(path)}")
            return [Submission(path, function)]
        self.has_folder = True
        wanted = function or re.split(r"\W", self.options.call or "")[0]
        folder = Folder(path, function, wanted)
        entries = folder.submissions() if is_python else folder.files()
        self.left_out += folder.left_out
        return entries


def _matches(name: str) -> list[str]:
    is_pattern = "*" in name and not os.path.exists(_split(name)[0])
    return (is_pattern and sorted(glob(name))) or [name]  # noqa: PTH207 (it may be absolute)


def _split(name: str) -> tuple[Path, str | None]:
    found = _WITH_FUNCTION.fullmatch(name)
    if found and not os.path.exists(Path(name)):
        return Path(found[1]), found[2]
    return Path(name), None
