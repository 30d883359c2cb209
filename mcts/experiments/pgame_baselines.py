"""What the P-game study holds MCTS against, and its ground truth. Values are MAX's rewards.

A baseline takes `(root, budgets, luck, ratings, values)`. For each run and budget it rates the root's moves
in `ratings[run, budget, move]`, and puts its estimate of the root's value in `values[run, budget]`.
"""

import math
from typing import Any

import numpy as np

from mcts.bits import mix
from mcts.native.function import compile_function
from mcts.native.machine import present, signed


def _draw(luck: Any) -> int:
    luck[0] += 1
    return signed(mix(luck[0]) >> 2)


def _minimax(state: Any, alpha: float, beta: float, leaves: Any) -> float:
    """Alpha-beta. It gives up once `leaves[0]`, which it counts down, is below 0."""
    rewards = state.rewards()
    if rewards is not None:
        leaves[0] -= 1
        return present(rewards)[0]
    maximises = state.player() == 0
    for action in state.legal_actions():
        value = _minimax(state.play(action), alpha, beta, leaves)
        if maximises:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta or leaves[0] < 0:
            break
    return alpha if maximises else beta


def _solve(root: Any, leaves: Any, exact: Any) -> None:
    for action in root.legal_actions():
        exact[action] = _minimax(root.play(action), 0.0, 1.0, leaves)


def _alpha_beta(root: Any, budgets: Any, luck: Any, ratings: Any, values: Any) -> None:
    """Until it has finished, it knows nothing."""
    leaves, order = np.zeros(1, np.int64), np.arange(root.branching)
    for run in range(len(ratings)):
        for at in range(1, len(order)):
            other = _draw(luck) % (at + 1)
            order[at], order[other] = order[other], order[at]
        leaves[0], alpha, best = budgets[-1], 0.0, order[0]
        for action in order:
            value = _minimax(root.play(action), alpha, 1.0, leaves)
            if value > alpha:
                alpha, best = value, action
            if alpha == 1 or leaves[0] < 0:
                break
        for at in range(len(budgets)):
            ratings[run, at, best] = budgets[-1] - leaves[0] <= budgets[at]
            values[run, at] = math.nan


def _monte_carlo(root: Any, budgets: Any, luck: Any, ratings: Any, values: Any) -> None:
    """The mean of uniformly random games."""
    for run in range(len(ratings)):
        totals, visits, done, total = np.zeros(root.branching), np.zeros(root.branching), 0, 0.0
        for at in range(len(budgets)):
            while done < budgets[at]:
                action = root.random_action(_draw(luck))
                state = root.play(action)
                while (rewards := state.rewards()) is None:
                    state = state.play(state.random_action(_draw(luck)))
                totals[action] += present(rewards)[0]
                visits[action] += 1
                total += present(rewards)[0]
                done += 1
            for action in range(root.branching):
                ratings[run, at, action] = totals[action] / visits[action] if visits[action] else -1.0
            values[run, at] = total / done


_PARENT, _CHILD, _SIBLING, _ACTION, _PLAYER = range(5)


def _minimax_monte_carlo(root: Any, budgets: Any, luck: Any, ratings: Any, values: Any) -> None:
    """Minimax over all the paths of uniformly random games."""
    room = 1 + budgets[-1] * root.depth
    links, worth = np.empty((room, 5), np.int32), np.empty(room)
    for run in range(len(ratings)):
        size, done, links[0, _CHILD] = 1, 0, 0
        for at in range(len(budgets)):
            while done < budgets[at]:
                size = _store_game(root, luck, links, worth, size)
                done += 1
            _back_up(links, worth, size)
            for action in range(root.branching):
                child = _child_of(links, 0, action)
                ratings[run, at, action] = worth[child] if child else -1.0
            values[run, at] = worth[0]


def _child_of(links: Any, node: int, action: int) -> int:
    child = links[node, _CHILD]
    while child and links[child, _ACTION] != action:
        child = links[child, _SIBLING]
    return int(child)


def _store_game(state: Any, luck: Any, links: Any, worth: Any, size: int) -> int:
    """Returns how many nodes there now are."""
    node = 0
    while (rewards := state.rewards()) is None:
        action = state.random_action(_draw(luck))
        child = _child_of(links, node, action)
        if not child:
            child, size = size, size + 1
            links[child, _PARENT], links[child, _CHILD], links[child, _ACTION] = node, 0, action
            links[child, _SIBLING], links[node, _CHILD] = links[node, _CHILD], child
            links[node, _PLAYER] = state.player()
        node, state = child, state.play(action)
    worth[node] = present(rewards)[0]
    return size


def _back_up(links: Any, worth: Any, size: int) -> None:
    """Going backwards meets a node after all below it, and meets its parent's newest child first."""
    for node in range(size - 1, 0, -1):
        parent = links[node, _PARENT]
        if links[parent, _CHILD] == node:
            worth[parent] = worth[node]
        elif links[parent, _PLAYER] == 0:
            worth[parent] = max(worth[parent], worth[node])
        else:
            worth[parent] = min(worth[parent], worth[node])


solve = compile_function(_solve)
"""`solve(root, leaves, exact)` fills `exact[move]`, unless it leaves `leaves[0]` below 0."""

BASELINES = {
    "alphabeta": compile_function(_alpha_beta),
    "mc": compile_function(_monte_carlo),
    "mmmc": compile_function(_minimax_monte_carlo),
}
