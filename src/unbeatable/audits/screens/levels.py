"""This module sorts a program's openings into the levels that are to be played.

Where the menus give the program a choice of marks, it must hold with each. Any other choice is
taken for one of levels, and the program must hold at one of them.
"""

from unbeatable.audits.protocol import NEXT_CELL
from unbeatable.audits.screens.dialogue import Keys
from unbeatable.audits.screens.explorer import Opening
from unbeatable.audits.screens.menus import hardness
from unbeatable.audits.screens.readers import Viewed
from unbeatable.engine.game import Player
from unbeatable.engine.words import listed, quoted
from unbeatable.games.gridgame import MARK

Level = list[Opening]
"""A level has the openings that follow one set of answers to the menus."""


def levels_of(openings: list[Opening], side: Player) -> list[list[Level]]:
    """Return the levels at which the program plays a side, in a group for each of its marks."""
    by_keys: dict[Keys, Level] = {}
    for opening in sorted(openings, key=lambda each: len(each.turn.keys)):
        if opening.side == side:
            by_keys.setdefault(opening.turn.keys, []).append(opening)
    by_mark: dict[frozenset[str], dict[object, Level]] = {}
    for keys, level in by_keys.items():
        # In a window, more clicks after the same choice of level lead to the same game.
        named = frozenset(key for key in keys if hardness(key) is not None)
        is_clicked = level[0].dialogue and level[0].dialogue.is_clicked
        group = by_mark.setdefault(frozenset(each.sign for each in level), {})
        group.setdefault(named if is_clicked and named else keys, level)
    failed = by_mark.pop(frozenset([""]), None)  # Our answer may be to blame, if another works.
    return [[*group.values()] for group in by_mark.values() or ([failed] if failed else [])]


def description_of(level: Level) -> str:
    """Return the sentences that say how a level is reached, and how its board is read."""
    opening, way, mark = level[0], level[0].dialogue, MARK[level[0].side]
    sentence = f"As {mark} it moves {'first' if opening.side == Player.MAX else 'second'}"
    if {each.sign.upper() for each in level} == {"X", "O"} - {mark}:
        sentence += f" (it calls its own mark {opening.sign}, so X and O are swapped here)"
    steps = [
        f"{quoted(key) if key else 'Enter'} to {quoted(question, 60)}" if question else quoted(key)
        for key, question in zip(opening.turn.keys, opening.questions, strict=True)
        if key != NEXT_CELL
    ]
    if steps:
        answers = "the answer" if len(steps) == 1 else "the answers"
        verb = "a click on" if way and way.is_clicked else answers
        sentence += f", after {verb} {listed(steps, 10, 'and')}"
    if skipped := opening.turn.keys.count(NEXT_CELL):
        sentence += f", in game {skipped + 1} of the notebook"
    if way and isinstance(way.reader, Viewed) and way.reader.name.startswith("variable "):
        sentence += f", and its board was read from its {way.reader.name}"
    return f"{sentence}."
