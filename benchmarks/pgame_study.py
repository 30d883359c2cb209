"""How long the paper's P-game study takes for each policy: 200 trees of both shapes, to 4,096 simulations.

python benchmarks/pgame_study.py [RUNS] [POLICY...]

The paper has 200 runs a tree. With fewer, the last figure scales the time up, start-up costs and all.
"""

import os
import sys
import time

from mcts.experiments import pgame


def processor_seconds() -> float:
    return sum(os.times()[:4])


def main(runs: int, policies: list[str]) -> None:
    for policy in policies:
        pgame.study([policy], trees=1, runs=1)
        began, used = time.perf_counter(), processor_seconds()
        for shape in pgame.PAPER_SHAPES:
            pgame.study([policy], *shape, runs=runs, processes=True)
        took, used = time.perf_counter() - began, processor_seconds() - used
        print(
            f"{policy:14} {runs} runs: {took:5.1f} s, {used:5.1f} s of CPU; "
            f"200 runs on two free cores: {used * 200 / runs / 2:4.0f} s (the goal is 120)"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, sys.argv[2:] or list(pgame.DEFAULT_POLICIES))
