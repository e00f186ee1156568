"""From the lines that were played against a bot to a verdict on each side."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any

from unbeatable.audits.bots.bot import Bot
from unbeatable.audits.findings import Fault, Mistake, Side, Verdict
from unbeatable.audits.sampling import SAMPLED, Sampler
from unbeatable.audits.values import Values
from unbeatable.audits.walk import Ply, PositionWalk, Walk
from unbeatable.engine.game import Game
from unbeatable.engine.result import Outcome, rank_of
from unbeatable.engine.words import counted

_SECONDS_FOR_DEAR_VALUES = 3


def positions_to_judge(walk: Walk, values: Values) -> list[Game[Any]]:
    """The positions in which the bot's moves are judged: all, or the latest if values are dear."""
    positions, end = list(walk.answers), perf_counter() + _SECONDS_FOR_DEAR_VALUES
    for done, position in enumerate(reversed(positions)):
        if values.are_dear and perf_counter() > end:
            return positions[len(positions) - done :]
        values.of(position)
        for place in walk.answers[position].moves if values.are_dear else ():
            values.of_move(position, place)
    return positions


def judge_side(
    walk: Walk, positions: list[Game[Any]], bot: Bot, sampler: Sampler, values: Values
) -> Side:
    def mistake(step: Ply | None) -> Mistake | None:
        return step and values.mistake(*step, bot.passed(step[0]))

    def plainest(steps: list[Ply]) -> Ply | None:
        return min(steps, key=lambda step: values.of(step[0]).plies or 0, default=None)

    missed, slow = _wins_let_slip(walk, positions, values)
    line = walk.line
    # After the last position that was not lost, there was no way back.
    not_lost = (
        s
        for s in line[::-1]
        if s[0].turn == walk.side and values.of(s[0]).outcome is not Outcome.LOSS
    )
    fault = walk.fault
    if fault and fault.position is not None:
        fault = replace(fault, passed=bot.passed(fault.position))
    doubt = walk.stopped or _doubt(walk, sampler)
    return Side(
        verdict=_verdict(walk.has_lost, fault, doubt),
        positions=len(walk.answers),
        shortest_loss=tuple(p.notation(list(p.moves())[place]) for p, place in line) or None,
        mistake=mistake(next(not_lost, None)),
        missed_wins=len(missed),
        slow_wins=len(slow),
        missed_win=mistake(plainest(missed)),
        slow_win=mistake(plainest(slow)),
        fault=fault,
        doubt=doubt,
        keys=walk.keys,
    )


def _wins_let_slip(
    walk: Walk, positions: list[Game[Any]], values: Values
) -> tuple[list[Ply], list[Ply]]:
    missed: list[Ply] = []
    slow: list[Ply] = []
    for position in positions:
        answer = walk.answers[position]
        if answer.moves and (best := values.of(position)).outcome is Outcome.WIN:
            move_values = {place: values.of_move(position, place) for place in answer.moves}
            place, worst = min(move_values.items(), key=lambda item: (rank_of(item[1]), item[0]))
            if worst.outcome is not Outcome.WIN:
                missed.append((position, place))
            elif best.plies and (worst.plies or 0) > best.plies:
                slow.append((position, place))
    return missed, slow


def _verdict(has_lost: bool, fault: Fault | None, doubt: str | None) -> Verdict:
    return "beatable" if has_lost else "faulty" if fault else "unproven" if doubt else "unbeatable"


def _doubt(walk: Walk, sampler: Sampler) -> str | None:
    answers = walk.answers.values()
    if sampler.varies_unseen:
        return (
            "It answers differently when it is asked again, and its choices can't be listed. "
            "Asking many times may miss a rare move."
        )
    if any(not answer.moves and not answer.fault for answer in answers):
        return "Since it had hung once, it was not given its full time for every move."
    if any(answer.is_open and not answer.lost_process for answer in answers):
        return SAMPLED
    return None


def confirm_by_replay(side: Side, walk: PositionWalk, bot: Bot, sampler: Sampler) -> Side:
    """The verdict, if the game that shows the loss or the fault goes the same way afresh."""
    if sampler.varies_unseen or _repeats_itself(side, walk, bot):
        return side
    what = "lose" if side.shortest_loss else "fail"
    return Side(
        verdict="unproven",
        positions=side.positions,
        doubt=f"It seemed to {what}, but not when that game was played afresh. So its moves depend "
        "on chance or on earlier calls, as with a list of moves or a wrong cache. An audit asks "
        "about positions out of order, and needs moves that depend on the board alone.",
    )


def _repeats_itself(side: Side, walk: PositionWalk, bot: Bot) -> bool:
    line, end = walk.line, None
    if not line and side.fault and side.fault.kind in ("crash", "illegal"):
        assert side.fault.position is not None
        line = walk.line_to(end := side.fault.position)
    elif not line:
        return True
    own = [(position, place) for position, place in line if position.turn == walk.side]
    asked = [position for position, _ in own] + ([] if end is None else [end])
    if not all(walk.answers[each].is_listed for each in asked) or not bot.start_afresh():
        return True
    for position, place in own:
        if bot.reply(position, walk.answers[position].moves[place]).move != place:
            return False
    if end is None or walk.answers[end].moves:  # A fault that comes and goes need not come now.
        return True
    return bot.reply(end, walk.answers[end].fault_script).move is None


def assumptions(sampler: Sampler) -> Iterator[str]:
    answers = [answer for answer in sampler.answers.values() if answer.moves]
    listed = sum(answer.is_random and answer.is_listed for answer in answers)
    sampled = sum(not answer.is_listed for answer in answers)
    if sampler.varies_unseen or listed or sampled:
        chance = "chance" if sampler.varies_unseen or sampled else "Python's random"
        yield f"Its move depends only on the position and on {chance}, not on earlier calls."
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
            f"In {counted(presumed, 'position')} with a win at once, it stopped without giving a "
            "move, and is taken to play that win."
        )
