"""Pulls a second on one core, on Bernoulli(0.6, 0.4), beside UCB1 as a NumPy loop over single runs.

python benchmarks/bandit_speed.py
"""

import time

import numpy as np

from mcts.experiments.arms import bernoulli
from mcts.experiments.simulation import simulate
from mcts.policies import POLICIES

ROUNDS, RUNS = 10_000, 400


def numpy_run(rng: np.random.Generator) -> None:
    rewards = rng.random((ROUNDS, 2)) < (0.6, 0.4)
    visits, totals = np.ones(2), rewards[0].astype(float)
    for t in range(2, ROUNDS):
        arm = np.argmax(totals / visits + np.sqrt(2 * np.log(t) / visits))
        visits[arm] += 1
        totals[arm] += rewards[t, arm]


def main() -> None:
    began = time.process_time()
    for seed in range(5):
        numpy_run(np.random.default_rng(seed))
    baseline = 5 * ROUNDS / (time.process_time() - began)
    print(f"{'NumPy loop':14}{baseline / 1e6:6.2f} M pulls/s")
    for name, policy in POLICIES.items():
        simulate(policy, bernoulli(), [10], 1)
        began = time.process_time()
        simulate(policy, bernoulli(), [ROUNDS], RUNS, jobs=1)
        speed = ROUNDS * RUNS / (time.process_time() - began)
        print(f"{name:14}{speed / 1e6:6.1f} M pulls/s {speed / baseline:6.0f}x")


if __name__ == "__main__":
    main()
