"""Finds wins by a run of fours in gomoku, with none of the engine's code."""

from collections import defaultdict

from benchmarks.rules import lines
from unbeatable import MNK

SIDE = 15
LINES = lines(SIDE, SIDE, 5)
THROUGH = [[line for line in LINES if cell in line] for cell in range(SIDE * SIDE)]


def gaps(own, rival, missing):
    """The empty cells of the lines that lack just this many of one side's marks."""
    counts = defaultdict(int)
    for cell in own:
        for line in THROUGH[cell]:
            counts[tuple(line)] += 1
    open_lines = [line for line, n in counts.items() if n == 5 - missing and rival.isdisjoint(line)]
    return {cell for line in open_lines for cell in line} - own


def wins_by_fours(own, rival, plies):
    if gaps(own, rival, 1):
        return True
    blocks = gaps(rival, own, 1)
    if plies < 3 or len(blocks) > 1:
        return False
    for cell in gaps(own, rival, 2):
        if not blocks or cell in blocks:
            reply = min(gaps(own | {cell}, rival, 1))
            if wins_by_fours(own | {cell}, rival | {reply}, plies - 2):
                return True
    return False


def positions_with_a_run(random, count):
    """For 3, 5, 7 and 9 plies, `count` positions whose shortest run is that long."""
    found = {3: [], 5: [], 7: [], 9: []}
    while any(len(positions) < count for positions in found.values()):
        side = random.choice([8, 11, SIDE])
        top, left = random.randint(0, SIDE - side), random.randint(0, SIDE - side)
        area = [(top + row) * SIDE + left + col for row in range(side) for col in range(side)]
        cells = random.sample(area, 2 * random.randint(side, side * side // 5))
        own, rival = set(cells[::2]), set(cells[1::2])
        if any(own >= set(line) or rival >= set(line) for line in LINES):
            continue
        plies = next((n for n in (1, *found) if wins_by_fours(own, rival, n)), None)
        if plies in found and len(found[plies]) < count:
            marks = ("X" if at in own else "O" if at in rival else "." for at in range(SIDE * SIDE))
            found[plies].append(MNK(SIDE, SIDE, 5, cells="".join(marks)))
    return found
