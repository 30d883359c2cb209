"""Games played on Dask distributed, which plays a lost worker's games again elsewhere."""

from __future__ import annotations

import concurrent.futures
import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

from mcts.extras import require
from mcts.game import GameError
from mcts.tournament import sources
from mcts.tournament.referee import Job, Referee
from mcts.tournament.settings import Settings
from mcts.tournament.workers import POLL_SECONDS, Played, play

BATCH_SECONDS = 1.0
CONNECT_SECONDS = 10
RECOUNT_SECONDS = 2.0

_loading = threading.Lock()


class Cluster:
    """Keeps two batches out for each of the cluster's threads, as workers come and go."""

    def __init__(
        self, address: str, settings: Settings, state: Any, files: dict[str, sources.Bundle]
    ) -> None:
        self._distributed = require("distributed", "cluster")
        try:
            self._client = self._distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise OSError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self._plan = _Plan(settings, state, files)
        self._futures: set[concurrent.futures.Future[Played]] = set()
        self._threads = 0
        self._next_count = 0.0

    def has_room(self) -> bool:
        if time.monotonic() >= self._next_count:
            with self._explained():
                self._threads = sum(self._client.nthreads().values())
            self._next_count = time.monotonic() + RECOUNT_SECONDS
        return len(self._futures) < max(1, 2 * self._threads)

    def submit(self, batch: list[Job]) -> None:
        with self._explained():
            self._futures.add(self._executor.submit(self._plan.play, [tuple(job) for job in batch]))

    def collect(self) -> Iterator[Played]:
        done, self._futures = concurrent.futures.wait(
            self._futures, POLL_SECONDS, concurrent.futures.FIRST_COMPLETED
        )
        for future in done:
            with self._explained():
                played = future.result()
            yield played

    def close(self) -> None:
        self._client.close()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except GameError:
            raise
        except concurrent.futures.CancelledError:
            raise OSError("the Dask scheduler was lost. Finished games are kept.") from None
        except Exception as error:
            raise OSError(
                f"the cluster failed ({type(error).__name__}: {error}). Finished games are kept."
            ) from error


class _Plan:
    """All that a worker needs. Nothing stays open between batches, so a lost client leaves no engine."""

    def __init__(self, settings: Settings, state: Any, files: dict[str, sources.Bundle]) -> None:
        self._settings, self._state, self._files = settings, state, files

    def play(self, jobs: list[tuple[Any, ...]]) -> Played:
        with _loading:
            referee = Referee(sources.unpack(self._settings, self._files), self._state)
        with contextlib.closing(referee):
            return play(referee, [Job(*job) for job in jobs], BATCH_SECONDS)
