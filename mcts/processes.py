"""Worker processes: how many to start, and how to leave none behind."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable

import psutil

MOST_JOBS = 61 if sys.platform == "win32" else 1024  # Windows waits on no more at once


def usable_cores() -> int:
    """How many workers can run at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_JOBS)


def follow_parent() -> None:
    """In a worker: leave Ctrl-C to the parent, and end with it, however it ends."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            kill(family_of(os.getpid()))

    signal.signal(signal.SIGINT, lambda *_: None)  # SIG_IGN would pass on to the engines that it starts
    threading.Thread(target=watch, daemon=True).start()


def family_of(pid: int) -> list[psutil.Process]:
    """A process's descendants, then itself. Engines are often started through a script."""
    try:
        root = psutil.Process(pid)
        return [*root.children(recursive=True), root]
    except psutil.NoSuchProcess:
        return []


def kill(processes: Iterable[psutil.Process]) -> None:
    """psutil knows a process by its start time too, so one whose id has passed to another is safe."""
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
