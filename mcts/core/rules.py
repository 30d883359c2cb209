"""Which of the optional hooks a search uses. Compiled code is specialised to these."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Rules(NamedTuple):
    """A game's abilities, less those that the agent has switched off."""

    players: int
    takes_turns: bool
    has_chance: bool
    has_joint_moves: bool
    in_place: bool
    hidden: bool
    picks_at_random: bool
    """Playouts use `random_action`."""
    decisive: bool
    """Playouts use `winning_action`."""
    foresees_wins: bool
    """A leaf with a `winning_action` counts as finished."""
    records_movers: bool
    key: Callable[[Any], int] | None
    evaluate: Callable[[Any], Any] | None
    priors: Callable[[Any], Any] | None
    workspace: tuple[int, Any] | None
    """The length and dtype of the array in the `Means` of the game's own `evaluate` and `priors`."""
    redeals: bool
    """The searcher's turns in the tree are dealt anew, or it would learn the steps that they cannot see."""

    @property
    def workspace_bytes(self) -> int:
        """The size of one thread's workspace."""
        return self.workspace[0] * self.workspace[1](0).itemsize if self.workspace else 0
