"""Exact search for k in a row when the defender only blocks: the maker-breaker game.

Each answer comes with a *zone*, the empty cells that its proof uses. It would still hold if the
losing side had all the other cells, so a move of theirs outside the zone needs no search.
"""

import numpy as np

from unbeatable.kernels.bits import NO_CELLS, Cells, count, first, lowest, rest
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.crew import (
    ALONE,
    ROOT,
    Board,
    leave,
    must_stop,
    next_move,
    resumes,
    settled,
    tag_of,
)
from unbeatable.kernels.lines.bitboard import (
    BLOCKED,
    FEW_CELLS,
    QUESTION,
    folded,
    image,
    original,
    unmirrored,
)
from unbeatable.kernels.lines.entries import look_up, scrambled, store
from unbeatable.kernels.lines.live import (
    fork_stoppers,
    survey_forks,
    undominated,
    unweigh,
    weigh_line,
)
from unbeatable.kernels.lines.pairing import free_pairs, full_pairing
from unbeatable.kernels.lines.question import (
    ATTACKING,
    BOTH,
    CERTAIN,
    NO,
    STOPPED,
    UNKNOWN,
    YES,
    too_light_to_win,
)
from unbeatable.kernels.table import Entries

BLOCK_ONLY, ENTERING = 4, 8
"""Bits of the mode: one for this search's entries, and one for the node where it begins."""

_FOREVER = 999

_NEARNESS = (4096 / 1.3 ** np.arange(20)).astype(np.int64)
"""A line's weight in the order of moves, by the cells that it lacks."""


@helper
def _keep_lines(
    board: Board, source: int, ply: int, ours: Cells, empty: Cells, turns: int
) -> tuple[Cells, Cells]:
    """List the live lines. Return the threats, and the cells of the lines that lack the time.

    A line that lacks all that its neighbour does is left out: it is never the first to be filled.
    """
    threats = late = NO_CELLS
    kept = 0
    for index in range(board.line_count[source, BLOCKED]):
        line = board.lines[source, BLOCKED, index]
        lacks = line & empty
        if line & ~ours or (kept and not board.lines[ply, BLOCKED, kept - 1] & empty & ~lacks):
            continue
        if count(lacks) > turns:
            late |= lacks
            continue
        while kept and not lacks & ~board.lines[ply, BLOCKED, kept - 1]:
            kept -= 1
        board.lines[ply, BLOCKED, kept] = line
        kept += 1
        threats |= NO_CELLS if rest(lacks) else lacks
    board.line_count[ply, BLOCKED] = kept
    return threats, late


@helper
def _weigh_unpaired_lines(board: Board, ply: int, empty: Cells) -> tuple[Cells, Cells, int]:
    """Drop the lines that free pairs guard. Return the pairs, and the rest's cells and weight."""
    paired = NO_CELLS
    while True:
        unweigh(board, ply, empty)
        covered, kept, weight = NO_CELLS, 0, 0
        for index in range(board.line_count[ply, BLOCKED]):
            line = board.lines[ply, BLOCKED, index]
            if not line & paired:
                board.lines[ply, BLOCKED, kept] = line
                covered, kept = covered | line, kept + 1
                weight += CERTAIN >> count(line & empty)
                weigh_line(board, ply, line & empty, _NEARNESS[count(line & empty)])
        board.line_count[ply, BLOCKED] = kept
        pairs = free_pairs(board, empty & covered)
        if not pairs:
            return paired, covered, weight
        paired |= pairs


@helper
def _favour_whole_tracks(board: Board, ply: int, empty: Cells) -> None:
    """A defender does well to kill all the lines of a row or diagonal: then it needs no pair."""
    index, total = 0, board.line_count[ply, BLOCKED]
    while index < total:
        head, common, weight = board.lines[ply, BLOCKED, index], empty, 0
        while index < total and (not weight or rest(board.lines[ply, BLOCKED, index] & head)):
            common &= board.lines[ply, BLOCKED, index]
            weight = max(weight, _NEARNESS[count(board.lines[ply, BLOCKED, index] & empty)])
            index += 1
        while common:
            board.weight[ply, first(common)] += weight
            common = rest(common)


@helper
def _free_threat(board: Board, forcing: Cells) -> Cells:
    """A move whose forced answer is on no line without it. The exchange costs nothing."""
    while forcing:
        pair = lowest(forcing) | board.partners[first(forcing)]
        if board.companions[first(pair ^ lowest(forcing))] == pair:
            return lowest(forcing)
        forcing = rest(forcing)
    return NO_CELLS


