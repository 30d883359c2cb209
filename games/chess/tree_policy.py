"""How the tree explores in chess."""

import math
from typing import NamedTuple

import mcts

_FIRST_IN_LINE, _LAST_IN_LINE = 2.0, -1.0
_SPARE_SHARE = 0.5
_ENOUGH_TO_WIN = 60  # simulations


class _ChessPUCTFields(NamedTuple):
    c: float = 0.04
    root: float = 1.3
    """The factor on `c` at the root."""
    urgency: float = 0.025
    """An untried move is taken to be this much better than its parent's mean."""
    even_share: float = 0.3
    """The part of a search that the root spreads evenly, in whole rounds, so that no move is missed."""


@mcts.compiled
class ChessPUCT(_ChessPUCTFields):
    """PUCT with first-play urgency, a wider search at the root, and a bias that fits the reward's slope."""

    __slots__ = ()
    tries_each_arm_first = False

    def score(self, arm: mcts.Arm) -> float:
        if arm.prior == 0 and arm.visits == 0:
            return _LAST_IN_LINE
        # Where one side is far ahead, all rewards lie close together: the bias must shrink with them.
        doubt = 4 * arm.parent_mean * (1 - arm.parent_mean)
        slope = 0.002 + doubt * math.sqrt(abs(doubt))
        c = self.c
        if arm.depth == 0:
            # A game that is won anyway can spare more visits, for a mate that starts with an unlikely move.
            share = self.even_share + (_SPARE_SHARE * (1 - slope) if arm.t > _ENOUGH_TO_WIN else 0.0)
            if (arm.visits + 1) * arm.k <= share * arm.t:
                return _FIRST_IN_LINE + arm.prior
            c *= self.root
        mean = arm.mean if arm.visits else arm.parent_mean + self.urgency * slope
        return mean + slope * c * math.sqrt(arm.t + 0.001) * arm.prior / (1 + arm.visits)
