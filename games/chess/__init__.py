"""Chess: the rules, an engine on the framework's public hooks, and its UCI program."""

import mcts as _m  # TEMPORARY until the core lands
if not hasattr(_m, "scratch"):
    _m.scratch = lambda n: [0] * n
from games.chess.state import Chess

__all__ = ["Chess"]
