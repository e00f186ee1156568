"""OpenSpiel's games as ours. This is the only module that imports it."""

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

_SHOWN_WHOLE = {"breakthrough", "clobber", "connect_four", "dots_and_boxes", "hex", "mancala"}
_SHOWN_WHOLE |= {"mnk", "nim", "othello", "tic_tac_toe", "y"}
"""The games whose text of a state, with the player, is known to be all that play depends on.

In others it may leave out a count of moves or an earlier position, so each history stands alone.
"""


@cache
def _game(spec: str) -> Any:
    return pyspiel.load_game(spec)


@dataclass(frozen=True)
class OpenSpielGame(Game[int]):
    """A state of one of OpenSpiel's games. Its player 0 is MAX, and a move is an action."""

    spec: str
    history: tuple[int, ...]
    state: Any = field(compare=False, repr=False)

    def _holding(self, history: tuple[int, ...], state: Any) -> Self:
        player = state.current_player()  # It is negative for chance, and once the game is over.
        turn = self.turn if player < 0 else Player.MIN if player else Player.MAX
        return type(self)(self.spec, history, state, turn=turn)

    def moves(self) -> list[int]:
        return list(self.state.legal_actions())

    def play(self, action: int, /) -> Self:
        if action not in self.state.legal_actions():
            check_move(self, action)
        return self._holding((*self.history, action), self.state.child(action))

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
        is_whole = self.spec.partition("(")[0] in _SHOWN_WHOLE
        return (str(self.state), self.turn) if is_whole else self.history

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
        """OpenSpiel's words for each action; or its number, if some two have the same words."""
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
        start = replace(self, turn=Player.MAX)._holding((), _game(self.spec).new_initial_state())
        return start.after(*map(int, re.findall(r"\d+", found[1])))

    @property
    def rules(self) -> str:
        return f"OpenSpiel's {_game(self.spec).get_type().long_name}, by its rules."


@dataclass(frozen=True)
class OpenSpielChanceGame(OpenSpielGame, ChanceGame[int]):
    """The same, for a game with chance nodes."""

    def chances(self) -> list[tuple[int, float]]:
        pairs = self.state.chance_outcomes() if self.state.is_chance_node() else []
        return list(pairs)


def load_openspiel(spec: str) -> OpenSpielGame:
    """The start of a game such as `hex(board_size=3)`, or the reason why it is not of our kind."""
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
    return start._holding((), game.new_initial_state())
