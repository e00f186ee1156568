"""Random games with cycles, extra turns and margins, and a brute-force judge for them."""

from dataclasses import dataclass, field, replace
from random import Random

from unbeatable import Game


@dataclass(frozen=True)
class Graph(Game[int]):
    rooms: tuple = field(compare=False, repr=False)
    """For each room, its side to move, and its outcome or else the rooms that it leads to."""
    seed: int
    room: int = 0

    @property
    def game_name(self):
        return f"graph {self.seed}"

    @property
    def max_score(self):
        return 1 + self.seed % 2 * 3

    def moves(self):
        return self.rooms[self.room][1]

    def play(self, room):
        return replace(self, room=room, turn=self.rooms[room][0])

    def outcome(self):
        end = self.rooms[self.room][1]
        return end if isinstance(end, int) else None

    def __str__(self):
        return f"room {self.room}"


def random_graph(seed):
    """Every position of one game."""
    random, widest = Random(seed), 1 + seed % 2 * 3
    size = random.randint(3, 30)

    def exits():
        if random.random() < 0.25:
            return random.randint(-widest, widest)
        return tuple(random.sample(range(size), random.randint(1, 3)))

    start = Graph(tuple((random.choice([1, -1]), exits()) for _ in range(size)), seed)
    return [start.play(room) for room in range(size)]


def judge_all(positions):
    """The mover's score and the plies to the end, by looking one ply further until none changes."""
    values = dict.fromkeys(positions, (0, None))
    while (deeper := {position: _backed_up(position, values) for position in values}) != values:
        values = deeper
    return values


def move_value(position, move, values):
    child = position.play(move)
    score, plies = values[child]
    return score if child.turn == position.turn else -score, plies + 1 if score else None


def _backed_up(position, values):
    if (outcome := position.outcome()) is not None:
        return outcome * position.turn, 0 if outcome else None
    ends = (move_value(position, move, values) for move in position.moves())
    return max(ends, key=lambda end: (end[0], -end[0] * (end[1] or 0)))
