"""This module gives the static evaluation of a chess position for White, in centipawns.

It is a tapered evaluation. Each term is a complex number, whose real part is its worth in the
middlegame and whose imaginary part is its worth in the endgame. The two are blended by the phase,
which measures how many pieces are left.
"""

from functools import lru_cache

import chess
from chess import BB_FILES, BB_RANKS, BISHOP, BLACK, KING, KNIGHT, PAWN, QUEEN, ROOK, WHITE

PIECE_VALUE = (0, 100, 320, 330, 500, 950, 0)
"""This gives the material value of each piece type, by python-chess's number for the type."""

_BISHOP_PAIR = 25 + 45j
_WEAK_PAWN = 10 + 15j
_PASSED_PAWN = (0, 5j, 10j, 8 + 22j, 20 + 45j, 40 + 85j, 70 + 130j, 0)
_SHELTERING_PAWN = 12
_ROOK_WITH_NO_PAWN_AHEAD = 18 + 8j
_TEMPO = 10
_OPENING_PHASE = 24


def _on_square(piece: int, square: int) -> complex:
    """Return the value of a white piece on a square: its material, and a bonus for the square."""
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
    return PIECE_VALUE[piece] * (1 + 1j) + bonus


PIECE_SQUARE: list[list[list[complex]]] = [
    [[]]
    + [
        [_on_square(piece, at) if colour else -_on_square(piece, at ^ 56) for at in range(64)]
        for piece in chess.PIECE_TYPES
    ]
    for colour in (BLACK, WHITE)
]
"""These are the piece-square tables, indexed by colour, piece type and square."""

_NEARBY_FILES = [BB_FILES[max(0, f - 1)] | BB_FILES[f] | BB_FILES[min(7, f + 1)] for f in range(8)]
"""For each file, this has a bitboard of that file and its neighbours."""
_ABOVE = [sum(BB_RANKS[rank + 1 :]) for rank in range(8)]
"""For each rank, this has a bitboard of all the higher ranks."""


def piece_square_sum(board: chess.Board) -> complex:
    """Return the sum of `PIECE_SQUARE` over the pieces on the board."""
    pieces = board.piece_map().items()
    return sum((PIECE_SQUARE[piece.color][piece.piece_type][at] for at, piece in pieces), 0j)


def evaluate_board(board: chess.Board, piece_squares: complex) -> float:
    """Return White's lead in centipawns.

    `piece_squares` is the board's `piece_square_sum`, which the caller updates move by move.
    """
    black, white = board.occupied_co[BLACK], board.occupied_co[WHITE]
    pawns, kings, rooks, bishops = board.pawns, board.kings, board.rooks, board.bishops
    total = piece_squares + _structure(pawns & white, pawns & black, kings & white, kings & black)
    total += _ROOK_WITH_NO_PAWN_AHEAD * (
        (rooks & white & _open_files(pawns & white)).bit_count()
        - (rooks & black & _open_files(pawns & black)).bit_count()
    )
    pairs = ((bishops & white).bit_count() > 1) - ((bishops & black).bit_count() > 1)
    total += _BISHOP_PAIR * pairs

    minors = (board.knights | bishops).bit_count()
    phase = min(_OPENING_PHASE, minors + 2 * rooks.bit_count() + 4 * board.queens.bit_count())
    score = (total.real * phase + total.imag * (_OPENING_PHASE - phase)) / _OPENING_PHASE
    if not pawns & (white if score > 0 else black):
        score = _without_pawns(score, kings)
    return score + (_TEMPO if board.turn else -_TEMPO)


def _without_pawns(score: float, kings: int) -> float:
    """Return the adjusted score of a position in which the side that leads has no pawns.

    A small lead rarely wins, so it is scaled down. A big lead gets a bonus as the kings draw
    closer, because the king must help to mate.
    """
    if abs(score) < PIECE_VALUE[ROOK] - PIECE_VALUE[PAWN]:
        return score / 4
    nearness = 7 - chess.square_distance(chess.lsb(kings), chess.msb(kings))
    return score + (12 * nearness if score > 0 else -12 * nearness)


@lru_cache(maxsize=4096)
def _open_files(pawns: int) -> int:
    """Return a bitboard of the files that have none of these pawns."""
    return sum(file for file in BB_FILES if not file & pawns)


@lru_cache(maxsize=4096)
def _structure(white: int, black: int, white_king: int, black_king: int) -> complex:
    """Return White's lead in pawn structure and king shelter, from bitboards of pawns and kings."""
    flip = chess.flip_vertical
    return _pawns(white, black, white_king) - _pawns(flip(black), flip(white), flip(black_king))


def _pawns(own: int, rival: int, king: int) -> complex:
    """Return the score of one side's pawns and king shelter. That side must move up the board."""
    rank, file = divmod(chess.lsb(king), 8)
    shelter = own & _NEARBY_FILES[file] & _ABOVE[rank] & ~_ABOVE[min(7, rank + 2)]
    total = complex(_SHELTERING_PAWN * min(3, shelter.bit_count()))
    for square in chess.scan_forward(own):
        rank, file = divmod(square, 8)
        doubled = own & BB_FILES[file] & _ABOVE[rank]
        isolated = not own & _NEARBY_FILES[file] & ~BB_FILES[file]
        weaknesses = bool(doubled) + isolated
        total -= _WEAK_PAWN * weaknesses
        if not doubled and not rival & _NEARBY_FILES[file] & _ABOVE[rank]:
            total += _PASSED_PAWN[rank]
    return total
