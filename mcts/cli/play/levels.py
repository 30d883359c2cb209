"""The levels of `mcts play`, as AGENT names. benchmarks/levels.py checks their order."""

from __future__ import annotations

DEFAULT_LEVEL = "club"
LEVELS = {
    "beginner": "default:simulations=16,temperature=1,proofs=off,decisive=off,early_stop=off",
    "casual": "default:simulations=120,temperature=0.5",
    "club": "default:simulations=1000",
    "strong": "default:simulations=8000,seconds=0.5",
    "full": "default:seconds=1",
}


def level_agent(level: str) -> str:
    """The AGENT for a level's name, or its number from 1."""
    from mcts.catalog.syntax import unknown

    by_number = {str(number): agent for number, agent in enumerate(LEVELS.values(), 1)}
    if agent := (LEVELS | by_number).get(level.strip().lower()):
        return agent
    raise unknown("a level", level, LEVELS)


def display_name(agent: str) -> str:
    """An AGENT as the table introduces it."""
    names = {text: f"agent, {level} level" for level, text in LEVELS.items()} | {"default": "agent"}
    return names.get(agent, agent)
