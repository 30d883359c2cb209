"""UCB1-Tuned (Auer, Cesa-Bianchi and Fischer 2002): an arm whose rewards vary little is explored little."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm, Pull


@compiled
class UCB1Tuned(NamedTuple):
    """The bias is `sqrt(min(1/4, V) ln t / s)`, where V is the variance plus `sqrt(2 ln t / s)`."""

    def score(self, arm: Arm) -> float:
        share = arm.inverse_root * arm.inverse_root
        # The mean may count visits whose rewards are not in yet, which would make the variance negative.
        variance = max(arm.memory * share - arm.mean * arm.mean, 0.0)
        most_variance = min(0.25, variance + math.sqrt(2) * arm.root_log_t * arm.inverse_root)
        return arm.mean + math.sqrt(arm.log_t * share * most_variance)

    def remember(self, pull: Pull) -> float:
        """The sum of the squared rewards."""
        return pull.memory + pull.reward * pull.reward
