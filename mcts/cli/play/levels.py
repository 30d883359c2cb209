"""The levels of `mcts play`, as AGENT names. benchmarks/levels.py checks their order."""

from __future__ import annotations

DEFAULT_LEVEL = "club"
LEVELS = {
    "beginner": "default:simulations=12,temperature=2,proofs=off,decisive=off,reuse=off,early_stop=off",
    "casual": "default:simulations=60,temperature=0.5,reuse=off",
    "club": "default:simulations=1000,reuse=off",
    "strong": "default:simulations=20000,seconds=0.5",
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
    """An AGENT's level, if it is one."""
    return next((f"agent, {level} level" for level, text in LEVELS.items() if text == agent), agent)
