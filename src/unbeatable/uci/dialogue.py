"""Reads a GUI's commands, and answers them."""

from collections.abc import Callable, Iterable
from threading import Lock
from typing import Any, NamedTuple

from unbeatable.core.errors import InputError, quoted
from unbeatable.core.game import Game
from unbeatable.games.registry import load_built_in
from unbeatable.search.selective import Selective
from unbeatable.uci.limits import read_limits, read_number
from unbeatable.uci.thought import Thought


class _Option(NamedTuple):
    name: str
    default: int
    least: int
    most: int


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
        self._thought: Thought[Any] | None = None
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
        self._finish()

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
            position = position.play(position.read_move(text))
        self._position = position

    def _go(self, words: list[str]) -> None:
        self._finish()
        try:
            if self._position is None:
                raise InputError("there is no position to search")
            limits = read_limits(words, self._position.turn, self._settings[_OVERHEAD] / 1000)
            memory = self._settings[_HASH] * 1_000_000
            self._search = self._search or Selective(self._start, 1, memory)
            self._thought = Thought(self._position, self._search, limits, self._send)
        except InputError as error:
            self._complain(error)
            self._send("bestmove (none)")

    def _stop(self, _: list[str]) -> None:
        if self._thought:
            self._thought.stop()

    def _finish(self) -> None:
        if self._thought:
            self._thought.finish()
