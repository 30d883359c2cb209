"""What compiled code can do beyond plain Python: share records with Python, and call other kernels.

A kernel is a compiled `function(record, integer) -> integer`. It returns `FAILED` if it raised.
The functions here that have no Python body get theirs in `intrinsics.py`.
"""

import ctypes
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from mcts.game import listed

FAILED = -1

_SEQUENCES = (list, tuple, range)

pointer_to: Any = ctypes.POINTER


class Record(ctypes.Structure):
    """Memory with named fields, read and written alike by Python and by compiled code."""


class Buffer(Record):
    """A list of actions with a fixed capacity. Appending a pair stores an action and its weight."""

    _fields_ = (
        ("items", pointer_to(ctypes.c_int64)),
        ("weights", pointer_to(ctypes.c_double)),
        ("count", ctypes.c_int64),
        ("capacity", ctypes.c_int64),
    )


def fill(buffer: Any, items: Iterable[Any]) -> Sequence[Any]:
    """`items` as a sequence. Compiled, a generator or list writes straight into `buffer`."""
    return items if type(items) in _SEQUENCES else listed(items)  # type: ignore[return-value]


def call_kernel(address: int, record: Any, argument: int) -> int:
    """Run the kernel at `address`."""
    raise NotImplementedError("only for compiled code")


def call_python(function_id: int, first: int, second: int, third: int) -> int:
    """Call a Python function of three integers. The GIL must be held; an exception stays pending."""
    raise NotImplementedError("only for compiled code")


def exchange(flags: Any, value: int) -> int:
    """Atomically store `value` in `flags[0]`, and return what was there."""
    raise NotImplementedError("only for compiled code")


def load_state(words: Any, cls: Any) -> Any:
    """The NamedTuple that `Layout.write` put at `words`."""
    raise NotImplementedError("only for compiled code")


def keep_state(slot: Any, state: Any) -> None:
    """Hold a state in `slot` between calls of a kernel, in place of the one held before."""
    raise NotImplementedError("only for compiled code")


def kept_state(slot: Any, cls: Any) -> Any:
    """The state held in `slot`."""
    raise NotImplementedError("only for compiled code")


def array_at(address: int, length: int, dtype: Any) -> Any:
    """A NumPy array over the memory at an address."""
    raise NotImplementedError("only for compiled code")


def digest(state: Any) -> int:
    """A 64-bit hash of all of a state's fields."""
    raise NotImplementedError("only for compiled code")


def as_tuple(items: Any, length: int) -> tuple[Any, ...]:
    """The last `length` actions in a buffer of pairs; the length is a constant."""
    return tuple(action for action, _ in items[-length:])


# Python's own clock is portable and needs no GIL. From 3.13 it writes its answer instead of returning it.
_CLOCK_WRITES = sys.version_info >= (3, 13)
CLOCK_ADDRESS = ctypes.cast(
    ctypes.pythonapi["PyTime_PerfCounterRaw" if _CLOCK_WRITES else "_PyTime_GetPerfCounter"], ctypes.c_void_p
).value


class Clock(Record):
    """Gives compiled code `time.perf_counter_ns`."""

    _fields_ = (("reading", ctypes.c_int64), ("address", ctypes.c_int64))


def nanoseconds(clock: Clock) -> int:
    """The time, on the scale of `time.perf_counter_ns`."""
    returned = call_kernel(clock.address, clock, 0)
    return clock.reading if _CLOCK_WRITES else returned


def signed(bits: int) -> int:
    """The same 64 bits, as a signed integer."""
    return ctypes.c_int64(bits).value


def neighbour(record: Any, distance: int) -> Any:
    """The record that many places on, in an array of records."""
    raise NotImplementedError("only for compiled code")


def present(value: Any) -> Any:
    """`value`, which must not be None. Compiled, it loses the "or None" of its type."""
    return value


def either(condition: bool, if_true: int, if_false: int) -> int:
    """Compiled, it chooses without a branch: for a condition that the processor cannot predict."""
    return if_true if condition else if_false


def prefetch(record: Any) -> None:
    """Have the processor start to load a record. Any address will do."""


def record_at(address: int, cls: Any) -> Any:
    """The record at an address."""
    return cls.from_address(address)
