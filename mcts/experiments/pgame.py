"""Kocsis and Szepesvári's study: how often a search recommends a wrong move on random game trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from mcts.agent import Agent
from mcts.bits import mix
from mcts.catalog import load_game
from mcts.experiments.naming import check_list, label_of, policy_of
from mcts.experiments.parallel import Progress, run_all
from mcts.experiments.pgame_baselines import BASELINES, solve
from mcts.experiments.sampling import geometric_marks, mean_and_error
from mcts.settings import check_number

PAPER_SHAPES = ((2, 20), (8, 8))
DEFAULT_POLICIES = ("uct", "laplace", "laplace-tight", "exp3", *BASELINES)

MOST_TREES = 100_000
MOST_RUNS = 10_000
MOST_LEAVES = 200_000_000  # to solve one tree
_MOST_SLOTS = 30_000_000  # simulations x the larger of branching and depth
_MOST_TRIES = 2000  # for one decisive tree
_SIMULATIONS_A_TASK = 500_000


@dataclass
class Curve:
    """One contestant, at each of its study's `simulations`. Errors are standard errors across trees."""

    policy: str
    failure: list[float]
    failure_error: list[float]
    difference: list[float]
    """Its failure rate less the first contestant's, on the same trees."""
    difference_error: list[float]
    bias: list[float]
    """The root's mean reward less its exact value; NaN for alpha-beta, which has no estimate."""
    bias_error: list[float]


@dataclass
class Study:
    """The results on trees of one shape. Only decisive trees count: those with a wrong move at the root."""

    branching: int
    depth: int
    trees: int
    trees_tried: int
    runs: int
    simulations: list[int]
    curves: list[Curve]


def exact_values(root: Any) -> Any:
    """MAX's reward after each of the root's moves, under best play."""
    leaves, exact = np.array([MOST_LEAVES]), np.zeros(root.branching)
    may_fit = root.branching ** min(root.depth // 2, 64) <= MOST_LEAVES  # no proof has fewer leaves
    if may_fit:
        solve(root, leaves, exact)
    if not may_fit or leaves[0] < 0:
        raise ValueError(
            f"alpha-beta needs over {MOST_LEAVES:,} leaves to solve a tree of branching {root.branching} "
            f"and depth {root.depth}: choose a smaller one"
        )
    return exact


def _decisive_tree(shape: Any, first_seed: int) -> tuple[Any, Any, int]:
    """A root, its exact values, and how many trees were tried for it."""
    for tried in range(_MOST_TRIES):
        root = shape.from_seed(first_seed + tried)
        exact = exact_values(root)
        if exact.min() < exact.max():
            return root, exact, tried + 1
    raise ValueError(
        f"hardly any tree of branching {shape.branching} and depth {shape.depth} has a wrong move at its "
        "root; an odd depth gives MAX one move more, so try an even one"
    )


def _baseline(policy: Any) -> Any:
    return BASELINES.get(policy.strip().lower()) if isinstance(policy, str) else None


_policy_named = cache(policy_of)


def _search(policy: Any, root: Any, budgets: list[int], runs: int, seed: int) -> tuple[Any, Any]:
    """The move recommended and the root's value, each [run, budget]."""
    memory_mb = 1 + (root.branching + 1) * budgets[-1] / 2**13  # so that no node is ever recycled
    # Reuse only lets each budget go on from the one before, at the same root.
    agent = Agent.textbook(policy, reuse=True, memory_mb=memory_mb)
    moves, values = np.zeros((runs, len(budgets)), int), np.zeros((runs, len(budgets)))
    for run in range(runs):
        agent.reset(seed + run)
        for at, budget in enumerate(budgets):
            result = agent.search(root, budget - (budgets[at - 1] if at else 0))
            moves[run, at] = result.action
            values[run, at] = sum(child.visits * (child.value or 0) for child in result.children) / budget
    return moves, values


def _run_baseline(baseline: Any, root: Any, budgets: list[int], runs: int, seed: int) -> tuple[Any, Any]:
    ratings, values = np.zeros((runs, len(budgets), root.branching)), np.zeros((runs, len(budgets)))
    baseline(root, np.array(budgets), np.array([seed]), ratings, values)
    best = ratings == ratings.max(axis=2, keepdims=True)
    return (best * (1 + np.random.default_rng(seed).random(best.shape))).argmax(axis=2), values


def _try_tree(policy: Any, root: Any, exact: Any, budgets: list[int], runs: int, seed: int) -> Any:
    """The failures, and the errors of the root's value, summed over the runs: [2, budget]."""
    if baseline := _baseline(policy):
        moves, values = _run_baseline(baseline, root, budgets, runs, seed)
    else:
        found = _policy_named(policy) if isinstance(policy, str) else policy
        moves, values = _search(found, root, budgets, runs, seed)
    return np.array([(exact[moves] < exact.max()).sum(axis=0), (values - exact.max()).sum(axis=0)])


def study(
    policies: Sequence[Any] = DEFAULT_POLICIES,
    branching: int = 2,
    depth: int = 20,
    *,
    trees: int = 200,
    runs: int = 10,
    simulations: int = 4096,
    seed: int = 0,
    jobs: int | None = None,
    processes: bool = False,
    progress: Progress = None,
    game: Any = None,
) -> Study:
    """Every contestant searches the same trees: policies, and the baselines alphabeta, mc and mmmc.

    `processes` scale to more cores than threads, but need a script's `__main__` guard.
    `game` is a class to use in place of the built-in P-game.
    """
    check_number("branching", branching, int, 2, 1000)
    check_number("depth", depth, int, 1, 100)
    check_number("trees", trees, int, 1, MOST_TREES)
    check_number("runs", runs, int, 1, MOST_RUNS)
    check_number("simulations", simulations, int, 1, _MOST_SLOTS // max(branching, depth))
    check_list(policies)
    _policy_named.cache_clear()  # a user's file may have changed
    shape = (game or type(load_game("pgame")))(branching, depth)
    budgets = geometric_marks(16, simulations, 4)
    for policy in policies:  # mistakes show, and kernels are compiled once, before the workers start
        _try_tree(policy if _baseline(policy) else policy_of(policy), shape, np.zeros(branching), [1], 1, 0)

    first_seeds = [(seed << 32) + tree * _MOST_TRIES for tree in range(trees)]
    solving = None if progress is None else lambda share: progress(share / 20)
    solved = run_all([partial(_decisive_tree, shape, first) for first in first_seeds], jobs, solving)

    size = max(1, _SIMULATIONS_A_TASK // max(simulations, 10 * branching))
    starts = range(0, runs, size)
    tasks = [
        partial(_try_tree, policy, root, exact, budgets, min(size, runs - at), mix(mix(root.seed) + at) >> 2)
        for root, exact, _ in solved
        for policy in policies
        for at in starts
    ]
    searching = None if progress is None else lambda share: progress((1 + 19 * share) / 20)
    sums = np.reshape(run_all(tasks, jobs, searching, processes), (trees, len(policies), len(starts), 2, -1))
    failures, biases = np.moveaxis(sums.sum(axis=2) / runs, 2, 0)  # each [tree, contestant, budget]
    columns = [
        *mean_and_error(failures),
        *mean_and_error(failures - failures[:, :1]),
        *mean_and_error(biases),
    ]
    curves = [
        Curve(label_of(policy), *(column[at].tolist() for column in columns))
        for at, policy in enumerate(policies)
    ]
    return Study(branching, depth, trees, sum(tried for _, _, tried in solved), runs, budgets, curves)
