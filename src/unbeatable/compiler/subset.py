"""This module lists the part of Python that is compiled. Anything else stays in Python.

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
"""These statements, expressions and operators are compiled.

Generators and lambdas are not listed, because they are compiled only in certain places.
"""

INLINE = {
    *(tuple, list, set, frozenset, bool, any, all, sum, min, max, sorted, next, isinstance),
    *(range, enumerate, zip, map, filter, dataclasses.replace, Player),
}
"""`builtins.py`, `calls.py` and `loops.py` write out the code of these functions at each call."""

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
"""This maps each other function, with the number of its arguments, to its stand-in."""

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
"""This maps each function that gives an iterator to a stand-in that gives a list of the items."""

VIEWS = "items", "keys", "values"
"""These methods give a view of a dict. A view is compiled only as something to loop over."""


class Method(NamedTuple):
    """A `Method` says how one method of Python's built-in types is compiled."""

    stand_in: Any
    """This is the function that implements the method, or None if each call is written out."""
    kinds: tuple[int, ...]
    """The method is compiled only for values of these kinds."""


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
"""This lists the compiled methods, by their names and the number of their arguments."""
