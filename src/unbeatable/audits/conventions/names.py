"""The names in a bot's code suggest which function moves, and what its parameters are for."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from unbeatable.audits.call_graph import called_under
from unbeatable.audits.conventions.convention import Language, Options
from unbeatable.audits.protocol import NAMED, Outline
from unbeatable.engine.words import listed, quoted

_BOT = {"me", "my", "bot", "comp", "computer", "cpu", "ai", "agent", "engine", "machine"}
_RIVAL = {"you", "human", "hu", "user", "opponent", "opp", "other", "enemy", "rival", "person"}
_MARK = {"player", "mark", "marker", "letter", "symbol", "char", "piece", "sign", "token", "choice"}
_MARK |= {"side", "turn", "current", "color", "colour", "who"}
_BOARD = {"board", "state", "grid", "position", "pos", "game", "cells", "b", "bo", "brd", "s"}

_MAXIMISING = {"is", "max"}, {"ismax"}, {"max", "player"}, {"max", "turn"}, {"is", "max", "player"}

SEARCHES = "minimax|minmax|negamax|alphabeta"
_WHO = "comp|computer|cpu|ai|bot|agent|engine|machine"
_USUAL_NAMES = (
    rf"(get|make|choose|find)?({_WHO})s?(move|turn|play)|(move|play)({_WHO})",
    r"(get|make|find|choose|pick|select)?(the)?(best|optimal|next)(move|action|spot)",
    r"(choose|pick|select|get|find|decide)(move|action)|bot|ai|agent|choose|decide",
    r"move",
    SEARCHES,
    r"play",
)
"""The function that moves often has one of these names, without case or underscores.

The likeliest come first.
"""

RULE_FUNCTIONS = "player", "actions", "result", "winner", "terminal", "utility"
CS50_FUNCTIONS = *RULE_FUNCTIONS, "minimax"

ADAPT = 'If it takes its own kind of object, give a call such as --call "move(Board(board))".'


class UnclearError(Exception):
    """This is raised with a question for the user, where a bot's convention can't be worked out."""

    def __init__(
        self,
        question: str,
        steps: Sequence[Options | str] = (),
        passed: str = "",
        traceback: str = "",
    ) -> None:
        """Each of the `steps` is the options, or the function, with which to audit the bot
        again.
        """
        self.question, self.steps, self.passed, self.traceback = question, steps, passed, traceback


def is_cs50(functions: Collection[str]) -> bool:
    """Say whether these are the course's functions, of which a learner may have renamed two."""
    return "minimax" in functions and sum(name in functions for name in CS50_FUNCTIONS) >= 5


def bare(name: str) -> str:
    """Return the name of a function or a method, without its class, its case or its underscores."""
    return name.rpartition(".")[2].lower().replace("_", "")


def likeliest_functions(names: Collection[str]) -> list[str]:
    """Return those of the names that most suggest a bot's move."""
    for pattern in _USUAL_NAMES:
        if found := [name for name in names if re.fullmatch(pattern, bare(name))]:
            return found
    return []


def chosen_function(outline: Outline, wanted: str | None) -> str:
    """Return the function that the user has named, or else the one that seems to move."""
    own = outline.own_functions
    has = f"it has {listed(own)}" if own else "it has no functions"
    if wanted and wanted not in outline.functions:
        raise UnclearError(f"there is no function {quoted(wanted)} in it; {has}")
    plain = [name for name in outline.functions if "." not in name and not name[0].isupper()]
    methods = [name for name in outline.functions if "." in name]
    found = likeliest_functions(own) or likeliest_functions(plain) or likeliest_functions(methods)
    # Of two functions that are as likely, the one that calls the other is the bot.
    called = {each for name in found for each in reached_from(outline.uses, name) if each != name}
    found = [name for name in found if name not in called] or found or own or methods
    if wanted or len(found) == 1:
        return wanted or found[0]
    if not found:
        raise UnclearError(
            "it starts no game, and has no function to call. For a program that answers positions, "
            "give --command."
        )
    question = "it starts no game, so say which function gives the move, with one of these:"
    raise UnclearError(question, found[::-1][:8])


def reached_from(uses: Mapping[str, Sequence[str]], name: str) -> set[str]:
    """Return the functions that a function may call, at any depth, given what each one `uses`."""
    return called_under(uses, name.rpartition(".")[2])


def rivals_of(outline: Outline, function: str) -> list[str]:
    """Return the functions with a bot's name that this one neither calls nor is called by."""
    related = {function, *reached_from(outline.uses, function)}
    others = (n for n in outline.own_functions if n not in related and likeliest_functions([n]))
    return [name for name in others if function not in reached_from(outline.uses, name)]


