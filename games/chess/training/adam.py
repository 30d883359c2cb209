"""Kingma and Ba's optimiser."""

from typing import Any

import numpy as np


class Adam:
    """An array of weights, with the running moments of their gradients."""

    def __init__(self, values: Any) -> None:
        self.values = values.copy()
        self._mean, self._square, self._steps = np.zeros_like(values), np.zeros_like(values), 0

    def descend(self, gradient: Any, step: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += max(0.002, 1 / self._steps) * (gradient**2 - self._square)
        self.values -= step * self._mean / (np.sqrt(self._square) + 1e-9)
