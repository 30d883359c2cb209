"""The positions and moves of one game, in order."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any

from mcts.game import successor
from mcts.notation import Written, read_step, write_step


class History:
    """`steps[i]`, written `written[i]`, leads from `states[i]` to `states[i + 1]`."""

    def __init__(self, start: Any, moves: Iterable[Written] = ()) -> None:
        self.states = [start]
        self.steps: list[Any] = []
        self.written: list[Written] = []
        for number, move in enumerate(moves, 1):
            try:
                self.push(read_step(self.state, move))
            except ValueError as error:
                raise ValueError(f"move {number}, {reprlib.repr(move)}: {error}") from None

    @property
    def state(self) -> Any:
        """The position now."""
        return self.states[-1]

    @property
    def previous(self) -> Any:
        """The position before the last step, or None at the start."""
        return self.states[-2] if self.steps else None

    def push(self, step: Any) -> None:
        """Play one step."""
        written, state = write_step(self.state, step), successor(self.state, step)
        self.states.append(state)
        self.steps.append(step)
        self.written.append(written)

    def rewind(self, length: int) -> None:
        """Keep only the first `length` steps."""
        del self.written[length:], self.steps[length:], self.states[length + 1 :]
