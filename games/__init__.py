"""The built-in games. They use only the public interface of `mcts`, so any of them can be copied."""

import importlib
from typing import TYPE_CHECKING, Any

from games.connect_four import ConnectFour
from games.hex import Hex
from games.pgame import PGame
from games.pig import Pig
from games.tictactoe import TicTacToe

if TYPE_CHECKING:
    from games.chess import Chess
    from games.chess.boards import BoardGame, best_move
    from games.environments import from_gymnasium, from_pettingzoo
    from games.goofspiel import Goofspiel
    from games.openspiel import from_openspiel
    from games.whist import Whist

__all__ = ["BoardGame", "Chess", "ConnectFour", "Goofspiel", "Hex", "PGame", "Pig", "TicTacToe", "Whist"]
__all__ += ["best_move", "from_gymnasium", "from_openspiel", "from_pettingzoo"]

_MODULES = {
    "BoardGame": "chess.boards",
    "best_move": "chess.boards",
    "from_gymnasium": "environments",
    "from_openspiel": "openspiel",
    "from_pettingzoo": "environments",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'games' has no attribute {name!r}")
        return getattr(importlib.import_module(f"games.{_MODULES.get(name, name.lower())}"), name)
