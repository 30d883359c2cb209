"""EXP3-IX (Neu 2015): EXP3 whose loss estimates are biased low, which tames their variance."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm, Pull
from mcts.policies.exp3 import default_rate


@compiled
class EXP3IX(NamedTuple):
    """EXP3 with losses divided by `P + gamma`; unless given, `gamma` is half of `eta`.

    Unless `eta` is given it is `scale * sqrt(2 ln(K + 1) / (n K))` with a `horizon` n, and else EXP3's.
    """

    eta: float = 0.0
    gamma: float = -1.0
    horizon: int = 0
    scale: float = 1.0

    def rate(self, t: int, k: int) -> float:
        if self.eta:
            return self.eta
        if self.horizon:
            return self.scale * math.sqrt(2 * math.log(k + 1) / (float(self.horizon) * k))
        return self.scale * default_rate(t + 1, k)

    def log_weight(self, arm: Arm) -> float:
        return -self.rate(arm.t, arm.k) * arm.memory

    def remember(self, pull: Pull) -> float:
        gamma = self.gamma if self.gamma >= 0 else self.rate(pull.t, pull.k) / 2
        return pull.memory + (1 - pull.reward) / (pull.probability + gamma)
