"""What a program may rely on. A change to a line of public.txt needs a step in the changelog."""

import inspect
import re
from enum import Enum

import click

import unbeatable
from tests.support import PROJECT
from unbeatable.audits import findings
from unbeatable.cli.main import program
from unbeatable.engine.result import Value
from unbeatable.trees.as_json import NodeRecord
from unbeatable.web.api.query import ROUTES

PARTS = [Value, NodeRecord, findings.Side, findings.Mistake, findings.Fault]
PARTS += [findings.Cause, findings.RuleError]
"""Users meet these inside results."""

ONLY_RETURNED = [
    *PARTS,
    unbeatable.Audit,
    unbeatable.Decision,
    unbeatable.MoveResult,
    unbeatable.Result,
    unbeatable.Tree,
]


def signature(function):
    found = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in found.parameters.values()]
    return str(found.replace(parameters=parameters, return_annotation=found.empty))


def members(kind):
    """Its own and those of our private classes above it, but not those of a public one."""
    if issubclass(kind, Enum):
        return [*kind.__members__, *(n for n, v in vars(kind).items() if isinstance(v, property))]
    if issubclass(kind, Exception):
        return []
    names = {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
    parents = [each for each in kind.__mro__[1:] if each.__name__ in unbeatable.__all__]
    return sorted(n for n in names if n[0] != "_" and not any(hasattr(p, n) for p in parents))


def python_api():
    for thing in [getattr(unbeatable, name) for name in unbeatable.__all__] + PARTS:
        is_class = isinstance(thing, type)
        is_called = not is_class or not issubclass(thing, Enum | Exception)
        yield thing.__name__ + (
            signature(thing) if is_called and thing not in ONLY_RETURNED else ""
        )
        for name in members(thing) if is_class else ():
            member = getattr(thing, name, None)
            arguments = signature(member) if inspect.isfunction(member) else ""
            yield f"{thing.__name__}.{name}{arguments}"


def commands():
    context = click.Context(program)
    for name in program.list_commands(context):
        for each in program.get_command(context, name).params:
            if not getattr(each, "hidden", False):
                is_option = isinstance(each, click.Option)
                yield f"unbeatable {name} {' '.join(each.opts) if is_option else 'ARGUMENT'}"


def surface():
    routes = (f"/api/{route} {field}" for route, names in ROUTES.items() for field in names)
    return [*python_api(), *commands(), *routes]


def test_the_public_surface_is_pinned():
    assert surface() == (PROJECT / "tests/public.txt").read_text().splitlines()


def test_the_manual_teaches_all_of_it():
    pages = "".join(page.read_text("utf-8") for page in (PROJECT / "docs").glob("*.md"))
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", pages, re.DOTALL))
    words = set(re.findall(r"-{0,2}\w[\w-]*", code))
    names = {re.search(r"([\w-]+)(\(.*)?$", line)[1] for line in surface()}
    names -= {"ARGUMENT", *(part.__name__ for part in PARTS)}
    assert names - words == set()
