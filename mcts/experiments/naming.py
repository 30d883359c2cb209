"""Experiments take policies as objects, or by the names of the command line."""

from collections.abc import Sequence
from typing import Any

from mcts.agent import Agent
from mcts.catalog import load_game, parse_agent
from mcts.core.policy import check_policy


def label_of(policy: Any) -> str:
    """What a table calls it."""
    return policy if isinstance(policy, str) else repr(policy)


def check_list(policies: Sequence[Any]) -> None:
    """Raise ValueError unless this is a list of several, or of one."""
    if isinstance(policies, str) or hasattr(policies, "_fields") or not policies:
        raise ValueError(f"policies must be a list of one or more, not {policies!r}")


def policy_of(policy: Any) -> Any:
    """The policy object. A name with settings that the experiment would not heed is refused."""
    if not isinstance(policy, str):
        check_policy(policy)
        return policy
    spec = parse_agent(policy)
    agent = spec.build() if "textbook" in spec.settings else None
    if not isinstance(agent, Agent) or policy.strip().lower().partition(":")[0] == "default":
        raise ValueError(f"{policy} is a player, not a policy such as uct or exp3; `mcts list` has them all")
    found = agent.policy_for(load_game("pgame"))
    budgets = [name for name in ("simulations", "seconds") if getattr(spec, name) is not None]
    if extra := [name for name in (*spec.settings, *budgets) if name not in (*found._fields, "textbook")]:
        raise ValueError(
            f"in an experiment, {policy} can take only the policy's own settings, not {extra[0]}"
        )
    return found
