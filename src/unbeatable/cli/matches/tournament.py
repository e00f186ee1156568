"""This module plays a round-robin among the bots of a folder, on as many cores as it is given.

Each pair of bots is loaded afresh for its games, so a seed gives the same games on any number of
cores. The bots think in their own processes, and a thread here only waits for them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from itertools import combinations
from math import ceil
from typing import Any, NamedTuple, NoReturn

from unbeatable.audits.bots.function import FunctionBot
from unbeatable.audits.bots.loading import loaded_bot
from unbeatable.audits.classes.roster import Roster
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.hosts.languages import has_functions
from unbeatable.audits.matches import BotPlayer, Chooser, Ending, random_player
from unbeatable.audits.submission import Submission
from unbeatable.cli.matches.players import Terms, player
from unbeatable.cli.matches.series import MAX_GAMES, numbered_game
from unbeatable.engine.blame import blaming_the_game, message_of
from unbeatable.engine.errors import GameError, InputError
from unbeatable.system.parallel import ordered_map, thread_pool
from unbeatable.system.process import CancelledError

_GAMES_EACH = 40
"""Unless the user says how many games a pair plays, each bot gets at least this many in all."""

_WHOLE_PROGRAM = Fault("unclear", "it is a whole game, and has no function that can be asked.")


class Entrant(NamedTuple):
    name: str
    submission: Submission | None
    """This is None for a built-in player."""
    failures: tuple[Fault | None, Fault | None] = (None, None)
    """If it can make no move as the first or as the second player, this says why."""
    question: Fault | None = None
    """If it may be called otherwise than its author meant, this says so."""

    @property
    def needs_a_look(self) -> bool:
        """Say whether it can't be played, for a reason that may not be its own fault."""
        return any(fault and fault.kind == "unclear" for fault in self.failures)


class Bout(NamedTuple):
    """A bout is one game of a tournament. Its players are given by their places in the list."""

    first: int
    second: int
    score: int
    """This is 1 if the first player won, 0 for a draw, and -1 if the second player won.

    If it is 0 and there is a `forfeit`, both have forfeited, and neither scores.
    """
    moves: list[Any]
    forfeit: Fault | None


