"""The agent `alphabeta`."""

from __future__ import annotations

import math
import random
import time
from collections.abc import Sequence
from typing import Any

from mcts.game import CHANCE, SIMULTANEOUS, choices, player_count, successor

MOST_DEPTH = 200


class _OutOfBudget(Exception):
    pass


class AlphaBeta:
    """Iterative deepening on the difference of the two players' rewards, in plain Python.

    With `depth` it looks that many plies ahead, unless time runs out. Without, it goes as deep as the budget
    allows, and a simulation is one position visited. At the horizon it asks the game's `evaluate()`, or calls
    the position even. It averages over chance, and takes the safest pure choice where both move at once.
    """

    def __init__(self, depth: int | None = None, seed: int | None = None) -> None:
        if depth is not None and not 1 <= depth <= MOST_DEPTH:
            raise ValueError(f"depth must be from 1 to {MOST_DEPTH}, not {depth}")
        self.depth = depth
        self.last_simulations = 0
        self._rng = random.Random(seed)

    def reset(self, seed: int | None = None) -> None:
        self._rng.seed(seed)

    def prepare(self, state: Any) -> None:
        if player_count(state) != 2:
            raise ValueError(f"alphabeta plays two-player games, and this one has {player_count(state)}")

    def search(
        self,
        state: Any,
        simulations: int | None = None,
        seconds: float | None = None,
        player: int | None = None,
    ) -> Any:
        self.prepare(state)
        if state.rewards() is not None:
            raise ValueError("the game is over")
        if self.depth is None and simulations is None and seconds is None:
            seconds = 1.0
        self._me = state.player() if player is None else player
        self._most_positions = math.inf if self.depth or simulations is None else simulations
        self._deadline = math.inf if seconds is None else time.perf_counter() + seconds
        self.last_simulations = 0
        actions = choices(state, self._me)
        self._rng.shuffle(actions)
        if len(actions) > 1:
            self._deepen(state, actions)
        return actions[0]

    def _deepen(self, state: Any, actions: list[Any]) -> None:
        """Keep the best action first. Only a better one displaces it, so wins are short and defences long."""
        worst, best = getattr(state, "reward_range", None) or (-math.inf, math.inf)
        for depth in range(1, (self.depth or MOST_DEPTH) + 1):
            self._met_horizon = False
            alpha = -math.inf
            for index, action in enumerate(list(actions)):
                try:
                    value = self._after(state, action, depth, alpha, math.inf)
                except _OutOfBudget:
                    return
                if value > alpha:
                    alpha = value
                    actions.insert(0, actions.pop(index))
            if not self._met_horizon or alpha >= best - worst:
                return

    def _after(self, state: Any, action: Any, depth: int, alpha: float, beta: float) -> float:
        """The value of my choosing `action`."""
        if state.player() != SIMULTANEOUS:
            return self._value(successor(state, action), depth - 1, alpha, beta)
        joint = [
            (action, reply) if self._me == 0 else (reply, action) for reply in choices(state, 1 - self._me)
        ]
        return self._least(state, joint, depth, alpha, beta)

    def _least(self, state: Any, steps: list[Any], depth: int, alpha: float, beta: float) -> float:
        for step in steps:
            beta = min(beta, self._value(successor(state, step), depth - 1, alpha, beta))
            if beta <= alpha:
                break
        return beta

    def _value(self, state: Any, depth: int, alpha: float, beta: float) -> float:
        if self.last_simulations >= self._most_positions or time.perf_counter() > self._deadline:
            raise _OutOfBudget
        self.last_simulations += 1
        if (rewards := state.rewards()) is not None:
            return self._lead(rewards)
        if depth == 0:
            self._met_horizon = True
            return self._lead(state.evaluate()) if hasattr(state, "evaluate") else 0.0
        mover = state.player()
        if mover == CHANCE:
            total = 0.0
            for outcome, probability in state.chance_outcomes():
                total += probability * self._value(successor(state, outcome), depth - 1, -math.inf, math.inf)
            return total
        if mover == 1 - self._me:
            return self._least(state, choices(state), depth, alpha, beta)
        for action in choices(state, self._me):
            alpha = max(alpha, self._after(state, action, depth, alpha, beta))
            if alpha >= beta:
                break
        return alpha

    def _lead(self, rewards: Sequence[float]) -> float:
        return float(rewards[self._me] - rewards[1 - self._me])
