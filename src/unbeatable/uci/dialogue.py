"""Reads a GUI's commands, and answers them."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple

from unbeatable.core.errors import InputError
from unbeatable.core.game import Game
from unbeatable.core.words import quoted
from unbeatable.games.registry import load_built_in
from unbeatable.search.selective import Selective
from unbeatable.uci.limits import read_limits, read_number
from unbeatable.uci.thought import Thought


class _Option(NamedTuple):
    name: str
    default: int
    least: int
    most: int


_NULL_MOVE = "0000"
_HASH = _Option("Hash", 32, 1, 4096)
_OVERHEAD = _Option("Move Overhead", 30, 0, 5000)


class Dialogue:
    """A bad command gets an `info string` with its cause, and the dialogue goes on."""

    def __init__(self, version: str, write: Callable[[str], None]) -> None:
        self._version = version
        self._write = write
        self._lock = Lock()
        self._start = load_built_in("chess")
        self._position: Game[Any] | None = self._start
        self._settings = {option: option.default for option in (_HASH, _OVERHEAD)}
        self._search: Selective[Any] | None = None
        self._thinker = ThreadPoolExecutor(1)
        """Searches run there in turn, so that the GUI is still heard."""
        self._thoughts: list[tuple[Thought[Any], Future[None]]] = []
        self._commands: dict[str, Callable[[list[str]], None]] = {
            "uci": self._introduce,
            "isready": lambda _: self._send("readyok"),
            "setoption": self._set_option,
            "ucinewgame": self._new_game,
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "ponderhit": self._stop,
            "quit": self._stop,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def run(self, lines: Iterable[str]) -> None:
        """At the end of the input, the searches that have a limit are finished."""
        with self._thinker:
            try:
                self._converse(lines)
                self._end(Thought.stop_if_endless)
            finally:
                self._end(Thought.stop)

    def _converse(self, lines: Iterable[str]) -> None:
        for words in filter(None, map(str.split, lines)):
            # The protocol asks that unknown words before a command be passed over.
            at = next((at for at, word in enumerate(words) if word in self._commands), None)
            try:
                if at is None:
                    raise InputError(f"there is no command {quoted(words[0])}")
                self._commands[words[at]](words[at + 1 :])
            except InputError as error:
                self._complain(error)
            if at is not None and words[at] == "quit":
                return

    def _send(self, line: str) -> None:
        with self._lock:
            self._write(line)

    def _complain(self, error: InputError) -> None:
        self._send(f"info string error: {error}")

    def _introduce(self, _: list[str]) -> None:
        self._send(f"id name Unbeatable {self._version}")
        self._send("id author the Unbeatable project")
        for name, default, least, most in self._settings:
            self._send(f"option name {name} type spin default {default} min {least} max {most}")
        self._send("uciok")

    def _set_option(self, words: list[str]) -> None:
        name, _, value = " ".join(words).lower().removeprefix("name ").partition(" value ")
        option = next((each for each in self._settings if each.name.lower() == name), None)
        if option is None:
            raise InputError(f"there is no option {quoted(name)}")
        number = read_number(option.name, value.split())
        if not option.least <= number <= option.most:
            raise InputError(f"{option.name} must be from {option.least} to {option.most}")
        self._settings[option] = number
        if option is _HASH:
            self._search = None

    def _new_game(self, _: list[str]) -> None:
        self._position, self._search = self._start, None

    def _set_position(self, words: list[str]) -> None:
        self._position = None
        board, _, moves = " ".join(words).partition("moves")
        position = self._start.read_position(board)
        # `after` would refuse to go on past a draw, which in a GUI someone has to claim.
        for text in moves.split():
            position = _after(position, text)
        self._position = position

    def _go(self, words: list[str]) -> None:
        self._thoughts = [each for each in self._thoughts if not each[1].done()]
        for thought, _ in self._thoughts:
            thought.stop_if_endless()
        try:
            if self._position is None:
                raise InputError("there is no position to search")
            limits = read_limits(words, self._position.turn, self._settings[_OVERHEAD] / 1000)
            memory = self._settings[_HASH] * 1_000_000
            self._search = self._search or Selective(self._start, 1, memory)
            moves = self._legal(limits.moves, self._position) or list(self._position.candidates())
            thought = Thought(self._position, moves, self._search, limits, self._send)
            self._thoughts.append((thought, self._thinker.submit(thought.think)))
        except InputError as error:
            self._complain(error)
            self._thinker.submit(self._send, "bestmove (none)")

    def _legal(self, names: list[str], position: Game[Any]) -> list[Any]:
        moves = []
        for name in names:
            try:
                moves.append(position.read_move(name))
            except InputError as error:
                self._complain(error)
        return moves

    def _stop(self, _: list[str]) -> None:
        self._end(Thought.stop)

    def _end(self, stop: Callable[[Thought[Any]], None]) -> None:
        for thought, _ in self._thoughts:
            stop(thought)
        self._thinker.submit(lambda: None).result()
        for _, job in self._thoughts:
            job.result()


def _after(position: Game[Any], move: str) -> Game[Any]:
    if move == _NULL_MOVE:  # To read it back refuses a pass in check.
        return position.read_position(str(replace(position, turn=position.turn.other)))
    return position.play(position.read_move(move))
