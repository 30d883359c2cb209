"""A bandit is a tree of one node, so the very kernel that serves a policy in the search serves it here."""

import ctypes
import math
import os
from collections import defaultdict, deque
from collections.abc import Sequence
from ctypes import c_double, c_int64
from functools import cache
from typing import Any

from mcts.bits import mix
from mcts.core.memory import Pages, lay_out_choice, lay_out_tree
from mcts.core.policy import check_policy, connect
from mcts.core.records import CHOOSE, EXPLAIN, MOST_VISITS, REMEMBER, Choice, Tree
from mcts.core.tree import add_node, clear, to_unit
from mcts.game import MOST_MOVES
from mcts.native.cache import Kernel
from mcts.native.machine import FAILED, Record, call_kernel
from mcts.native.rng import Rng
from mcts.settings import check_number

_BYTES_AN_ARM = 128


class Machine(Record):
    """A node whose edges are the arms, and the policy's view of it."""

    _fields_ = (
        ("tree", Tree),
        ("choice", Choice),
        ("rng", Rng),
        ("reward", c_double),  # this and the next are what Python hands to `pay`
        ("arm", c_int64),
    )


def set_up(
    machine: Machine, policy: Any, arms: int, reward_range: Sequence[float] = (0, 1), priors: Any = None
) -> Any:
    """Make `machine` a bandit. Returns memory that the caller must keep alive."""
    check_policy(policy)
    tree, choice, pages = machine.tree, machine.choice, Pages()
    tree.players, tree.has_memories, tree.has_priors = 1, True, priors is not None
    tree.declared, (tree.low, tree.high) = True, reward_range
    tree.middle, tree.scale = tree.low / 2 + tree.high / 2, 1 / (tree.high - tree.low)
    lay_out_tree(tree, pages, _BYTES_AN_ARM * (arms + 8), False)
    lay_out_choice(choice, pages)
    choice.tree, choice.rng, choice.count = ctypes.pointer(tree), ctypes.pointer(machine.rng), arms
    restart(machine)
    for arm, prior in enumerate(priors or ()):
        tree.priors[machine.tree.root + 1 + arm] = prior
    return pages, connect(choice, policy)


def restart(machine: Machine) -> None:
    """Forget every pull."""
    clear(machine.tree)
    machine.tree.root = add_node(machine.tree, machine.choice.count, 0, 0)


def ask(machine: Machine, request: int) -> int:
    """Put CHOOSE or EXPLAIN to the policy. The answer to CHOOSE is an arm, or else FAILED."""
    tree, choice = machine.tree, machine.choice
    choice.first, choice.t, choice.probability = tree.root + 1, tree.nodes[tree.root].visits, 1.0
    answer = call_kernel(choice.kernel, choice, request)
    return answer - choice.first if request == CHOOSE and answer != FAILED else answer


def pay(machine: Machine, arm: int, reward: float) -> int:
    """Credit an arm. The choice's `t` and `probability` must be those with which it was chosen."""
    tree, choice = machine.tree, machine.choice
    choice.first, choice.reward = tree.root + 1 + arm, to_unit(tree, reward)
    if choice.remembers and call_kernel(choice.kernel, choice, REMEMBER) == FAILED:
        return FAILED
    edge, node = tree.edges[choice.first], tree.nodes[tree.root]
    edge.visits += 1
    edge.total += reward
    node.visits += 1
    node.total += reward
    return 0


def policy_failure(policy: Any) -> ValueError:
    """The error for a kernel that answered FAILED."""
    return ValueError(f"the policy {policy!r} raised an exception, or rated its arms NaN")


def _step(machine: Machine, request: int) -> int:
    return pay(machine, machine.arm, machine.reward) if request == REMEMBER else ask(machine, request)


@cache
def _stepper() -> Kernel:
    return Kernel(_step, Machine)


