"""Finds the usual mistakes in a game's rules."""

from collections import deque
from contextlib import suppress
from itertools import islice
from random import Random
from typing import Any, Generic

from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import Budget, LimitError
from unbeatable.core.contract import (
    check_hashable,
    check_members,
    checked_moves,
    checked_play,
    random_game,
)
from unbeatable.core.errors import GameError, InputError
from unbeatable.core.game import Game, Move, Player
from unbeatable.core.outcome import SIGNS, Outcome, outcome_of
from unbeatable.core.rules import checked_estimate, is_ours, overrides, widest_score
from unbeatable.core.view_contract import checked_view
from unbeatable.search.hints import check_hints
from unbeatable.solver.analyst import Watcher
from unbeatable.solver.doubts import first_doubt
from unbeatable.solver.vetting import require_a_position

DEFAULT_TIME = 10.0

_MOST_POSITIONS = 200_000
_RANDOM_GAMES, _LONGEST_GAME = 30, 2_000
_ENDING_PLIES, _ENDING_POSITIONS = 6, 200


def check_game(position: Game[Any], *, time: float = DEFAULT_TIME) -> None:
    """Raise `GameError`, which names the position, if the rules break the contract of `Game`.

    It tries every position that follows this one if `time` seconds allow, and else a sample.
    """
    examine(position, time)


def examine(start: Game[Move], time: float, watcher: Watcher | None = None) -> "Sample[Move]":
    require_a_position(start)
    budget = Budget(time, watcher)
    with blaming_the_game():
        check_members(start)
        sample = Sample(start, budget)
        random = Random(0)
        for _ in range(_RANDOM_GAMES):
            sample.play_at_random(random, until=0.1)
        sample.complete = sample.spread(start, _MOST_POSITIONS, until=0.55)
        # Only near the end of a big game can a search show that a hint is wrong.
        while not sample.complete and sample.may_go_on(until=0.7):
            ending = sample.play_at_random(random, until=0.7)[-_ENDING_PLIES:]
            sample.spread(ending[0], _ENDING_POSITIONS, until=0.7)

        if (widest := max(map(abs, sample.outcomes), default=0)) > start.max_score:
            raise GameError(
                f"{start.game_name} can be won by {widest}, so give it a max_score property; "
                "without one, a search may settle for a smaller win"
            )
        with suppress(LimitError):
            check_hints(list(reversed(sample.positions)), start.max_score, budget)
    return sample


class Sample(Generic[Move]):
    """The positions that have been checked. Each step stops at a share of the time, `until`."""

    def __init__(self, start: Game[Move], budget: Budget) -> None:
        self.positions: dict[Game[Move], None] = {}
        self.complete = False
        self.longest = 0
        self.outcomes: set[int] = set()
        self.max_score = widest_score(start)
        self._start = start
        self._budget = budget

    @property
    def doubt(self) -> str | None:
        start, winners = self._start, {outcome_of(outcome) for outcome in self.outcomes}
        if doubt := first_doubt(start):
            return doubt
        if not winners and (self.complete or self.longest == _LONGEST_GAME):
            return "no game came to an end. Does outcome() ever give a number?"
        if self.complete and winners in ({Outcome.WIN}, {Outcome.LOSS}) and not is_ours(start):
            name = start.player_name(Player(SIGNS[winners.pop()]))
            return f"{name} wins however it plays. Does outcome() give the score for MAX?"
        return None

    def may_go_on(self, until: float) -> bool:
        self._budget.report()
        in_time = self._budget.seconds < until * self._budget.time_limit
        return in_time and len(self.positions) < _MOST_POSITIONS

    def play_at_random(self, random: Random, until: float) -> list[Game[Move]]:
        game = []
        for position in islice(random_game(self._start, self.max_score, random), _LONGEST_GAME):
            game.append(position)
            self._add(position)
            if not self.may_go_on(until):
                break
        self.longest = max(self.longest, len(game))
        return game

    def spread(self, root: Game[Move], most: int, until: float) -> bool:
        """Check the nearest positions first, and return whether that was all of them."""
        seen, pending = {root}, deque([root])
        while pending and len(seen) < most and self.may_go_on(until):
            position = pending.popleft()
            for move in self._add(position):
                child = checked_play(position, move)
                check_hashable(child)
                if child != position.play(move):
                    raise GameError(f"in {position}, play({move!r}) gives a new result each time")
                if child not in seen:
                    checked_moves(child, self.max_score)
                    seen.add(child)
                    pending.append(child)
        return not pending

    def _add(self, position: Game[Move]) -> list[Move]:
        moves = checked_moves(position, self.max_score)
        if position not in self.positions:
            self.positions[position] = None
            self._budget.nodes += 1
            checked_view(position)
            if moves:
                _check_moves(position, moves)
                _check_notation(position, moves)
            else:
                self.outcomes.add(position.outcome() or 0)
        return moves


def _check_moves(position: Game[Move], moves: list[Move]) -> None:
    if list(position.moves()) != moves:
        raise GameError(
            f"in {position}, moves() must give the same moves in the same order each time"
        )
    candidates = list(position.candidates())
    if not candidates:
        raise GameError(f"in {position}, candidates() gives no move")
    for name, some in (("candidates", candidates), ("forcing_moves", position.forcing_moves())):
        for move in some:
            if move not in moves:
                raise GameError(f"in {position}, {name}() gives {move!r}, which is not in moves()")
    checked_estimate(position)


def _check_notation(position: Game[Move], moves: list[Move]) -> None:
    named: dict[str, Move] = {}
    for move in moves:
        name = position.notation(move)
        if not isinstance(name, str):
            raise GameError(f"in {position}, notation({move!r}) must give text, not {name!r}")
        if named.setdefault(name, move) != move:
            raise GameError(f"in {position}, {named[name]!r} and {move!r} are both written {name}")
    try:
        for name, move in named.items() if overrides(position, "read_move") else ():
            if position.read_move(name) != move:
                raise InputError(f"read_move({name!r}) is not {move!r}")
        text = str(position)
        if overrides(position, "read_position") and str(position.read_position(text)) != text:
            raise InputError("read_position gives another position")
    except InputError as error:
        raise GameError(f"in {position}, what is written does not read back: {error}") from None
