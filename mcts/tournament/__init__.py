"""Is A better than B? Paired games, stored as they end, and ratings with honest intervals."""

from mcts.tournament.report import Match, Report, Standing
from mcts.tournament.runner import Progress, load, run

__all__ = ["Match", "Progress", "Report", "Standing", "load", "run"]
