"""This module reads game records: PGN for chess, and Piskvork's `.psq` and SGF for gomoku.

The reader gives the last position of each game.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile, takewhile
from typing import Any

from unbeatable.cli.reading.entry import Entry, Lines, Reading, attempt
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game

_PGN_TAG = re.compile(r'\s*\[(?!FEN )[A-Z]\w* +".*"\]\s*')
_PGN_MOVES = re.compile(r"\s*1\. ?[a-hN][a-h1-8]")
_PSQ = re.compile(r"\s*Piskvorky (\d{1,3})x(\d{1,3})")
_PSQ_MOVE = re.compile(r"\s*(\d{1,3}),(\d{1,3}),-?\d+\s*")
_SGF = re.compile(r"\s*\(\s*;")
_SGF_TOKEN = re.compile(r"[()]|([A-Z]*)\s*\[((?:[^]\\]|\\.)*+)\]", re.DOTALL)


def reader_of(line: str, game: Game[Any]) -> Callable[[Lines, Reading], Iterator[Entry]] | None:
    """Return the reader for the game record that begins with this line, or None if none does."""
    if _PGN_TAG.fullmatch(line) or (game.game_name == "chess" and _PGN_MOVES.match(line)):
        return _read_pgn
    return _read_psq if _PSQ.match(line) else _read_sgf if _SGF.match(line) else None


def _read_pgn(lines: Lines, reading: Reading) -> Iterator[Entry]:
    if reading.game.game_name != "chess":
        raise InputError("this is a PGN file of chess games; add -g chess")
    from unbeatable.games.chess.pgn import last_positions

    reading.tell("PGN, for the last position of each game")
    games = dropwhile(lambda each: not reader_of(each[1], reading.game), lines)
    return (Entry(*each) for each in last_positions(games, reading.game))


def _read_psq(lines: Lines, reading: Reading) -> Iterator[Entry]:
    number, size = next((number, found) for number, line in lines if (found := _PSQ.match(line)))
    reading.tell("a Piskvork record, for its last position")
    moves = takewhile(bool, (_PSQ_MOVE.fullmatch(line) for _, line in lines if line.strip()))
    cells = [(int(move[1]), int(move[2])) for move in moves if move]
    yield Entry(number, attempt(_after_stones, reading.game, f"{size[1]}x{size[2]}", cells))
    for number, line in lines:
        if _PSQ.match(line) or (line.count(",") == 2 and line[:1].isdigit()):
            yield Entry(number, InputError("this move or game comes after the record's end"))
            return


def _read_sgf(lines: Lines, reading: Reading) -> Iterator[Entry]:
    reading.tell("SGF, for the last position of each game's main line")
    text = "\n".join(line for _, line in lines)
    depth, number, counted, on_main_line = 0, 1, 0, True
    properties: list[tuple[str, str]] = []
    for token in _SGF_TOKEN.finditer(text):
        if token[0] == "(" and not depth:
            number += text.count("\n", counted, counted := token.start())
            properties, on_main_line = [], True
        depth += (token[0] == "(") - (token[0] == ")" and depth > 0)
        if token[0] == ")":
            if not depth:
                yield Entry(number, attempt(_after_sgf, reading.game, properties))
            on_main_line = False
        elif token[1] and on_main_line:
            properties.append((token[1], token[2]))
    if depth:
        yield Entry(number, InputError("the record is cut short: a bracket is not closed"))


def _after_sgf(game: Game[Any], properties: list[tuple[str, str]]) -> Game[Any]:
    """Return the position at the end of the main line that these SGF properties describe."""
    named = dict(properties)
    if named.get("GM", "4") != "4":
        raise InputError("this record is not of gomoku, which SGF writes as GM[4]")
    if named.keys() & {"AB", "AW", "AE"}:
        raise InputError("this record sets stones up with AB or AW; only moves are read")
    moves = [(colour, cell) for colour, cell in properties if colour in ("B", "W")]
    for at, (colour, cell) in enumerate(moves):
        if colour != "BW"[at % 2] or not re.fullmatch("[a-z]{2}", cell):
            raise InputError(f"move {at + 1} is a pass or is out of turn, with Black first")
    cols, _, rows = named.get("SZ", "15").partition(":")
    cells = [(ord(cell[0]) - 96, ord(cell[1]) - 96) for _, cell in moves]
    return _after_stones(game, f"{cols}x{rows or cols}", cells)


def _after_stones(game: Game[Any], size: str, cells: Iterable[tuple[int, int]]) -> Game[Any]:
    """Return the position after stones are played at these columns and rows, counted from 1."""
    if not game.game_name.replace("gomoku", "mnk:15x15x5").startswith(f"mnk:{size}x"):
        name = "gomoku" if size == "15x15" else f"mnk:{size[:9]}x5"
        raise InputError(f"the record's board is {size[:9]}; add -g {name}")
    for number, (column, row) in enumerate(cells, 1):
        try:
            game = game.after(f"{row},{column}")
        except InputError as error:
            raise InputError(f"move {number}: {error}") from None
    return game
