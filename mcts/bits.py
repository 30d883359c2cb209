"""Small helpers for games. Each is one or two machine instructions in compiled code."""

from typing import Annotated, Any, TypeVar

_Tuple = TypeVar("_Tuple", bound=tuple[object, ...])

Bits = Annotated[int, "unsigned"]
"""Annotates a field that uses all 64 bits, such as a chess bitboard."""

_ALL_64 = 0xFFFFFFFFFFFFFFFF


def bit_count(bits: int) -> int:
    """How many of the low 64 bits are set."""
    return (int(bits) & _ALL_64).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    bits = int(bits) & _ALL_64
    return (bits & -bits).bit_length() - 1 if bits else 64


def highest_bit(bits: int) -> int:
    """The index of the highest set bit, or -1 if there is none."""
    return (int(bits) & _ALL_64).bit_length() - 1


def nth_bit(bits: int, n: int) -> int:
    """The index of the set bit that has `n` set bits below it, or 64 if there is none."""
    bits = int(bits) & _ALL_64
    for _ in range(n):
        bits &= bits - 1
    return lowest_bit(bits)


def mix(number: int) -> int:
    """SplitMix64: a well-scrambled 64-bit number, for keys and for random numbers from a seed."""
    bits = (int(number) + 0x9E3779B97F4A7C15) & _ALL_64
    bits = ((bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9) & _ALL_64
    bits = ((bits ^ (bits >> 27)) * 0x94D049BB133111EB) & _ALL_64
    return bits ^ (bits >> 31)


def with_item(items: _Tuple, index: int, value: object) -> _Tuple:
    """A copy of a tuple with one item replaced."""
    changed = list(items)
    changed[index] = value
    return tuple(changed)  # type: ignore[return-value]


def prefetch(array: Any, index: int) -> None:
    """Have the processor start to load an item of a flat array that is read soon. Any index will do."""


def scratch(length: int, dtype: Any = None) -> Any:
    """Room for `length` numbers (int64 by default), to be written before it is read and not to be returned.

    In compiled code it is on the stack, and costs nothing; `length` must be a constant.
    """
    import numpy

    return numpy.zeros(length, dtype or numpy.int64)
