"""Rewrites the calls of builtins, `itertools` and `math` that Numba lacks, mostly as loops to inline."""

import enum
import itertools
import math
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import ir

from mcts.native.statements import (
    UNKNOWN,
    Writer,
    assignments,
    constant_of,
    definition_of,
    is_op,
    origins,
    position,
)

# These are inlined into the user's function and see its globals, so they may use only builtins.


def _same(item: Any) -> Any:
    return item


def _best(items: Any, key: Any, sign: int) -> Any:
    found = False
    for item in items:
        score = key(item)
        if not found:
            best, top, found = item, score, True
        elif score > top if sign > 0 else score < top:
            best, top = item, score
    assert found
    return best


def _best_or(items: Any, key: Any, sign: int, default: Any) -> Any:
    pool = list(items)
    if not pool:
        return default
    return max(pool, key=key) if sign > 0 else min(pool, key=key)


def _map(function: Any, items: Any) -> Any:
    for item in items:
        yield function(item)


def _filter(function: Any, items: Any) -> Any:
    for item in items:
        if function(item):
            yield item


def _chain(first: Any, second: Any) -> Any:
    yield from first
    yield from second


def _product(first: Any, second: Any) -> Any:
    seconds = list(second)
    for a in first:
        for b in seconds:
            yield a, b


def _product_of_three(first: Any, second: Any, third: Any) -> Any:
    seconds, thirds = list(second), list(third)
    for a in first:
        for b in seconds:
            for c in thirds:
                yield a, b, c


def _pairs(items: Any) -> Any:
    pool = list(items)
    for at in range(len(pool)):
        for later in range(at + 1, len(pool)):
            yield pool[at], pool[later]


def _pairwise(items: Any) -> Any:
    pool = list(items)
    for at in range(1, len(pool)):
        yield pool[at - 1], pool[at]


def _prod(items: Any) -> Any:
    result = 1
    for item in items:
        result = result * item
    return result


def _all_along(array: Any, axis: int) -> Any:
    return (array == 0).sum(axis=axis) == 0


def _any_along(array: Any, axis: int) -> Any:
    return (array != 0).sum(axis=axis) > 0


_ALONG_AN_AXIS = {"all": _all_along, "any": _any_along}
_LOOPS: dict[tuple[int, int], Any] = {
    (id(map), 2): _map,
    (id(filter), 2): _filter,  # Numba's own is a generator, and so leaks
    (id(itertools.chain), 2): _chain,
    (id(itertools.product), 2): _product,
    (id(itertools.product), 3): _product_of_three,
    (id(itertools.pairwise), 1): _pairwise,
    (id(math.prod), 1): _prod,
}
_DTYPES = {id(int): np.int64, id(float): np.float64, id(bool): np.bool_}


def rewrite(function: Any) -> None:
    """Rewrite one function in place."""
    for block, statement in assignments(function.blocks):
        call = statement.value
        if is_op(call, "getattr") and call.attr == "__class__":
            statement.value = Writer(block, position(block, statement)).call(type, call.value)
        elif is_op(call, "getattr") and call.attr == "append":
            if any(is_op(made, "build_set") for made in origins(function, call.value)):
                call.attr = "add"
        elif is_op(call, "call") and not call.vararg:
            writer, called = Writer(block, position(block, statement)), _called(function, call.func)
            _simplify_arguments(function, writer, call, called)
            if loop := _loop_for(function, writer, call, called):
                call.func, call.kws = _closure(writer, loop), ()


def _called(function: Any, variable: Any) -> Any:
    access = definition_of(function, variable)
    if is_op(access, "getattr") and isinstance(module := constant_of(function, access.value), ModuleType):
        return getattr(module, access.attr, UNKNOWN)
    return constant_of(function, variable)


def _closure(writer: Writer, helper: Any) -> Any:
    return writer.assign(ir.Expr.make_function(None, helper.__code__, None, None, writer.loc))


def _simplify_arguments(function: Any, writer: Writer, call: Any, called: Any) -> None:
    named = dict(call.kws)
    if called is zip:
        named.pop("strict", None)
    elif called is enumerate and "start" in named:
        call.args = [*call.args, named.pop("start")]
    elif called is itertools.product and "repeat" in named:
        if isinstance(times := constant_of(function, named["repeat"]), int):
            call.args, named = list(call.args) * times, {}
    elif called is filter and call.args and constant_of(function, call.args[0]) is None:
        call.args = [_closure(writer, _same), *call.args[1:]]
    elif isinstance(called, type) and issubclass(called, enum.IntEnum | enum.IntFlag):
        call.func = writer.constant(int)
    elif "dtype" in named and (dtype := _DTYPES.get(id(constant_of(function, named["dtype"])))):
        named["dtype"] = writer.constant(dtype)
    call.kws = tuple(named.items())


def _loop_for(function: Any, writer: Writer, call: Any, called: Any) -> Any:
    """The helper that does the call's work, if there is one. The call then has that helper's arguments."""
    named, given = dict(call.kws), list(call.args)
    if (called is max or called is min) and named and len(given) == 1:
        key = named.get("key") or _closure(writer, _same)
        call.args = [*given, key, writer.assign(ir.Const(1 if called is max else -1, call.loc))]
        call.args += [named["default"]] if "default" in named else []
        return _best_or if "default" in named else _best
    if list(named) == ["axis"] and is_op(access := definition_of(function, call.func), "getattr"):
        if loop := _ALONG_AN_AXIS.get(access.attr):
            call.args = [*(given or [access.value]), named["axis"]]
        return loop
    if called is itertools.combinations and len(given) == 2 and constant_of(function, given[1]) == 2:
        call.args = given[:1]
        return _pairs
    return None if named else _LOOPS.get((id(called), len(given)))
