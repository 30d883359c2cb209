"""UCT (Kocsis and Szepesvári 2006): the mean plus Hoeffding's confidence radius."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm


@compiled
class UCT(NamedTuple):
    """The bias is `2 cp sqrt(ln t / s)`. At the default `cp` this is UCB1."""

    cp: float = 1 / math.sqrt(2)

    def score(self, arm: Arm) -> float:
        return arm.mean + 2 * self.cp * arm.root_log_t * arm.inverse_root
