"""Parallel search on a shared transposition table, and running a kernel within a budget.

The method is close to ABDADA. Every thread searches the same tree on a board of its
own. A node's first move often causes a cutoff, so all of them try that one; after it, each prefers
a move that no other has claimed. A thread that solves a node stops the others' work under it.
Claims only change the order of moves, so no race among them can change an answer.
"""

from collections.abc import Callable
from contextlib import suppress
from struct import Struct
from threading import Thread
from typing import Any, TypeVar, cast

from unbeatable.engine.budget import Budget
from unbeatable.kernels.double_word import like, width_of
from unbeatable.kernels.intrinsics import NO_CELLS, Cells, cell_bit, clear_lsb, lsb, neighbour, word
from unbeatable.kernels.target import helper, np, poll, run_watched

Board = Any
"""One thread's working memory: a NumPy record, which begins with the `CONTROL` fields."""

ROOT = 1
"""The position that is asked about is at this ply."""

ANY_CELL = -1
ANY_PLY = 1 << 20
SHARED_PLIES = 64

CONTROL = [
    ("padding", np.int64, (16,)),  # This keeps `nodes` off the last board's cache lines.
    ("nodes", np.int64),
    ("node_limit", np.int64),
    ("halted", np.int64),  # Another thread sets this to stop the search.
    ("cutoff_ply", np.int64),  # Another thread has solved this one's node at this ply.
    ("chosen", np.int64),  # This move at the root achieves the answer, if one is needed.
    ("thread", np.int64),  # This is the board's index among the threads' boards.
    ("thread_count", np.int64),
    ("polled_at", np.int64),  # WebAssembly last polled at this count of nodes.
    ("gap", np.int64, (8,)),  # This keeps `claims` off the cache line of `nodes`.
    ("claims", np.uint64, (SHARED_PLIES,)),  # For each ply, a node's tag and the cell being tried.
]


def initial_control(nodes: int) -> tuple[int, ...]:
    """Return the fields from `nodes` to `polled_at` for one thread that may search `nodes`."""
    return 0, nodes, False, ANY_PLY, ANY_CELL, 0, 1, 0


ALONE = word(0)
"""A node has this tag if its moves are not shared out among the threads."""

_CELL, _IN_USE = word(63), word(64)
_WEIGHT_OFFSET = 1 << 40


@helper
def is_out_of_budget(board: Board) -> bool:
    """Whether the run has used its nodes, or has been halted."""
    poll(board)
    return bool((board.nodes >= board.node_limit) | (board.halted != 0))


@helper
def must_stop(board: Board, ply: int) -> bool:
    """Whether to leave a node: the run is over, or another thread has solved one above it."""
    return bool(is_out_of_budget(board) | (ply > board.cutoff_ply))


@helper
def should_restart(board: Board, ply: int) -> bool:
    """Return whether a node should start again, after the search below it was stopped.

    It should if another thread has solved this very node, since the answer is then in the table.
    """
    if is_out_of_budget(board) or ply > board.cutoff_ply:
        return False
    board.cutoff_ply = ANY_PLY
    return True


@helper
def keep_root_move(board: Board, ply: int, cell: int) -> None:
    """Keep a move for the caller in Python, if this node is the root."""
    if ply == ROOT:
        board.chosen = cell


@helper
def with_root_move(board: Board, ply: int, cell: int, answer: int) -> int:
    """Keep the move for the caller if this node is the root, and return `answer` unchanged."""
    keep_root_move(board, ply, cell)
    return answer


@helper
def node_tag(board: Board, ply: int, hashed: int) -> int:
    """Return a node's tag in the threads' claims, or `ALONE` if its moves are not shared out."""
    is_shared = board.thread_count > 1 and ply < SHARED_PLIES
    return (hashed & ~_CELL) | _IN_USE if is_shared else ALONE


@helper
def claimed_moves(board: Board, ply: int, tag: int) -> Cells:
    """Return the cells that the threads are trying at a node, this thread's last one included."""
    cells = NO_CELLS
    for thread in range(board.thread_count):
        claim = neighbour(board, thread - board.thread).claims[ply]
        cells |= cell_bit(claim & _CELL) if claim & ~_CELL == tag else NO_CELLS
    return cells


@helper
def claim(board: Board, ply: int, tag: int, cell: int) -> None:
    """Tell the other threads that this one is trying a move at a node."""
    board.claims[ply] = tag | (word(cell) & _CELL)


