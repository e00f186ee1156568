"""The Kalah kernel against the plain search, and against published values."""

from random import Random

import pytest

from tests.support import solved_by, truth_rows
from unbeatable import Player, load_game, solve
from unbeatable.engine.search.general import GeneralProver
from unbeatable.games.kalah import Kalah, Mancala
from unbeatable.kernels.kalah.prover import KalahProver

MEMORY = 8_000_000


@pytest.mark.parametrize("kind", [Kalah, Mancala])
def test_margins_and_plies_agree_with_the_plain_search(kind):
    random, tried = Random(0), 0
    while tried < 80:
        holes = [0] * (2 * random.randint(1, 8) + 2)
        for _ in range(random.randint(2, 9)):
            holes[random.randrange(len(holes))] += random.choice([1, 1, 1, 2, 9 * (len(holes) < 8)])
        game = kind(tuple(holes), 1, turn=random.choice(list(Player)))
        if game.outcome() is None and game.seeds_in_pits < 20:
            prover = KalahProver(game, game.max_score, MEMORY, 1)
            prover._runner.board["ending_seeds"] = random.choice([0, 4, 7])
            plain = solved_by(GeneralProver(game, game.max_score, MEMORY), game)
            found = solved_by(prover, game)
            assert (found.score, found.plies, found.moves) == (
                plain.score,
                plain.plies,
                plain.moves,
            )
            tried += 1


def test_a_position_too_big_for_a_key_is_searched_without_one():
    game = Kalah((70, 0, 1, 0), 1)
    plain = solved_by(GeneralProver(game, game.max_score, MEMORY), game, all_moves=False)
    assert solve(game).score == plain.score


@pytest.mark.parametrize("name", ["kalah:4x4", "kalah:4x5", "kalah:5x3", "kalah:5x4", "kalah:6x3"])
def test_the_published_margins(name):
    margin = next(row[2] for row in truth_rows("empty-boards.tsv") if row[0] == name)
    result = solve(load_game(name))
    assert (result.score, result.backend) == (int(margin), "compiled")
