"""EXP3 (Auer et al. 2002), in its loss form: exponential weights on importance-weighted losses."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm, Pull


def learning_rate(eta: float, log_arms: float, rounds: int, k: int) -> float:
    """`eta` if it is given (above 0), else `sqrt(log_arms / (rounds K))`."""
    return eta if eta > 0 else math.sqrt(log_arms / (rounds * k))


@compiled
class EXP3(NamedTuple):
    """Samples in proportion to `exp(-eta L)`.

    Unless `eta` is given it is `scale * sqrt(ln K / (n K))`, where n is the `horizon`, or else this round.
    """

    eta: float = 0.0
    horizon: int = 0
    scale: float = 1.0

    def log_weight(self, arm: Arm) -> float:
        rounds = self.horizon if self.horizon else arm.t + 1
        return -self.scale * learning_rate(self.eta, math.log(arm.k), rounds, arm.k) * arm.memory

    def remember(self, pull: Pull) -> float:
        return pull.memory + (1 - pull.reward) / pull.probability
