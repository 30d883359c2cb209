"""The engine's side of a UCI conversation."""

import os
import threading
import time
from collections.abc import Callable
from typing import Any, TextIO

import mcts
from games.chess import Chess
from games.chess.uci.limits import Limits
from games.chess.uci.options import OPTIONS, read_setting
from games.chess.uci.thinking import Thinking


class Session:
    def __init__(self, output: TextIO) -> None:
        self._output, self._output_lock = output, threading.Lock()
        self._options: dict[str, Any] = {option.name: option.default for option in OPTIONS.values()}
        self._agent: Any = None
        self._thinking: Thinking | None = None
        self._state: Chess | None = Chess()
        # The last position's start and moves, each with its state: the next one mostly adds two moves.
        self._game: list[tuple[str, Chess]] = []
        self._commands: dict[str, Callable[[list[str]], object]] = {
            "uci": self._introduce,
            "isready": self._get_ready,
            "setoption": self._set_option,
            "ucinewgame": self._new_game,
            "position": self._set_position,
            "go": self._go,
            "stop": lambda _: self.stop(),
            "ponderhit": self._ponderhit,
            "debug": lambda _: None,
            "register": lambda _: None,
        }

    def handle(self, line: str) -> bool:
        """Obey one line. False means `quit`. As UCI asks, words before a known command are passed over."""
        words = line.split()
        for index, word in enumerate(words):
            if word == "quit":
                return False
            if word in self._commands:
                try:
                    self._commands[word](words[index + 1 :])
                except ValueError as error:
                    self._send(f"info string {word}: {error}")
                return True
        if words:
            self._send(f"info string unknown command {words[0][:40]!r}")
        return True

    def stop(self) -> None:
        """End any search; its `bestmove` has been sent when this returns."""
        if self._thinking:
            self._thinking.stop()
            self._thinking = None

    def finish(self) -> None:
        """Let a search that has a limit reach it, and stop any other."""
        if self._thinking and self._thinking.ends_by_itself():
            self._thinking.join()
        self.stop()

    def _send(self, line: str) -> None:
        with self._output_lock:
            print(line, file=self._output, flush=True)

    def _introduce(self, _: list[str]) -> None:
        self._send("id name mcts-arena")
        self._send("id author the mcts-arena authors")
        for option in OPTIONS.values():
            self._send(option.declaration())
        self._send("uciok")

    def _prepared_agent(self) -> Any:
        if self._agent is None:
            threads = min(self._options["Threads"], os.cpu_count() or 1)
            self._agent = mcts.Agent(threads=threads, memory_mb=self._options["Hash"], early_stop=False)
            self._agent.prepare(Chess())
        return self._agent

    def _get_ready(self, _: list[str]) -> None:
        if not (self._thinking and self._thinking.is_alive()):
            self._prepared_agent()
        self._send("readyok")

    def _set_option(self, words: list[str]) -> None:
        name, value = read_setting(words)
        if name in ("Hash", "Threads") and value != self._options[name]:
            self._agent = None
        self._options[name] = value

    def _new_game(self, _: list[str]) -> None:
        self.finish()
        if self._agent is not None:
            self._agent.reset()

    def _set_position(self, words: list[str]) -> None:
        self._state = None  # if this one is refused, a move for the one before would be illegal
        split = words.index("moves") if "moves" in words else len(words)
        if words[:1] not in (["startpos"], ["fen"]):
            raise ValueError("expected startpos or fen")
        start = " ".join(words[1:split]) if words[0] == "fen" else "startpos"
        steps = [start, *words[split + 1 :]]
        for index, text in enumerate(steps):
            if index >= len(self._game) or self._game[index][0] != text:
                del self._game[index:]
                before = self._game[-1][1] if index else None
                state = Chess.from_text(text) if before is None else before.play(before.parse_action(text))
                self._game.append((text, state))
        self._state = self._game[len(steps) - 1][1]

    def _ponderhit(self, _: list[str]) -> None:
        if self._thinking:
            self._thinking.ponderhit()

    def _go(self, words: list[str]) -> None:
        self.finish()
        arrived = time.monotonic()
        agent, limits = self._prepared_agent(), Limits.read(words)
        self._thinking = Thinking(agent, self._state, limits, dict(self._options), self._send, arrived)
        self._thinking.start()
