"""A constant list or tuple that is stored as an array still joins, repeats and compares as in Python."""

# Numba compares the signature of an overload with that of its implementation, annotations included.
# mypy: allow-untyped-defs

import operator
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import models, overload, overload_method, register_model, typeof_impl
from numba.np.numpy_support import from_dtype


class Table(np.ndarray):
    """Marks an array that the user wrote as a list or a tuple."""


class TableType(types.Array):
    """Its rows and slices are tables too. What NumPy's functions make of it is a plain array."""

    def __init__(self, dtype: Any, ndim: int, layout: str) -> None:
        super().__init__(
            dtype, ndim, layout, readonly=True, name=f"readonly table({dtype}, {ndim}d, {layout})"
        )

    def copy(self, *changes: Any, **named: Any) -> Any:
        array = super().copy(*changes, **named)
        return array if array.mutable else TableType(array.dtype, array.ndim, array.layout)


register_model(TableType)(models.ArrayModel)
typeof_impl.register(Table)(lambda table, _: TableType(from_dtype(table.dtype), table.ndim, "C"))


def _are_mixed(left: Any, right: Any) -> bool:
    """Whether these are sequences that Numba would take for arrays, or for unlike things."""
    if not all(isinstance(side, TableType | types.List | types.BaseTuple) for side in (left, right)):
        return False
    return any(isinstance(side, TableType) for side in (left, right)) or (
        isinstance(left, types.List) != isinstance(right, types.List)
    )


# A target puts these ahead of Numba's own.
@overload(operator.add, target="cpu")
def _join(left, right):
    if _are_mixed(left, right):
        if left == types.Tuple(()):
            return lambda left, right: list(right)
        return lambda left, right: list(left) + list(right)


@overload(operator.mul, target="cpu")
def _repeat(left, right):
    if isinstance(left, TableType | types.UniTuple) and isinstance(right, types.Integer):
        return lambda left, right: list(left) * right
    if isinstance(right, TableType | types.UniTuple) and isinstance(left, types.Integer):
        return lambda left, right: list(right) * left


@overload(operator.eq, target="cpu")
def _equal(left, right):
    def equal(left, right):
        same = len(left) == len(right)
        for at in range(len(left)):
            same = same and left[at] == right[at]
        return same

    return equal if _are_mixed(left, right) else None


@overload(operator.ne, target="cpu")
def _unequal(left, right):
    if _are_mixed(left, right):
        return lambda left, right: not left == right  # noqa: SIM201


@overload(operator.contains, target="cpu")
def _contains(rows, row):
    if isinstance(rows, TableType) and rows.ndim > 1:
        return lambda rows, row: rows.count(row) > 0


@overload(bool, target="cpu")
def _truth(items):
    if isinstance(items, TableType):
        return lambda items: len(items) > 0


@overload(operator.not_, target="cpu")
def _is_empty(items):
    if isinstance(items, TableType):
        return lambda items: len(items) == 0


@overload(np.array, target="cpu")
def _to_array(items, dtype=None):
    if isinstance(items, TableType):
        if dtype is None:
            return lambda items, dtype=None: items.astype(items.dtype)
        return lambda items, dtype=None: items.astype(dtype)


@overload_method(types.UniTuple, "count")
@overload_method(TableType, "count")
def _count(items, value):
    def count(items, value):
        found = 0
        for item in items:
            found += item == value
        return found

    return count


@overload_method(TableType, "index")
def _index(items, value):
    def index(items, value):
        for at, item in enumerate(items):
            if item == value:
                return at
        raise ValueError

    return index


@overload_method(TableType, "copy")
@overload_method(types.Array, "tolist")
def _to_list(items):
    if items.ndim == 1:
        return lambda items: list(items)
