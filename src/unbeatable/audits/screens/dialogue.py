"""Learns, by trying, how to get through a program's menus, to type a move and to read its board.

Nothing is taken on trust: a way to play counts only once it has put marks where they were meant.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unbeatable.audits.protocol import NEXT_CELL, Board, Screen, Turn
from unbeatable.audits.sampling import ChoiceTree
from unbeatable.audits.screens import menus
from unbeatable.audits.screens.marks import Sight, Signs, latest_sight, marked_cells, sight_of
from unbeatable.audits.screens.readers import Reader, readers
from unbeatable.engine.game import Player
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import TicTacToe

Keys = tuple[str, ...]

Typing = tuple[Keys, ...]
"""What to type for each cell."""

Play = Callable[[Sequence[Turn]], Screen]

NO_MARKS = EMPTY * 9

_SYMMETRIES = TicTacToe()._grid.symmetries
_TRIAL_CELLS = 1, 6, 5, 0, 7, 2, 3, 8, 4
_MOST_MISSES = 2
"""A program may fail after so many of the first moves, and still be understood."""

_PAUSE = re.compile(r"(?i)\b(press|hit)\W+(enter|return|any key)\b")

_DEEPEST_MENU, _DEEPEST_WINDOW, _MOST_MENUS = 7, 4, 120
MOST_STARTS, _SAMPLED_STARTS = 40, 12
"""How many outcomes of the chance before the first move are listed, or else sampled."""


def _typings() -> Iterator[Typing]:
    """The usual ways to name cells, each in one of its eight turns and mirror images."""
    for names in "123456789", "012345678":
        yield tuple((name,) for name in names)
    for between in " ", "\n", "", ",", ", ", "-":
        for numbers in "012", "123":
            yield tuple(tuple(f"{r}{between}{c}".split("\n")) for r in numbers for c in numbers)
    for letters in "ABC", "abc":
        for form in "{0}{1}", "{1}{0}", "{0} {1}", "{0}\n{1}", "{1}\n{0}":
            yield tuple(tuple(form.format(a, n).split("\n")) for a in letters for n in "123")
    yield tuple((f"{a}{n}",) for a in "ABC" for n in "012")
    yield tuple((f"{row}-{side}",) for row in ("top", "mid", "low") for side in "LMR")
    for names in "abcdefghi", "qweasdzxc":
        yield tuple((name,) for name in names)


@dataclass(frozen=True)
class WayToPlay:
    """How a game is played, once it has begun."""

    typing: Typing
    reader: Reader
    order: tuple[int, ...] = (*range(9),)
    """Where each cell is in what the reader gives. A window's variable may be transposed."""
    is_clicked: bool = False

    def boards(self, screen: Screen) -> Iterator[Board]:
        return ([board[at] for at in self.order] for board in self.reader.boards(screen))

    def sight(self, screen: Screen, cells: str, signs: Signs, mover: str) -> Sight | None:
        return latest_sight(self.boards(screen), cells, signs, mover)

    def replies_shown(self, screen: Screen, cells: str, signs: Signs, mover: str) -> int:
        """More than one, if it prints the boards that it only thinks about."""
        sights = (sight_of(board, cells, signs, mover) for board in self.boards(screen))
        return len({sight.move for sight in sights if sight} - {None})

    def shows(self, board: Board, cells: str, signs: Signs) -> bool:
        return sight_of(board, cells, signs, "X") is not None


class Opening(NamedTuple):
    """One way into a game against the program."""

    turn: Turn
    """The answers to its menus, and how chance fell."""
    questions: Keys
    dialogue: WayToPlay | None
    """None if it fails before it has made the first move."""
    side: Player
    """The program's: MAX if it moves first."""
    sight: Sight
    """Its first move, if it has made one."""
    sign: str = ""
    """What it shows for its own mark."""
    is_sampled: bool = False
    """Whether chance may have other openings in store after the same answers."""


