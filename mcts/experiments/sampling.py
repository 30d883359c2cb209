"""Where a curve is measured, and how sure its points are."""

import math
from typing import Any

import numpy as np


def geometric_marks(least: int, most: int, ratio: float) -> list[int]:
    """Rising budgets that end at `most`, each `ratio` times the one before."""
    steps = int(math.log(max(most / least, 1), ratio) + 1e-9)
    return sorted({round(most / ratio**step) for step in range(steps + 1)})


def mean_and_error(samples: Any) -> tuple[Any, Any]:
    """The mean over the first axis, and its standard error: NaN if there is one sample."""
    samples = np.asarray(samples, float)
    mean = samples.mean(axis=0)
    if len(samples) < 2:
        return mean, mean * math.nan
    return mean, samples.std(axis=0, ddof=1) / math.sqrt(len(samples))
