"""This module decides what each column of a table holds, from the header and the first row."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from unbeatable.cli.reading.dialect import DropDialect, dialect_of
from unbeatable.cli.reading.entry import (
    Reading,
    attempt,
    is_a_position,
    read_with_side,
    read_with_stated_side,
    side_named,
)
from unbeatable.cli.reading.moves import after_moves
from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.game import Game, Player
from unbeatable.engine.words import clipped, listed, quoted
from unbeatable.games.cell_names import bare_name, named_boards
from unbeatable.games.read_marks import meaning, plain
from unbeatable.games.registry import game_named, names_a_built_in

POSITIONS = re.compile(
    r"(game|current)?(position|board|state)(state|string)?|pos|grid|fen|epd|heaps"
)
MOVES = re.compile(r"moves|sequence|movesequence|movelist|history|pgn")
SIDES = re.compile(r"(side|player|colou?r)?(tomove|toplay)|(whose|player)?turn|side|mover|stm")
_MAYBE_SIDES = re.compile(r"(next|current|active)?(player|mark|colou?r|)|who|piece|symbol|toact")
"""A column with one of these names may hold a side or a person, so the first row decides."""
_GAMES = re.compile(r"game(name|type)?|variant|rules")
_IDS = re.compile(r"(game|puzzle|position|board|row)?(id|no|number|name)|index|row|student|title|")
_LABELS = re.compile(
    r"class|label|score|result|winner|won|wins|loser|expected|outcome|value|target|y|(best|next)?move"
)
_ONE_MOVE = re.compile(r"(m|mv|move|ply|turn)[0-9]+")
_LICHESS = {"puzzleid", "themes", "ratingdeviation", "nbplays", "gameurl"}
_NUMBERED_SIDES = {1: Player.MAX, 2: Player.MIN, -1: Player.MIN}
_COLUMN_ADVICE = "name the position's column with --column, or its cells' with a range such as 2-10"


def names_a_side(names: Iterable[str]) -> bool:
    """Say whether any of these column names could be the heading of the side to move."""
    bare = filter(None, map(bare_name, names))
    return any(SIDES.fullmatch(name) or _MAYBE_SIDES.fullmatch(name) for name in bare)


class NoPositionError(InputError):
    """No column of a table holds a position."""


class Columns:
    """A `Columns` object knows what each column of a table holds, and reads the table's rows.

    It finds the position, the side to move, the game and the id once, from the header's names and
    the first row.
    """

    def __init__(self, names: Sequence[str], first: Sequence[str], reading: Reading) -> None:
        self._titles, self._reading = names, reading
        self._names = [bare_name(name).removeprefix("unnamed0") for name in names]
        first = self._padded(first)
        ids = self._named(_IDS)
        free = [at for at in range(len(names)) if at not in ids]
        self._games = self._named(_GAMES)
        if 0 in free and names_a_built_in(first[0]):
            self._games.append(0)
        game = self._game_in(first)
        self._is_about_games = any(names_a_built_in(first[at]) for at in self._games)
        self._games = self._games if self._is_about_games else self._named(_GAMES)
        self._lists_moves = False
        self.position = self._chosen(game) or self._found(first, free, game)
        self._orders = self._cell_orders(game)

        others = [at for at in range(len(names)) if at not in self.position]
        maybe = [at for at in self._named(_MAYBE_SIDES) if self._names[at]]
        sides = self._named(SIDES) + [at for at in maybe if _may_be_a_side(first[at], game)]
        self._sides = [at for at in sides if at in others][: len(self._named(SIDES)) or None]
        ids.sort(key=lambda at: not self._names[at].endswith("id"))
        self._id = next((at for at in ids if at in others), None)
        is_lichess = game.game_name == "chess" and _LICHESS & set(self._names)
        self._setup_move = [at for at in self._named(MOVES) if is_lichess and at in others][:1]
        used = {*self._sides, *self._games, self._id, *self._named(_LABELS)}
        self._unnamed_sides = [at for at in others if at not in used]
        """These columns are not used, but have held nothing except names of sides so far."""

    def _padded(self, row: Sequence[str]) -> list[str]:
        return [*row, *[""] * (len(self._names) - len(row))]

    def _named(self, pattern: re.Pattern[str]) -> list[int]:
        """Return the indices of the columns whose names match a pattern."""
        return [at for at, name in enumerate(self._names) if pattern.fullmatch(name)]

    def _game_in(self, row: Sequence[str]) -> Game[Any]:
        """Return the game that a row names, or else the game that the user gave."""
        usual = self._reading.game
        games = (game_named(row[at].strip(), usual) for at in self._games)
        return next((game for game in games if game is not None), usual)

    def _chosen(self, game: Game[Any]) -> list[int]:
        """Return the indices of the columns that --column names, or none if it was not given."""
        if (wanted := self._reading.column) is None:
            return []
        exact = [at for at, title in enumerate(self._titles) if title.strip() == wanted]
        alike = [at for at, name in enumerate(self._names) if name == bare_name(wanted) != ""]
        if numbers := re.fullmatch("([0-9]{1,4})(?:-([0-9]{1,4}))?", wanted):
            first, last = int(numbers[1]), int(numbers[2] or numbers[1])
            if 1 <= first <= last <= len(self._names):
                return list(range(first - 1, last))
        elif len(found := exact or alike) == 1:
            self._lists_moves = found[0] in self._named(MOVES)
            return found
        known = listed([clipped(title) for title in self._titles], 12)
        raise InputError(f"--column {quoted(wanted)} is not one column of these: {known}")

    def _found(self, first: list[str], free: list[int], game: Game[Any]) -> list[int]:
        """Return the indices of the position's columns, by their names or else by the first row.

        `free` lists the columns that are not ids. Raise `InputError` unless just one choice fits.
        """
        dialect = dialect_of(game)
        grid = dialect.grid if dialect else None
        moves = self._named(_ONE_MOVE)
        titles = ["" if at in moves else title for at, title in enumerate(self._titles)]
        choices = named_boards(titles, grid) if grid else []
        readings = {at: attempt(self._plainly_read, first[at], game) for at in free}
        # A column that is called `board` or `position` may only number the rows.
        named = [at for at in self._named(POSITIONS) if at in free]
        readable = [at for at in named if isinstance(readings[at], Game)]
        worded = [at for at in readable if not re.fullmatch(r"\d\d?", first[at].strip())]
        if not choices and not worded and self._named(MOVES):
            named = readable = [at for at in named if first[at].strip("0123456789 ")]
            self._lists_moves, named = not named, named or self._named(MOVES)
        choices = choices or [[at] for at in worded or readable or named]
        if not choices and len(moves) > 1:
            raise InputError(
                f"{listed([self._titles[at] for at in moves], 3)} look like moves, which may count "
                "from 0 or from 1; put them in one column called moves, counted from 1"
            )
        skipped = {*self._named(_LABELS), *self._named(SIDES), *self._games}
        free = [at for at in free if at not in skipped]
        choices = choices or [
            [at]
            for at in free
            if isinstance(readings[at], Game | ImpossiblePositionError)
            and not re.fullmatch(r"-?\d{0,2}(\.\d+)?", first[at].strip())
        ]
        if not choices and grid:
            skipped |= set(self._named(_MAYBE_SIDES)) - set(self._named(re.compile("")))
            runs = groupby(free, lambda at: at not in skipped and _is_a_cell(first[at]))
            choices = [cells for are, run in runs if are and len(cells := list(run)) >= grid.size]
            if choices and len(choices[0]) > grid.size:
                raise InputError(f"more than {grid.size} columns look like cells; {_COLUMN_ADVICE}")
        if not choices:
            raise NoPositionError(
                f"no column holds a position of {game.game_name}; {_COLUMN_ADVICE}"
            )
        if len(choices) > 1:
            both = " or ".join(self._title(each) for each in choices[:2])
            raise InputError(f"the position may be in {both}; {_COLUMN_ADVICE}")
        return choices[0]

    def _plainly_read(self, text: str, game: Game[Any]) -> Game[Any]:
        return game.read_position(self._reading.respelled(text, game))

    def _cell_orders(self, game: Game[Any]) -> dict[str, list[int]]:
        """Return the position's columns in each order that the cells might have, by its name.

        `read` later drops the orders that give an impossible position, such as a floating stone.
        """
        dialect = dialect_of(game)
        if not dialect or len(self.position) != dialect.grid.size:
            return {"": self.position}
        orders = dialect.cell_orders()
        return {name: [self.position[at] for at in order] for name, order in orders.items()}

    def _title(self, columns: Sequence[int]) -> str:
        """Return what a message calls one column, or a run of columns."""
        titles = [clipped(self._titles[at].strip(), 24) or f"column {at + 1}" for at in columns]
        return titles[0] if len(titles) == 1 else f"{titles[0]} to {titles[-1]}"

    def __str__(self) -> str:
        """Describe what each column is used for, and list the columns that are not used."""
        order = next(iter(self._orders))
        roles = {
            "the moves": self.position if self._lists_moves else [],
            f"the position{order and f', {order},'}": [] if self._lists_moves else self.position,
            "the move that sets the puzzle": self._setup_move,
            "the side": self._sides,
            "the game": self._games[:1] if self._is_about_games else [],
            "the id": [] if self._id is None else [self._id],
        }
        used = [f"{role} in {self._title(at)}" for role, at in roles.items() if at]
        taken = {at for columns in roles.values() for at in columns}
        unused = [self._title([at]) for at in range(len(self._names)) if at not in taken]
        return ", ".join(used) + (f"; not used: {listed(unused, 20)}" if unused else "")

    def id_of(self, row: Sequence[str]) -> str | None:
        """Return the id in a row, or None if the row has none."""
        return None if self._id is None else self._padded(row)[self._id].strip() or None

    def read(self, row: Sequence[str]) -> Game[Any]:
        """Return the position in one row, or raise `InputError` if the row can't be read."""
        row, game = self._padded(row), self._game_in(self._padded(row))
        self._unnamed_sides = [
            at for at in self._unnamed_sides if not row[at].strip() or side_named(row[at], game)
        ]
        for name in (row[at].strip() for at in self._games[:1] if self._is_about_games):
            if name and game_named(name, self._reading.game) is None:
                raise InputError(f"there is no built-in game {quoted(name)}")
        if "".join(row[len(self._names) :]).strip() and self._may_be_shifted(row, game):
            raise InputError(
                f"it has {len(row)} fields, and the header has {len(self._names)}; "
                "put quotes round a field that has a separator in it"
            )
        readings = {
            order: attempt(self._position_in, row, at, game) for order, at in self._orders.items()
        }
        possible = {order: each for order, each in readings.items() if isinstance(each, Game)}
        if not possible:
            raise next(each for each in readings.values() if isinstance(each, InputError))
        self._orders = {order: self._orders[order] for order in possible}
        if "" not in possible and len(set(possible.values())) > 1:
            raise InputError(f"the cells may run {listed(list(possible), last='or')}")
        position = next(iter(possible.values()))
        return (
            position.after(*row[self._setup_move[0]].split()[:1]) if self._setup_move else position
        )

    def _may_be_shifted(self, row: list[str], game: Game[Any]) -> bool:
        """Say whether the extra fields of an overlong row may have displaced a field that is used.

        The row is still safe to read if the separator was only inside a note at its end.
        """
        last = max(*self.position, *self._sides, *self._setup_move, 0)
        is_fragile = len(self.position) > 1 or "," in str(game) or row[self.position[0]].isdigit()
        after = row[last + 1 :] if self._sides else []
        has_a_side = any(side_named(each, game) for each in after)
        return is_fragile or has_a_side or last == len(self._names) - 1

    def _position_in(self, row: list[str], columns: list[int], game: Game[Any]) -> Game[Any]:
        """Return the position in these columns of a row, with the side that the row gives."""
        text = row[columns[0]] if len(columns) == 1 else _joined([row[at] for at in columns])
        if not text:
            raise InputError(f"{self._title(columns)} is empty")
        text = self._reading.respelled(text, game)
        said = [plain(row[at]).strip() for at in self._sides if row[at].strip()]
        in_numbers = self._lists_moves or not re.search(r"[^-\d\s.,;/\[\]()]", text)
        sides = {_side_in(word, game, in_numbers) for word in said}
        is_read_as_it_is = isinstance(dialect_of(game), DropDialect)
        if self._lists_moves and not is_read_as_it_is and not is_a_position(text, game):
            text = str(
                after_moves(game, text, False, self._title(columns), self._reading.numbering)
            )
        if len(sides) == 1 and (side := sides.pop()):
            return read_with_stated_side(game, text, side)
        position = read_with_side(game, text, self._reading.side)
        is_settled = len(said) == 1 and self._reading.side is not None
        if said and not is_settled and position != read_with_side(game, text, position.turn.other):
            names, given = " or ".join(map(game.player_name, Player)), quoted(", ".join(said))
            raise InputError(f"{given} is not a side to move; write {names}, or give --side")
        if not said and self._reading.side is None:
            self._refuse_unnamed_sides(row, text, position)
        return position

    def _refuse_unnamed_sides(self, row: list[str], text: str, position: Game[Any]) -> None:
        """Refuse a row whose position would differ if a column that is not used gave the side."""
        for at in self._unnamed_sides:
            other = attempt(read_with_side, position, text, side_named(row[at], position))
            if isinstance(other, Game) and other != position:
                raise InputError(
                    f"the column {quoted(self._title([at]))} holds only sides so far, and may say "
                    "who moves; call it to_move if it does, or label if it does not, or give --side"
                )


def _joined(cells: list[str]) -> str:
    return ",".join(cell.strip() or "." for cell in cells)


def _is_a_cell(text: str) -> bool:
    return meaning(plain(text)) is not None


def _may_be_a_side(text: str, game: Game[Any]) -> bool:
    return not text.strip() or _side_in(text, game, True) is not None or meaning(text) == 0


def _side_in(word: str, game: Game[Any], in_numbers: bool) -> Player | None:
    """Return the side that a table's cell names, or None if it names no side.

    A number counts only if `in_numbers` says that the position is written in numbers too.
    """
    number = meaning(word)
    if isinstance(number, int):
        return _NUMBERED_SIDES.get(number) if in_numbers and dialect_of(game) else None
    return side_named(word, game)
