"""`play` runs a series of games in the terminal here, with hints, undo and a running score."""

from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from random import Random
from time import sleep
from typing import Any, NamedTuple

import click

from unbeatable.cli.picture import painted_name, paragraph, picture
from unbeatable.cli.progress import Progress
from unbeatable.cli.reading.moves import number_keys, spelled_out
from unbeatable.cli.terminal import Prompt, faint, is_terminal, output, say, wrapped
from unbeatable.engine.chance import awaits_throw, thrown
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Player, is_built_in
from unbeatable.engine.match import Match
from unbeatable.engine.opponent import Choices, EngineTime, Level, engine_limits
from unbeatable.engine.reach import limits_for_a_match, may_guess
from unbeatable.engine.result import advice
from unbeatable.engine.solver import solver_for_play
from unbeatable.engine.view import has_room_for_labels
from unbeatable.games.registry import rules_of

_WATCHING_PAUSE = 0.5
"""When the engine plays itself in a terminal, it pauses for this many seconds before each move."""

_COLUMNS_FOR_A_LEAF = 11
"""`why` allows this much of the screen's width for each leaf, in choosing its tree's depth."""

_QUIT = ("q", "quit", "exit")
_UNDO = ("u", "undo")
_NEW = ("new", "restart")


class Rival(NamedTuple):
    """A rival is a user's bot, which plays in place of the engine."""

    name: str
    choose: Callable[[Game[Any]], Any]


