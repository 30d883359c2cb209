"""Gathers leaves, and has a batch evaluator value them in one call."""

import math
from collections.abc import Callable
from typing import Any

from mcts import conformance, game
from mcts.core.plain_moves import Moves
from mcts.core.records import QUEUED, Worker


class Batch:
    """The leaves that wait, in the order of their lanes."""

    def __init__(self, worker: Worker, evaluate: Callable[[list[Any]], Any]) -> None:
        self._worker, self._evaluate = worker, evaluate
        self.waiting: list[tuple[Any, Moves]] = []

    def flush(self) -> None:
        """Give the waiting paths their rewards, and their new nodes priors."""
        leaves, self.waiting = self.waiting, []
        if not leaves:
            return
        values, priors = self._ask([state for state, _ in leaves])
        paths = (self._worker.paths[lane] for lane in range(self._worker.lanes))
        queued = (path for path in paths if path.answer == QUEUED)
        for at, ((state, moves), path) in enumerate(zip(leaves, queued, strict=False)):
            conformance.check_rewards(state, values[at], "batch()")
            path.rewards[: len(values[at])] = list(values[at])
            if priors is not None and path.leaf and state.player() >= 0:
                self._set_priors(path.leaf, state, moves, priors[at])

    def weigh_root(self, seen: Any, moves: Moves) -> None:
        """Give the root its priors. `seen` is the root as the searcher may see it."""
        if seen.player() >= 0 and (priors := self._ask([seen])[1]) is not None:
            self._set_priors(self._worker.tree[0].root, seen, moves, priors[0])

    def _ask(self, states: list[Any]) -> tuple[Any, Any]:
        answer = self._evaluate(states)
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2 and answer[0] is not None
        if not is_pair or any(part is not None and len(part) != len(states) for part in answer):
            raise game.GameError(
                "batch(states) must return (rewards, priors or None), each with a row a state"
            )
        return answer[0], answer[1]

    def _set_priors(self, node: int, state: Any, moves: Moves, by_action: Any) -> None:
        tree = self._worker.tree[0]
        slots = range(node + 1, node + 1 + tree.nodes[node].count)
        edges, column = tree.edges, tree.priors
        weights = [float(by_action[moves[edges[slot].action]]) for slot in slots]
        total = sum(weights)
        if min(weights) < 0 or not total < math.inf:
            raise game.broken_rule(state, "The priors of batch() must be finite, and 0 or more.")
        for slot, weight in zip(slots, weights, strict=True):
            column[slot] = weight / total if total else 1 / len(weights)
