"""The compiler offers the engine this backend, for a user's own game."""

from collections.abc import Callable
from functools import partial
from typing import Any

from unbeatable.compiler.switching import Compiler, SwitchingProver
from unbeatable.engine.backend import SearchBackend
from unbeatable.engine.budget import Budget
from unbeatable.engine.game import Game
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.search.margins import MarginProver
from unbeatable.engine.search.mcts import Playouts
from unbeatable.engine.search.prover import Prover
from unbeatable.games.user.margins import may_have_margins


class CompilingBackend(SearchBackend[Game[Any]]):
    """This backend begins a search in Python, and moves it to compiled code if it lasts."""

    def __init__(self, start: Game[Any], memory: int, threads: int, max_score: int | None) -> None:
        super().__init__(start, memory, threads, max_score)
        self._compiler = Compiler(start)

    def prover(self, position: Game[Any], budget: Budget) -> Prover[Any]:
        if not self._prover:
            new = partial(SwitchingProver, position, self._compiler, threads=self._threads)
            if self.max_score == 1 and may_have_margins(position):
                share = self._prover_memory // 4
                self._prover = MarginProver(new(1, 3 * share), new(WIDEST_MARGIN, share))
            else:
                self._prover = new(self.max_score, self._prover_memory)
        return self._prover

    def _faster_playouts(self) -> Callable[[float, Budget], Playouts | None]:
        return self._compiler.playouts

    def give_up_compiled_rules(self) -> bool:
        if not self._compiler.has_searched:
            return False
        self._compiler.is_hopeless, self._compiler.has_searched, self._prover = True, False, None
        return True
