"""Plays every game against a program. A game is a path: its earlier moves may matter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from random import Random
from time import perf_counter
from typing import Any

from unbeatable.audits.bots.program import ProgramBot, Stage, fault_of
from unbeatable.audits.findings import Fault, NoBotError, Suspicion
from unbeatable.audits.protocol import NEXT_CELL, Script
from unbeatable.audits.sampling import SAMPLED, Answer, Sampler
from unbeatable.audits.screens.dialogue import Keys, Opening
from unbeatable.audits.screens.menus import hardness
from unbeatable.audits.screens.readers import Viewed
from unbeatable.audits.values import Values
from unbeatable.audits.walk import MOST_LOST_PROCESSES, OUT_OF_TIME, Ply, Walk
from unbeatable.engine.game import Game, Player
from unbeatable.engine.result import Outcome
from unbeatable.engine.words import counted, listed, quoted
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe

_MOST_LEVELS, _ENOUGH_AFTER_A_LOSS = 8, 600
_RANDOM_GAMES, _RANDOM_SECONDS = 300, 20.0
_CHECKED, _CHEAP_SECONDS = 40, 0.001
"""In so many positions, a move this quick is asked for twice, in case it depends on the clock."""

_PATIENT_SECONDS = 45
"""After so long on one side, a position is played on from only once, and only for a proof."""

_CELL_NAMES = [
    f"{row} {column}".replace("middle middle", "centre").replace("middle ", "")
    for row in ("top", "middle", "bottom")
    for column in ("left", "middle", "right")
]

_ids = count(-1, -1)


class GameWalk(Walk):
    """A depth-first walk through every game that some openings lead to.

    Where the program has used chance, or is slow, a position is played on from only once.
    """

    def __init__(
        self, bot: ProgramBot, openings: Sequence[Opening], sampler: Sampler, values: Values
    ) -> None:
        super().__init__(openings[0].side)
        self.openings = openings
        self.has_merged = False
        self._bot, self._sampler, self._values = bot, sampler, values
        self._last_stage: Stage | None = None
        """Of the game that it lost."""
        self._fault_keys: list[str] = []
        self._lost_processes = 0
        self._is_sampled = False
        self._patient_until = perf_counter() + _PATIENT_SECONDS
        bot.unread, bot.has_strayed = "", False
        for opening in openings:
            self._open(opening)
        if bot.has_strayed or sampler.varies_unseen:
            sampler.varies_unseen = True
            self._play_at_random()
        elif any(opening.is_sampled for opening in openings):
            self.stopped = self.stopped or (
                "It uses chance before the first move, in a way that can't be listed. Some "
                "openings were played, which may miss a rare one."
            )
        self.stopped = self.stopped or bot.unread or bot.program.host.doubt or None

    def _open(self, opening: Opening) -> None:
        start = TicTacToe()
        if not opening.dialogue:
            fault = fault_of(self._bot.program.play([opening.turn])[-1], "before it had moved")
            self.answers[start] = Answer(0, fault=replace(fault, position=start))
            self._fault_keys = list(opening.turn.keys)
            return
        stage, number = self._bot.first_stage(opening), next(_ids)
        self._bot.stages[number] = stage
        if opening.sight.move is not None:
            is_random = len(self.openings) > 1
            self._record(start, Answer(0, {opening.sight.move: Script()}, is_random=is_random))
        self._go_on(number, len(self.openings) > 1)

    def _go_on(self, number: int, by_chance: bool) -> None:
        """Try each of our moves after a stage, and each of the program's replies to it."""
        stage = self._bot.stages[number]
        if stage.is_over or stage.position.outcome() is not None:
            return
        for position in map(stage.position.play, stage.position.moves()):
            if self._must_stop():
                return
            if position.outcome() is not None:
                self._end(stage, position)
            elif (
                len(self.answers) > _ENOUGH_AFTER_A_LOSS
                and 0 < len(self.line) <= _plies(position) + 2
            ):
                return  # No shorter loss lies this way.
            elif position in self.answers and (by_chance or perf_counter() > self._patient_until):
                self.has_merged = True
            else:
                cheap = _CHEAP_SECONDS if len(self.answers) < _CHECKED else 0
                answer = self._sampler.fresh_answer(position, number, cheap)
                self._record(position, answer, stage)
                for script in answer.moves.values():
                    self._go_on(script.number, by_chance or answer.is_random)

    def _must_stop(self) -> bool:
        if self._sampler.is_out_of_time:
            self.stopped = OUT_OF_TIME
        elif perf_counter() > self._patient_until and self._is_sampled:
            self.stopped = SAMPLED
        elif perf_counter() > self._patient_until and self.has_lost:
            self.stopped = "It is slow to play, so the search for a shorter game was cut short."
        elif self._lost_processes >= MOST_LOST_PROCESSES:
            self.stopped = f"The audit stopped after it had failed {self._lost_processes} times."
        return bool(self.stopped) or self._bot.has_strayed

    def _record(self, position: MNK, answer: Answer, stage: Stage | None = None) -> None:
        self._lost_processes += answer.lost_process
        self._is_sampled |= answer.is_open and not answer.lost_process
        if answer.fault and stage:
            known = self.fault
            if not known or _plies(position) < _plies(known.position):
                self._fault_keys = self._keys(stage, position)
        self._sampler.answers.setdefault(position, answer)
        if (known_answer := self.answers.setdefault(position, answer)) is not answer:
            self.answers[position] = self._sampler.answers[position] = known_answer.joined(answer)

    @property
    def fault(self) -> Fault | None:
        faults = (answer.fault for answer in self.answers.values() if answer.fault)
        return min(faults, key=lambda fault: _plies(fault.position), default=None)

    def _end(self, stage: Stage, end: MNK) -> None:
        """Take note of a game that our move has ended."""
        if not end.outcome() or (self.line and len(self.line) <= _plies(end)):
            return
        if not self._bot.accepts(stage, end):
            keys = quoted(" ".join(stage.keys_for(end)))
            self._bot.unread = f"In {stage.position} it refused the move {keys}, which would win."
            return
        positions = [p for each in stage.history for p in (each.asked, each.position)]
        positions = list(dict.fromkeys([TicTacToe(), *positions, end]))
        self.line = [_ply(*pair) for pair in zip(positions, positions[1:], strict=False)]  # noqa: RUF007
        self.keys, self._last_stage = tuple(self._keys(stage, end)), stage

    def _keys(self, stage: Stage, position: MNK) -> list[str]:
        """All that a person does to get to a position, one move after a stage."""
        cells = dict(zip(stage.dialogue.typing, _CELL_NAMES, strict=True))
        moves = [*(turn.keys for turn in stage.turns[1:]), stage.keys_for(position)]
        if stage.dialogue.is_clicked:
            moves = [(cells[keys],) * len(keys) for keys in moves]
        return [*stage.opening.turn.keys, *(key for keys in moves for key in keys)]

    def finish(self) -> None:
        self.keys = self.keys or tuple(self._fault_keys) or None

    def _play_at_random(self) -> None:
        """Its games can't be played twice, so play new ones: forward, and to win."""
        random, end = Random(0), perf_counter() + _RANDOM_SECONDS
        openings = [each for each in self.openings if each.dialogue]
        for _ in range(_RANDOM_GAMES if openings else 0):
            if perf_counter() > end or self._sampler.is_out_of_time or 0 < len(self.line) <= 6:
                return
            number = next(_ids)
            stage = self._bot.begin_again(random.choice(openings), -number)
            while stage and not stage.is_over and stage.position.outcome() is None:
                self._bot.stages[number] = stage
                position = stage.position.play(random.choice(self._good_moves(stage.position)))
                if position.outcome() is not None:
                    self._end(stage, position)
                    break
                script = Script((), next(_ids), number)
                if (move := self._bot.reply(position, script).move) is not None:
                    self._record(position, Answer(number, {move: script}, is_random=True))
                number, stage = script.number, self._bot.stages.get(script.number)
                for earlier in stage.history[:1] if stage and self.side == Player.MAX else ():
                    self._record(earlier.asked, Answer(0, {_ply(*earlier[3:5])[1]: Script()}))

    def _good_moves(self, position: MNK) -> list[int]:
        outcomes = [value.outcome for value in self._values.of_moves(position)]
        best = next(each for each in (Outcome.WIN, Outcome.DRAW, Outcome.LOSS) if each in outcomes)
        return [move for move, each in zip(position.moves(), outcomes, strict=True) if each is best]

    @property
    def loses_by_chance(self) -> bool:
        return len(self.openings) > 1 or any(
            self.answers[each].is_random for each, _ in self.line if each in self.answers
        )

    def trace(self, position: Game[Any]) -> Suspicion | None:
        history = self._last_stage.history if self._last_stage else []
        stage = next(s for s in history if s.asked == position and s.asked != s.position)
        return self._bot.trace_stage(stage)

    @property
    def merit(self) -> tuple[bool, ...]:
        return not self.has_lost, not self.fault, not self.stopped


