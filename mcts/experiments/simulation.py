"""Many runs of a policy on a bandit problem, in machine code."""

import ctypes
from collections.abc import Sequence
from ctypes import c_double, c_int64
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from mcts.bandit import Machine, ask, pay, policy_failure, restart, set_up
from mcts.bits import mix
from mcts.core.records import CHOOSE
from mcts.experiments.arms import Arms
from mcts.experiments.parallel import Progress, run_all
from mcts.native.cache import Kernel
from mcts.native.machine import FAILED, Record, pointer_to, signed
from mcts.native.rng import Rng
from mcts.policies.draws import normal, uniform
from mcts.settings import check_number

MOST_ARMS = 1000
MOST_ROUNDS = 100_000_000
MOST_RUNS = 1_000_000
MOST_COUNTS = 50_000_000  # runs x marks x arms
MOST_RATINGS = 1_000_000_000  # rounds x arms; a run cannot be interrupted

_NOISES = ("none", "bernoulli", "gaussian")
_NONE, _BERNOULLI, _GAUSSIAN = range(3)
_RATINGS_A_TASK = 4_000_000


class Runs(NamedTuple):
    """The state of each run after each of the rounds in `marks`."""

    marks: Any  # [mark]
    pulls: Any  # [run, mark, arm]
    rewards: Any  # [run, mark], summed


class Batch(Record):
    _fields_ = (
        ("machine", Machine),
        ("means", pointer_to(c_double)),  # [phase, arm]
        ("ends", pointer_to(c_int64)),  # [phase]
        ("phase_ends", c_int64),
        ("by_own_pulls", c_int64),
        ("noise", c_int64),
        ("streams", pointer_to(Rng)),  # [arm]
        ("seed", c_int64),
        ("first_run", c_int64),
        ("marks", pointer_to(c_int64)),
        ("mark_count", c_int64),
        ("pulls", pointer_to(c_int64)),  # this and the next as in `Runs`
        ("rewards", pointer_to(c_double)),
    )


def stream_seed(seed: int, run: int, arm: int) -> int:
    """Each arm has a stream of its own, so that its nth pull has the same luck under every policy."""
    return signed(mix(mix(mix(seed) ^ run) ^ (arm + 1)))


def _reward(batch: Batch, arm: int, t: int) -> float:
    tree = batch.machine.tree
    age, phase = tree.edges[tree.root + 1 + arm].visits if batch.by_own_pulls else t, 0
    while phase < batch.phase_ends and age >= batch.ends[phase]:
        phase += 1
    mean = batch.means[phase * batch.machine.choice.count + arm]
    if batch.noise == _BERNOULLI:
        return 1.0 * (uniform(batch.streams[arm]) < mean)
    return mean + normal(batch.streams[arm]) if batch.noise == _GAUSSIAN else mean


def _play(batch: Batch, runs: int) -> int:
    machine = batch.machine
    tree, k = machine.tree, machine.choice.count
    for run in range(batch.first_run, batch.first_run + runs):
        restart(machine)
        machine.rng.state = stream_seed(batch.seed, run, k)
        for arm in range(k):
            batch.streams[arm].state = stream_seed(batch.seed, run, arm)
        for mark in range(batch.mark_count):
            for t in range(tree.nodes[tree.root].visits, batch.marks[mark]):
                arm = ask(machine, CHOOSE)
                if arm == FAILED or pay(machine, arm, _reward(batch, arm, t)) == FAILED:
                    return FAILED
            row = run * batch.mark_count + mark
            batch.rewards[row] = tree.nodes[tree.root].total
            for arm in range(k):
                batch.pulls[row * k + arm] = tree.edges[tree.root + 1 + arm].visits
    return 0


@cache
def _player() -> Kernel:
    return Kernel(_play, Batch)


def simulate(
    policy: Any,
    arms: Arms,
    marks: Sequence[int],
    runs: int,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> Runs:
    """Play `runs` times to the last of `marks`, which are rising numbers of rounds."""
    rounds = check_size(arms, marks, runs)
    shape = (runs, len(marks))
    result = Runs(np.array(marks, np.int64), np.zeros((*shape, arms.k), np.int64), np.zeros(shape))
    means, ends = np.array(arms.means, np.float64), np.array(arms.ends, np.int64)
    if means.shape != (len(ends) + 1, arms.k):
        raise ValueError("the arms need one more phase of means than they have ends")

    def play(first_run: int, count: int) -> None:
        batch = Batch(
            phase_ends=len(ends),
            by_own_pulls=arms.by_own_pulls,
            noise=_NOISES.index(arms.noise),
            streams=(Rng * arms.k)(),
            seed=seed,
            first_run=first_run,
            mark_count=len(marks),
        )
        batch.means, batch.ends = _pointer(means), _pointer(ends)
        batch.marks, batch.pulls, batch.rewards = map(_pointer, result)
        _memory = set_up(batch.machine, policy, arms.k)
        if _player().load().call(ctypes.addressof(batch), count) == FAILED:
            raise policy_failure(policy)

    size = max(1, _RATINGS_A_TASK // (rounds * arms.k))
    run_all([partial(play, first, min(size, runs - first)) for first in range(0, runs, size)], jobs, progress)
    return result


def check_size(arms: Arms, marks: Sequence[int], runs: int) -> int:
    """Raise ValueError for a simulation that is too large. Returns its rounds."""
    check_number("the number of arms", arms.k, int, 2, MOST_ARMS)
    check_number("runs", runs, int, 1, MOST_RUNS)
    if not len(marks) or (np.diff(marks, prepend=0) <= 0).any():
        raise ValueError("marks must be rising numbers of rounds, from 1")
    check_number("rounds", marks[-1], int, 1, min(MOST_ROUNDS, MOST_RATINGS // arms.k))
    if runs * len(marks) * arms.k > MOST_COUNTS:
        raise ValueError(f"with {arms.k} arms, runs can be at most {MOST_COUNTS // (len(marks) * arms.k):,}")
    return int(marks[-1])


def _pointer(array: Any) -> Any:
    return array.ctypes.data_as(pointer_to(np.ctypeslib.as_ctypes_type(array.dtype)))
