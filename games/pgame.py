"""P-games (Kocsis and Szepesvári 2006): random trees in which each move adds a score.

MAX's moves score 0 to 127 and MIN's -127 to 0; the sign of the sum decides. A move's score comes from a
hash of the path to it, so a tree of any size takes no memory.
"""

from typing import NamedTuple

import mcts


class _PGameFields(NamedTuple):
    branching: int = 2
    depth: int = 20
    seed: mcts.Bits = 0
    ply: int = 0
    path_hash: mcts.Bits = 0
    score: int = 0


@mcts.compiled
class PGame(_PGameFields):
    """MAX moves first. Each `seed` is another tree."""

    __slots__ = ()
    reward_range = (0.0, 1.0)
    seat_names = ("MAX", "MIN")
    settings = ("branching", "depth", "seed")

    def player(self) -> int:
        return self.ply & 1

    def legal_actions(self) -> range:
        return range(self.branching)

    def play(self, action: int) -> "PGame":
        hashed = mcts.mix((self.path_hash if self.ply else mcts.mix(self.seed)) ^ (action + 1))
        gain = hashed >> 57 & 127
        return self._replace(
            ply=self.ply + 1, path_hash=hashed, score=self.score + (-gain if self.ply & 1 else gain)
        )

    def rewards(self) -> tuple[float, float] | None:
        if self.ply < self.depth:
            return None
        won = 0.5 + 0.5 * (self.score > 0) - 0.5 * (self.score < 0)
        return won, 1 - won

    def random_action(self, draw: int) -> int:
        return (draw >> 30) * self.branching >> 32

    def from_seed(self, seed: int) -> "PGame":
        return PGame(self.branching, self.depth, seed % 2**64)

    def __str__(self) -> str:
        return f"Ply {self.ply} of {self.depth}, score {self.score:+d} for MAX"
