"""Everyday Python that Numba lacks, and the search's buffer as a list."""

# Numba compares the signature of an overload with that of its implementation, annotations included.
# mypy: allow-untyped-defs

import operator
from typing import Any

import numpy as np
from numba.core import errors, types
from numba.extending import intrinsic, overload, overload_method

from mcts.native import intrinsics
from mcts.native.machine import Buffer, fill, present
from mcts.native.records import RecordType

_BUFFER = RecordType(Buffer)
_present = intrinsics.TABLE[present]


def ragged_row(values: Any, starts: Any, index: int) -> Any:
    """A row of a constant table whose rows differ in length, such as each cell's neighbours."""
    at = index + len(starts) - 1 if index < 0 else index
    return values[starts[at] : starts[at + 1]]


def to_tuple(items: Any) -> Any:
    """`tuple(items)`. Of unknown length it is a list, which a state's constructor turns into a tuple."""


def sliced(items: Any, bounds: slice) -> Any:
    """`items[bounds]`, where the bounds are not constants."""


def emptied(buffer: Any) -> Any:
    """The buffer, in place of a new empty list."""


def append_when(buffer: Any, condition: bool, wanted: bool, item: Any) -> None:
    """Append `item` if `condition` is as `wanted`."""


def backwards(items: Any) -> Any:
    """`reversed(items)`."""


def parts_of(key: Any) -> Any:
    """The numbers of a dict's key."""
    return key if isinstance(key, tuple) else (key,)


def none_of(items: Any) -> Any:
    return items[:0]


def first(items: Any) -> Any:
    return items[0]


def first_or(items: Any, default: Any) -> Any:
    if items:
        return items[0]
    return default


def any_of(items: Any) -> bool:
    return any(item for item in items)


def all_of(items: Any) -> bool:
    return all(item for item in items)


BUILTINS = {id(tuple): to_tuple, id(reversed): backwards, id(any): any_of, id(all): all_of}
"""What stands for the builtins that Numba lacks."""

OVERLOADED = {stub: stub for stub in (append_when, backwards, to_tuple, sliced, emptied, parts_of, fill)}
"""Numba compiles these by their overloads below."""


@intrinsic
def check_store(typing, items, value):
    """Numba would cut 0.5 down to 0 to fit it into `[0, 0]`."""
    kinds = (types.Boolean, types.Integer, types.Float)
    if isinstance(items, types.List):
        for at, kind in enumerate(kinds):
            if isinstance(items.dtype, kind) and isinstance(value, kinds[at + 1 :]):
                raise errors.TypingError(f"a list of {items.dtype} cannot hold {types.unliteral(value)}")
    return types.void(items, value), lambda *_: None


# A target puts these ahead of Numba's own, which raise at None.
@overload(bool, target="cpu")
def _is_something(value):
    if isinstance(value, types.Optional):
        return lambda value: value is not None and bool(_present(value))


@overload(operator.not_, target="cpu")
def _is_nothing(value):
    if isinstance(value, types.Optional):
        return lambda value: not bool(value)


@overload(np.trace, target="cpu")
def _trace(board):
    return lambda board: np.diag(board).sum()


@overload(np.diagonal)
@overload_method(types.Array, "diagonal")
def _diagonal(board):
    if board.ndim == 2:
        return lambda board: np.diag(board)


@overload(to_tuple)
def _to_tuple(items):
    if isinstance(items, types.BaseTuple | types.List):
        return lambda items: items
    return lambda items: list(items)


@overload(sliced)
def _sliced(items, bounds):
    if isinstance(items, types.BaseTuple):
        return lambda items, bounds: list(items)[bounds]
    return lambda items, bounds: items[bounds]


@overload(backwards)
def _backwards(items):
    if isinstance(items, types.RangeType):
        return lambda items: range(
            items.start + (len(items) - 1) * items.step, items.start - items.step, -items.step
        )
    return lambda items: items[::-1]


@overload(parts_of)
def _parts_of(key):
    if isinstance(key, types.Integer | types.Boolean):
        return lambda key: (key,)
    return lambda key: key


@overload_method(types.Integer, "bit_count")
def _bit_count(number):
    return lambda number: intrinsics.bit_count(abs(number))


@overload_method(types.Integer, "bit_length")
def _bit_length(number):
    return lambda number: intrinsics.highest_bit(abs(number)) + 1


@overload(emptied)
def _emptied(buffer):
    def empty(buffer):
        buffer.count = 0
        return buffer

    return empty


@overload(fill)
def _fill(buffer, items):
    if items == _BUFFER:
        return lambda buffer, items: buffer

    def copy(buffer, items):
        emptied(buffer).extend(items)
        return buffer

    return copy


@overload_method(RecordType, "append")
def _append(buffer, item):
    is_pair = isinstance(item, types.BaseTuple) and len(item) == 2
    action = item[0] if is_pair else item
    if not isinstance(
        action.type if isinstance(action, types.Optional) else action, types.Integer | types.Boolean
    ):
        raise errors.TypingError(f"actions must be integers, not {item}")

    def append(buffer, item):
        if buffer.count == buffer.capacity:
            raise OverflowError
        buffer.items[buffer.count] = item
        buffer.count += 1

    def append_pair(buffer, item):
        buffer.append(item[0])
        buffer.weights[buffer.count - 1] = item[1]

    return append_pair if is_pair else append


@overload(append_when)
def _append_when(buffer, condition, wanted, item):
    def append(buffer, condition, wanted, item):
        buffer.append(item)
        buffer.count -= condition != wanted

    return append


@overload_method(RecordType, "extend")
def _extend(buffer, items):
    def extend(buffer, items):
        for item in items:
            buffer.append(item)

    return extend if items != types.Tuple(()) else lambda buffer, items: None


@overload(len)
def _length(items):
    if items == _BUFFER:
        return lambda items: items.count


@overload(bool)
def _truth(items):
    if items == _BUFFER:
        return lambda items: items.count > 0


@overload(operator.getitem)
def _item(items, index):
    if items == _BUFFER:
        return lambda items, index: items.items[index]
