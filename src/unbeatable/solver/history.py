"""A game as it has been played so far."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Generic

from unbeatable.core.contract import checked_moves, sound_child
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Move, Player
from unbeatable.core.rules import WIDEST_MARGIN
from unbeatable.core.tactical import manner_of_draw
from unbeatable.core.view_contract import checked_view
from unbeatable.core.words import extent

_REPETITIONS = 3


class History(Generic[Move]):
    """To a search, endless play is a draw. In play, that is called at the third repetition."""

    def __init__(self, start: Game[Move]) -> None:
        checked_moves(start, WIDEST_MARGIN)
        self._positions = [start]
        self._moves: list[Move] = []
        self._visits = Counter([start])

    @property
    def position(self) -> Game[Move]:
        return self._positions[-1]

    @property
    def positions(self) -> list[Game[Move]]:
        return list(self._positions)

    def turns(self) -> Iterator[tuple[Game[Move], Move]]:
        """Each move, after the position in which it was made."""
        return zip(self._positions, self._moves, strict=False)

    def outcome(self) -> int | None:
        return 0 if self._visits[self.position] >= _REPETITIONS else self.position.outcome()

    def repeating_moves(self) -> list[Move]:
        """Those that draw at once, by making a position come up once too often."""
        position = self.position
        if self.outcome() is not None or max(self._visits.values()) < _REPETITIONS - 1:
            return []
        return [m for m in position.moves() if self._visits[position.play(m)] == _REPETITIONS - 1]

    @property
    def winner(self) -> Player | None:
        outcome = self.outcome()
        return (Player.MAX if outcome > 0 else Player.MIN) if outcome else None

    def manner(self) -> str:
        """How the game ended, in words to follow "wins" or "a draw"."""
        position, margin = self.position, abs(self.outcome() or 0)
        if margin:
            return extent(margin, None) if max(margin, position.max_score) > 1 else ""
        if position.outcome() is None:
            return ": this position has come up three times"
        return manner_of_draw(position)

    def verdict(self) -> str:
        if self.winner is None:
            return f"It's a draw{self.manner()}."
        return f"{self.position.player_name(self.winner)} wins{self.manner()}."

    def is_extra_turn(self) -> bool:
        return bool(self._moves) and self._positions[-2].turn == self.position.turn

    def latest_cells(self) -> tuple[int, ...]:
        """The cells that were picked for the last move."""
        if not self._moves or not (view := checked_view(self._positions[-2])):
            return ()
        return view.picks[self._positions[-2].notation(self._moves[-1])]

    def play(self, move: Move) -> None:
        position = sound_child(self.position, move)
        self._positions.append(position)
        self._moves.append(move)
        self._visits[position] += 1

    def take_back_to(self, players: Collection[Player]) -> None:
        """Go back to the last earlier position in which one of the players was to move."""
        for plies in reversed(range(len(self._moves))):
            if self._positions[plies].turn in players:
                return self._keep(plies)
        raise InputError("there is no move to undo")

    def restart(self) -> None:
        self._keep(0)

    def _keep(self, plies: int) -> None:
        del self._positions[plies + 1 :], self._moves[plies:]
        self._visits = Counter(self._positions)
