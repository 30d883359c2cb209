"""UCT-Laplace (Yan 2019): a confidence radius that holds at all times at once."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm

TIGHT_CP = 1 / (2 * math.sqrt(2))
"""The least `cp` for which the radius holds on rewards in 0..1."""

_HALF_LOG_OF_NEXT = [math.log(visits + 1) / 2 for visits in range(4097)]


@compiled
class UCTLaplace(NamedTuple):
    """The bias is `2 cp sqrt((1 + 1/s) ln(K t sqrt(s + 1)) / s)`."""

    cp: float = 1 / math.sqrt(2)

    def score(self, arm: Arm) -> float:
        s = arm.visits
        half_log = _HALF_LOG_OF_NEXT[s] if 0 <= s < len(_HALF_LOG_OF_NEXT) else math.log(s + 1) / 2
        confidence = math.log(arm.k) + arm.log_t + half_log
        return arm.mean + 2 * self.cp * math.sqrt((s + 1) * confidence) * arm.inverse_root * arm.inverse_root
