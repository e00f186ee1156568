"""This module reads a rubric, and turns an audit into a mark by it."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.classes.criteria import CRITERIA
from unbeatable.audits.findings import NEEDS_A_LOOK, Score, Scores
from unbeatable.audits.puzzles import DEEPEST
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.errors import InputError
from unbeatable.engine.words import in_plies, listed, quoted
from unbeatable.system.files import read_lines

VERSION = 1

_WITH_A_PROOF = {
    "never_loses_first": 3,
    "never_loses_second": 3,
    "takes_wins": 2,
    "wins_fastest": 1,
    "rule_functions": 1,
}
_WITHOUT_A_PROOF = {"sees_ahead": 6, "strength": 4}
"""These are the default points, in a game that can be proved and in one that is too big."""


@dataclass(frozen=True)
class Rubric:
    points: Mapping[str, float] | None = None
    """None stands for the default points, which depend on the game."""
    title: str = ""
    """This is the assignment's name in the gradebook."""
    plies: int | None = None
    """The assignment asked for a search of this depth."""
    unused: tuple[str, ...] = ()
    """Once the rubric is settled, these criteria have points but don't apply to the game."""

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file:
            text = "\n".join(read_lines(file, path.name)).replace("\N{NO-BREAK SPACE}", " ")
        try:
            points = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path.name} is not TOML: {error}") from None
        if (version := str(points.pop("version", VERSION))) != str(VERSION):
            raise InputError(f"{path.name} is of version {version}; this release reads {VERSION}")
        title, plies = str(points.pop("title", "")), points.pop("plies", None)
        if plies is not None and (type(plies) is not int or not 1 <= plies <= DEEPEST):
            raise InputError(f"in {path.name}, plies must be a whole number from 1 to {DEEPEST}")
        for key, value in points.items():
            if key not in CRITERIA:
                known = listed([*CRITERIA, "plies", "title", "version"], last="and")
                raise InputError(f"{path.name} has {quoted(key)}, but the keys are {known}")
            if type(value) not in (int, float) or not 0 <= value <= 1e6:
                raise InputError(f"in {path.name}, {key} must be a number from 0 to 1,000,000")
        if not any(points.values()) and (points or plies is None):
            raise InputError(f"{path.name} gives no points; write one such as takes_wins = 2")
        return cls(points or None, title, plies)

    def settled_for(self, auditor: Auditor) -> Self:
        """Fill in the defaults for a game, or raise `InputError` if the rubric can't mark it."""
        name, is_too_big = auditor.assignment.start.game_name, auditor.is_too_big
        points = self.points or (_WITHOUT_A_PROOF if is_too_big else _WITH_A_PROOF)
        plies = 0
        if is_too_big and points.get("sees_ahead"):
            plies = len([*islice(auditor.puzzles.by_depth(), auditor.assignment.plies)])
            if plies < (self.plies or 0):
                most = f"only up to {in_plies(plies)}" if plies else "at no depth"
                raise InputError(f"in {name}, sees_ahead can be measured {most}; change plies")
        unfit = ["wins_fastest", "rule_functions"] if is_too_big else ["strength"]
        unused = [key for key in (*unfit, *([] if plies else ["sees_ahead"])) if points.get(key)]
        total = sum(points.values())
        is_for_a_big_game = sum(points.get(key, 0) for key in _WITHOUT_A_PROOF) > total / 2
        if sum(map(points.__getitem__, unused)) >= total or (is_for_a_big_game and not is_too_big):
            raise InputError(
                f"the rubric's points for {listed(unused, last='and')} can't be earned in {name}; "
                "change the rubric, or name another game with -g"
            )
        return replace(self, points=points, plies=plies, unused=tuple(unused))

    def marked(self, audit: Audit) -> Audit:
        """Return the audit with its scores added. The rubric must have been settled.

        A criterion that does not apply to the bot is left out, and the others are scaled up to the
        total. One that applies, but could not be measured, earns nothing.
        """
        assert self.points
        scores = Scores(self.title or audit.game, sum(self.points.values()), ())
        if audit.result == NEEDS_A_LOOK or (audit.verdict == "unproven" and not audit._is_too_big):
            return replace(audit, _scores=scores)
        found = {
            key: criterion.share(audit, self.plies or 0)
            for key, criterion in CRITERIA.items()
            if self.points.get(key)
        }
        shares = {key: share for key, share in found.items() if share}
        parts = []
        for key, share in shares.items():
            out_of = scores.out_of * self.points[key] / sum(map(self.points.__getitem__, shares))
            parts.append(Score(CRITERIA[key].title, out_of * share.earned, out_of, share.reason))
        looks = [share.reason for share in shares.values() if share.needs_a_look][:1]
        if audit.verdict != "faulty" or any(part.points for part in parts):
            looks += _reasons_for_a_look(audit)
        if audit._was_given_its_depth and "sees_ahead" in shares and shares["sees_ahead"].reason:
            looks.append(
                "It sees fewer plies ahead than the depth that it was given, but its code may "
                "count depth in another way."
            )
        if not parts:
            looks.append("No criterion of the rubric applies to it.")
        return replace(audit, _scores=scores._replace(parts=parts, looks=looks))


def _reasons_for_a_look(audit: Audit) -> Iterator[str]:
    """Yield what was seen that a person should weigh before the bot gets a mark."""
    figures = audit._figures
    if audit._imports_the_engine:
        yield "It imports the package unbeatable, which has a solver."
    elif audit.searches is False and audit.verdict == "unbeatable":
        yield "It never loses, and no recursive search was seen."
    elif audit.searches is False and figures and figures.has_passed_all:
        yield "It gets every test position right, and no recursive search was seen."
    if audit.same_as:
        yield "Another submission has the same code."
    if figures and figures.doubt:
        yield figures.doubt
