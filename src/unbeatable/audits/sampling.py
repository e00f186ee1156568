"""Finds every move that a bot may make in a position.

Each outcome of its random choices is tried once. Where they can't be listed, it is asked again
and again.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter
from typing import Any

from unbeatable.audits.bots.bot import Bot, Reply
from unbeatable.audits.findings import Fault
from unbeatable.audits.protocol import Choice, Script
from unbeatable.engine.game import Game

MOST_OUTCOMES = 2_000
"""The most outcomes of a bot's random choices that are listed in one position."""

SAMPLED = (
    "Its random choices could not all be listed, so they were sampled, which may miss a rare "
    "move. One random choice among the best moves can be listed, if it is not cached."
)

_SAMPLES, _SAMPLING_SECONDS = 40, 1.0
"""A bot that varies is asked until so many answers in a row are not new, or for this long."""

_CHECKS = 10
"""A bot that seems not to vary is asked up to so many times in each position, within a credit."""

_CREDIT = {True: (0.06, 0.02), False: (3.0, 1.0)}
"""The time for asking again: some seconds, and a share of the bot's own thinking time.

It is less for a bot whose use of chance we can see (True) than for one where we can't.
"""


@dataclass
class Answer:
    """All that a bot has replied in one position."""

    follows: int
    """The number of the call that gave the bot's last move, as in a `Script`."""
    moves: dict[int, Script] = field(default_factory=dict)
    """The moves, each as its place among the legal ones, with a script that led to it."""
    fault: Fault | None = None
    fault_script: Script = Script()  # noqa: RUF009 (it is a tuple)
    asks: int = 0
    stale: int = 0
    """How many of the last replies brought no new move."""
    seconds: float = 0.0
    """The time that the first reply took."""
    spent: float = 0.0
    is_random: bool = False
    is_listed: bool = True
    """Whether all the outcomes of the random choices that it showed were tried."""
    is_open: bool = False
    """Whether its random choices were only sampled, and may lead to moves that were not seen."""
    is_presumed: bool = False
    left_behind: str = ""
    lost_process: bool = False

    def joined(self, other: "Answer") -> "Answer":
        """This and what the bot replied in the same position in another game."""
        return replace(
            self,
            moves=other.moves | self.moves,
            fault=self.fault or other.fault,
            is_random=self.is_random or other.is_random,
            is_listed=self.is_listed and other.is_listed,
            is_open=self.is_open or other.is_open,
            is_presumed=self.is_presumed or other.is_presumed,
        )


