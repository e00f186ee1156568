"""Finds the bots that the arguments name: files, functions in them, and folders of them."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from unbeatable.audits.bots.bot import Bot, Limits, NoBotError, Reply, Script
from unbeatable.audits.bots.command import FILE, CommandBot, words_of
from unbeatable.audits.bots.convention import Options
from unbeatable.audits.bots.file import FileBot
from unbeatable.audits.bots.source import Source, is_cs50, likeliest_functions
from unbeatable.audits.findings import Fault
from unbeatable.core.contract import is_ours
from unbeatable.core.errors import InputError, listed, quoted
from unbeatable.core.game import Game

MOST_BOTS = 5_000
_MOST_FILES = 200
"""In one submission."""

_WITH_FUNCTION = re.compile(r"(.+):((?!\d)\w+(?:\.\w+)*)", re.DOTALL)
_NOT_A_BOT = re.compile(r"(runner|setup|conftest|__init__|tests?|test_.*|.*_test)\.py", re.I)
_NOT_WORK = re.compile(r"\..*|__pycache__|__MACOSX|node_modules|venv|site-packages|Thumbs\.db")


class Entry(NamedTuple):
    path: Path
    function: str | None = None
    problem: Fault | None = None
    """Why a submission has no one bot."""

    @property
    def name(self) -> str:
        return f"{self.path}:{self.function}" if self.function else str(self.path)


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

    def bots(self, names: Sequence[str], command: str | None = None) -> list[Bot]:
        if command is not None and (FILE in command) != bool(names):
            raise InputError(
                f'to run files with --command, give both: --command "node {FILE}" bots/'
            )
        if command is not None and not names:
            return [CommandBot(command, words_of(command), self.start, self.options, self.limits)]
        found = (entry for name in names for entry in self._entries(name, command is None))
        entries = list(dict.fromkeys(found))
        return [self._bot(entry, command) for entry in entries]

    def one_bot(self, name: str) -> Bot:
        """A Python file, or else a command."""
        path, _ = _split(name)
        if path.suffix.lower() == ".py" and (_exists(path) or len(name.split()) == 1):
            return self.bots([name])[0]
        if _exists(path) and path.is_dir():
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
        if not name or not _exists(path):
            advice = '; to run a command, give --command "..."' if " " in name else ""
            raise InputError(f"there is no file or folder {quoted(name, 200)}{advice}")
        if not path.is_dir():
            if is_python and path.suffix.lower() not in (".py", ".pyw"):
                raise InputError(
                    f"{quoted(name, 200)} is not a .py file; for another language, give "
                    '--command, as in --command "node bot.js"'
                )
            return [Entry(path, function)]
        self.has_folder = True
        inside = _listing(path)
        if len(inside) > MOST_BOTS:
            raise InputError(f"a folder may have {MOST_BOTS:,} entries, not {len(inside):,}")
        if is_python:
            entries = list(self._submissions(inside, function))
        else:
            entries = [Entry(each) for each in inside]
        if not entries:
            raise InputError(f"there are no {'.py files' if is_python else 'files'} in {path}")
        return entries

    def _submissions(self, inside: list[Path], function: str | None) -> Iterator[Entry]:
        """Each Python file is a bot, unless it only serves another. Each folder holds one bot."""
        sources = {each: Source.of(each) for each in inside if _is_python(each)}
        users = [path for path in sources if not _NOT_A_BOT.fullmatch(path.name)]
        imported = {name for path in users for name in sources[path].imports() - {path.stem}}
        imported -= sys.stdlib_module_names
        for path in inside:
            source = sources.get(path) or Source.of(path / "__init__.py")
            if path.stem in imported and source.is_readable and not self._merit(source, function):
                self.left_out.append(path)
            elif path.is_dir():
                yield self._in_folder(path, function)
            elif path in sources and not _NOT_A_BOT.fullmatch(path.name):
                yield Entry(path, function)
            else:
                self.left_out.append(path)

    def _in_folder(self, folder: Path, function: str | None) -> Entry:
        try:
            files = [each for each in _python_files(folder) if not _NOT_A_BOT.fullmatch(each.name)]
        except OSError as error:
            return Entry(
                folder, problem=Fault("load", f"The folder can't be read: {error.strerror}")
            )
        if not files:
            return Entry(folder, problem=Fault("load", "There is no .py file in this folder."))
        signs = [
            (int(path.name.lower() == "tictactoe.py"), self._merit(Source.of(path), function))
            for path in files
        ]
        # The contents count before the name, unless a tictactoe.py shows no bot: it may be broken.
        ranks = signs if (1, 0) in signs else [(merit, named) for named, merit in signs]
        best = [path for path, rank in zip(files, ranks, strict=True) if rank == max(ranks)]
        if len(best) == 1:
            return Entry(best[0], function)
        names = listed([str(path.relative_to(folder)) for path in best], 8)
        question = f"any of these may be the bot, so audit one by name: {names}"
        return Entry(folder, problem=Fault("unclear", question))

    def _merit(self, source: Source, function: str | None) -> int:
        """How surely a file is a bot."""
        wanted = function or re.split(r"\W", self.options.call or "")[0]
        if wanted:
            return int(wanted.partition(".")[0] in source.defined())
        return 2 if is_cs50(source.functions) else int(bool(likeliest_functions(source.functions)))


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path raises on a name that is too long)


def _split(name: str) -> tuple[Path, str | None]:
    found = _WITH_FUNCTION.fullmatch(name)
    if found and not _exists(Path(name)):
        return Path(found[1]), found[2]
    return Path(name), None


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and (path.is_file() or not _exists(path))


def _listing(folder: Path) -> list[Path]:
    def with_numbers_in_order(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda digits: digits[0].zfill(12), path.name.lower()), path.name

    inside = (each for each in folder.iterdir() if not _NOT_WORK.fullmatch(each.name))
    return sorted(inside, key=with_numbers_in_order)


def _python_files(folder: Path) -> list[Path]:
    """The nearest first. A link to a folder is not followed."""
    folders = [folder]
    files: list[Path] = []
    for each in folders:
        if len(folders) + len(files) > _MOST_FILES:
            break
        inside = _listing(each)
        files += filter(_is_python, inside)
        folders += [path for path in inside if path.is_dir() and not path.is_symlink()]
    return files[:_MOST_FILES]
