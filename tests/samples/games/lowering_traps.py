# ruff: noqa: B007, C416, F403, F405 (The traps are written as users write them.)
from collections import deque, namedtuple
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import *

from unbeatable import Game


class Edge(namedtuple("Edge", "a b")):
    def __new__(cls, a, b):
        return super().__new__(cls, min(a, b), max(a, b))


class Side(IntEnum):
    W = 0
    B = 1

    def __invert__(self):
        return Side(1 - self)


def s_genloop(n, row):
    best = 0
    c = 0
    for x in (x for x in row if x > best):
        best = x
        c += 1
    return c


def s_filter(n, row):
    best = 0
    c = 0
    for x in filter(lambda x: x > best, row):
        best = x
        c += 1
    return c


def s_reversed(n, row):
    r = list(row)
    for i, v in enumerate(reversed(r)):
        if i + 1 < len(r):
            r[-i - 2] += v // 3
    return tuple(r)


def s_items(n, row):
    d = {i: v for i, v in enumerate(row)}
    for k, v in d.items():
        if k + 1 in d:
            d[k + 1] += v
    return tuple(d.values())


def _win(row):
    w = [0, 0]
    for x in row:
        w[0], w[1] = w[1], x
        yield w


def s_yieldsame(n, row):
    return tuple(sum(w) for w in _win(row))


def s_new(n, row):
    return tuple(Edge(row[0], row[1]))


def s_intenum(n, row):
    s = Side.W if n > 0 else Side.B
    return int(~s)


def s_keys(n, row):
    d = {x % 2: 1 for x in row}
    return d.keys() == {0, 1}


def s_keys2(n, row):
    d = {x % 2: 1 for x in row}
    e = {0: 1, 1: 1}
    return d.keys() == e.keys()


def s_keys3(n, row):
    d = {x % 3: 1 for x in row}
    e = {0: 1, 1: 1, 2: 1}
    return d.keys() <= e.keys()


def s_view(n, row):
    d = {0: 1}
    k = d.keys()
    d[1] = 2
    return 1 in k


def s_iadd(n, row):
    r = []
    r += (x for x in row if x not in r)
    return len(r)


def s_revdict(n, row):
    d = {i: v for i, v in enumerate(row)}
    return tuple(reversed(d))


def s_param(n, row):
    g = (x * n for x in row)
    n += 1
    return sum(g)


def s_deque(n, row):
    return deque(row) == list(row)


def s_chain(n, row):
    q = [1]
    c = 0
    for x in chain(row, q):
        c += 1
        if len(q) < 3:
            q.append(x)
    return c


def s_arith(n, row):
    return (
        n // -3,
        n % -3,
        -n >> 1,
        n << 3,
        divmod(n, row[0] or 1),
        ~n,
        n**2,
        bin(n).count("1"),
        n.bit_length(),
        True + True,
        row[::-2],
        row[n:],
        row[:n],
        row[n::-1],
    )


def s_str(n, row):
    t = "abcab"[:n]
    return (
        t.find("ab"),
        "" in t,
        t * n,
        t < "ab",
        t.count("a"),
        "-".join(t),
        t[::-1],
        t.replace("a", "zz"),
        t.startswith(""),
    )


def s_alias(n, row):
    a = [list(row)] * 2
    a[0][0] = n
    b = a[1]
    b += [1]
    c = b[:]
    c[0] = 99
    return tuple(a[0]), tuple(c)


def s_sort(n, row):
    return (
        tuple(sorted(row, key=lambda x: x % 3, reverse=True)),
        max(row, key=lambda x: x % 3),
        min(row, key=abs),
    )


def s_remove(n, row):
    r = list(row)
    for x in r:
        if x % 2:
            r.remove(x)
    return tuple(r)


def s_inner(n, row):
    best = 0

    def g():
        for x in row:
            if x > best:
                yield x

    c = 0
    for x in g():
        best = x
        c += 1
    return c


