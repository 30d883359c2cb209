"""The bounds of the report (Yan 2019) and of the notes on EXP3, for `n` rounds."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from mcts.experiments.arms import Arms
from mcts.policies import EXP3, EXP3IX, TIGHT_CP, UCB1, UCT, UCBDelta, UCTLaplace

DRIFT_EPSILON = 0.2
"""The share of a gap that drift may still hide after N0 pulls. The theorems hold for any below 1."""

IX_DELTA = 0.01
_HOEFFDING_CP = 1 / math.sqrt(2)
_ROUNDING = 0.999  # so that cp=0.707 counts as 1/sqrt(2)


def ucb_delta_regret(n: int, gap: float) -> float:
    """(1.14): one arm's part of the regret, with delta = 1 / n**2."""
    return 3 * gap + 16 * math.log(n) / gap


def ucb1_pulls(n: int, gap: float) -> float:
    """Theorem 1 of chapter 2: the expected pulls of a worse arm."""
    return 8 * math.log(n) / gap / gap + 1 + math.pi**2 / 3


def uct_pulls(n: int, gap: float, cp: float, settled: float = 0) -> float:
    """Theorem 4 of chapter 3. `settled` is N0, the pulls after which the drift is small; Np is 1."""
    ratio = cp / (gap * (1 - DRIFT_EPSILON) if settled else gap)
    return 16 * ratio * ratio * math.log(n) + settled + 2 + math.pi**2 / 3


def laplace_pulls(n: int, gap: float, cp: float, k: int, settled: float = 0) -> float:
    """Theorem 3 of chapter 4."""
    ratio = cp / (gap * (1 - DRIFT_EPSILON) if settled else gap)
    return 32 * ratio * ratio * math.log(2 * math.sqrt(2) * k * ratio * n) + settled + 3 + math.log(n)


def settling_pulls(arms: Arms, arm: int) -> float:
    """N0: from here on neither this arm's mean payoff nor the best's is off by over epsilon gap / 2."""
    if not arms.ends:
        return 0
    early, late = arms.means
    shift = max(abs(early[other] - late[other]) for other in (arm, arms.gaps.index(0)))
    return 2 * arms.ends[0] * shift / (DRIFT_EPSILON * arms.gaps[arm])


def exp3_regret(n: int, k: int, eta: float) -> float:
    """The notes' theorem; at the best `eta` it is `2 sqrt(n K ln K)`."""
    return math.log(k) / eta + eta * n * k


def exp3_ix_regret(n: int, k: int, delta: float = IX_DELTA) -> float:
    """Holds with probability `1 - delta`. The notes give only its order; the constants are the textbook's."""
    log_arms = math.log(k + 1)
    spread = math.sqrt(n * k / (2 * log_arms)) * math.log(1 / delta)
    return math.sqrt(8 * n * k * log_arms) + spread + math.log((k + 1) / delta)


class Bound(NamedTuple):
    """A bound on regret after any number of rounds up to the horizon."""

    source: str
    at: Callable[[int], float]


def regret_bound(policy: Any, arms: Arms, horizon: int) -> Bound | None:
    """What the papers promise for this policy on these arms; None where their assumptions fail."""
    kind, k = type(policy), arms.k

    def over_worse_arms(source: str, pulls: Callable[[int, float, float], float]) -> Bound:
        worse = [(gap, settling_pulls(arms, arm)) for arm, gap in enumerate(arms.gaps) if gap]
        return Bound(source, lambda n: sum(gap * pulls(n, gap, settled) for gap, settled in worse))

    if arms.noise == "gaussian":
        if kind is UCBDelta and policy == UCBDelta(horizon=horizon) and not arms.ends:
            return over_worse_arms("(1.14)", lambda _, gap, __: ucb_delta_regret(horizon, gap) / gap)
        return None
    if kind is EXP3 and (policy.eta or policy.horizon) and policy.rate(0, k) and not arms.by_own_pulls:
        return Bound("notes", lambda n: exp3_regret(n, k, policy.rate(0, k)))
    if kind is EXP3IX and policy == EXP3IX(horizon=horizon) and not arms.by_own_pulls:
        return Bound(f"notes, {1 - IX_DELTA:.0%}", lambda _: exp3_ix_regret(horizon, k))
    if arms.is_adversarial:
        return None
    if (kind is UCB1 or (kind is UCT and policy == UCT())) and not arms.ends:
        return over_worse_arms("2/Thm 1", lambda n, gap, _: ucb1_pulls(n, gap))
    if kind in (UCB1, UCT) and (cp := getattr(policy, "cp", _HOEFFDING_CP)) >= _ROUNDING * _HOEFFDING_CP:
        return over_worse_arms("3/Thm 4", lambda n, gap, settled: uct_pulls(n, gap, cp, settled))
    if kind is UCTLaplace and policy.cp >= _ROUNDING * TIGHT_CP:
        return over_worse_arms("4/Thm 3", lambda n, gap, start: laplace_pulls(n, gap, policy.cp, k, start))
    return None
