"""All that is fixed for an engine."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mcts.core.choice import MINIMAX_HINTS, NO_HINTS, RAVE_HINTS
from mcts.core.rules import Rules

FINAL_RULES = ("visits", "mean", "bound")


class Plan(NamedTuple):
    """How one agent searches one game."""

    game: type
    rules: Rules
    compiled: bool
    policy_classes: tuple[type, type]
    """Tuples with equal fields are equal whatever their class, so the classes tell two plans apart."""
    policy: Any
    joint_policy: Any
    reward_range: tuple[float, float] | None
    threads: int
    memory: int
    playout_limit: int
    proofs: bool
    reuse: bool
    minimax: float
    early_stop: bool
    widens_above: int
    best_line: bool
    final: str
    noise: float
    temperature: float
    batch: Callable[[list[Any]], Any] | None
    lanes: int

    @property
    def hints(self) -> int:
        """Which second estimate the policy sees."""
        return RAVE_HINTS if self.rules.records_movers else MINIMAX_HINTS if self.minimax else NO_HINTS

    def techniques(self) -> dict[str, Any]:
        """What is switched on, under the names of `Agent`'s settings."""
        rules = self.rules
        return {
            "policy": repr(self.policy),
            **({"simultaneous_policy": repr(self.joint_policy)} if rules.has_joint_moves else {}),
            "compiled": self.compiled,
            "threads": self.threads,
            "proofs": self.proofs,
            "transpositions": rules.key is not None,
            "reuse": self.reuse,
            "decisive": rules.foresees_wins,
            "rave": rules.records_movers,
            "minimax": self.minimax,
            "early_stop": self.early_stop,
            "widening": self.widens_above == 0,
            "best_line": self.best_line,
            "evaluate": bool(rules.evaluate or self.batch),
            "priors": bool(rules.priors or self.batch),
            "final": self.final,
        }
