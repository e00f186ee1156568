"""Writes small random programs in all that the compiler takes, and runs them compiled and plain.

A program is made from templates with typed holes. A few holes get a value of the wrong type on
purpose, since compiled code must not go on where Python raises. Variables are few, so that lists
are shared, changed while they are being read, and hidden by a comprehension's variables.
"""

import re
import warnings
from collections import Counter
from dataclasses import fields, is_dataclass
from random import Random
from textwrap import indent

from unbeatable import load_game
from unbeatable.compiler.layout import PLAY, NotCompiledError
from unbeatable.compiler.program import LoweredGame
from unbeatable.compiler.switching import load, lower

BATCH, INPUTS = 25, 12

HEADING = """\
import math
from collections import deque
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import cache, cached_property
from itertools import chain, combinations, pairwise, permutations, product
from typing import NamedTuple

from unbeatable import Game, Player

ROW, TABLE, SHARED = (3, 1, 4, 1), {0: 5, 1: -2, 2: 1}, [2, 7]
BAG, LINES = frozenset({1, 8, -3}), {frozenset({1, 2}), frozenset({0, 8})}

class Colour(Enum):
    RED = 0
    BLUE = 1

    @property
    def other(self):
        return Colour(1 - self.value)

class Size(IntEnum):
    SMALL = 1
    BIG = 2

class Point(NamedTuple):
    x: int
    y: int = 1

    def shifted(self, by):
        return self._replace(x=self.x + by)

@dataclass(frozen=True)
class Box:
    size: int
    items: tuple = ()
    LIMIT = 50

    def __post_init__(self):
        assert self.size < self.LIMIT

    @cached_property
    def twice(self):
        return [self.size, self.size]

    @classmethod
    def of(cls, size):
        return cls(size, (size,))

    @staticmethod
    def half(number):
        return number // 2

    def weight(self, extra=0):
        return self.size + extra

class Crate(Box):
    def weight(self, extra=0):
        return super().weight(extra) + type(self).LIMIT

def scaled(number, by=2, *more, plus=0):
    return number * by + len(more) + plus

def triangle(number):
    return number + triangle(number - 1) if 0 < number < 9 else 0

def pushed(items, number):
    items.append(number)
    return len(items)

@cache
def remembered(number):
    return [number, 1]

def evens(items):
    for item in items:
        if item % 2 == 0:
            yield item

def twice(items):
    yield from items
    yield from (item + 1 for item in items)

def windows(items):
    window = [0]
    for item in items:
        window[0] = item
        yield window

def above(items, least):
    return (item for item in items if item > least)

def numbered(items):
    return enumerate(items)
"""

GAME = """
@dataclass(frozen=True)
class Programs(Game):
    n: int = 0
    row: tuple = ()
    text: str = ""

    def moves(self):
        return [0]

    def outcome(self):
        return None

    def play(self, number):
"""

VARIABLES = {
    "int": {"a": "n", "b": "row[0]"},
    "list": {"xs": "list(row)", "ys": "[n, 1]"},
    "grid": {"grid": "[[n, 2], list(row[:2])]"},
    "tuple": {"t": "row"},
    "set": {"s": "set(row)"},
    "dict": {"d": "{n: 1, 0: row[1]}"},
    "deque": {"q": "deque(row)"},
    "text": {"w": "text"},
    "iterator": {"it": "evens(row)"},
}
"""The variables of each type, with their first values."""

SHOWN = {"list": "tuple({})", "grid": "tuple(map(tuple, {}))", "set": "frozenset({})"}
SHOWN |= {"dict": "tuple({}.items())", "deque": "tuple({})", "iterator": "0"}

