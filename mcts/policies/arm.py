"""What a policy is told. Rewards are scaled to 0..1, and are those of the player who chooses."""

from typing import Any, NamedTuple


class Arm(NamedTuple):
    """One of the moves to choose from."""

    mean: float
    """Its mean reward, or 0.5 if it is untried."""
    visits: int
    t: int
    """The visits of all the arms together."""
    k: int
    """How many arms there are."""
    log_t: float
    """`log(t)`, or 0 before the first visit."""
    root_log_t: float
    """`sqrt(log_t)`."""
    inverse_root: float
    """`1 / sqrt(visits)`, or 1 if it is untried. These three come from tables."""
    prior: float
    memory: float
    """What the policy's `remember` last returned for this arm; at first 0."""
    parent_mean: float
    """The mean reward over all the arms."""
    depth: int
    """Plies from the root."""
    rng: Any
    """The search's seeded generator, for `mcts.policies.draws`."""


class Pull(NamedTuple):
    """A choice whose reward has come in. `probability`, `t` and `k` are as they were at the choice."""

    reward: float
    memory: float
    probability: float
    t: int
    k: int
