"""The kernels' target in a browser, which has WebAssembly but no Numba, NumPy or threads."""
