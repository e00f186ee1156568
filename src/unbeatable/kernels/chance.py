"""The two passes of value iteration, compiled from the very source that Python runs."""

from typing import Any

import numba
import numpy as np

from unbeatable.engine.search.value_iteration import Step, deflate, sweep
from unbeatable.kernels.jit import kernel

_WORDS, _FLOATS = numba.int64[::1], numba.float64[::1]


def _compiled(step: Step, last: Any) -> Step:
    run = kernel(numba.float64(_WORDS, _WORDS, _WORDS, _FLOATS, _FLOATS, last))(step)
    kinds: dict[str, Any] = {"q": np.int64, "d": np.float64}
    return lambda *arrays: run(*(np.frombuffer(each, kinds[each.typecode]) for each in arrays))


PASSES = _compiled(sweep, _WORDS), _compiled(deflate, _FLOATS)
