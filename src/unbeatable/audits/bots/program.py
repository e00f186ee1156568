"""A whole program as a bot: each reply is a move in a game that was played from its start."""

import re
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple

from unbeatable.audits.bots.bot import Bot, Reply
from unbeatable.audits.bots.process_bot import WorkspaceBot
from unbeatable.audits.findings import TOO_SLOW, Fault, FaultKind, NoBotError, Suspicion
from unbeatable.audits.hosts.host import Launcher, Program
from unbeatable.audits.limits import TRACING_PATIENCE
from unbeatable.audits.protocol import Screen, Script, Turn
from unbeatable.audits.screens.dialogue import (
    NO_MARKS,
    Explorer,
    Keys,
    Opening,
    WayToPlay,
    is_about_the_input,
)
from unbeatable.audits.screens.marks import Signs
from unbeatable.audits.screens.menus import asks_a_move
from unbeatable.audits.workspaces.workspace import Workspace
from unbeatable.engine.game import Game, Player, winning_moves
from unbeatable.engine.words import quoted, shortened
from unbeatable.games.grid import EMPTY
from unbeatable.games.gridgame import MARK
from unbeatable.games.mnk import MNK, TicTacToe
from unbeatable.minimax_search import minimax

NO_PROMPT = "it ends without asking for a move"
_NEEDS_MORE = "it needs more of its window than the audit's stand-in has"
_MOST_HANGS = 12
_LAST_LINES = 12


class NoGameError(NoBotError):
    """No game could be played against a program, though it did not fail."""


class Stage(NamedTuple):
    """A game so far, in which the program has moved and is waiting."""

    opening: Opening
    earlier: "Stage | None"
    turn: Turn
    asked: MNK
    """The position in which the program moved."""
    position: MNK
    signs: Signs
    question: str = ""
    is_over: bool = False
    """Whether the program has left the game, though the rules let it go on."""
    is_unsure: bool = False
    """Whether it showed several moves, of which the last is taken for the one that it made."""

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
        """What to type, to get from here to a position that is one move on."""
        return self.dialogue.typing[_new_cell(self.position, position)]


