"""This module says how far a bot meets each criterion of a rubric, and why it falls short."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from unbeatable.audits.conventions.names import RULE_FUNCTIONS
from unbeatable.audits.findings import Side
from unbeatable.audits.reports import measures
from unbeatable.audits.reports.content import DEEDS, finding, loading_fault
from unbeatable.audits.reports.report import Audit
from unbeatable.engine.game import Player
from unbeatable.engine.words import counted, in_plies, listed


class Share(NamedTuple):
    """A share says how much of a criterion's points a bot has earned, from 0 to 1."""

    earned: float
    reason: str = ""
    """This says why the rest was lost."""
    needs_a_look: bool = False
    """This is true if the criterion might have been met with more time, or on another machine."""


class Criterion(NamedTuple):
    title: str
    share: Callable[[Audit, int], Share | None]
    """This is given the depth that was asked for. It returns None if it does not apply."""


_MET = Share(1)


def _unmeasured(why: str, needs_a_look: bool = False) -> Share:
    return Share(0, f"This could not be measured. {why}", needs_a_look)


def _failure(audit: Audit) -> Share | None:
    """Return the share of a bot that has failed to move, which can't be said to take every win."""
    if loading_fault(audit):
        return Share(0, "It could not be played.")
    for name, side in audit.sides.items():
        if side.fault:
            return Share(0, f"As {name} it {DEEDS[side.fault.kind]}.")
    return None


def _never_loses(audit: Audit, _: int, moves_first: bool) -> Share | None:
    turn = audit.start.turn if moves_first else Player(-audit.start.turn)
    if not (side := audit.sides.get(name := audit.start.player_name(turn))):
        return None
    if loading_fault(audit):
        return _failure(audit)
    if side.shortest_loss or side.fault:
        return Share(0, f"As {name} it {finding(side)}.")
    if audit._figures:
        return (
            Share(0, f"As {name} it lost a game.") if name in audit._figures.losing_sides else _MET
        )
    return _unproven(audit, side) or _MET


def _unproven(audit: Audit, side: Side) -> Share | None:
    return _unmeasured(side.doubt, audit._has_lines_in_question) if side.doubt else None


def _takes_wins(audit: Audit, _: int) -> Share:
    if failure := _failure(audit):
        return failure
    if (figures := audit._figures) and figures.sees_ahead is not None:
        # A review proves more on a quicker machine, so only the puzzles count.
        return _MET if figures.has_passed_all else Share(0, measures.sight(audit))
    if missed := sum(side.missed_wins for side in audit.sides.values()):
        return Share(0, f"It lets a forced win go in {counted(missed, 'position')}.")
    if figures:
        return _MET
    if not audit._is_diagnosed:
        return _unmeasured("This game is too slow to solve every position.", needs_a_look=True)
    return next(filter(None, (_unproven(audit, side) for side in audit.sides.values())), _MET)


def _wins_fastest(audit: Audit, plies: int) -> Share | None:
    if audit._is_too_big:
        return None
    if slow := sum(side.slow_wins for side in audit.sides.values()):
        return Share(0, f"It wins more slowly than it could in {counted(slow, 'position')}.")
    return _takes_wins(audit, plies)


def _rule_functions(audit: Audit, _: int) -> Share | None:
    """Give each of the course's rule functions an equal part. Another rule error costs a part."""
    if audit._rule_functions is None:
        if loading_fault(audit):
            return _failure(audit)
        return Share(0, "Its game breaks the rules.") if audit.rule_errors else None
    if audit.rule_errors is None:
        return _unmeasured("Too many of its rule functions are missing, or their check was ended.")
    wrong = [error.function for error in audit.rule_errors]
    if "terminal" in wrong and "minimax" in wrong:  # The one error leads to the other.
        wrong.remove("minimax")
    missing = [name for name in RULE_FUNCTIONS if name not in audit._rule_functions]
    reasons = [f"{name}() is wrong" for name in wrong] + [f"it has no {n}()" for n in missing]
    earned = max(0, 1 - len(reasons) / len(RULE_FUNCTIONS))
    return Share(earned, f"In its rules, {listed(reasons, last='and')}.") if reasons else _MET


def _searches(audit: Audit, _: int) -> Share:
    if audit.searches is None:
        return _untraced(audit)
    return _MET if audit.searches else Share(0, "No recursive search was seen.")


def _prunes(audit: Audit, plies: int) -> Share:
    if not audit.searches:
        return _searches(audit, plies)
    if audit.prunes is None:
        return _unmeasured("Its calls do not show whether its search leaves moves out.")
    reason = "Its search tried every move. A cache does not count as pruning."
    return _MET if audit.prunes else Share(0, reason)


def _untraced(audit: Audit) -> Share:
    return _failure(audit) or _unmeasured(
        "Its calls showed nothing certain, or it is not in Python and so could not be traced."
    )


def _sees_ahead(audit: Audit, plies: int) -> Share | None:
    if not audit._is_too_big or not plies:
        return None
    if audit.sees_ahead is None:
        return _failure(audit) or _unmeasured("It did not answer the test positions in time.")
    if audit.sees_ahead >= plies:
        return _MET
    asked = f"Full points are for {in_plies(plies)}."
    return Share(audit.sees_ahead / plies, f"{measures.sight(audit)} {asked}")


def _strength(audit: Audit, _: int) -> Share | None:
    if not audit._is_too_big:
        return None
    if audit.strength is None:
        return _failure(audit) or _unmeasured("It was not played.")
    return Share(audit.strength, measures.score(audit) if audit.strength < 1 else "")


CRITERIA = {
    "never_loses_first": Criterion(
        "Never loses when it moves first", partial(_never_loses, moves_first=True)
    ),
    "never_loses_second": Criterion(
        "Never loses when it moves second", partial(_never_loses, moves_first=False)
    ),
    "takes_wins": Criterion("Takes every forced win", _takes_wins),
    "wins_fastest": Criterion("Wins as fast as it can", _wins_fastest),
    "rule_functions": Criterion("Has right rule functions", _rule_functions),
    "searches": Criterion("Searches the game tree", _searches),
    "prunes": Criterion("Prunes its search", _prunes),
    "sees_ahead": Criterion("Sees far enough ahead", _sees_ahead),
    "strength": Criterion("Plays strongly", _strength),
}
"""Each criterion is here by its key in a rubric's file."""
