"""How much the leaf search leaves out. Margins are in centipawns, and were tuned by self-play."""

import math

_LATENESS = [
    int(64 * math.log(max(depth, 1)) * math.log(tried + 1)) for depth in range(32) for tried in range(32)
]

FUTILE_CAPTURE = 150
"""In quiescence, a capture is skipped if its prey and this much would not be enough."""


def sure_margin(depth: int, improving: int) -> int:
    """A position that is this much better than needed is not searched."""
    return 28 + 54 * (depth - improving) + 2 * depth * depth


def futile_margin(depth: int) -> int:
    """Where this much more would not be enough, only checks and captures are tried."""
    return 60 + 30 * depth


def allowed_loss(depth: int, is_quiet: bool) -> int:
    """A move that loses more than this on its square is skipped."""
    return (95 if is_quiet else 112) * depth


def most_late_moves(depth: int, improving: int, is_main: bool) -> int:
    return ((300 + 76 * depth * depth) * (1 + improving) >> 6) + 3 * is_main


def depth_after_pass(depth: int, surplus: int) -> int:
    return max(depth - (262 + 29 * depth >> 6) - min(surplus // 200, 2), 0)


def reduction(depth: int, tried: int, merit: int) -> int:
    """The plies that are taken from a late move."""
    return 138 + (38 * _LATENESS[min(depth, 31) * 32 + min(tried, 31)] >> 6) - (48 * merit >> 12) >> 6
