"""This module finds every move that a bot may make in a position.

Each outcome of the bot's random choices is tried once. Where the outcomes can't be listed, the bot
is asked again and again.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from math import inf
from time import perf_counter
from typing import Any

from unbeatable.audits import limits
from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.protocol import Choice, Script
from unbeatable.engine.game import Game


@dataclass
class Answer:
    """An answer has all that a bot has replied in one position."""

    position: Game[Any]
    follows: int
    """This is as in a `Script`."""
    moves: dict[int, Script] = field(default_factory=dict)
    """Each move is here by its index among the legal ones, with a script that led to it."""
    last_moves: set[int] = field(default_factory=set)
    """A program ended its game with these moves."""
    failure: tuple[Reply, Script] | None = None
    """This is the first reply that had a fault, with its script."""
    doubt: str = ""
    asks: int = 0
    stale: int = 0
    """This many of the last replies brought no new move."""
    seconds: float = 0.0
    """The first reply took this long."""
    spent: float = 0.0
    is_random: bool = False
    is_listed: bool = True
    """This is true if every outcome of the random choices that the bot showed was tried."""
    is_presumed: bool = False
    left_behind: str = ""
    has_lost_its_process: bool = False

    @property
    def has_every_move(self) -> bool:
        return len(self.moves) == len(list(self.position.moves()))

    @property
    def is_open(self) -> bool:
        """Say whether the bot's choices were only sampled, and so may lead to other moves."""
        return not (self.is_listed or self.has_lost_its_process or self.has_every_move)

    def joined(self, other: "Answer") -> "Answer":
        """Return this answer with another that the bot gave in the same position."""
        return replace(
            self,
            moves=other.moves | self.moves,
            is_random=self.is_random or other.is_random,
            is_listed=self.is_listed and other.is_listed,
            is_presumed=self.is_presumed or other.is_presumed,
        )


class Sampler:
    """A sampler asks one bot about positions, until the audit's deadline."""

    def __init__(self, bot: Bot, repeats: int | None, deadline: float) -> None:
        self.bot = bot
        self.has_varied = False
        """This is true if asking again has brought a move or a random draw that was not listed."""
        self._repeats, self._deadline = repeats, deadline
        self._most_outcomes = limits.MOST_OUTCOMES
        self._numbers = count(1)

    @property
    def is_out_of_time(self) -> bool:
        return perf_counter() > self._deadline

    def one_answer(self, position: Game[Any], follows: int) -> Answer:
        """Ask the bot just once."""
        self._ask(answer := Answer(position, follows))
        return answer

    def answer(self, position: Game[Any], follows: int) -> Answer:
        """Ask the bot once for each outcome of its random choices, or else take a sample."""
        answer, outcomes = Answer(position, follows), ChoiceTree(self._most_outcomes)
        first = self._ask(answer, outcomes.plan())
        outcomes.record(first.choices, first.has_hidden_randomness)
        answer.is_random = not outcomes.are_all_tried
        while not (outcomes.are_all_tried or answer.has_lost_its_process or self.is_out_of_time):
            if not outcomes.can_be_listed and self._is_sampled(answer):
                break
            reply = self._ask(answer, outcomes.plan())
            outcomes.record(reply.choices, reply.has_hidden_randomness)
        answer.is_listed = outcomes.are_all_tried
        if answer.is_random and answer.is_listed and not answer.has_every_move:
            # The list is whole only if the same choices lead to the same move.
            answer.is_listed = self._ask(answer, first.choices).move == first.move
        if answer.is_open:  # There can be no proof now, so long lists are not worth their time.
            self._most_outcomes = limits.SAMPLES
        return answer

    def _ask(self, answer: Answer, choices: tuple[Choice, ...] = ()) -> Reply:
        script = Script(choices, next(self._numbers), answer.follows)
        reply = self.bot.reply(answer.position, script)
        self.has_varied |= reply.has_strayed
        answer.seconds = answer.seconds if answer.asks else reply.seconds
        answer.spent += reply.seconds
        answer.asks += 1
        answer.stale += 1
        answer.has_lost_its_process |= reply.has_lost_its_process
        answer.is_presumed |= reply.is_presumed
        answer.left_behind = answer.left_behind or reply.left_behind
        answer.doubt = answer.doubt or reply.doubt
        if reply.move is not None and reply.move not in answer.moves:
            answer.moves[reply.move], answer.stale = script, 0
            if reply.ends_the_game:
                answer.last_moves.add(reply.move)
        if reply.fault and (not answer.failure or reply.ends_the_audit):
            answer.failure = reply, script
        return reply

    def _is_sampled(self, answer: Answer) -> bool:
        if answer.has_every_move:
            return True
        if self._repeats:
            return answer.asks >= self._repeats
        is_slow = answer.asks > 1 and answer.spent > limits.SAMPLING_SECONDS
        return answer.stale >= limits.SAMPLES or is_slow

    def recheck(self, answers: Sequence[Answer]) -> None:
        """Ask again where the bot seemed to be sure, in case it varies in a way that is not shown.

        A function is asked in its quickest positions first, for a share of its own thinking time.
        A program is started afresh, and plays its first few games again.
        """
        rounds, seconds = self._repeats or limits.RECHECKS, inf
        if not self.bot.has_history:
            answers = sorted(answers, key=lambda answer: answer.seconds)
            if not self._repeats:
                thinking = sum(answer.seconds for answer in answers)
                seconds = limits.recheck_seconds(thinking, self.bot.shows_randomness)
        elif not self._repeats:
            self.bot.start_afresh()
            answers, rounds = answers[: limits.RECHECKS], 2
        end = min(perf_counter() + seconds, self._deadline)
        for asks in range(1, rounds):
            for answer in answers:
                if answer.asks > asks or answer.has_lost_its_process or not answer.is_listed:
                    continue
                if perf_counter() + answer.seconds > end:
                    break
                known = len(answer.moves)
                has_drawn = self._ask(answer).has_hidden_randomness
                if self.has_varied or has_drawn or len(answer.moves) > known:
                    self.has_varied = True
                    return


class ChoiceTree:
    """A choice tree lists the ways in which some random choices can fall, by trying them.

    Each try shows which choices came up. Every outcome that the try passed by is tried later.
    """

    def __init__(self, most: int) -> None:
        self.can_be_listed = True
        self._most = most
        self._untried: deque[tuple[Choice, ...]] = deque([()])
        self._planned: tuple[Choice, ...] = ()

    @property
    def are_all_tried(self) -> bool:
        return self.can_be_listed and not self._untried

    def plan(self) -> tuple[Choice, ...]:
        """Return the first choices of the next try."""
        self._planned = self._untried.popleft() if self._untried else ()
        return self._planned

    def starts(self) -> Iterator[tuple[int, tuple[Choice, ...]]]:
        """Yield the number and the plan of each start of a bot. Record each before the next.

        If the outcomes can't be listed, only a few starts are yielded.
        """
        for number in count():
            if self.are_all_tried or (not self.can_be_listed and number >= limits.SAMPLED_STARTS):
                return
            yield number, self.plan()

    def record(self, choices: tuple[Choice, ...], has_hidden_randomness: bool) -> None:
        """Take note of the choices that came up in the try that was last planned."""
        self.can_be_listed &= not has_hidden_randomness
        outcomes = 1
        for index, (choice, options) in enumerate(choices):
            if (outcomes := outcomes * options) > self._most:
                self.can_be_listed = False
                return
            if index >= len(self._planned):
                others = (other for other in range(options) if other != choice)
                self._untried += [(*choices[:index], (other, options)) for other in others]
