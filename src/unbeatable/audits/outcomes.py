"""Lists the ways in which some random choices can fall, by trying them."""

from collections import deque

from unbeatable.audits.bots.bot import Draw


class Outcomes:
    """Each try shows which choices came up. Every outcome that it passed by is tried later."""

    def __init__(self, most: int) -> None:
        self.can_be_listed = True
        self._most = most
        self._untried: deque[tuple[Draw, ...]] = deque([()])
        self._planned: tuple[Draw, ...] = ()

    @property
    def are_all_tried(self) -> bool:
        return self.can_be_listed and not self._untried

    def plan(self) -> tuple[Draw, ...]:
        """The first draws of the next try."""
        self._planned = self._untried.popleft() if self._untried else ()
        return self._planned

    def record(self, draws: tuple[Draw, ...], hidden_chance: bool) -> None:
        self.can_be_listed &= not hidden_chance
        outcomes = 1
        for place, (choice, count) in enumerate(draws):
            if (outcomes := outcomes * count) > self._most:
                self.can_be_listed = False
                return
            if place >= len(self._planned):
                others = (other for other in range(count) if other != choice)
                self._untried += [(*draws[:place], (other, count)) for other in others]
