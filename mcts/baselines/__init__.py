"""Players to measure a search against."""

from mcts.baselines.alphabeta import AlphaBeta
from mcts.baselines.uniform import RandomPlayer

__all__ = ["AlphaBeta", "RandomPlayer"]
