"""This module learns, by trying, how to type a move at a program and how to read its board.

Nothing is taken on trust: a way to play counts only once it has put marks where they were meant.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unbeatable.audits.protocol import Board, Screen, Turn
from unbeatable.audits.screens.marks import Sight, Signs, agreeing_sights, marked_cells, sight_of
from unbeatable.audits.screens.readers import Reader, readers
from unbeatable.engine.game import winning_moves
from unbeatable.games.grid import EMPTY, Grid
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe

Keys = tuple[str, ...]

Typing = tuple[Keys, ...]
"""A typing has the keys for each cell."""

Run = Callable[..., Screen]
"""This plays some turns from the program's start, and returns the last screen."""

NO_MARKS = EMPTY * 9

_SYMMETRIES = Grid(3, 3).symmetries
_FIRST_MOVES = 1, 6, 5, 0, 7, 2, 3, 8, 4

_LONGER_GAMES = _FIRST_MOVES, (6, 8, 7, 5, 3, 2, 1, 0, 4), (5, 0, 2, 4, 8, 3, 7, 6, 1)
"""In each longer game, we take the first free cell in one of these orders."""

_MOST_MISSES = 2
"""This many of our first moves may fail to land, and the program is still understood."""

_FEWEST_REPLIES = 4
"""The program must answer at least this many of our first moves."""

_PAUSE = re.compile(r"(?i)\b(press|hit)\W+(enter|return|any key)\b")

_ABOUT_THE_INPUT = re.compile(r"[\w.]*(ValueError|EOF|InputMismatch|NumberFormat|NoSuchElement)")
_ITS_OWN = re.compile(r"(Name|Type|Attribute|Recursion|ZeroDivision|Reference|StackOverflow)Error")


def usual_typings() -> Iterator[Typing]:
    """Yield the usual ways to name the cells. Each may turn out to be rotated or mirrored."""
    for names in "123456789", "012345678":
        yield tuple((name,) for name in names)
    for between in " ", "\n", "", ",", ", ", "-":
        for numbers in "012", "123":
            yield tuple(tuple(f"{r}{between}{c}".split("\n")) for r in numbers for c in numbers)
    for numbers in "012", "123":
        yield tuple((f"({row}, {column})",) for row in numbers for column in numbers)
    for letters in "ABC", "abc":
        for form in "{0}{1}", "{1}{0}", "{0} {1}", "{0}\n{1}", "{1}\n{0}":
            yield tuple(tuple(form.format(a, n).split("\n")) for a in letters for n in "123")
    yield tuple((f"{a}{n}",) for a in "ABC" for n in "012")
    yield tuple((f"{row}-{side}",) for row in ("top", "mid", "low") for side in "LMR")
    for names in "abcdefghi", "qweasdzxc":
        yield tuple((name,) for name in names)


@dataclass(frozen=True)
class WayToPlay:
    """This says how a game is played, once it has begun."""

    typing: Typing
    reader: Reader
    order: tuple[int, ...] = (*range(9),)
    """Each cell has this index in what the reader gives. A window's variable may be transposed."""
    is_clicked: bool = False

    def boards(self, screen: Screen) -> Iterator[Board]:
        return ([board[at] for at in self.order] for board in self.reader.boards(screen))

    def sight(self, screen: Screen, cells: str, signs: Signs, mover: str) -> Sight | None:
        """Read the last board that has a reply, or else the last that agrees with the game."""
        sights = agreeing_sights(self.boards(screen), cells, signs, mover)
        return max(reversed(sights), key=lambda sight: sight.move is not None, default=None)

    def replies_shown(self, screen: Screen, cells: str, signs: Signs, mover: str) -> int:
        """Count the replies on a screen. A program may print boards that it only thinks about."""
        sights = agreeing_sights(self.boards(screen), cells, signs, mover)
        return len({sight.move for sight in sights} - {None})

    def shows(self, board: Board, cells: str, signs: Signs) -> bool:
        return sight_of(board, cells, signs, "X") is not None


class Fit(NamedTuple):
    """A fit is a way to play, with how well it agrees with the first moves that have been tried."""

    dialogue: WayToPlay
    start: Sight
    signs: Signs
    earlier: int | None = None
    """A mark in this cell was shown before the game, as in an example, and so is no reply."""
    landings: int = 0
    """This many of our moves were shown where they were meant."""
    misses: int = 0
    replies: tuple[int, ...] = ()

    @property
    def is_answered(self) -> bool:
        """Say whether the program replies.

        An old mark may pass for a reply, but in one cell only.
        """
        return len({*self.replies}) > 1 and len(self.replies) >= min(_FEWEST_REPLIES, self.landings)

    @property
    def is_for_two_people(self) -> bool:
        """Say whether all our first moves have landed, and none has had a reply."""
        return self.landings == len(_FIRST_MOVES) and not self.replies

    @property
    def is_perfect(self) -> bool:
        return self.is_answered and not self.misses

    @property
    def _first_position(self) -> MNK:
        """Return the position in which we make our first move."""
        return TicTacToe() if self.start.move is None else TicTacToe().play(self.start.move)

    def after(self, keys: Keys, screen: Screen) -> "Fit":
        """Return the fit with one more first move taken into account."""
        if (cell := self.dialogue.typing.index(keys)) == self.start.move:
            return self
        position = self._first_position.play(cell)
        sight = self.dialogue.sight(screen, position.cells, self.signs, MARK[position.turn])
        if not sight or (sight.move is not None and sight.move == self.earlier):
            return self._replace(misses=self.misses + 1)
        replies = self.replies if sight.move is None else (*self.replies, sight.move)
        return self._replace(signs=sight.signs, landings=self.landings + 1, replies=replies)

    def count_failures(self, run: Run, first: Turn) -> int | None:
        """Play some longer games, and count all the moves so far that were not shown.

        A move of ours that was not shown counts twice, since no reply was seen either. If that
        happens in most of the games while the program runs on, the fit is wrong, so return None.
        """
        ends = [self._end_of_a_game(run, first, order) for order in _LONGER_GAMES]
        if ends.count("not shown") > len(ends) // 2:
            return None
        lost = ends.count("not shown") + ends.count("crashed")
        return 2 * (self.misses + lost) + self.landings - len(self.replies) + ends.count("no reply")

    def _end_of_a_game(self, run: Run, first: Turn, order: Sequence[int]) -> str:
        """Play one longer game, and return what went wrong in it, or "" if nothing did."""
        position, turns = self._first_position, [first]
        while position.outcome() is None:
            cell = next(cell for cell in order if cell in position.moves())
            if (position := position.play(cell)).outcome() is not None:
                break
            turns.append(_turn_for(self.dialogue.typing[cell]))
            screen = run(*turns)
            sight = self.dialogue.sight(screen, position.cells, self.signs, MARK[position.turn])
            if sight and sight.move is not None:
                position = position.play(sight.move)
            elif position.cells.count(EMPTY) < 5 or winning_moves(position):
                break  # A program need not show the end of a game.
            else:
                return "no reply" if sight else "crashed" if screen.end else "not shown"
            if screen.end:
                break
        return ""


