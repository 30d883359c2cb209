"""Runs an experiment's tasks on all cores. Each task has its own seed, so `jobs` changes no result."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from typing import TypeVar

from mcts.processes import MOST_JOBS, follow_parent, usable_cores
from mcts.settings import check_number

Progress = Callable[[float], object] | None
"""Is told the share of the work that is done."""

_Answer = TypeVar("_Answer")


def run_all(
    tasks: Sequence[Callable[[], _Answer]], jobs: int | None, progress: Progress = None, spawn: bool = False
) -> list[_Answer]:
    """The tasks' answers, in order. Tasks that spend much time in Python need `spawn`, for processes."""
    if jobs is not None:
        check_number("jobs", jobs, int, 1, MOST_JOBS)
    cores = usable_cores()
    workers = max(1, min(jobs or cores, cores, len(tasks)))
    pool: Executor = (
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), follow_parent)
        if spawn and workers > 1
        else ThreadPoolExecutor(workers)
    )
    try:
        answers = []
        for future in [pool.submit(task) for task in tasks]:
            answers.append(future.result())
            if progress:
                progress(len(answers) / len(tasks))
        return answers
    finally:
        pool.shutdown(cancel_futures=True)


def part_of(progress: Progress, index: int, parts: int) -> Progress:
    """The progress of one of several equal parts."""
    return None if progress is None else lambda share: progress((index + share) / parts)
