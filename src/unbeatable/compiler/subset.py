"""The part of Python that is compiled. Whatever is not on these lists stays in Python.

An entry belongs here only if compiled code gives just what Python gives for it, or else raises
`NotCompiledError`. The tests generate programs from every entry, and run each both ways.
`classes.py` has the list for a user's own classes.
"""

import ast
import collections
import dataclasses
import itertools
import math
from typing import Any, NamedTuple

from unbeatable.compiler import prelude
from unbeatable.compiler.layout import (
    DEQUE,
    DICT,
    FROZENSET,
    LIST,
    NUMBER,
    RANGE,
    SET,
    TEXT,
    TUPLE,
)
from unbeatable.compiler.prelude import Primitive
from unbeatable.engine.game import Player

SYNTAX = {
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Delete, ast.Expr, ast.Pass, ast.FunctionDef),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue, ast.Return, ast.Raise, ast.Assert),
    *(ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.NamedExpr, ast.IfExp),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Tuple, ast.List, ast.Set, ast.Dict),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod),
    *(ast.Pow, ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor),
}
"""The statements, expressions and operators. A generator or a lambda may stand only in some places.
"""

INLINE = {
    *(tuple, list, set, frozenset, bool, any, all, sum, min, max, sorted, next, isinstance),
    *(range, enumerate, zip, map, filter, dataclasses.replace, Player),
}
"""The functions whose code is written out at each call, by `builtins.py` and `loops.py`."""

FUNCTIONS: dict[tuple[Any, int], Any] = {
    (len, 1): Primitive("size"),
    (ord, 1): Primitive("code_of"),
    (chr, 1): Primitive("character"),
    (abs, 1): prelude.absolute,
    (int, 1): prelude.plain_number,
    (pow, 2): prelude.power,
    (divmod, 2): prelude.quotient_and_rest,
    (math.gcd, 2): prelude.gcd,
    **{(dict, count): prelude.dict_of for count in (0, 1)},
    **{(collections.deque, count): prelude.queue_of for count in (0, 1)},
}
"""The stand-in for each other function, by the function and the number of its arguments."""

ITERATORS: dict[Any, Any] = {
    reversed: prelude.backwards,
    zip: prelude.transposed,
    itertools.product: prelude.product,
    itertools.combinations: prelude.combinations,
    itertools.permutations: prelude.permutations,
    itertools.chain: prelude.chained,
    itertools.chain.from_iterable: prelude.flattened,
    itertools.pairwise: prelude.pairwise,
}
"""The functions that give an iterator. Each stand-in gives a list of its items."""

VIEWS = "items", "keys", "values"
"""The methods that give a view of a dict. It is compiled only as something to loop over."""


class Method(NamedTuple):
    """One method of Python's own types."""

    stand_in: Any
    """Its code, or None if that is written out at each call."""
    kinds: tuple[int, ...]
    """The kinds of value on which it is compiled."""


_SETS = SET, FROZENSET

METHODS: dict[tuple[str, int], Method] = {
    ("bit_count", 0): Method(Primitive("bit_count"), (NUMBER,)),
    ("bit_length", 0): Method(Primitive("bit_length"), (NUMBER,)),
    ("count", 1): Method(prelude.count, (TUPLE, LIST, TEXT, RANGE)),
    ("index", 1): Method(prelude.index, (TUPLE, LIST, TEXT, RANGE)),
    ("find", 1): Method(prelude.find, (TEXT,)),
    ("startswith", 1): Method(prelude.startswith, (TEXT,)),
    ("join", 1): Method(prelude.join, (TEXT,)),
    ("replace", 2): Method(prelude.replace, (TEXT,)),
    ("append", 1): Method(Primitive("append"), (LIST, DEQUE)),
    ("extend", 1): Method(None, (LIST, DEQUE)),
    ("sort", 0): Method(None, (LIST,)),
    ("insert", 2): Method(prelude.insert, (LIST,)),
    ("reverse", 0): Method(prelude.reverse, (LIST,)),
    ("pop", 0): Method(prelude.pop, (LIST, DEQUE)),
    ("pop", 1): Method(prelude.delete, (LIST, DICT)),
    ("popleft", 0): Method(prelude.popleft, (DEQUE,)),
    ("appendleft", 1): Method(prelude.appendleft, (DEQUE,)),
    ("remove", 1): Method(prelude.remove, (LIST, SET)),
    ("copy", 0): Method(prelude.copy, (LIST, DICT, *_SETS)),
    ("get", 1): Method(prelude.get, (DICT,)),
    ("get", 2): Method(prelude.get, (DICT,)),
    ("setdefault", 2): Method(prelude.setdefault, (DICT,)),
    ("items", 0): Method(prelude.items_of, (DICT,)),
    ("keys", 0): Method(prelude.keys_of, (DICT,)),
    ("values", 0): Method(prelude.values_of, (DICT,)),
    ("add", 1): Method(Primitive("include"), (SET,)),
    ("discard", 1): Method(prelude.discard, (SET,)),
    ("update", 1): Method(prelude.update, (SET,)),
    ("union", 1): Method(prelude.union, _SETS),
    ("difference", 1): Method(prelude.difference, _SETS),
    ("intersection", 1): Method(prelude.intersection, _SETS),
    ("isdisjoint", 1): Method(prelude.isdisjoint, _SETS),
    ("issubset", 1): Method(prelude.issubset, _SETS),
    ("issuperset", 1): Method(prelude.issuperset, _SETS),
}
"""The methods, by their names and the number of their arguments."""
