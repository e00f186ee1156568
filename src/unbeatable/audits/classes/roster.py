"""This module finds the submissions that the arguments name: files, commands and classes."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from glob import glob
from itertools import chain
from pathlib import Path
from typing import Self

from unbeatable.audits.bots.command import words_of
from unbeatable.audits.bots.strategy import is_a_strategy
from unbeatable.audits.classes.archives import is_an_archive
from unbeatable.audits.classes.folders import Folder, are_one_program, is_a_program, why_no_bot
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.findings import Fault
from unbeatable.audits.hosts.languages import LAUNCHERS, has_functions
from unbeatable.audits.hosts.pages.sites import app_at, is_an_address
from unbeatable.audits.hosts.python.source import ADAPTER, adapter_for, is_python_name
from unbeatable.audits.limits import Limits
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.audits.workspaces.access import FILE, Command
from unbeatable.audits.workspaces.fence import Fence
from unbeatable.audits.workspaces.parts import real
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import is_built_in
from unbeatable.engine.words import listed, printable, quoted
from unbeatable.games.mnk import TicTacToe
from unbeatable.system.sandbox.contents import is_common
from unbeatable.system.sandbox.probe import why_no_sandbox

_WITH_FUNCTION = re.compile(r"(.+):((?!\d)\w+(?:\.\w+)*)", re.DOTALL)


def require_a_sandbox(limits: Limits, are_several: bool) -> str:
    """Refuse to run bots with no sandbox, unless there is only one. Return any warning for it."""
    if limits.trust or not (cause := why_no_sandbox()):
        return ""
    if limits.isolate or are_several:
        what = "--isolate" if limits.isolate else "a folder, an archive or several bots"
        raise InputError(
            f"a sandbox is needed for {what}, but none works here: {cause}. Run this under WSL or "
            "in a container (see docs/sandbox.md), or give --trust to run the bots with your own "
            "rights."
        )
    return f"The bot runs with your own rights, since no sandbox works here: {cause}."


@dataclass
class Roster:
    """A roster finds submissions. What it unpacks is kept until the end of its `with` block."""

    assignment: Assignment
    commands_are_games: bool = False
    """This is true if a command starts a console game, and does not answer positions."""
    is_one_student: bool = False
    """This is true if a folder is one submission, and not a class."""
    rivals: Sequence[str] = ()
    """These name other bots in the same run, whose files these bots may not see."""

    def __post_init__(self) -> None:
        self.warning = ""
        """If a bot is to run with no sandbox, the user must be told this."""
        self.limits, self._options = self.assignment.limits, self.assignment.options
        self._own = Workspace(self.limits)
        self._classes: list[Folder] = []
        self.has_folder = False
        """This is true if the bots are those of a whole class, from its folder or archive."""

    @property
    def left_out(self) -> str:
        """Name every file in the folders that is not taken for a bot."""
        names = [path.name for folder in self._classes for path in folder.left_out]
        return printable(listed(names, len(names))) if self.has_folder else ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._own.clear()

    def submissions(
        self, names: Sequence[str], command: str | None = None, reports: Iterable[str] = ()
    ) -> list[Submission]:
        """Return what some names stand for, apart from the `reports` that the audit writes."""
        if command is not None and (FILE in command) != bool(names):
            option = "--program" if self.commands_are_games else "--command"
            raise InputError(f'to run files with {option}, give both: {option} "node {FILE}" bots/')
        if command is not None and not names:
            words = words_of(command)
            self.warning = require_a_sandbox(self.limits, are_several=False)
            fence = Fence(taken=self._places_of_rivals(), claimed={Path.cwd(), *_places_in(words)})
            return [
                self._checked(
                    self._with_a_command(
                        Submission(Path(), shown_as=command, fence=fence), Command(words)
                    )
                )
            ]
        if len(names) == 1 and command is None and is_a_strategy(names[0]):
            return [Submission(Path(names[0]))]
        if command is None and any(map(is_an_address, names)):
            if len(names) > 1:
                raise InputError("an app's address is audited by itself; name no other bot")
            app = Submission(Path(), shown_as=names[0], is_a_game=True, app=app_at(names[0]))
            return [self._checked(app)]
        # Windows's shells leave a pattern such as *.py to the program.
        names = [each for name in names for each in _matches(name)]
        self._check_the_sandbox([_split(name)[0] for name in names])
        found = (entry for name in names for entry in self._entries(name, command is None))
        outputs = set(map(real, reports))
        entries = [entry for entry in dict.fromkeys(found) if real(entry.path) not in outputs]
        if not entries:
            raise InputError("there is no bot here, only the reports")
        named = [entry.label for entry in entries if entry.label]
        are_distinct = len(set(named)) == len(named)  # If not, their paths tell them apart.
        submissions = []
        for entry, fence in zip(entries, self._fences(entries, outputs), strict=True):
            submission = entry._replace(fence=fence, label=entry.label if are_distinct else "")
            if command is not None and not entry.problem:
                file = str(entry.path) if entry.shown_as else entry.name
                submission = self._with_a_command(submission, Command(words_of(command), file))
            submissions.append(self._checked(submission))
        return submissions

    def _check_the_sandbox(self, paths: Sequence[Path]) -> None:
        are_several = len({*map(real, paths)}) > 1 or any(map(holds_many_files, paths))
        self.warning = require_a_sandbox(self.limits, are_several)
        for path in paths if are_several and not self.limits.trust else ():
            if is_common(path):
                raise InputError(
                    f"{quoted(str(path), 200)} lies among the system's or Python's own files, "
                    "which every bot can read; move it"
                )

    def _fences(self, entries: Sequence[Submission], reports: set[Path]) -> list[Fence]:
        """Return a fence for each bot, which keeps it from the others and from the reports."""
        shared = {real(folder.path) for folder in self._classes}
        claims = [_claims_of(entry) for entry in entries]
        homes = [real(entry.folder or entry.path.parent) for entry in entries]
        taken = {*reports, *self._places_of_rivals(), *chain(*claims), *homes}
        taken |= {real(folder.given) for folder in self._classes if is_an_archive(folder.given)}
        taken |= {_place_of(work) for folder in self._classes for work in folder.private_entries()}
        return [
            Fence(
                folder=home if entry.folder else None,
                owns_the_folder=bool(entry.folder) and home not in shared,
                taken=taken,
                claimed={*claimed, home},
            )
            for entry, claimed, home in zip(entries, claims, homes, strict=True)
        ]

    def _places_of_rivals(self) -> set[Path]:
        return _places_in(word for name in self.rivals for word in (name, *name.split()))

    def one_submission(self, name: str) -> Submission:
        """Return the bot that a name stands for in a match: a file of functions, or a command."""
        path, _ = _split(name)
        if (has_functions(path) or is_a_strategy(name)) and (
            os.path.exists(path) or len(name.split()) == 1
        ):
            return self.submissions([name])[0]
        if os.path.exists(path) and is_a_program(path):
            raise InputError(f"{quoted(name, 200)} is a whole game; run it to play against it")
        if os.path.exists(path) and path.is_dir():
            raise InputError(f"{quoted(name, 200)} is a folder; name one bot")
        return self.submissions([], name)[0]

    def _with_a_command(self, submission: Submission, command: Command) -> Submission:
        if not self.commands_are_games and self._options != Options(
            numbering=self._options.numbering
        ):
            raise InputError("--call, --board and --marks are for functions, not for a command")
        return submission._replace(command=command, is_a_game=self.commands_are_games)

    def _checked(self, submission: Submission) -> Submission:
        """Refuse a submission that the assignment does not suit. In a class, it needs a look."""
        start, path = self.assignment.start, submission.path
        if submission.problem or (submission.command and not submission.is_a_game):
            return submission
        if has_functions(path) and not submission.command:
            if not is_built_in(start) and not self.assignment.game:
                raise InputError("a bot in a file needs the game by name, as in game='my_game.py'")
            if is_python_name(path):
                self._options.check_the_call()
            return submission
        if start != TicTacToe():
            cause = (
                f"a whole program is played only at tic-tac-toe; for {start.game_name}, make "
                'it answer positions, and give --command "..."'
            )
        elif self._options != Options():
            cause = "--call, --board, --marks and --numbering are not for a whole program"
        else:
            return submission
        if submission.folder:
            return submission._replace(problem=Fault("unclear", cause))
        raise InputError(cause)

    def _entries(self, name: str, is_python: bool) -> list[Submission]:
        path, function = _split(name)
        if function and self._options.call:
            raise InputError("name the function once: after the colon or in --call")
        wanted = function or re.split(r"\W", self._options.call or "")[0]
        if not name or not os.path.exists(path):
            if is_python and (found := self._one_of_a_class(path, function, wanted)):
                return found
            advice = '; to run a command, give --command "..."' if " " in name else ""
            raise InputError(f"there is no file or folder {quoted(name, 200)}{advice}")
        if not holds_many_files(path):
            if is_python and path.suffix.lower() not in LAUNCHERS:
                raise InputError(f"{quoted(name, 200)} {why_no_bot(path)}")
            if is_python and function and not has_functions(path):
                raise InputError(
                    "only a function in Python or JavaScript can be named; "
                    f"audit {quoted(str(path), 200)}"
                )
            return [Submission(path, function)]
        folder = Folder(path, function, wanted, lambda: self._own.path)
        if self.is_one_student and is_python:
            return [folder.as_one_submission()]
        entries = folder.submissions() if is_python else folder.files()
        if is_python and are_one_program(entries, path):
            return [folder.as_one_submission()]
        self._classes.append(folder)
        self.has_folder = True
        return entries

    def _one_of_a_class(self, path: Path, function: str | None, wanted: str) -> list[Submission]:
        """Return the submission that a class's report calls by this path, as in `a.zip/b/c.py`."""
        whole = next((each for each in path.parents if os.path.exists(each)), None)
        if not (whole and whole.name and holds_many_files(whole)):
            return []
        with suppress(InputError):
            folder = Folder(whole, function, wanted, lambda: self._own.path)
            found = [each for each in folder.submissions() if each.shown_as == str(path)]
            self._classes.append(folder)
            return found
        return []


