"""EXP3-IX (Neu 2015): EXP3 whose loss estimates are biased low, which tames their variance."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm, Pull
from mcts.policies.exp3 import learning_rate


@compiled
class EXP3IX(NamedTuple):
    """EXP3 with losses divided by `P + gamma`; unless given, `gamma` is half of `eta`.

    With a `horizon` n, `eta` is `sqrt(2 ln(K + 1) / (n K))`; with neither, it is EXP3's.
    """

    eta: float = 0.0
    gamma: float = -1.0
    horizon: int = 0
    scale: float = 1.0

    def rate(self, t: int, k: int) -> float:
        if self.horizon:
            return self.scale * learning_rate(self.eta, 2 * math.log(k + 1), self.horizon, k)
        return self.scale * learning_rate(self.eta, math.log(k), t + 1, k)

    def log_weight(self, arm: Arm) -> float:
        return -self.rate(arm.t, arm.k) * arm.memory

    def remember(self, pull: Pull) -> float:
        gamma = self.gamma if self.gamma >= 0 else self.rate(pull.t, pull.k) / 2
        return pull.memory + (1 - pull.reward) / (pull.probability + gamma)