@helper
def release_node(board: Board, ply: int, tag: int, is_solved: bool) -> None:
    """Drop this thread's claim at a node. If it is solved, stop the others' work under it."""
    if tag:
        board.claims[ply] = ALONE
        for thread in range(board.thread_count if is_solved else 0):
            other = neighbour(board, thread - board.thread)
            if other.claims[ply] & ~_CELL == tag:
                other.cutoff_ply = min(other.cutoff_ply, ply)


@helper
def highest_weighted(board: Board, ply: int, cells: Cells) -> Cells:
    """Return the set that holds just the cell with the highest `weight` among `cells`."""
    # A weight, made positive, and its cell go in one number, so that a tie goes to the lowest cell.
    most = 0
    while cells:
        cell = lsb(cells)
        most = max(most, (board.weight[ply, cell] + _WEIGHT_OFFSET) << 7 | (127 - cell))
        cells = clear_lsb(cells)
    return like(cells, 1) << word(127 - (most & 127))


@helper
def next_move(board: Board, ply: int, tag: int, moves: Cells, is_first: bool) -> Cells:
    """On a bitboard, claim and return the best move that no other thread is trying."""
    if tag and not is_first:
        # A claim has only six bits of a cell, so it covers that cell in both words of a wide board.
        claimed = like(moves, claimed_moves(board, ply, tag))
        free = moves & ~(claimed | claimed << word(width_of(moves) - 64))
        moves = free if free else moves
    move = highest_weighted(board, ply, moves)
    if tag:
        claim(board, ply, tag, lsb(move))
    return move


Answer = TypeVar("Answer")

_CONTROL = Struct("q" * len(initial_control(0)))
"""This writes all the control fields at once, since doing so by name outlasts an easy search."""


class Runner:
    """A runner runs a kernel in one thread or several, within a budget.

    Set up `board` before a run, and the other threads get copies of it. Compiled code can't see
    Ctrl-C or the clock, so the caller watches a long run and halts it. Only a run of up to
    `quick_nodes`, which takes a few milliseconds, is not watched.
    """

    def __init__(self, board: Board, quick_nodes: int, threads: int = 1, memory: int = 0) -> None:
        # The further boards count against the memory limit, and may take a quarter of it.
        extra = min(threads - 1, memory // 4 // board.itemsize)
        self.memory_left = memory - extra * board.itemsize
        self._quick_nodes = quick_nodes
        self.boards = np.zeros(1 + extra, board.dtype)
        self._bytes = memoryview(cast(Any, self.boards)).cast("B")
        self._bytes[: board.itemsize] = memoryview(board).cast("B")
        start = board.dtype.fields["nodes"][1]
        self._control = self._bytes[start : start + _CONTROL.size].cast("q")
        self.board: Board = self.boards[0]

    def run(self, search: Callable[[int], Answer], nodes: int, budget: Budget) -> list[Answer]:
        """Search until one thread has finished or used `nodes`, and return each thread's answer.

        `search` is given the index of its thread's board in `boards`.
        """
        budget.check()
        nodes = min(nodes, budget.node_limit - budget.nodes)
        _CONTROL.pack_into(self._control, 0, *initial_control(nodes))
        if nodes > self._quick_nodes:
            return self._run_threads(search, budget)
        answer = search(0)
        budget.nodes += self._control[0]
        return [answer]

    def _run_threads(self, search: Callable[[int], Answer], budget: Budget) -> list[Answer]:
        boards, before = self.boards, budget.nodes
        size = self.board.itemsize
        for start in range(size, len(self._bytes), size):
            self._bytes[start : start + size] = self._bytes[:size]
        boards["thread"], boards["thread_count"] = range(len(boards)), len(boards)
        halted, counts = boards["halted"], boards["nodes"]
        answers: list[Answer] = []

        def halt() -> None:
            halted[:] = True

        def work(thread: int) -> None:
            try:
                answers.append(search(thread))
            finally:
                halt()

        def lead() -> None:
            others = [Thread(target=work, args=[n], daemon=True) for n in range(1, len(boards))]
            with suppress(RuntimeError):  # The system may allow no more threads.
                for other in others:
                    other.start()
            work(0)
            for other in filter(Thread.is_alive, others):
                other.join()

        def watch() -> None:
            budget.nodes = before + int(counts.sum())
            budget.check_time()

        try:
            run_watched(lead, watch, halt)
        finally:
            budget.nodes = before + int(counts.sum())
        return answers
