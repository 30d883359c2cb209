"""The peers, and how a search is timed beside one."""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyspiel

OPENSPIEL_MEMORY_MB = 10_000


def openspiel_bot(
    game: Any, simulations: int, uct_c: float = 2.828, solve: bool = False, seed: int = 1
) -> Any:
    """OpenSpiel's C++ MCTS with one random rollout a leaf. On rewards of -1..1, 2.828 is our default `cp`."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, uct_c, simulations, OPENSPIEL_MEMORY_MB, solve, seed, False)


def pypi_mcts(folder: Path) -> Any:
    """PyPI's `mcts` 1.0.4, from `pip install --target FOLDER mcts==1.0.4`: it shares our import name."""
    spec = importlib.util.spec_from_file_location("pypi_mcts", folder / "mcts.py")
    assert spec is not None and spec.loader is not None
    module = sys.modules["pypi_mcts"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def median_seconds(*runs: Callable[[], object], seconds: float = 2.0) -> list[float]:
    """The median time of each function. They take turns, so that a busy moment slows all alike."""
    times: list[list[float]] = [[] for _ in runs]
    for run in runs:
        run()
    end = time.perf_counter() + seconds
    while len(times[0]) < 3 or time.perf_counter() < end:
        for run, own in zip(runs, times, strict=True):
            start = time.perf_counter()
            run()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]