class Bandit:
    """Drives a policy step by step: `choose` an arm, then `update` it with the reward.

    The policy sees rewards scaled from `reward_range` to 0..1. With None it sees any finite reward as it
    is, as UCB(delta) expects. `priors` has a weight for each arm.
    """

    def __init__(
        self,
        policy: Any,
        arms: int,
        *,
        seed: int | None = None,
        reward_range: tuple[float, float] | None = (0.0, 1.0),
        priors: Sequence[float] | None = None,
    ) -> None:
        check_number("arms", arms, int, 1, MOST_MOVES)
        if seed is not None and not hasattr(seed, "__index__"):
            raise ValueError(f"seed must be a whole number, not {seed!r}")
        if reward_range is not None and not 0 < reward_range[1] - reward_range[0] < math.inf:
            raise ValueError(f"reward_range must be (worst, best), both finite, not {reward_range!r}")
        if priors is not None:
            if len(priors) != arms or min(priors) < 0 or not 0 < (total := sum(priors)) < math.inf:
                raise ValueError(f"priors must be {arms} weights of 0 or more, not all 0")
            priors = [prior / total for prior in priors]
        self.policy, self.arms, self.reward_range = policy, int(arms), reward_range
        self._machine = Machine()
        self._memory = set_up(self._machine, policy, self.arms, reward_range or (0, 1), priors)
        self._machine.rng.state = mix(int.from_bytes(os.urandom(8)) if seed is None else seed)
        self._call = _stepper().load().call_holding_gil
        self._samples = hasattr(policy, "log_weight")
        self._unpaid: dict[int, deque[tuple[int, float]]] = defaultdict(deque)

    def choose(self) -> int:
        """The arm to pull, from 0. Several choices may wait for their rewards."""
        arm, choice = self._request(CHOOSE), self._machine.choice
        if choice.remembers:
            self._unpaid[arm].append((choice.t, choice.probability))
        return arm

    def update(self, arm: int, reward: float) -> None:
        """Give the reward of the oldest unpaid choice of `arm`. With none, it counts as chosen just now."""
        check_number("arm", arm, int, 0, self.arms - 1)
        if self.reward_range:
            check_number("reward", reward, float, *self.reward_range)
        elif not math.isfinite(reward):
            raise ValueError(f"reward must be a finite number, not {reward!r}")
        machine, choice, arm = self._machine, self._machine.choice, int(arm)
        if self.t >= MOST_VISITS:
            raise ValueError(f"a bandit takes at most {MOST_VISITS:,} pulls")
        if self._unpaid[arm]:
            choice.t, choice.probability = self._unpaid[arm].popleft()
        else:
            choice.t, choice.probability = self.t, self.terms[arm] if self._samples else 1.0
            if not choice.probability:
                raise ValueError(f"the policy could not have chosen arm {arm}, so it cannot weigh its reward")
        machine.arm, machine.reward = arm, reward
        self._request(REMEMBER)

    @property
    def t(self) -> int:
        """How many rewards have been given."""
        return self._machine.tree.nodes[self._machine.tree.root].visits

    @property
    def visits(self) -> list[int]:
        """How many each arm has had."""
        return [edge.visits for edge in self._column("edges")]

    @property
    def means(self) -> list[float | None]:
        """Each arm's mean reward, on the caller's scale; None if it has had none."""
        return [edge.total / edge.visits if edge.visits else None for edge in self._column("edges")]

    @property
    def memories(self) -> list[float]:
        """What the policy's `remember` has stored for each arm, such as EXP3's losses."""
        return self._column("memories")

    @property
    def terms(self) -> list[float]:
        """Each arm's probability under a policy that samples; else its score less its scaled mean."""
        chance = self._machine.rng.state
        self._request(EXPLAIN)
        self._machine.rng.state = chance  # looking must not change the next choice
        return self._machine.choice.scores[: self.arms]

    def __reduce__(self) -> Any:
        raise TypeError("a Bandit cannot be copied or pickled: give its rewards to a new one")

    def _column(self, name: str) -> list[Any]:
        first = self._machine.tree.root + 1
        return getattr(self._machine.tree, name)[first : first + self.arms]

    def _request(self, request: int) -> int:
        answer = self._call(ctypes.addressof(self._machine), request)
        if answer == FAILED:
            raise policy_failure(self.policy)
        return answer
