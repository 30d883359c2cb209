"""EXP3 (Auer et al. 2002), in its loss form: exponential weights on importance-weighted losses."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm, Pull

_LOG = [math.log(max(k, 1)) for k in range(256)]


def default_rate(rounds: int, k: int) -> float:
    """`sqrt(ln K / (n K))`, which gives the least regret bound for n rounds."""
    return math.sqrt((_LOG[k] if 0 <= k < len(_LOG) else math.log(k)) / (float(rounds) * k))


@compiled
class EXP3(NamedTuple):
    """Samples in proportion to `exp(-eta L)`.

    Unless `eta` is given it is `scale * sqrt(ln K / (n K))`, where n is the `horizon`, or else this round.
    """

    eta: float = 0.0
    horizon: int = 0
    scale: float = 1.0

    def rate(self, t: int, k: int) -> float:
        if self.eta:
            return self.eta
        return self.scale * default_rate(self.horizon if self.horizon else t + 1, k)

    def log_weight(self, arm: Arm) -> float:
        return -self.rate(arm.t, arm.k) * arm.memory

    def remember(self, pull: Pull) -> float:
        """The estimated loss, L."""
        return pull.memory + (1 - pull.reward) / pull.probability