class ProgramBot(WorkspaceBot):
    method = "program"

    def __init__(
        self, name: str, launch: Callable[[Workspace], Launcher], workspace: Workspace
    ) -> None:
        """`launch` makes the program ready to run, or raises `NoBotError`."""
        super().__init__(name, workspace)
        self.by_function: Bot | None = None
        """What to audit instead, if no game can be played."""
        self.openings: list[Opening] = []
        self.stages: dict[int, Stage] = {}
        """By the number of the call that led to each, as in a `Script`."""
        self.unread = ""
        """Why a line could not be followed to its end."""
        self.has_strayed = False
        """Whether it has answered the same keys differently, with no chance to be seen."""
        self._launch = launch
        self._program: Program | None = None

    @property
    def program(self) -> Program:
        assert self._program
        return self._program

    def load(self) -> None:
        self._program = Program(self._launch(self._workspace), self._workspace)
        self._workspace.add_placeholders()
        self.shows_chance = self.program.host.shows_chance
        seen: dict[tuple[Turn, ...], Screen] = {}

        def play(turns: Sequence[Turn]) -> Screen:
            if (key := tuple(turns)) not in seen:
                if self.program.hangs >= _MOST_HANGS or perf_counter() > self.deadline:
                    return Screen(end="exit")
                seen[key] = self.program.play(turns)[-1]
            return seen[key]

        explorer = Explorer(play)
        explorer.explore()
        self.openings = explorer.openings
        if not any(opening.dialogue for opening in self.openings):
            raise _why_no_game(play([Turn(())]), explorer)
        self.program.hangs = 0

    def close(self) -> None:
        if self._program:
            self._program.close()
        self._program, self.stages, self.openings = None, {}, []

    def first_stage(self, opening: Opening) -> Stage:
        start, move = TicTacToe(), opening.sight.move
        position = start if move is None else start.play(move)
        return Stage(opening, None, opening.turn, start, position, opening.sight.signs)

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        assert script
        assert isinstance(position, MNK)
        stage = self.stages[script.follows]
        turn = Turn(stage.keys_for(position), script.choices, script.number)
        if not (screen := self._play(stage, turn)):
            return Reply()
        sight, early = (
            stage.dialogue.sight(each, position.cells, stage.signs, MARK[position.turn])
            for each in (screen, screen.before_hidden_randomness)
        )
        reply = Reply(
            seconds=screen.seconds,
            choices=screen.choices,
            has_hidden_randomness=screen.has_hidden_randomness
            and (not early or early.move is None),
            lost_process=screen.end in ("timeout", "memory"),
        )
        move, signs = sight or (None, stage.signs)
        mark, way = MARK[position.turn], stage.dialogue
        is_unsure = (
            not way.is_clicked and way.replies_shown(screen, position.cells, signs, mark) > 1
        )
        has_left = screen.end or not (screen.question == stage.question or asks_a_move(screen))
        if is_unsure and has_left and _presumed_move(position, screen) not in (None, move):
            move = None
        if move is None:
            if (move := _presumed_move(position, screen)) is None:
                return reply._replace(fault=self._why_no_move(stage, position, screen, bool(sight)))
            reply = reply._replace(is_presumed=True)
        after = position.play(move)
        is_called_off = bool(has_left) and _is_a_fair_draw(after, screen)
        if screen.end and not (is_called_off or _is_dead(after)) and after.outcome() is None:
            reply = reply._replace(fault=self._fault(screen, "after its move"))
        is_over = bool(screen.end) or reply.is_presumed or is_called_off
        self.stages[script.number] = Stage(
            stage.opening, stage, turn, position, after, signs, screen.question, is_over, is_unsure
        )
        return reply._replace(move=position.moves().index(move))

    def _play(self, stage: Stage, turn: Turn) -> Screen | None:
        """The screen after one more turn; None if the game did not go as before."""
        history = stage.history
        screens = self.program.play([*stage.turns, turn])
        for screen in screens:
            if screen.turn < len(history) and not _goes_as_before(history[screen.turn], screen):
                self.has_strayed = True
                return None
        return screens[-1]

    def _fault(self, screen: Screen, when: str) -> Fault | None:
        if not screen.obstacle:
            self._workspace.check(fault := fault_of(screen, when))
            return fault
        self.unread = f"Some lines were left, as {_NEEDS_MORE}: {screen.error}."
        return None

    def _why_no_move(
        self, stage: Stage, position: MNK, screen: Screen, shows: bool
    ) -> Fault | None:
        """`shows` is whether the screen shows the position. None is given if that is unclear."""
        if screen.end or screen.error:
            return self._fault(screen, "before it had moved")
        mark = MARK[position.turn]
        for cell, held in enumerate("" if shows else position.cells):
            spoiled = position.cells[:cell] + mark + position.cells[cell + 1 :]
            if held not in (mark, EMPTY) and stage.dialogue.sight(
                screen, spoiled, stage.signs, mark
            ):
                return Fault("illegal", f"it put its mark on {position.notation(cell)}, over yours")
        if shows and (screen.is_a_window or screen.question == stage.question):
            return Fault("illegal", "it made no move, or chose a cell that it had already")
        typed = quoted(" ".join(stage.keys_for(position)))
        said = f" It said: {quoted(_last_words(screen), 150)}" if screen.prompt else ""
        self.unread = self.unread or (
            f"After {typed} in {stage.position}, its board did not show that move and a reply, so "
            f"that line was left.{said}"
        )
        return None

    def accepts(self, stage: Stage, end: MNK) -> bool:
        """Whether the program lets us make the move that wins."""
        if not (screen := self._play(stage, Turn(stage.keys_for(end)))):
            return True  # It has shown that game once, all but this move.
        is_shown = stage.dialogue.sight(screen, end.cells, stage.signs, MARK[end.turn])
        if is_shown or screen.end or stage.is_unsure:
            return bool(is_shown) or not stage.is_unsure
        if not screen.is_a_window:
            return screen.question != stage.question
        shown = [*stage.dialogue.boards(screen)][-1:]
        return not (shown and stage.dialogue.shows(shown[0], stage.position.cells, stage.signs))

    def begin_again(self, opening: Opening, seed: int) -> Stage | None:
        """A new game after the same answers, for a program whose chance can't be steered."""
        assert opening.dialogue
        turn = opening.turn._replace(seed=seed)
        sight = opening.dialogue.sight(self.program.play([turn])[-1], NO_MARKS, {}, "X")
        if opening.side == Player.MAX and (not sight or sight.move is None):
            return None
        sight = sight if sight and opening.side == Player.MAX else opening.sight
        return self.first_stage(opening._replace(turn=turn, sight=sight))

    def trace_stage(self, stage: Stage) -> Suspicion | None:
        """Trace the calls that led to a stage's last move, if the program is Python's."""
        if not self.program.host.traceback:
            return None
        question = stage.asked.cells, _new_cell(stage.asked, stage.position)
        turns = [*stage.turns[:-1], stage.turn._replace(trace=question)]
        self.program.hangs = 0
        screens = self.program.play(turns, TRACING_PATIENCE)
        return Suspicion.read(screens[-1].suspicion) or TOO_SLOW


