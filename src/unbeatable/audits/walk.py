"""Plays every line against one side of a bot, shortest first."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from unbeatable.audits.sampling import Answer, Sampler
from unbeatable.audits.values import Values
from unbeatable.core.game import Game, Player

MOST_POSITIONS = 100_000
_ENOUGH_AFTER_A_LOSS = 10_000
_MOST_LOST_PROCESSES = 3

Ply = tuple[Game[Any], int]
"""A position, and the place of a move among its legal ones."""


class Walk:
    """A breadth-first walk through every game against one side of a bot.

    A position is met once, so a game that can go round for ever is a draw here too.
    """

    def __init__(self, start: Game[Any], side: Player, sampler: Sampler, values: Values) -> None:
        self._children = values.children
        self.side = side
        self.answers: dict[Game[Any], Answer] = {}
        self.loss: Game[Any] | None = None
        """The end of a shortest game that the bot loses."""
        self._steps: dict[Game[Any], Ply | None] = {start: None}
        self.stopped = self._spread(deque([start]), sampler)
        """Why it did not get to the end of every line."""

    def _spread(self, waiting: deque[Game[Any]], sampler: Sampler) -> str | None:
        lost_processes = 0
        while waiting:
            position = waiting.popleft()
            children = self._children(position)
            places: Sequence[int] = range(len(children))
            if position.turn == self.side:
                if len(self.answers) >= (_ENOUGH_AFTER_A_LOSS if self.has_lost else MOST_POSITIONS):
                    return f"The audit stopped at its limit of {len(self.answers):,} positions."
                if lost_processes == _MOST_LOST_PROCESSES:
                    return f"The audit stopped after the bot had failed {lost_processes} times."
                if sampler.is_out_of_time and position not in sampler.answers:
                    return "The audit stopped when its time ran out (--total-time sets this limit)."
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
                    elif outcome * self.side < 0 and self.loss is None:
                        self.loss = child
        return None

    @property
    def has_lost(self) -> bool:
        return self.loss is not None

    @property
    def loses_by_chance(self) -> bool:
        """Whether the bot has another move somewhere in the game that it loses."""
        line = [] if self.loss is None else self.line_to(self.loss)
        return any(len(self.answers[each].moves) > 1 for each, _ in line if each in self.answers)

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
