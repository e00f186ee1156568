"""A chess position is an immutable value, which includes the history that the rules depend on."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Self

import chess
from chess import KING, PAWN, Board, Move

from unbeatable.engine.game import Player, check_move, is_built_in
from unbeatable.engine.tactical import Tactical
from unbeatable.engine.view import Cell, View
from unbeatable.games.chess import notation, tactics
from unbeatable.games.chess.evaluation import PIECE_SQUARE, evaluate_board, piece_square_sum
from unbeatable.games.editing import ERASER, Editable

_FIFTY_MOVES = 100
"""The fifty-move rule draws the game after this many plies with no capture or pawn move."""

_SIDES = {chess.WHITE: Player.MAX, chess.BLACK: Player.MIN}
_PIECES = {
    f"{chess.COLOR_NAMES[colour]} {chess.piece_name(kind)}": chess.Piece(kind, colour)
    for colour in _SIDES
    for kind in reversed(chess.PIECE_TYPES)
}


@dataclass(frozen=True)
class Chess(Tactical[Move], Editable):
    """This is a position of chess. White is MAX, and a draw that could be claimed ends the game."""

    _board: Board = field(default_factory=Board, compare=False)
    """This python-chess board is never changed, because each move is made on a copy."""
    _earlier: tuple[Hashable, ...] = field(default=(), repr=False)
    """These are the repetition keys of the positions since the last capture or pawn move."""
    _piece_squares: complex | None = field(default=None, compare=False, repr=False)
    _placement: Hashable = field(init=False, repr=False)
    _clock: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        board, state = self._board, vars(self)
        if _SIDES[board.turn] != self.turn:
            board = state["_board"] = board.copy(stack=False)
            board.turn, board.ep_square = not board.turn, None
        if self._piece_squares is None:
            state["_piece_squares"] = piece_square_sum(board)
        state["_clock"] = board.halfmove_clock
        state["_placement"] = (
            board.occupied_co[board.turn],
            board.kings | board.queens | board.rooks,
            board.kings | board.bishops | board.knights,
            board.queens | board.bishops | board.pawns,
            board.turn,
            board.castling_rights,
            board.ep_square if board.ep_square and board.has_legal_en_passant() else None,
        )

    def moves(self) -> list[Move]:
        return list(self._board.generate_legal_moves())

    def play(self, move: Move, /) -> Self:
        if not (isinstance(move, Move) and self.is_legal(move)):
            check_move(self, move)
        return self._pushed(move)

    def _hook_play_legal(self, move: Move) -> Self:
        return self._pushed(move) if is_built_in(self) else self.play(move)

    def _pushed(self, move: Move) -> Self:
        board = self._board.copy(stack=False)
        board.push(move)
        earlier = (*self._earlier, self._placement) if board.halfmove_clock else ()
        return type(self)(board, earlier, self._piece_squares_after(move), turn=_SIDES[board.turn])

    def _piece_squares_after(self, move: Move) -> complex | None:
        """Return the piece-square sum after a move, or None for castling and en passant.

        Those moves are so rare that the sum is simply computed afresh after them.
        """
        board, start, end = self._board, move.from_square, move.to_square
        piece, taken = board.piece_type_at(start) or 0, board.piece_type_at(end)
        if (piece == KING and abs(start - end) == 2) or (piece == PAWN and end == board.ep_square):
            return None
        squares = PIECE_SQUARE[board.turn]
        change = squares[move.promotion or piece][end] - squares[piece][start]
        return (
            (self._piece_squares or 0)
            + change
            - (PIECE_SQUARE[not board.turn][taken][end] if taken else 0)
        )

    def outcome(self) -> int | None:
        if not any(self._board.generate_legal_moves()):
            return self.turn.other if self._hook_in_check() else 0
        repeated = self._earlier.count(self._placement) >= 2
        return (
            0
            if repeated or self._clock >= _FIFTY_MOVES or self._has_insufficient_material()
            else None
        )

    def _hook_draw_rule(self) -> str:
        if not self.moves():
            return "stalemate"
        if self._has_insufficient_material():
            return "insufficient material"
        return "the fifty-move rule" if self._clock >= _FIFTY_MOVES else "threefold repetition"

    def _has_insufficient_material(self) -> bool:
        board = self._board
        return not board.pawns | board.rooks | board.queens and board.is_insufficient_material()

    # The methods below give the searches their knowledge of chess.

    def estimate(self) -> float:
        return round(evaluate_board(self._board, self._piece_squares or 0)) / 100

    def candidates(self) -> list[Move]:
        return tactics.best_first(self._board)

    def forcing_moves(self) -> list[Move]:
        return tactics.sound_captures(self._board)

    def checks(self) -> Iterator[Move]:
        return tactics.checks(self._board)

    def gain(self, move: Move, /) -> float:
        return tactics.gain(self._board, move) / 100

    def _hook_repetition_key(self) -> Hashable:
        return self._placement

    def seems_drawn(self) -> bool:
        if self._clock >= _FIFTY_MOVES:
            return self.outcome() == 0
        return self._placement in self._earlier or self._has_insufficient_material()

    def _hook_in_check(self) -> bool:
        return self._board.is_check()

    def is_legal(self, move: Move, /) -> bool:
        """Say whether a move is legal.

        python-chess would also accept a king's move onto its own rook, as a way to write castling.
        """
        board = self._board
        return board.color_at(move.to_square) != board.turn and board.is_legal(move)

    def null_move(self) -> Self | None:
        """Return the position after a pass, for null-move pruning.

        Return None if the mover has only a king and pawns, because zugzwang is common then.
        """
        board = self._board
        if not board.occupied_co[board.turn] & ~board.pawns & ~board.kings:
            return None
        return type(self)(board, (), self._piece_squares, turn=self.turn.other)

    # The methods below read and write positions and moves.

    @property
    def game_name(self) -> str:
        return "chess"

    def player_name(self, player: Player) -> str:
        return "White" if player == Player.MAX else "Black"

    def notation(self, move: Move, /) -> str:
        return move.uci()

    def label(self, move: Move, /) -> str:
        return self._board.copy(stack=False).san(move)

    def read_move(self, text: str, /) -> Move:
        return notation.read_move(self._board.copy(stack=False), str(text))

    def __str__(self) -> str:
        return self._board.fen()

    def read_position(self, text: str, /) -> Self:
        board = notation.read_board(str(text))
        return type(self)(board, turn=_SIDES[board.turn])

    def view(self) -> View:
        cells, outcome = [Cell()] * 64, self.outcome()
        for square, piece in self._board.piece_map().items():
            mated = piece.piece_type == KING and outcome == -_SIDES[piece.color]
            cells[chess.square_mirror(square)] = _cell(piece, mated)
        return View(
            columns=tuple(chess.FILE_NAMES),
            rows=tuple(reversed(chess.RANK_NAMES)),
            cells=tuple(cells),
            picks={
                move.uci(): tuple(map(chess.square_mirror, (move.from_square, move.to_square)))
                for move in (self.moves() if outcome is None else ())
            },
            move_help=notation.MOVE_HELP,
            surface="chequered",
        )

    def _editor_brushes(self) -> dict[str, Cell]:
        return {name: _cell(piece) for name, piece in _PIECES.items()} | {ERASER: Cell()}

    def _editor_paint(self, row: int, column: int, brush: str) -> Self:
        """Return the position with one square painted.

        A king or a rook that is painted on its starting square regains its right to castle.
        """
        board, square = self._board.copy(stack=False), chess.square(column, 7 - row)
        board.set_piece_at(square, _PIECES.get(brush))
        home = chess.BB_RANKS[7 - row] if brush.endswith("king") else chess.BB_SQUARES[square]
        board.castling_rights |= home & chess.BB_CORNERS
        board.castling_rights, board.ep_square = board.clean_castling_rights(), None
        board.halfmove_clock, board.fullmove_number = 0, 1
        return type(self)(board, turn=self.turn)


def _cell(piece: chess.Piece, decisive: bool = False) -> Cell:
    # The selector asks for plain text, so that a pawn is not drawn as an emoji.
    figure = piece.unicode_symbol() + "\N{VARIATION SELECTOR-15}"
    return Cell(piece.symbol(), _SIDES[piece.color], decisive=decisive, figure=figure)
