"""Ending a process together with those that it started."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

import psutil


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
