"""Thompson sampling (Thompson 1933): each arm is chosen as often as it is likely to be the best."""

from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm
from mcts.policies.draws import beta


class _ThompsonFields(NamedTuple):
    """It has no settings."""


@compiled
class Thompson(_ThompsonFields):
    """The score is a draw from `Beta(1 + W, 1 + s - W)`, where W is the sum of the arm's rewards."""

    __slots__ = ()
    tries_each_arm_first = False

    def score(self, arm: Arm) -> float:
        wins = min(max(arm.mean, 0.0), 1.0) * arm.visits
        return beta(arm.rng, 1 + wins, 1 + arm.visits - wins)
