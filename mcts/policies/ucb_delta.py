"""UCB(delta): a confidence radius for unit-variance Gaussian rewards, which fails with probability delta."""

import math
from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm


@compiled
class UCBDelta(NamedTuple):
    """The bias is `sqrt(2 ln(1 / delta) / s)`.

    Unless `delta` is given it is `1 / n**2`, where n is the `horizon`, or else the pulls so far.
    """

    delta: float = 0.0
    horizon: int = 0

    def check(self) -> None:
        if self.delta > 1:
            raise ValueError(f"delta of UCBDelta is a probability, so at most 1, not {self.delta!r}")

    def score(self, arm: Arm) -> float:
        if self.delta:
            confidence = -math.log(self.delta)
        else:
            confidence = 2 * (math.log(self.horizon) if self.horizon else arm.log_t)
        return arm.mean + math.sqrt(2 * confidence) * arm.inverse_root
