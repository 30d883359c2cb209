"""Ending a process together with those that it started."""

from __future__ import annotations

import contextlib


def kill_family(pid: int) -> None:
    """Engines are often started through a script, which would leave the real one running."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
