"""The rules that Unbeatable and easyAI share in the benchmarks. A player is 1 or -1."""

from itertools import pairwise


def lines(cols: int, rows: int, k: int) -> list[list[int]]:
    return [
        [(row + n * down) * cols + col + n * right for n in range(k)]
        for row in range(rows)
        for col in range(cols)
        for right, down in ((1, 0), (0, 1), (1, 1), (-1, 1))
        if 0 <= col + (k - 1) * right < cols and row + (k - 1) * down < rows
    ]


class Cells:
    """A board as most people write it: a tuple, with 0 for an empty cell.

    A move is the cell that is marked, after the cell that is left if it is a slide.
    """

    def __init__(self, cols: int, rows: int, k: int, sliding: bool) -> None:
        self.size, self.pieces = cols * rows, k if sliding else None
        self.start = (0,) * self.size
        every = lines(cols, rows, k)
        self.through = [[line for line in every if cell in line] for cell in range(self.size)]
        self.slides = [
            step for line in every for way in (line, line[::-1]) for step in pairwise(way)
        ]

    def moves(self, board, player):
        if board.count(player) != self.pieces:
            return [(cell,) for cell, mark in enumerate(board) if not mark]
        return [(a, b) for a, b in self.slides if board[a] == player and not board[b]] or [()]

    def play(self, board, player, move):
        """The new board, and whether the move made a line."""
        if not move:
            return board, False
        cells = list(board)
        cells[move[0]] = 0
        cells[move[-1]] = player
        won = any(all(cells[cell] == player for cell in line) for line in self.through[move[-1]])
        return tuple(cells), won

    def is_full(self, board):
        return 0 not in board


class Bits(Cells):
    """A board tuned for speed: the mover's bits and the other side's. A move is bits to flip."""

    def __init__(self, cols: int, rows: int, k: int, sliding: bool) -> None:
        super().__init__(cols, rows, k, sliding)
        self.start = 0, 0
        self.bits = [1 << cell for cell in range(self.size)]
        self.full = sum(self.bits)
        self.through = {
            bit: [sum(1 << cell for cell in line) for line in lines]
            for bit, lines in zip(self.bits, self.through, strict=True)
        }
        self.slides = [1 << a | 1 << b for a, b in self.slides if a < b]

    def moves(self, board, player):
        own, rival = board
        if own.bit_count() != self.pieces:
            taken = own | rival
            return [bit for bit in self.bits if not taken & bit]
        return [m for m in self.slides if (m & own).bit_count() == 1 and not m & rival] or [0]

    def play(self, board, player, move):
        own = board[0] ^ move
        return (board[1], own), any(own & line == line for line in self.through.get(own & move, ()))

    def is_full(self, board):
        return board[0] | board[1] == self.full


def rules_for(game: str, style: str) -> Cells:
    """`game` is `tapatan` or a board such as `4x4x3`."""
    shape = (3, 3, 3) if game == "tapatan" else map(int, game.split("x"))
    return {"cells": Cells, "bits": Bits}[style](*shape, sliding=game == "tapatan")


def positions_of(rules: Cells) -> list[tuple[tuple[int, ...], int]]:
    """What to solve: the start, and in a game with slides every unfinished position after it."""
    found = [(rules.start, 1)]
    seen = set(found)
    for board, player in found if rules.pieces else ():
        for move in rules.moves(board, player):
            after, won = rules.play(board, player, move)
            if not won and (after, -player) not in seen:
                seen.add((after, -player))
                found.append((after, -player))
    return found