LEAVES = {
    "int": "0; 1; 2; -1; 3; 8; n; True; Player.MAX; Size.BIG; Box.LIMIT",
    "index": "0; 1; -1",
    "end": "0; 1; 2; -1; -2; 9; -9; None; n",
    "bool": "n > 0; n % 2",
    "tuple": "row; ROW; ()",
    "list": "[1, n]",
    "grid": "[[1, 2], [n, 0]]",
    "set": "{n, 1}; BAG",
    "dict": "TABLE",
    "deque": "deque()",
    "text": "text; 'a'; 'ab'; ''",
    "point": "Point(n); Point(1, y=n)",
    "box": "Box(n); Crate(2, row)",
    "colour": "Colour.RED; Colour(n % 2)",
    "player": "Player.MAX; Player.MIN",
    "iterator": "evens(ROW)",
    "items": "row; range(3)",
    "pairs": "enumerate(row)",
    "stream": "row",
    "ones": "(1, Player.MAX); {1}; {Player.MAX, 2}",
    "any": "None; n",
}
"""The expressions with no holes, for where a program is deep enough."""

EXPRESSIONS = {
    "int": """
        <int> + <int>; <int> - <int>; <int> * <int>; <int> // <int>; <int> % <int>; <int> ** 2
        <int> << <int>; <int> >> <int>; <int> & <int>; <int> | <int>; <int> ^ <int>; <int> << 58
        -<int>; ~<int>; +<int>; <int> if <bool> else <int>; <int> and <int>; <int> or <int> or 3
        abs(<int>); int(<bool>); pow(<int>, <int>); math.gcd(<int>, <int>); divmod(b, 3)[<index>]
        <int>.bit_count(); <int>.bit_length(); bin(<int>).count("1"); Size(<int> % 2 + 1)
        len(<list>); len(<tuple>); len(<set>); len(<dict>); len(<text>); len(<deque>)
        <list>[<index>]; <tuple>[<int>]; <dict>[<int>]; <deque>[<index>]; <grid>[<index>][<index>]
        range(<int>, 9)[<index>]; ord(<text>[<index>]); <text>.find(<text>); <text>.count("a")
        <tuple>.count(<int>); <list>.index(<int>); range(9).index(<int>); <dict>.get(<int>, <int>)
        <list>.pop(); <list>.pop(<index>); <dict>.pop(0); <deque>.pop(); <deque>.popleft()
        <dict>.setdefault(<int>, <int>); pushed(<list>, <int>); (a := <int>); Size.SMALL.value
        sum(<stream>); sum(<stream>, <int>); next(iter(<items>)); min(<int>, <int>); max(<stream>)
        min(<stream>, default=<int>); max(<stream>, key=lambda <x>: <int>); min(<int>, b, key=abs)
        next((<int> for <x> in <items> if <bool>), <int>); next(filter(None, <items>))
        <point>.x; <point>[<index>]; <box>.size; <box>.weight(); <box>.weight(extra=<int>)
        Box.half(<int>); <box>.LIMIT; <colour>.value; <player>.value; <player>; <player> * <int>
        scaled(<int>); scaled(<int>, <int>, <int>, plus=<int>); triangle(<int>); inner(<int>)
        <box>.weight(*<tuple>[:0]); Box.half(*<list>[:1]); max(<ones>); len(<ones>)
    """,
    "bool": """
        <int> < <int>; <int> <= <int> < <int>; <int> > <int>; <int> >= <int>; <int> != <int>
        <any> == <any>; <tuple> < <tuple>; <list> >= <list>; <text> <= <text>; <set> < <set>
        <set> >= <set>; <set> == <set>; <tuple> == <point>; <box> == <box>; <list> == <list>
        <int> in <items>; <int> not in <set>; <any> in <dict>; <text> in <text>; <point> in <pairs>
        <any> is None; <colour> is Colour.RED; <int> is not Player.MAX; not <any>; bool(<any>)
        <bool> and <bool>; <bool> or <bool>; any(<stream>); all(<bool> for <x> in <items>)
        any(<int> // <x> for <x> in <set>); any(line <= <set> for line in LINES); <any> in <set>
        isinstance(<any>, tuple); isinstance(<any>, int | str); isinstance(<any>, (Box, list))
        isinstance(<any>, Point); <text>.startswith(<text>); <set>.isdisjoint(<stream>)
        <set>.issubset(<stream>); <set>.issuperset(<stream>); <any> in <dict>.keys()
        sorted(<ones>)[0] is Player.MAX; min(set(<ones>) & set(<ones>)) is Player.MAX
    """,
    "tuple": """
        (<int>, <int>); (<int>, *<stream>); tuple(<stream>); <tuple> + <tuple>; <tuple> * 2
        <tuple>[<end>:<end>]; <tuple>[<end>:<end>:<end>]; <box>.items; <point>; divmod(<int>, <int>)
        sum([<tuple>, <tuple>], ()); max(<pairs>); tuple(<pairs>)[<index>]; tuple(sorted(<set>))
    """,
    "list": """
        [<int>, <int>]; [*<stream>, <int>]; list(<stream>); <list> + <list>; 2 * <list>; []
        <list>[<end>:<end>]; <list>[::<end>]; <list>.copy(); [<int> for <x> in <stream> if <bool>]
        [<int> for <x> in <items> for y in <items> if y != <int>]; [a + b for a, b in <pairs>]
        sorted(<stream>); sorted(<stream>, key=lambda <x>: <int>, reverse=<bool>); <grid>[<index>]
        sorted(<items>, reverse=True); SHARED; remembered(<int>); <box>.twice; <list> or <list>
        [sum(window) for window in windows(<tuple>)]; [e.value for e in Colour]
        sorted(<stream>, key=lambda _: <any>)
    """,
    "grid": "[<list>, <list>]; [<list>] * 2; [list(r) for r in zip(*<grid>)]; <grid>[::-1]",
    "set": """
        {<int>, <int>}; set(<stream>); frozenset(<stream>); {<int> for <x> in <stream> if <bool>}
        <set> | <set>; <set> & <set>; <set> - <set>; <set> ^ <set>; <set>.copy(); set()
        <set>.union(<stream>); <set>.difference(<stream>); <set>.intersection(<stream>)
        {*<stream>, <int>}; max([<set>, <set>]); {sum(pair) for pair in product(<set>, repeat=2)}
    """,
    "dict": """
        {<int>: <int>, <int>: <int>}; {<int>: <int> for <x> in <items>}; dict(<pairs>); dict()
        dict(<dict>); <dict>.copy(); dict((<x>, <int>) for <x> in <items>)
    """,
    "deque": "deque(<stream>)",
    "text": """
        <text> + <text>; <text> * 2; <text>[<end>:<end>]; <text>[::-1]; <text>[<index>]
        chr(97 + <int> % 3); <text>.replace("a", <text>); <text>.join(<text>); <colour>.name
        "-".join(chr(98 + <x> % 2) for <x> in <items>); max(<text>); "".join(sorted(<text>))
    """,
    "point": "Point(<int>, <int>); <point>.shifted(<int>); <point>._replace(y=<int>); Point(*t)",
    "box": "Box(<int>, <tuple>); Crate.of(<int>); replace(<box>, size=<int>); <box>.of(<int>)",
    "colour": "<colour>.other; Colour(<int>); Colour.BLUE if <bool> else <colour>",
    "player": "<player>.other; Player(<int>); Player(-<player>)",
    "iterator": "evens(<list>); evens(<tuple>); twice(<list>); above(<list>, <int>); twice(<set>)",
    "items": """
        <list>; <list>; <tuple>; <set>; <dict>; <deque>; <iterator>; reversed(<list>); Size
        range(<int>); range(<int>, <int>); range(<int>, <int>, <int>); reversed(range(3))
        <dict>.keys(); <dict>.values(); chain(<items>, <items>); chain.from_iterable(<grid>)
    """,
    "pairs": """
        enumerate(<items>); enumerate(<items>, start=<int>); zip(<items>, <items>); <dict>.items()
        zip(<items>, <items>, strict=True); zip(*<grid>); product(<items>, <items>); <grid>
        combinations(<tuple>, 2); permutations(<list>[:3], 2); pairwise(<items>); numbered(<list>)
    """,
    "stream": """
        <items>; <items>; (<int> for <x> in <stream>); (<x> for <x> in <items> if <bool>)
        map(abs, <stream>); map(lambda <x>: <int>, <stream>); filter(lambda <x>: <bool>, <stream>)
        map(sum, <pairs>); map(inner, <items>)
    """,
    "ones": "[<player>, 1]; {1, <int>}; {<player>}; [1 if e % 2 else Player.MAX for e in <set>]",
    "any": """
        <int>; <bool>; <tuple>; <list>; <set>; <dict>; <deque>; <text>; <point>; <box>; <colour>
        <player>; <iterator>; None; range(<int>); <dict>.get(<int>); (<list>, <int>)
    """,
}

