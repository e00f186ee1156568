"""Plays every line against one side of a bot, shortest first."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Any

from unbeatable.audits.findings import Fault, Suspicion
from unbeatable.audits.sampling import Answer, Sampler
from unbeatable.audits.values import Values
from unbeatable.engine.game import Game, Player

MOST_POSITIONS = 100_000
_ENOUGH_AFTER_A_LOSS = 10_000
MOST_LOST_PROCESSES = 3

OUT_OF_TIME = "The audit stopped when its time ran out (--total-time sets this limit)."

Ply = tuple[Game[Any], int]
"""A position, and the place of a move among its legal ones."""


class Walk(ABC):
    """What came of playing every line against one side of a bot."""

    def __init__(self, side: Player) -> None:
        self.side = side
        self.answers: dict[Game[Any], Answer] = {}
        self.line: list[Ply] = []
        """A shortest game that the bot loses."""
        self.keys: tuple[str, ...] | None = None
        """As in a `Side`."""
        self.stopped: str | None = None
        """Why it did not get to the end of every line."""

    @property
    def has_lost(self) -> bool:
        return bool(self.line)

    @property
    def fault(self) -> Fault | None:
        """The earliest."""
        return next((answer.fault for answer in self.answers.values() if answer.fault), None)

    @property
    def loses_by_chance(self) -> bool:
        """Whether the bot has another move somewhere in the game that it loses."""
        answers = self.answers
        return any(len(answers[each].moves) > 1 for each, _ in self.line if each in answers)

    @abstractmethod
    def trace(self, position: Game[Any]) -> Suspicion | None:
        """Look for the faulty call behind the bot's move, in a position of the game it loses."""


class PositionWalk(Walk):
    """A breadth-first walk, in which the bot is asked about each position once.

    So a game that can go round for ever is a draw here too.
    """

    def __init__(self, start: Game[Any], side: Player, sampler: Sampler, values: Values) -> None:
        super().__init__(side)
        self._children, self._bot = values.children, sampler.bot
        self._steps: dict[Game[Any], Ply | None] = {start: None}
        self.stopped = self._spread(deque([start]), sampler)

    def _spread(self, waiting: deque[Game[Any]], sampler: Sampler) -> str | None:
        lost_processes = 0
        while waiting:
            position = waiting.popleft()
            children = self._children(position)
            places: Sequence[int] = range(len(children))
            if position.turn == self.side:
                if len(self.answers) >= (_ENOUGH_AFTER_A_LOSS if self.has_lost else MOST_POSITIONS):
                    return f"The audit stopped at its limit of {len(self.answers):,} positions."
                if lost_processes == MOST_LOST_PROCESSES:
                    return f"The audit stopped after the bot had failed {lost_processes} times."
                if sampler.is_out_of_time and position not in sampler.answers:
                    return OUT_OF_TIME
                answer = self.answers[position] = sampler.answer(
                    position, self._last_call(position)
                )
                lost_processes += answer.lost_process
                places = sorted(answer.moves)
            elif len(self._steps) > 10 * MOST_POSITIONS:
                return f"The audit stopped at its limit of {10 * MOST_POSITIONS:,} positions."
            for place in places:
                child, outcome = children[place]
                if child not in self._steps:
                    self._steps[child] = position, place
                    if outcome is None:
                        waiting.append(child)
                    elif outcome * self.side < 0 and not self.line:
                        self.line = self.line_to(child)
        return None

    def trace(self, position: Game[Any]) -> Suspicion | None:
        own = [(each, place) for each, place in self.line if each.turn == self.side]
        del own[[each for each, _ in own].index(position) + 1 :]
        return self._bot.trace(
            [(each, self.answers[each].moves[at]) for each, at in own], own[-1][1]
        )

    def _last_call(self, position: Game[Any]) -> int:
        while step := self._steps[position]:
            position, place = step
            if position.turn == self.side:
                return self.answers[position].moves[place].number
        return 0

    def line_to(self, position: Game[Any]) -> list[Ply]:
        line = []
        while step := self._steps[position]:
            line.append(step)
            position = step[0]
        return line[::-1]