class Explorer:
    """Finds the openings of one program."""

    def __init__(self, play: Play) -> None:
        self.openings: list[Opening] = []
        self.failures: list[tuple[Keys, Screen]] = []
        """Where it crashed or hung, and after which keys."""
        self.furthest: tuple[Keys, Screen] | None = None
        """The likeliest prompt for a move, of those at which no game was found."""
        self._play = play
        self._typings = list(_typings())
        self._proven: set[WayToPlay] = set()
        self._menus_left = _MOST_MENUS

    def explore(self, keys: Keys = (), questions: Keys = (), passed: Keys = ()) -> bool:
        """Look for games after these answers, and return whether any were found.

        `passed` are the prompts on the way here.
        """
        self._menus_left -= 1
        screen = self._run(Turn(keys))
        if screen.end:
            return False
        if screen.is_a_window:
            return self._explore_window(keys, screen)
        passed = *passed, _gist(screen)
        questions = *questions, screen.question
        steps = [self._begin_games, self._answer]
        if not menus.asks_a_move(screen) and menus.is_a_menu(screen):
            steps.reverse()
        found = any(step(keys, questions, passed) for step in steps)
        if NEXT_CELL in screen.controls and set(keys) <= {NEXT_CELL} and self._menus_left > 0:
            found |= self.explore((*keys, NEXT_CELL), (*questions[:-1], ""))
        return found

    def _run(self, *turns: Turn) -> Screen:
        screen = self._play(turns)
        if screen.error or screen.end == "flood":
            self.failures.append((tuple(key for turn in turns for key in turn.keys), screen))
        return screen

    def _answer(self, keys: Keys, questions: Keys, passed: Keys) -> bool:
        """Take the prompt for a menu's, and go on from each answer that it accepts."""
        if len(keys) >= _DEEPEST_MENU or sum(map(_is_for_a_move, questions)) > 1:
            return False
        screen, found = self._run(Turn(keys)), False

        is_a_setting = menus.asks_a_level(screen) and passed.count(passed[-1]) == 1

        def goes_on(key: str) -> bool:
            after = self._run(Turn((*keys, key)))
            is_new = _gist(after) not in passed or (is_a_setting and _gist(after) != passed[-1])
            return self._menus_left > 0 and not after.end and is_new

        for offer in menus.offered(screen):
            if key := next(
                filter(goes_on, dict.fromkeys([offer, offer.lower(), offer.upper()])), ""
            ):
                found |= self.explore((*keys, key), questions, passed)
            elif menus.asks_who_starts(screen):
                self._note_a_failed_start(Turn((*keys, offer)), questions)
        if found or (other := next(filter(goes_on, menus.ANY_ANSWERS), None)) is None:
            return found
        return other not in menus.offered(screen) and self.explore(
            (*keys, other), questions, passed
        )

    def _note_a_failed_start(self, turn: Turn, questions: Keys) -> None:
        screen = self._run(turn)
        if screen.end in ("crash", "timeout", "memory") and not is_about_the_input(screen):
            self.openings.append(Opening(turn, questions, None, Player.MAX, Sight(None, {})))

    def _explore_window(self, keys: Keys, screen: Screen) -> bool:
        """A window may be ready to play and still offer a harder level, or the first move."""
        offers = [label for label in menus.offered(screen) if label not in keys]
        before = self._run(Turn(keys[:-1])).controls if keys else []
        levels = [label for label in offers if menus.hardness(label) is not None]
        may_set = len(keys) <= _DEEPEST_WINDOW and all(menus.hardness(key) is None for key in keys)
        if may_set and [label for label in levels if self.explore((*keys, label))]:
            return True
        offers = [label for label in offers if label not in levels or label not in before]
        found = self._begin_games(keys, ("",) * (len(keys) + 1), ())
        for label in offers if len(keys) < _DEEPEST_WINDOW else ():
            # A game that is ready is changed by one more choice and a restart, at most.
            is_new = label not in before or menus.hardness(keys[-1]) is not None
            if self._menus_left > 0 and (is_new or not found or _restarts(label, keys[-1])):
                found |= self.explore((*keys, label))
        return found

    def _begin_games(self, keys: Keys, questions: Keys, _: Keys) -> bool:
        """Take the prompt for a move's, for each way in which chance may have fallen so far."""
        outcomes, openings, tries = ChoiceTree(MOST_STARTS), list[Opening](), 0
        while not outcomes.are_all_tried and (outcomes.can_be_listed or tries < _SAMPLED_STARTS):
            turn = Turn(keys, outcomes.plan(), tries)
            screen = self._run(turn)
            outcomes.record(screen.choices, screen.has_hidden_randomness)
            tries += 1
            if opening := self._opening(turn, questions[:-1], screen, openings[-1:]):
                openings.append(opening)
            elif not openings and tries > 1:
                break
        is_sampled = not outcomes.are_all_tried or len(openings) < tries
        if not outcomes.are_all_tried:
            openings = list({(each.sight.move, each.sign): each for each in openings}.values())
        self.openings += [each._replace(is_sampled=is_sampled) for each in openings]
        if not openings and (not self.furthest or menus.asks_a_move(screen)):
            is_better = not (self.furthest and menus.asks_a_move(self.furthest[1]))
            self.furthest = (keys, screen) if is_better else self.furthest
        return bool(openings)

    def _opening(
        self, turn: Turn, questions: Keys, screen: Screen, like: list[Opening]
    ) -> Opening | None:
        """`like` has the opening that the same answers gave when chance fell otherwise."""
        if screen.end:
            return None
        clicks = [tuple((key,) * n for key in grid) for n in (1, 2) for grid in screen.grids]
        known = [each.dialogue for each in like if each.dialogue]
        fits: list[_Fit] = []
        for typing in dict.fromkeys([*(each.typing for each in known), *(clicks or self._typings)]):
            failures = len(self.failures)
            fits += filter(None, [self._fit(turn, screen, typing, known)])
            has_hung = any(each.end == "timeout" for _, each in self.failures[failures:])
            if has_hung and "," in typing[0][0] and not (fits or clicks):
                break  # It reads numbers, and loops on anything else. Those ways were tried.
            if fits and not fits[-1].misses:
                self._proven.add(fits[-1].dialogue)
                self._typings.sort(key=lambda each: each != typing)
                break
        if not (fit := min(fits, key=lambda each: each.misses, default=None)):
            return None
        side = Player.MIN if fit.start.move is None else Player.MAX
        return Opening(
            turn, questions, fit.dialogue, side, fit.start, (fit.signs or {})[MARK[side]]
        )

    def _fit(
        self, turn: Turn, start: Screen, typing: Typing, known: list[WayToPlay]
    ) -> "_Fit | None":
        """Type each first move, and find a reading under which they land where they were meant.

        Fewer will not do, since a wrong way to type may agree with a turned board in several cells.
        """
        fits: list[_Fit] | None = None
        failures = 0
        for key in _TRIAL_CELLS:
            screen = self._run(turn, Turn(typing[key]))
            if (
                fits is None
                and not screen.end
                and _PAUSE.search(screen.question)
                and not _PAUSE.search(start.question)
            ):
                typing = tuple((*keys, "") for keys in typing)
                screen = self._run(turn, Turn(typing[key]))
            possible = fits or [*_fits(typing, start, screen, known)]
            tested = [each.after(typing[key], screen) for each in possible]
            if not any(each.proofs for each in tested):
                if (failures := failures + 1) > 1:
                    return None
                continue
            fits = [each for each in tested if each.misses <= _MOST_MISSES]
            sure = (each for each in fits if len(each.replies) > 1)
            best = min(sure, key=lambda each: each.misses, default=None)
            if not fits or (best and not best.misses and best.dialogue in self._proven):
                break
        if not (fits and best):
            return None
        is_excused = best.dialogue.typing.index(typing[_TRIAL_CELLS[0]]) == best.start.move
        return best._replace(misses=best.misses + (failures and not is_excused))


