"""The auditor takes a `Submission` to its report.

It loads the submission as a `Bot`, makes a `Walk` of each side, and judges what the walks saw. In a
game that is too big for that, it holds an `Examination`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from time import perf_counter

from unbeatable.audits import judge, limits
from unbeatable.audits.algorithm import algorithm_of
from unbeatable.audits.bot import Bot
from unbeatable.audits.bots.loading import loaded_bot
from unbeatable.audits.causes.diagnosis import causes
from unbeatable.audits.examination import Examination
from unbeatable.audits.findings import NO_SEARCH, Fault, NoBotError, Side, Suspicion
from unbeatable.audits.puzzles import Puzzles
from unbeatable.audits.reports.report import Audit
from unbeatable.audits.sampling import Sampler
from unbeatable.audits.submission import Assignment, Submission
from unbeatable.audits.values import Values
from unbeatable.audits.walk import Walk
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import checked_time
from unbeatable.engine.chance import refuse_chance
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Player, check_unfinished
from unbeatable.engine.result import SIGNS
from unbeatable.engine.words import counted, listed
from unbeatable.system.process import CancelledError

_INTERRUPTED = "The audit was interrupted before it had played every line."


class Auditor:
    """An auditor audits any number of submissions to one assignment. Threads may share one."""

    def __init__(
        self,
        assignment: Assignment,
        side: Player | None = None,
        repeats: int | None = None,
        total_time: float | None = limits.TOTAL_SECONDS,
    ) -> None:
        if repeats is not None and not (isinstance(repeats, int) and 1 <= repeats <= 100_000):
            raise InputError(f"repeats must be from 1 to 100,000, not {repeats}")
        self.assignment, self._start, self._repeats = assignment, assignment.start, repeats
        self._total_time = checked_time(total_time)
        start = self._start
        refuse_chance(start, "an audit")
        self._values = Values()
        outcome = self._values.outcome_of_the_start(start)
        check_unfinished(start)
        self.is_too_big = outcome is None
        """This is true if the game has too many lines for a proof."""
        sign = SIGNS[outcome] * start.turn if outcome else 0
        # The side that moves second goes first: its positions are smaller, so a hang shows sooner.
        both = [Player(-start.turn), Player(start.turn)]
        self._sides = [side] if side else [each for each in both if sign * each >= 0]
        self.puzzles = Puzzles(start, self._sides, assignment.limits.cancelled)
        self._notes = [
            f"{start.player_name(each)} was not audited, since it loses to best play whatever it "
            "does."
            for each in both
            if not side and each not in self._sides
        ]

    def audit(self, submission: Submission, walks: list[Walk] | None = None) -> Audit:
        """Return the report on a submission.

        Each walk is added to `walks` as it begins, so that the caller can follow the audit. If the
        audit is cancelled, the report has what the walks had seen by then.
        """
        began, walks = perf_counter(), [] if walks is None else walks
        deadline = began + self._total_time
        try:
            with blaming_the_game(), loaded_bot(submission, self.assignment, deadline) as loaded:
                bot, workspace = loaded
                if self.is_too_big:
                    audit = self._examined(submission, bot, deadline)
                else:
                    audit = self._walked(submission, Sampler(bot, self._repeats, deadline), walks)
                if audit.verdict in ("beatable", "faulty"):
                    if question := bot.question():
                        raise NoBotError(question)
                    workspace.check_that_it_had_its_data()
        except NoBotError as error:
            audit = self.not_audited(submission, error)
        except CancelledError:
            sides = dict.fromkeys(self._sides, Side(verdict="unproven", doubt=_INTERRUPTED))
            audit = replace(self._report(submission, None, sides), _is_interrupted=True)
        return replace(audit, seconds=perf_counter() - began)

    def not_audited(self, submission: Submission, error: NoBotError) -> Audit:
        """Return the report on a bot that could not be played at all."""
        if (fault := error.fault).kind == "unclear":
            side = Side(verdict="unproven", fault=replace(fault, position=None))
        else:
            side = Side(verdict="faulty", fault=fault, keys=error.keys)
        report = self._report(submission, None, dict.fromkeys(self._sides, side))
        return replace(report, method=error.method)

    def _examined(self, submission: Submission, bot: Bot, deadline: float) -> Audit:
        """Measure the bot in a game that is too big for a proof."""
        examination = Examination(self._start, self._sides, bot, deadline)
        figures = examination.run(self.puzzles)
        replies = examination.replies
        sides = {side: examination.findings(side) for side in self._sides}
        asked = ((p, script) for p, (script, reply) in replies.items() if reply.move is not None)
        random = {p.turn for p, (_, r) in replies.items() if r.choices or r.has_hidden_randomness}
        return replace(
            self._report(submission, bot, sides),
            assumptions=tuple(bot.assumptions),
            thinking_seconds=sum(reply.seconds for _, reply in replies.values()),
            _algorithm=algorithm_of(self._start, bot, asked),
            _figures=figures,
            _was_given_its_depth=bool(bot.given_depth),
            _loses_by_randomness=[self._start.player_name(side) for side in random],
        )

    def _walked(self, submission: Submission, sampler: Sampler, walks: list[Walk]) -> Audit:
        """Walk each side that the bot plays. Of the levels of a side, the worst group counts."""
        bot, chosen, levels = sampler.bot, list[Walk](), list[str]()
        try:
            for side in self._sides:
                groups = [self._best(side, group, sampler, walks) for group in bot.levels(side)]
                if groups:
                    chosen.append(worst := min(groups, key=lambda walk: walk.merit))
                    levels += [walk.level for walk in (groups if all(worst.merit) else [worst])]
                    continue
                turn = "first" if side == self._start.turn else "second"
                missing = f"no answers to its menus were found that let it move {turn}"
                if len(self._sides) == 1:
                    raise NoBotError(Fault("unclear", f"{missing}; leave out --side"))
                bot.notes.append(
                    f"It was not audited as {self._start.player_name(side)}: {missing}."
                )
            if not any(walk.loss for walk in chosen):
                for walk in chosen:
                    if walk.question:
                        raise NoBotError(walk.question)
            audit = self._judged(submission, bot, chosen)
        except CancelledError:
            return self._interrupted(submission, bot, chosen, walks)
        assumptions = *levels, *bot.assumptions, *judge.assumptions(chosen, bot, sampler.has_varied)
        return replace(audit, assumptions=tuple(filter(None, assumptions)))

    def _best(
        self, side: Player, levels: Iterable[str], sampler: Sampler, walks: list[Walk]
    ) -> Walk:
        """Walk each of some levels, until the bot holds with one, and return the best walk."""
        first = len(walks)
        for level in levels:
            walks.append(walk := Walk(self._start, side, level, sampler, self._values))
            walk.run()
            if not (walk.loss or walk.fault):
                break
        return max(walks[first:], key=lambda walk: walk.merit)

    def _judged(self, submission: Submission, bot: Bot, walks: Sequence[Walk]) -> Audit:
        sides, unvalued = {}, 0
        for walk in walks:
            judged = judge.positions_to_judge(walk, self._values)
            unvalued += len(walk.answers) - len(judged)
            sides[walk.side] = judge.judge_side(walk, judged, bot, self._values)
        suspicion = self._suspicion(walks, sides)
        may_search = bot.may_search and not (suspicion and suspicion.reason == NO_SEARCH)
        searches = bool(suspicion and suspicion.has_searched) or (None if may_search else False)
        answers = {position: each for walk in walks for position, each in walk.answers.items()}
        found = () if unvalued else causes(self._start, answers, sides, self._values, searches)
        asked = (
            (position, script)
            for position, answer in answers.items()
            for script in islice(answer.moves.values(), 1)
        )
        algorithm, rule_errors = algorithm_of(self._start, bot, asked), bot.rule_errors()
        if unvalued:
            bot.notes.append(
                f"This game is slow to solve, so its moves in {counted(unvalued, 'position')} were "
                "not searched for missed or slow wins, and no cause was sought."
            )
        return replace(
            self._report(submission, bot, sides),
            causes=tuple(found),
            rule_errors=rule_errors,
            thinking_seconds=sum(answer.seconds for answer in answers.values()),
            _algorithm=algorithm,
            _has_lines_in_question=any(walk.is_short_of_time or walk.question for walk in walks),
            _pictures={
                self._start.player_name(walk.side): bot.picture(loss.position, loss.follows)
                for walk in walks
                if (loss := walk.loss)
            },
            _rule_functions=bot.rule_functions,
            _suspicion=suspicion,
            _is_diagnosed=not unvalued,
            _may_search=bot.may_search,
            _loses_by_randomness=[
                self._start.player_name(walk.side) for walk in walks if walk.loses_by_randomness
            ],
        )

    def _suspicion(self, walks: Sequence[Walk], sides: Mapping[Player, Side]) -> Suspicion | None:
        """Trace the move that threw away the first of the lost games."""
        for walk in walks:
            if walk.loss and (mistake := sides[walk.side].mistake):
                calls = walk.loss.calls
                del calls[[position for position, *_ in calls].index(mistake.position) + 1 :]
                return walk.bot.trace([call[:2] for call in calls], calls[-1][2])
        return None

    def _interrupted(
        self, submission: Submission, bot: Bot, finished: list[Walk], walks: list[Walk]
    ) -> Audit:
        """Return the report on what was seen before the audit was cancelled."""
        sides = dict.fromkeys(self._sides, Side(verdict="unproven", doubt=_INTERRUPTED))
        for walk in *walks[-1:], *finished:
            if walk not in finished:
                walk.doubt = _INTERRUPTED
            side = judge.judge_side(walk, [], bot, self._values)
            if side.verdict == "unbeatable" or not bot.question():
                sides[walk.side] = side
        if all(side.verdict == "unbeatable" for side in sides.values()):
            bot.notes.append("The audit was interrupted after it had played every line.")
        levels = tuple(walk.level for walk in (*finished, *walks[-1:]) if walk.level)
        assumptions = *dict.fromkeys(levels), *bot.assumptions
        audit = self._report(submission, bot, sides)
        return replace(audit, assumptions=assumptions, _is_interrupted=True)

    def _report(self, submission: Submission, bot: Bot | None, sides: dict[Player, Side]) -> Audit:
        start, notes = self._start, [*self._notes]
        if others := submission.other_files:
            notes.append(f"Its folder also has {listed(others, 8, 'and')}, which went unaudited.")
        return Audit(
            bot=submission.name,
            submission=submission.label or submission.name,
            start=start,
            method=bot.method if bot else "function",
            sides={
                start.player_name(side): sides[side]
                for side in sorted(sides, key=lambda side: side != start.turn)
            },
            notes=(*notes, *(bot.notes if bot else ())),
            _is_too_big=self.is_too_big,
            _other_files=others,
            _arguments=self.assignment.arguments_for(submission),
            _student=submission.student,
            _function=bot.function if bot else "",
            _game=self.assignment.game,
        )
