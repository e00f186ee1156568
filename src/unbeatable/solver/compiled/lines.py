"""The compiled searches for k in a row."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from unbeatable.core.budget import Budget
from unbeatable.core.estimator import Estimate
from unbeatable.core.game import Game, Player
from unbeatable.core.prover import Bound
from unbeatable.core.rank import DRAW, denying, rank
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK, GridGame
from unbeatable.games.mnk import MNK, Misere

if TYPE_CHECKING:
    from unbeatable.kernels.lines.asker import Asker
    from unbeatable.kernels.lines.wideboard import Wideboard

WORD = 64

_FOLDED_MARKS = 10
"""Mirror images of a position rarely meet once the board has this many marks."""

_SHORT_RUN, _LONG_RUN = 5, 15
"""In turns. A short run of threats is always looked for to the end, and a long one briefly."""


def _wideboard(game: MNK) -> "Wideboard":
    from unbeatable.kernels.lines.wideboard import Wideboard

    return Wideboard(game._lines.all, game._grid.symmetries, game._grid.centre_first[::-1])


def cells_of(position: GridGame[Any], side: int) -> list[int]:
    return [cell for cell, mark in enumerate(position.cells) if mark == MARK[Player(side)]]


def load_kernel(game: MNK, memory: int, threads: int, wide: bool) -> "Asker":
    """Import Numba, and compile the one search that is needed if the cache doesn't have it."""
    from unbeatable.kernels.lines.asker import Asker

    grid, lines = game._grid, game._lines.all
    if wide:
        assert not isinstance(game, Misere)
        from unbeatable.kernels.lines.wide import attacker_wins

        return Asker(attacker_wins, _wideboard(game), memory, threads)

    from unbeatable.kernels.lines.bitboard import Bitboard

    if isinstance(game, Misere):
        from unbeatable.kernels.lines import misere

        return Asker(misere.attacker_wins, Bitboard(lines, grid.symmetries, 0), memory, threads)

    from unbeatable.kernels.lines import mnk

    bitboard = Bitboard(lines, grid.symmetries, grid.size - _FOLDED_MARKS)
    return Asker(mnk.attacker_wins, bitboard, memory, threads)


class CompiledLines:
    """A prover for the positions of one m,n,k game. `wide` forces the search for big boards."""

    max_score = 1
    pace = 4_000

    def __init__(self, game: MNK, memory: int, threads: int, wide: bool = False) -> None:
        self._wide = wide = wide or game._grid.size > WORD
        # A horizon kills lines, so most wins are found far sooner with one. Long lines on a small
        # board seldom give a win to find.
        self.quick_share = 1.0 if wide or game.k < 5 else 0.125
        self._asker = load_kernel(game, memory, threads, wide)

    def is_short_sighted(self, budget: Budget) -> bool:
        return False

    def knows(self, position: Game[int]) -> bool:
        return False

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

        attack, defence = cells_of(position, attacker), cells_of(position, -attacker)
        if (
            self._wide
            and attacking
            and (run := self._run_of_threats(attack, defence, turns, budget))
        ):
            return run
        wins, cell = self._asker.ask(attack, defence, attacking, turns, budget)

        if wins:
            value = rank(1, first_ply + 2 * (turns - 1))
        else:
            value = DRAW if turns == all_turns else rank(1, first_ply + 2 * turns)
        return Bound(value if attacking else -value, () if cell is None else (cell,))

    def _run_of_threats(
        self, attack: list[int], defence: list[int], turns: int, budget: Budget
    ) -> Bound[int] | None:
        """A win in which every reply is forced. It takes far fewer nodes to find than any other."""
        from unbeatable.kernels.lines.wide import ONLY_THREATS

        for longest, nodes in ((_SHORT_RUN, budget.node_limit), (_LONG_RUN, self.pace)):
            with budget.ration(nodes):
                length = min(turns, longest)
                wins, cell = self._asker.ask(attack, defence, True, length, budget, ONLY_THREATS)
                if wins and cell is not None:
                    return Bound(rank(1, 2 * length - 1), (cell,))
            if turns <= longest:
                break
        return None


class CompiledPlayer:
    """An estimator for the positions of one m,n,k game."""

    def __init__(self, game: MNK, memory: int) -> None:
        from unbeatable.kernels.lines.player import Looker

        self._looker = Looker(_wideboard(game), memory)

    def look(self, position: Game[int], depth: int, budget: Budget) -> Iterator[Estimate[int]]:
        assert isinstance(position, MNK)
        own, rival = cells_of(position, position.turn), cells_of(position, -position.turn)
        yield Estimate(depth, *self._looker.look(own, rival, depth, budget))
