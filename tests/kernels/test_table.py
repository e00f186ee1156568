import numba
import numpy as np
import pytest

from unbeatable.kernels.question import NO, UNKNOWN, YES
from unbeatable.kernels.table import Table, entry_type, look_up, store


@numba.njit
def store_all(entries, keys):
    for number, key in enumerate(keys):
        store(entries, key, 1, 5, YES if number % 2 else NO, number % 7)


@numba.njit
def look_up_all(entries, keys, mode, turns):
    return np.array([look_up(entries, key, mode, turns) for key in keys])


def go_on():
    pass


def random_keys(count):
    return np.random.default_rng(count).integers(0, 1 << 64, (count, 2), np.uint64)


def test_an_entry_answers_only_its_own_question():
    keys, entries = random_keys(1_000), Table(entry_type(2), 5_000_000).ready(go_on)
    store_all(entries, keys)
    assert list(look_up_all(entries, keys, 1, 5)) == [NO, YES] * 500
    assert list(look_up_all(entries, keys, 1, 4)) == [NO, UNKNOWN] * 500
    assert list(look_up_all(entries, keys, 1, 6)) == [UNKNOWN, YES] * 500
    assert set(look_up_all(entries, keys, 2, 5)) == {UNKNOWN}
    assert set(look_up_all(entries, keys ^ np.uint64(1 << 63), 1, 5)) == {UNKNOWN}


def test_entries_survive_growth_even_when_it_is_interrupted():
    keys, table = random_keys(200_000), Table(entry_type(2), 5_000_000)
    entries = table.ready(go_on)
    while table.nodes_until_review:
        store_all(entries, keys)
        before = look_up_all(entries, keys, 1, 5)
        with pytest.raises(StopIteration):
            table.ready(iter([None]).__next__)
        entries = table.ready(go_on)
        assert (look_up_all(entries, keys, 1, 5) == before).all()
    assert 4_999_000 < entries.nbytes <= 5_000_000
