"""This module settles the whole call of a bot in a file: its function, and then its convention."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from unbeatable.audits.conventions import names
from unbeatable.audits.conventions.convention import PYTHON, Convention, Language, Marks, Options
from unbeatable.audits.conventions.guess import Guess, Guesser
from unbeatable.audits.conventions.moves import OnCells
from unbeatable.audits.conventions.names import UnclearError
from unbeatable.audits.conventions.table import IN_COLUMNS, Candidate, row_for
from unbeatable.audits.conventions.trials import Trials
from unbeatable.audits.protocol import Call, Outline, Return
from unbeatable.engine.game import Game
from unbeatable.games.mnk import TicTacToe


def cs50_convention(values: Mapping[str, Any]) -> Convention:
    """Return the convention of the CS50 AI course, with a module's own marks."""
    marks = Marks(values.get("X", "X"), values.get("O", "O"), values.get("EMPTY"), by_side=True)
    return Convention("minimax(board)", "grid", marks)


def is_a_cs50_module(
    outline: Outline, function: str | None, given: Options, start: Game[Any]
) -> bool:
    """Say whether a file is the course's module, and is to be called as the course calls it."""
    needed = [kind for _, kind in outline.functions.get("minimax", ()) if kind != "optional"]
    is_unasked = (function or "minimax", given) == ("minimax", Options())
    is_the_course = type(start) is TicTacToe and names.is_cs50(outline.own_functions)
    return is_the_course and is_unasked and len(needed) == 1


def chosen_call(
    outline: Outline, function: str | None, start: Game[Any], language: Language
) -> tuple[str, str, bool]:
    """Return the function, the call to make, and whether the file's own game makes that call too.

    A Connect Four search needs a depth, which only the game that calls it can give.
    """
    if isinstance(start, OnCells) and row_for(start) is IN_COLUMNS:
        calls = [c for c in outline.search_calls if not function or c.startswith(f"{function}(")]
        if len(calls) == 1 and "..." not in calls[0]:
            return calls[0].partition("(")[0], calls[0], True
        if calls and len(outline.functions.get(function or "", ())) != 1:
            question = "say how its game calls the search, with any ... filled in:"
            raise UnclearError(question, [Options(call) for call in calls[:4]])
    function = names.chosen_function(outline, function)
    return function, names.call_of(function, outline, language), False


def rival_functions(outline: Outline, function: str, start: Game[Any]) -> list[str]:
    """Return the file's other functions that may be the one that moves.

    A Connect Four search that takes a depth can't be that function, unless something calls it.
    """
    rivals = names.rivals_of(outline, function)
    if not (isinstance(start, OnCells) and row_for(start) is IN_COLUMNS):
        return rivals
    called = {name for user, used in outline.uses.items() for name in used if name != user}
    return [
        name
        for name in rivals
        if name.rpartition(".")[2] in called
        or ["depth", "required"] not in outline.functions.get(name, ())
    ]


def settle(
    call: str,
    given: Options,
    outline: Outline,
    start: Game[Any],
    language: Language,
    make_call: Callable[[Call], Return],
    patience: float,
) -> Guess:
    """Return the convention for a call. What the user has not given is found by trial calls."""
    own_position = Convention(call)
    if given.board == "position" or not isinstance(start, OnCells):
        if language is not PYTHON:
            raise UnclearError(
                f"a {language.name} function can only be given a board of cells; for any other "
                'position, make the bot answer positions, and give --command "..."'
            )
        return Guess(own_position)
    if given.board and given.marks and given.numbering:
        marks, board = (
            Marks.read(given.marks, outline.values),
            names.global_board(outline.values, call),
        )
        return Guess(Convention(call, given.board, marks, given.numbering, board))
    trials = Trials(make_call, start, language)
    if language is PYTHON and given == Options(given.call) and re.search("board|position", call):
        function = "" if given.call else call.partition("(")[0]
        if function in outline.takes_a_position or trials.is_legal(Candidate(own_position, (0, 1))):
            return Guess(own_position)
    return Guesser(call, given, outline, trials).guess(patience)