def _turn_for(keys: Keys) -> Turn:
    """Return the turn of a trial move. Its seed varies, so that a random reply does too."""
    return Turn(keys, seed=sum(map(ord, "".join(keys))))


def fits_of(
    run: Run, turn: Turn, typing: Typing, known: list[WayToPlay], proven: Collection[WayToPlay]
) -> list[Fit]:
    """Type each first move, and return the readings under which they land where they were meant.

    Fewer moves will not do, since a wrong way to type may agree with a turned board in several
    cells. But a way that is `proven` for this program needs only two.
    """
    start, fits, failures = run(turn), list[Fit](), list[int]()
    for cell in _FIRST_MOVES:
        screen = run(turn, _turn_for(typing[cell]))
        is_paused = _PAUSE.search(screen.question) and not _PAUSE.search(start.question)
        if is_paused and not fits and not screen.end:
            typing = tuple((*keys, "") for keys in typing)
            screen = run(turn, _turn_for(typing[cell]))
        if fits:
            tested = (fit.after(typing[cell], screen) for fit in fits)
            fits = [fit for fit in tested if fit.misses <= _MOST_MISSES]
            if not fits or any(fit.is_perfect and fit.dialogue in proven for fit in fits):
                break
            continue
        readings = _readings(typing, start, screen, known)
        fits = [fit.after(typing[cell], screen) for fit in readings]
        if not any(fit.landings for fit in fits):
            fits, failures = [], [*failures, cell]
            if len(failures) == _MOST_MISSES:
                break
        for failed in failures if fits else ():
            keys = typing[failed]
            fits = [fit.after(keys, run(turn, _turn_for(keys))) for fit in fits]
    return fits


def _readings(
    typing: Typing, start: Screen, screen: Screen, known: list[WayToPlay]
) -> Iterator[Fit]:
    """Yield the readings that are worth a try, given the screens before and after a first move."""
    dialogues = [each for each in known if each.typing == typing]
    for reader in () if dialogues else readers(screen):
        if any(1 <= len(marked_cells(board)) <= 3 for board in reader.boards(screen)):
            # A click says where a cell is. Where keys are typed, the printed board does.
            dialogues += [
                WayToPlay(typing, reader, tuple(order), is_clicked=True)
                if start.grids
                else WayToPlay(tuple(typing[at] for at in order), reader)
                for order in _SYMMETRIES
            ]
    for dialogue in dialogues:
        sight = dialogue.sight(start, NO_MARKS, {}, "X")
        if sight and sight.move is not None:
            yield Fit(dialogue, sight, sight.signs)
        yield Fit(dialogue, Sight(None, {}), {}, sight and sight.move)


def has_a_tenth_cell(run: Run, turn: Turn, typing: Typing, sign: str) -> bool:
    """Say whether a move in a fourth row and column is shown, as it is on a larger board.

    Our `sign` must then be printed as after any first move, but in a place of its own.
    """

    def layout(keys: Keys) -> tuple[int, list[tuple[int, int]]]:
        lines = run(turn, _turn_for(keys)).lines
        found = (re.finditer(rf"(?<!\w){re.escape(sign)}(?!\w)", line) for line in lines)
        return len(lines), [
            (row, each.start()) for row, marks in enumerate(found) for each in marks
        ]

    if len(re.findall(r"\w", "".join(corner := max(typing)))) != 2:
        return False
    lines, marks = layout(tuple(re.sub(r"\w", lambda c: chr(ord(c[0]) + 1), key) for key in corner))
    usual = [layout(keys) for keys in typing] if marks else []
    is_alike = (lines, len(marks)) in ((count, len(places)) for count, places in usual)
    return is_alike and all(places != marks for _, places in usual)


def is_about_the_input(screen: Screen) -> bool:
    """Say whether a failure is of a kind that a wrong key of ours is likely to have caused."""
    return screen.end == "flood" or bool(screen.obstacle or _ABOUT_THE_INPUT.match(screen.error))


def is_its_own_error(screen: Screen) -> bool:
    """Say whether an error is of a kind that no wrong key of ours could have caused.

    A key that a program does not know often gives it None, which it then misuses.
    """
    return bool(_ITS_OWN.search(screen.error)) and not re.search(
        "None|undefined|null", screen.error
    )