def _plies(position: Game[Any] | None) -> int:
    return 9 - len(list(position.moves())) if position else 0


def _ply(before: MNK, after: MNK) -> Ply:
    return before, [*map(before.play, before.moves())].index(after)


def play_every_game(
    bot: ProgramBot, sides: Sequence[Player], sampler: Sampler, values: Values
) -> list[GameWalk]:
    """One walk for each side that the program plays, and notes on how they were chosen.

    Where the menus give it a choice of marks, the one with which it plays worst counts. Any other
    choice is taken for one of levels, of which the best counts.
    """

    def hardest(levels: Iterable[list[Opening]]) -> GameWalk:
        walks: list[GameWalk] = []
        tried: set[frozenset[str]] = set()
        for openings in sorted(levels, key=lambda each: len(each[0].turn.keys)):
            keys, way = openings[0].turn.keys, openings[0].dialogue
            # In a window, more clicks on what has been tried lead to the same game.
            level = frozenset(key for key in keys if hardness(key) is not None)
            if way and way.is_clicked and level and level in tried:
                continue
            if len(walks) == _MOST_LEVELS or (walks and sampler.is_out_of_time):
                cause = "it fails after the answers that were tried, but its menus offer more"
                raise NoBotError(
                    Fault("unclear", f"{cause}. Audit a copy with only its hardest level.")
                )
            tried.add(level)
            walks.append(GameWalk(bot, openings, sampler, values))
            if all(walks[-1].merit[:2]):
                break
        return max(walks, key=lambda walk: walk.merit)

    chosen = []
    for side in sides:
        if walks := [hardest(levels.values()) for levels in _by_mark(bot.openings, side)]:
            chosen.append(worst := min(walks, key=lambda walk: walk.merit))
            worst.finish()
            bot.assumptions += _how_it_was_played(walks if all(worst.merit) else [worst])
        else:
            turn = "first" if side == Player.MAX else "second"
            missing = f"no answers to its menus were found that let it move {turn}"
            if len(sides) == 1:
                raise NoBotError(Fault("unclear", f"{missing}; leave out --side"))
            bot.notes.append(f"It was not audited as {MARK[side]}: {missing}.")
    bot.assumptions += _what_was_followed(chosen, bot)
    return chosen