class Sampler:
    """Asks one bot about positions, and keeps its answers."""

    def __init__(self, bot: Bot, repeats: int | None, deadline: float) -> None:
        self.answers: dict[Game[Any], Answer] = {}
        self.varies_unseen = False
        """Whether its answers have differed with no random choice to account for it."""
        self.bot = bot
        self._repeats = repeats
        self._most_outcomes = MOST_OUTCOMES
        self._deadline = deadline
        self._calls = 0

    @property
    def thinking_seconds(self) -> float:
        return sum(answer.seconds for answer in self.answers.values())

    @property
    def is_out_of_time(self) -> bool:
        return perf_counter() > self._deadline

    def answer(self, position: Game[Any], follows: int) -> Answer:
        if not (answer := self.answers.get(position)):
            answer = self.answers[position] = Answer(follows)
            self._follow_chance(position, answer)
        while self.varies_unseen and not self._is_sampled(position, answer):
            self._ask(position, answer)
        return answer

    def fresh_answer(self, position: Game[Any], follows: int, cheap: float) -> Answer:
        """Ask, whatever is known of the position. A move that takes under `cheap` is checked."""
        answer = Answer(follows)
        self._follow_chance(position, answer)
        if len(answer.moves) == 1 and not answer.is_random and not answer.fault:
            for _ in range((self._repeats or 1 + (answer.seconds < cheap)) - 1):
                self._ask(position, answer)
            self.varies_unseen |= len(answer.moves) > 1
        return answer

    def _ask(self, position: Game[Any], answer: Answer, choices: tuple[Choice, ...] = ()) -> Reply:
        self._calls += 1
        script = Script(choices, self._calls, answer.follows)
        reply = self.bot.reply(position, script)
        answer.seconds = answer.seconds if answer.asks else reply.seconds
        answer.spent += reply.seconds
        answer.asks += 1
        answer.stale += 1
        answer.lost_process |= reply.lost_process
        answer.is_presumed |= reply.is_presumed
        answer.left_behind = answer.left_behind or reply.left_behind
        if reply.move is not None and reply.move not in answer.moves:
            answer.moves[reply.move], answer.stale = script, 0
        if reply.fault and not answer.fault:
            answer.fault, answer.fault_script = replace(reply.fault, position=position), script
        return reply

    def _follow_chance(self, position: Game[Any], answer: Answer) -> None:
        outcomes = ChoiceTree(self._most_outcomes)
        first = reply = self._ask(position, answer, outcomes.plan())
        outcomes.record(reply.choices, reply.has_hidden_randomness)
        answer.is_random = not outcomes.are_all_tried
        while not outcomes.are_all_tried and not (answer.lost_process or self.is_out_of_time):
            if not outcomes.can_be_listed and self._is_sampled(position, answer):
                break
            reply = self._ask(position, answer, outcomes.plan())
            outcomes.record(reply.choices, reply.has_hidden_randomness)
        answer.is_listed = outcomes.are_all_tried
        if answer.is_random and answer.is_listed and len(answer.moves) < _count_moves(position):
            # The list is whole only if the same choices lead to the same move.
            answer.is_listed = self._ask(position, answer, first.choices).move == first.move
        answer.is_open = not answer.is_listed and len(answer.moves) < _count_moves(position)
        if answer.is_open:  # There can be no proof now, so long lists are not worth their time.
            self._most_outcomes = _SAMPLES

    def _is_sampled(self, position: Game[Any], answer: Answer) -> bool:
        if (
            answer.lost_process
            or self.is_out_of_time
            or len(answer.moves) == _count_moves(position)
        ):
            return True
        if self._repeats:
            return answer.asks >= self._repeats
        return answer.stale >= _SAMPLES or (answer.asks > 1 and answer.spent > _SAMPLING_SECONDS)

    def finds_new_answers(self) -> bool:
        """Ask again, the quickest positions first, in case it varies in ways that we can't see."""
        seconds, share = _CREDIT[self.bot.shows_chance]
        credit = inf if self._repeats else seconds + share * self.thinking_seconds
        end = min(perf_counter() + credit, self._deadline)
        in_order = sorted(self.answers.items(), key=lambda item: item[1].seconds)
        for asks in range(1, self._repeats or _CHECKS):
            for position, answer in in_order:
                if answer.asks > asks or answer.lost_process or not answer.is_listed:
                    continue
                if perf_counter() + answer.seconds > end:
                    break
                known = len(answer.moves)
                self._ask(position, answer)
                if len(answer.moves) > known:
                    self.varies_unseen = True
                    return True
        return False


def _count_moves(position: Game[Any]) -> int:
    return len(list(position.moves()))


class ChoiceTree:
    """Lists the ways in which some random choices can fall, by trying them.

    Each try shows which choices came up. Every outcome that it passed by is tried later.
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
        """The first draws of the next try."""
        self._planned = self._untried.popleft() if self._untried else ()
        return self._planned

    def record(self, choices: tuple[Choice, ...], has_hidden_randomness: bool) -> None:
        self.can_be_listed &= not has_hidden_randomness
        outcomes = 1
        for place, (choice, count) in enumerate(choices):
            if (outcomes := outcomes * count) > self._most:
                self.can_be_listed = False
                return
            if place >= len(self._planned):
                others = (other for other in range(count) if other != choice)
                self._untried += [(*choices[:place], (other, count)) for other in others]
