"""What a search returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mcts.actions import child_for


@dataclass(frozen=True)
class Child:
    """One move of the searched state. Rewards are its player's, on the game's scale."""

    action: Any
    visits: int
    value: float | None
    """Its exact reward if proven, else its mean; None if it was never tried."""
    proven: float | None
    probability: float
    """Its share in the strategy to play: all for the best move, unless moves are sampled."""
    plies: int | None = None
    """How long the game lasts from here, if proven."""
    prior: float = 0.0
    term: float | None = None
    """The policy's own term: its bias, or its probability of choosing this move."""
    pv: list[Any] = field(default_factory=list)
    children: list[Child] = field(default_factory=list)
    """Filled only by `Result.tree`."""


class Result:
    """The move to play, and what the search found out. Rewards are the mover's, on the game's scale."""

    action: Any
    value: float
    """The expected reward."""
    simulations: int
    """Those run by this call."""
    proven: float | None
    """The exact reward, if it is known."""
    plies: int | None
    """How long the game lasts, if proven."""
    seconds: float
    player: int
    reward_range: tuple[float, float]
    """As the game declares it, or as the search has seen it."""
    state: Any

    _list_children: Callable[[], list[Child]]
    _read_tree: Callable[[int, int], list[Child]] | None = None

    @cached_property
    def children(self) -> list[Child]:
        """Every move, the best first."""
        return self._list_children()

    @cached_property
    def pv(self) -> list[Any]:
        """The line that the search expects, from `action` on."""
        return child_for(self, self.action).pv

    def tree(self, depth: int = 2, width: int = 3) -> list[Child]:
        """The best `width` moves, each with its own `children`, to `depth` plies.

        It reads the agent's tree, so the agent must still exist and must not have searched since.
        """
        if self._read_tree is None:
            raise ValueError("this result has no tree: it was stored, or its search is still running")
        return self._read_tree(depth, width)

    def _facts(self) -> tuple[Any, ...]:
        return self.action, self.value, self.simulations, self.proven, self.plies, self.children

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Result) and self._facts() == other._facts()

    def __getstate__(self) -> dict[str, Any]:
        lists = {"children": self.children, "pv": self.pv}
        return {name: value for name, value in vars(self).items() if not name.startswith("_")} | lists

    def __repr__(self) -> str:
        from mcts.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from mcts.display import as_html

        return as_html(self)
