"""A strategy bot plays the moves that are saved in a strategy's file."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.protocol import Script
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, player_named, write_position
from unbeatable.engine.words import clipped
from unbeatable.games.registry import load_built_in, names_a_built_in
from unbeatable.proofs.strategy import Strategy, read_strategy


def is_a_strategy(name: str) -> bool:
    return name.lower().endswith(".json") and Path(name).is_file()


def start_of(strategy: Strategy, game: Game[Any] | None) -> tuple[Game[Any], Player]:
    """Return the position and the side that a strategy is for. The file never makes code run."""
    if game is None and not names_a_built_in(strategy.game):
        raise InputError(f"this strategy is for {clipped(strategy.game)}; give its file with -g")
    game = game or load_built_in(strategy.game)
    if game.game_name != strategy.game:
        raise InputError(f"this strategy is for {clipped(strategy.game)}, not {game.game_name}")
    return game.read_position(strategy.start), player_named("side", strategy.side, game)


class StrategyBot(Bot):
    """This bot looks each position up.

    It has no randomness and no memory, so one walk proves it.
    """

    def __init__(self, path: Path, game: Game[Any]) -> None:
        super().__init__()
        self._strategy = read_strategy(path)
        self.start, self.side = start_of(self._strategy, game)

    def load(self) -> None:
        """Hold a strategy that claims a win to that claim, since the walk only looks for losses."""
        if self._strategy.outcome == "win" and self._may_draw():
            raise NoBotError(Fault("illegal", "it claims a win, but can be held to a draw"))

    def _may_draw(self) -> bool:
        after: dict[Game[Any], list[Game[Any]]] = {}
        pending = [self.start]
        for position in pending:
            if position.outcome() == 0:
                return True
            if position not in after and position.outcome() is None:
                moves = list(position.moves())
                if position.turn == self.side:
                    index = self.reply(position).move
                    moves = [] if index is None else [moves[index]]
                pending += after.setdefault(position, list(map(position.play, moves)))
        try:
            TopologicalSorter(after).prepare()
        except CycleError:
            return True
        return False

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        if (name := self._strategy.moves.get(write_position(position))) is None:
            return Reply(fault=Fault("illegal", "the strategy has no move for this position"))
        try:
            return Reply(list(position.moves()).index(position.read_move(name)))
        except InputError as error:
            return Reply(fault=Fault("illegal", str(error)))
