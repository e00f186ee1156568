"""The players of a match: a level of the engine, `random`, `mcts`, or someone's bot."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from random import Random
from typing import Any

from unbeatable.audits.bot import Limits, NoBotError, Script
from unbeatable.audits.convention import Options
from unbeatable.audits.findings import Fault
from unbeatable.audits.refusals import SandboxError
from unbeatable.audits.reports.as_text import fault_as_text
from unbeatable.audits.strategy import is_a_strategy
from unbeatable.audits.submissions import Roster, require_a_sandbox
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

Chooser = Callable[[Match[Any], Random], Any]
"""Gives a player's move, or raises `NoBotError` if its bot fails."""

_NAMES = *LOOKAHEAD, "random", "mcts"
_NO_ANSWER = Fault("timeout", "it gave no answer in time")

_PLAYOUTS_DEPTH = 7
"""With no clock, `mcts` has 1,024 playouts for a move."""


@dataclass(frozen=True)
class Terms:
    """What is the same in every game of a match."""

    start: Game[Any]
    game: str
    """The name that `start` was loaded by."""
    players: tuple[str, str]
    opening: int
    """How many plies are played at random first."""
    seed: int
    limits: SearchLimits
    """Each move has these limits. A bot is held to the time only if the user gave one."""
    memory: float
    book: bool
    options: Options
    trust: bool = False
    isolate: bool = False

    def limits_on_a_bot(self) -> Limits:
        time = None if self.limits.is_default_time else self.limits.time
        return Limits(time, trust=self.trust, isolate=self.isolate)


def is_a_bot(name: str) -> bool:
    return name.lower() not in _NAMES


def checked_player(name: str) -> str:
    """Refuse a word that is no built-in player, no file and no program."""
    if is_a_bot(name) and name.isalpha() and not (os.path.exists(name) or shutil.which(name)):
        raise InputError(f"there is no player {quoted(name)}; name a bot, or {', '.join(_NAMES)}")
    return name


def check_the_sandbox(terms: Terms) -> str:
    """Refuse a match whose bots need a sandbox that is not here. Return any warning."""
    limits = terms.limits_on_a_bot()
    bots = {name for name in terms.players if is_a_bot(name) and not is_a_strategy(name)}
    return require_a_sandbox(limits, are_several=len(bots) > 1) if bots else ""


@contextmanager
def player(name: str, terms: Terms, seed: int) -> Iterator[Chooser]:
    if is_a_bot(name):
        with _bot(name, terms) as choose:
            yield choose
    elif name.lower() == "random":
        yield lambda match, random: random.choice(list(match.position.moves()))
    else:
        yield _mcts(terms, seed) if name.lower() == "mcts" else _engine(name, terms)


@cache
def _lasting_solver(memory: float) -> Solver:
    """For a game with chance. Its scores don't depend on earlier games, so a seed still holds."""
    return Solver(memory=memory, threads=1)


def _engine(name: str, terms: Terms) -> Chooser:
    level = checked_level(name)
    if has_chance(terms.start):
        solver = _lasting_solver(terms.memory)
    else:
        solver = solver_for_play(terms.memory, 1, terms.book)
    return lambda match, random: match.choices(solver, level, terms.limits).pick(random).move


def _widest_seen(start: Game[Any]) -> int:
    """A game's `max_score`; or the widest there can be, if it turns out to have margins unsaid."""
    ends = (each.outcome() or 0 for each in sample_positions(start, widest_score(start)))
    return start.max_score if max(map(abs, ends)) <= start.max_score else widest_score(start)


def _mcts(terms: Terms, seed: int) -> Chooser:
    max_score, memory = _widest_seen(terms.start), checked_memory(terms.memory)
    has_clock = not terms.limits.is_default_time
    # When compiled rules take over depends on the clock, so a match without one keeps to Python.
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
    roster = Roster(terms.start, terms.game, terms.options, terms.limits_on_a_bot(), rivals=rivals)

    def choose(match: Match[Any], random: Random) -> Any:
        with _naming_a_refusal(name):
            reply = bot.reply(match.position, Script(number=random.getrandbits(30) + 1))
        if reply.move is None:
            raise NoBotError(reply.fault or _NO_ANSWER)
        return list(match.position.moves())[reply.move]

    with _naming_a_refusal(name), roster, roster.one_bot(name) as bot:
        bot.load()
        yield choose
        bot.check_that_it_had_its_data()


@contextmanager
def _naming_a_refusal(name: str) -> Iterator[None]:
    """End the match if a bot's sandbox gets in its way, since a forfeit would blame the bot."""
    try:
        yield
    except SandboxError as error:
        details = fault_as_text(error.fault)
        raise InputError(f"{quoted(name, 200)} needs a look.\n{details}") from None
