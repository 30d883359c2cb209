"""The agent `random`."""

from __future__ import annotations

import random
from typing import Any

from mcts.game import choices


class RandomPlayer:
    """Plays each legal move with the same probability."""

    def __init__(self, seed: int | None = None) -> None:
        self._rng = random.Random(seed)

    def reset(self, seed: int | None = None) -> None:
        self._rng.seed(seed)

    def search(
        self,
        state: Any,
        simulations: int | None = None,
        seconds: float | None = None,
        player: int | None = None,
    ) -> Any:
        return self._rng.choice(choices(state, player))
