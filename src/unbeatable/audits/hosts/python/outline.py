"""This module writes the `Outline` of a Python file that has been loaded."""

import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from unbeatable.audits.hosts.python.call_sites import calls_of_the_search, classes_for_a_board
from unbeatable.audits.hosts.python.randomness import shows_randomness
from unbeatable.audits.hosts.python.source import Source
from unbeatable.audits.protocol import Outline

_MOST_CONSTANTS = 300


def outline_of(
    names: dict[str, Any], values: dict[str, Any], source: Source, wanted: str | None
) -> Outline:
    """Return the outline of a module's globals. `wanted` is the function that the user named."""
    functions: dict[str, Any] = {
        name: value for name, value in names.items() if inspect.isroutine(value)
    }
    own = [name for name in source.functions if callable(names.get(name))]
    functions |= {name: names[name] for name in own}
    methods = []
    for name, kind in names.items():
        if isinstance(kind, type) and name in source.defined():
            functions[name] = kind
            for member, value in vars(kind).items():
                if inspect.isroutine(value) and not member.startswith("_"):
                    functions[f"{name}.{member}"] = getattr(kind, member)
                    methods += [f"{name}.{member}"] if inspect.isfunction(value) else []
    with suppress(AttributeError):
        if wanted and callable(found := attrgetter(wanted)(SimpleNamespace(**names))):
            functions[wanted] = found
    short = (c for c in source.constants() if _is_short(c))
    blanks = (c for c in (*source.fillers(), *source.compared()) if c is None or _is_short(c, 1))
    return Outline(
        functions={
            n: _parameters(f)[n in methods :] for n, f in functions.items() if n[:2] != "__"
        },
        methods=methods,
        own_functions=own,
        values=values,
        uses=source.uses() if source.has_code() else {},
        constants=[*dict.fromkeys(short)][:_MOST_CONSTANTS],
        blanks=[*dict.fromkeys(blanks)],
        numbers_its_cells=source.numbers_its_cells(),
        prints_7_first=source.prints_7_first(),
        depth_step=sum(source.steps("depth")),
        uses_arrays="numpy" in source.imports(),
        takes_a_position=[name for name in ("", *functions) if source.reads_a_position(name)],
        search_calls=calls_of_the_search(source),
        board_classes=classes_for_a_board(source),
        members=sorted(source.members()),
        unset_names=sorted(source.assigned()),
        has_sets_of_text=source.has_sets_of_text(),
        shows_randomness=shows_randomness(names) and shows_randomness(sys.modules),
    )


def _is_short(constant: object, letters: int = 3) -> bool:
    is_a_text = isinstance(constant, str) and len(constant) <= letters
    return is_a_text or (type(constant) is int and abs(constant) < 10)


def _parameters(function: Any) -> list[list[str]]:
    try:
        parameters: Mapping[str, inspect.Parameter] = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return [["board", "required"]]
    named = [p for p in parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if parameters and not named:
        return [["board", "required"]]
    kinds = (
        "optional"
        if p.default is not p.empty
        else "keyword"
        if p.kind is p.KEYWORD_ONLY
        else "required"
        for p in named
    )
    return [[each.name, kind] for each, kind in zip(named, kinds, strict=True)]
