"""The agent `uci:cmd=PROGRAM`: any UCI engine, through python-chess's client."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import hashlib
import logging
import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Coroutine
from typing import Any

import chess
import chess.engine

from mcts.catalog import Clock, Forfeit
from mcts.catalog.syntax import SWITCHES
from mcts.processes import family_of, kill

HANDSHAKE_SECONDS = 20.0
READY_SECONDS = 120.0  # an engine may load a network first, or compile
POLL_SECONDS = 0.1
GRACE_SECONDS = 1.0  # past a fallen flag, or after `quit`

# The client logs each odd line of an engine. Unless the application asks for those, they stay off the screen.
logging.getLogger("chess.engine").addHandler(logging.NullHandler())


class OutsideEngine:
    """Settings other than the named ones are the engine's own options, such as `Hash=64` or `Skill Level=3`.

    `depth` and `nodes` replace the tournament's simulations and seconds. An engine that gives no move for
    `timeout` seconds beyond its time has hung. It is then killed, and started anew for the next game.
    """

    def __init__(
        self,
        cmd: str,
        args: str = "",
        depth: int | None = None,
        nodes: int | None = None,
        timeout: float = 60.0,
        **options: str,
    ) -> None:
        program = shutil.which(os.path.expanduser(cmd))
        if program is None:
            hint = "; give its arguments as args=..." if " " in cmd else ""
            raise ValueError(f"there is no program {cmd!r} that can be run{hint}")
        if not 0 < timeout <= 1e6 or any(limit is not None and limit < 1 for limit in (depth, nodes)):
            raise ValueError("depth, nodes and timeout must be above 0")
        self._command = [program, *_words(args)]
        self._depth, self._nodes, self._timeout = depth, nodes, timeout
        self._options = {name.removeprefix("option."): value for name, value in options.items()}
        self._engine: chess.engine.SimpleEngine | None = None
        self._family: list[Any] = []  # noted at its start, since an engine that exits leaves orphans
        self._fault: Forfeit | None = None
        self._board = chess.Board()
        self.threads = 1
        self.last_simulations = 0

    def prepare(self, state: Any) -> None:
        if not hasattr(state, "to_board"):
            raise ValueError("a UCI engine plays only chess")
        self.reset()
        if self._fault:
            raise ValueError(f"{self._fault}, before any game")

    def version(self) -> str:
        """Changes when the program is rebuilt, so that a resumed tournament does not mix two engines."""
        with open(self._command[0], "rb") as program:
            return hashlib.file_digest(program, "sha256").hexdigest()[:16]

    def reset(self, seed: int | None = None) -> None:
        """Start the engine if need be, and let it clear its tables now, while no clock runs."""
        self._board, self._fault = chess.Board(), None
        try:
            if self._engine is None or self._engine.returncode.done():
                self._start()
            self._wait(self._new_game(), max(self._timeout, READY_SECONDS), "hang")
        except Forfeit as fault:
            self._fault = fault

    def search(
        self,
        state: Any,
        simulations: int | None = None,
        seconds: float | None = None,
        clock: Clock | None = None,
    ) -> Any:
        if self._engine is None and not self._fault:
            self.prepare(state)
        if fault := self._fault:
            self._fault = None
            raise fault
        assert self._engine
        board = self._follow(state.to_board())
        if self._depth or self._nodes:
            limit = chess.engine.Limit(depth=self._depth, nodes=self._nodes)
        else:
            limit = chess.engine.Limit(
                nodes=simulations, time=seconds if simulations or seconds or clock else 1.0
            )
        patience, kind = (limit.time or 0) + self._timeout, "hang"
        if clock:
            limit.white_clock, limit.black_clock = clock.remaining
            limit.white_inc = limit.black_inc = clock.increment
            patience, kind = clock.remaining[state.player()] + GRACE_SECONDS, "time"
        reply = self._wait(
            self._engine.protocol.play(board, limit, info=chess.engine.INFO_BASIC), patience, kind
        )
        if not reply.move:
            raise Forfeit("illegal", "the engine gave no move")
        self.last_simulations = max(0, reply.info.get("nodes", 0))
        action = state.parse_action(board.san(reply.move))
        board.push(reply.move)
        return action

    def close(self) -> None:
        if self._engine and not self._engine.returncode.done():
            with contextlib.suppress(Forfeit):
                self._wait(self._engine.protocol.quit(), GRACE_SECONDS, "hang")
        self._kill()

    def _start(self) -> None:
        self._kill()
        try:
            self._engine = chess.engine.SimpleEngine.popen_uci(
                self._command, timeout=HANDSHAKE_SECONDS, stderr=subprocess.DEVNULL
            )
        except TimeoutError:
            raise Forfeit("hang", "the program does not answer `uci`") from None
        except (chess.engine.EngineError, OSError) as error:
            raise Forfeit("crash", f"the engine did not start: {error}") from None
        self._family = family_of(self._engine.transport.get_pid())
        try:
            declared = self._engine.options
            self._engine.configure(
                {name: _option_value(declared.get(name), text) for name, text in self._options.items()}
            )
        except (chess.engine.EngineError, TimeoutError) as error:
            self._kill()
            raise Forfeit("crash", str(error)) from None
        self.threads = next(
            (int(text) for name, text in self._options.items() if name.lower() == "threads"), 1
        )

    async def _new_game(self) -> None:
        protocol = self._engine and self._engine.protocol
        assert isinstance(protocol, chess.engine.UciProtocol)
        protocol.send_line("ucinewgame")
        protocol.first_game = False  # or the client would send it again, on the clock
        await protocol.ping()

    def _wait(self, command: Coroutine[Any, Any, Any], seconds: float, late: str) -> Any:
        """The client's own calls wait for ever under a limit of nodes or depth."""
        assert self._engine
        engine = self._engine
        give_up = time.monotonic() + seconds
        try:
            future = asyncio.run_coroutine_threadsafe(command, engine.protocol.loop)
            # The client misses an engine's exit while a child of the engine holds its pipes.
            while time.monotonic() < give_up and engine.transport.get_returncode() is None:
                if concurrent.futures.wait([future], POLL_SECONDS).done:
                    return future.result()
            fault = Forfeit(late, f"the engine did not answer within {seconds:.3g} s")
        except (RuntimeError, concurrent.futures.CancelledError) as error:  # EngineError is a RuntimeError
            fault = Forfeit("illegal", f"the engine's move is not legal: {error}")
        except BaseException:
            self._kill()
            raise
        if (status := engine.transport.get_returncode()) is not None:
            fault = Forfeit("crash", f"the engine exited with status {status}")
        self._kill()
        raise fault

    def _kill(self) -> None:
        if engine := self._engine:
            self._engine = None
            if engine.transport.get_returncode() is None:
                kill(family_of(engine.transport.get_pid()))
            kill(self._family)
            with contextlib.suppress(TimeoutError):
                engine.returncode.result(GRACE_SECONDS)
            engine.close()

    def _follow(self, now: chess.Board) -> chess.Board:
        """Engines need the moves to see repetitions, and a state has none: find the move since ours."""
        board = self._board
        left = board.occupied & ~now.occupied
        for move in [None, *board.generate_legal_moves(from_mask=left)]:
            if move:
                board.push(move)
            if board.occupied == now.occupied and board.fen() == now.fen():
                return board
            if move:
                board.pop()
        self._board = now.copy()
        return self._board


def _words(arguments: str) -> list[str]:
    """Split as a shell would, but keep backslashes, which Windows has in its paths."""
    lexer = shlex.shlex(arguments, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    return list(lexer)


def _option_value(option: chess.engine.Option | None, text: str) -> str | bool:
    """The client reads any text but "false" as true, even "False" or "0"."""
    if option is None or option.type != "check":
        return text
    if (value := {**SWITCHES, "1": True, "0": False}.get(text.lower())) is None:
        raise chess.engine.EngineError(f"{option.name} must be true or false, not {text!r}")
    return value
