"""Tree policies, one a file. docs/policies.md says how to write one."""

from typing import Any

from mcts.policies.arm import Arm, Pull
from mcts.policies.exp3 import EXP3
from mcts.policies.exp3_ix import EXP3IX
from mcts.policies.laplace import TIGHT_CP, UCTLaplace
from mcts.policies.puct import PUCT
from mcts.policies.thompson import Thompson
from mcts.policies.ucb1 import UCB1
from mcts.policies.ucb1_tuned import UCB1Tuned
from mcts.policies.ucb_delta import UCBDelta
from mcts.policies.uct import UCT

__all__ = [
    "EXP3",
    "EXP3IX",
    "POLICIES",
    "PUCT",
    "TIGHT_CP",
    "UCB1",
    "UCT",
    "Arm",
    "Pull",
    "Thompson",
    "UCB1Tuned",
    "UCBDelta",
    "UCTLaplace",
]

POLICIES: dict[str, Any] = {
    "uct": UCT(),
    "laplace": UCTLaplace(),
    "laplace-tight": UCTLaplace(TIGHT_CP),
    "exp3": EXP3(),
    "exp3-ix": EXP3IX(),
    "puct": PUCT(),
    "ucb1": UCB1(),
    "ucb1-tuned": UCB1Tuned(),
    "ucb-delta": UCBDelta(),
    "thompson": Thompson(),
}
"""Each policy under its name on the command line."""
