"""The opening books offer the engine this backend, which looks in a book before it searches."""

from typing import Any

from unbeatable.engine.backend import Backend, backend_for
from unbeatable.engine.budget import Budget, SearchLimits
from unbeatable.engine.game import Game
from unbeatable.engine.proof_request import ProofRequest
from unbeatable.engine.request import Request
from unbeatable.proofs.book import shipped_book
from unbeatable.proofs.prover import BookProver


class OpeningBackend(Backend):
    """This backend looks in the opening book that comes with the package, if its game has one."""

    def __init__(self, start: Game[Any], memory: int, threads: int, max_score: int | None) -> None:
        self._searcher = backend_for(start, memory, threads, max_score)
        self._book = shipped_book(start)
        self.max_score = self._searcher.max_score

    def request(self, position: Any, limits: SearchLimits, budget: Budget) -> Request[Any]:
        if not self._book:
            return self._searcher.request(position, limits, budget)
        prover = BookProver(self._book, self._searcher.prover(position, budget))
        return ProofRequest(position, limits, budget, self._searcher, prover)

    def give_up_compiled_rules(self) -> bool:
        return self._searcher.give_up_compiled_rules()