def call_of(name: str, outline: Outline, language: Language) -> str:
    """Return the call of a function, with an argument for each parameter that needs one."""
    call, unknown = _call(name, outline, language, takes_the_board=True)
    if name in outline.methods:
        kind, method = name.rpartition(".")[0], call[name.rindex(".") + 1 :]
        made, lacking = _call(kind, outline, language, takes_the_board=False)
        made = f"{language.new}{made}"
        fields = [each for each in outline.members if each.lower() in ("board", "grid", "cells")]
        if fields and not re.search(r"\bboard\b", method):  # The instance keeps the board.
            made = language.with_a_field.format(made, fields[0])
        call, unknown = f"{made}.{method}", [*lacking, *unknown]
    if unknown:
        raise UnclearError(
            f"what should {name} get as {unknown[0]}? Give the whole call, with each ... "
            "filled in. It may use board, and me and you for the marks:",
            [Options(call)],
        )
    return call


def _call(
    name: str, outline: Outline, language: Language, takes_the_board: bool
) -> tuple[str, list[str]]:
    """Return a call, and the parameters for which it has only `...`."""
    kinds = {each[0]: each[1] for each in outline.functions.get(name, ())}
    meanings = {parameter: _argument(parameter, outline, language) for parameter in kinds}
    first = next((each for each in kinds if meanings[each] is None), None)
    if (
        takes_the_board
        and first
        and kinds[first] != "optional"
        and "board" not in meanings.values()
    ):
        meanings[first] = "board"
    arguments, unknown, by_name = list[str](), [], False
    for parameter, meaning in meanings.items():
        if kinds[parameter] == "optional" and meaning not in ("board", "me", "you"):
            if language.new:  # JavaScript has no arguments by name.
                break
            by_name = True
            continue
        if meaning is None or (meaning == "board" and "board" in arguments):
            meaning = "..."
            unknown.append(parameter)
        by_name |= kinds[parameter] == "keyword"
        arguments.append(f"{parameter}={meaning}" if by_name else meaning)
    return f"{name}({', '.join(arguments)})", unknown


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def _argument(name: str, outline: Outline, language: Language) -> str | None:
    """Return the argument that a parameter's name calls for, if the name is a usual one."""
    words = _words(name)
    if words & _BOARD and not words & {"size", "over"}:
        return "board"
    if any(word.startswith("maxim") for word in words) or words in _MAXIMISING:
        return language.true
    if whose := whose_mark(name):
        return "you" if whose == "you" else "me"
    if words == {"depth"}:
        return {-1: "empties", 1: "0"}.get(outline.depth_step)
    return {"alpha": f"-{language.infinity}", "beta": language.infinity}.get(name)


def whose_mark(name: str) -> str | None:
    """Return `me` or `you`, or `player` for a mark's name that does not say whose the mark is."""
    words = _words(name)
    if words in ({"c", "choice"}, {"h", "choice"}):
        return "me" if "c" in words else "you"
    if not words or words - _BOT - _RIVAL - _MARK:
        return None
    return "you" if words & _RIVAL else "me" if words & _BOT else "player"


def named_marks(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the globals that hold the bot's mark, and those that hold its opponent's."""
    found: dict[str | None, dict[str, Any]] = {"me": {}, "you": {}, "player": {}, None: {}}
    for name, value in values.items():
        is_text = isinstance(value, str) and value.strip() and (NAMED not in value or "." in value)
        if is_text or (type(value) is int and value in (1, -1, 2)):
            whose = whose_mark(name) if not _words(name) & {"turn", "current"} else None
            found[whose][name] = value
    # A plain `player` is the human beside a `computer`, but the bot beside an `opponent`.
    mine, yours, plain = found["me"], found["you"], found["player"]
    if not mine and any(_words(name) & {"opponent", "opp"} for name in yours):
        mine = {name: mark for name, mark in plain.items() if mark not in yours.values()}
    if mine and not yours:
        yours = {name: mark for name, mark in plain.items() if mark not in mine.values()}
    return mine, yours


def global_board(values: Mapping[str, Any], call: str) -> str | None:
    """Return the name under which the bot may look for the board among its globals."""
    if "board" in values or re.search(r"\bboard\b", call):
        return "board"
    boards = [
        n for n, each in values.items() if _words(n) & _BOARD and isinstance(each, list | dict)
    ]
    return boards[0] if len(boards) == 1 else "board"
