"""One `go` command, from its arrival to its `bestmove`, on a thread of its own."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any

from games.chess import Chess
from games.chess.history import FIFTY_MOVES, NO_HISTORY
from games.chess.uci import report
from games.chess.uci.limits import Limits

_POLL_SECONDS = 0.005
_REPORT_SECONDS = 0.5
_LEAST_SECONDS = 0.0005
_TOO_SHORT_TO_STOP = 0.1
_FORCED_MOVE_SECONDS = 0.002  # enough for a score and a move to ponder on


class Thinking(threading.Thread):
    def __init__(
        self,
        agent: Any,
        state: Chess | None,
        limits: Limits,
        options: dict[str, Any],
        send: Callable[[str], None],
        arrived: float,
    ) -> None:
        super().__init__(daemon=True)
        self.agent, self.state, self.limits, self.options, self.send = agent, state, limits, options, send
        self.arrived = self.clock_started = arrived
        self.stopped = threading.Event()
        self.released = threading.Event()
        """Set once the GUI allows a `bestmove`."""
        if not limits.ponder and not limits.infinite:
            self.released.set()
        self.nodes = 0

    def stop(self) -> None:
        self.stopped.set()
        self.released.set()
        self.join()

    def ponderhit(self) -> None:
        if self.limits.ponder and not self.limits.infinite and not self.released.is_set():
            self.clock_started = time.monotonic()
            self.released.set()

    def ends_by_itself(self) -> bool:
        limited = self.state is None or self._seconds_left(self.state) or self.limits.simulations()
        return self.released.is_set() and bool(limited)

    def run(self) -> None:
        answer = "bestmove 0000"
        try:
            if self.state is None:
                self.send("info string there is no position to search: the last one was refused")
            else:
                actions = self._root_actions(self.state)
                answer = report.best_move(self.state, actions[:1])  # stands if the search fails
                answer = report.best_move(self.state, self._best_line(self.state, actions))
        finally:
            self.released.wait()
            self.send(answer)

    def _root_actions(self, state: Chess) -> list[int]:
        chosen = []
        for text in self.limits.searchmoves:
            try:
                chosen.append(state.parse_action(text))
            except ValueError as error:
                self.send(f"info string searchmoves: {error}")
        return list(dict.fromkeys(chosen) or state.legal_actions())

    def _best_line(self, state: Chess, actions: list[int]) -> list[int]:
        if state.rewards() is not None:  # a draw that nobody claimed: the game goes on
            state = state._replace(history=NO_HISTORY, vacated=0, clock=min(state.clock, FIFTY_MOVES - 1))
            if state.rewards() is not None:
                mated = state.board.checkers and not actions
                self.send(f"info depth 0 score {'mate' if mated else 'cp'} 0")
                return actions[:1]
        only = actions if self.limits.searchmoves else None
        result = None
        if not self.released.is_set():
            simulations = None if self.limits.ponder else self.limits.simulations()
            result = self._follow(self.agent.start(state, simulations, actions=only), self.released)
            self.released.wait()
        if result is None or not self.stopped.is_set():
            seconds = self._seconds_left(state)
            if seconds and len(actions) == 1 and not only:
                seconds = min(seconds, _FORCED_MOVE_SECONDS)
            budget = (state, self.limits.simulations(), seconds)
            if (
                seconds and seconds < _TOO_SHORT_TO_STOP
            ):  # on a busy machine, one more thread costs milliseconds
                result = self.agent.search(*budget, actions=only)
                self._report(result)
            else:
                result = self._follow(self.agent.start(*budget, actions=only), self.stopped)
        return result.pv

    def _seconds_left(self, state: Chess) -> float | None:
        seconds = self.limits.seconds(state.player(), self.options["Move Overhead"])
        return (
            None if seconds is None else max(self.clock_started + seconds - time.monotonic(), _LEAST_SECONDS)
        )

    def _follow(self, search: Any, interrupted: threading.Event) -> Any:
        """Report on a search until it ends or is interrupted."""
        next_report = time.monotonic() + _REPORT_SECONDS
        while not search.done() and not interrupted.is_set():
            with contextlib.suppress(TimeoutError):
                search.wait(_POLL_SECONDS)
            if time.monotonic() >= next_report:
                self._report(search.best())
                next_report += _REPORT_SECONDS
        result = search.stop()
        self._report(result)
        self.nodes += result.simulations
        return result

    def _report(self, result: Any) -> None:
        nodes, seconds = self.nodes + result.simulations, time.monotonic() - self.arrived
        for line in report.info_lines(
            result, nodes, seconds, self.options["MultiPV"], self.options["UCI_ShowWDL"]
        ):
            self.send(line)
