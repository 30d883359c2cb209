"""The generalised sequential probability ratio test, on pairs of games.

The formulas are Michel Van den Bergh's, as fishtest and fastchess use them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

MODELS = ("logistic", "normalized")
EMPTY_CELL = 0.001
NORMALIZED_ELO = 800 / math.log(10)  # a standard deviation of one game's score
MOST_ELO = {"logistic": 1000, "normalized": 200}


@dataclass(frozen=True)
class Sprt:
    """H0: the first agent leads by `elo0`; H1: by `elo1`. They are wrongly rejected at `alpha` and `beta`."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    model: str = "logistic"

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise ValueError(f"the SPRT's model is {' or '.join(MODELS)}, not {self.model!r}")
        if not -(most := MOST_ELO[self.model]) <= self.elo0 < self.elo1 <= most:
            raise ValueError(f"an SPRT needs ELO0 below ELO1, both from -{most} to {most}, as in 0,5")
        if not (1e-12 <= self.alpha < 0.5 and 1e-12 <= self.beta < 0.5):
            raise ValueError("the SPRT's alpha and beta must be above 0 and below 0.5")

    @property
    def bounds(self) -> tuple[float, float]:
        """H0 is accepted below the first, and H1 above the second."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def verdict(self, llr: float) -> str | None:
        """The accepted hypothesis, "H0" or "H1", or None while the test goes on."""
        lower, upper = self.bounds
        return "H0" if llr <= lower else "H1" if llr >= upper else None

    def llr(self, counts: Sequence[float]) -> float:
        """The log-likelihood ratio. `counts` go from lost to won: five for pairs, three for games."""
        cells = [count or EMPTY_CELL for count in counts]
        seen = [cell / sum(cells) for cell in cells]
        under0, under1 = self._likeliest(seen, self.elo0), self._likeliest(seen, self.elo1)
        return sum(cell * math.log(p1 / p0) for cell, p0, p1 in zip(cells, under0, under1, strict=True))

    def _likeliest(self, seen: list[float], elo: float) -> list[float]:
        """The distribution with that Elo under which the frequencies `seen` are the most likely."""
        scores = [cell / (len(seen) - 1) for cell in range(len(seen))]
        if self.model == "logistic":
            mean = 1 / (1 + 10 ** (-elo / 400))
            return _tilted(seen, [score - mean for score in scores])
        # Normalized Elo fixes (mean - 1/2) / deviation, which is not linear: refit around the last fit.
        ratio = elo / NORMALIZED_ELO * math.sqrt((len(seen) - 1) / 2)
        fit = [1 / len(seen)] * len(seen)
        for _ in range(10):
            mean = sum(p * score for p, score in zip(fit, scores, strict=True))
            variance = sum(p * (score - mean) ** 2 for p, score in zip(fit, scores, strict=True))
            slope = ratio * math.sqrt(variance) / 2
            gaps = [score - 0.5 - slope * (1 + (score - mean) ** 2 / variance) for score in scores]
            if min(gaps) >= 0 or max(gaps) <= 0:
                break
            fit = _tilted(seen, gaps)
        return fit


def _tilted(seen: list[float], gaps: list[float]) -> list[float]:
    """The likeliest distribution under which `gaps` average zero: p / (1 + x * gap), for the right x."""
    from scipy.optimize import brentq  # here, since workers read the settings and should start quickly

    cells = list(zip(seen, gaps, strict=True))
    inside = 1 - 1e-14
    x = brentq(
        lambda x: sum(p * gap / (1 + x * gap) for p, gap in cells),
        -inside / max(gaps),
        -inside / min(gaps),
        xtol=1e-15,
    )
    return [p / (1 + x * gap) for p, gap in cells]
