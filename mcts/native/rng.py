"""Seeded random numbers for compiled code."""

import ctypes

from mcts.bits import mix
from mcts.native.machine import Record, signed


class Rng(Record):
    """A SplitMix64 stream."""

    _fields_ = (("state", ctypes.c_int64),)


def draw(rng: Rng) -> int:
    """An integer below 2**62."""
    bits = mix(rng.state)
    rng.state += 0x9E3779B97F4A7C15
    return signed(bits >> 2)


def below(rng: Rng, limit: int) -> int:
    """An integer below `limit`, which is under 2**31."""
    return ((draw(rng) >> 30) * limit) >> 32


def uniform(rng: Rng) -> float:
    """A number in [0, 1)."""
    return (draw(rng) >> 9) * 2.0**-53
