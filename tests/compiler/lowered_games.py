"""Games for the tests of compiled rules. They must be in a file, to be lowered."""

import itertools
from collections import deque
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from unbeatable import Game, Player


@dataclass(frozen=True)
class Graph(Game):
    """Any game at all. A node is its side to move, its outcome, and the nodes after it."""

    nodes: tuple
    at: int = 0

    @property
    def max_score(self):
        return 3

    def moves(self):
        return self.nodes[self.at][2]

    def play(self, move):
        return replace(self, at=move, turn=Player(self.nodes[move][0]))

    def outcome(self):
        return self.nodes[self.at][1]


def random_graph(random, has_cycles):
    size, nodes = random.randint(3, 40), []
    for at in range(size):
        later = range(0 if has_cycles else at + 1, size)
        is_over = at == size - 1 or (at and random.random() < 0.2)
        moves = () if is_over else tuple({random.choice(later) for _ in range(3)})
        nodes.append((random.choice([1, -1]), random.randint(-3, 3) if is_over else None, moves))
    return Graph(tuple(nodes), turn=Player(nodes[0][0]))


class Colour(Enum):
    RED = "r"
    BLUE = "b"


class Point(NamedTuple):
    x: int
    y: int = 1

    def shifted(self, by):
        return self._replace(x=self.x + by)


WORTH = {"a": 1, "b": 5, (1, 2): None}


def evens(items):
    for item in items:
        if item % 2:
            continue
        yield item


def triangle(n):
    return n + triangle(n - 1) if n > 0 else 0


def numbers(a, b):
    return (a // b, a % b, -a >> 2, a << 3, ~a & 13 ^ b | 4, b**2, abs(a), divmod(a, b), 0 < a <= b)


def sequences(a, row):
    first, *middle, last = row
    return (
        (row[a:], row[:a], row[::-1], row[a:1:-2], row[-1], (*middle, first) * 2, last),
        (tuple(sorted(row, key=lambda n: n % 3, reverse=True)), max(row), row.count(a), a in row),
        (tuple(zip(row, middle, strict=False)), tuple(evens(row)), row < (a, 0), triangle(a)),
        (next((at for at, n in enumerate(row) if n > a), None), min(row, key=abs), all(row)),
        tuple(itertools.combinations(row[:3], 2)),
    )


def containers(a, row):
    seen, queue, counts = set(), deque(row), {}
    while queue:
        if (item := queue.popleft()) not in seen:
            seen.add(item)
        counts[item] = counts.get(item, 0) + 1
    cells = list(row)
    cells[1] += a
    cells.insert(a, cells.pop())
    others = frozenset(n + a for n in seen)
    return tuple(counts.items()), tuple(cells), others - seen, others | {a}, sum(seen & others)


def texts(a, text):
    changed = text[: a % 3] + "b" + text[a % 3 + 1 :]
    point = Point(a).shifted(WORTH.get(text[0], 7))
    colour = Colour.RED if "ab" in changed else Colour.BLUE
    return changed, "".join(reversed(text)), changed.count("b"), point.x, colour is Colour.RED


@dataclass(frozen=True)
class Sampler(Game):
    """Its one move works out much of what Python can, and keeps the answers."""

    a: int = 0
    b: int = 1
    row: tuple = (1, 2, 3)
    text: str = "abc"
    answers: tuple = ()

    def moves(self):
        return [0]

    def play(self, _):
        a, row = self.a, self.row
        answers = numbers(a, self.b), sequences(a, row), containers(a, row), texts(a, self.text)
        return replace(self, answers=answers)

    def outcome(self):
        return 0 if self.answers else None


@dataclass(frozen=True)
class Faulty(Game):
    """Sticks, but with `fault` it does something deep in the game that compiled code must not."""

    fault: str = ""
    left: int = 300

    def moves(self):
        return range(1, min(3, self.left) + 1)

    def play(self, take):
        left = self.left - take
        if left == 7 and self.fault == "overflow":
            left = (left << 70) >> 70
        if left == 7 and self.fault == "set order":
            left = next(n for n in {left, 15} if n) % 8
        if left == 7 and self.fault == "index":
            left = (0, 1)[left]
        return replace(self, left=left, turn=self.turn.other)

    def outcome(self):
        return None if self.left else self.turn.other