def _places_in(words: Iterable[str]) -> set[Path]:
    """Return the files that some words name, and the folders of those files."""
    files = [real(file) for file, _ in map(_split, words) if os.path.isfile(file)]
    return {*files, *(file.parent for file in files)}


def holds_many_files(path: Path) -> bool:
    return os.path.isdir(path) or (os.path.isfile(path) and is_an_archive(path))


def _place_of(path: Path) -> Path:
    """Return where a file lies. If it is a link, that is the link's own place."""
    return real(path.parent) / path.name


def _claims_of(entry: Submission) -> set[Path]:
    """Return the files that are plainly a submission's: its bot, and what an adapter adapts."""
    path = _place_of(entry.path)
    if not path.name.endswith(ADAPTER):
        return {path}
    return {path, *(each for each in path.parent.iterdir() if adapter_for(each.stem) == path.name)}


def _matches(name: str) -> list[str]:
    is_pattern = "*" in name and not os.path.exists(_split(name)[0])
    return (is_pattern and sorted(glob(name))) or [name]  # noqa: PTH207 (it may be absolute)


def _split(name: str) -> tuple[Path, str | None]:
    found = _WITH_FUNCTION.fullmatch(name)
    if found and not os.path.exists(Path(name)):
        return Path(found[1]), found[2]
    return Path(name), None