class _Fit(NamedTuple):
    """A reading of a program that agrees with all the first moves tried so far."""

    dialogue: WayToPlay
    start: Sight
    earlier: int | None = None
    """The cell of a mark that was shown before the game, as in an example. It is no reply."""
    signs: Signs | None = None
    proofs: int = 0
    misses: int = 0
    replies: frozenset[int] = frozenset()
    """A mark that was there before our move would pass for a reply, but always in one cell."""

    def after(self, keys: Keys, screen: Screen) -> "_Fit":
        """With one more proof, if the screen shows our mark where it was meant, and a reply."""
        cells = list(NO_MARKS)
        mine, its = ("X", "O") if self.start.move is None else ("O", "X")
        if (cell := self.dialogue.typing.index(keys)) == self.start.move:
            return self
        cells[cell] = mine
        if self.start.move is not None:
            cells[self.start.move] = its
        sight = self.dialogue.sight(screen, "".join(cells), self.signs or self.start.signs, its)
        if not sight or sight.move is None or sight.move == self.earlier:
            return self._replace(misses=self.misses + 1)
        return self._replace(
            signs=sight.signs, proofs=self.proofs + 1, replies=self.replies | {sight.move}
        )


def _fits(typing: Typing, start: Screen, screen: Screen, known: list[WayToPlay]) -> Iterator[_Fit]:
    """The readings that are worth a try, given the screens before and after a first move."""
    dialogues = [each for each in known if each.typing == typing]
    for reader in () if dialogues else readers(screen):
        if any(len(marked_cells(board)) in (2, 3) for board in reader.boards(screen)):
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
            yield _Fit(dialogue, sight)
        yield _Fit(dialogue, Sight(None, {}), sight and sight.move)


def _gist(screen: Screen) -> str:
    """What tells one prompt from another, though a complaint may come before it."""
    lines = [line.strip() for line in screen.prompt.splitlines() if line.strip()]
    return "\n".join([*lines[-1:], *menus.offered(screen)])


def _is_for_a_move(question: str) -> bool:
    return menus.asks_a_move(Screen(text=question))


def _restarts(label: str, last: str) -> bool:
    pattern = re.compile(r"(?i)start|new|reset|again|play$")
    return bool(pattern.search(label)) and not pattern.search(last)


def is_about_the_input(screen: Screen) -> bool:
    """Whether an error is of a kind that a wrong answer of ours may well have caused."""
    return (
        screen.end == "flood"
        or bool(screen.obstacle)
        or bool(
            re.match(
                r"[\w.]*(ValueError|EOF|InputMismatch|NumberFormat|NoSuchElement)", screen.error
            )
        )
    )
