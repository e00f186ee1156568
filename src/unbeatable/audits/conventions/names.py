"""What the names in a bot's module tell of how to call it."""

import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from operator import attrgetter
from types import ModuleType
from typing import Any

from unbeatable.audits.findings import Fault
from unbeatable.audits.hosts.python.source import Source, likeliest_functions
from unbeatable.engine.words import listed, quoted

_BOT = {"me", "my", "bot", "comp", "computer", "cpu", "ai", "agent", "engine", "machine"}
_RIVAL = {"you", "human", "hu", "user", "opponent", "opp", "other", "enemy", "rival", "person"}
_MARK = {"player", "mark", "marker", "letter", "symbol", "char", "piece", "sign", "token", "choice"}
_MARK |= {"side", "turn", "current", "color", "colour", "who"}
_BOARD = {"board", "state", "grid", "position", "pos", "game", "cells", "b", "bo", "brd", "s"}

ADAPT = (
    'For a bot that takes its own kind of object, give a call such as --call "move(Board(board))".'
)


class UnclearError(Exception):
    """How to call a bot can't be worked out."""

    def __init__(self, question: str, passed: str = "") -> None:
        self.fault = Fault("unclear", question, passed=passed)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def _whose_mark(name: str) -> str | None:
    """`me` or `you`; `player` for a name that is a mark's but doesn't say whose."""
    words = _words(name)
    if words in ({"c", "choice"}, {"h", "choice"}):
        return "me" if "c" in words else "you"
    if not words or words - _BOT - _RIVAL - _MARK:
        return None
    return "you" if words & _RIVAL else "me" if words & _BOT else "player"


def own_functions(names: Mapping[str, Any], source: Source) -> list[str]:
    return [name for name in source.functions if callable(names.get(name))]


def chosen_function(module: ModuleType, source: Source, wanted: str | None, file: str) -> str:
    own = own_functions(vars(module), source)
    has = f"it has {listed(own)}" if own else "it has no functions"
    if wanted:
        with suppress(AttributeError):
            if callable(attrgetter(wanted)(module)):
                return wanted
        raise UnclearError(f"there is no function {quoted(wanted)} in {file}; {has}")
    assigned = [name for name, value in vars(module).items() if inspect.isroutine(value)]
    found = likeliest_functions([*dict.fromkeys(own + assigned)]) or own
    if len(found) == 1:
        return found[0]
    if not found:
        raise UnclearError(
            "it has no function to call. For a method that takes a plain board, give a call such "
            'as --call "Player().move(board)". For a program that reads positions, give --command.'
        )
    raise UnclearError(f"say which function gives the move, as in {file}:{found[-1]}; {has}")


def call_of(name: str, function: Any, source: Source) -> str:
    """The call with an argument for each parameter that needs one."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return f"{name}(board)"
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    meanings = {p.name: _argument(p.name, source) for p in named}
    unknown = [p for p in named if meanings[p.name] is None]
    if unknown and "board" not in meanings.values() and unknown[0].default is unknown[0].empty:
        meanings[unknown[0].name] = "board"
    arguments, by_name = [], False
    for parameter in named:
        meaning = meanings[parameter.name]
        by_name |= parameter.kind is parameter.KEYWORD_ONLY
        if parameter.default is not parameter.empty and meaning not in ("board", "me", "you"):
            by_name = True
        elif meaning is None or (meaning == "board" and "board" in arguments):
            example = ", ".join(meanings[p.name] or "..." for p in named)
            raise UnclearError(
                f"what should {name} get as {parameter.name}? Give the whole call, as in "
                f'--call "{name}({example})". It may use board, and me and you for the marks.'
            )
        else:
            arguments.append(f"{parameter.name}={meaning}" if by_name else meaning)
    return f"{name}({', '.join(arguments if named or not parameters else ['board'])})"


def _argument(name: str, source: Source) -> str | None:
    words = _words(name)
    if words & _BOARD and not words & {"size", "over"}:
        return "board"
    if any(word.startswith("maxim") for word in words) or words in ({"is", "max"}, {"ismax"}):
        return "True"
    if whose := _whose_mark(name):
        return "you" if whose == "you" else "me"
    if words == {"depth"}:
        return {-1: "empties", 1: "0"}.get(sum(source.steps(name)))
    return {"alpha": "-float('inf')", "beta": "float('inf')"}.get(name)


def named_marks(names: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The globals that hold the bot's mark, and those that hold its opponent's."""
    found: dict[str | None, dict[str, Any]] = {"me": {}, "you": {}, "player": {}, None: {}}
    for name, value in names.items():
        is_text = isinstance(value, str) and len(value) == 1 and not value.isspace()
        if is_text or (type(value) is int and value in (1, -1, 2)):
            whose = _whose_mark(name) if not _words(name) & {"turn", "current"} else None
            found[whose][name] = value
    # A plain `player` is the human beside a `computer`, but the bot beside an `opponent`.
    mine, yours, plain = found["me"], found["you"], found["player"]
    if not mine and any(_words(name) & {"opponent", "opp"} for name in yours):
        mine = {name: mark for name, mark in plain.items() if mark not in yours.values()}
    if mine and not yours:
        yours = {name: mark for name, mark in plain.items() if mark not in mine.values()}
    return mine, yours


def _is_board(value: object) -> bool:
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return bool(value) and all(isinstance(item, str | int | list | None) for item in items)
    return isinstance(getattr(value, "ndim", None), int)


def global_board(names: Mapping[str, Any], call: str) -> str | None:
    """The name under which the bot may look for the board among its globals."""
    if "board" in names:
        is_code = callable(names["board"]) or isinstance(names["board"], ModuleType)
        return None if is_code else "board"
    boards = [name for name, value in names.items() if _words(name) & _BOARD and _is_board(value)]
    return boards[0] if len(boards) == 1 and not re.search(r"\bboard\b", call) else "board"
