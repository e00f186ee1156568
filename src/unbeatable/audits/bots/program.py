"""A program bot is a whole game. Each of its replies is a move in a game played from the start."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from random import Random
from time import perf_counter
from typing import Any, NamedTuple

from unbeatable.audits import limits
from unbeatable.audits.bot import Bot, Reply
from unbeatable.audits.findings import TOO_SLOW, Fault, NoBotError, RuleError, Suspicion
from unbeatable.audits.hosts.host import Host
from unbeatable.audits.protocol import PICTURE, SHAPES, Screen, Script, Shape, Turn
from unbeatable.audits.screens.dialogue import NO_MARKS, Keys, WayToPlay, has_a_tenth_cell
from unbeatable.audits.screens.endings import fault_of, last_words, tells_of_an_error, why_no_game
from unbeatable.audits.screens.explorer import Explorer, Opening
from unbeatable.audits.screens.levels import description_of, levels_of
from unbeatable.audits.screens.marks import Signs
from unbeatable.audits.screens.menus import asks_a_move
from unbeatable.engine.game import Game, Player, winning_moves
from unbeatable.engine.words import quoted
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe
from unbeatable.trees.textbook import minimax

_START = TicTacToe()

_TAKEN_CELLS_TRIED = 3
"""A cell that the program has taken is played again in this many positions."""

_ON_A_SERVER = (
    "Its moves come from its server, whose random choices can't be seen, so a rare move may have "
    "been missed. For a proof, audit the function that picks them, as FILE:function."
)

_CELL_NAMES = [
    f"{row} {column}".replace("middle middle", "centre").replace("middle ", "")
    for row in ("top", "middle", "bottom")
    for column in ("left", "middle", "right")
]


class Stage(NamedTuple):
    """A stage is a game so far, in which the program is waiting for our move."""

    opening: Opening
    earlier: "Stage | None"
    turn: Turn
    asked: MNK
    """The program made its last move in this position."""
    position: MNK
    signs: Signs
    question: str = ""
    is_unsure: bool = False
    """This is true if the program showed several moves, of which the last is taken for its own."""

    @property
    def history(self) -> list["Stage"]:
        return [*self.earlier.history, self] if self.earlier else [self]

    @property
    def turns(self) -> list[Turn]:
        return [stage.turn for stage in self.history]

    @property
    def dialogue(self) -> WayToPlay:
        assert self.opening.dialogue
        return self.opening.dialogue

    def keys_for(self, position: MNK) -> Keys:
        """Return what to type, to get from here to a position that is one move on."""
        return self.dialogue.typing[_new_cell(self.position, position)]


class ProgramBot(Bot):
    method = "program"
    has_history = True
    first_screen: Screen
    _failed_answer: tuple[Keys, Screen] | None

    def __init__(self, host: Host, deadline: float) -> None:
        super().__init__()
        self.shows_randomness = host.launcher.shows_randomness
        self.may_search = host.launcher.may_search
        self.can_be_traced = host.launcher.can_trace
        self.may_work_unseen = host.launcher.may_work_unseen
        self._host, self._deadline = host, deadline
        self._screens: dict[tuple[Turn, ...], Screen] = {}
        self._openings: list[Opening] = []
        self._level: list[Opening] = []
        self._has_begun = False
        self._random, self._start_numbers = Random(0), count(-1, -1)
        self._stages: dict[int, Stage] = {}
        """Each stage is here under the number of the call, or of the start, that led to it."""

    # These methods find out how the program is played.

    def has_a_game(self) -> bool:
        """Run the program to its first prompt, and say whether it is more than a file of functions.

        A file whose code shows no game gets only a short while, since it may be running a test.
        """
        expected, seconds = self._host.launcher.expects_a_game, self._host.seconds(True)
        if expected is False:
            seconds = self._host.workspace.limits.seconds() / 3
        first = self.first_screen = self._screens[Turn(()),] = self._host.play([Turn(())], seconds)[
            -1
        ]
        if expected is False:
            return not first.end or (first.end == "exit" and bool(first.obstacle))
        return bool(expected or first.end != "exit" or first.obstacle or first.reads_arguments)

    def load(self) -> None:
        explorer = Explorer(self._explored)
        explorer.explore()
        self._openings, self._failed_answer = explorer.openings, explorer.failed_answer
        if not any(opening.dialogue for opening in self._openings):
            raise why_no_game(explorer, self._host.launcher.has_a_window)
        if self._has_a_larger_board():
            message = "its board has more than nine cells, and the audit plays only tic-tac-toe."
            raise NoBotError(Fault("unclear", message))
        self._host.hangs = 0
        self.assumptions += ["Only its first round was played, and only with moves made in turn."]
        self.assumptions += [*self._screens.values()][-1].notes

    def _has_a_larger_board(self) -> bool:
        opening = next(each for each in self._openings if each.dialogue)
        assert opening.dialogue
        slowest = max(screen.seconds for screen in self._screens.values() if not screen.end)

        def run(*turns: Turn) -> Screen:
            """Play some turns. A program may hang on a cell that it lacks, so wait only briefly."""
            return self._screens.get(turns) or self._host.play(turns, 1 + 3 * slowest)[-1]

        typing, sign = opening.dialogue.typing, opening.our_sign
        return not opening.dialogue.is_clicked and has_a_tenth_cell(run, opening.turn, typing, sign)

    def _explored(self, turns: Sequence[Turn]) -> Screen:
        if (key := tuple(turns)) not in self._screens:
            if self._host.hangs >= limits.MOST_HANGS or perf_counter() > self._deadline:
                return Screen(
                    end="exit", obstacle="its time ran out (--total-time sets this limit)"
                )
            self._screens[key] = self._host.play(turns, self._host.seconds(len(turns) == 1))[-1]
        return self._screens[key]

    def levels(self, side: Player) -> Sequence[Iterable[str]]:
        groups = levels_of(self._openings, side)
        if not groups and self._failed_answer:
            keys, screen = self._failed_answer
            fault, turn = fault_of(screen, ""), "first" if side == Player.MAX else "second"
            question = (
                f"no way was found to let it move {turn}, but it fails after the answers "
                f"{quoted(' '.join(keys))}, which may be that way. For its other side, add --side."
            )
            raise NoBotError(Fault("unclear", question, fault._in_full))
        return [self._each_level(group) for group in groups]

    def _each_level(self, group: list[list[Opening]]) -> Iterator[str]:
        for tried, self._level in enumerate(group):
            if tried == limits.MOST_LEVELS or (tried and perf_counter() > self._deadline):
                cause = "it fails after the answers that were tried, but its menus offer more"
                raise NoBotError(
                    Fault("unclear", f"{cause}. Audit a copy with only its hardest level.")
                )
            self._has_begun = False
            yield description_of(self._level)

    def starts(self) -> Iterator[int]:
        """Begin a game with each outcome of the program's first random choices.

        When a level is started for a second time, its randomness gets a new seed.
        """
        openings, is_new = self._level, self._has_begun
        self._has_begun = True
        for opening in [self._random.choice(openings)] if is_new else openings:
            number = next(self._start_numbers)
            if is_new and opening.dialogue:
                turn = opening.turn._replace(seed=-number)
                screen = self._host.play([turn], self._host.seconds(True))[-1]
                sight = opening.dialogue.sight(screen, NO_MARKS, {}, "X")
                if sight and (sight.move is None) == (opening.sight.move is None):
                    opening = opening._replace(turn=turn, sight=sight)
            move, signs = opening.sight
            position = _START if move is None else _START.play(move)
            self._stages[number] = Stage(opening, None, opening.turn, _START, position, signs)
            yield number

    def are_all_starts_listed(self) -> bool:
        return not any(opening.is_sampled for opening in self._level)

    def start_afresh(self) -> bool:
        if self.first_screen.seconds < limits.SLOW_START_SECONDS:
            self._host.close()
        return True

    def close(self) -> None:
        self._host.close()

    # These methods play it.

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        assert script
        assert isinstance(position, MNK)
        stage = self._stages[script.follows]
        if position == _START:
            self._stages[script.number] = stage
            if stage.opening.dialogue:
                return Reply(stage.opening.sight.move)
            return self._failure(self._explored([stage.turn]), "before it had moved")
        turn = Turn(stage.keys_for(position), script.choices, script.number)
        if not (screen := self._play(stage, turn)):
            return Reply(has_strayed=True)
        way, mark = stage.dialogue, MARK[position.turn]
        early = way.sight(screen.before_hidden_randomness, position.cells, stage.signs, mark)
        reply = self._reply_on(screen, stage, turn, position)
        return reply._replace(
            doubt=reply.doubt or (_ON_A_SERVER if screen.asks_a_server else ""),
            seconds=screen.seconds,
            choices=screen.choices,
            has_hidden_randomness=screen.has_hidden_randomness
            and (not early or early.move is None),
        )

    def _reply_on(self, screen: Screen, stage: Stage, turn: Turn, position: MNK) -> Reply:
        """Read the program's move on the screen that followed ours."""
        way, mark = stage.dialogue, MARK[position.turn]
        sight = way.sight(screen, position.cells, stage.signs, mark)
        move, signs = sight or (None, stage.signs)
        is_unsure = (
            not way.is_clicked and way.replies_shown(screen, position.cells, signs, mark) > 1
        )
        has_left = bool(screen.end) or not (
            screen.question == stage.question or asks_a_move(screen)
        )
        if is_unsure and has_left and _presumed_move(position, screen) not in (None, move):
            move = None
        is_presumed = move is None
        if move is None and (move := _presumed_move(position, screen)) is None:
            return self._without_a_move(stage, position, screen, is_shown=bool(sight))
        after, reply = position.play(move), Reply()
        reached = self._stages[turn.seed] = Stage(
            stage.opening, stage, turn, position, after, signs, screen.question, is_unsure
        )
        is_called_off = has_left and _is_a_fair_draw(after, screen)
        if is_called_off and not (screen.end or is_presumed or after.outcome() is not None):
            is_called_off = not self._takes_another_move(reached)
        is_over = is_called_off or after.outcome() is not None or _is_dead(after)
        if screen.end and not (is_over and (screen.end == "exit" or screen.obstacle)):
            reply = self._failure(screen, "after its move")
        return reply._replace(
            move=position.moves().index(move),
            is_presumed=is_presumed,
            ends_the_game=bool(screen.end) or is_presumed or is_called_off,
        )

    def _takes_another_move(self, stage: Stage) -> bool:
        """Say whether the game goes on from this stage, whatever the program has said of a draw."""
        further = stage.position.play(stage.position.moves()[0])
        screen = self._play(stage, Turn(stage.keys_for(further)))
        mark = MARK[further.turn]
        return bool(screen and stage.dialogue.sight(screen, further.cells, stage.signs, mark))

    def _play(self, stage: Stage, turn: Turn, patience: float = 1.0) -> Screen | None:
        """Return the screen after one more turn, or None if the game did not go as before."""
        history, seconds = stage.history, patience * self._host.seconds(False)
        screens = self._host.play([*stage.turns, turn], seconds)
        earlier = (each for each in screens if each.turn < len(history))
        return screens[-1] if all(_is_as_before(history[s.turn], s) for s in earlier) else None

    def _failure(self, screen: Screen, when: str) -> Reply:
        self._host.workspace.check(fault := fault_of(screen, when))
        return Reply(fault=fault, has_lost_its_process=screen.end in ("timeout", "memory"))

    def _without_a_move(self, stage: Stage, position: MNK, screen: Screen, is_shown: bool) -> Reply:
        """Say why a screen has no reply. The position `is_shown` if our own move is on it."""
        mark = MARK[position.turn]
        for cell, held in enumerate(position.cells):
            spoiled = _with(position.cells, cell, mark)
            if held not in (mark, EMPTY) and stage.dialogue.sight(
                screen, spoiled, stage.signs, mark
            ):
                fault = Fault(
                    "illegal", f"it put its mark on {position.notation(cell)}, over yours"
                )
                return Reply(fault=fault, ends_the_audit=not stage.earlier)
        if screen.end or screen.error or screen.obstacle:
            return self._failure(screen, "before it had moved")
        if is_shown and (screen.is_a_window or screen.question in _questions_of(stage)):
            return Reply(
                fault=Fault("illegal", "it made no move, or chose a cell that it had already")
            )
        typed = quoted(" ".join(stage.keys_for(position)))
        said = f" It said: {quoted(last_words(screen), 150)}" if screen.prompt else ""
        return Reply(
            doubt=f"After {typed} in {stage.position}, its board did not show that move and a "
            f"reply, so that line was left.{said}"
        )

    def finish(self, position: Game[Any], follows: int) -> Reply:
        """Make our last move. The program may refuse a winning one, or crash on a full board."""
        assert isinstance(position, MNK)
        stage = self._stages[follows]
        is_asked = stage.earlier and stage.question in _questions_of(stage.earlier)
        if not (position.outcome() or is_asked or stage.dialogue.is_clicked):
            return Reply()
        if not (screen := self._play(stage, Turn(stage.keys_for(position)))):
            return Reply(has_strayed=True)
        if position.outcome() and not _accepts(stage, position, screen):
            keys = quoted(" ".join(stage.keys_for(position)))
            return Reply(doubt=f"In {stage.position} it refused the move {keys}, which would win.")
        if screen.end in ("", "exit") or screen.obstacle:
            return Reply()
        return self._failure(screen, "after the last move")

    def keys(self, position: Game[Any], follows: int) -> tuple[str, ...]:
        assert isinstance(position, MNK)
        stage = self._stages[follows]
        if position == _START:
            return stage.turn.keys
        moves = [*(turn.keys for turn in stage.turns[1:]), stage.keys_for(position)]
        if stage.dialogue.is_clicked:
            cells = dict(zip(stage.dialogue.typing, _CELL_NAMES, strict=True))
            moves = [(cells[keys],) * len(keys) for keys in moves]
        return *stage.opening.turn.keys, *(key for keys in moves for key in keys)

    def picture(self, position: Game[Any], follows: int) -> str | None:
        assert isinstance(position, MNK)
        if not self._host.launcher.is_a_browser:
            return None
        stage = self._stages[follows]
        screen = self._play(stage, Turn(stage.keys_for(position), trace=PICTURE))
        return screen.traced if screen else None

    def trace(self, game: Sequence[tuple[Game[Any], Script]], move: int) -> Suspicion | None:
        if not self.can_be_traced:
            return None
        stage = self._stages[game[-1][1].number]
        trace = stage.asked.cells, _new_cell(stage.asked, stage.position)
        turns = [*stage.turns[:-1], stage.turn._replace(trace=trace)]
        seconds = limits.TRACING_PATIENCE * self._host.workspace.limits.seconds()
        return Suspicion.read(self._host.play(turns, seconds)[-1].traced) or TOO_SLOW

    def shapes(self, position: Game[Any], script: Script) -> list[Shape] | None:
        stage = self._stages[script.number]
        found = self._shapes_in(stage.history[:-1], [stage])
        return None if found is None else [shape for _, shape in found]

    def earlier_shapes(
        self, position: Game[Any], script: Script
    ) -> list[tuple[Game[Any], Shape]] | None:
        return self._shapes_in([], self._stages[script.number].history)

    def _shapes_in(
        self, untraced: list[Stage], traced: list[Stage]
    ) -> list[tuple[Game[Any], Shape]] | None:
        """Play a game again, and return the shapes of its later turns, each after its position."""
        stages, turns = [*untraced, *traced], [stage.turn for stage in untraced]
        turns += [stage.turn._replace(trace=SHAPES) for stage in traced]
        seconds = limits.TRACING_PATIENCE * self._host.workspace.limits.seconds()
        screens = self._host.play(turns, seconds)
        if screens[-1].traced is None or screens[-1].turn < len(turns) - 1:
            return None
        return [(stages[s.turn].asked, Shape(*each)) for s in screens for each in s.traced or ()]

    def rule_errors(self) -> tuple[RuleError, ...] | None:
        """Play on a cell that the program has just taken, and see whether it allows that."""
        early = (s for s in self._stages.values() if s.earlier and s.position.outcome() is None)
        stages = list({stage.position: stage for stage in early}.values())[:_TAKEN_CELLS_TRIED]
        self._host.hangs += 1  # A hang is no fault here, so it is not waited for long.
        wrong = [stage for stage in stages if self._gives_up_a_cell(stage)]
        if not wrong:
            return None
        first = wrong[0]
        cell = first.asked.notation(_new_cell(first.asked, first.position))
        message = f"it lets its opponent play on {cell}, which is taken"
        return (RuleError("game", len(wrong), str(first.position), message),)

    def _gives_up_a_cell(self, stage: Stage) -> bool:
        cell, turn = _new_cell(stage.asked, stage.position), stage.position.turn
        screen = self._play(stage, Turn(stage.dialogue.typing[cell]))
        spoiled = _with(stage.position.cells, cell, MARK[turn])
        return bool(screen and stage.dialogue.sight(screen, spoiled, stage.signs, MARK[turn.other]))


