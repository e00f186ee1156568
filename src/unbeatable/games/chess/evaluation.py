"""How good a chess position looks for White, in hundredths of a pawn.

Each term is a complex number: the real part is its worth in the middlegame, and the imaginary
part in the endgame. The two are blended by the pieces that are left.
"""

from functools import lru_cache

import chess
from chess import BB_FILES, BB_RANKS, BISHOP, BLACK, KING, KNIGHT, PAWN, QUEEN, ROOK, WHITE

WORTH = (0, 100, 320, 330, 500, 950, 0)
"""By piece type."""

_BISHOP_PAIR = 25 + 45j
_WEAK_PAWN = 10 + 15j
_PASSED_PAWN = (0, 5j, 10j, 8 + 22j, 20 + 45j, 40 + 85j, 70 + 130j, 0)
_SHELTERING_PAWN = 12
_ROOK_WITH_NO_PAWN_AHEAD = 18 + 8j
_TEMPO = 10
_FULL_FORCE = 24


def _on_square(piece: int, square: int) -> complex:
    """A white piece's worth, with what its square adds."""
    file, rank = chess.square_file(square), chess.square_rank(square)
    inward, upward = min(file, 7 - file), min(rank, 7 - rank)
    centre = inward + upward + min(inward, upward) - 4
    undeveloped = -12 * (rank == 0)
    bonus = {
        PAWN: min(rank - 1, 3) * (0, 0, 5, 11)[inward] + (rank - 1) * 4j + 10j,
        KNIGHT: centre * (7 + 6j) + undeveloped - 20j,
        BISHOP: centre * (3 + 3j) + undeveloped + 6 * (inward == upward),
        ROOK: 3 * inward + (rank == 6) * (20 + 15j) + 25j,
        QUEEN: centre * (1 + 4j),
        KING: (15, 30, 10, -10)[inward] - 25 * min(rank, 4) + centre * 9j,
    }[piece]
    return WORTH[piece] * (1 + 1j) + bonus


SQUARES: list[list[list[complex]]] = [
    [[]]
    + [
        [_on_square(piece, at) if colour else -_on_square(piece, at ^ 56) for at in range(64)]
        for piece in chess.PIECE_TYPES
    ]
    for colour in (BLACK, WHITE)
]
"""By colour, piece type and square."""

_AROUND = [BB_FILES[max(0, f - 1)] | BB_FILES[f] | BB_FILES[min(7, f + 1)] for f in range(8)]
_ABOVE = [sum(BB_RANKS[rank + 1 :]) for rank in range(8)]


def placing(board: chess.Board) -> complex:
    """The sum over the pieces of `SQUARES`."""
    pieces = board.piece_map().items()
    return sum((SQUARES[piece.color][piece.piece_type][at] for at, piece in pieces), 0j)


def evaluate(board: chess.Board, placed: complex) -> float:
    """`placed` is the board's `placing`, which a position keeps up to date from move to move."""
    black, white = board.occupied_co[BLACK], board.occupied_co[WHITE]
    pawns, kings, rooks, bishops = board.pawns, board.kings, board.rooks, board.bishops
    total = placed + _structure(pawns & white, pawns & black, kings & white, kings & black)
    total += _ROOK_WITH_NO_PAWN_AHEAD * (
        (rooks & white & _open_files(pawns & white)).bit_count()
        - (rooks & black & _open_files(pawns & black)).bit_count()
    )
    pairs = ((bishops & white).bit_count() > 1) - ((bishops & black).bit_count() > 1)
    total += _BISHOP_PAIR * pairs

    minors = (board.knights | bishops).bit_count()
    force = min(_FULL_FORCE, minors + 2 * rooks.bit_count() + 4 * board.queens.bit_count())
    score = (total.real * force + total.imag * (_FULL_FORCE - force)) / _FULL_FORCE
    if not pawns & (white if score > 0 else black):
        score = _without_pawns(score, kings)
    return score + (_TEMPO if board.turn else -_TEMPO)


def _without_pawns(score: float, kings: int) -> float:
    """A small lead rarely wins now, and a big one needs the king's help to mate."""
    if abs(score) < WORTH[ROOK] - WORTH[PAWN]:
        return score / 4
    nearness = 7 - chess.square_distance(chess.lsb(kings), chess.msb(kings))
    return score + (12 * nearness if score > 0 else -12 * nearness)


@lru_cache(maxsize=4096)
def _open_files(pawns: int) -> int:
    return sum(file for file in BB_FILES if not file & pawns)


@lru_cache(maxsize=4096)
def _structure(white: int, black: int, white_king: int, black_king: int) -> complex:
    flip = chess.flip_vertical
    return _pawns(white, black, white_king) - _pawns(flip(black), flip(white), flip(black_king))


def _pawns(own: int, rival: int, king: int) -> complex:
    """One side's pawn structure and king shelter, with that side moving up the board."""
    rank, file = divmod(chess.lsb(king), 8)
    shelter = own & _AROUND[file] & _ABOVE[rank] & ~_ABOVE[min(7, rank + 2)]
    total = complex(_SHELTERING_PAWN * min(3, shelter.bit_count()))
    for square in chess.scan_forward(own):
        rank, file = divmod(square, 8)
        doubled = own & BB_FILES[file] & _ABOVE[rank]
        isolated = not own & _AROUND[file] & ~BB_FILES[file]
        total -= _WEAK_PAWN * (bool(doubled) + isolated)
        if not doubled and not rival & _AROUND[file] & _ABOVE[rank]:
            total += _PASSED_PAWN[rank]
    return total