@helper
def _proved(board: Board, answer: int, zone: Cells, guarded: Cells) -> int:
    """A NO also needs the cells of the lines that were dropped."""
    board.zone = zone if answer == YES else zone | guarded
    return answer


@kernel(QUESTION)
def blocked_attacker_wins(
    board: Board, table: Entries, usable: Cells, free: Cells, asked: int, turns: int, ply: int
) -> int:
    """YES, NO or STOPPED, with its zone in `board.zone`.

    `usable` is the cells that the attacker holds or may take, and `free` the empty ones.
    """
    if must_stop(board, ply):
        return STOPPED
    board.nodes += 1
    nodes_before = board.nodes
    mode, attacking = asked & BOTH | BLOCK_ONLY, (asked & ATTACKING) != 0
    success, failure = (YES, NO) if attacking else (NO, YES)
    if asked & ENTERING and turns >= (count(free) + attacking) // 2:
        turns = _FOREVER

    source = 0 if asked & ENTERING else ply - 1
    threats, guarded = _keep_lines(board, source, ply, usable, free, turns)
    if threats and (attacking or rest(threats)):
        zone = lowest(threats) if attacking else lowest(threats) | lowest(rest(threats))
        return settled(board, ply, first(threats), _proved(board, YES, zone, guarded))

    paired, covered, weight = _weigh_unpaired_lines(board, ply, free)
    ours, empty, guarded = usable & covered, free & covered, guarded | paired
    # These cuts name no move, and a defender at the root needs one.
    may_cut = attacking or ply != ROOT
    if not covered or (may_cut and too_light_to_win(weight, attacking)):
        return _proved(board, NO, empty, guarded)

    moves = zone = threats
    # The key may hold lines that were dropped as late, and a stored zone leaves those out. A NO is
    # reused only with as few turns or fewer, so they were dropped on that path too, and `guarded`.
    key, mirror = folded(board, ours, empty)
    if not threats:
        known, known_zone = look_up(table, key, mode, turns)
        if known != UNKNOWN and (ply != ROOT or known == failure):
            return _proved(board, known, original(board, mirror, known_zone) & empty, guarded)
        forcing, forks = survey_forks(board, ply, BLOCKED, empty)
        moves, zone = fork_stoppers(board, lowest(forks) if attacking else forks, empty)
        if attacking and forks:
            return settled(board, ply, first(forks), _proved(board, YES, zone, guarded))
        pairs = full_pairing(board, ply, empty, not attacking) if may_cut else NO_CELLS
        if pairs:
            store(table, key, mode, turns, NO, image(board, mirror, pairs), 0)
            return _proved(board, NO, pairs, guarded)
        exchange = _free_threat(board, forcing) if attacking and turns == _FOREVER else NO_CELLS
        if exchange:
            moves, zone = exchange, exchange
        else:
            # A move that stands in for another must be in the zone, in case that one is.
            # A mirror image would bring the image of a zone, so then the zone is everything.
            moves, deputies = undominated(board, moves)
            distinct = unmirrored(board, ply, ours, empty, moves)
            zone = (zone | deputies) if distinct == moves else empty
            moves = distinct
        if not attacking:
            _favour_whole_tracks(board, ply, empty)

    tag = tag_of(board, ply, scrambled(key, mode)) if count(empty) > FEW_CELLS else ALONE
    is_first = True
    answer, later = failure, turns - (attacking and turns != _FOREVER)
    while moves and answer == failure:
        move, is_first = next_move(board, ply, tag, moves, is_first), False
        left = ours if attacking else ours ^ move
        answer = blocked_attacker_wins(
            board, table, left, empty ^ move, mode ^ BOTH, later, ply + 1
        )
        settled(board, ply, first(move), answer)
        moves &= board.zone  # It never has the move itself, which is no longer empty.
        zone = board.zone | (move if answer == success else zone)

    if answer != STOPPED and not threats:
        nodes = board.nodes - nodes_before
        store(table, key, mode, turns, answer, image(board, mirror, zone), nodes)
    leave(board, ply, tag, answer != STOPPED)
    if answer == STOPPED and resumes(board, ply):
        return blocked_attacker_wins(board, table, usable, free, asked, turns, ply)
    return _proved(board, answer, zone, guarded)
