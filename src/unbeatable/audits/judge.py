"""This module turns a walk into the verdict on one side, with its evidence."""

from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any

from unbeatable.audits import limits
from unbeatable.audits.bot import Bot
from unbeatable.audits.findings import Mistake, Side, Verdict
from unbeatable.audits.values import Values
from unbeatable.audits.walk import Walk
from unbeatable.engine.game import Game
from unbeatable.engine.result import Outcome
from unbeatable.engine.words import counted

Ply = tuple[Game[Any], int]
"""A ply is a position, and the index of a move among its legal ones."""


def verdict_of(walk: Walk) -> Verdict:
    """Return the verdict that a walk has earned. Only a walk that left no line is `unbeatable`."""
    if walk.loss:
        return "beatable"
    return "faulty" if walk.fault else "unbeatable" if all(walk.merit) else "unproven"


def positions_to_judge(walk: Walk, values: Values) -> list[Game[Any]]:
    """Return the positions in which the bot was asked, or only the latest if values are slow."""
    positions, end = list(walk.answers), perf_counter() + limits.SLOW_VALUES_SECONDS
    for done, position in enumerate(reversed(positions)):
        if values.are_slow and perf_counter() > end:
            return positions[len(positions) - done :]
        values.of(position)
        for move in walk.answers[position].moves if values.are_slow else ():
            values.of_move(position, move)
    return positions


def judge_side(walk: Walk, positions: list[Game[Any]], bot: Bot, values: Values) -> Side:
    """Return the findings on one side. Missed and slow wins are sought only in `positions`."""

    def mistake(ply: Ply | None) -> Mistake | None:
        return ply and values.mistake(*ply, bot.passed(ply[0]))

    def plainest(plies: list[Ply]) -> Ply | None:
        return min(plies, key=lambda ply: values.of(ply[0]).plies or 0, default=None)

    missed, slow = _wins_let_slip(walk, positions, values)
    line = [(n.parent.position, n.move) for n in walk.loss.line if n.parent] if walk.loss else []
    # After the last position that was not lost, there was no way back.
    own = (ply for ply in reversed(line) if ply[0].turn == walk.side)
    not_lost = (ply for ply in own if values.of(ply[0]).outcome is not Outcome.LOSS)
    left = f"Some lines were left: {walk.question.message}" if walk.question else ""
    return Side(
        verdict=verdict_of(walk),
        positions=len(walk.answers),
        shortest_loss=tuple(p.notation(list(p.moves())[move]) for p, move in line) or None,
        mistake=mistake(next(not_lost, None)),
        missed_wins=len(missed),
        slow_wins=len(slow),
        missed_win=mistake(plainest(missed)),
        slow_win=mistake(plainest(slow)),
        fault=walk.fault,
        doubt=walk.doubt or left or None,
        keys=walk.keys,
    )


def _wins_let_slip(
    walk: Walk, positions: list[Game[Any]], values: Values
) -> tuple[list[Ply], list[Ply]]:
    """Return the moves that let a forced win go, and those that only put one off."""
    missed: list[Ply] = []
    slow: list[Ply] = []
    for position in positions:
        answer = walk.answers[position]
        if answer.moves and (best := values.of(position)).outcome is Outcome.WIN:
            played = {move: values.of_move(position, move) for move in answer.moves}
            move, worst = min(played.items(), key=lambda item: (item[1].merit, item[0]))
            if worst.outcome is not Outcome.WIN:
                missed.append((position, move))
            elif best.plies and (worst.plies or 0) > best.plies:
                slow.append((position, move))
    return missed, slow


def assumptions(walks: Sequence[Walk], bot: Bot, has_varied: bool) -> Iterator[str]:
    """Yield a sentence for each thing that the verdict rests on, beyond the games that were
    seen.
    """
    answers = [answer for walk in walks for answer in walk.answers.values() if answer.moves]
    listed = sum(answer.is_random and answer.is_listed for answer in answers)
    sampled = sum(not answer.is_listed for answer in answers)
    if bot.has_history:
        if any(walk.has_merged for walk in walks):
            yield (
                "Its random choices lead to very many games, so the later ones that reached the "
                "same position were played on as one."
            )
        if not (bot.shows_randomness or has_varied):
            yield "It uses no randomness: the same keys always got the same replies."
    elif has_varied or listed or sampled:
        yield "Its move depends only on the position and on randomness, not on earlier calls."
    elif answers:
        fewest, most = (pick(answer.asks for answer in answers) for pick in (min, max))
        times = f"{most}" if fewest == most else f"{fewest} to {most}"
        yield (
            "It always gives the same move in the same position, whatever came before. It did so "
            f"when asked {'once' if most == 1 else f'{times} times'} in each."
        )
    if listed:
        yield f"Every outcome of its random choices was followed in {counted(listed, 'position')}."
    if sampled:
        yield f"In {counted(sampled, 'position')} its choices were sampled."
    if presumed := sum(answer.is_presumed for answer in answers):
        yield (
            f"In {counted(presumed, 'position')} it stopped without showing its last move, and is "
            "taken to have played the win that it had, if any."
        )
    if any(walk.starts > 1 for walk in walks) and bot.are_all_starts_listed():
        yield "Every outcome of the random choices that it makes as it starts was played."
