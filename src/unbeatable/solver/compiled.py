"""Puts the compiled m,n,k searches behind the `Prover` interface."""

from importlib import import_module

from unbeatable.core.budget import Budget
from unbeatable.core.game import Game
from unbeatable.core.prover import Bound
from unbeatable.core.rank import DRAW, rank
from unbeatable.games.mnk import MARK, MNK, Misere

MAX_CELLS = 64

_FOLDED_MARKS = 10
"""Mirror images of a position rarely meet once the board has this many marks."""

_USABLE = {"X": str.maketrans("XO.", "101"), "O": str.maketrans("XO.", "011")}


class CompiledLines:
    """Building one imports Numba, and compiles the search if the cache doesn't have it."""

    pace = 20_000

    def __init__(self, game: MNK, memory: int) -> None:
        from unbeatable.kernels.board import new_board
        from unbeatable.kernels.runner import Runner

        self._misere = isinstance(game, Misere)
        module = import_module(f"unbeatable.kernels.{'misere' if self._misere else 'mnk'}")
        lines = [sum(1 << cell for cell in line) for line in game.lines.all]
        fold_above = 0 if self._misere else game.grid.size - _FOLDED_MARKS
        board = new_board(lines, list(game.grid.symmetries[1:]), fold_above)
        self._runner = Runner(module.attacker_wins, board, memory)

    def bound(self, position: Game[int], target: int, budget: Budget) -> Bound[int]:
        assert isinstance(position, MNK)
        # To get a draw or a slow loss is to deny the other side a win that is any quicker.
        attacking = target > DRAW
        attacker = position.turn if attacking else position.turn.other
        plies = rank(1, 0) - (target if attacking else 1 - target)

        # The kernels count the turns of the side whose move ends the game.
        first_ply = 1 if attacking != self._misere else 2
        all_turns = (position.cells.count(".") - first_ply) // 2 + 1
        turns = min(all_turns, (plies - first_ply) // 2 + 1)

        ours, theirs = (
            int(position.cells.translate(_USABLE[MARK[side]])[::-1], 2)
            for side in (attacker, attacker.other)
        )
        wins, chosen = self._runner.ask(ours, theirs, attacking, turns, budget)

        if wins:
            value = rank(1, first_ply + 2 * (turns - 1))
        else:
            value = DRAW if turns == all_turns else rank(1, first_ply + 2 * turns)
        move = chosen.bit_length() - 1 if chosen else position.candidates()[0]
        return Bound(value if attacking else -value, move)
