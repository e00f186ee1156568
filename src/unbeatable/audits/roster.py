"""Finds the bots that the arguments name: files, functions in them, and folders of them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

from unbeatable.audits.bots.bot import Bot, Limits, NoBotError, Reply, Script
from unbeatable.audits.bots.command import FILE, CommandBot, words_of
from unbeatable.audits.bots.convention import Options
from unbeatable.audits.bots.file import FileBot
from unbeatable.audits.findings import Fault
from unbeatable.audits.submissions import Entry, Folder, is_python_name, why_no_bot
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.rules import is_ours
from unbeatable.core.words import quoted

_WITH_FUNCTION = re.compile(r"(.+):((?!\d)\w+(?:\.\w+)*)", re.DOTALL)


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

    def _bot(self, entry: Entry, command: str | None) -> Bot:
        start, options, limits = self.start, self.options, self.limits
        if entry.problem:
            return _Missing(entry.name, entry.problem)
        if command is not None:
            return CommandBot(entry.name, words_of(command, entry.name), start, options, limits)
        if not is_ours(start) and not self.game:
            raise InputError("a bot in a file needs the game by name, as in game='my_game.py'")
        game_file = None if is_ours(start) else self.game
        return FileBot(entry.name, entry.path, entry.function, start, game_file, options, limits)

    def _entries(self, name: str, is_python: bool) -> list[Entry]:
        path, function = _split(name)
        if function and self.options.call:
            raise InputError("name the function once: after the colon or in --call")
        if not name or not os.path.exists(path):
            advice = '; to run a command, give --command "..."' if " " in name else ""
            raise InputError(f"there is no file or folder {quoted(name, 200)}{advice}")
        if not path.is_dir():
            if is_python and not is_python_name(path):
                raise InputError(f"{quoted(name, 200)} {why_no_bot(path)}")
            return [Entry(path, function)]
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
