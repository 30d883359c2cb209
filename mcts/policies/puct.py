"""PUCT (Rosin 2011; the form is AlphaZero's): exploration in proportion to each move's prior."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm


class _PUCTFields(NamedTuple):
    c: float = 1.0


@compiled
class PUCT(_PUCTFields):
    """The bias is `c prior sqrt(t) / (1 + s)`; the first choice is the largest prior."""

    __slots__ = ()
    tries_each_arm_first = False

    def score(self, arm: Arm) -> float:
        if arm.t == 0:
            return arm.mean + arm.prior
        return arm.mean + self.c * math.sqrt(arm.t) * arm.prior / (1 + arm.visits)
