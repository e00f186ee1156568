"""This module reads chess positions in FEN or EPD, and moves in SAN or UCI."""

import re
from collections.abc import Iterator
from contextlib import suppress

import chess
from chess import Status

from unbeatable.engine.errors import ImpossiblePositionError, InputError
from unbeatable.engine.words import quoted

MOVE_HELP = "a move such as e4, Nf3, O-O or e2e4"

_FAULTS = {
    Status.PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    Status.INVALID_EP_SQUARE: "no pawn has just passed over the en passant square",
    Status.OPPOSITE_CHECK: "the side that is not to move is in check",
    Status.IMPOSSIBLE_CHECK: "no last move could have given that check",
}
_FIELDS = (
    ("the side to move", "w or b", "[wb]"),
    ("the castling rights", "letters of KQkq, or -", "-|(?!.*(.).*\\1)[KQkq]{1,4}"),
    ("the en passant square", "a square on rank 3 or 6, or -", "-|[a-h][36]"),
)
_EPD_OPERATIONS = re.compile(r"[A-Za-z]\w*[ ;]|[A-Za-z]\w*$|;|$")


def read_board(text: str) -> chess.Board:
    """Return the board that a FEN or an EPD line describes. A FEN may omit its last four fields."""
    text = re.sub(r'^\[FEN "(.*)"\]$|^(?:position )?fen:? (.*)', r"\1\2", text.strip(), flags=re.I)
    if text.lower() in ("start", "startpos"):
        return chess.Board()
    rows, *fields = re.sub(r"(?<=\S);", " ;", text).split(maxsplit=4) or [""]
    _check_rows(rows)
    if not fields:
        raise InputError("the side to move is missing: write w or b after the board")
    for field, (name, wanted, pattern) in zip(fields, _FIELDS, strict=False):
        if not re.fullmatch(pattern, field):
            raise InputError(f"{name} must be {wanted}, not {quoted(field)}")
    side, castling, passant = [*fields, "-", "-"][:3]
    castling = "".join(sorted(castling))
    board = chess.Board(f"{rows} {side} {castling} {passant} {_counters(''.join(fields[3:]))}")

    if cause := next(_faults(board), None):
        raise ImpossiblePositionError(f"illegal position: {cause}")
    return board


def _faults(board: chess.Board) -> Iterator[str]:
    """Yield each reason why a board could not arise in a legal game."""
    for colour, name in ((chess.WHITE, "White"), (chess.BLACK, "Black")):
        if (kings := len(board.pieces(chess.KING, colour))) != 1:
            yield f"{name} has {kings} kings" if kings else f"{name} has no king"
        if len(board.pieces(chess.PAWN, colour)) > 8:
            yield f"{name} has more than 8 pawns"
        if board.occupied_co[colour].bit_count() > 16:
            yield f"{name} has more than 16 pieces"
    if board.castling_rights != board.clean_castling_rights():
        yield "a castling right has no king or rook on its starting square"
    if len(board.checkers()) > 2:
        yield "more than two pieces give check"
    status = board.status()
    yield from (cause for fault, cause in _FAULTS.items() if status & fault)


def _check_rows(text: str) -> None:
    rows = text.split("/")
    if len(rows) == 1:
        raise InputError(f"{quoted(text)} is not a FEN; write one such as {chess.STARTING_FEN}")
    if len(rows) != 8:
        raise InputError(f"a FEN has 8 ranks between its slashes, but this has {len(rows)}")
    for rank, row in zip(range(8, 0, -1), rows, strict=True):
        if odd := re.search("[^1-8pnbrqkPNBRQK]|[1-8]{2}", row):
            raise InputError(f"rank {rank} has {quoted(odd[0])}, not a piece or a count to 8")
        if (width := sum(int(sign) if sign.isdigit() else 1 for sign in row)) != 8:
            raise InputError(f"rank {rank} has {width} squares, not 8")


def _counters(text: str) -> str:
    """Return the halfmove clock and move number, from a FEN's last fields or EPD's operations."""
    numbers = re.match(r"(?:([0-9]{1,4})(?:\s+([0-9]{1,4}))?(?:\s+|$))?", text)
    assert numbers
    if not _EPD_OPERATIONS.match(text, numbers.end()):
        raise InputError(f"the move counters must be two whole numbers, not {quoted(text)}")
    operations = dict(re.findall(r"(?:^|;)\s*(hmvc|fmvn) ([0-9]{1,4}) ?(?=;|$)", text))
    return f"{numbers[1] or operations.get('hmvc', 0)} {numbers[2] or operations.get('fmvn', 1)}"


def read_move(board: chess.Board, text: str) -> chess.Move:
    """Return the legal move that a text gives in UCI or SAN, or raise `InputError`."""
    typed = re.sub(r"^\d+\.+ ?", "", text.strip()).rstrip("!?")
    with suppress(ValueError):
        if move := board.parse_uci(typed.lower().replace("-", "")):
            return move
    problem = f"{quoted(text)} is not a move; type {MOVE_HELP}"
    for spelling in (typed, typed.capitalize(), typed.upper()):
        try:
            if move := board.parse_san(spelling):
                return move
        except chess.AmbiguousMoveError:
            raise InputError(f"more than one piece can play {quoted(text)}; say which") from None
        except chess.IllegalMoveError:
            problem = f"{quoted(text)} is not a legal move{_why_not(board, typed)}"
        except ValueError:
            pass
    raise InputError(problem)


def _why_not(board: chess.Board, typed: str) -> str:
    """Return a clause that explains why a typed move is illegal, or else an empty string."""
    with suppress(ValueError):
        if board.parse_san(typed + "Q").promotion:
            return f"; name the new piece, as in {typed}q"
    return ": the king is in check" if board.is_check() else ""
