"""Random numbers for policies, from `arm.rng`, so that a seeded search can be repeated."""

import math
from typing import Any

from mcts.native.rng import draw, uniform

__all__ = ["beta", "gamma", "normal", "uniform"]

# The ziggurat of Marsaglia and Tsang (2000): layers of equal area under the bell curve.
_LAYERS, _TAIL, _AREA = 128, 3.442619855899, 9.91256303526217e-3


def _bell(x: float) -> float:
    return math.exp(-x * x / 2)


def _layer_widths() -> list[float]:
    widths = [_AREA / _bell(_TAIL), _TAIL]
    while len(widths) < _LAYERS:
        widths.append(math.sqrt(-2 * math.log(_AREA / widths[-1] + _bell(widths[-1]))))
    return [*widths, 0.0]


_WIDTHS = _layer_widths()
_HEIGHTS = [_bell(width) for width in _WIDTHS]


def normal(rng: Any) -> float:
    """A standard normal number."""
    while True:
        bits = draw(rng)
        layer = bits & (_LAYERS - 1)
        x = ((bits >> 9) * 2.0**-52 - 1) * _WIDTHS[layer]
        if abs(x) < _WIDTHS[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_normal_tail(rng), x)
        if _HEIGHTS[layer] + uniform(rng) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer]) < _bell(x):
            return x


def _normal_tail(rng: Any) -> float:
    while True:
        beyond = -math.log(1 - uniform(rng)) / _TAIL
        if -2 * math.log(1 - uniform(rng)) > beyond * beyond:
            return _TAIL + beyond


def gamma(rng: Any, shape: float) -> float:
    """A gamma number, for a `shape` of 1 or more, by Marsaglia and Tsang's method. Else NaN."""
    d = shape - 1 / 3
    c = 1 / math.sqrt(9 * d) if 1 <= shape < math.inf else 0.0
    squeeze = 0.2 * c * c  # the paper's constant, shrunk as the shape allows, spares most logarithms
    while c:
        x = normal(rng)
        root, square, u = 1 + c * x, x * x, 1 - uniform(rng)
        v = root * root * root
        if v > 0 and (
            u < 1 - squeeze * square * square or math.log(u) < square / 2 + d * (1 - v + math.log(v))
        ):
            return d * v
    return math.nan


def beta(rng: Any, a: float, b: float) -> float:
    """A beta number, for `a` and `b` of 1 or more."""
    first = gamma(rng, a)
    return first / (first + gamma(rng, b))
