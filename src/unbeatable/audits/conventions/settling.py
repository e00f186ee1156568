"""This module settles the whole call of a bot in a file: its function, and then its convention."""

import re
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any

from unbeatable.audits import limits
from unbeatable.audits.conventions import names
from unbeatable.audits.conventions.convention import PYTHON, Convention, Language, Marks, Options
from unbeatable.audits.conventions.guess import PASSES, Guess, Guesser
from unbeatable.audits.conventions.moves import OnCells
from unbeatable.audits.conventions.names import UnclearError
from unbeatable.audits.conventions.table import Candidate, has_columns
from unbeatable.audits.conventions.trials import Trials
from unbeatable.audits.protocol import ANY_DEPTH, Call, Outline, Return
from unbeatable.engine.game import Game
from unbeatable.games.mnk import TicTacToe

_METHOD_CALL = re.compile(r"(\w+\(.*?\))\.(\w+)\(.*")
_BOARD = re.compile(r"(?<![.\w])board\b(?!=)")

_TRIAL_DEPTH = "2"
"""This stands for each unknown argument while the ways to make a call are compared."""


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
    outline: Outline,
    function: str | None,
    start: Game[Any],
    language: Language,
    merit: Callable[[str], int],
) -> tuple[str, str, bool]:
    """Return the function, the call to make, and whether the file's own game makes that call too.

    A Connect Four search needs a depth, which only the game that calls it can give. Where there are
    several ways to make the call, the first with the highest `merit` is taken.
    """
    if not has_columns(start):
        function = names.chosen_function(outline, function)
        return function, names.call_of(function, outline, language), False
    chains = outline.search_calls
    if function:
        named = (call for chain in chains for call in chain if _function_in(call) == function)
        chains = [[call] for call in dict.fromkeys(named)]
    is_its_games = bool(chains) and (
        not function or (len(chains) == 1 and "..." not in chains[0][0])
    )
    if not is_its_games and (not chains or len(outline.functions.get(function or "", ())) == 1):
        function = names.chosen_function(outline, function)
        chains = [[names.call_of(function, outline, language)]]
    found = dict(_best_way(chain, outline, merit) for chain in chains[:4])
    calls = [call for call in found if found[call] >= min(2, max(found.values()))]
    if len(calls) > 1 or "..." in calls[0]:
        question = "say how its game calls the search, with any ... filled in:"
        raise UnclearError(question, [Options(call.replace(ANY_DEPTH, "...")) for call in calls])
    return _function_in(calls[0]), calls[0], is_its_games


def _function_in(call: str) -> str:
    """Return the name of the function that a call is of. A method has its class's name first."""
    found = _METHOD_CALL.fullmatch(call)
    owner = found and re.findall(r"\w+(?=\()", found[1].removeprefix("with_board("))[0]
    return f"{owner}.{found[2]}" if found else call.partition("(")[0]


def _best_way(chain: list[str], outline: Outline, merit: Callable[[str], int]) -> tuple[str, int]:
    """Return the best of some calls, with its merit. A call may also get its board in an object."""
    ways = []
    for call in chain:
        found = _METHOD_CALL.fullmatch(call)
        has_a_global = not found and names.global_board(outline.values, call) in outline.values
        if _BOARD.search(call) or has_a_global:
            ways.append(call)
        if found and "with_board" not in call and outline.board_classes:
            ways.append(f"with_board({found[1]}, board){call[found.end(1) :]}")
        for name in outline.board_classes if "with_board" not in call else ():
            ways.append(_BOARD.sub(f"with_board({name}(), board)", call))
    best, highest = chain[0], 0
    for way in dict.fromkeys(ways):
        if (found_merit := merit(re.sub(rf"\.\.\.|{ANY_DEPTH}", _TRIAL_DEPTH, way))) > highest:
            best, highest = way, found_merit
        if highest == PASSES:
            break
    return best, highest


def rival_functions(outline: Outline, function: str, start: Game[Any]) -> list[str]:
    """Return the file's other functions that may be the one that moves.

    A Connect Four search that takes a depth can't be that function, unless something calls it.
    """
    rivals = names.rivals_of(outline, function)
    if not has_columns(start):
        return rivals
    called = {name for user, used in outline.uses.items() for name in used if name != user}
    return [
        name
        for name in rivals
        if name.rpartition(".")[2] in called
        or ["depth", "required"] not in outline.functions.get(name, ())
    ]


def merits(
    given: Options,
    outline: Outline,
    start: Game[Any],
    language: Language,
    make_call: Callable[[Call], Return],
) -> Callable[[str], int]:
    """Return a function that says how well the bot answers the probes under a call.

    All the calls together have the time for one search for a convention.
    """
    end = perf_counter() + limits.PROBING_SECONDS

    def merit(call: str) -> int:
        assert isinstance(start, OnCells)
        if perf_counter() > end:
            return 0
        return Guesser(call, given, outline, Trials(make_call, start, language)).merit()

    return merit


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