OPEN = "items", "pairs", "stream", "any"
"""The types that have no variables of their own, and so are followed further down."""

STATEMENTS = """
    a = <int>; b = <int>; a += <int>; b: int = <int>; a, b = b, <int>; a = b = <int>; pass
    a, *ys = <stream>; (a, b), t = <point>, <tuple>; xs = <list>; ys = xs
    t = <tuple>; w = <text>
    s = set(<stream>); d = dict(<dict>); it = <iterator>; grid = <grid>; t += <tuple>; w += <text>
    xs[<index>] = <int>; ys[<index>] += <int>; d[<int>] = <int>; grid[<index>][<index>] = <int>
    del xs[<index>]; del d[<int>]; xs += <list>; xs += <set>; ys *= 2; s |= <set>; s -= <set>
    assert <bool> or n
    xs.append(<int>); <list>.append(<int>); xs.extend(<stream>); ys.insert(<int>, <int>)
    xs.remove(<int>); xs.reverse(); xs.sort(); xs.sort(key=lambda <x>: <int>, reverse=<bool>)
    s.add(<int>); s.discard(<int>); s.remove(<int>); s.update(<items>); q.append(<int>)
    q.appendleft(<int>); q.extend(<stream>); seen += (<int>,); seen += (<bool>,); seen += (<text>,)
    seen += (<tuple>,); seen += (tuple(<list>),); seen += (frozenset(<set>),); seen += (<box>,)
    seen += (<point>, <colour>, <player>); seen += (tuple(<pairs>),)
    seen += (tuple(<stream>),); seen += (<any> is None,)
"""
BLOCKS = [
    "if <bool>:\n<block>",
    "if <bool>:\n<block>\nelse:\n<block>",
    "if <int> == 3:\n    raise ValueError(n)",
    "if <int> == 3:\n    return seen",
    "for <x> in <items>:\n<turn>\n<block>\n    seen += (<x>,)",
    "for <x> in <items>:\n<turn>\n<block>\n    if <bool>:\n        break\nelse:\n<block>",
    "for a, b in <pairs>:\n<turn>\n    if <bool>:\n        continue\n<block>\n    seen += (a, b)",
    "if <bool>:\n    late = <int>\n<block>\na = late",
    "while <bool>:\n<turn>\n<block>",
]
TURN = "    if (fuel := fuel - 1) < 0:\n        break"
INNER = ["def inner(z):\n    return z + <int>", "inner = lambda z: z * <int>"]


