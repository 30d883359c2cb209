"""What the report claims of the whole search."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mcts.agent import Agent
from mcts.experiments.theorems.lab import STANDARD_ERRORS, Check, Lab
from mcts.native.marker import compiled
from mcts.policies import UCT, UCTLaplace

_THEOREMS = (("3/Thm 9", "UCT", UCT()), ("4/Thm 8", "Laplace", UCTLaplace()))


class _ChainFields(NamedTuple):
    length: int
    depth: int = 0
    stopped: bool = False


@compiled
class Chain(_ChainFields):
    """Go on to the far end for 1, or stop for a reward that shrinks with each step."""

    __slots__ = ()
    players = 1
    reward_range = (0.0, 1.0)

    def player(self) -> int:
        return 0

    def legal_actions(self) -> range:
        return range(2)

    def play(self, action: int) -> "Chain":
        return Chain(self.length, self.depth + action, action == 0)

    def rewards(self) -> tuple[float] | None:
        if self.stopped:
            return ((self.length - 1 - self.depth) / self.length,)
        return (1.0,) if self.depth == self.length else None


def root_failure(lab: Lab) -> Iterator[Check]:
    for result, name, policy in _THEOREMS:
        curve = lab.search(policy)
        claim, setting = (
            "the chance of a wrong move at the root tends to 0",
            f"{name}, (4, 4) P-games, n=4,096",
        )
        allowance = STANDARD_ERRORS * curve.failure_error[-1]
        yield Check(result, claim, setting, curve.failure[-1], 0.01, "<=", allowance).judged()


def bias_rate(lab: Lab) -> Iterator[Check]:
    length, n = 12, 1_000_000
    rate = (2 * length * math.log(n) + 2**length) / n
    for result, name, policy in _THEOREMS:
        children = Agent.textbook(policy, lab.seed).search(Chain(length), n).children
        bias = 1 - sum(child.visits * (child.value or 0) for child in children) / n
        claim = "the root's bias is O((K D ln n + K^D) / n), here with constant 1"
        yield Check(result, claim, f"{name}, a chain of depth {length}, n={n:,}", bias, rate).judged(
            "unproven",
            "unproven",
            "The induction rests on 3/Thm 7 or 4/Thm 6, which are false. If the rate is right its constant "
            "is large: in the chain, stopping at depth d pays (D - 1 - d) / D and the far end pays 1.",
        )


CHECKS = (root_failure, bias_rate)
