"""This module turns an audit into a mark."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from unbeatable.audits.findings import NEEDS_A_LOOK, Score, Scores, Side
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player
from unbeatable.engine.words import listed, quoted
from unbeatable.system.files import read_lines

VERSION = 1

_CRITERIA = {
    "never_loses_first": ("Never loses when it moves first", 3),
    "never_loses_second": ("Never loses when it moves second", 3),
    "takes_wins": ("Takes every forced win", 2),
    "wins_fastest": ("Wins as fast as it can", 1),
    "rule_functions": ("Has right rule functions", 1),
}
"""This maps each criterion's key in a rubric file to its description and its default points."""


@dataclass(frozen=True)
class Rubric:
    points: Mapping[str, float] = field(
        default_factory=lambda: {key: points for key, (_, points) in _CRITERIA.items()}
    )
    title: str = ""
    """This is the assignment's name in the gradebook."""

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file:
            text = "\n".join(read_lines(file, path.name))
        try:
            points = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path.name} is not TOML: {error}") from None
        if (version := str(points.pop("version", VERSION))) != str(VERSION):
            raise InputError(f"{path.name} is of version {version}; this release reads {VERSION}")
        title = str(points.pop("title", ""))
        for key, value in points.items():
            if key not in _CRITERIA:
                known = listed([*_CRITERIA, "title", "version"], last="and")
                raise InputError(f"{path.name} has {quoted(key)}, but the keys are {known}")
            if type(value) not in (int, float) or not 0 <= value <= 1e6:
                raise InputError(f"in {path.name}, {key} must be a number from 0 to 1,000,000")
        if not any(points.values()):
            raise InputError(f"{path.name} gives no points; write one such as takes_wins = 2")
        return cls(points, title)

    def marked(self, audit: Audit) -> Audit:
        """Return the audit with its scores added.

        Criteria that don't apply to the bot are left out, and the others are scaled up to the
        total.
        """
        total = sum(self.points.values())
        is_unknown = audit.result == NEEDS_A_LOOK or any(map(_is_unfinished, audit.sides.values()))
        met = {} if is_unknown else _criteria_met(audit)
        weights = {key: self.points[key] for key in met if self.points.get(key)}
        worth = {key: total * each / sum(weights.values()) for key, each in weights.items()}
        parts = [Score(_CRITERIA[key][0], each * met[key], each) for key, each in worth.items()]
        return replace(audit, _scores=Scores(self.title or audit.game, total, parts))


def _is_unfinished(side: Side) -> bool:
    return side.verdict == "unproven" and side.positions <= 1


def _criteria_met(audit: Audit) -> dict[str, bool]:
    """Say which criteria the bot met. A bot that was not seen to fail one is taken to meet it."""
    start, sides = audit.start, audit.sides.values()
    turns = {"never_loses_first": start.turn, "never_loses_second": Player(-start.turn)}
    played = {key: audit.sides.get(start.player_name(turn)) for key, turn in turns.items()}
    met = {key: not (side.shortest_loss or side.fault) for key, side in played.items() if side}
    met["takes_wins"] = not any(side.fault or side.missed_wins for side in sides)
    if all(side.missed_blocks is None for side in sides):
        met["wins_fastest"] = met["takes_wins"] and not any(side.slow_wins for side in sides)
    if audit.rule_errors is not None:
        met["rule_functions"] = not audit.rule_errors
    return met
