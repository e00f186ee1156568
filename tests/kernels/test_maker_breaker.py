"""The maker-breaker search, its zones and its pairings, against brute force."""

from functools import cache
from random import Random

import numba
import numpy as np
import pytest

from unbeatable import MNK
from unbeatable.engine.budget import Budget
from unbeatable.kernels.mnk import maker_breaker
from unbeatable.kernels.mnk.bitboard import MAKER, Bitboard
from unbeatable.kernels.mnk.maker_breaker import ENTERING
from unbeatable.kernels.mnk.pairing import full_pairing
from unbeatable.kernels.mnk.prover import CHECK_ZONES, MnkProver
from unbeatable.kernels.mnk.table import ATTACKING, DEFENDING

SHAPES = [(4, 4, 3), (5, 3, 3), (4, 4, 4), (5, 5, 4), (6, 4, 4), (6, 6, 5), (8, 8, 5), (8, 7, 6)]


@cache
def maker_wins(needs, attacking, turns):
    """`needs` has, for each live line, the set of cells that it lacks."""
    if 0 in needs:
        return True
    needs = [need for need in needs if need.bit_count() <= turns]
    cells = {1 << cell for need in needs for cell in range(need.bit_length()) if need >> cell & 1}
    if attacking:
        return any(maker_wins(frozenset(n & ~c for n in needs), False, turns - 1) for c in cells)
    after = (frozenset(need for need in needs if not need & cell) for cell in cells)
    return bool(cells) and all(maker_wins(rest, True, turns) for rest in after)


def needs_of(game, attack, defence):
    live = (set(line) - attack for line in game._lines.all if not defence.intersection(line))
    return frozenset(sum(1 << cell for cell in line) for line in live)


def random_marks(game, random):
    """A few empty cells, which are often placed symmetrically, and no full line."""
    order = random.choice(game._grid.symmetries[:1] * 6 + game._grid.symmetries)
    cells = random.sample(range(game._grid.size), game._grid.size)
    empty, attack = set(), set()
    for cell in cells:
        both = {cell, order[cell], order[order[cell]], order[order[order[cell]]]}
        if len(empty) < 11 and not both & attack:
            empty |= both
        elif not both & empty:
            lacks = min(len(set(line) - attack - both) for line in game._lines.all)
            roomy = any(
                len(set(line) - attack - both) == 1 and set(line) <= attack | both | empty
                for line in game._lines.all
            )
            attack |= (
                both
                if lacks and (not roomy or random.random() < 0.03) and random.random() < 0.8
                else set()
            )
    return attack, set(cells) - attack - empty, empty


class MakerBreakerProver(MnkProver):
    lines = None
    """Any sets of cells, in place of the game's own lines."""

    def _load_kernel(self, game):
        def kernel(board, table, ours, theirs, *rest):
            return maker_breaker.maker_wins(board, table, ours, ours & theirs, *rest)

        if self.lines:
            return kernel, Bitboard(self.lines, [range(16)], 0)
        return kernel, Bitboard(game._lines.all, game._grid.symmetries, 0)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_answer_holds_with_only_its_zone(shape):
    game, random, answers = MNK(*shape), Random(1), set()
    prover = MakerBreakerProver(game, 1_000_000, 1)
    for _ in range(60):
        attack, defence, empty = random_marks(game, random)
        for attacking in (True, False):
            for turns in random.sample([1, 2, 3, 4, 5, 64], 6):
                mode = (ATTACKING if attacking else DEFENDING) | ENTERING
                wins, cell = prover.attacker_wins(attack, defence, mode, turns, Budget())
                assert wins == maker_wins(needs_of(game, attack, defence), attacking, turns)
                answers.add(wins)

                zone = int(prover._runner.board["zone"])
                outside = {cell for cell in empty if not zone >> cell & 1}
                marks = (attack, defence | outside) if wins else (attack | outside, defence)
                assert wins == maker_wins(needs_of(game, *marks), attacking, turns)
                if wins == attacking and cell is not None:
                    marks = (attack | {cell}, defence) if wins else (attack, defence | {cell})
                    assert wins == maker_wins(needs_of(game, *marks), not wins, turns - wins)
    maker_wins.cache_clear()
    assert answers == {True, False}


@numba.njit
def pairing(board, empty, defending):
    return full_pairing(board, 1, empty, defending, 8)


def test_a_pairing_stops_the_attacker_with_its_own_cells():
    random, found = Random(1), 0
    board = Bitboard([[0]], [range(64)], 0).new_board()
    for _ in range(1_500):
        cells = random.sample(range(64), 10)
        sets = (random.sample(cells, random.randint(2, 6)) for _ in range(random.randint(1, 9)))
        lines = [sum(1 << cell for cell in line) for line in sets]
        board["line_count"][1, MAKER] = len(lines)
        board["lines"][1, MAKER, : len(lines)] = np.array(lines, np.uint64)
        defending = random.random() < 0.5
        if used := int(pairing(board, np.uint64((1 << 64) - 1), defending)):
            assert not maker_wins(frozenset(line & used for line in lines), not defending, 64)
            found += 1
    maker_wins.cache_clear()
    assert 300 < found < 1_400


@pytest.mark.parametrize("shape", SHAPES[3:7])
def test_each_zone_below_the_root_is_proved_again_without_zones(shape, monkeypatch):
    monkeypatch.setenv(CHECK_ZONES, "1")
    game, random, answers = MNK(*shape), Random(2), set()
    prover = MakerBreakerProver(game, 4_000_000, 1)
    for _ in range(1_500):
        cells = random.sample(range(game._grid.size), game._grid.size)
        taken = max(0, len(cells) - random.randint(12, 26))
        split = random.randint(taken // 3, 2 * taken // 3)
        attack, defence = set(cells[:split]), set(cells[split:taken])
        if 0 not in needs_of(game, attack, defence):
            mode, turns = random.choice([ATTACKING, DEFENDING]) | ENTERING, random.choice([4, 64])
            answers.add(prover.attacker_wins(attack, defence, mode, turns, Budget())[0])
    assert answers == {True, False}
    assert prover._runner.board["checks_zones"] == 1
    assert prover._runner.board["wrong_zones"] == 0


def test_the_zones_hold_for_tangled_lines_too(monkeypatch):
    """On a grid, a dominated move's deputy is nearly always in the zone for some other reason.

    Most often a pairing has used it. Lines that are listed many times are too many for a pairing.
    """
    monkeypatch.setenv(CHECK_ZONES, "1")
    random, game, answers = Random(0), MNK(4, 4, 3), set()
    for _ in range(5_000):
        cells = range(random.randint(6, 14))
        lines = [random.sample(cells, random.randint(2, 4)) for _ in range(random.randint(3, 12))]
        MakerBreakerProver.lines = lines * random.choice([1, 256 // len(lines)])
        try:
            prover = MakerBreakerProver(game, 100_000, 1)
        finally:
            MakerBreakerProver.lines = None
        for mode in ATTACKING, DEFENDING:
            answers.add(prover.attacker_wins([], [], mode | ENTERING, 64, Budget())[0])
    assert answers == {True, False}
