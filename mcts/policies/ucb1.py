"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002): the bandit policy that UCT applies at every node."""

from typing import NamedTuple

from mcts.native.marker import compiled
from mcts.policies.arm import Arm
from mcts.policies.uct import UCT


@compiled
class UCB1(NamedTuple):
    """The bias is `sqrt(2 ln t / s)`, which is UCT's at its default `cp`."""

    def score(self, arm: Arm) -> float:
        return UCT().score(arm)
