"""Do the confidence radii cover as often as they claim? Most of these are exact sums, not samples."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from mcts.experiments.theorems.lab import ROUNDS, Check, Lab, of_frequency
from mcts.policies import TIGHT_CP, UCB1, UCBDelta, UCTLaplace

_BITS = 100


def _heads_at_least(least: float) -> float:
    return special.bdtrc(np.ceil(least) - 1, _BITS, 0.5)


def gaussian_radius(lab: Lab) -> Iterator[Check]:
    delta, s = 0.05, 10
    tail = special.ndtr(-lab.bias(UCBDelta(delta), s, s) * s**0.5)
    claim = "a Gaussian mean overshoots UCB(delta)'s radius with probability <= delta"
    yield Check("(1.1)-(1.4), (1.12)", claim, f"exact, delta={delta}", tail, delta).judged()


def gaussian_union(lab: Lab) -> Iterator[Check]:
    delta, n = 0.001, 100
    radii = [lab.bias(UCBDelta(delta), n, s) for s in range(1, n + 1)]
    means = np.random.default_rng(lab.seed).normal(size=(lab.runs, n)).cumsum(axis=1) / np.arange(1, n + 1)
    claim = "one of the first n Gaussian means overshoots with probability <= n delta"
    yield of_frequency("(1.13)", claim, f"n={n}, delta={delta}", (means >= radii).any(axis=1), n * delta)


def hoeffding(lab: Lab) -> Iterator[Check]:
    claim = "a sum of n terms overshoots by a with probability <= exp(-2 a^2 / n)"
    tail, bound = _heads_at_least(_BITS / 2 + 10), lab.hoeffding(10, _BITS)
    yield Check("2/Fact 2, (3.10), (3.11)", claim, f"exact, {_BITS} fair bits, a=10", tail, bound).judged()


def ucb1_radius(lab: Lab) -> Iterator[Check]:
    tail = _heads_at_least(_BITS * (0.5 + lab.bias(UCB1(), 2, _BITS)))
    claim = "each tail beyond UCB1's radius has probability <= t^-4"
    check = Check("(2.8), (2.9), (3.4), (3.5)", claim, f"exact, {_BITS} fair bits, t=2", tail, 2**-4)
    yield check.judged(note="(3.5) prints mu + c where mu - c is meant.")


def laplace_radius(lab: Lab) -> Iterator[Check]:
    """With K = 1 and t = 1 / delta, the tight policy's bias is the radius of (3.6)."""
    t, uncrossed, crossed = 20, np.ones(1), 0.0  # uncrossed[heads]
    for s in range(1, ROUNDS + 1):
        uncrossed = np.convolve(uncrossed, (0.5, 0.5))
        limit = int(np.ceil(s * (0.5 + lab.bias(UCTLaplace(TIGHT_CP), t, s, 1))))
        crossed, uncrossed = crossed + uncrossed[limit:].sum(), uncrossed[:limit]
    claim = "a mean ever overshoots the Laplace radius with probability <= delta"
    setting = f"exact, {ROUNDS:,} fair bits, cp=0.354, delta={1 / t}"
    yield Check("(3.6), 4/Lemma 9, (4.5), (4.6)", claim, setting, crossed, 1 / t).judged(
        note="It needs cp >= 1/(2 sqrt 2) = 0.354. The report leaves cp free, and uses twice that."
    )


CHECKS = (gaussian_radius, gaussian_union, hoeffding, ucb1_radius, laplace_radius)