def _new_cell(before: MNK, after: MNK) -> int:
    return next(cell for cell in before.moves() if after.cells[cell] != EMPTY)


def _goes_as_before(stage: Stage, screen: Screen) -> bool:
    if stage.asked == stage.position:
        return not screen.end
    mark = MARK[stage.asked.turn]
    sight = stage.dialogue.sight(screen, stage.asked.cells, stage.signs, mark)
    return bool(sight and not screen.end and sight.move == _new_cell(stage.asked, stage.position))


def _is_dead(position: MNK) -> bool:
    """Whether every way to go on is a draw, so that a program may well stop here."""
    outcome = position.outcome()
    if outcome is not None:
        return outcome == 0
    return all(_is_dead(position.play(move)) for move in position.moves())


def _is_a_fair_draw(position: MNK, screen: Screen) -> bool:
    """Whether it calls a draw early, where best play gives one."""
    is_late = position.cells.count(EMPTY) <= 5
    is_called = re.search(r"(?i)\b(draw|tie)", _last_words(screen))
    return bool(is_late and is_called) and minimax(position) == 0


def _presumed_move(position: MNK, screen: Screen) -> int | None:
    """Many programs don't show the board again once their move has ended the game."""
    if screen.end not in ("", "exit") or screen.error:
        return None
    if wins := winning_moves(position):
        return int(wins[0])
    if not asks_a_move(screen) and _is_a_fair_draw(position, screen):
        return next(move for move in position.moves() if minimax(position.play(move)) == 0)
    return position.moves()[0] if _is_dead(position) else None


def _last_words(screen: Screen) -> str:
    return " ".join(screen.prompt.splitlines()[-2:])


def fault_of(screen: Screen, when: str) -> Fault:
    """The fault that a screen's `end` shows."""
    if screen.end == "exit":
        said = f", with the words {quoted(_last_words(screen), 150)}" if screen.prompt else ""
        return Fault("crash", f"it stopped {when}, though the game was not over{said}")
    if screen.end == "flood":
        line = screen.prompt.rpartition("\n")[0].rpartition("\n")[2] or screen.prompt[-40:]
        return Fault(
            "crash", f"it floods its output, with lines like {quoted(line)}", screen.traceback
        )
    kind: FaultKind = screen.end if screen.end in ("timeout", "memory") else "crash"
    return Fault(kind, screen.error, screen.traceback)


def _why_no_game(first: Screen, explorer: Explorer) -> NoBotError:
    if first.end == "exit":
        return NoGameError(Fault("unclear", NO_PROMPT, _excerpt(first)))
    if "HeadlessException" in first.error:
        return NoGameError(Fault("unclear", "it opens a Java window, which the audit can't click"))
    if first.obstacle:
        return NoGameError(Fault("unclear", f"{_NEEDS_MORE}: {first.error}", first.traceback))
    if lacking := re.match(
        r"ModuleNotFoundError: No module named (\S+)|.*find module (\S+)", first.error
    ):
        message = f"it needs {lacking[1] or lacking[2]}; install that, or put it beside the file"
        return NoBotError(Fault("unclear", message, first.traceback))
    if first.end:
        fault = fault_of(first, "")
        message = f"before it asks for anything, {fault.message}"
        if first.end == "crash":
            message = fault.message
        return NoBotError(
            Fault("timeout" if first.end == "timeout" else "load", message, fault.traceback)
        )
    for keys, screen in explorer.failures:
        # Our own wrong answer may cause most errors, but not these.
        if re.match(r"NameError|ModuleNotFound|Import|Reference|Recursion", screen.error) or (
            screen.end in ("timeout", "memory") and not is_about_the_input(screen)
        ):
            fault = fault_of(screen, "")
            message = f"no game could be played. After the keys {_typed(keys)}: {fault.message}"
            return NoBotError(Fault("unclear", message, fault.traceback))
    keys, screen = explorer.furthest or ((), first)
    after = f" after the answers {_typed(keys)}" if keys else ""
    how = "no click" if screen.is_a_window else f"no usual way of typing a move{after}"
    message = f"{how} put a mark on its board and got a reply"
    if crash := next((each for _, each in explorer.failures if not is_about_the_input(each)), None):
        return NoGameError(Fault("unclear", f"{message}. One gave {crash.error}", crash.traceback))
    return NoGameError(Fault("unclear", message, _excerpt(screen)))


def _typed(keys: Keys) -> str:
    return ", ".join(quoted(key) if key else "Enter" for key in keys)


def _excerpt(screen: Screen) -> str:
    return "\n".join(shortened(line, 100) for line in screen.prompt.splitlines()[-_LAST_LINES:])
