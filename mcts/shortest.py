"""Sharpens a proof: the first one found need not be the shortest win or the longest defence.

The same loop searches the game again, with the rule that a game which lasts as long as the proof counts
as the opposite result. If the proof's result still holds, it holds sooner.
"""

import time
from collections.abc import Callable
from typing import Any

from mcts import game
from mcts.actions import child_for
from mcts.core import pool
from mcts.core.plan import Plan
from mcts.reading import read_result, with_line
from mcts.result import Result

MEMORY_SHARE = 1 / 16
"""Of an agent's memory, kept back for this."""

_LEAST_BYTES_A_MOVE = 512
_LEAST_SIMULATIONS = 5000
_EFFORT = 3  # times the simulations that the proof took


def sharpen(
    plan: Plan, result: Result, seed: int, quota: int, deadline: int, actions: Any, stops: Callable[[], bool]
) -> None:
    """Spend some of what is left of the budget on `result`, a proven win or loss."""
    low, high = result.reward_range
    wins = result.proven == high
    if not (plan.reward_range and (wins or (result.proven == low and plan.rules.players == 2))):
        return
    memory = int(plan.memory * MEMORY_SHARE)
    if memory < _LEAST_BYTES_A_MOVE * len(game.choices(result.state)):
        return
    quota = min(quota - result.simulations, max(_LEAST_SIMULATIONS, _EFFORT * result.simulations))
    # What is proven here depends on the depth, so nodes cannot be shared.
    engine = pool.take(plan._replace(threads=1, reuse=False, early_stop=False, memory=memory))
    worker = engine.workers[0]
    for player in range(plan.rules.players):
        worker.horizon_rewards[player] = low if (player == result.player) == wins else high
    defence = None
    try:
        worker.keyed = False
        engine.game.prepare(result.state)
        while result.plies and result.plies > 1 and quota > 0 and not 0 < deadline <= time.perf_counter_ns():
            worker.horizon = result.plies - 1
            engine.begin(result.state, result.player, seed, quota, deadline, actions)
            while not engine.run_slice() and not stops():
                pass
            probe = read_result(engine, result.state, result.player, seed)
            quota -= probe.simulations
            result.simulations += probe.simulations
            if probe.proven != result.proven:
                defence = probe if not wins and probe.proven == high else None
                break
            with_line(result, probe.pv, probe.value, probe.plies)
        if defence:
            known = child_for(result, defence.action)
            del result.children
            with_line(result, known.pv, result.value, result.plies)
    finally:
        worker.horizon, worker.keyed = 0, plan.rules.key is not None
        pool.give_back(engine)
