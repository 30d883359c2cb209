"""A numerical check of each result about a policy or a confidence bound. A pass proves no theorem."""

from mcts.experiments.parallel import Progress
from mcts.experiments.theorems import confidence, exponential_weights, index_policies, trees
from mcts.experiments.theorems.lab import Check, Lab
from mcts.settings import check_number

__all__ = ["CHECKS", "Check", "Lab", "study"]

CHECKS = (*confidence.CHECKS, *index_policies.CHECKS, *trees.CHECKS, *exponential_weights.CHECKS)


def study(
    *, runs: int = 2000, seed: int = 0, jobs: int | None = None, progress: Progress = None
) -> list[Check]:
    """All the checks. Those that sample take `runs` runs."""
    check_number("runs", runs, int, 100, 100_000)
    lab, rows = Lab(runs, seed, jobs), list[Check]()
    for done, check in enumerate(CHECKS, 1):
        rows += check(lab)
        if progress:
            progress(done / len(CHECKS))
    return rows
