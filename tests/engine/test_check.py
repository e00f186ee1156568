from dataclasses import dataclass, field, replace
from itertools import count

import pytest

from examples.odd_coin import OddCoin
from examples.sticks import Sticks
from tests.support import json_lines
from unbeatable import MNK, GameError, TicTacToe, check_game, load_game
from unbeatable.games.registry import FAMILIES


@pytest.mark.parametrize("name", [*(each.example for each in FAMILIES.values()), "kalah:3x2"])
def test_every_built_in_game_passes(name):
    assert check_game(load_game(name), time=1) is None


class Counted(Sticks):
    """A sound key that is no symmetry: the side to move doesn't matter."""

    def key(self):
        return self.left

    def candidates(self):
        return [self.left % 4] if self.left % 4 else self.moves()


@pytest.mark.parametrize("game", [Counted(), OddCoin()])
def test_sound_games_are_not_blamed(game):
    assert check_game(game, time=1) is None


@dataclass(frozen=True)
class Mutating(Sticks):
    log: list = field(default_factory=list, compare=False)

    def play(self, take):
        self.log.append(take)
        return super().play(take)


@dataclass(frozen=True)
class Unhashable(Sticks):
    def play(self, take):
        return replace(super().play(take), left=[3] if self.left == 4 else self.left - take)


class Stuck(Sticks):
    def moves(self):
        return [] if self.left == 2 else super().moves()


class Parity(Sticks):
    def key(self):
        return self.left % 2


class NoDistance(Sticks):
    def key(self):
        return self.left % 4


class Greedy(Sticks):
    def candidates(self):
        return self.moves()[-1:]


class Inventive(Sticks):
    def candidates(self):
        return [4]


class Dropping(Sticks):
    def play(self, take):
        return Sticks(self.left - take, turn=self.turn.other)


class Chancy(Sticks):
    dice = count()

    def play(self, take):
        return super().play(1 + next(self.dice) % 2 if self.left > 2 else take)


class HalfRanged(Sticks):
    def score_range(self):
        return (1,)


class Hopeful(Sticks):
    def score_range(self):
        return 0, 1


class Generous(Sticks):
    def outcome(self):
        return None if self.left else 3 * self.turn


class Boundless(Sticks):
    max_score = float("inf")


class Vague(Sticks):
    def notation(self, take):
        return "some"


class Wordy(Sticks):
    def estimate(self):
        return "good"


class Transposed(MNK):
    def key(self):
        return min(self.cells, "".join(self.cells[at % 2 * 3 + at // 2] for at in range(6)))


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Mutating(), r"in left=21 .*play\(\d\) changes its position"),
        (Unhashable(), r"left=\[3\].* cannot be hashed"),
        (Stuck(), "left=2 .*has no moves and no outcome"),
        (Parity(), r"left=\d+.* and left=\d+.* have the same key\(\)"),
        (NoDistance(), r"same key\(\).* in \d+ pl.* against a \w+ in \d+ pl"),
        (Greedy(), r"in left=\d+.*candidates\(\) leaves out the best move"),
        (Inventive(), r"gives 4, which is not in moves\(\)"),
        (Dropping(), "drops the rules of Dropping"),
        (Chancy(), "a new result each time"),
        (Hopeful(), r"score_range\(\) is \(0, 1\)"),
        (HalfRanged(), r"must give \(lowest, highest\), not \(1,\)"),
        (Generous(), "can be won by 3, so give it a max_score"),
        (Boundless(), "max_score must be a whole number"),
        (Vague(), "1 and 2 are both written some"),
        (Wordy(), "must give a number"),
        (Transposed(3, 2, 3), r"same key\(\)"),
    ],
)
def test_a_mistake_is_named_with_its_position(game, message):
    with pytest.raises(GameError, match=message):
        check_game(game, time=60)


def test_the_command_remarks_on_a_side_that_never_moves(cli, tmp_path):
    source = "import examples.sticks as s\nclass Solo(s.Sticks):\n"
    source += "    def play(self, take): return s.replace(self, left=self.left - take)"
    (tmp_path / "solo.py").write_text(source)
    assert "turn never seems to change" in cli("solve", "-g", tmp_path / "solo.py").err
    assert "but the turn never seems to change" in cli("check", tmp_path / "solo.py").out


def test_the_command_remarks_on_a_side_that_cannot_win(cli, tmp_path):
    source = "import examples.sticks as s\nclass Rigged(s.Sticks):\n"
    source += "    def outcome(self): return None if self.left else 1"
    (tmp_path / "rigged.py").write_text(source)
    (record,) = json_lines(cli("check", tmp_path / "rigged.py", "--json").out)
    assert (record["complete"], record["doubt"][:26]) == (True, "MAX wins however it plays.")


def test_a_pick_is_not_a_row_and_a_column():
    class Paired(TicTacToe):
        def view(self):
            picks = {self.notation(cell): divmod(cell, 3) for cell in self.moves()}
            return replace(super().view(), picks=picks)

    with pytest.raises(GameError, match="a cell is one number"):
        check_game(Paired())
