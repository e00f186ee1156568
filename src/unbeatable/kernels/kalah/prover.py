"""The `Prover` for Kalah. It turns a target into questions about the gain, and then the plies."""

import itertools
from functools import partial
from typing import cast

from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game
from unbeatable.engine.rank import at_least, at_most, plies_of, score_of
from unbeatable.engine.search.prover import Bound, Prover
from unbeatable.games.kalah import Kalah
from unbeatable.kernels.connect4.table import new_table
from unbeatable.kernels.double_word import NARROW
from unbeatable.kernels.kalah.board import MOST_IN_AN_ENDING, as_word, endings_with, new_board
from unbeatable.kernels.kalah.search import GAIN, HURRYING, RESISTING, STOPPED, search
from unbeatable.kernels.parallel import Runner
from unbeatable.kernels.target import np

_QUICK_NODES = 1 << 14
_NODES_PER_ENDING = 2
"""The table of endings grows to one more seed only after this many nodes for each entry."""


class KalahProver(Prover[int]):
    node_unit = 16_000
    is_compiled = True

    def __init__(self, game: Kalah, max_score: int, memory: int, threads: int) -> None:
        self.max_score, self._pits = max_score, game.pits
        self._runner = Runner(new_board(game), _QUICK_NODES, threads, memory)
        self._table = new_table(self._runner.memory_left * 3 // 4, NARROW)
        self._sizes = [endings_with(seeds, game.pits) for seeds in range(MOST_IN_AN_ENDING + 1)]
        self._sizes = [size for size in self._sizes if size <= memory // 4]
        self._endings = np.zeros(self._sizes[-1], np.uint8)
        # Numba's first call with new types is slow. This makes it now, with no nodes allowed.
        search(self._runner.boards, self._table.entries, self._endings, 0, 0, 0, GAIN, 0, 0)

    def bound(self, position: Game[int], target: int, budget: Budget) -> Bound[int]:
        holes, pits = list(cast(Kalah, position)._from_the_mover()), self._pits
        sides = as_word(holes[:pits]), as_word(holes[pits + 1 : -1])
        worst = 2 * holes[pits] - sum(holes)  # The margin with no gain. Each seed gained adds two.

        def reaches(margin: int) -> Bound[int]:
            wanted = (margin - worst + 1) // 2
            gain, pit = self._ask(*sides, wanted, GAIN, 0, budget)
            if gain < wanted:
                return Bound(at_most(worst + 2 * gain), ())
            return Bound(at_least(worst + 2 * gain), (pit + 1,) if wanted > 0 else ())

        score = score_of(target) + (target > at_most(score_of(target)))
        level = reaches(score)
        if level.value >= target or level.value < at_least(score):
            return level
        if (better := reaches(score + 1)).value > at_most(score):
            return better

        # The margin is just the target's, so the plies decide.
        kind, plies = (
            (HURRYING, plies_of(target)) if score > 0 else (RESISTING, plies_of(target) - 1)
        )
        ends, pit = self._ask(*sides, (score - worst) // 2, kind, plies, budget)
        if bool(ends) != (kind == HURRYING):
            return Bound(target - 1, ())
        return Bound(target, (pit + 1,) if plies else level.line)

    def _ask(
        self, own: int, rival: int, gain: int, kind: int, plies: int, budget: Budget
    ) -> tuple[int, int]:
        """Run the kernel, again and again as its tables grow, until it has an answer."""
        runner, board = self._runner, self._runner.board
        for runs in itertools.count():
            earned = sum(size * _NODES_PER_ENDING <= budget.nodes for size in self._sizes)
            board["ending_seeds"] = max(board["ending_seeds"], earned - 1)
            tables = self._table.ready(budget), self._endings
            run = partial(search, runner.boards, *tables, own, rival, gain, kind, plies)
            nodes = (
                min(self._table.nodes_to_run(runs, budget), budget.nodes) if runs else _QUICK_NODES
            )
            answer = min(runner.run(run, nodes, budget))
            if answer[0] != STOPPED:
                break
        return answer
