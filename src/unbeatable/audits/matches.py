"""This module plays one game between two players, for a match or for an audit."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.protocol import Script
from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.chance import awaits_throw, thrown
from unbeatable.engine.game import Game, Player
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import Level
from unbeatable.engine.rank import sign_of
from unbeatable.engine.solver import Solver

Chooser = Callable[[Match[Any], Random], Any]
"""A chooser returns a player's next move. It raises `NoBotError` if the player's bot fails."""

_NO_ANSWER = Fault("timeout", "it gave no answer in time")


class Ending(NamedTuple):
    """An ending says how one game went."""

    match: Match[Any]
    score: int
    """This is 1 if the player who moved first won, 0 for a draw, and -1 if that player lost."""
    forfeit: Fault | None = None
    """If the loser's bot failed, this says how."""


def play_game(
    start: Game[Any],
    players: Sequence[Chooser],
    random: Random,
    most_plies: int,
    opening: Sequence[Chooser] = (),
) -> Ending:
    """Play a game in which the first of the players moves first. It is drawn after `most_plies`.

    Each chooser in `opening` makes one of the first moves, in the place of a player.
    """
    match, first, plies = Match(start), None, 0
    while match.outcome() is None and plies < most_plies:
        position = match.position
        if awaits_throw(position):
            match.play(thrown(position, random))
            continue
        first = first or Player(position.turn)
        choose = opening[plies] if plies < len(opening) else players[position.turn != first]
        try:
            match.play(choose(match, random))
        except NoBotError as error:
            return Ending(match, -position.turn * first, error.fault)
        plies += 1
    return Ending(match, int(sign_of(match.outcome() or 0) * (first or start.turn)))


def random_player(match: Match[Any], random: Random) -> Any:
    return random.choice(list(match.position.moves()))


def engine_player(level: Level, solver: Solver, limits: SearchLimits) -> Chooser:
    return lambda match, random: match.choices(solver, level, limits).pick(random).move


class BotPlayer:
    """This is the chooser for a bot. The game's seed also settles the bot's random choices."""

    def __init__(self, bot: Bot, is_fresh_in_each_game: bool = False) -> None:
        self.bot, self._is_fresh_in_each_game = bot, is_fresh_in_each_game
        self.on_reply: Callable[[Game[Any], Script, Reply], None] = lambda *_: None
        self._match: Match[Any] | None = None
        self._last_call = 0

    def __call__(self, match: Match[Any], random: Random) -> Any:
        if match is not self._match and self._is_fresh_in_each_game:
            self.bot.start_afresh()
        follows = self._last_call if match is self._match else 0
        self._match, self._last_call = match, random.getrandbits(30) + 1
        return self.move(match.position, Script((), self._last_call, follows))

    def move(self, position: Game[Any], script: Script) -> Any:
        """Return the bot's move in one position, or raise `NoBotError`."""
        reply = self.bot.reply(position, script)
        self.on_reply(position, script, reply)
        if reply.move is None:
            raise NoBotError(reply.fault or _NO_ANSWER)
        return list(position.moves())[reply.move]
