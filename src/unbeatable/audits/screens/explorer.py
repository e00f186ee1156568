"""The explorer finds the ways into a program's game, by trying the answers that its menus offer."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from unbeatable.audits import limits
from unbeatable.audits.protocol import NEXT_CELL, Screen, Turn
from unbeatable.audits.sampling import ChoiceTree
from unbeatable.audits.screens import menus
from unbeatable.audits.screens.dialogue import (
    Fit,
    Keys,
    Typing,
    WayToPlay,
    fits_of,
    is_about_the_input,
    is_its_own_error,
    usual_typings,
)
from unbeatable.audits.screens.marks import Sight
from unbeatable.engine.game import Player
from unbeatable.games.gridgame import MARK

_DEEPEST_MENU = 7
"""At most this many answers are typed before the first move."""

_DEEPEST_WINDOW = 4
"""At most this many controls are clicked before the first move."""

_MOST_KINDS_OF_PLAYER = 3
"""At most this many answers are tried, to a question that is asked for each player."""

_MOST_MENUS = 120
"""At most this many screens are explored."""


class Opening(NamedTuple):
    """An opening is one way into a game against the program."""

    turn: Turn
    """This has the answers to the menus, and says how the program's random choices fell."""
    questions: Keys
    dialogue: WayToPlay | None
    """This is None if the program fails before it has made the first move."""
    side: Player
    """This is the program's side, which is MAX if it moves first."""
    sight: Sight
    """This has the program's first move, if it has made one."""
    sign: str = ""
    """The program shows this for its own mark."""
    is_sampled: bool = False
    """This is true if the same answers may lead to other openings, which were not seen."""
    prompt: str = ""
    """The program asks for our first move with this question."""
    our_sign: str = ""
    """The program shows this for our mark."""


