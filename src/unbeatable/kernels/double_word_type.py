"""This module teaches Numba a 128-bit unsigned integer. Kernels use it through `double_word`."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import NativeValue, lower_builtin, lower_cast, models, register_model, unbox

_BITS = ir.IntType(128)


class DoubleWord(types.Type):  # type: ignore[misc]
    """This is the 128-bit type. An integer that is combined with one is widened with zeros."""

    bitwidth = 128

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer) else None


DOUBLE_WORD = DoubleWord("uint128")
register_model(DoubleWord)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BITS))
lower_cast(types.Integer, DoubleWord)(lambda _, builder, __, ___, value: builder.zext(value, _BITS))
lower_cast(DoubleWord, types.Boolean)(
    lambda _, builder, __, ___, value: builder.icmp_unsigned("!=", value, _BITS(0))
)
# Every kernel needs a way in from Python, though none that takes a double word is called so.
unbox(DoubleWord)(lambda *_: NativeValue(_BITS(0)))


def _teach(function: Any, count: int, result: Any, emit: Any) -> None:
    """Give Numba an operator on `count` double words.

    `emit` takes LLVM's builder and the operands, and returns the result.
    """

    def generic(_: Any, given: Any, __: Any) -> Any:
        return result(*[DOUBLE_WORD] * count) if DOUBLE_WORD in given else None

    infer_global(function)(type("Template", (AbstractTemplate,), {"generic": generic}))
    lower_builtin(function, *[DoubleWord] * count)(lambda _, b, __, values: emit(b, *values))


_OPERATORS = {"and": "and_", "or": "or_", "xor": "xor", "add": "add", "sub": "sub", "mul": "mul"}
for _name, _method in (_OPERATORS | {"lshift": "shl", "rshift": "lshr"}).items():
    for _form in f"__{_name}__", f"__i{_name}__":
        _teach(getattr(operator, _form), 2, DOUBLE_WORD, getattr(ir.IRBuilder, _method))
for _test, _sign in (operator.eq, "=="), (operator.ne, "!="), (operator.lt, "<"):
    _teach(_test, 2, types.boolean, lambda b, x, y, sign=_sign: b.icmp_unsigned(sign, x, y))
_teach(operator.invert, 1, DOUBLE_WORD, ir.IRBuilder.not_)
_teach(bool, 1, types.boolean, lambda b, x: b.icmp_unsigned("!=", x, _BITS(0)))
_teach(operator.not_, 1, types.boolean, lambda b, x: b.icmp_unsigned("==", x, _BITS(0)))


class _Record(types.Record):  # type: ignore[misc]
    """NumPy has no type for a record with double words, so it sees only this record's size."""

    @property
    def dtype(self) -> Any:
        return np.dtype(f"V{self.size}")


register_model(_Record)(models.RecordModel)


def typed_record(record: Any) -> Any:
    """Return Numba's type for a record, with a double word in place of each `complex128` field."""

    def mended(kind: Any) -> Any:
        if isinstance(kind, types.NestedArray) and kind.dtype == types.complex128:
            return types.NestedArray(DOUBLE_WORD, kind.shape)
        return DOUBLE_WORD if kind == types.complex128 else kind

    fields = [
        (name, {"type": mended(field.type), "offset": field.offset, "alignment": field.alignment})
        for name, field in record.fields.items()
    ]
    is_same = all(record.typeof(name) == field["type"] for name, field in fields)
    return record if is_same else _Record(fields, record.size, aligned=False)
