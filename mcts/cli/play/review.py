"""Finds a seat's worst moves, judging each by what the seat could know when it moved."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from mcts.actions import child_for
from mcts.cli.play.table import Table
from mcts.game import SIMULTANEOUS, choices, seen_by

SHOWN = 3
SIMULATIONS = 50_000
SECONDS_A_SEARCH = 0.25
SECONDS_IN_ALL = 8.0
LEAST_LOSS = 0.05  # of the reward range; smaller differences are mostly noise


class Mistake(NamedTuple):
    """A move and a better one, as `Child`ren of `result`'s position."""

    number: int  # counts the seat's own moves from 1
    result: Any
    played: Any
    better: Any

    @property
    def loss(self) -> float:
        """What the move cost, on the game's scale."""
        return _value(self.better) - _value(self.played)


def worst_moves(table: Table, seat: int, judge: Any, advance: Callable[[], None]) -> list[Mistake]:
    """The costliest mistakes, in the order played. `judge` is an Agent that does not stop early."""
    plies = table.plies_of(seat)
    budget = {"simulations": SIMULATIONS, "seconds": min(SECONDS_A_SEARCH, SECONDS_IN_ALL / 2 / len(plies))}
    mistakes = []
    for number, ply in enumerate(plies, 1):
        advance()
        state, action = seen_by(table.history.states[ply], seat, ply), table.action_of(seat, ply)
        if len(choices(state, seat)) == 1:
            continue
        at_once = state.player() == SIMULTANEOUS
        judge.reset(table.setup.seed)
        result = judge.search(state, **budget, player=seat if at_once else None)
        better = result.children[0]
        played = child_for(result, action)
        if played is better:
            continue
        # A search spends little on a move that it dislikes, so that move gets a search of its own.
        if not at_once and (played is None or played.proven is None):
            judge.reset(table.setup.seed)
            played = judge.search(state, **budget, actions=[action]).children[0]
        if played is None or played.value is None or better.value is None:
            continue
        mistake = Mistake(number, result, played, better)
        worst, best = result.reward_range
        if mistake.loss > LEAST_LOSS * (best - worst):
            mistakes.append(mistake)
    costliest = sorted(mistakes, key=lambda mistake: -mistake.loss)[:SHOWN]
    return sorted(costliest, key=lambda mistake: mistake.number)


def _value(child: Any) -> float:
    return child.value if child.proven is None else child.proven