class Explorer:
    def __init__(self, play: Callable[[Sequence[Turn]], Screen]) -> None:
        self.openings: list[Opening] = []
        self.failures: list[tuple[Keys, Screen]] = []
        """The program crashed or hung after each of these sequences of keys."""
        self.failed_answer: tuple[Keys, Screen] | None = None
        """The program failed after these keys, the last of which one of its menus had offered."""
        self.furthest: tuple[Keys, Screen] | None = None
        """This is the likeliest prompt for a move, of those at which no game was found."""
        self.rival_typings: list[Keys] = []
        """If several ways of typing fit alike, this has the keys of the first cell in each."""
        self.has_seen_a_board = self.has_seen_our_marks = False
        self._crashes: list[tuple[Turn, Typing, bool]] = []
        self._play = play
        self._typings = list(usual_typings())
        self._proven: set[WayToPlay] = set()
        self._games_for_two: set[Keys] = set()
        self._menus_left = _MOST_MENUS

    def explore(self, keys: Keys = (), questions: Keys = (), passed: Keys = ()) -> bool:
        """Look for games after these answers, and return whether any were found.

        `passed` are the prompts on the way here.
        """
        self._menus_left -= 1
        screen = self.run(Turn(keys))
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

    def run(self, *turns: Turn) -> Screen:
        """Return the screen after some turns, and take note if the program fails."""
        screen = self._play(turns)
        self.has_seen_a_board |= bool(screen.views)
        if screen.error or screen.obstacle or screen.end == "flood":
            self.failures.append((tuple(key for turn in turns for key in turn.keys), screen))
        return screen

    def _answer(self, keys: Keys, questions: Keys, passed: Keys) -> bool:
        """Take the prompt for a menu's, and go on from each answer that it accepts."""
        if len(keys) >= _DEEPEST_MENU or sum(map(_is_for_a_move, questions)) > 1:
            return False
        if keys in self._games_for_two:
            return False
        screen, found = self.run(Turn(keys)), False

        is_a_setting = menus.asks_a_level(screen) and passed.count(passed[-1]) == 1

        def goes_on(key: str) -> bool:
            after = self.run(Turn((*keys, key)))
            is_new = _gist(after) not in passed or (is_a_setting and _gist(after) != passed[-1])
            return self._menus_left > 0 and not after.end and is_new

        for offer in menus.offered(screen):
            if key := next(
                filter(goes_on, dict.fromkeys([offer, offer.lower(), offer.upper()])), ""
            ):
                found |= self.explore((*keys, key), questions, passed)
            else:
                self._note_a_failure(Turn((*keys, offer)), questions, menus.asks_who_starts(screen))
        if found:
            return True
        if (other := next(filter(goes_on, menus.ANY_ANSWERS), None)) is None:
            return self._answer_twice(keys, questions, passed)
        return other not in menus.offered(screen) and self.explore(
            (*keys, other), questions, passed
        )

    def _answer_twice(self, keys: Keys, questions: Keys, passed: Keys) -> bool:
        """Go on from a question that comes back after every answer, as one for each player does."""
        if passed.count(passed[-1]) > 1:
            return False
        offers = menus.offered(self.run(Turn(keys)))[:_MOST_KINDS_OF_PLAYER]
        found = [self.explore((*keys, offer), questions, passed) for offer in offers]
        return any(found)

    def _note_a_failure(self, turn: Turn, questions: Keys, says_who_starts: bool) -> None:
        """Take note if the program fails after an answer that it has itself offered."""
        screen = self.run(turn)
        if screen.end in ("crash", "timeout", "memory") and not is_about_the_input(screen):
            self.failed_answer = self.failed_answer or (turn.keys, screen)
            if says_who_starts:
                self.openings.append(Opening(turn, questions, None, Player.MAX, Sight(None, {})))

    def _explore_window(self, keys: Keys, screen: Screen) -> bool:
        """Explore a window.

        It may be ready to play, and still offer a level or the first move.
        """
        offers = [label for label in menus.offered(screen) if label not in keys]
        before = self.run(Turn(keys[:-1])).controls if keys else []
        named = (label for label in offers if menus.hardness(label) is not None)
        levels = [
            label for label in named if not _is_a_switch(screen, self.run(Turn((*keys, label))))
        ]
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
        """Take the prompt for a move's, with each outcome of the random choices made so far."""
        outcomes, openings, tries = ChoiceTree(limits.MOST_STARTS), list[Opening](), 0
        for number, plan in outcomes.starts():
            turn = Turn(keys, plan, number)
            screen = self.run(turn)
            outcomes.record(screen.choices, screen.has_hidden_randomness)
            tries = number + 1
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
        """Return the opening at this screen, if a way is found to play from it.

        `like` has the opening that the same answers gave when the random choices fell otherwise.
        """
        if screen.end or (screen.is_a_window and not screen.grids):
            return None
        clicks = [tuple((key,) * n for key in grid) for n in (1, 2) for grid in screen.grids]
        known = [each.dialogue for each in like if each.dialogue]
        fits: list[Fit] = []
        for typing in dict.fromkeys([*(each.typing for each in known), *(clicks or self._typings)]):
            failures = len(self.failures)
            found = fits_of(self.run, turn, typing, known, self._proven)
            self.has_seen_our_marks |= bool(found)
            fits += [fit for fit in found if fit.is_answered]
            ends = {each.end for _, each in self.failures[failures:]}
            if "crash" in ends:
                self._crashes.append((turn, typing, bool(found)))
            if not (fits or clicks or ends) and any(fit.is_for_two_people for fit in found):
                self._games_for_two.add(turn.keys)
                break
            if "timeout" in ends and "," in typing[0][0] and not (fits or clicks):
                break  # It reads numbers, and loops on anything else. Those ways were tried.
            if any(fit.is_perfect for fit in fits):
                self._typings.sort(key=lambda each: each != typing)
                break
        if not (fit := self._best(turn, fits)):
            return None
        side = Player.MIN if fit.start.move is None else Player.MAX
        opening = Opening(turn, questions, fit.dialogue, side, fit.start, fit.signs[MARK[side]])
        return opening._replace(prompt=screen.question, our_sign=fit.signs[MARK[side.other]])

    def _best(self, turn: Turn, fits: list[Fit]) -> Fit | None:
        """Settle which of some readings is the program's own, by playing on under each of them."""
        if proven := [fit for fit in fits if fit.dialogue in self._proven and fit.is_perfect]:
            return proven[0]
        counts = [fit.count_failures(self.run, turn) for fit in fits]
        fewest = min((count for count in counts if count is not None), default=-1)
        best = [fit for fit, count in zip(fits, counts, strict=True) if count == fewest]
        if perfect := [fit for fit in best if fit.is_perfect]:
            self._proven.add(perfect[0].dialogue)
            return perfect[0]
        if (
            len({frozenset(fit.dialogue.typing) for fit in best}) > 1
            and not best[0].dialogue.is_clicked
        ):
            self.rival_typings = list(dict.fromkeys(fit.dialogue.typing[0] for fit in best))
            return None
        return next(iter(best), None)

    def sure_crash(self) -> tuple[Keys, Screen] | None:
        """Return keys that crash the program, if it crashes after each first move by its own fault.

        That is so if the moves are seen to land, or if no wrong key of ours could cause the error.
        One cell may be refused, since the program may have moved first.
        """
        for turn, typing, have_landed in self._crashes:
            screens = {keys: self.run(turn, Turn(keys)) for keys in typing}
            crashes = [
                ((*turn.keys, *keys), screen)
                for keys, screen in screens.items()
                if screen.end == "crash" and not screen.obstacle
                if have_landed or is_its_own_error(screen)
            ]
            if len(crashes) >= len(typing) - 1:
                return crashes[0]
        return None


def _gist(screen: Screen) -> str:
    """Return what tells one prompt from another, though a complaint may come before it."""
    lines = [line.strip() for line in screen.prompt.splitlines() if line.strip()]
    return "\n".join([*lines[-1:], *menus.offered(screen)])


def _is_a_switch(before: Screen, after: Screen) -> bool:
    """Say whether a click changed just one label, as on a button that steps through the levels.

    Such a button names the level that the click leaves, so it does not choose that level.
    """
    old, new = {*before.controls}, {*after.controls}
    return len(old - new) == len(new - old) == 1


def _is_for_a_move(question: str) -> bool:
    return menus.asks_a_move(Screen(text=question))


def _restarts(label: str, last: str) -> bool:
    pattern = re.compile(r"(?i)start|new|reset|again|play$")
    return bool(pattern.search(label)) and not pattern.search(last)
