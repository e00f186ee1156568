"""What a function's source shows of its variables: which are set where, and what a loop carries."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
GATHERING = "append", "add", "extend"


def own_nodes(*nodes: ast.AST) -> Iterator[ast.AST]:
    """The nodes under these, less those of inner functions and the variables of comprehensions."""
    for node in nodes:
        yield node
        if isinstance(node, ast.comprehension):
            yield from own_nodes(node.iter, *node.ifs)
        elif not isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from own_nodes(*ast.iter_child_nodes(node))


def stored(*nodes: ast.AST) -> Counter[str]:
    """How often each variable is given a value."""
    names = (node for node in own_nodes(*nodes) if isinstance(node, ast.Name))
    return Counter(name.id for name in names if isinstance(name.ctx, ast.Store))


def read(node: ast.AST) -> list[str]:
    """The variables that a node reads from round it, once for each time."""
    if isinstance(node, ast.Name):
        return [node.id] * isinstance(node.ctx, ast.Load)
    names = [name for child in ast.iter_child_nodes(node) for name in read(child)]
    if isinstance(node, _COMPREHENSIONS):
        own = stored(*(each.target for each in node.generators))
        return [name for name in names if name not in own] + read(node.generators[0].iter)
    return names + (list(stored(node.target)) if isinstance(node, ast.AugAssign) else [])


def unsure(body: Sequence[ast.stmt], given: set[str], loops_forget: bool) -> set[str]:
    """The variables that may be read before they are set.

    With `loops_forget`, a variable that a `for` loop sets counts as unset at the start of each
    turn, and after the loop. So these are the variables that may carry something from one turn.
    """
    found: set[str] = set()
    everything = given | set(stored(*body))

    def walk(statements: Sequence[ast.stmt], known: set[str]) -> set[str]:
        for statement in statements:
            match statement:
                case ast.If(test, yes, no):
                    found.update(set(read(test)) - known)
                    known = walk(yes, known) & walk(no, known)
                case ast.While(test, turn, rest):
                    found.update(set(read(test)) - known)
                    known = known & walk(turn, known) & walk(rest, known)
                case ast.For(target, items, turn, rest):
                    found.update(set(read(items)) - known)
                    known = known - set(stored(statement) if loops_forget else ())
                    known = known & walk(turn, known | set(stored(target))) & walk(rest, known)
                case ast.Break():
                    return known
                case _:
                    found.update(set(read(statement)) - known)
                    if isinstance(statement, ast.Return | ast.Raise | ast.Continue):
                        return everything
                    if isinstance(statement, ast.Assign):
                        known = known | set(stored(*statement.targets))
                    elif isinstance(statement, ast.AnnAssign) and statement.value:
                        known = known | set(stored(statement.target))
        return known

    walk(body, given)
    return found


class Gathering(NamedTuple):
    """What a loop does whose turns are independent, so that their order can't matter."""

    totals: list[str]
    """The variables that it only adds to, as in `total += 1`."""
    containers: list[str]
    """The lists and sets that it only adds to."""


def gathering(loop: ast.For, carried: set[str]) -> Gathering | None:
    """None if the order of a loop's turns may matter. `runtime.enter_loop` guards its objects."""
    nodes, reads = list(own_nodes(*loop.body)), Counter(read(loop))
    updates = [node for node in nodes if isinstance(node, ast.AugAssign)]
    totals = []
    for name, count in stored(loop).items():
        own = [type(each.op) for each in updates if stored(each.target) == {name: 1}]
        kinds = {ast.Add if kind is ast.Sub else kind for kind in own}
        commutes = len(kinds) == 1 and kinds <= {ast.Add, ast.BitOr, ast.BitAnd, ast.BitXor}
        if commutes and len(own) == count == reads[name]:
            totals.append(name)
        elif name in carried:
            return None
    added: Counter[str] = Counter()
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(ast.Name(name), method)) if method in GATHERING:
                added[name] += name not in stored(loop)
    containers = [name for name, count in added.items() if count == reads[name]]

    # It may stop early only with an answer that is the same from any turn, and nothing half done.
    returns = [node for node in nodes if isinstance(node, ast.Return)]
    yields = any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
    varies = len({*map(ast.dump, returns)}) > 1 or any(
        set(read(each)) & set(stored(loop)) for each in returns
    )
    if _breaks(loop.body) or varies or (returns and (containers or yields)):
        return None
    return Gathering(totals, containers)


def _breaks(body: Sequence[ast.stmt]) -> bool:
    """Whether a loop with this body has a `break` of its own."""
    for statement in body:
        inner = statement.body if isinstance(statement, ast.If) else []
        if isinstance(statement, ast.Break) or _breaks(inner + getattr(statement, "orelse", [])):
            return True
    return False
