"""Reads a constant dict, or a large constant set, through a hash table that is made at compile time."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np
from numba.core import ir, ir_utils

from mcts.bits import mix
from mcts.native.natural import parts_of
from mcts.native.program import Program
from mcts.native.statements import (
    Writer,
    assignments,
    constant_of,
    definition_of,
    drop_unused,
    is_op,
    position,
)

_LARGEST_SCANNED_SET = 16
_TAKE_THE_KEYS = set(map(id, (len, list, tuple, sorted, min, max, sum, enumerate)))


def _code_of(key: Any) -> int:
    code = mix(1)
    for part in parts_of(key):
        code = mix(code ^ part)
    return code


def _find(codes: Any, places: Any, key: Any) -> int:
    code = _code_of(key)
    slot = code & len(codes) - 1
    while places[slot] >= 0 and codes[slot] != code:
        slot = slot + 1 & len(codes) - 1
    return places[slot]


def _has(codes: Any, places: Any, key: Any) -> bool:
    return _find(codes, places, key) >= 0


def _place(codes: Any, places: Any, key: Any) -> int:
    place = _find(codes, places, key)
    assert place >= 0
    return place


def _get(codes: Any, places: Any, key: Any, values: Any, default: Any = None) -> Any:
    place = _find(codes, places, key)
    if place < 0:
        return default
    return values[place]


def _hash_table(keys: Collection[Any]) -> tuple[Any, Any] | None:
    """For each slot, a key's 64-bit code and its place among the keys. None unless they are integers."""
    if not all(isinstance(part, int | np.integer) for key in keys for part in parts_of(key)):
        return None
    size = 4 << len(keys).bit_length()
    codes, places = np.zeros(size, np.uint64), np.full(size, -1, np.int32)
    for place, key in enumerate(keys):
        code = _code_of(tuple(map(int, parts_of(key))))
        slot = code % size
        while places[slot] >= 0:
            slot = (slot + 1) % size
        codes[slot], places[slot] = code, place
    return codes, places


def replace_lookups(function: Any, program: Program) -> None:
    """Rewrite one function in place. A dict that is used in any other way is left to fail."""
    for block, statement in assignments(function.blocks):
        if isinstance(statement.value, ir.Expr) and (
            replacement := _replacement(function, Writer(block, position(block, statement)), statement.value)
        ):
            statement.value = replacement
            function._definitions = ir_utils.build_definitions(function.blocks)
    drop_unused(function, lambda value: isinstance(value, ir.Var) or _is_dicts_method(function, value))


def _is_dicts_method(function: Any, value: Any) -> bool:
    return is_op(value, "getattr") and type(constant_of(function, value.value)) is dict


def _replacement(function: Any, writer: Writer, use: Any) -> Any:
    def as_dict(variable: Any) -> Any:
        return value if type(value := constant_of(function, variable)) is dict else None

    def looked_up(helper: Any, keys: Any, *arguments: Any) -> Any:
        table = _hash_table(keys)
        return table and writer.call(helper, *map(writer.constant, table), *arguments)

    if is_op(use, "binop") and use.fn is operator.contains:
        keys = constant_of(function, use.lhs)
        if type(keys) is dict or (isinstance(keys, set | frozenset) and len(keys) > _LARGEST_SCANNED_SET):
            return looked_up(_has, keys, use.rhs)
    elif is_op(use, "getitem") and (entries := as_dict(use.value)):
        if isinstance(key := constant_of(function, use.index), int | str | tuple) and key in entries:
            return ir.Global("constant", entries[key], use.loc)
        if place := looked_up(_place, entries, use.index):
            return ir.Expr.getitem(writer.constant(list(entries.values())), place, use.loc)
    elif is_op(use, "getiter") and (entries := as_dict(use.value)):
        return ir.Expr.getiter(writer.constant(list(entries)), use.loc)
    elif is_op(use, "call") and not use.kws:
        method = definition_of(function, use.func)
        if is_op(method, "getattr") and (entries := as_dict(method.value)):
            if method.attr in ("keys", "values", "items"):
                return ir.Global("constant", list(getattr(entries, method.attr)()), use.loc)
            if method.attr == "get" and use.args:
                return looked_up(
                    _get, entries, use.args[0], writer.constant([*entries.values()]), *use.args[1:]
                )
        elif id(constant_of(function, use.func)) in _TAKE_THE_KEYS and len(use.args) == 1:
            entries = as_dict(use.args[0])
            return entries and ir.Expr.call(use.func, [writer.constant(list(entries))], (), use.loc)
    return None
