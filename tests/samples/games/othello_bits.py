"""Othello on two bit sets, with a spare bit after each row."""

from dataclasses import dataclass, replace

from unbeatable import Game


@dataclass(frozen=True)
class Othello(Game[int]):
    w: int
    board: int
    mine: int
    theirs: int

    @property
    def max_score(self):
        return self.board.bit_count()

    def places(self, mine, theirs):
        found = 0
        for d in (1, self.w - 1, self.w, self.w + 1):
            up, down = theirs & mine << d, theirs & mine >> d
            for _ in range(self.w - 4):
                up |= theirs & up << d
                down |= theirs & down >> d
            found |= up << d | down >> d
        return found & self.board & ~(mine | theirs)

    def moves(self):
        places = self.places(self.mine, self.theirs)
        if not places:
            yield 0
        while places:
            yield places & -places
            places &= places - 1

    def play(self, bit):
        flips = 0
        for d in (1, self.w - 1, self.w, self.w + 1):
            run, at = 0, bit << d
            while at & self.theirs:
                run, at = run | at, at << d
            if at & self.mine:
                flips |= run
            run, at = 0, bit >> d
            while at & self.theirs:
                run, at = run | at, at >> d
            if at & self.mine:
                flips |= run
        return replace(
            self, mine=self.theirs ^ flips, theirs=self.mine | flips | bit, turn=self.turn.other
        )

    def outcome(self):
        if self.places(self.mine, self.theirs) or self.places(self.theirs, self.mine):
            return None
        return (self.mine.bit_count() - self.theirs.bit_count()) * self.turn


def start(cols, rows):
    w = cols + 1
    at = 1 << (rows // 2 - 1) * w + cols // 2 - 1
    board = sum(((1 << cols) - 1) << r * w for r in range(rows))
    return Othello(w, board, at << 1 | at << w, at | at << w + 1)


def othello44():
    return start(4, 4)


def othello64():
    return start(6, 4)
