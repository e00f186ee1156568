"""A `Match` is a game in progress. Unlike a position, it knows the moves that led to it."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Generic

from unbeatable.engine.budget import SearchLimits
from unbeatable.engine.chance import awaits_throw
from unbeatable.engine.contract import checked_child, checked_moves, checked_view
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move, Player
from unbeatable.engine.opponent import Choices, Level, choices_of
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.reach import limits_for_a_match
from unbeatable.engine.result import MoveResult, Outcome, Result, rank_of
from unbeatable.engine.solver import Solver
from unbeatable.engine.tactical import manner_of_draw
from unbeatable.engine.words import extent

_REPETITIONS = 3
"""A match is drawn when one position has come up this many times."""


class Match(Generic[Move]):
    """A match holds the moves and the positions of one game, as it has been played so far.

    To a search, endless play is a draw. In a match, that draw is called at the third repetition
    with no throw in between.
    """

    def __init__(self, start: Game[Move]) -> None:
        checked_moves(start, WIDEST_MARGIN)
        self._positions = [start]
        self._moves: list[Move] = []
        self._visits = Counter([start])
        """This counts how often each position has come up since the last throw."""

    @property
    def position(self) -> Game[Move]:
        """Return the current position."""
        return self._positions[-1]

    @property
    def positions(self) -> list[Game[Move]]:
        """Return every position so far, from the start to the current one."""
        return list(self._positions)

    def turns(self) -> Iterator[tuple[Game[Move], Move]]:
        """Yield each position in which a move was made, together with that move."""
        return zip(self._positions, self._moves, strict=False)

    def outcome(self) -> int | None:
        """Return the final score for MAX, or None while play goes on. A third repetition is 0."""
        return 0 if self._visits[self.position] >= _REPETITIONS else self.position.outcome()

    def repeating_moves(self) -> list[Move]:
        """Return the moves that draw at once, by making a position come up for the third time."""
        position = self.position
        if self.outcome() is not None or max(self._visits.values()) < _REPETITIONS - 1:
            return []
        return [m for m in position.moves() if self._visits[position.play(m)] == _REPETITIONS - 1]

    @property
    def winner(self) -> Player | None:
        """Return the player who has won, or None if the game is drawn or still going on."""
        outcome = self.outcome()
        return (Player.MAX if outcome > 0 else Player.MIN) if outcome else None

    def manner(self) -> str:
        """Return a phrase to follow "wins" or "a draw" that says how the game ended, if any."""
        position, margin = self.position, abs(self.outcome() or 0)
        if margin:
            return extent(margin, None) if max(margin, position.max_score) > 1 else ""
        if position.outcome() is None:
            return ": this position has come up three times"
        return manner_of_draw(position)

    def verdict(self) -> str:
        """Return a sentence that says how the game ended, such as `X wins.`"""
        if self.winner is None:
            return f"It's a draw{self.manner()}."
        return f"{self.position.player_name(self.winner)} wins{self.manner()}."

    def is_extra_turn(self) -> bool:
        """Say whether the side to move also made the last move."""
        before = self._positions[-2:-1]
        return bool(before) and before[0].turn == self.position.turn and not awaits_throw(before[0])

    def latest_cells(self) -> tuple[int, ...]:
        """Return the numbers of the cells that the last move picked in the game's `View`."""
        if not self._moves or not (view := checked_view(self._positions[-2])):
            return ()
        return view.picks.get(self._positions[-2].notation(self._moves[-1]), ())

    def play(self, move: Move) -> None:
        """Make a move, and add it to the history."""
        position = checked_child(self.position, move)
        if awaits_throw(self.position):
            self._visits.clear()
        self._positions.append(position)
        self._moves.append(move)
        self._visits[position] += 1

    def take_back_to(self, players: Collection[Player]) -> None:
        """Go back to the last earlier position in which one of the players was to move."""
        for plies in reversed(range(len(self._moves))):
            if self._positions[plies].turn in players and not awaits_throw(self._positions[plies]):
                return self._keep(plies)
        raise InputError("there is no move to undo")

    def restart(self) -> None:
        self._keep(0)

    def _keep(self, plies: int) -> None:
        """Undo every move after the first `plies` moves."""
        del self._positions[plies + 1 :], self._moves[plies:]
        self._visits = Counter(takewhile(lambda p: not awaits_throw(p), reversed(self._positions)))

    # A search ignores the moves that led to a position. These two methods allow for that history,
    # so that a move which makes a position come up for the third time counts as a draw.

    def choices(self, solver: Solver, level: Level, limits: SearchLimits) -> Choices[Move]:
        """Search for the moves that an engine of this level may make now."""
        if level == "unbeatable" and self.repeating_moves():
            result = self.solve(solver, limits)
            return Choices(level, list(result.line[:1]), result)
        limits = limits_for_a_match(self._positions[0], limits)
        return choices_of(solver, self.position, level, limits)

    def solve(self, solver: Solver, limits: SearchLimits) -> Result[Move]:
        """Solve the position and each of its moves, and list the best moves first."""
        result = solver._run(
            self.position,
            limits_for_a_match(self._positions[0], limits),
            lambda request: request.solve(weak=False, all_moves=True, on_depth=None),
        )
        drawing = self.repeating_moves()
        moves = [
            MoveResult(each.move, Outcome.DRAW, None) if each.move in drawing else each
            for each in result.moves or ()
        ]
        moves.sort(key=lambda each: (-rank_of(each), each.move != result.move))
        result = replace(result, moves=tuple(moves))
        if not drawing or (result.outcome is Outcome.WIN and result.move not in drawing):
            return result
        best, has_unknown = moves[0], any(each.outcome is Outcome.UNKNOWN for each in moves)
        may_improve = has_unknown and best.outcome is not Outcome.WIN
        outcome = Outcome.UNKNOWN if may_improve else best.outcome
        return replace(
            result, outcome=outcome, plies=best.plies, score=best.score, line=(best.move,)
        )