def s_nested(n, row):
    b = ([0] * 3, [0] * 3)
    c = 0
    for i in _free(b):
        b[0][(i + 1) % 3] = 1
        c += 1
    return c


def _free(b):
    for i in range(3):
        if not b[0][i]:
            yield i


def s_setloop(n, row):
    t = 0
    for x in set(row):
        t ^= x
    return t, tuple(sorted({x % 3 for x in row} - {n})), set(row) >= {n}


def s_pairwise(n, row):
    r = list(row)
    for i, (a, b) in enumerate(pairwise(r)):
        if i + 2 < len(r):
            r[i + 2] += a
    return tuple(r)


def s_walrus(n, row):
    return n + (n := 5) + n, tuple((t := x) + t for x in row)


def s_extend(n, row):
    r = []
    r.extend(x for x in row if x not in r)
    return len(r)


def s_update(n, row):
    s = set()
    s.update(x for x in row if x - 1 not in s)
    return len(s)


def s_big(n, row):
    return ((1 << 60) + n) | (1 << 59), -(1 << 60) // (n or 1)


@dataclass(frozen=True)
class G(Game[int]):
    k: int = 0
    n: int = 0
    row: tuple = (1, 2, 3)
    out: object = None

    def moves(self):
        return [0]

    def outcome(self):
        return None if self.k >= 0 else 0

    def play(self, m):
        out = None
        if self.k == 0:
            out = s_genloop(self.n, self.row)
        if self.k == 1:
            out = s_filter(self.n, self.row)
        if self.k == 2:
            out = s_reversed(self.n, self.row)
        if self.k == 3:
            out = s_items(self.n, self.row)
        if self.k == 4:
            out = s_yieldsame(self.n, self.row)
        if self.k == 5:
            out = s_new(self.n, self.row)
        if self.k == 6:
            out = s_intenum(self.n, self.row)
        if self.k == 7:
            out = s_keys(self.n, self.row)
        if self.k == 8:
            out = s_keys2(self.n, self.row)
        if self.k == 9:
            out = s_keys3(self.n, self.row)
        if self.k == 10:
            out = s_view(self.n, self.row)
        if self.k == 11:
            out = s_iadd(self.n, self.row)
        if self.k == 12:
            out = s_revdict(self.n, self.row)
        if self.k == 13:
            out = s_param(self.n, self.row)
        if self.k == 14:
            out = s_deque(self.n, self.row)
        if self.k == 15:
            out = s_chain(self.n, self.row)
        if self.k == 16:
            out = s_arith(self.n, self.row)
        if self.k == 17:
            out = s_str(self.n, self.row)
        if self.k == 18:
            out = s_alias(self.n, self.row)
        if self.k == 19:
            out = s_sort(self.n, self.row)
        if self.k == 20:
            out = s_remove(self.n, self.row)
        if self.k == 21:
            out = s_inner(self.n, self.row)
        if self.k == 22:
            out = s_nested(self.n, self.row)
        if self.k == 23:
            out = s_setloop(self.n, self.row)
        if self.k == 24:
            out = s_pairwise(self.n, self.row)
        if self.k == 25:
            out = s_walrus(self.n, self.row)
        if self.k == 26:
            out = s_extend(self.n, self.row)
        if self.k == 27:
            out = s_update(self.n, self.row)
        if self.k == 28:
            out = s_big(self.n, self.row)
        return replace(self, k=-1, out=out)


NAMES = [
    "s_genloop",
    "s_filter",
    "s_reversed",
    "s_items",
    "s_yieldsame",
    "s_new",
    "s_intenum",
    "s_keys",
    "s_keys2",
    "s_keys3",
    "s_view",
    "s_iadd",
    "s_revdict",
    "s_param",
    "s_deque",
    "s_chain",
    "s_arith",
    "s_str",
    "s_alias",
    "s_sort",
    "s_remove",
    "s_inner",
    "s_nested",
    "s_setloop",
    "s_pairwise",
    "s_walrus",
    "s_extend",
    "s_update",
    "s_big",
]
