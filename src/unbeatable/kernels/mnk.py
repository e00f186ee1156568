"""Exact search for k in a row, on boards of up to 64 cells.

A position is two sets, `ours` and `theirs`: the cells that the attacker and the defender hold or
may yet take. A cell in both is empty. A line is live for a side while it lies in that side's set
and the side has turns enough to fill it; only live lines are looked at.

An extra mark never hurts its owner. Most of the cuts rest on that, so none holds for misère.
"""

from unbeatable.kernels.bitboard import QUESTION, heaviest, key_of
from unbeatable.kernels.bits import NO_CELLS, Cells, count, first, lowest, rest
from unbeatable.kernels.compiler import helper, kernel
from unbeatable.kernels.question import (
    ATTACK,
    ATTACKING,
    BOTH,
    CERTAIN,
    DEFENCE,
    NO,
    ROOT,
    STOPPED,
    UNKNOWN,
    YES,
    Board,
    settled,
    too_light_to_win,
)
from unbeatable.kernels.table import Entries, look_up, store

BLOCK_ONLY = 4
"""A bit of the mode: the defender's own lines count for nothing (the maker-breaker game)."""


@helper
def keep_live_lines(
    board: Board, ply: int, side: int, usable: Cells, empty: Cells, turns: int
) -> tuple[Cells, Cells]:
    """List a side's live lines. Return their cells, and the cells that would complete one."""
    covered = threats = NO_CELLS
    kept = 0
    for index in range(board.line_count[ply - 1, side]):
        line = board.lines[ply - 1, side, index]
        missing = count(line & empty)
        live = ((line & ~usable) == NO_CELLS) & (missing <= turns)
        board.lines[ply, side, kept] = line
        kept += live
        covered |= line if live else NO_CELLS
        threats |= line if live & (missing == 1) else NO_CELLS
    board.line_count[ply, side] = kept
    return covered, threats & empty


@helper
def drop_paired_lines(board: Board, ply: int, empty: Cells) -> Cells:
    """Drop each attacking line with two empty cells of its own, and return the cells of the rest.

    The defender answers one of those cells with the other, at no cost anywhere else. That is
    sound only when the defender just blocks: otherwise the attacker may gain from the exchange.
    """
    while True:
        total = board.line_count[ply, ATTACK]
        covered = shared = NO_CELLS
        for index in range(total):
            shared |= covered & board.lines[ply, ATTACK, index]
            covered |= board.lines[ply, ATTACK, index]
        kept = 0
        for index in range(total):
            line = board.lines[ply, ATTACK, index]
            board.lines[ply, ATTACK, kept] = line
            kept += rest(line & empty & ~shared) == NO_CELLS
        board.line_count[ply, ATTACK] = kept
        if kept == total:
            return covered


@helper
def attack_weight(board: Board, ply: int, empty: Cells) -> int:
    total = 0
    for index in range(board.line_count[ply, ATTACK]):
        total += CERTAIN >> count(board.lines[ply, ATTACK, index] & empty)
    return total


@helper
def survey_forks(board: Board, ply: int, side: int, empty: Cells) -> tuple[Cells, Cells]:
    """The cells where a side makes a threat, and those where it makes two at once.

    `partners` is left holding, for each such cell, the cells that it would then threaten.
    """
    forcing = forks = NO_CELLS
    for index in range(board.line_count[ply, side]):
        cells = pair = board.lines[ply, side, index] & empty
        if count(pair) == 2:
            while cells:
                cell, move = first(cells), lowest(cells)
                known = board.partners[cell] if forcing & move else NO_CELLS
                board.partners[cell] = known | pair ^ move
                forks |= move if rest(board.partners[cell]) else NO_CELLS
                cells = rest(cells)
            forcing |= pair
    return forcing, forks


@helper
def fork_stoppers(board: Board, forks: Cells, empty: Cells) -> Cells:
    """The cells that spoil every fork: its own cell, or one of just two that it would threaten."""
    while forks:
        partners = board.partners[first(forks)]
        empty &= lowest(forks) | (partners if count(partners) == 2 else NO_CELLS)
        forks = rest(forks)
    return empty