class Dialogue:
    """A dialogue asks `people` for their moves, and has the engine or a `rival` make the others."""

    def __init__(
        self,
        start: Game[Any],
        people: Collection[Player],
        *,
        numpad: bool,
        level: Level,
        seed: int | None,
        time: EngineTime,
        book: bool,
        depth: int | None,
        memory: float,
        threads: int | None,
        rival: Rival | None = None,
    ) -> None:
        self._rival = rival
        self._opponent = "bot" if rival else "engine"
        self._people = people
        self._numpad = numpad
        self._level = level
        self._limits = engine_limits(time, depth)
        self._random = Random(seed)
        self._progress = Progress("Thinking")
        self._solver = solver_for_play(memory, threads, book)
        self._prompt = Prompt()
        self._match = Match(start)
        self._wins: Counter[Player | None] = Counter()

    @property
    def _position(self) -> Game[Any]:
        return self._match.position

    def run(self) -> None:
        """Play until someone quits or the input ends."""
        self._introduce()
        with suppress(EOFError):
            while True:
                if self._match.outcome() is not None:
                    self._finish_game()
                elif awaits_throw(self._position):
                    self._throw()
                elif self._position.turn in self._people:
                    self._person_moves()
                elif self._rival:
                    self._rival_moves(self._rival)
                else:
                    self._engine_moves()
        say("Thanks for playing.")

    def _introduce(self) -> None:
        position = self._position
        if len(self._people) == 2:
            players = "Two players."
        elif self._people:
            (you,) = self._people
            rival = self._rival and f"The bot is {self._rival.name}."
            level = f"The engine's level is {self._level}."
            players = f"You are {painted_name(position, you)}. {rival or level}"
        else:
            players = f"The {self._level} engine plays itself."
        say(f"{click.style('Unbeatable', bold=True)}: {position.game_name}. {players}")
        has_an_engine = len(self._people) < 2 and not self._rival and self._level == "unbeatable"
        if has_an_engine and may_guess(position, self._limits):
            say(wrapped("Where it finds no proof in time, it plays its best guess, and can lose."))
        if self._people:
            say(wrapped(f"Type {self._move_help()}."))
            say("You can also type hint, why, undo, new, help or quit.")

    def _move_help(self) -> str:
        view = self._position.view()
        return view.move_help if view else "one of the moves that are listed"

    def _show(self) -> None:
        """Print the board, with a number on each free cell if a person is to move and they fit."""
        position, labels = self._position, {}
        asking = self._match.outcome() is None and position.turn in self._people
        if asking and has_room_for_labels(position.view()):
            keys = number_keys(position, self._numpad)
            legal = map(position.notation, position.moves())
            labels = {move: faint(keys[move]) for move in legal if move in keys}
        say(f"\n{picture(position, labels, self._match.latest_cells())}\n")

    def _person_moves(self) -> None:
        """Ask the person for a move or a command, until the position changes."""
        self._show()
        position = self._position
        name = painted_name(position, position.turn)
        question = f"Your move ({name}):" if len(self._people) == 1 else f"{name} to move:"
        legal = [position.notation(move) for move in position.moves()]
        if not ((view := position.view()) and any(view.picks.values())):
            say(paragraph("Moves: ", legal))
        if self._match.is_extra_turn():
            question = f"{name} moves again:"
        while True:
            answer = self._prompt.ask(question)
            command = "" if answer in legal else answer.lower()
            try:
                if command in _QUIT:
                    raise EOFError
                if command in ("h", "hint"):
                    self._hint()
                elif command.split()[:1] == ["why"]:
                    self._why()
                elif command in ("?", "help"):
                    self._help()
                elif command in _UNDO:
                    return self._match.take_back_to(self._people)
                elif command in _NEW:
                    return self._match.restart()
                elif answer:
                    move = position.read_move(spelled_out(answer, position, self._numpad))
                    return self._match.play(move)
            except InputError as error:
                say(click.style(f"Try again: {error}.", fg="yellow"))

    def _engine_moves(self) -> None:
        position = self._position
        if not self._people:
            self._show()
            if is_terminal(output()):
                sleep(_WATCHING_PAUSE)
        decision = self._think(self._level).pick(self._random)
        move, depth = decision.move, decision.result.depth
        who = "The engine" if self._people else painted_name(position, position.turn)
        remark = ""
        if self._level == "unbeatable" and not decision.exact:
            reach = "" if depth is None else f" at depth {depth}"
            remark = faint(f" It is the best found{reach}, not proved.")
        say(f"{who} plays {click.style(position.label(move), bold=True)}.{remark}")
        self._match.play(move)

    def _throw(self) -> None:
        throw = thrown(self._position, self._random)
        effect = self._position._hook_effect(throw) if is_built_in(self._position) else ""
        say(f"The throw is {click.style(self._position.label(throw), bold=True)}{effect}.")
        self._match.play(throw)

    def _rival_moves(self, rival: Rival) -> None:
        move = rival.choose(self._position)
        say(f"The bot plays {click.style(self._position.label(move), bold=True)}.")
        self._match.play(move)

    def _think(self, level: Level) -> Choices[Any]:
        with self._progress:
            return self._match.choices(self._solver, level, self._limits)

    def _hint(self) -> None:
        choices = self._think("unbeatable")
        move = click.style(self._position.label(choices.moves[0]), bold=True)
        say(f"Hint: {move}. {advice(choices.result)}")

    def _why(self) -> None:
        """Draw the tree behind the opponent's last move. With two people, it is anyone's."""
        # Most games never wait for these imports.
        from unbeatable.cli.tree_screen import tree_screen
        from unbeatable.trees.explain import explain_move

        others = [player for player in Player if player not in self._people] or list(Player)
        turns = [
            (position, move)
            for position, move in self._match.turns()
            if position.turn in others and not awaits_throw(position)
        ]
        if not turns:
            say("There is no move to explain yet.")
            return
        position, move = turns[-1]
        limits = limits_for_a_match(self._match.positions[0], self._limits)
        screen = tree_screen()
        with self._progress:
            room = screen.width // _COLUMNS_FOR_A_LEAF
            tree, played = explain_move(position, move, self._solver, limits, room)
        say(f"\n{tree._render('text', screen, question=False)}")
        if tree.best != played.id:
            name, label = position.player_name(position.turn), position.label(move)
            say(wrapped(f"In this game, {name} played {label} (node {played.id}) instead."))

    def _help(self) -> None:
        if rules := rules_of(self._position):
            say(wrapped(rules))
        say(wrapped(f"To move, type {self._move_help()}."))
        say("  hint   a best move, and what it leads to")
        say("  why    the game tree behind the last reply")
        say("  undo   take back your last move")
        say("  new    start this game again")
        say("  quit   stop playing")

    def _finish_game(self) -> None:
        """Announce the result and the score, and ask whether to play again.

        Raise `EOFError` if the answer is no.
        """
        self._show()
        winner = self._match.winner
        self._wins[winner] += 1
        say(f"{click.style(self._verdict(), bold=True)} {self._position._hook_tally()}".rstrip())
        scores = [f"{self._name(player)} {self._wins[player]}" for player in Player]
        say(f"Score: {', '.join(scores)}, draws {self._wins[None]}.")
        while True:
            answer = self._prompt.ask("Play again? [Y/n]").lower()
            if answer in ("n", "no", *_QUIT):
                raise EOFError
            if answer in ("", "y", "yes", *_NEW):
                return self._match.restart()
            if answer == "why":
                self._why()
                continue
            if answer in _UNDO:
                with suppress(InputError):
                    self._match.take_back_to(self._people)
                    self._wins[winner] -= 1
                    return None
            say("Type y or n.")

    def _name(self, player: Player) -> str:
        if len(self._people) != 1:
            return self._position.player_name(player)
        return "you" if player in self._people else self._opponent

    def _verdict(self) -> str:
        match = self._match
        if match.winner is None or len(self._people) != 1:
            return match.verdict()
        how = f"as {self._position.player_name(match.winner)}{match.manner()}"
        if match.winner in self._people:
            return f"You win {how}!"
        return f"The {self._opponent} wins {how}."