class Tournament:
    def __init__(self, terms: Terms, roster: Roster, entrants: Sequence[Entrant]) -> None:
        self.entrants = list(entrants)
        self.bouts: list[Bout] = []
        self.games_a_pair = 0
        self._terms, self._assignment = terms, roster.assignment

    def play(self, games: int | None, threads: int, tell: Callable[[str], None]) -> None:
        """Try each bot once, and then play `games` games between each two that can be played."""
        self._check_the_size(games, len(self.entrants))
        cancelled = self._assignment.limits.cancelled
        with thread_pool(threads, cancelled) as pool:

            def each_of(work: Callable[[Any], Any], items: Sequence[Any], what: str) -> list[Any]:
                done: list[Any] = []

                def watch(_: object) -> None:
                    tell(f"{len(done):,} of {len(items):,} {what}")

                with closing(ordered_map(work, items, nullcontext(pool), watch)) as answers:
                    done += answers
                return done

            self.entrants = each_of(self._tried, self.entrants, "bots tried")
            playing = [at for at, each in enumerate(self.entrants) if not each.needs_a_look]
            if len(playing) < 2:
                return
            self.games_a_pair = games or 2 * ceil(_GAMES_EACH / 2 / (len(playing) - 1))
            pairs = list(enumerate(combinations(playing, 2)))
            self.bouts = [bout for each in each_of(self._pair, pairs, "pairs") for bout in each]
        self._withdraw_the_unclear()

    def _withdraw_the_unclear(self) -> None:
        """Strike out every game of a bot that has failed for a reason that may not be its own."""
        for bout in self.bouts:
            if bout.score and bout.forfeit and bout.forfeit.kind == "unclear":
                at = bout.second if bout.score > 0 else bout.first
                self.entrants[at] = self.entrants[at]._replace(failures=(bout.forfeit,) * 2)
        withdrawn = {at for at, each in enumerate(self.entrants) if each.needs_a_look}
        self.bouts = [each for each in self.bouts if not withdrawn & {each.first, each.second}]

    @staticmethod
    def _check_the_size(games: int | None, entrants: int) -> None:
        if entrants < 2:
            raise InputError("a tournament needs two bots or more, and there is only one here")
        if games is not None and games < 1:
            raise InputError(f"--games must be 1 or more, not {games:,}")
        if (total := (games or 2) * entrants * (entrants - 1) // 2) > MAX_GAMES:
            raise InputError(f"that is {total:,} games, and the limit is {MAX_GAMES:,}")

    def _tried(self, entrant: Entrant) -> Entrant:
        """Load a bot, and play it on each side, so that no pair has to wait for one that hangs."""
        if not (submission := entrant.submission):
            return entrant
        if not (submission.problem or has_functions(submission.path)):
            return entrant._replace(failures=(_WHOLE_PROGRAM, _WHOLE_PROGRAM))
        try:
            with self._loaded(submission) as chooser:
                first, second = (self._failure_in_a_game(chooser, number) for number in (0, 1))
                assert isinstance(chooser.bot, FunctionBot)
                known = submission._replace(convention=chooser.bot.convention)
                question = chooser.bot.question()
                if depth := chooser.bot.given_depth:
                    words = f"its game does not fix the depth, so it was given {depth}"
                    question = question or Fault("unclear", words)
                return Entrant(entrant.name, known, (first, second), question)
        except NoBotError as error:
            return entrant._replace(failures=(error.fault, error.fault))

    def _failure_in_a_game(self, chooser: BotPlayer, number: int) -> Fault | None:
        """Return the bot's fault if it hangs at its first move, or needs a look."""
        moves: list[int | None] = []
        chooser.on_reply = lambda _, __, reply: moves.append(reply.move)
        fault = numbered_game(self._terms, number, (chooser, random_player)).forfeit
        is_lasting = fault and (
            fault.kind == "unclear" or (fault.kind == "timeout" and moves == [None])
        )
        return fault if is_lasting else None

    @contextmanager
    def _loaded(self, submission: Submission) -> Iterator[BotPlayer]:
        """Load a bot. An unforeseen error concerns that bot alone, and ends no other's games."""
        with ExitStack() as stack:
            try:
                loading = loaded_bot(submission, self._assignment, may_play=False)
                bot, _ = stack.enter_context(loading)
            except (NoBotError, InputError, GameError, CancelledError):
                raise
            except Exception as error:
                message = f"an unexpected error ended its loading: {message_of(error)}"
                raise NoBotError(Fault("unclear", message)) from None
            yield BotPlayer(bot, is_fresh_in_each_game=True)

    def _pair(self, numbered: tuple[int, tuple[int, int]]) -> list[Bout]:
        index, pair = numbered
        skipped, bouts = 2 * index * ceil(self.games_a_pair / 2), []
        with blaming_the_game(), ExitStack() as stack:
            choosers = [self._chooser(self.entrants[at], index, stack) for at in pair]
            for number in range(skipped, skipped + self.games_a_pair):
                first, second = pair[:: -1 if number % 2 else 1]
                failures = self.entrants[first].failures[0], self.entrants[second].failures[1]
                if any(failures):
                    score = bool(failures[1]) - bool(failures[0])
                    bouts.append(Bout(first, second, score, [], failures[0] or failures[1]))
                else:
                    ending = numbered_game(self._terms, number, choosers)
                    bouts.append(_bout(first, second, ending))
        return bouts

    def _chooser(self, entrant: Entrant, seed: int, stack: ExitStack) -> Chooser:
        if not entrant.submission:
            return stack.enter_context(player(entrant.name, self._terms, self._terms.seed + seed))
        if all(entrant.failures):
            return random_player  # It is never asked.
        try:
            return stack.enter_context(self._loaded(entrant.submission))
        except NoBotError as error:
            return _failing(error)


def _failing(error: NoBotError) -> Chooser:
    def choose(*_: object) -> NoReturn:
        raise error

    return choose


def _bout(first: int, second: int, ending: Ending) -> Bout:
    moves = [move for _, move in ending.match.turns()]
    return Bout(first, second, ending.score, moves, ending.forfeit)
