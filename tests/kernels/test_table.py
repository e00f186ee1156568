import numba
import numpy as np

from unbeatable.kernels.question import NO, UNKNOWN, YES
from unbeatable.kernels.table import Table, entry_type, look_up, store


@numba.njit
def store_all(entries, keys):
    for number, key in enumerate(keys):
        store(entries, key, 1, 5, YES if number % 2 else NO, number % 7)


@numba.njit
def look_up_all(entries, keys, mode, turns):
    return np.array([look_up(entries, key, mode, turns) for key in keys])


def test_entries_survive_growth_and_answer_only_their_own_question():
    keys = np.random.default_rng(1).integers(0, 1 << 64, (30_000, 2), np.uint64)
    table = Table(entry_type(2), 5_000_000)
    store_all(table.entries, keys)
    before = look_up_all(table.entries, keys, 1, 5)
    assert set(before[::2]) == {NO, UNKNOWN}
    assert set(before[1::2]) == {YES, UNKNOWN}

    while table.nodes_until_full is not None:
        table.grow()
    assert 4_999_000 < table.entries.nbytes <= 5_000_000
    assert (look_up_all(table.entries, keys, 1, 5) == before).all()

    assert set(look_up_all(table.entries, keys, 1, 4)) == {NO, UNKNOWN}
    assert set(look_up_all(table.entries, keys, 1, 6)) == {YES, UNKNOWN}
    assert set(look_up_all(table.entries, keys, 2, 5)) == {UNKNOWN}
    assert set(look_up_all(table.entries, keys ^ np.uint64(1 << 63), 1, 5)) == {UNKNOWN}
