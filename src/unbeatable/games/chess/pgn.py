"""This module reads chess games in PGN, with the parser of python-chess."""

import re
from collections.abc import Iterator
from typing import Any, TextIO, cast

import chess
import chess.pgn

from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game
from unbeatable.engine.words import quoted

_NOT_MOVES = re.compile(r"\{[^}]*\}|^\s*[\[%].*|;.*|\d+\.+|\.\.\.|[+#!?()]|\$\d+|e\.p\.", re.M)
_MOVE = re.compile(r"[NBKRQ]?[a-h]?[1-8]?[-x]?[a-h][1-8](=?[nbrqNBRQ])?|[O0](-[O0]){1,2}|[-=/]+")
_RESULTS = "1-0", "0-1", "1/2-1/2", "*"


class _MainLine(chess.pgn.BaseVisitor["_MainLine"]):
    """A `_MainLine` collects a game's tags, its moves without the variations, and its errors."""

    def __init__(self) -> None:
        self.tags: dict[str, str] = {}
        self.moves: list[chess.Move] = []
        self.faults: list[str] = []

    def visit_header(self, tagname: str, tagvalue: str) -> None:
        self.tags[tagname] = tagvalue

    def begin_variation(self) -> chess.pgn.SkipType:
        return chess.pgn.SKIP

    def visit_move(self, board: chess.Board, move: chess.Move) -> None:
        self.moves.append(move)

    def handle_error(self, error: Exception) -> None:
        self.faults.append(f"move {len(self.moves) + 1}: {str(error).partition(' in ')[0]}")

    def result(self) -> "_MainLine":
        return self


class _Stream:
    """A `_Stream` presents numbered lines as a file, and keeps each non-blank line it gives."""

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines = lines
        self.kept: list[tuple[int, str]] = []

    def readline(self) -> str:
        for number, line in self._lines:
            if line.strip():
                self.kept.append((number, line))
            return line + "\n"
        return ""


def last_positions(
    lines: Iterator[tuple[int, str]], start: Game[Any]
) -> Iterator[tuple[int, Game[Any] | InputError]]:
    """Yield each game's first line number, with its last position or the error that was found."""
    stream = _Stream(lines)
    while game := chess.pgn.read_game(cast(TextIO, stream), Visitor=_MainLine):
        kept, stream.kept = stream.kept, []
        try:
            yield kept[0][0], _last_position(game, "\n".join(line for _, line in kept), start)
        except InputError as error:
            yield kept[0][0], error


def after_pgn(position: Game[Any], text: str) -> Game[Any]:
    """Return the last position of one game in PGN.

    The game starts at `position`, unless it has a FEN tag.
    """
    lines = [f'[FEN "{position}"]', *re.sub(r'"\]\s*', '"]\n', text).strip().splitlines()]
    _, found = next(last_positions(enumerate(filter(str.strip, lines)), position))
    if isinstance(found, InputError):
        raise found
    return found


def _last_position(game: _MainLine, text: str, start: Game[Any]) -> Game[Any]:
    if game.tags.get("Variant", "standard").lower() not in ("standard", "from position", "chess"):
        raise InputError(f"the variant {quoted(game.tags['Variant'])} is not chess")
    # python-chess passes over what it does not know, and so would read the German Sf3 as f3.
    words = _NOT_MOVES.sub(" ", text).split()
    for word in words[: -1 if words and words[-1] in _RESULTS else None]:
        if word in _RESULTS:
            raise InputError("there are moves after the result; put an empty line between games")
        if not _MOVE.fullmatch(word):
            raise InputError(f"{quoted(word)} is not a move in English notation")
    if game.faults:
        raise InputError(game.faults[0])
    position = start.read_position(game.tags.get("FEN", "start"))
    for move in game.moves:
        position = position.play(position.read_move(move.uci()))  # A draw may have gone unclaimed.
    return position
