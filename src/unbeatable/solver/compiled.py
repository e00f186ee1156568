"""Puts the compiled m,n,k searches behind the `Prover` interface."""

from typing import TYPE_CHECKING, Any

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game, Player
from unbeatable.core.prover import Bound
from unbeatable.core.rank import DRAW, denying, rank
from unbeatable.games.grid import EMPTY
from unbeatable.games.mnk import MARK, MNK, Misere

if TYPE_CHECKING:
    from unbeatable.kernels.runner import Runner

_WORD = 64

# Plain Python finishes a board with this few empty cells before Numba could load. A game of
# three in a row is so full of forced moves that it may have more.
_FEW_EMPTY_CELLS = 9
_FEW_FOR_SHORT_LINES = 16

_FOLDED_MARKS = 10
"""Mirror images of a position rarely meet once the board has this many marks."""


def wants_a_kernel(position: Game[Any]) -> bool:
    # The type must match exactly: a subclass may have other rules.
    if type(position) is MNK or (type(position) is Misere and position.grid.size <= _WORD):
        short_lines = type(position) is MNK and position.k <= 3
        few = _FEW_FOR_SHORT_LINES if short_lines else _FEW_EMPTY_CELLS
        return position.cells.count(EMPTY) > few and position.outcome() is None
    return False


def load_kernel(game: MNK, memory: int, wide: bool) -> "Runner":
    """Import Numba, and compile the one search that is needed if the cache doesn't have it."""
    from unbeatable.kernels.runner import Runner

    grid, lines = game.grid, game.lines.all
    if wide:
        assert not isinstance(game, Misere)
        from unbeatable.kernels.wide import attacker_wins
        from unbeatable.kernels.wideboard import Wideboard

        wideboard = Wideboard(lines, grid.symmetries, grid.centre_first[::-1])
        return Runner(attacker_wins, wideboard, memory)

    from unbeatable.kernels.bitboard import Bitboard

    if isinstance(game, Misere):
        from unbeatable.kernels import misere

        return Runner(misere.attacker_wins, Bitboard(lines, grid.symmetries, 0), memory)

    from unbeatable.kernels import mnk

    bitboard = Bitboard(lines, grid.symmetries, grid.size - _FOLDED_MARKS)
    return Runner(mnk.attacker_wins, bitboard, memory)


class CompiledLines:
    """A prover for the positions of one m,n,k game. `wide` forces the search for big boards."""

    def __init__(self, game: Game[Any], memory: int, wide: bool = False) -> None:
        assert isinstance(game, MNK)
        wide = wide or game.grid.size > _WORD
        self.pace = 4_000 if wide else 20_000
        self._runner = load_kernel(game, memory, wide)

    def bound(self, position: Game[int], target: int, budget: Budget) -> Bound[int]:
        assert isinstance(position, MNK)
        # To get a draw or a slow loss is to deny the other side any quicker win.
        attacking = target > DRAW
        attacker = Player(position.turn if attacking else -position.turn)
        plies = rank(1, 0) - (target if attacking else denying(target))

        # The kernels count the turns of the side whose move ends the game.
        first_ply = 1 if attacking != isinstance(position, Misere) else 2
        all_turns = (position.cells.count(EMPTY) - first_ply) // 2 + 1
        turns = min(all_turns, (plies - first_ply) // 2 + 1)

        attack, defence = (
            [cell for cell, mark in enumerate(position.cells) if mark == MARK[side]]
            for side in (attacker, attacker.other)
        )
        wins, cell = self._runner.ask(attack, defence, attacking, turns, budget)

        if wins:
            value = rank(1, first_ply + 2 * (turns - 1))
        else:
            value = DRAW if turns == all_turns else rank(1, first_ply + 2 * turns)
        return Bound(value if attacking else -value, () if cell is None else (cell,))
