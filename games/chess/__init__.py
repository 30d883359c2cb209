"""Chess: the rules, an engine on the framework's public hooks, and its UCI program."""

from games.chess.state import Chess

__all__ = ["Chess"]
