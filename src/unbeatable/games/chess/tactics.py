"""This module generates and orders chess moves: captures, promotions and checks."""

from collections.abc import Iterator

import chess
from chess import BB_SQUARES, PAWN, QUEEN, Board, Move

from unbeatable.games.chess.evaluation import PIECE_SQUARE, PIECE_VALUE

_ABOUT_EQUAL = 50
"""A trade counts as even if it loses no more than this many centipawns."""
_SEVENTH_RANK = {chess.WHITE: chess.BB_RANK_7, chess.BLACK: chess.BB_RANK_2}


def gain(board: Board, move: Move) -> int:
    """Return the material that a move wins by capturing and by promoting, in centipawns."""
    taken = board.piece_type_at(move.to_square) or (PAWN if board.is_en_passant(move) else 0)
    return PIECE_VALUE[taken] + (
        PIECE_VALUE[move.promotion] - PIECE_VALUE[PAWN] if move.promotion else 0
    )


def best_first(board: Board) -> list[Move]:
    """Return every legal move, with the most promising first.

    Captures are ranked by MVV-LVA, which takes the most valuable victim first, with the least
    valuable attacker. Quiet moves are ranked by how much better the piece will stand.
    """
    squares, piece_at = PIECE_SQUARE[board.turn], board.piece_type_at
    rivals, sign = board.occupied_co[not board.turn], 1 if board.turn else -1

    def promise(move: Move) -> float:
        piece = piece_at(move.from_square) or 0
        if move.promotion or BB_SQUARES[move.to_square] & rivals:
            return 10 * gain(board, move) - PIECE_VALUE[piece] / 10
        return sign * (squares[piece][move.to_square] - squares[piece][move.from_square]).real

    return sorted(board.generate_legal_moves(), key=promise, reverse=True)


def sound_captures(board: Board) -> list[Move]:
    """Return the captures and the promotions to a queen, with the biggest gain first.

    A move is left out if it puts a piece on an attacked square for a clearly smaller gain.
    """
    turn = board.turn
    moves = list(board.generate_legal_captures())
    if promoting := board.pawns & board.occupied_co[turn] & _SEVENTH_RANK[turn]:
        moves += board.generate_legal_moves(promoting, chess.BB_ALL & ~board.occupied)
    scored = []
    for move in moves:
        won, risked = gain(board, move), PIECE_VALUE[board.piece_type_at(move.from_square) or 0]
        if move.promotion in (None, QUEEN) and (
            won + _ABOUT_EQUAL >= risked or not board.is_attacked_by(not turn, move.to_square)
        ):
            scored.append((10 * won - risked // 10, move))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [move for _, move in scored]


def checks(board: Board) -> Iterator[Move]:
    """Yield the moves that give a direct or a discovered check.

    Checks by castling, en passant or promotion may be missed.
    """
    turn, occupied = board.turn, board.occupied
    own = board.occupied_co[turn]
    king = chess.msb(board.kings & ~own)
    diagonal = chess.BB_DIAG_ATTACKS[king][chess.BB_DIAG_MASKS[king] & occupied]
    straight = (
        chess.BB_RANK_ATTACKS[king][chess.BB_RANK_MASKS[king] & occupied]
        | chess.BB_FILE_ATTACKS[king][chess.BB_FILE_MASKS[king] & occupied]
    )
    for pieces, targets in (
        (board.queens, diagonal | straight),
        (board.rooks, straight),
        (board.knights, chess.BB_KNIGHT_ATTACKS[king]),
        (board.bishops, diagonal),
    ):
        for start in chess.scan_reversed(pieces & own):
            if ends := board.attacks_mask(start) & targets & ~own:
                for end in chess.scan_reversed(ends):
                    if not board.is_into_check(move := Move(start, end)):
                        yield move

    targets = chess.BB_PAWN_ATTACKS[not turn][king]
    behind = (targets >> 8 | targets >> 16) if turn else (targets << 8 | targets << 16)
    if pawns := board.pawns & own & behind:
        yield from board.generate_legal_moves(pawns, targets)

    open_diagonal = chess.BB_DIAG_ATTACKS[king][0]
    open_straight = chess.BB_RANK_ATTACKS[king][0] | chess.BB_FILE_ATTACKS[king][0]
    aimed = open_diagonal & (board.bishops | board.queens)
    aimed |= open_straight & (board.rooks | board.queens)
    for slider in chess.scan_reversed(aimed & own):
        screen = chess.between(king, slider) & occupied
        if screen & own and screen.bit_count() == 1:
            yield from board.generate_legal_moves(screen, chess.BB_ALL & ~chess.ray(king, slider))
