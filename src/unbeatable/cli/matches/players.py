"""A player in a match is a level of the engine, `random`, `mcts` or a user's bot."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from random import Random
from typing import Any

from unbeatable.audits.bots.loading import loaded_bot
from unbeatable.audits.bots.strategy import is_a_strategy
from unbeatable.audits.classes.roster import Roster, require_a_sandbox
from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.findings import NoBotError
from unbeatable.audits.limits import Limits
from unbeatable.audits.matches import BotPlayer, Chooser, engine_player, random_player
from unbeatable.audits.reports.as_text import fault_as_text
from unbeatable.audits.submission import Assignment
from unbeatable.engine.backend import backend_for
from unbeatable.engine.budget import Budget, LimitError, SearchLimits, checked_memory
from unbeatable.engine.chance import has_chance
from unbeatable.engine.contract import sample_positions, widest_score
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import LOOKAHEAD, checked_level
from unbeatable.engine.search.mcts import MonteCarlo
from unbeatable.engine.solver import Solver, solver_for_play
from unbeatable.engine.words import quoted

_NAMES = *LOOKAHEAD, "random", "mcts"

_PLAYOUTS_DEPTH = 7
"""Without a time limit, `mcts` searches to this depth, which means 1,024 playouts for a move."""


@dataclass(frozen=True)
class Terms:
    """The terms of a match are the settings that all of its games share."""

    start: Game[Any]
    game: str
    """`start` was loaded by this name, and a worker process uses the name to load the game too."""
    players: tuple[str, str]
    opening: int
    """Each game begins with this many plies at random."""
    seed: int
    limits: SearchLimits
    """Each move has these limits. A bot is held to the time only if the user gave one."""
    memory: float
    book: bool
    options: Options
    trust: bool = False
    isolate: bool = False

    def assignment(self) -> Assignment:
        """Return what a bot must do. It has the match's time limit only if the user gave one."""
        time = None if self.limits.is_default_time else self.limits.time
        limits = Limits(time, trust=self.trust, isolate=self.isolate)
        return Assignment(self.start, self.game, self.options, limits)


def is_a_bot(name: str) -> bool:
    """Say whether a player's name stands for a user's bot, and not for a built-in player."""
    return name.lower() not in _NAMES


def checked_player(name: str) -> str:
    """Return a player's name, or raise `InputError` for a word that names nothing.

    A plain word must be a built-in player, a file or a program.
    """
    if is_a_bot(name) and name.isalpha() and not (os.path.exists(name) or shutil.which(name)):
        raise InputError(f"there is no player {quoted(name)}; name a bot, or {', '.join(_NAMES)}")
    return name


def check_the_sandbox(terms: Terms) -> str:
    """Raise `InputError` if the bots need a sandbox and none works. Return a warning, or ""."""
    limits = terms.assignment().limits
    bots = {name for name in terms.players if is_a_bot(name) and not is_a_strategy(name)}
    return require_a_sandbox(limits, are_several=len(bots) > 1) if bots else ""


@contextmanager
def player(name: str, terms: Terms, seed: int) -> Iterator[Chooser]:
    """Start the named player, and yield the function that chooses its moves."""
    if is_a_bot(name):
        with _bot(name, terms) as choose:
            yield choose
    elif name.lower() == "random":
        yield random_player
    else:
        yield _mcts(terms, seed) if name.lower() == "mcts" else _engine(name, terms)


@cache
def _shared_solver(memory: float) -> Solver:
    """Return the solver that this process reuses for every game with chance.

    The solver's scores do not depend on earlier games, so a seed still repeats a match.
    """
    return Solver(memory=memory, threads=1)


def _engine(name: str, terms: Terms) -> Chooser:
    level = checked_level(name)
    if has_chance(terms.start):
        solver = _shared_solver(terms.memory)
    else:
        solver = solver_for_play(terms.memory, 1, terms.book)
    return engine_player(level, solver, terms.limits)


def _sampled_max_score(start: Game[Any]) -> int:
    """Return the game's `max_score`, or the widest possible score if a sampled game exceeds it."""
    ends = (each.outcome() or 0 for each in sample_positions(start, widest_score(start)))
    return start.max_score if max(map(abs, ends)) <= start.max_score else widest_score(start)


def _mcts(terms: Terms, seed: int) -> Chooser:
    max_score, memory = _sampled_max_score(terms.start), checked_memory(terms.memory)
    has_clock = not terms.limits.is_default_time
    # The moment at which compiled rules take over depends on timing. So a match without a time
    # limit stays in Python, where its seed repeats it.
    search = MonteCarlo[Any](max_score, memory, seed=seed)
    if has_clock:
        search = backend_for(terms.start, memory, 1, max_score).monte_carlo(terms.start, seed)

    def choose(match: Match[Any], _: Random) -> Any:
        position, budget = match.position, Budget(terms.limits.time if has_clock else None)
        move = next(iter(position.moves()))
        with suppress(LimitError):
            for depth in count(1) if has_clock else [_PLAYOUTS_DEPTH]:
                for estimate in search.search(position, depth, budget):
                    move = estimate.line[0]
                if estimate.complete:
                    break
        return move

    return choose


@contextmanager
def _bot(name: str, terms: Terms) -> Iterator[Chooser]:
    rivals = [other for other in terms.players if other != name and is_a_bot(other)]
    assignment = terms.assignment()

    def choose(match: Match[Any], random: Random) -> Any:
        with _asking_if_unclear(name):
            return chooser(match, random)

    with (
        _asking_if_unclear(name),
        Roster(assignment, rivals=rivals) as roster,
        loaded_bot(roster.one_submission(name), assignment, may_play=False) as (bot, workspace),
    ):
        chooser = BotPlayer(bot)
        yield choose
        workspace.check_that_it_had_its_data()


@contextmanager
def _asking_if_unclear(name: str) -> Iterator[None]:
    """Raise `InputError` if the named bot fails for a reason that may not be its own.

    That ends the match, since a forfeit would blame the bot for what we or its sandbox did.
    """
    try:
        yield
    except NoBotError as error:
        if error.fault.kind != "unclear":
            raise
        details = fault_as_text(error.fault)
        raise InputError(f"{quoted(name, 200)} needs a look.\n{details}") from None