def _new_cell(before: MNK, after: MNK) -> int:
    return next(cell for cell in before.moves() if after.cells[cell] != EMPTY)


def _with(cells: str, cell: int, mark: str) -> str:
    return cells[:cell] + mark + cells[cell + 1 :]


def _questions_of(stage: Stage) -> set[str]:
    """Return the prompts at which the program has taken our moves, up to this stage."""
    return {stage.opening.prompt, *(each.question for each in stage.history[1:])}


def _is_as_before(stage: Stage, screen: Screen) -> bool:
    """Say whether a turn that was played again led to the same stage."""
    if stage.asked == stage.position:
        return not screen.end
    sight = stage.dialogue.sight(screen, stage.asked.cells, stage.signs, MARK[stage.asked.turn])
    return bool(sight and not screen.end and sight.move == _new_cell(stage.asked, stage.position))


def _accepts(stage: Stage, end: MNK, screen: Screen) -> bool:
    """Say whether a screen shows that the program took the move with which we win."""
    is_shown = stage.dialogue.sight(screen, end.cells, stage.signs, MARK[end.turn])
    if is_shown or screen.end or stage.is_unsure:
        return bool(is_shown) or not stage.is_unsure
    boards = [*stage.dialogue.boards(screen)]
    if not screen.is_a_window:
        return screen.question != stage.question
    return not (boards and stage.dialogue.shows(boards[-1], stage.position.cells, stage.signs))


def _is_dead(position: MNK) -> bool:
    """Say whether every way to go on is a draw, so that a program may well stop here."""
    if (outcome := position.outcome()) is not None:
        return outcome == 0
    return all(_is_dead(position.play(move)) for move in position.moves())


def _is_a_fair_draw(position: MNK, screen: Screen) -> bool:
    """Say whether the program calls a draw early, in a position where best play gives one."""
    is_late = position.cells.count(EMPTY) <= 5
    is_called = re.search(r"(?i)\b(draw|tie)", last_words(screen))
    return bool(is_late and is_called) and minimax(position) == 0


def _presumed_move(position: MNK, screen: Screen) -> int | None:
    """Return the move that ends the game, which many programs make without showing the board."""
    is_still_playing = not screen.end and not screen.is_a_window and asks_a_move(screen)
    if screen.end not in ("", "exit") or tells_of_an_error(screen) or is_still_playing:
        return None
    if wins := winning_moves(position):
        return int(wins[0])
    if _is_a_fair_draw(position, screen):
        return next(move for move in position.moves() if minimax(position.play(move)) == 0)
    return position.moves()[0] if _is_dead(position) else None