def _by_mark(openings: list[Opening], side: Player) -> list[dict[Keys, list[Opening]]]:
    """For each mark that the menus can give it, the openings after each set of answers."""
    by_keys: dict[Keys, list[Opening]] = {}
    for opening in openings:
        if opening.side == side:
            by_keys.setdefault(opening.turn.keys, []).append(opening)
    by_mark: dict[frozenset[str], dict[Keys, list[Opening]]] = {}
    for keys, group in by_keys.items():
        by_mark.setdefault(frozenset(each.sign for each in group), {})[keys] = group
    failed = by_mark.pop(frozenset([""]), None)  # Our answer may be to blame, if another works.
    return [*by_mark.values()] or ([failed] if failed else [])


def _how_it_was_played(walks: list[GameWalk]) -> Iterator[str]:
    for walk in walks:
        opening, mark = walk.openings[0], MARK[walk.side]
        turn = "first" if walk.side == Player.MAX else "second"
        sentence = f"As {mark} it moves {turn}"
        signs = {each.sign.upper() for each in walk.openings}
        if signs == {"X", "O"} - {mark}:
            sentence += f" (it calls its own mark {opening.sign}, so X and O are swapped here)"
        steps = [
            f"{quoted(key) if key else 'Enter'} to {quoted(question, 60)}"
            if question
            else quoted(key)
            for key, question in zip(opening.turn.keys, opening.questions, strict=True)
            if key != NEXT_CELL
        ]
        if steps:
            is_clicked = opening.dialogue and opening.dialogue.is_clicked
            verb = (
                "a click on" if is_clicked else "the answer" if len(steps) == 1 else "the answers"
            )
            sentence += f", after {verb} {listed(steps, 10, 'and')}"
        if skipped := opening.turn.keys.count(NEXT_CELL):
            sentence += f", in game {skipped + 1} of the notebook"
        yield f"{sentence}."


def _what_was_followed(walks: list[GameWalk], bot: ProgramBot) -> Iterator[str]:
    yield "Only its first round was played, and only with legal moves, made in turn."
    yield from filter(None, [bot.program.host.assumption])
    dialogues = (opening.dialogue for walk in walks for opening in walk.openings)
    reader = next((each.reader for each in dialogues if each), None)
    if isinstance(reader, Viewed) and reader.name.startswith("variable "):
        yield f"Its board was read from its {reader.name}."
    answers = [answer for walk in walks for answer in walk.answers.values()]
    if listed_ := sum(answer.is_random and answer.is_listed for answer in answers):
        yield f"Every outcome of its random choices was followed in {counted(listed_, 'position')}."
    if sampled := sum(not answer.is_listed for answer in answers):
        yield f"In {counted(sampled, 'position')} its choices were sampled."
    if any(walk.has_merged for walk in walks):
        yield "In some games, the order of the moves that led to a position is taken not to matter."
    if not bot.shows_chance and not bot.has_strayed:
        yield "It uses no chance: the same keys always got the same replies."
    if presumed := sum(answer.is_presumed for answer in answers):
        yield (
            f"In {counted(presumed, 'position')} it did not show its last move, and is taken to "
            "have played the win that it had, if any."
        )
