"""This module chooses where the kernels run: as machine code, or as WebAssembly in a browser.

The built-in kernels and their drivers take their compiler, their array library, their memory and
their way to run a long search from here. A module that imports Numba or NumPy directly can't be
imported in a browser, so the engine does that module's work in Python there.
"""

import os
import sys
from typing import TYPE_CHECKING

__all__ = [
    "HAS_NUMBA",
    "compile_also",
    "from_dtype",
    "helper",
    "kernel",
    "np",
    "poll",
    "run_watched",
    "types",
    "untouched_pages",
    "word_helper",
]

HAS_NUMBA = sys.platform != "emscripten"

if TYPE_CHECKING or HAS_NUMBA:
    import numpy as np
    from numba import from_dtype, types

    from unbeatable.kernels.jit import compile_also, helper, kernel, word_helper
    from unbeatable.kernels.native import run_watched, untouched_pages

    # The app's build sets this variable, and turns the code that Numba makes into WebAssembly.
    if os.environ.get("UNBEATABLE_BUILDING_WASM"):
        from unbeatable.kernels.wasm.polling import poll
    else:
        from unbeatable.kernels.native import poll
else:
    from unbeatable.kernels.wasm import arrays as np
    from unbeatable.kernels.wasm import signatures as types
    from unbeatable.kernels.wasm.loader import (
        compile_also,
        helper,
        kernel,
        poll,
        run_watched,
        untouched_pages,
        word_helper,
    )
    from unbeatable.kernels.wasm.signatures import from_dtype