def choices(text):
    return [each.strip() for each in re.split("[;\n]", text) if each.strip()]


class Writer:
    def __init__(self, random):
        self.random, self.last = random, "a"

    def fill(self, template, depth):
        x = self.random.choice("ab")

        def hole(found):
            if found[1] == "block":
                return indent(self.statements(self.random.randint(1, 2), depth - 1), "    ")
            return {"x": x, "turn": TURN}.get(found[1]) or self.expression(found[1], depth - 1)

        return re.sub(r"<([a-z]+)>", hole, template)

    def expression(self, kind, depth):
        random = self.random
        if random.random() < 0.015:
            kind = "any"
        if (
            kind in EXPRESSIONS
            and depth > -2
            and random.random() < (0.9 if kind in OPEN else 0.4 * depth)
        ):
            template = random.choice(choices(EXPRESSIONS[kind]))
            return f"({self.fill(template, depth + template[1:-1].isalpha())})"
        own = list(VARIABLES.get(kind, ()))
        if not own or random.random() < 0.3:
            return f"({random.choice(choices(LEAVES[kind]))})"
        variable = random.choice(own)
        self.last = self.last if kind == "int" else variable
        return variable

    def statements(self, count, depth):
        def template():
            """Often the statement changes the container that was read last."""
            luck, plain = self.random.random(), choices(STATEMENTS)
            aimed = [each for each in plain if re.match(rf"(del )?{self.last}\b", each)]
            if depth > 2 and luck < 0.4:
                return self.random.choice(BLOCKS)
            return self.random.choice(aimed if luck > 0.6 else plain)

        return "\n".join(self.fill(template(), 3) for _ in range(count))

    def program(self, name):
        body = self.statements(self.random.randint(2, 3), 3)
        if "inner" in body:
            body = f"{self.fill(self.random.choice(INNER), 1)}\n{body}"
        used = set(re.findall(r"\w+", body))
        own = [(kind, *each) for kind in VARIABLES for each in VARIABLES[kind].items()]
        own = [each for each in own if each[1] in used]
        first = [f"{variable} = {value}" for _, variable, value in own]
        shown = [SHOWN.get(kind, "{}").format(variable) for kind, variable, _ in own]
        # A tuple can go in a set only if its order is known to be Python's.
        last = f"return frozenset([(seen, {', '.join(shown)})])"
        lines = "\n".join(["seen, fuel = (), 12", *first, body, last])
        lines = lines.replace("return seen", "return frozenset([seen])")
        return f"def {name}(n, row, text):\n{indent(lines, '    ')}\n"


