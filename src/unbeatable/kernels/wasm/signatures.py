"""These names let a kernel's module spell its signatures in a browser, where Numba is absent.

The kernels were compiled when the app was built, so nothing reads the signatures here.
"""

from typing import Self


class _Type:
    """A placeholder for any of Numba's types, and for any type or signature made from one."""

    def __call__(self, *arguments: object) -> Self:
        return self

    def __getitem__(self, layout: object) -> Self:
        return self

    @property
    def dtype(self) -> Self:
        return self


int16 = int64 = uint8 = uint64 = void = UniTuple = from_dtype = _Type()
