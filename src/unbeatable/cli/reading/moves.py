"""This module reads lists of moves, and the digits that name the cells of a 3x3 board."""

import re
from contextlib import suppress
from typing import Any

from unbeatable.cli.reading.dialect import dialect_of
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, Move
from unbeatable.games.grid import COUNTED_FROM_0, KEYPAD

_BETWEEN_MOVES = re.compile(r"(?:[\s,;]|\d+\.+(?![\d.]))*")
"""This matches separators, and the move numbers in a list such as `1. e4 e5 2. Nf3`."""
_PGN = re.compile(r"[\[{($*]|1-0|0-1|1/2")
"""This matches what only PGN adds to a list of moves: tags, comments, variations and a result."""
_ZERO = re.compile(r"^[\d\s,;()]*(?<![1-9])0[\d\s,;()]*$|^\s*\d*0\d*\s*$")
_WORD = re.compile(r"[^\s,;]+")
_JOINED_WORDS = re.compile(r"\([^()]*\)|[^\s,;]+(?:,[^\s,;]+)*")


def after_moves(
    position: Game[Move], moves: str, numpad: bool, name: str = "--moves", numbering: int = 1
) -> Game[Move]:
    """Play a written list of moves from a position, and return the position that results.

    An error message calls the list `name`.
    """
    if position.game_name == "chess" and _PGN.search(moves):
        from unbeatable.games.chess.pgn import after_pgn

        return after_pgn(position, moves)
    moves = (
        re.sub(r"^\s*\[(.*)\]\s*$", r"\1", moves).replace('"', "")
        if dialect_of(position)
        else moves
    )
    number = at = 0
    while (at := at + len(_start_of(moves, at, _BETWEEN_MOVES))) < len(moves):
        number, text = number + 1, _next_move(moves, at, position)
        at += len(text)
        try:
            if not numbering and (dialect := dialect_of(position)):
                text = dialect.counted_from_one(text)
            position = position.after(spelled_out(text, position, numpad))
        except InputError as error:
            hint = (
                COUNTED_FROM_0 if numbering and dialect_of(position) and _ZERO.search(moves) else ""
            )
            raise InputError(f"move {number} of {name}: {error}{hint}") from None
    if not number and re.search(r"\d", moves):
        raise InputError(f"{name} has only move numbers: a number with a dot after it is one")
    return position


def _next_move(moves: str, at: int, position: Game[Any]) -> str:
    """Return the text of the move that begins at the index `at` of a written list.

    A move's notation may contain spaces or commas, so the longest legal move is taken.
    """
    if dialect := dialect_of(position):
        return _start_of(moves, at, dialect.one_move)
    if position.outcome() is None:
        names = filter(None, map(position.notation, position.moves()))
        for name in sorted(names, key=len, reverse=True):
            if moves.startswith(name, at) and not _WORD.match(moves, at + len(name)):
                return name
        with suppress(InputError):
            position.read_move(joined := _start_of(moves, at, _JOINED_WORDS))
            return joined
    return _start_of(moves, at, _WORD)


def _start_of(text: str, at: int, pattern: re.Pattern[str]) -> str:
    """Return what a pattern matches at the index `at` of a text, or else an empty string."""
    found = pattern.match(text, at)
    return found[0] if found else ""


def number_keys(position: Game[Any], numpad: bool) -> dict[str, str]:
    """Return a map from each cell's name to its digit. It is empty unless the board is 3x3."""
    dialect = dialect_of(position)
    if not (dialect and dialect.grid.numbered):
        return {}
    keys = KEYPAD if numpad else sorted(KEYPAD)
    return {dialect.grid.name(cell): key for cell, key in enumerate(keys)}


def spelled_out(text: str, position: Game[Any], numpad: bool) -> str:
    """Return a typed move with its digits replaced by the names of the cells that they stand for.

    One digit stands for a cell, and two stand for a slide from one cell to another.
    """
    names = {key: name for name, key in number_keys(position, numpad).items()}
    slide = names and re.fullmatch(r"([1-9])[^\w]{0,4}([1-9])", text)
    if slide and any("-" in position.notation(move) for move in position.moves()):
        return f"{names[slide[1]]}-{names[slide[2]]}"
    return names.get(text, text)
