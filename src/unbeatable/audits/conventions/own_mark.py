"""This module settles which of the two marks is the bot's.

That is never chosen by how well the bot then plays, since that would hide a bot that searches for
the wrong side.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from unbeatable.audits.conventions.convention import Options
from unbeatable.audits.conventions.names import UnclearError, named_marks
from unbeatable.audits.conventions.probes import Probe
from unbeatable.audits.conventions.table import Candidate
from unbeatable.audits.conventions.trials import Trials
from unbeatable.audits.protocol import Outline
from unbeatable.engine.game import Player


def with_its_own_mark(
    found: Candidate, outline: Outline, trials: Trials, given: Options
) -> tuple[Candidate, str]:
    """Return the candidate with the bot as its own mark, and the reason.

    If nothing shows which mark that is, raise `UnclearError`.
    """
    by_side, pair, named = found.playing(), found.pair, _named_mark(found, outline, trials)
    if re.search(r"\b(me|you)\b", found.convention.call):
        return found.playing(named[0] if named else None), ""
    choices = [by_side, *map(found.playing, pair)]
    legal = list(filter(trials.is_legal, choices))
    answers = (trials.returned(found, probe.position).answer for probe in trials.probes)
    if len(legal) == 1 and all(isinstance(answer, bool | None) for answer in answers):
        return legal[0], "it writes that mark into the board"
    tried = [
        _the_one(trials.first_mark(by_side, duel.position) for duel in _duels(trials, turn))
        for turn in Player
    ]
    favoured = [_the_one(_completed_marks(by_side, trials, turn)) for turn in Player]
    if tried == [*pair] or {*favoured} == {*pair}:
        return by_side, "it sees whose turn it is"
    if named:
        return found.playing(named[0]), f"its code has {named[1]}"
    first, second = map(trials.language.written, pair)
    if tried[0] is not None and tried == favoured and tried[0] == tried[1]:
        mark = trials.language.written(tried[0])
        return found.playing(tried[0]), f"it tries {mark} first, and completes lines of that mark"
    if all(trials.moves(each) == trials.moves(by_side) for each in legal or choices):
        return by_side, ""
    if not trials.is_legal(found) and list(filter(trials.finishes_games, choices)) == [by_side]:
        return by_side, ""
    if tried[0] is not None and tried[0] == tried[1] and not trials.passes(found):
        return found.playing(tried[0]), f"it tries {trials.language.written(tried[0])} first"
    raise UnclearError(
        f"which mark is the bot's? Run the first of these if it always plays {first}, the second "
        f"if it always plays {second}, or the third if it sees whose turn it is:",
        [replace(given, marks=str(each.convention.marks)) for each in (*choices[1:], by_side)],
        by_side.whole.passed(trials.probes[0].position, trials.language),
    )


def _named_mark(found: Candidate, outline: Outline, trials: Trials) -> tuple[Any, str] | None:
    """Return the bot's mark and the assignment that names it, if its code has one."""
    (mine, yours), pair, written = named_marks(outline.values), found.pair, trials.language.written
    said = {mark: f"{name} = {written(mark)}" for name, mark in mine.items() if mark in pair}
    for name, mark in yours.items():
        if mark in pair:
            said.setdefault(pair[mark == pair[0]], f"{name} = {written(mark)}")
    return next(iter(said.items())) if len(said) == 1 else None


def _duels(trials: Trials, turn: Player) -> list[Probe]:
    """Return the probes with this side to move, in which each side could win at once."""
    return [each for each in trials.probes if len(each.wins) == 2 and each.position.turn == turn]


def _completed_marks(by_side: Candidate, trials: Trials, turn: Player) -> Iterator[object]:
    """Yield, for each duel, the mark in whose line the bot plays."""
    for duel in _duels(trials, turn):
        marks = {duel.wins[side]: mark for side, mark in zip(Player, by_side.pair, strict=True)}
        is_presumed = trials.reply(by_side, duel.position).is_presumed
        if (cell := trials.move(by_side, duel.position)) is not None and not is_presumed:
            yield marks.get(cell)


def _the_one(marks: Iterable[object]) -> object:
    found = set(marks)
    return found.pop() if len(found) == 1 else None
