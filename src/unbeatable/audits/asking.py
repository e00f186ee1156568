"""Finds every move that a bot may make in a position.

Each outcome of its random choices is tried once. Where they can't be listed, it is asked again
and again.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from math import inf
from time import perf_counter
from typing import Any

from unbeatable.audits.bots.bot import Bot, Draw, Reply, Script
from unbeatable.audits.findings import Fault
from unbeatable.core.game import Game

MOST_OUTCOMES = 2_000
"""Of the random choices in one position."""

_SAMPLES, _SAMPLING_SECONDS = 40, 1.0
"""A bot that varies is asked until so many answers in a row are not new, or for this long."""

_CHECKS = 10
"""A bot that seems not to vary is asked up to so many times in each position, within a credit."""

_CREDIT = {True: (0.06, 0.02), False: (3.0, 1.0)}
"""Seconds, and a share of the bot's thinking time; by whether we can see it use chance."""


@dataclass
class Answer:
    moves: dict[int, Script] = field(default_factory=dict)
    """Each by its place among the legal moves, with a script that led to it."""
    fault: Fault | None = None
    fault_script: Script = Script()  # noqa: RUF009 (it is a tuple)
    asks: int = 0
    stale: int = 0
    """How many of the last replies brought no new move."""
    seconds: float = 0.0
    """For the first reply."""
    spent: float = 0.0
    is_random: bool = False
    is_listed: bool = True
    """Whether all the outcomes of the random choices that it showed were tried."""
    is_open: bool = False
    """Whether it varies, and may have moves that were not seen."""
    left_behind: str = ""
    lost_process: bool = False


class Asker:
    def __init__(self, bot: Bot, repeats: int | None) -> None:
        self.answers: dict[Game[Any], Answer] = {}
        self.varies_unseen = False
        """Whether its answers have differed with no random choice to account for it."""
        self._bot = bot
        self._repeats = repeats
        self._most_outcomes = MOST_OUTCOMES
        self._credit_spent = 0.0

    @property
    def thinking_seconds(self) -> float:
        return sum(answer.seconds for answer in self.answers.values())

    def answer(self, position: Game[Any]) -> Answer:
        if not (answer := self.answers.get(position)):
            answer = self.answers[position] = Answer()
            self._follow_chance(position, answer)
        while self.varies_unseen and not self._is_sampled(position, answer):
            self._ask(position, answer)
        return answer

    def _ask(self, position: Game[Any], answer: Answer, draws: tuple[Draw, ...] = ()) -> Reply:
        script = Script(draws, seed=answer.asks + 1000 * len(self.answers))
        reply = self._bot.reply(position, script)
        answer.seconds = answer.seconds if answer.asks else reply.seconds
        answer.spent += reply.seconds
        answer.asks += 1
        answer.stale += 1
        answer.lost_process |= reply.lost_process
        answer.left_behind = answer.left_behind or reply.left_behind
        if reply.move is not None and reply.move not in answer.moves:
            answer.moves[reply.move], answer.stale = script, 0
        if reply.fault and not answer.fault:
            answer.fault, answer.fault_script = replace(reply.fault, position=position), script
        return reply

    def _follow_chance(self, position: Game[Any], answer: Answer) -> None:
        untried: deque[tuple[Draw, ...]] = deque([()])
        while not answer.lost_process and (
            untried if answer.is_listed else not self._is_sampled(position, answer)
        ):
            planned = untried.popleft() if untried else ()
            reply, outcomes = self._ask(position, answer, planned), 1
            answer.is_random |= bool(reply.draws) or reply.hidden_chance
            answer.is_listed &= not reply.hidden_chance
            for place, (choice, count) in enumerate(reply.draws):
                if (outcomes := outcomes * count) > self._most_outcomes:
                    answer.is_listed = False
                    break
                if place >= len(planned):
                    others = (other for other in range(count) if other != choice)
                    untried += [(*reply.draws[:place], (other, count)) for other in others]
        answer.is_open = not answer.is_listed and 1 < len(answer.moves) < _count_moves(position)
        if answer.is_open:  # There can be no proof now, so long lists are not worth their time.
            self._most_outcomes = _SAMPLES

    def _is_sampled(self, position: Game[Any], answer: Answer) -> bool:
        if answer.lost_process or len(answer.moves) == _count_moves(position):
            return True
        if self._repeats:
            return answer.asks >= self._repeats
        return answer.stale >= _SAMPLES or (answer.asks > 1 and answer.spent > _SAMPLING_SECONDS)

    def finds_new_answers(self, deadline: float) -> bool:
        """Ask again, the quickest positions first, in case it varies in ways that we can't see."""
        if self.varies_unseen:
            return False
        seconds, share = _CREDIT[self._bot.shows_chance]
        credit = inf if self._repeats else seconds + share * self.thinking_seconds
        began = perf_counter() - self._credit_spent
        in_order = sorted(self.answers.items(), key=lambda item: item[1].seconds)
        for asks in range(1, self._repeats or _CHECKS):
            for position, answer in in_order:
                if answer.asks > asks or answer.lost_process or not answer.is_listed:
                    continue
                if (now := perf_counter()) + answer.seconds > min(began + credit, deadline):
                    break
                known, self._credit_spent = len(answer.moves), now - began
                self._ask(position, answer)
                if len(answer.moves) > known:
                    self.varies_unseen = True
                    return True
        return False


def _count_moves(position: Game[Any]) -> int:
    return len(list(position.moves()))
