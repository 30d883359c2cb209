"""What the notes claim of EXP3 and EXP3-IX."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcts.experiments import bounds
from mcts.experiments.arms import constant, switching
from mcts.experiments.theorems.lab import ROUNDS, Check, Lab, of_frequency, of_mean
from mcts.policies import EXP3, EXP3IX

_ARMS, _CASES = 4, 200
_ON_CASES = f"exact, worst of {_CASES} random rounds, K={_ARMS}"


def _rounds(lab: Lab) -> Iterator[tuple[Any, Any, Any]]:
    """Probabilities, rewards, and `estimates[arm pulled, arm]`."""
    rng = np.random.default_rng(lab.seed)
    for _ in range(_CASES):
        probabilities, rewards = rng.dirichlet(np.ones(_ARMS)), rng.random(_ARMS)
        estimates = np.ones((_ARMS, _ARMS))
        np.fill_diagonal(estimates, list(map(lab.estimate, rewards, probabilities)))
        yield probabilities, rewards, estimates


def estimator(lab: Lab) -> Iterator[Check]:
    error = max(
        max(abs(p @ estimates - x).max(), estimates.max() - 1, abs(estimates @ p - x).max())
        for p, x, estimates in _rounds(lab)
    )
    claim = "the estimate is unbiased, <= 1, and averages under P to the reward (the error)"
    yield Check("notes, estimator", claim, _ON_CASES, error, 0).judged(
        note="The notes open with the estimate x/P, which their proof cannot use. This is the loss form."
    )


def quadratic(lab: Lab) -> Iterator[Check]:
    z = np.linspace(-10, 1, 1101)
    excess = (np.exp(z) - lab.above_exp(z)).max()
    yield Check(
        "notes, lemma", "exp(z) - (1 + z + z^2) <= 0 for z <= 1", "z from -10 to 1", excess, 0
    ).judged(note="The notes have z^2/2, which fails for every z above 0.")


def second_moment(lab: Lab) -> Iterator[Check]:
    moment = max(p @ estimates**2 @ p for p, _, estimates in _rounds(lab))
    claim = "the squared estimates, weighted by P, expect <= K a round"
    yield Check("notes, lemma", claim, _ON_CASES, moment, _ARMS).judged()


def exp3_regret(lab: Lab) -> Iterator[Check]:
    policy = EXP3(horizon=ROUNDS)
    regret, bound = (
        lab.regret(policy, constant((0.9, 0.6, 0.2))),
        bounds.exp3_regret(ROUNDS, 3, policy.rate(0, 3)),
    )
    yield of_mean(
        "notes, theorem", "regret <= 2 sqrt(n K ln K)", "EXP3, constant (0.9, 0.6, 0.2)", regret, bound
    )


def exp3_ix_regret(lab: Lab) -> Iterator[Check]:
    bound = bounds.exp3_ix_regret(ROUNDS, 2)
    over = lab.regret(EXP3IX(horizon=ROUNDS), switching(ROUNDS)) > bound
    claim = "regret passes O(sqrt(n K ln(K/delta))) with probability <= delta"
    setting = f"EXP3-IX, switching arms, regret over {bound:.0f}"
    yield of_frequency("notes, IX", claim, setting, over, bounds.IX_DELTA).judged(
        note="The notes give neither a proof nor constants."
    )


CHECKS = (estimator, quadratic, second_moment, exp3_regret, exp3_ix_regret)