def write_programs(random, count):
    """Write programs that Python can compile, which one with := in a comprehension may not be."""
    programs = []
    while len(programs) < count:
        program = Writer(random).program(f"p{len(programs)}")
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(program, "", "exec")
            programs.append(program)
        except SyntaxError:
            pass
    return programs


def game_of(programs, file):
    """Load a game whose move with each number runs the program with that number."""
    names = [program[4:].partition("(")[0] for program in programs]
    calls = [
        f"if number == {at}:\n    return {name}(self.n, self.row, self.text)"
        for at, name in enumerate(names)
    ]
    text = "\n".join([HEADING, *programs, GAME, indent("\n".join(calls), " " * 8), ""])
    file.write_text(text, "utf-8")
    with warnings.catch_warnings(action="ignore"):
        return load_game(str(file))


def accepted(random, count, folder):
    """Write so many programs in which the compiler refuses no line."""
    programs = write_programs(random, count + 5 + count // 10)
    refusals = LoweredGame(game_of(programs, folder / "all.py")).refusals
    assert None not in refusals, refusals
    lines = (folder / "all.py").read_text("utf-8").splitlines()
    starts = (
        [line for line in lines[: place.line] if line[:4] == "def "][-1] for place in refusals
    )
    refused = set(starts)
    return [each for each in programs if each.partition("\n")[0] not in refused][:count]


def exactly(value):
    """Describe a value with its types. Compiled code keeps a boolean or an IntEnum as a number."""
    if is_dataclass(value):
        return type(value), [exactly(getattr(value, each.name)) for each in fields(value)]
    if isinstance(value, frozenset | set):
        return type(value), sorted(map(exactly, value), key=repr)
    if isinstance(value, tuple | list):
        return type(value), list(map(exactly, value))
    return (
        int(value) if isinstance(value, int) and type(value).__name__ != "Player" else repr(value)
    )


def compare(programs, random, folder):
    """Return the differences, and count the runs and programs that compiled code finished."""
    game = game_of(programs, folder / "programs.py")
    rules, differences, tally = load(game, *lower(game)), [], Counter(programs=len(programs))
    for number, program in enumerate(programs):
        before = tally["finished"]
        for _ in range(INPUTS):
            row = tuple(random.choice([-3, -1, 0, 1, 1, 2, 8]) for _ in range(random.randint(2, 4)))
            text = "".join(random.choices("abé", k=random.randint(0, 3)))
            position = type(game)(random.randint(-2, 4), row, text)
            tally["runs"] += 1
            try:
                found = exactly(*rules.answers(position, [(PLAY, (number,))]))
            except NotCompiledError:
                continue
            tally["finished"] += 1
            try:
                plain = exactly(position.play(number))
            except Exception as error:
                plain = error
            if found != plain:
                differences.append(f"{program}{position}\ncompiled: {found}\nplain: {plain!r}")
                break
        tally["programs that finished"] += tally["finished"] > before
    return differences, tally


def trial(seed, count, folder):
    random = Random(seed)
    return compare(accepted(random, count, folder), random, folder)
