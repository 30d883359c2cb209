"""The machine types of a compiled class's fields, and how an instance is handed to compiled code."""

from __future__ import annotations

import ctypes
import numbers
import struct
import sys
import typing
from collections.abc import Iterable
from typing import Any, NamedTuple

from mcts.game import GameError, broken_rule
from mcts.native.marker import is_named_tuple

INT, BITS, FLOAT, BOOL = "int", "bits", "float", "bool"


class ArrayKind(NamedTuple):
    dtype: str
    dimensions: int


class TupleKind(NamedTuple):
    cls: type | None
    items: tuple[Kind, ...]


Kind = str | ArrayKind | TupleKind


class Misfit(Exception):
    """A value does not have the layout's kind."""


def kind_of(value: Any, annotation: Any = "", name: str = "the state") -> Kind:
    """The kind of a value. Its annotation, which may be text, settles the kind of a number."""
    hint = str(annotation)
    if is_named_tuple(type(value)):
        hints = _hints(type(value))
        fields = zip(value._fields, value, strict=True)
        return TupleKind(type(value), tuple(kind_of(item, hints[f], f"field `{f}`") for f, item in fields))
    if isinstance(value, tuple):
        parts = typing.get_args(annotation)
        if len(parts) != len(value) or ... in parts:
            parts = (annotation,) * len(value)
        items = [kind_of(item, part, name) for item, part in zip(value, parts, strict=True)]
        if FLOAT in items and INT in items and "int" not in hint:
            items = [FLOAT if item == INT else item for item in items]
        return TupleKind(None, tuple(items))
    if hasattr(value, "dtype") and value.dtype.kind in "biuf":
        if value.ndim:
            return ArrayKind(value.dtype.name, value.ndim)
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise GameError(
            f"{name} holds a {type(value).__name__}, but the fields of a compiled class are numbers, tuples "
            "or NumPy arrays. Use one of those (a number such as -1 can stand for None), or leave "
            "@mcts.compiled out."
        )
    if "Bits" in hint or "unsigned" in hint or "uint64" in hint:
        return BITS
    if not isinstance(value, numbers.Integral) or ("float" in hint and "int" not in hint):
        return FLOAT
    if (isinstance(value, bool) and "int" not in hint) or ("bool" in hint and "int" not in hint):
        return BOOL
    return BITS if int(value) >= 1 << 63 else INT


def _hints(cls: Any) -> dict[str, Any]:
    base = next(base for base in cls.__mro__ if "_fields" in vars(base))
    annotations = getattr(base, "__annotations__", {})
    return {field: annotations.get(field, "") for field in cls._fields}


def widened(kind: Kind, values: Iterable[Any]) -> Kind:
    """`kind`, with each integer field that reaches bit 63 in `values` made unsigned."""
    values = list(values)
    if isinstance(kind, TupleKind):
        items = [widened(item, (value[at] for value in values)) for at, item in enumerate(kind.items)]
        if kind.cls is None and BITS in items and set(items) <= {INT, BITS}:
            items = [BITS] * len(items)  # one type, so that the tuple can be indexed by a variable
        return TupleKind(kind.cls, tuple(items))
    return BITS if kind == INT and any(value >= 1 << 63 for value in values) else kind


def leaves(kind: Kind) -> list[Kind]:
    """The numbers and arrays of a kind, in order."""
    return [leaf for item in kind.items for leaf in leaves(item)] if isinstance(kind, TupleKind) else [kind]


class Layout:
    """Writes instances as 64-bit words: one a number; for an array, its address and then its shape."""

    def __init__(self, example: Any, copies_arrays: bool = True) -> None:
        self._copies_arrays = copies_arrays
        self.kind = kind_of(example)
        assert isinstance(self.kind, TupleKind)
        codes = [_codes(leaf) for leaf in leaves(self.kind)]
        self._packer = struct.Struct("=" + "".join(codes))
        self._flat = all(isinstance(item, str) for item in self.kind.items)
        self.words = self._packer.size // 8

    def write(self, value: Any, words: ctypes.Array[Any]) -> list[Any]:
        """Fill `words`. Returns private copies of the arrays, which must outlive the words' use."""
        arrays: list[Any] = []
        numbers: Any = value
        if not self._flat:
            self._flatten(value, self.kind, numbers := [], arrays)
        try:
            self._packer.pack_into(words, 0, *numbers)
        except struct.error:
            self._write_wide(value, words, arrays)
        return arrays

    def _write_wide(self, value: Any, words: ctypes.Array[Any], arrays: list[Any]) -> None:
        """The slower way, for an `int` field that has reached bit 63 or holds a whole float."""
        numbers: list[Any] = []
        self._flatten(value, self.kind, numbers, arrays)
        for at, (code, number) in enumerate(zip(self._packer.format[1:], numbers, strict=True)):
            if not isinstance(number, int | float) and not hasattr(number, "dtype"):
                raise Misfit
            if code == "d":
                continue
            if number % 1:
                raise Misfit
            if not -(1 << 63) <= int(number) < 1 << 64:
                raise broken_rule(
                    value,
                    f"A field holds {number}, which is past the 64 bits of a compiled integer. "
                    "Split it over several fields, or leave @mcts.compiled out.",
                )
            numbers[at] = (ctypes.c_int64 if code == "q" else ctypes.c_uint64)(int(number)).value
        self._packer.pack_into(words, 0, *numbers)

    def _flatten(self, value: Any, kind: Kind, numbers: list[Any], arrays: list[Any]) -> None:
        if isinstance(kind, TupleKind):
            if not isinstance(value, tuple) or len(value) != len(kind.items):
                raise Misfit
            for item, item_kind in zip(value, kind.items, strict=True):
                if type(item_kind) is str:
                    numbers.append(item)
                else:
                    self._flatten(item, item_kind, numbers, arrays)
        elif isinstance(kind, ArrayKind):
            if not isinstance(value, sys.modules["numpy"].ndarray):
                raise Misfit
            if value.ndim != kind.dimensions or value.dtype != kind.dtype:
                raise Misfit
            if not (self._copies_arrays or value.flags.c_contiguous):
                raise ValueError("an array passed to compiled code must be C-ordered")
            arrays.append(value.copy(order="C") if self._copies_arrays else value)
            numbers += (arrays[-1].ctypes.data, *value.shape)


def _codes(leaf: Kind) -> str:
    if isinstance(leaf, ArrayKind):
        return "q" * (1 + leaf.dimensions)
    return "d" if leaf == FLOAT else "Q" if leaf == BITS else "q"
