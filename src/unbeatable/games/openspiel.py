"""This module adapts OpenSpiel's games to `Game`. No other module imports OpenSpiel."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import ceil
from random import Random
from typing import Any, Self

import pyspiel

from unbeatable.engine.chance import ChanceGame
from unbeatable.engine.errors import GameError, InputError
from unbeatable.engine.game import Game, Player, check_move
from unbeatable.engine.rank import WIDEST_MARGIN
from unbeatable.engine.words import quoted, shortened

_KEYED_BY_TEXT = {"breakthrough", "clobber", "connect_four", "dots_and_boxes", "hex", "mancala"}
_KEYED_BY_TEXT |= {"mnk", "nim", "othello", "tic_tac_toe", "y"}
"""In these games, a state's text and the side to move are known to determine all further play.

In other games the text may leave out a count of moves or an earlier position, so two states share a
key only if they have the same history.
"""


@cache
def _game(spec: str) -> Any:
    return pyspiel.load_game(spec)


@dataclass(frozen=True)
class OpenSpielGame(Game[int]):
    """This position wraps a state of an OpenSpiel game.

    OpenSpiel's player 0 is MAX, and a move is one of its actions.
    """

    spec: str
    history: tuple[int, ...]
    state: Any = field(compare=False, repr=False)

    def _with_state(self, history: tuple[int, ...], state: Any) -> Self:
        """Return a position of this game that wraps `state`, which `history` leads to."""
        player = state.current_player()  # This is negative at a chance node, and at the end.
        turn = self.turn if player < 0 else Player.MIN if player else Player.MAX
        return type(self)(self.spec, history, state, turn=turn)

    def moves(self) -> list[int]:
        return list(self.state.legal_actions())

    def play(self, action: int, /) -> Self:
        if action not in self.state.legal_actions():
            check_move(self, action)
        return self._with_state((*self.history, action), self.state.child(action))

    def outcome(self) -> int | None:
        return self._score(self.state) if self.state.is_terminal() else None

    def _score(self, state: Any) -> int:
        if (score := state.player_return(0)) % 1:
            raise GameError(f"{self.game_name} ends with a score of {score:g}, not a whole number")
        return int(score)

    @property
    def max_score(self) -> int:
        return int(min(max(1, ceil(_game(self.spec).max_utility())), WIDEST_MARGIN))

    def key(self) -> Hashable:
        is_keyed_by_text = self.spec.partition("(")[0] in _KEYED_BY_TEXT
        return (str(self.state), self.turn) if is_keyed_by_text else self.history

    def _hook_play_out(self, random: Random) -> tuple[int, list[tuple[int, int]]]:
        state, played = self.state.clone(), []
        while not state.is_terminal():
            if (player := state.current_player()) < 0:
                action = random.choices(*zip(*state.chance_outcomes(), strict=True))[0]
            else:
                played.append((-1 if player else 1, action := random.choice(state.legal_actions())))
            state.apply_action(action)
        return self._score(state), played

    @property
    def game_name(self) -> str:
        return f"openspiel:{self.spec}"

    def player_name(self, player: Player) -> str:
        return "P0" if player == Player.MAX else "P1"

    @cached_property
    def _names(self) -> dict[int, str]:
        """Return each legal action's name, which is its number if OpenSpiel's names are unusable.

        They are unusable if any is empty, or if two are the same.
        """
        words = {a: "_".join(self.state.action_to_string(a).split()) for a in self.moves()}
        are_distinct = len({*words.values()} - {""}) == len(words)
        return words if are_distinct else {action: str(action) for action in words}

    def notation(self, action: int, /) -> str:
        return self._names.get(action, str(action))

    def __str__(self) -> str:
        return f"{str(self.state).rstrip()}\n{self._hook_written()}"

    def _hook_written(self) -> str:
        return f"actions={','.join(map(str, self.history))}"

    def read_position(self, text: str, /) -> Self:
        found = re.search(r"(?:actions=|\A)((?:[0-9]{1,9}(?:[, ]+|\Z))*)\Z", str(text).strip())
        if not found:
            raise InputError(f"{quoted(text)} is not a position; list its moves, as in actions=4,0")
        start = replace(self, turn=Player.MAX)._with_state((), _game(self.spec).new_initial_state())
        return start.after(*map(int, re.findall(r"\d+", found[1])))

    @property
    def rules(self) -> str:
        return f"OpenSpiel's {_game(self.spec).get_type().long_name}, by its rules."


@dataclass(frozen=True)
class OpenSpielChanceGame(OpenSpielGame, ChanceGame[int]):
    """This position wraps a state of an OpenSpiel game that has chance nodes."""

    def chances(self) -> list[tuple[int, float]]:
        pairs = self.state.chance_outcomes() if self.state.is_chance_node() else []
        return list(pairs)


def load_openspiel(spec: str) -> OpenSpielGame:
    """Return the start of an OpenSpiel game, given a name such as `hex(board_size=3)`.

    Raise `InputError` if there is no such game, or if minimax cannot search it.
    """
    name = spec.partition("(")[0]
    if name not in pyspiel.registered_names():
        raise InputError(f"OpenSpiel has no game {quoted(name)}")
    try:
        game = _game(spec)
    except (pyspiel.SpielError, IndexError, ValueError) as error:
        raise InputError(f"OpenSpiel refuses {quoted(spec)}: {shortened(str(error))}") from None
    kind, kinds = game.get_type(), pyspiel.GameType
    causes = {
        f"it is for {game.num_players()}, not 2 players": game.num_players() != 2,
        "its players don't move in turn": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
        "it hides information": kind.information != kinds.Information.PERFECT_INFORMATION,
        "it is not zero-sum": kind.utility != kinds.Utility.ZERO_SUM,
        "it doesn't list its chances": kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC,
    }
    if cause := next((cause for cause, holds in causes.items() if holds), None):
        raise InputError(f"openspiel:{spec} can't be searched by minimax: {cause}")
    has_chance = kind.chance_mode != kinds.ChanceMode.DETERMINISTIC
    start = (OpenSpielChanceGame if has_chance else OpenSpielGame)(spec, (), None)
    return start._with_state((), game.new_initial_state())
