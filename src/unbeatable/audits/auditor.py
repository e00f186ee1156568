"""Takes a bot through the steps of an audit."""

from dataclasses import replace
from time import perf_counter
from typing import Any

from unbeatable.audits import judging
from unbeatable.audits.asking import Asker
from unbeatable.audits.bots.bot import Bot, NoBotError, Script
from unbeatable.audits.diagnosis import causes
from unbeatable.audits.findings import Audit, Side, Verdict
from unbeatable.audits.outcomes import Outcomes
from unbeatable.audits.values import Values
from unbeatable.audits.walk import Walk
from unbeatable.core.blame import blaming_the_game
from unbeatable.core.errors import InputError
from unbeatable.core.game import Game, Player
from unbeatable.core.limits import checked_time
from unbeatable.core.rules import check_unfinished
from unbeatable.core.words import counted, listed

DEFAULT_TOTAL_TIME = 600.0

_MOST_LOADS, _SAMPLED_LOADS = 24, 3
"""For a bot that makes random choices as it loads: to list their outcomes, or else to try some."""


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
        if repeats is not None and not (isinstance(repeats, int) and 1 <= repeats <= 100_000):
            raise InputError(f"repeats must be from 1 to 100,000, not {repeats}")
        self._start, self._game, self._repeats = start, game, repeats
        self._total_time = checked_time(total_time)
        self._values = Values()
        sign = self._values.solved(start).sign * start.turn
        check_unfinished(start)
        # The side that moves second goes first: its positions are smaller, so a hang shows sooner.
        both = [Player(-start.turn), Player(start.turn)]
        self._sides = [side] if side else [each for each in both if sign * each >= 0]
        self._notes = [
            f"{start.player_name(each)} was not audited, since it loses to best play whatever it "
            "does."
            for each in both
            if not side and each not in self._sides
        ]
        self._askers: dict[Bot, Asker] = {}

    def count_positions(self) -> int:
        """So far, in the audits that are going on."""
        return sum(len(asker.answers) for asker in list(self._askers.values()))

    def audit(self, bot: Bot) -> Audit:
        began, bot.meanwhile = perf_counter(), self._values.prepare
        try:
            with bot, blaming_the_game():
                bot.load()
                audit = self._over_all_loads(bot, began + self._total_time)
        except NoBotError as error:
            verdict: Verdict = "unproven" if error.fault.kind == "unclear" else "faulty"
            side = Side(verdict=verdict, fault=error.fault)
            audit = self._audit_of(bot, dict.fromkeys(self._sides, side))
        finally:
            self._askers.pop(bot, None)
        return replace(audit, seconds=perf_counter() - began)

    def _over_all_loads(self, bot: Bot, deadline: float) -> Audit:
        """Each outcome of the random choices that a file makes as it loads is a bot of its own."""
        outcomes, loads, plays = Outcomes(_MOST_LOADS), 0, []
        while not outcomes.are_all_tried and (outcomes.can_be_listed or loads < _SAMPLED_LOADS):
            script = Script(outcomes.plan(), loads)
            if loads:
                bot.start_afresh(script)
            outcomes.record(bot.loading.draws, bot.loading.hidden_chance)
            loads += 1
            asker = self._askers[bot] = Asker(bot, self._repeats, deadline)
            audit = self._as_loaded(bot, asker)
            plays.append({position: {*each.moves} for position, each in asker.answers.items()})
            if audit.verdict != "unbeatable":
                break
        if not (bot.loading.draws or bot.loading.hidden_chance):
            return audit
        tried = "Every outcome was" if outcomes.are_all_tried else f"{loads} of the outcomes were"
        if audit.verdict != "unbeatable":
            tried = "This is one outcome that was"
        assumption = f"It makes random choices as it loads. {tried} audited."
        audit = replace(audit, assumptions=(*audit.assumptions, assumption))
        if (
            outcomes.are_all_tried
            or audit.verdict != "unbeatable"
            or plays.count(plays[0]) == loads
        ):
            return audit
        doubt = "It plays differently each time that it is loaded, in too many ways to list."
        sides = {n: replace(s, verdict="unproven", doubt=doubt) for n, s in audit.sides.items()}
        return replace(audit, sides=sides)

    def _as_loaded(self, bot: Bot, asker: Asker) -> Audit:
        def walk_the_sides() -> list[Walk]:
            return [Walk(self._start, side, asker, self._values) for side in self._sides]

        walks = walk_the_sides()
        if asker.finds_new_answers():
            walks = walk_the_sides()
        sides, unvalued = {}, 0
        for walk in walks:
            valued = judging.valued(walk, self._values)
            unvalued += len(walk.answers) - len(valued)
            side = judging.judged(walk, valued, bot, asker, self._values)
            sides[walk.side] = judging.confirmed(side, walk, bot, asker)
        rule_errors = bot.rule_errors()
        audit = self._audit_of(bot, sides)
        gap = (
            f"This game is slow to solve, so its moves in {counted(unvalued, 'position')} were not "
            "searched for missed or slow wins, and no cause was sought."
        )
        return replace(
            audit,
            notes=(*audit.notes, gap) if unvalued else audit.notes,
            assumptions=(*bot.assumptions, *judging.assumptions(asker)),
            causes=()
            if unvalued
            else tuple(causes(self._start, asker.answers, sides, self._values)),
            _is_diagnosed=not unvalued,
            rule_errors=rule_errors,
            thinking_seconds=asker.thinking_seconds,
            _loses_by_chance=[
                self._start.player_name(walk.side)
                for walk in walks
                if bot.loading.draws or walk.loses_by_chance
            ],
        )

    def _audit_of(self, bot: Bot, sides: dict[Player, Side]) -> Audit:
        start = self._start
        in_order = sorted(sides, key=lambda side: side != start.turn)
        others = [f"Its folder also has {listed(bot.other_files, 8, 'and')}, which went unaudited."]
        return Audit(
            bot=bot.name,
            submission=bot.submission or bot.name,
            start=start,
            sides={start.player_name(side): sides[side] for side in in_order},
            notes=(*self._notes, *(others if bot.other_files else ()), *bot.notes),
            _other_files=bot.other_files,
            _arguments=bot.arguments,
            _function=bot.function,
            _game=self._game,
        )
