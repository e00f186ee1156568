"""This module has the part of NumPy that the kernels' drivers use, built on ctypes.

An array or a record is laid out as NumPy would lay it out, so a kernel can be given its address.
"""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, cast


def _scalar(kind: Any) -> Any:
    """Return a type of number for a type of ctypes. A call such as `uint64(5)` gives an int."""
    return type(kind.__name__, (), {"kind": kind, "__new__": lambda _, number: int(number)})


int8, int16, int32, int64 = map(
    _scalar, (ctypes.c_int8, ctypes.c_int16, ctypes.c_int32, ctypes.c_int64)
)
uint8, uint16, uint64 = map(_scalar, (ctypes.c_uint8, ctypes.c_uint16, ctypes.c_uint64))
complex128 = None
"""A double word is stored as this type, which `dtype` refuses."""


class Struct(ctypes.Structure):
    """A record, whose fields are read and written by name."""

    @property
    def itemsize(self) -> int:
        return ctypes.sizeof(self)

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: int) -> None:
        setattr(self, name, value)


class _Items:
    """This class gives a ctypes array NumPy's indexing: by a field, a tuple or a shared slice."""

    _type_: Any

    def __getitem__(self, index: Any) -> Any:
        this = cast(Any, self)
        if isinstance(index, str):
            return _Field(this, index)
        if isinstance(index, tuple):
            return self[index[0]][index[1:]] if index[1:] else self[index[0]]
        if isinstance(index, slice):
            part, size = range(len(this))[index], ctypes.sizeof(self._type_)
            return array_type(self._type_, len(part)).from_buffer(this, part.start * size)
        return ctypes.Array.__getitem__(this, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        this = cast(Any, self)
        if isinstance(index, str):
            self[index][:] = value
        elif isinstance(index, tuple) and index[1:]:
            self[index[0]][index[1:]] = value
        elif isinstance(row := self[index], _Items):
            ctypes.Array.__setitem__(cast(Any, row), slice(None), _broadcast(value, row))
        else:
            ctypes.Array.__setitem__(this, index[0] if isinstance(index, tuple) else index, value)

    def tolist(self) -> list[Any]:
        return list(ctypes.Array.__getitem__(cast(Any, self), slice(None)))


def _broadcast(value: Any, array: Any) -> list[Any]:
    """Return the value to assign to each item of an array, given a sequence or a single number."""
    return list(value) if hasattr(value, "__len__") else [value] * len(array)


class _Field:
    """A view of one field in each record of an array."""

    def __init__(self, records: Any, name: str) -> None:
        self._records, self._name = records, name

    def __getitem__(self, index: tuple[Any, ...]) -> Any:
        return self._records[index[0]][self._name][index[1:]]

    def __setitem__(self, everything: slice, value: Any) -> None:
        records = self._records.tolist()
        for record, each in zip(records, _broadcast(value, records), strict=True):
            record[self._name] = each

    def sum(self) -> int:
        return sum(self)

    def __iter__(self) -> Iterator[Any]:
        return (getattr(record, self._name) for record in self._records.tolist())


@cache
def array_type(kind: Any, length: int) -> Any:
    return type("Array", (_Items, ctypes.Array), {"_type_": kind, "_length_": length})


def _shaped(kind: Any, shape: int | Sequence[int]) -> Any:
    for length in reversed([shape] if isinstance(shape, int) else shape):
        kind = array_type(kind, length)
    return kind


class dtype:  # noqa: N801 (it is NumPy's name)
    def __init__(self, fields: Iterable[tuple[Any, ...]], align: bool = True) -> None:
        fields = list(fields)
        if any(kind is complex128 for _, kind, *_ in fields):
            raise ImportError("WebAssembly has no kernel for a board of two words")
        layout = [
            (name, _shaped(kind.kind, shape[0] if shape else ())) for name, kind, *shape in fields
        ]
        self.kind: Any = type("Record", (Struct,), {"_fields_": layout, "dtype": self})
        self.itemsize = ctypes.sizeof(self.kind)
        self.fields = {name: (kind, getattr(self.kind, name).offset) for name, kind in layout}


def zeros(shape: int | Sequence[int], kind: Any) -> Any:
    return _shaped(kind.kind, shape)()


def array(values: Sequence[int], kind: Any = int64) -> Any:
    (made := zeros(len(values), kind))[:] = values
    return made


def frombuffer(memory: bytes | bytearray, kind: Any) -> Any:
    items = array_type(kind.kind, len(memory) // ctypes.sizeof(kind.kind))
    return items.from_buffer(memory if isinstance(memory, bytearray) else bytearray(memory))


def count_nonzero(values: Iterable[int]) -> int:
    return sum(map(bool, values))