@helper
def weigh_cells(board: Board, ply: int, empty: Cells, attacking: bool) -> None:
    """Give each cell the weight of its live lines, and its companions: the cells on all of them."""
    for cell in range(len(board.companions)):
        board.weight[ply, cell] = 0
        board.companions[cell] = empty
    for side in (ATTACK, DEFENCE):
        for index in range(board.line_count[ply, side]):
            cells = line = board.lines[ply, side, index] & empty
            weight = CERTAIN >> count(line)
            if side == DEFENCE and attacking:
                weight //= 2
            while cells:
                board.weight[ply, first(cells)] += weight
                board.companions[first(cells)] &= line
                cells = rest(cells)


@helper
def undominated(board: Board, moves: Cells) -> Cells:
    """Drop each move that has a companion still on the list.

    The companion is on every live line that the move is on. Swap the two cells in any game that
    follows, and its taker fills a line no later, the other side no sooner.
    """
    cells = moves
    while cells:
        if board.companions[first(cells)] & moves & ~lowest(cells):
            moves ^= lowest(cells)
        cells = rest(cells)
    return moves


@kernel(QUESTION)
def attacker_wins(
    board: Board, table: Entries, ours: Cells, theirs: Cells, mode: int, turns: int, ply: int
) -> int:
    """YES, NO or STOPPED."""
    if board.nodes >= board.node_limit:
        return STOPPED
    board.nodes += 1
    nodes_before = board.nodes
    attacking = (mode & ATTACKING) != 0
    success, failure = (YES, NO) if attacking else (NO, YES)

    empty = ours & theirs
    turns = min(turns, (count(empty) + attacking) // 2)
    attack_cells, attack_threats = keep_live_lines(board, ply, ATTACK, ours, empty, turns)
    if not attack_cells:
        return NO
    defence_cells = defence_threats = NO_CELLS
    board.line_count[ply, DEFENCE] = 0
    if not mode & BLOCK_ONLY:
        defence_cells, defence_threats = keep_live_lines(
            board, ply, DEFENCE, theirs, empty, turns - attacking
        )

    # Complete a line if you can. Otherwise one threat must be blocked, and two cannot be.
    wins = attack_threats if attacking else defence_threats
    blocks = defence_threats if attacking else attack_threats
    if wins:
        return settled(board, ply, first(wins), success)
    if rest(blocks):
        return failure

    if ply != ROOT:
        if not defence_cells:
            mode |= BLOCK_ONLY
            attack_cells = drop_paired_lines(board, ply, empty)
        if too_light_to_win(attack_weight(board, ply, empty), attacking):
            return NO

    # A cell on no live line is a pass, which never helps. Without such cells and marks, many
    # positions become one.
    empty &= attack_cells | defence_cells
    ours, theirs = ours & attack_cells | empty, theirs & defence_cells | empty
    key = key_of(board, ours, theirs)
    if ply != ROOT and not blocks:
        known = look_up(table, key, mode, turns)
        if known != UNKNOWN:
            return known

    moves = blocks
    if not blocks:
        counters, _ = survey_forks(board, ply, DEFENCE, empty)
        _, forks = survey_forks(board, ply, ATTACK, empty)
        if attacking and forks:
            return settled(board, ply, first(forks), YES)
        # An attacker who can't win even when the defender only blocks can't win.
        if not mode & BLOCK_ONLY and ply != ROOT and not forks:
            relaxed = attacker_wins(board, table, ours, theirs, mode | BLOCK_ONLY, turns, ply + 1)
            if relaxed != YES:
                return relaxed
        # Against a fork, the defender must spoil it or make a threat first.
        moves = fork_stoppers(board, forks, empty) | counters
        weigh_cells(board, ply, empty, attacking)
        moves = undominated(board, moves)

    answer = failure
    while moves and answer == failure:
        move = heaviest(board, ply, moves)
        moves ^= move
        if attacking:
            answer = attacker_wins(
                board, table, ours, theirs ^ move, mode ^ BOTH, turns - 1, ply + 1
            )
        else:
            answer = attacker_wins(board, table, ours ^ move, theirs, mode ^ BOTH, turns, ply + 1)
        settled(board, ply, first(move), answer)
    if answer != STOPPED and not blocks:
        store(table, key, mode, turns, answer, board.nodes - nodes_before)
    return answer
