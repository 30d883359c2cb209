"""Runs any function as machine code, under the rules of `@compiled`."""

import ctypes
from collections import namedtuple
from collections.abc import Callable
from typing import Any

from mcts.native.cache import Code, Kernel
from mcts.native.layout import Kind, Layout
from mcts.native.machine import FAILED, Record, load_state, pointer_to, present


class Call(Record):
    _fields_ = (
        ("arguments", pointer_to(ctypes.c_int64)),
        ("integer", ctypes.c_int64),
        ("real", ctypes.c_double),
    )


_NOTHING, _INTEGER, _REAL = range(3)


def _hand_back(call: Call, result: Any) -> int:
    if result is None:
        return _NOTHING
    number = present(result)
    call.integer = number
    call.real = number
    return _REAL if isinstance(number, float) else _INTEGER


def compile_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """A fast twin of `function`, for work on a compiled game outside the search, such as counting moves.

    It takes states, numbers, tuples and C-ordered arrays (which it may write to), all by position.
    It returns a number or None, and releases the GIL. It is compiled at its first call, and cached on disk.
    """
    count = function.__code__.co_argcount
    arguments_class = namedtuple("Arguments", [f"argument_{at}" for at in range(count)])  # type: ignore[misc]
    codes: dict[Kind, Code] = {}

    def kernel(call: Call, _: int) -> int:
        return _hand_back(call, function(*load_state(call.arguments, arguments_class)))

    def run(*given: Any) -> Any:
        arguments = arguments_class(*given)
        layout = Layout(arguments, copies_arrays=False)
        if layout.kind not in codes:
            codes[layout.kind] = Kernel(kernel, Call, (layout.kind,)).load()
        words = (ctypes.c_int64 * layout.words)()
        layout.write(arguments, words)
        call = Call(words)
        outcome = codes[layout.kind].call(ctypes.addressof(call), 0)
        if outcome == FAILED:
            raise RuntimeError(f"{function.__name__} raised an exception; call it uncompiled to see which")
        return (None, call.integer, call.real)[outcome]

    return run
