"""Regret curves on bandit problems, each beside its bound."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcts.catalog.syntax import unknown
from mcts.experiments import arms as kinds
from mcts.experiments.arms import Arms
from mcts.experiments.bounds import regret_bound
from mcts.experiments.naming import check_list, label_of, policy_of
from mcts.experiments.parallel import Progress, part_of
from mcts.experiments.sampling import mean_and_error
from mcts.experiments.simulation import MOST_ROUNDS, Runs, check_size, simulate
from mcts.settings import check_number

_WITH_MEANS = {"bernoulli": kinds.bernoulli, "gaussian": kinds.gaussian, "drifting": kinds.drifting}
_WITH_ROUNDS = {"adversarial": kinds.adversarial, "switching": kinds.switching}
PROBLEMS = (*_WITH_MEANS, *_WITH_ROUNDS)
_MARKS = 40


@dataclass
class Curve:
    """One policy's regret, after each of its problem's `rounds`."""

    policy: str
    regret: list[float]
    error: list[float]
    low: list[float]
    """A tenth of the runs are below this, and a tenth above `high`."""
    high: list[float]
    bound: list[float] | None
    bound_source: str | None


@dataclass
class Problem:
    """The curves on one set of arms."""

    name: str
    means: list[list[float]]
    rounds: list[int]
    curves: list[Curve]


def regret_of(runs: Runs, arms: Arms) -> Any:
    """[run, mark]: gaps times pulls; against an adversary, the best single arm's total less the reward."""
    if arms.is_adversarial:
        return np.array([arms.best_total(int(mark)) for mark in runs.marks]) - runs.rewards
    return runs.pulls @ np.array(arms.gaps)


def study(
    policies: Sequence[Any] | None = None,
    problems: Sequence[str] | None = None,
    *,
    means: Sequence[float] | None = None,
    rounds: int = 10_000,
    runs: int = 1000,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> list[Problem]:
    """Run each policy on each of the named problems; `means` replaces those of the ones that have means."""
    check_number("rounds", rounds, int, 1, MOST_ROUNDS)
    names = [name.strip().lower() for name in problems or (PROBLEMS if means is None else _WITH_MEANS)]
    made = [_problem(name, means, rounds) for name in names]
    marks = sorted({-(-rounds * mark // _MARKS) for mark in range(1, _MARKS + 1)})
    for arms in made:
        check_size(arms, marks, runs)
    if policies is not None:
        check_list(policies)
    work = [
        (at, label_of(policy), policy_of(policy))
        for at, arms in enumerate(made)
        for policy in policies or _default_policies(arms, rounds)
    ]
    results = [
        Problem(name, [*map(list, arms.means)], marks, []) for name, arms in zip(names, made, strict=True)
    ]
    for index, (at, label, policy) in enumerate(work):
        arms, report = made[at], part_of(progress, index, len(work))
        regret = regret_of(simulate(policy, arms, marks, runs, seed=seed, jobs=jobs, progress=report), arms)
        mean, error = mean_and_error(regret)
        low, high = np.quantile(regret, (0.1, 0.9), axis=0).tolist()
        bound = regret_bound(policy, arms, rounds)
        limits, source = ([bound.at(mark) for mark in marks], bound.source) if bound else (None, None)
        results[at].curves.append(Curve(label, mean.tolist(), error.tolist(), low, high, limits, source))
    return results


def _problem(name: str, means: Sequence[float] | None, rounds: int) -> Arms:
    if name in _WITH_MEANS:
        return _WITH_MEANS[name]() if means is None else _WITH_MEANS[name](means)
    if name not in _WITH_ROUNDS:
        raise unknown("a kind of arms", name, PROBLEMS)
    if means is not None:
        raise ValueError(f"{name} arms have rewards of their own, so they take no means")
    return _WITH_ROUNDS[name](rounds)


def _default_policies(arms: Arms, rounds: int) -> list[str]:
    """Bounds for EXP3 and UCB(delta) need the horizon. Only the latter is meant for unbounded rewards."""
    if arms.noise == "gaussian":
        return [f"ucb-delta:horizon={rounds}", "ucb1", "laplace"]
    adversarial = [f"exp3:horizon={rounds}", f"exp3-ix:horizon={rounds}"]
    return ["ucb1", "laplace", "laplace-tight", *adversarial, "ucb1-tuned", "thompson"]
