"""A bot that is a Python function in this process."""

from collections.abc import Callable
from contextlib import nullcontext
from reprlib import Repr
from time import perf_counter
from typing import Any, NamedTuple, cast

from unbeatable.audits.bots.bot import Bot, Reply
from unbeatable.audits.conventions.convention import (
    Convention,
    OnCells,
    named_move,
    place_of,
    place_of_answer,
)
from unbeatable.audits.findings import Fault, FaultKind
from unbeatable.audits.hosts.python.randomness import Roll
from unbeatable.audits.protocol import Script
from unbeatable.engine.blame import message_of, traceback_of
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, winning_moves

_BRIEF = Repr()
_BRIEF.maxlist = _BRIEF.maxdict = _BRIEF.maxtuple = 10
_BRIEF.maxother = _BRIEF.maxstring = 60


class Leave(BaseException):
    """Takes a bot's code out of something that would never end. Its text says what that was."""


class Call(NamedTuple):
    """What came of calling a function once."""

    answer: Any
    error: BaseException | None
    board: Any
    """As it was left."""
    before: list[Any] | None = None
    """What its cells held at first."""


class FunctionBot(Bot):
    is_callers = False
    """Whether this is the caller's own process, which imported the bot before we were called."""

    def __init__(
        self,
        name: str,
        convention: Convention,
        namespace: dict[str, Any],
        global_board: str | None = None,
    ) -> None:
        """The call is made in `namespace`, where the board is also put under `global_board`."""
        super().__init__(name)
        self.convention = convention
        self._namespace = namespace
        self._global_board = global_board
        self._own_board = namespace.get(global_board or "")
        source = f"lambda board, me, you, empties, position: ({convention.call.strip()}\n)"
        self._function: Callable[..., Any] = eval(compile(source, "<string>", "eval"), namespace)

    def passed(self, position: Game[Any]) -> str:
        return self.convention.passed(position)

    def reply(self, position: Game[Any], script: Script | None = None) -> Reply:
        arguments = self.convention.arguments(position)
        with nullcontext() if script is None else Roll(script, self.is_callers) as roll:
            began = perf_counter()
            call = self.call(arguments)
            seconds = perf_counter() - began
        reply = self.understood(call, position)._replace(seconds=seconds)
        if roll:
            return reply._replace(choices=tuple(roll.choices), has_hidden_randomness=roll.hidden)
        return reply

    def call(self, arguments: dict[str, Any]) -> Call:
        board, position = arguments["board"], arguments["position"]
        before = self._cells(board, position)
        if self._global_board:
            board = self._namespace[self._global_board] = _refilled(self._own_board, board)
        answer = failure = None
        try:
            answer = self._function(**arguments | {"board": board})
        except BaseException as error:
            if self.is_callers and isinstance(error, KeyboardInterrupt):
                raise
            failure = error
        if self._global_board and answer is None and self._cells(board, position) == before:
            board = self._namespace.get(self._global_board)  # It may have made a new one.
        return Call(answer, failure, board, before)

    def _cells(self, board: Any, position: Game[Any]) -> list[Any] | None:
        if not self.convention.gives_cells(position):
            return None
        return self.convention.cells_of(board, position._grid)

    def understood(self, call: Call, position: Game[Any]) -> Reply:
        error = call.error
        if error and not isinstance(error, SystemExit | Leave):
            kind: FaultKind = "memory" if isinstance(error, MemoryError) else "crash"
            message = message_of(error)
            if self.convention.shape == "position" and f"'{type(position).__name__}'" in message:
                message += " (it was given a position; for a list, name its board and marks)"
            return Reply(fault=Fault(kind, message, traceback_of(error)))
        try:
            return self._move_in(call, position)
        except Exception as refusal:
            if isinstance(refusal, _BadBoardError):
                return Reply(fault=Fault("illegal", str(refusal)))
            if error:
                return _after_leaving(error, position)
            if call.answer is None:
                return Reply(fault=Fault("illegal", "it returned None, not a move"))
            reason = refusal if isinstance(refusal, InputError) else "that is not a move"
            message = f"it returned {_BRIEF.repr(call.answer)}, but {reason}"
            return Reply(fault=Fault("illegal", message))

    def _move_in(self, call: Call, position: Game[Any]) -> Reply:
        if not self.convention.gives_cells(position):
            return Reply(place_of_answer(call.answer, position))
        try:
            move = named_move(call.answer, position, self.convention.numbering)
        except InputError:
            for board in call.answer, call.board:
                if (written := self._place_written(board, call.before, position)) is not None:
                    return Reply(written)
            raise
        left = _BRIEF.repr(call.board) if self._cells(call.board, position) != call.before else ""
        return Reply(place_of(move, position), left_behind=left)

    def _place_written(self, board: Any, before: list[Any] | None, position: OnCells) -> int | None:
        """Of the move that was made on the board; None if this is no board, or is unchanged."""
        if not before or not (after := self._cells(board, position)) or after == before:
            return None
        me, _ = self.convention.marks.mine_and_yours(position.turn)
        cell, *others = (cell for cell, now in enumerate(after) if now != before[cell])
        if not others and after[cell] == me:
            for place, child in enumerate(map(position.play, position.moves())):
                if child.cells[cell] != position.cells[cell]:
                    return place
        raise _BadBoardError(f"it should add one {me!r}, but left {_BRIEF.repr(board)}")


class _BadBoardError(InputError):
    pass


def _refilled(old: object, new: object) -> object:
    """The same list or dict where that can be, since other names may refer to it."""
    if isinstance(old, list) and type(old) is type(new) and isinstance(new, list):
        old[:] = new
    elif isinstance(old, dict) and type(old) is type(new) and isinstance(new, dict):
        old.clear()
        old.update(new)
    elif getattr(old, "ndim", 0) and isinstance(new, list):  # A NumPy array.
        try:
            cast(Any, old)[...] = new
        except (TypeError, ValueError):
            return new
    else:
        return new
    return old


def _after_leaving(error: BaseException, position: Game[Any]) -> Reply:
    """A bot that stops the program when it sees a win at once is taken to play that win."""
    code = getattr(error, "code", None)
    if not code and (wins := winning_moves(position)):
        return Reply(list(position.moves()).index(wins[0]), is_presumed=True)
    what = error if isinstance(error, Leave) else f"calls exit({_BRIEF.repr(code) if code else ''})"
    return Reply(fault=Fault("crash", f"it {what} before it has moved", traceback_of(error)))
