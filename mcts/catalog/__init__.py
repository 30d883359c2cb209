"""Games and agents by name, as they are typed on the command line."""

from mcts.catalog.agents import AgentSpec, agent_names, parse_agent
from mcts.catalog.games import game_names, load_game
from mcts.catalog.players import Clock, Forfeit, Player
from mcts.catalog.syntax import expand_sweep

__all__ = [
    "AgentSpec",
    "Clock",
    "Forfeit",
    "Player",
    "agent_names",
    "expand_sweep",
    "game_names",
    "load_game",
    "parse_agent",
]
