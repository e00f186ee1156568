"""A strategy's file, as a bot."""

from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from unbeatable.audits.bots.bot import Bot, Reply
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
    """The position and the side that a strategy is for. Its file never makes a game's code run."""
    if game is None and not names_a_built_in(strategy.game):
        raise InputError(f"this strategy is for {clipped(strategy.game)}; give its file with -g")
    game = game or load_built_in(strategy.game)
    if game.game_name != strategy.game:
        raise InputError(f"this strategy is for {clipped(strategy.game)}, not {game.game_name}")
    return game.read_position(strategy.start), player_named("side", strategy.side, game)


class StrategyBot(Bot):
    """Looks each position up. It has no chance and no memory, so one walk proves it."""

    def __init__(self, name: str, game: Game[Any]) -> None:
        super().__init__(name)
        self._strategy = read_strategy(Path(name))
        self.start, self.side = start_of(self._strategy, game)

    def load(self) -> None:
        """An audit looks for losses. So hold a strategy that claims a win to that claim here."""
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
                    place = self.reply(position).move
                    moves = [] if place is None else [moves[place]]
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
