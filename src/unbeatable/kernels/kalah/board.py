"""The board for Kalah: each side's pits are one word, with a byte for each pit.

The stores are left out. What a side can still gain does not depend on them, so many positions of
the game are one here.
"""

from math import comb

from unbeatable.games.kalah import MAX_PITS, Kalah
from unbeatable.kernels.parallel import CONTROL, Board
from unbeatable.kernels.target import from_dtype, np, word_helper

MOST_SEEDS = 127
WEIGHED_PLIES = 128
MOST_IN_AN_ENDING = 40

_BOARD = np.dtype(
    [
        *CONTROL,
        ("pits", np.int64),
        ("captures_nothing", np.int64),
        ("bucket_shift", np.uint64),
        ("ending_seeds", np.int64),  # A position with up to this many is in the table of endings.
        # For a pit and its seeds: what they add to each side and to the store, and the last hole.
        ("sown", np.int64, (MAX_PITS, MOST_SEEDS + 1, 4)),
        ("binomials", np.int64, (2 * MAX_PITS, MOST_IN_AN_ENDING + 1)),
        ("weight", np.int64, (WEIGHED_PLIES + 1, MAX_PITS)),
    ],
    align=True,
)
BOARD = from_dtype(_BOARD)


def as_word(pits: list[int]) -> int:
    return int.from_bytes(bytes(pits), "little")


def endings_with(seeds: int, pits: int) -> int:
    """How many ways there are to put up to so many seeds in both sides' pits."""
    return comb(seeds + 2 * pits, seeds)


def new_board(game: Kalah) -> Board:
    board, pits = np.zeros(1, _BOARD)[0], game.pits
    board["pits"], board["captures_nothing"] = pits, game.captures_nothing
    for pit in range(pits):
        holes = [0] * (2 * pits + 1)
        for seeds in range(1, MOST_SEEDS + 1):
            holes[last := (pit + seeds) % len(holes)] += 1
            sides = as_word(holes[:pits]), as_word(holes[pits + 1 :])
            board["sown"][pit, seeds] = *sides, holes[pits], last
    for hole in range(2 * pits):
        board["binomials"][hole] = [comb(n + hole, hole + 1) for n in range(MOST_IN_AN_ENDING + 1)]
    return board


@word_helper
def seeds_in(side: int, pit: int) -> int:
    return side >> 8 * pit & 255


@word_helper
def total(side: int) -> int:
    return side * 0x0101010101010101 >> 56 & 255


@word_helper
def sow(board: Board, own: int, rival: int, pit: int) -> tuple[int, int, int, bool]:
    """Both sides after a move, the seeds that it gains, and whether its player moves again.

    A move that ends the game gains the mover's remaining seeds too, and leaves both sides empty.
    """
    seeds = seeds_in(own, pit)
    own += board.sown[pit, seeds, 0] - (seeds << 8 * pit)
    rival += board.sown[pit, seeds, 1]
    gained, last = board.sown[pit, seeds, 2], board.sown[pit, seeds, 3]
    if last < board.pits and seeds_in(own, last) == 1:
        opposite = board.pits - 1 - last
        taken = seeds_in(rival, opposite)
        if taken or board.captures_nothing:
            own, rival = own - (1 << 8 * last), rival - (taken << 8 * opposite)
            gained += taken + 1
    if not own or not rival:
        return 0, 0, gained + total(own), False
    return own, rival, gained, last == board.pits


@word_helper
def key_of(board: Board, own: int, rival: int) -> int:
    """Return the pits in unary, with a one for each pit and a zero for each seed."""
    key = 0
    for pit in range(board.pits):
        key = ((key << 1 | 1) << seeds_in(own, pit) + 1 | 1) << seeds_in(rival, pit)
    return key


@word_helper
def index_of(board: Board, own: int, rival: int) -> int:
    """Return an ending's index in the combinatorial number system. Fewer seeds come first."""
    index = seeds = 0
    for pit in range(board.pits):
        index += board.binomials[2 * pit, seeds + seeds_in(own, pit)]
        seeds += seeds_in(own, pit) + seeds_in(rival, pit)
        index += board.binomials[2 * pit + 1, seeds]
    return index
