"""A series of games in the terminal: the dialogue, the history and the score."""

import sys
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from random import Random
from time import sleep
from typing import Any, NamedTuple

import click

from unbeatable.cli.keys import number_keys, spelled_out
from unbeatable.cli.picture import faint, painted_name, picture
from unbeatable.cli.progress import Progress
from unbeatable.cli.terminal import Prompt, is_terminal, say, wrapped
from unbeatable.core.budget import checked_time
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.result import Outcome, in_plies
from unbeatable.games.mnk import MNK
from unbeatable.games.registry import rules_of
from unbeatable.search.proof import Goal, Proof, outcome_between, plies_between
from unbeatable.solver.engine import Level, choices
from unbeatable.solver.solver import Solver

_WATCHING_PAUSE = 0.5
_QUIT = ("q", "quit", "exit")
_UNDO = ("u", "undo")
_NEW = ("new", "restart")
_HINTS = {
    Outcome.WIN: "It wins{distance}.",
    Outcome.DRAW: "It holds the draw.",
    Outcome.LOSS: "Against best play you lose{distance}, whatever you do.",
    Outcome.UNKNOWN: "It is the best so far, not proved.",
}


class _Step(NamedTuple):
    position: Game[Any]
    latest: int | None = None
    """The cell of the move that led here."""


class Match:
    def __init__(
        self,
        start: Game[Any],
        people: Collection[Player],
        *,
        numpad: bool,
        level: Level,
        seed: int | None,
        time: float,
        memory: float,
    ) -> None:
        self._people = people
        self._numpad = numpad
        self._level = level
        self._time = checked_time(time)
        self._random = Random(seed)
        self._progress = Progress("Thinking")
        self._solver = Solver(memory, self._progress)
        self._prompt = Prompt()
        self._history = [_Step(start)]
        self._wins: Counter[Player | None] = Counter()

    @property
    def _position(self) -> Game[Any]:
        return self._history[-1].position

    def run(self) -> None:
        """Play until someone quits or the input ends."""
        self._introduce()
        with suppress(EOFError):
            while True:
                if self._position.outcome() is not None:
                    self._finish_game()
                elif self._position.turn in self._people:
                    self._person_moves()
                else:
                    self._engine_moves()
        say("Thanks for playing.")

    def _introduce(self) -> None:
        position = self._position
        if len(self._people) == 2:
            players = "Two players."
        elif self._people:
            (you,) = self._people
            players = f"You are {painted_name(position, you)}. The engine is {self._level}."
        else:
            players = f"The {self._level} engine plays itself."
        say(f"{click.style('Unbeatable', bold=True)}: {position.game_name}. {players}")
        if self._people:
            say(f"Type {self._move_help()}. Or: hint, undo, new, help, quit.")

    def _move_help(self) -> str:
        position = self._position
        return f"a cell: {position.grid.cell_help}" if isinstance(position, MNK) else "a move"

    def _show(self) -> None:
        position, latest = self._history[-1]
        labels = {}
        if position.outcome() is None and position.turn in self._people:
            keys = number_keys(position, self._numpad)
            legal = map(position.notation, position.moves())
            labels = {move: faint(keys[move]) for move in legal if move in keys}
        say(f"\n{picture(position, labels, latest)}\n")

    def _ask(self, question: str) -> str:
        answer = self._prompt.ask(question)
        if answer.lower() in _QUIT:
            raise EOFError
        return answer

    def _person_moves(self) -> None:
        """Ask until the position changes."""
        self._show()
        position = self._position
        name = painted_name(position, position.turn)
        question = f"Your move ({name}):" if len(self._people) == 1 else f"{name} to move:"
        while True:
            answer = self._ask(question)
            command = answer.lower()
            try:
                if command in ("h", "hint"):
                    self._hint()
                elif command in ("?", "help"):
                    self._help()
                elif command in _UNDO:
                    return self._undo()
                elif command in _NEW:
                    return self._restart()
                elif answer:
                    return self._play(
                        position.read_move(spelled_out(answer, position, self._numpad))
                    )
            except InputError as error:
                say(click.style(f"Try again: {error}.", fg="yellow"))

    def _engine_moves(self) -> None:
        position = self._position
        if not self._people:
            self._show()
            if is_terminal(sys.stdout):
                sleep(_WATCHING_PAUSE)
        proof, moves = self._think(self._level)
        move = self._random.choice(moves)
        who = "The engine" if self._people else painted_name(position, position.turn)
        guessed = self._level == "unbeatable" and not proof.meets(Goal.OUTCOME)
        remark = faint(f" It is the best found in {self._time:g} s, not proved.") if guessed else ""
        say(f"{who} plays {click.style(position.notation(move), bold=True)}.{remark}")
        self._play(move)

    def _think(self, level: Level) -> tuple[Proof[Any], list[Any]]:
        with self._progress:
            proof = self._solver.begin(self._position, self._time)
            return proof, choices(proof, level)

    def _play(self, move: object) -> None:
        position = self._position
        view = position.view()
        latest = view.targets.get(position.notation(move)) if view else None
        self._history.append(_Step(position.play(move), latest))

    def _hint(self) -> None:
        proof, moves = self._think("unbeatable")
        plies = plies_between(proof.low, proof.high)
        reason = _HINTS[outcome_between(proof.low, proof.high)]
        reason = reason.format(distance=f" in {in_plies(plies)}" if plies else "")
        say(f"Hint: {click.style(self._position.notation(moves[0]), bold=True)}. {reason}")

    def _help(self) -> None:
        say(wrapped(rules_of(self._position)))
        say(f"To move, type {self._move_help()}.")
        say("  hint   a best move, and what it leads to")
        say("  undo   take back your last move")
        say("  new    start this game again")
        say("  quit   stop playing")

    def _undo(self) -> None:
        """Go back to the last position in which a person was to move."""
        for length in reversed(range(1, len(self._history))):
            if self._history[length - 1].position.turn in self._people:
                del self._history[length:]
                return
        raise InputError("there is no move to undo")

    def _restart(self) -> None:
        del self._history[1:]

    def _finish_game(self) -> None:
        self._show()
        outcome = self._position.outcome() or 0
        winner = Player.MAX if outcome > 0 else Player.MIN if outcome < 0 else None
        self._wins[winner] += 1
        say(click.style(self._verdict(winner), bold=True))
        scores = [f"{self._name(player)} {self._wins[player]}" for player in Player]
        say(f"Score: {', '.join(scores)}, draws {self._wins[None]}.")
        while True:
            answer = self._ask("Play again? [Y/n]").lower()
            if answer in ("n", "no"):
                raise EOFError
            if answer in ("", "y", "yes", *_NEW):
                return self._restart()
            if answer in _UNDO:
                with suppress(InputError):
                    self._undo()
                    self._wins[winner] -= 1
                    return None
            say("Type y or n.")

    def _name(self, player: Player) -> str:
        if len(self._people) != 1:
            return self._position.player_name(player)
        return "you" if player in self._people else "engine"

    def _verdict(self, winner: Player | None) -> str:
        if winner is None:
            return "It's a draw."
        name = self._position.player_name(winner)
        if len(self._people) != 1:
            return f"{name} wins."
        return f"You win as {name}!" if winner in self._people else f"The engine wins as {name}."
