"""This module turns what came of a call into the bot's reply: a move, or a fault."""

from typing import Any

from unbeatable.audits.bot import Reply
from unbeatable.audits.conventions.convention import PYTHON, Convention
from unbeatable.audits.conventions.moves import OnCells, index_of, named_move
from unbeatable.audits.conventions.table import has_columns
from unbeatable.audits.findings import Fault
from unbeatable.audits.protocol import Return
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, winning_moves
from unbeatable.engine.words import shortened

_READINGS_TO_TIME_A_MOVE = 4
"""A bot that only times its move reads the clock at most this often."""


class _SpoiledBoardError(InputError):
    """This is raised where a bot has changed its board, but not by making one move."""


def reply_in(returned: Return, convention: Convention, position: Game[Any]) -> Reply:
    """Return the reply that a call made under a convention amounts to."""
    return _move_or_fault(returned, convention, position)._replace(
        seconds=returned.seconds,
        choices=returned.choices,
        has_hidden_randomness=returned.has_hidden_randomness,
        watches_the_clock=returned.clock_readings > _READINGS_TO_TIME_A_MOVE,
    )


def _move_or_fault(returned: Return, convention: Convention, position: Game[Any]) -> Reply:
    end, error, traceback = returned.end, returned.error, returned.traceback
    if returned.obstacle:
        return Reply(fault=Fault("unclear", returned.obstacle, f"{traceback}\n{error}".strip()))
    if end in ("crash", "memory", "timeout"):
        if convention.shape == "position" and f"'{type(position).__name__}'" in error:
            error += " (it was given a position; for a list, name its board and marks)"
        return Reply(fault=Fault(end, error, traceback), has_lost_its_process=end == "timeout")
    try:
        return _move_in(returned, convention, position)
    except _SpoiledBoardError as spoiled:
        return Reply(fault=Fault("illegal", str(spoiled)))
    except InputError as refusal:
        reason = str(refusal)
    if not end:
        verdict = "which is not a move" if returned.answer is None else f"but {reason}"
        return Reply(fault=Fault("illegal", f"it returned {returned.shown}, {verdict}"))
    # A bot that stops the program when it sees a win at once is taken to play that win.
    # Every probe of Connect Four has such a win, so there a prompt must not pass for a move.
    is_at_a_prompt = end == "left" and not has_columns(position)
    if (is_at_a_prompt or error == "calls exit()") and (wins := winning_moves(position)):
        return Reply(list(position.moves()).index(wins[0]), is_presumed=True)
    return Reply(fault=Fault("crash", f"it {error} before it has moved", traceback))


def _move_in(returned: Return, convention: Convention, position: Game[Any]) -> Reply:
    """Read the move in the answer or in the changed board, or raise `InputError`."""
    if not convention.gives_cells(position):
        if returned.move is None:
            raise InputError(returned.refusal)
        return Reply(range(len(list(position.moves())))[returned.move])
    before = convention.cells_of(convention.request(position).arguments["board"], position)
    try:
        move = named_move(returned.answer, position, convention.numbering)
    except InputError:
        for board in returned.answer, returned.board:
            if before and (after := convention.cells_of(board, position)) and after != before:
                return Reply(_move_made(before, after, convention, position, board))
        raise
    is_changed = convention.cells_of(returned.board, position) != before
    left_behind = shortened(PYTHON.written(returned.board)) if is_changed else ""
    return Reply(index_of(move, position), left_behind=left_behind)


def _move_made(
    before: list[Any], after: list[Any], convention: Convention, position: OnCells, board: object
) -> int:
    """Return the index of the move that turns one list of cells into the other."""
    me, _ = convention.marks.mine_and_yours(position.turn)
    cell, *others = (cell for cell, now in enumerate(after) if now != before[cell])
    if not others and after[cell] == me:
        for index, child in enumerate(map(position.play, position.moves())):
            if child.cells[cell] != position.cells[cell]:
                return index
    left = shortened(PYTHON.written(board))
    raise _SpoiledBoardError(f"it should add one {PYTHON.written(me)}, but left {left}")
