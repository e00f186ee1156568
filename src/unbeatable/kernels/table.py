"""The memory of a kernel's transposition table, which all of its threads share."""

from collections.abc import Callable
from typing import Any

from unbeatable.engine.budget import Budget
from unbeatable.engine.errors import InputError
from unbeatable.kernels.target import np, untouched_pages

Entries = Any

_FIRST_BYTES = 1 << 20
_STEP = 1 << 14
_SAMPLE = 256


class SharedTable:
    """A table that starts small and doubles in place, so an easy position touches little memory.

    `rehash(entries, start, stop)` moves a range of entries to their places after a doubling. The
    table grows only once the request has searched `nodes_per_entry` nodes for each entry, and
    `used` names a field that is 0 in an unused entry.
    """

    def __init__(
        self,
        entry: "np.dtype[np.void]",
        memory: int,
        rehash: Callable[[Entries, int, int], None],
        used: str,
        nodes_per_entry: int = 0,
        least_bytes: int = 0,
    ) -> None:
        self._doublings = max(0, (memory // max(_FIRST_BYTES, least_bytes)).bit_length() - 1)
        pairs = (memory >> self._doublings) // (2 * entry.itemsize)
        try:
            pages = untouched_pages((2 * pairs << self._doublings) * entry.itemsize)
        except (OSError, MemoryError):
            raise InputError(
                f"this machine refuses a table of {memory // 1_000_000} MB; set less memory"
            ) from None
        self._whole = np.frombuffer(pages, entry)
        self._rehash, self._nodes_per_entry = rehash, nodes_per_entry
        self._unmoved = 0
        self._sample = self._whole[:_SAMPLE][used]
        self.entries = self._whole[: 2 * pairs]
        self.entries[used] = 0  # Fetch the first pages now.

    def ready(self, budget: Budget) -> Entries:
        """Return the entries, after doubling the table if that is due. No search may be running.

        Doubling a big table takes a while, so it is done in steps. The time may run out between
        them, and the next call goes on from there.
        """
        is_due = budget.nodes >= self._nodes_per_entry * len(self.entries) and self._doublings
        if is_due and not self._unmoved and 2 * np.count_nonzero(self._sample) > _SAMPLE:
            self._unmoved = len(self.entries)
            self.entries = self._whole[: 2 * self._unmoved]
            self._doublings -= 1
        while self._unmoved:
            budget.check_time()
            start = max(0, self._unmoved - _STEP)
            self._rehash(self.entries, start, self._unmoved)
            self._unmoved = start
        return self.entries

    def nodes_to_run(self, restarts: int, budget: Budget) -> int:
        """Return how many nodes a search may run before `ready` is due again.

        A restart repeats the work that the table has lost, so the runs must get longer to be sure
        of an end.
        """
        nodes = (
            max(1, self._nodes_per_entry) * len(self.entries)
            if self._doublings
            else budget.node_limit
        )
        return nodes + nodes * restarts // 8
