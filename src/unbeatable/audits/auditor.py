"""From a bot's answers to a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any

from unbeatable.audits.asking import Asker
from unbeatable.audits.bots.bot import Bot, NoBotError
from unbeatable.audits.diagnosis import causes
from unbeatable.audits.findings import Audit, Fault, Mistake, Side, Verdict
from unbeatable.audits.values import Values
from unbeatable.audits.walk import Step, Walk
from unbeatable.core.blame import blaming_the_game
from unbeatable.core.budget import checked_time
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player
from unbeatable.solver.analyst import require_a_position

DEFAULT_TOTAL_TIME = 600.0


class Auditor:
    """Audits any number of bots in one game. Many threads may share one."""

    def __init__(
        self,
        start: Game[Any],
        game: str | None,
        side: Player | None = None,
        repeats: int | None = None,
        total_time: float | None = DEFAULT_TOTAL_TIME,
    ) -> None:
        """`game` is the name that `start` was loaded by, if there is one."""
        require_a_position(start)
        if repeats is not None and not (isinstance(repeats, int) and 1 <= repeats <= 100_000):
            raise InputError(f"repeats must be from 1 to 100,000, not {repeats}")
        self._start, self._game, self._repeats = start, game, repeats
        self._total_time = checked_time(total_time)
        self._values = Values()
        sign = self._values.solved(start).sign * start.turn
        if start.outcome() is not None:
            raise InputError(f"the game {start} is already over")
        # The side that moves second goes first: its positions are smaller, so a hang shows sooner.
        both = [Player(-start.turn), Player(start.turn)]
        self._sides = [side] if side else [each for each in both if sign * each >= 0]
        self._notes = [
            f"{start.player_name(each)} was not audited, since it loses to best play whatever it "
            "does."
            for each in both
            if not side and each not in self._sides
        ]
        self._askers: list[Asker] = []

    def count_positions(self) -> int:
        """So far, in the audits that are going on."""
        return sum(len(asker.answers) for asker in list(self._askers))

    def audit(self, bot: Bot) -> Audit:
        began, asker = perf_counter(), Asker(bot, self._repeats)
        self._askers.append(asker)
        try:
            with bot, blaming_the_game():
                bot.load()
                audit = self._judged(bot, asker, began + self._total_time)
        except NoBotError as error:
            verdict: Verdict = "unproven" if error.fault.kind == "unclear" else "faulty"
            side = Side(verdict=verdict, fault=error.fault)
            audit = self._audit_of(bot, dict.fromkeys(self._sides, side))
        finally:
            self._askers.remove(asker)
        return replace(
            audit, seconds=perf_counter() - began, thinking_seconds=asker.thinking_seconds
        )

    def _audit_of(self, bot: Bot, sides: dict[Player, Side]) -> Audit:
        start = self._start
        in_order = sorted(sides, key=lambda side: side != start.turn)
        return Audit(
            bot=bot.name,
            start=start,
            sides={start.player_name(side): sides[side] for side in in_order},
            notes=(*self._notes, *bot.notes),
            _arguments=bot.arguments,
            _game=self._game,
        )

    def _judged(self, bot: Bot, asker: Asker, deadline: float) -> Audit:
        def walk_the_sides() -> list[Walk]:
            return [Walk(self._start, side, asker, self._values, deadline) for side in self._sides]

        walks = walk_the_sides()
        if asker.finds_new_answers(deadline):
            walks = walk_the_sides()
        sides: dict[Player, Side] = {}

        def judge_the_sides() -> None:
            sides.update({walk.side: self._side(bot, asker, walk) for walk in walks})

        rule_errors = bot.check_rules(meanwhile=judge_the_sides)
        if not sides:
            judge_the_sides()
        for walk in walks:
            if not asker.varies_unseen and not _repeats_itself(bot, walk, sides[walk.side]):
                sides[walk.side] = _in_doubt(sides[walk.side])
        return replace(
            self._audit_of(bot, sides),
            assumptions=(*bot.assumptions, *_assumptions(asker)),
            causes=tuple(causes(asker.answers, sides, self._values)),
            rule_errors=rule_errors,
        )

    def _side(self, bot: Bot, asker: Asker, walk: Walk) -> Side:
        def mistake(step: Step | None) -> Mistake | None:
            return step and self._values.mistake(*step, bot.passed(step[0]))

        missed, slow = self._wins_let_slip(walk)
        line = walk.line_to(walk.loss) if walk.loss else []
        fault = next((answer.fault for answer in walk.answers.values() if answer.fault), None)
        if fault and fault.position:
            fault = replace(fault, passed=bot.passed(fault.position))
        doubt = walk.stopped or _doubt(asker, walk)
        return Side(
            verdict=_verdict(bool(line), fault, doubt),
            positions=len(walk.answers),
            shortest_loss=tuple(p.notation(list(p.moves())[place]) for p, place in line) or None,
            mistake=mistake(self._last_blunder(line, walk.side)),
            missed_wins=len(missed),
            slow_wins=len(slow),
            missed_win=mistake(self._plainest(missed)),
            slow_win=mistake(self._plainest(slow)),
            fault=fault,
            doubt=doubt,
        )

    def _last_blunder(self, line: list[Step], side: Player) -> Step | None:
        """After the last position that was not lost, there was no way back."""
        own = [step for step in line if step[0].turn == side]
        return next((step for step in own[::-1] if self._values.of(step[0]).sign >= 0), None)

    def _wins_let_slip(self, walk: Walk) -> tuple[list[Step], list[Step]]:
        missed: list[Step] = []
        slow: list[Step] = []
        for position, answer in walk.answers.items():
            if answer.moves and (best := self._values.of(position)).sign > 0:
                worths = {at: self._values.of_move(position, at) for at in answer.moves}
                place, worst = min(worths.items(), key=lambda item: (item[1].merit, item[0]))
                if worst.sign <= 0:
                    missed.append((position, place))
                elif best.plies and (worst.plies or 0) > best.plies:
                    slow.append((position, place))
        return missed, slow

    def _plainest(self, steps: list[Step]) -> Step | None:
        return min(steps, key=lambda step: self._values.of(step[0]).plies or 0, default=None)


def _verdict(has_lost: bool, fault: Fault | None, doubt: str | None) -> Verdict:
    return "beatable" if has_lost else "faulty" if fault else "unproven" if doubt else "unbeatable"


def _doubt(asker: Asker, walk: Walk) -> str | None:
    answers = walk.answers.values()
    if any(not answer.moves and not answer.fault for answer in answers):
        return "Since it had hung once, it was not given its full time for every move."
    if asker.varies_unseen:
        return (
            "It answers differently when it is asked again, and its choices can't be listed. "
            "Asking many times may miss a rare move."
        )
    if any(answer.is_open for answer in asker.answers.values()) and not all(
        answer.is_listed for answer in answers
    ):
        return (
            "Its random choices have too many outcomes to list, so they were sampled, which may "
            "miss a rare move. random.choice among the best moves can be listed."
        )
    return None


def _repeats_itself(bot: Bot, walk: Walk, side: Side) -> bool:
    """Play the game that shows the loss or the fault, in order and afresh."""
    fault = side.fault if side.fault and side.fault.kind in ("crash", "illegal") else None
    if not (end := walk.loss or (fault and fault.position)):
        return True
    own = [(position, place) for position, place in walk.line_to(end) if position.turn == walk.side]
    asked = [position for position, _ in own] + ([] if walk.loss else [end])
    if not all(walk.answers[each].is_listed for each in asked) or not bot.start_afresh():
        return True
    for position, place in own:
        if bot.reply(position, walk.answers[position].moves[place]).move != place:
            return False
    if walk.loss or walk.answers[end].moves:  # A fault that comes and goes need not come now.
        return True
    return bot.reply(end, walk.answers[end].fault_script).move is None


def _in_doubt(side: Side) -> Side:
    what = "lose" if side.shortest_loss else "fail"
    return Side(
        verdict="unproven",
        positions=side.positions,
        doubt=f"It seemed to {what}, but not when that game was played afresh. So its moves depend "
        "on chance or on earlier calls, as with a counter or a wrong cache. An audit asks about "
        "positions out of order, and needs moves that depend on the board alone.",
    )


def _assumptions(asker: Asker) -> Iterator[str]:
    answers = asker.answers.values()
    listed = sum(answer.is_random and answer.is_listed for answer in answers)
    sampled = sum(not answer.is_listed for answer in answers)
    if asker.varies_unseen:
        yield "Its move depends only on the position and on chance, not on earlier calls."
    elif listed or sampled:
        yield "Its move depends only on the position and on Python's random."
    elif answers:
        fewest, most = (pick(answer.asks for answer in answers) for pick in (min, max))
        times = f"{most}" if fewest == most else f"{fewest} to {most}"
        yield (
            "It always gives the same move in the same position. It did so when asked "
            f"{'once' if most == 1 else f'{times} times'} in each."
        )
    if listed:
        yield f"Every outcome of its random choices was followed in {_positions(listed)}."
    if sampled:
        yield f"In {_positions(sampled)} its choices were sampled, since they can't be listed."


def _positions(count: int) -> str:
    return "1 position" if count == 1 else f"{count:,} positions"
