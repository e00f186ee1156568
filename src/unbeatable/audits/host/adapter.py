"""Drafts the adapter for a bot that is built on its own classes."""

import ast
import re
from keyword import iskeyword

from unbeatable.audits.bots.source import Source, adapter_for, likeliest_functions

_CLEVER = re.compile(r"(?i)smart|genius|minimax|negamax|perfect|unbeatable|hard|(?-i:AI|Ai)")
_BOARD = re.compile(r"(?i)board|cells|grid|squares")
_NOT_CLEVER = re.compile(r"(?i)human|user|random|easy")

_DRAFT = """\
# {file}
{imports}


def move(board{me}):  # The audit finds out which shape and marks the board needs.
    game = {game}()
    game.{field} = board
    return {player}.{method}({given})"""


def draft_adapter(module: str, source: Source) -> str:
    classes = [node for node in source.nodes if isinstance(node, ast.ClassDef)]
    boards = [
        (each.name, field) for each in classes for field in _fields(each) if _BOARD.search(field)
    ]
    game, field = next(iter(boards), ("Game", "board"))
    movers = [
        (each, _methods(each)[name])
        for each in classes
        for name in likeliest_functions(_methods(each))[:1]
    ]
    player, method, given = "Player(me)", "get_move", "game"
    if movers:
        kind, found = max(movers[::-1], key=lambda mover: _promise(mover[0].name, game))
        player, method = f"{kind.name}(me)", found.name
        if kind.name == game:
            player, given = "game", "me" if len(found.args.args) > 1 else ""
    names = list(dict.fromkeys([game, game if player == "game" else player[:-4]]))
    return _DRAFT.format(
        file=adapter_for(module),
        imports=_imports(module, names),
        me=", me" if player != "game" or given else "",
        game=game,
        field=field,
        player=player,
        method=method,
        given=given,
    )


def _imports(module: str, names: list[str]) -> str:
    if module.isidentifier() and not iskeyword(module):
        return f"from {module} import {', '.join(names)}"
    lines = (f"{name} = import_module({module!r}).{name}" for name in names)
    return "\n".join(["from importlib import import_module\n", *lines])


def has_member(source: Source, name: str) -> bool:
    """Whether one of its classes has a method or a field of this name."""
    classes = (node for node in source.nodes if isinstance(node, ast.ClassDef))
    return any(name in (*_methods(each), *_fields(each)) for each in classes)


def _promise(name: str, game: str) -> tuple[bool, bool, bool]:
    return not _NOT_CLEVER.search(name), bool(_CLEVER.search(name)), name != game


def _methods(kind: ast.ClassDef) -> dict[str, ast.FunctionDef]:
    return {node.name: node for node in kind.body if isinstance(node, ast.FunctionDef)}


def _fields(kind: ast.ClassDef) -> list[str]:
    return [
        node.attr
        for node in ast.walk(kind)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if getattr(node.value, "id", "") == "self"
    ]
