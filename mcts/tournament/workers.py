"""Where games are played: in this process, or in spawned ones that never outlive it."""

from __future__ import annotations

import contextlib
import multiprocessing
import multiprocessing.connection
import sys
import time
import types
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from mcts.catalog.loading import describe_error
from mcts.game import GameError
from mcts.processes import family_of, follow_parent, kill
from mcts.tournament.record import Record
from mcts.tournament.referee import Job, Referee
from mcts.tournament.settings import Settings

BATCH_SECONDS = 0.1
POLL_SECONDS = 0.25
CLOSING_SECONDS = 5.0


class Played(NamedTuple):
    """The first games of `batch`, at least one. `was_quick` says that twice as many would have fitted."""

    batch: list[Job]
    records: list[Record]
    was_quick: bool


def play(referee: Referee, batch: list[Job], seconds: float = BATCH_SECONDS) -> Played:
    began = time.perf_counter()
    records = referee.play_batch(batch, seconds)
    return Played(batch, records, time.perf_counter() - began < seconds / 3)


class Crew(Protocol):
    """Those who play the games."""

    def has_room(self) -> bool: ...

    def submit(self, batch: list[Job]) -> None: ...

    def collect(self) -> Iterator[Played]:
        """The batches that are done, after a short wait if none is."""

    def close(self) -> None:
        """Drop the games in progress, and end every process that was started."""


class ThisProcess:
    """One game at a time, where a debugger can see it."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee
        self._batches: list[list[Job]] = []

    def has_room(self) -> bool:
        return not self._batches

    def submit(self, batch: list[Job]) -> None:
        self._batches.append(batch)

    def collect(self) -> Iterator[Played]:
        yield play(self._referee, self._batches.pop())

    def close(self) -> None:
        self._referee.close()


class Processes:
    """Started as needed. The standard pools can neither stop a task nor notice their parent's death."""

    def __init__(self, settings: Settings, state: Any, jobs: int) -> None:
        self._arguments = (settings, state)
        self._jobs = jobs
        self._processes: dict[Any, Any] = {}  # by pipe
        self._busy: set[Any] = set()

    def has_room(self) -> bool:
        return len(self._busy) < self._jobs

    def submit(self, batch: list[Job]) -> None:
        pipe = next((pipe for pipe in self._processes if pipe not in self._busy), None) or self._spawn()
        self._busy.add(pipe)
        with contextlib.suppress(ConnectionError):  # `collect` reports a dead worker
            pipe.send(batch)

    def collect(self) -> Iterator[Played]:
        pipe: Any
        for pipe in multiprocessing.connection.wait(list(self._busy), POLL_SECONDS):
            try:
                reply = pipe.recv()
            except (EOFError, OSError):
                self._processes[pipe].join(CLOSING_SECONDS)
                status = self._processes[pipe].exitcode
                raise OSError(
                    f"a worker died, with exit status {status}. The finished games are kept."
                ) from None
            self._busy.remove(pipe)
            if isinstance(reply, Exception):
                raise reply
            yield reply

    def close(self) -> None:
        for pipe in self._processes:
            pipe.close()  # an idle worker then closes its players and leaves
        for pipe, process in self._processes.items():
            process.join(0 if pipe in self._busy else CLOSING_SECONDS)
            if process.is_alive():
                kill(family_of(process.pid))
                process.join()

    def _spawn(self) -> Any:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, *self._arguments))
        # A spawned process runs its parent's script again, unless it sees none. Workers need none.
        script, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        try:
            process.start()
        finally:
            sys.modules["__main__"] = script
        theirs.close()
        self._processes[ours] = process
        return ours


def _serve(pipe: Any, settings: Settings, state: Any) -> None:
    follow_parent()
    sys.stdout = sys.stderr  # what a game prints must not mix with the report
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            with contextlib.closing(Referee(settings, state)) as referee:
                while True:
                    pipe.send(play(referee, pipe.recv()))
        except (GameError, ValueError) as error:
            pipe.send(GameError(str(error) if isinstance(error, GameError) else describe_error(error)))
