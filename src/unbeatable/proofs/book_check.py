"""These functions check a book's entries against the game's rules.

That is done for `book --check`, and before an unsigned book is trusted.
"""

from random import Random
from typing import Any, NamedTuple

from unbeatable.engine.backend import backend_for
from unbeatable.engine.blame import blaming_the_game
from unbeatable.engine.budget import Budget, LimitError
from unbeatable.engine.contract import UndeclaredMarginError
from unbeatable.engine.errors import InputError
from unbeatable.engine.game import Game, is_built_in, overrides, write_position
from unbeatable.engine.rank import DRAW, WIDEST_MARGIN, bounds_before, widest
from unbeatable.engine.search.bounds import Bounds, MoveBounds
from unbeatable.engine.search.prover import Prover
from unbeatable.games.user.margins import may_have_margins
from unbeatable.proofs.book import Book, Proved, key_of
from unbeatable.proofs.prover import BookProver


class Checked(NamedTuple):
    """This record says how much of a book was checked."""

    entries: int
    """The book has this many entries."""
    leaves: int
    """This many entries are *leaves*, which the rules and the other entries do not imply."""
    proved: int
    """This many leaves were proved again by a new search."""


def check_book(
    book: Book, start: Game[Any], memory: int, threads: int, seconds: float | None
) -> Checked:
    """Check a book's entries, and raise `InputError` if one is wrong.

    Each entry is compared with the entries for the positions after its moves. The leaves, which no
    other entries imply, are then proved afresh in a random order until `seconds` have passed.
    """
    budget = Budget()
    with blaming_the_game():
        entries = _with_positions(book, start)
        max_score = max(book.max_score, start.max_score, *(at.max_score for at, _ in entries))
        backend = backend_for(start, memory, threads, max_score)
        reader, leaves = BookProver(book, backend.prover(start, budget)), []
        for count, (position, row) in enumerate(entries):
            budget.news = f"{count:,} of the book's {len(entries):,} entries are checked"
            budget.report()
            if not _is_implied(position, row, reader):
                leaves.append((position, row))
        Random(0).shuffle(leaves)

        budget, proved = Budget(seconds), 0
        try:
            for position, row in leaves:
                budget.news = f"{proved:,} of the book's {len(leaves):,} leaves are proved afresh"
                if not _is_proved(position, row, backend.prover(position, budget), budget):
                    raise _wrong(book, position)
                proved += 1
        except LimitError:
            if seconds is None:
                raise InputError(f"proving {book.name} afresh needs a higher --memory") from None
    return Checked(len(entries), len(leaves), proved)


def sign_book(book: Book, start: Game[Any], memory: int, threads: int) -> None:
    """Prove every entry of a book whose rules are not known, and then record the rules in it.

    The file is changed in one step at the end, so an error or an interrupt leaves it as it was.
    """
    is_narrow = book.max_score <= 1 and may_have_margins(start)
    rows = [_allowing_margins(row) for row in book] if is_narrow else list(book)
    try:
        check_book(book, start, memory, threads, None)
    except UndeclaredMarginError:
        book.rewrite(rows, WIDEST_MARGIN)
        check_book(book, start, memory, threads, None)
    book.rewrite(rows, WIDEST_MARGIN if is_narrow else book.max_score)
    book.save()


def _allowing_margins(row: Proved) -> Proved:
    """Return an entry that took every win to be by 1, widened to hold for any margin.

    The new entry still says who wins, but no longer that the winner can do no better.
    """
    low, high = widest(WIDEST_MARGIN)
    return row._replace(
        low=row.low if row.low >= DRAW else low, high=row.high if row.high <= DRAW else high
    )


def _with_positions(book: Book, start: Game[Any]) -> list[tuple[Game[Any], Proved]]:
    """Return each entry of a book together with its position.

    A user's game may be unable to read a position's text. So its positions are found by playing
    from `start`, and only those that are not found in that way are read.
    """
    rows = list(book)
    keys = {row.key for row in rows} | {key for key, *_ in book.jobs()}
    found, pending = {write_position(start): start}, [start]
    if not is_built_in(start):
        for position in pending:
            for child in map(position.play, position.moves()):
                if child.outcome() is None and key_of(child) in keys:
                    if (text := write_position(child)) not in found:
                        pending.append(child)
                    found[text] = child
    return [
        (found[row.position] if row.position in found else start.read_position(row.position), row)
        for row in rows
    ]


def _own_bounds(position: Game[Any], max_score: int) -> Bounds[Any]:
    """Return the bounds on a position's rank before any search.

    They allow for the game's own `max_score` if it defines one, and otherwise for the argument.
    """
    return Bounds(position, position.max_score if overrides(position, "max_score") else max_score)


def _moves_of(position: Game[Any], row: Proved) -> list[Any]:
    """Return the moves that an entry claims will get its lower bound: its own move, or else all."""
    return list(position.moves()) if row.move is None else [position.read_move(row.move)]


def _is_implied(position: Game[Any], row: Proved, reader: BookProver[Any]) -> bool:
    """Say whether the rules and the other entries imply this one. Raise if they contradict it."""
    own = _own_bounds(position, reader.max_score)
    if own.finished or key_of(position) != row.key:
        raise _wrong(reader.book, position)
    if row.move is not None and row.move not in map(position.notation, position.moves()):
        raise _wrong(reader.book, position)
    implied = reader.backed_up(position)
    if row.low > implied.high or row.high < implied.low:
        raise _wrong(reader.book, position)

    def assured(option: MoveBounds[Any]) -> int:
        return bounds_before(*reader.ranks(option.reply.position), option.sign)[0]

    options = Bounds(position, reader.max_score).after(_moves_of(position, row))
    low = max(own.low, min(map(assured, options)))
    return row.low <= low and row.high >= min(own.high, implied.high)


def _is_proved(position: Game[Any], row: Proved, prover: Prover[Any], budget: Budget) -> bool:
    """Say whether a new search confirms both of an entry's bounds, and its move."""
    bounds = _own_bounds(position, prover.max_score)
    moves = _moves_of(position, row) if row.low > bounds.low else []
    options = Bounds(position, prover.max_score).after(moves)
    gets_low = all(prover.move_reaches(option, row.low, budget) for option in options)
    return gets_low and not prover.reaches(bounds, row.high + 1, budget)


def _wrong(book: Book, position: Game[Any]) -> InputError:
    """Return the error to raise when a book has a wrong value for a position."""
    cause = "" if book.is_signed else ", so the rules may have changed since it was made"
    return InputError(f"the book {book.name} has a wrong value for {position}{cause}")
