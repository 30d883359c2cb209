"""Gymnasium's and PettingZoo's environments as games."""

from games.environments.gymnasium import from_gymnasium
from games.environments.pettingzoo import from_pettingzoo

__all__ = ["from_gymnasium", "from_pettingzoo"]
