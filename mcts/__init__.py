"""Monte-Carlo tree search for games written in Python."""

import importlib
from typing import TYPE_CHECKING, Any

from mcts.bits import Bits, bit_count, highest_bit, lowest_bit, mix, nth_bit, prefetch, scratch, with_item
from mcts.game import CHANCE, SIMULTANEOUS, Game, GameError, Means
from mcts.native.marker import compiled
from mcts.policies import EXP3, EXP3IX, PUCT, UCB1, UCT, Arm, Pull, Thompson, UCB1Tuned, UCBDelta, UCTLaplace

if TYPE_CHECKING:
    from mcts.agent import Agent, search
    from mcts.background import Search
    from mcts.bandit import Bandit
    from mcts.native.function import compile_function
    from mcts.result import Child, Result

# These load LLVM, which a program that only defines a game or prints its help should not wait for.
_LAZY = {
    "Agent": "mcts.agent",
    "search": "mcts.agent",
    "Search": "mcts.background",
    "Bandit": "mcts.bandit",
    "Child": "mcts.result",
    "Result": "mcts.result",
    "compile_function": "mcts.native.function",
}

__all__ = [
    "CHANCE",
    "EXP3",
    "EXP3IX",
    "PUCT",
    "SIMULTANEOUS",
    "UCB1",
    "UCT",
    "Agent",
    "Arm",
    "Bandit",
    "Bits",
    "Child",
    "Game",
    "GameError",
    "Means",
    "Pull",
    "Result",
    "Search",
    "Thompson",
    "UCB1Tuned",
    "UCBDelta",
    "UCTLaplace",
    "bit_count",
    "compile_function",
    "compiled",
    "highest_bit",
    "lowest_bit",
    "mix",
    "nth_bit",
    "prefetch",
    "scratch",
    "search",
    "with_item",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "tournament":
            return importlib.import_module("mcts.tournament")
        if name not in _LAZY:
            raise AttributeError(f"module 'mcts' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(_LAZY[name]), name)
        return globals()[name]
