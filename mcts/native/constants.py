"""Gives each constant of a function a form that Numba can compile."""

import enum
import sys
from types import MethodType
from typing import Any

import numpy as np
from numba.core import ir

from mcts.native import natural
from mcts.native.machine import Record
from mcts.native.program import Program
from mcts.native.records import RecordType
from mcts.native.sources import is_library, python_function
from mcts.native.statements import (
    UNKNOWN,
    Writer,
    assignments,
    constant_of,
    definition_of,
    drop_unused,
    is_op,
    position,
)
from mcts.native.tables import Table

_LARGEST_CONSTANT_TUPLE = 128
_LARGEST_INDEXED_TUPLE = 16
_LONGEST_RECORD = 4  # a short tuple of mixed numbers keeps the type of each


def convert_constants(function: Any, program: Program) -> None:
    """Rewrite one function in place."""
    drop_unused(function, lambda value: isinstance(value, ir.Global | ir.FreeVar | ir.Var))
    indexed = set()
    for block, statement in assignments(function.blocks):
        access = statement.value
        if is_op(access, "getitem"):
            index = definition_of(function, access.index)
            if is_op(index, "call") and constant_of(function, index.func) is slice:
                if any(constant_of(function, bound) is UNKNOWN for bound in index.args):
                    sliced = Writer(block, position(block, statement)).constant(natural.sliced)
                    statement.value = ir.Expr.call(sliced, [access.value, access.index], (), statement.loc)
            elif rows := _ragged(constant_of(function, access.value)):
                writer = Writer(block, position(block, statement))
                parts = [writer.constant(part) for part in (natural.ragged_row, *rows)]
                statement.value = ir.Expr.call(parts[0], [*parts[1:], access.index], (), statement.loc)
                definition_of(function, access.value).value = None
            elif not isinstance(index, ir.Const):
                indexed.add(id(definition_of(function, access.value)))
    for block, statement in assignments(function.blocks):
        node = statement.value
        if is_op(node, "call") and isinstance(bound := constant_of(function, node.func), MethodType):
            writer = Writer(block, position(block, statement))  # a class method
            node.func = writer.constant(program.dispatcher(bound.__func__))
            node.args = [writer.constant(bound.__self__), *node.args]
    for _, statement in assignments(function.blocks):
        node = statement.value
        if isinstance(node, ir.Global | ir.FreeVar | ir.Const):
            key = (id(node.value), id(node) in indexed)
            if key not in program.constants:
                program.constants[key] = (node.value, _converted(program, node.value, key[1]))
            if (value := program.constants[key][1]) is not node.value:
                statement.value = ir.Global(getattr(node, "name", "constant"), value, statement.loc)


def _converted(program: Program, value: Any, indexed: bool = False) -> Any:
    value = natural.BUILTINS.get(id(value), value)
    if program.owns(value):
        return value
    if isinstance(value, type) and issubclass(value, Record):
        return RecordType(value)
    if function := python_function(value):
        return program.intrinsics.get(function) or program.dispatcher(function)
    if isinstance(value, enum.IntEnum | enum.IntFlag):
        return int(value)
    if isinstance(value, type) and issubclass(value, enum.IntEnum):
        return tuple(map(int, value))
    if isinstance(value, np.ndarray):
        return value if isinstance(value, Table) else np.ascontiguousarray(value)
    if isinstance(value, list | range | set | frozenset) or type(value) is tuple:
        return _table(program, value, indexed)
    if isinstance(value, MethodType) or _is_only_a_holder(value):
        return None
    return value


def _is_only_a_holder(value: Any) -> bool:
    """A class or object of the user's, whose attributes have been folded into constants by now."""
    cls = value if isinstance(value, type) else type(value)
    module = sys.modules.get(cls.__module__)
    is_foreign = cls.__module__.startswith("mcts.") or (module is not None and is_library(vars(module)))
    return not is_foreign and not issubclass(cls, tuple | enum.Enum | BaseException | dict)


def _table(program: Program, items: Any, indexed: bool) -> Any:
    """A collection of numbers as an array, unless it works better as a tuple."""
    if any(isinstance(item, np.ndarray) for item in items):
        return tuple(items)
    cells = np.array(list(items), dtype=object)
    if not cells.size or not all(isinstance(cell, int | float | np.number) for cell in cells.flat):
        return items if type(items) is tuple else tuple(_converted(program, item) for item in items)
    is_small = cells.size <= (_LARGEST_INDEXED_TUPLE if indexed else _LARGEST_CONSTANT_TUPLE)
    if cells.ndim == 2 and all(isinstance(row, tuple) for row in items):
        columns = [_numbers(column) for column in cells.T]
        if is_small or len({column.dtype for column in columns}) > 1:  # such as (action, probability)
            row_type = type(next(iter(items)))
            return tuple(getattr(row_type, "_make", tuple)(row) for row in zip(*columns, strict=True))
    if type(items) is tuple and is_small and cells.ndim == 1 and not indexed:
        return items if _is_uniform(cells) or len(items) <= _LONGEST_RECORD else _numbers(cells)
    return _numbers(cells)


def _ragged(table: Any) -> tuple[Any, Any] | None:
    """The values and row starts of a table whose rows differ in length, and hold numbers or like tuples."""
    if not isinstance(table, list | tuple) or not all(isinstance(row, list | tuple | range) for row in table):
        return None
    if len(set(map(len, table))) < 2:
        return None
    cells = np.array([cell for row in table for cell in row], dtype=object)
    if not all(isinstance(cell, int | float | np.number) for cell in cells.flat):
        return None
    return _numbers(cells), np.cumsum([0, *map(len, table)])


def _is_uniform(cells: Any) -> bool:
    return len({(type(cell), cell >= 1 << 63) for cell in cells.flat}) == 1


def _numbers(cells: Any) -> Any:
    return np.ascontiguousarray(_typed(cells)).view(Table)


def _typed(cells: Any) -> Any:
    if any(isinstance(cell, float | np.floating) for cell in cells.flat):
        return cells.astype(np.float64)
    if all(isinstance(cell, bool) for cell in cells.flat):
        return cells.astype(np.bool_)
    if cells.max() >= 1 << 63:
        return (cells % (1 << 64) if cells.max() < 1 << 64 else cells).astype(np.uint64)
    return cells.astype(np.int64)
