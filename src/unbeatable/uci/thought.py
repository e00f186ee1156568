"""The search that one `go` asks for."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event
from typing import Generic

from unbeatable.core.budget import Budget, OutOfNodesError, OutOfTimeError
from unbeatable.core.estimator import Estimate, plies_to_end
from unbeatable.core.game import Game, Move
from unbeatable.search.deepening import Deepening, is_last
from unbeatable.uci.limits import Limits


class Thought(Generic[Move]):
    def __init__(
        self,
        position: Game[Move],
        moves: list[Move],
        search: Deepening[Move],
        limits: Limits,
        send: Callable[[str], None],
    ) -> None:
        self._position = position
        self._search = search
        self._limits = limits
        self._send = send
        self._stopped = Event()
        self._moves = moves

    def stop(self) -> None:
        self._stopped.set()

    def stop_if_endless(self) -> None:
        if self._limits.infinite:
            self.stop()

    def _watch(self, _: Budget) -> None:
        if self._stopped.is_set():
            raise OutOfTimeError

    def think(self) -> None:
        with suppress(BrokenPipeError):
            best = self._position.notation(self._deepen()) if self._moves else "(none)"
            if self._limits.infinite:
                self._stopped.wait()
            self._send(f"bestmove {best}")

    def _deepen(self) -> Move:
        limits, budget = self._limits, Budget(self._limits.seconds, self._watch)
        if limits.nodes is not None:
            budget.node_limit = limits.nodes
        forced = len(self._moves) == 1 and limits.enough < limits.seconds
        best = shown = Estimate(0, 0.0, (self._moves[0],))
        self._search.confine(self._position, self._moves)
        with suppress(OutOfTimeError, OutOfNodesError):
            while True:
                for estimate in self._search.look(self._position, best.depth + 1, budget):
                    best = estimate
                self._report(shown := best, budget)
                deep_enough = is_last(best) or best.depth >= limits.depth
                if forced or deep_enough or budget.seconds >= limits.enough:
                    break
        if best is not shown:
            self._report(best, budget)
        return best.line[0]

    def _report(self, estimate: Estimate[Move], budget: Budget) -> None:
        score = f"cp {round(100 * estimate.score)}"
        if plies := plies_to_end(estimate.score):
            score = f"mate {(plies + 1) // 2 * (1 if estimate.score > 0 else -1)}"
        nodes, seconds = budget.nodes, budget.seconds
        self._send(
            f"info depth {estimate.depth} score {score} nodes {nodes} nps {nodes / seconds:.0f} "
            f"time {1000 * seconds:.0f} pv {' '.join(map(self._position.notation, estimate.line))}"
        )
