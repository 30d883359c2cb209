"""A search that runs in its own thread."""

import asyncio
import atexit
import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any, Self

from mcts.core.engine import Engine
from mcts.result import Result


class Search:
    """Made by `Agent.start`. Any thread may use it, and asyncio can await it.

    As a context manager, it stops the search on leaving.
    """

    def __init__(self, run: Callable[["Search"], Result]) -> None:
        self._future: Future[Result] = Future()
        self._future.set_running_or_notify_cancel()
        self._latest: Result | None = None
        self._engine: Engine | None = None
        self._stopped = False
        self._lock, self._has_result = threading.Lock(), threading.Event()
        atexit.register(self._end)
        threading.Thread(target=self._run, args=(run,), name="mcts search", daemon=True).start()

    def best(self) -> Result:
        """The result so far, at most 20 ms old. The first call waits if the game is still compiling."""
        self._has_result.wait()
        return self._future.result() if self._future.done() or self._latest is None else self._latest

    def stop(self) -> Result:
        """End the search, and return its result."""
        self._signal()
        return self.wait()

    def wait(self, timeout: float | None = None) -> Result:
        """The final result. Raises what the search raised, or TimeoutError after `timeout` seconds."""
        return self._future.result(timeout)

    def done(self) -> bool:
        """Whether the search has ended."""
        return self._future.done()

    def __await__(self) -> Generator[Any, None, Result]:
        try:
            return (yield from asyncio.wrap_future(self._future).__await__())
        except asyncio.CancelledError:
            self._signal()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _run(self, run: Callable[["Search"], Result]) -> None:
        try:
            self._future.set_result(run(self))
        except BaseException as error:
            self._future.set_exception(error)
        self._has_result.set()
        atexit.unregister(self._end)

    def _attach(self, engine: Engine | None) -> None:
        with self._lock:
            self._engine = engine
            if engine is not None and self._stopped:
                engine.stop()

    def _publish(self, result: Result) -> None:
        result._read_tree = None  # another thread must not read a tree that is growing
        self._latest = result
        self._has_result.set()

    def _is_stopped(self) -> bool:
        return self._stopped

    def _signal(self) -> None:
        with self._lock:
            self._stopped = True
            if self._engine is not None:
                self._engine.stop()

    def _end(self) -> None:
        """The interpreter must not free the tree under a running search."""
        self._signal()
        self._future.exception()
