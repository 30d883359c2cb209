"""What an agent is to `mcts play` and to tournaments."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol


class Player(Protocol):
    """Anything that picks moves. docs/tournaments.md lists the optional members."""

    def search(self, state: Any, /, simulations: int | None = None, seconds: float | None = None) -> Any:
        """A `Result` or a bare action. At a simultaneous node it is also given `player=`."""


class Clock(NamedTuple):
    """Given as `clock=` to a player whose `search` has that parameter, and so manages its own time."""

    remaining: tuple[float, ...]  # seconds, by seat
    increment: float


class Forfeit(ValueError):
    """A player cannot go on with this game. `kind` is "crash", "hang", "illegal" or "time"."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(kind, reason)
        self.kind = kind
        self.reason = reason

    def __str__(self) -> str:
        return self.reason
