"""A hunt looks for a loss in a game that is too big to play every line in, such as 7x6
Connect Four.

A loss counts when the solver proves that the bot was not lost at some point of that game.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from random import Random
from time import perf_counter
from typing import Any

from unbeatable.audits.bot import Bot
from unbeatable.audits.findings import Fault, Mistake, NoBotError, Side
from unbeatable.audits.limits import LONGEST_GAME
from unbeatable.audits.protocol import Script
from unbeatable.audits.values import SIGNS, Values
from unbeatable.engine.game import Game, Player, winning_moves
from unbeatable.engine.result import Outcome, Result
from unbeatable.engine.words import counted

_SHORTENING_SECONDS = 5.0
"""After a proved mistake, the hunt goes on for this long in search of a shorter game."""
_SAMPLING_SECONDS = 4.0
"""The bot is then asked about random positions for this long."""
_QUICK = 0.15
"""The solver has this many seconds for one of our moves."""
_THOROUGH = 2.5
"""The solver has this many seconds for a position that may prove a mistake."""

_MOST_GAMES, _SAMPLES = 200, 60
_HELD = Outcome.WIN, Outcome.DRAW

Played = list[tuple[Game[Any], Any]]
"""A played game lists its positions, each with the move that was made in it."""


class Hunt:
    """A hunt plays games against one side of a bot, as soon as it is made."""

    def __init__(
        self, start: Game[Any], side: Player, bot: Bot, values: Values, seconds: float
    ) -> None:
        self.moves: dict[Game[Any], Any] = {}
        """This has the bot's move in each position that it was asked about."""
        self.thinking_seconds = 0.0
        self.loss: Played = []
        """This is the shortest lost game with a proved mistake, or else the shortest of all."""
        self.is_random = False
        self._start, self._side, self._bot, self._values = start, side, bot, values
        self._random, self._calls = Random(0), count(1)
        self._mistake: Mistake | None = None
        self._fault: Fault | None = None
        self._known: dict[Game[Any], Result[Any]] = {}
        self._games = 0
        self._end = (began := perf_counter()) + seconds - min(_SAMPLING_SECONDS, seconds / 4)
        while self._games < _MOST_GAMES and self._goes_on():
            self._judge(
                self._play(
                    is_generous=(self._games % 2 == 1 and not self._mistake) or self._games % 4 == 3
                )
            )
            self._games += 1
        self._end = min(began + seconds, perf_counter() + _SAMPLING_SECONDS)
        self._sample()

    def _goes_on(self) -> bool:
        return perf_counter() < self._end and not self._fault

    def _solved(self, position: Game[Any], seconds: float = _QUICK) -> Result[Any]:
        known = self._known.get(position)
        if not known or (not known.exact and known.seconds < seconds / 2):
            seconds = max(_QUICK / 10, min(seconds, self._end - perf_counter()))
            known = self._known[position] = self._values.search(position, seconds)
        return known

    def _outcome(self, position: Game[Any], seconds: float = _QUICK) -> int | None:
        """Return a position's outcome for the bot, as 1, 0 or -1, if it can be proved."""
        result = self._solved(position, seconds)
        return SIGNS[result.outcome] * position.turn * self._side if result.exact else None

    def _ask(self, position: Game[Any], follows: int = 0) -> tuple[Any, int]:
        """Return the bot's move and the number of the call, or None and 0 if it made no move."""
        script = Script((), next(self._calls), follows)
        reply = self._bot.reply(position, script)
        self.thinking_seconds += reply.seconds
        self.is_random |= bool(reply.choices or reply.has_hidden_randomness)
        if reply.fault and reply.fault.kind == "unclear":
            raise NoBotError(reply.fault)
        if reply.fault:
            self._fault = replace(reply.fault, position=position, passed=self._bot.passed(position))
        if reply.move is None:
            return None, 0
        self.moves[position] = list(position.moves())[reply.move]
        return self.moves[position], script.number

    def _play(self, is_generous: bool) -> Played:
        """Play one game, and return it if the bot loses, or else an empty list.

        Early positions take too long to solve. So in a generous game, we wait for one that is
        proved not to be lost for the bot, and only then play to win.
        """
        self._bot.start_afresh()
        position, call, game = self._start, 0, Played()
        longest = len(self.loss) - 1 if self._mistake else LONGEST_GAME
        openers = self._random.randint(1, 3) if self._games else 0
        while position.outcome() is None and len(game) < longest and self._goes_on():
            if position.turn == self._side:
                is_generous &= len(game) < 4 or self._outcome(position) in (None, -1)
                move, call = self._ask(position, call)
                if not call:
                    return []
            elif is_generous:
                move = self._gift(position, len(game))
            elif len(game) < 2 * openers and not winning_moves(position):
                move = self._random.choice(_safe_moves(position))
            else:
                move = self._values.search(position, _QUICK, weak=False).move
                move = self._random.choice(_safe_moves(position)) if move is None else move
            game.append((position, move))
            position = position.play(move)
        return game if (position.outcome() or 0) * self._side < 0 else []

    def _gift(self, position: Game[Any], plies: int) -> Any:
        """Return a move after which the bot is proved to draw, or else to win, or else any move."""
        moves = _safe_moves(position)
        self._random.shuffle(moves)
        if plies < 8:
            return moves[0]
        outcomes = {at: self._outcome(position.play(move)) for at, move in enumerate(moves[:7])}
        return moves[min(outcomes, key=lambda at: (0, 1, None, -1).index(outcomes[at]))]

    def _judge(self, game: Played) -> None:
        """Go back through a lost game to the last position that was not lost."""
        if game and not self._mistake and len(game) < len(self.loss or [*game, None]):
            self.loss = game
        for position, move in reversed(game):
            if position.turn == self._side and self._outcome(position, _THOROUGH) != -1:
                if self._solved(position).exact:
                    if not self._mistake:
                        self._end = min(self._end, perf_counter() + _SHORTENING_SECONDS)
                    self.loss, self._mistake = game, self._mistake_in(position, move)
                return

    def _mistake_in(self, position: Game[Any], move: Any) -> Mistake:
        best = self._values.search(position, _QUICK, weak=False)
        best = best if best.exact else self._solved(position)
        names = position.notation(move), position.notation(best.move)
        return Mistake(position, *names, (), best.outcome, best.plies, self._bot.passed(position))

    def _sample(self) -> None:
        """Ask about random positions, since few in the bot's own games may be within reach."""
        for position, move in reversed(self.moves.items()):
            if winning_moves(position) and self._goes_on():
                self._outcome(position)
                self._outcome(position.play(move))
        for position in self._random_positions():
            if len(self._judged()) >= _SAMPLES or not self._goes_on():
                return
            if position not in self.moves and self._outcome(position) in (0, 1):
                move, call = self._ask(position)
                if call:
                    self._outcome(position.play(move))

    def _random_positions(self) -> Iterator[Game[Any]]:
        """Yield late positions of games in which neither side looks for a win, or allows one."""
        while self._goes_on():
            game = [self._start]
            while game[-1].outcome() is None and len(game) < LONGEST_GAME and self._goes_on():
                moves = (
                    _safe_moves(game[-1]) if self._random.random() < 0.9 else [*game[-1].moves()]
                )
                game.append(game[-1].play(self._random.choice(moves)))
            own = [each for each in game[len(game) // 2 : -1] if each.turn == self._side]
            yield from self._random.sample(own, min(3, len(own)))

    def _judged(self) -> list[tuple[Game[Any], int, int]]:
        """Return each solved position that is not lost, with the outcomes before and after."""
        found = []
        for position, move in self.moves.items():
            pair = [self._known.get(each) for each in (position, position.play(move))]
            if all(each and each.exact for each in pair) and pair[0] and pair[0].outcome in _HELD:
                before, after = (self._outcome(each.position) or 0 for each in pair if each)
                found.append((position, before, after))
        return found

    def side(self, loses_both: bool) -> Side:
        """Return the findings. A bot that `loses_both` sides is beatable, as one need not lose."""
        judged = self._judged()
        let_go = [position for position, before, after in judged if after < before == 1]
        is_beaten = bool(self._mistake or loses_both)
        lost = ""
        if self.loss and not is_beaten:
            lost = " The bot lost a game, but we could not prove that it ever had a draw or a win."
        return Side(
            verdict="beatable" if is_beaten else "faulty" if self._fault else "unproven",
            positions=len(self.moves),
            shortest_loss=tuple(p.notation(move) for p, move in self.loss) if is_beaten else None,
            mistake=self._mistake,
            missed_wins=len(let_go),
            missed_win=self._mistake_in(let_go[0], self.moves[let_go[0]]) if let_go else None,
            missed_blocks=sum(_misses_a_block(*each) for each in self.moves.items()),
            kept_outcome=round(sum(a == b for _, a, b in judged) / len(judged), 3)
            if judged
            else None,
            fault=self._fault,
            doubt=f"This game is too big for proof. It was played {counted(self._games, 'time')}, "
            f"and then asked about some random positions.{lost}",
        )


def _safe_moves(position: Game[Any]) -> list[Any]:
    """Return the moves that don't let the other side win at once, or all if there is none."""
    moves = list(position.moves())
    return [move for move in moves if not _allows_a_win(position, move)] or moves


def _allows_a_win(position: Game[Any], move: Any) -> bool:
    child = position.play(move)
    return child.turn != position.turn and bool(winning_moves(child))


def _misses_a_block(position: Game[Any], move: Any) -> bool:
    """Say whether the other side can now win with a move that the bot could safely have taken."""
    if not _allows_a_win(position, move):
        return False
    legal, threats = list(position.moves()), winning_moves(position.play(move))
    return any(each in legal and not _allows_a_win(position, each) for each in threats)
