"""What the tree search asks of chess: a leaf's value, and the priors of a node's moves."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from games.chess import memo as memos
from games.chess.evaluation import MATING_NET
from games.chess.history import FIFTY_MOVES
from games.chess.leaf_search import MATE, MATE_FOUND, is_known, look_ahead, probe
from games.chess.mates import is_hemmed_in, mate_within
from games.chess.moves import list_legal
from games.chess.priors import LOGIT, outlook, promise
from mcts import Means, bit_count, highest_bit

if TYPE_CHECKING:
    from games.chess.state import Chess

_LEAST_TIMED_NODES, _MOST_TIMED_NODES = 200, 200_000  # of a leaf
_ROOT_LEAVES, _MOST_ROOT_NODES = 4, 400_000  # the root's moves are weighed with a few leaves' nodes
_LARGE_LEAF, _HUGE_LEAF = 5000, 40_000  # nodes beside which a mate in two, and in three, is cheap to seek
_MOPPING_UP_NODES = 2500  # the least that mates a bare king surely
_NODES_A_SECOND = 1_600_000  # about half the real rate, since a leaf's last iteration runs over
_HALF_WAY = 350.0  # centipawns
_TEMPERATURE = 1.5
_BEST_MOVE_BONUS = 0.6
_PRIOR_SCALE, _MOST_BETTER, _MOST_WORSE = 50, 20, 120  # centipawns of a move's score against its position's


def expected_reward(score: float) -> float:
    """Like a logistic curve near zero, but with long tails, so that a won game still has better moves."""
    return 0.5 + 0.5 * score / math.sqrt(score * score + _HALF_WAY * _HALF_WAY)


def centipawns(reward: float) -> int:
    """The inverse of `expected_reward`."""
    lead = 2 * reward - 1
    return round(_HALF_WAY * lead / math.sqrt(max(1 - lead * lead, 0.001)))


def _memo_and_nodes(means: Means | None) -> tuple[Any, int]:
    """A longer search has larger leaves. Python's speed, with no means, allows only the captures."""
    if means is None:
        return np.zeros(memos.SIZE, np.int16), 0
    in_time = max(means.seconds * _NODES_A_SECOND, _LEAST_TIMED_NODES)
    nodes, most = int(min(1 + 4 * math.sqrt(means.simulations), in_time)), _MOST_TIMED_NODES
    if means.depth == 0:
        nodes, most = _ROOT_LEAVES * nodes, _MOST_ROOT_NODES
    # A search without a deadline ends by `stop`, which must not have to wait.
    return means.workspace, min(nodes, most if means.seconds < math.inf else _HUGE_LEAF)


def _short_mate(state: Chess, length: int) -> int:
    return mate_within(state.board, length) if state.clock + 2 * length - 1 <= FIFTY_MOVES else 0


def _assess(state: Chess, memo: Any, nodes: int, recalls: bool) -> tuple[int, int]:
    """The mover's score and best move. A small leaf can afford to seek a mate only where one is likely."""
    if (nodes >= _LARGE_LEAF or (nodes and is_hemmed_in(state.board))) and (key := _short_mate(state, 2)):
        return MATE - 3, key
    return look_ahead(state, memo, 1 if recalls else nodes)


def leaf_reward(state: Chess, means: Means | None) -> float:
    """The mover's expected reward."""
    memo, nodes = _memo_and_nodes(means)
    return expected_reward(_assess(state, memo, nodes, False)[0])


def weigh_moves(state: Chess, means: Means | None, moves: Any, weights: Any) -> int:
    """List the legal moves, weighted by their looks and by a short search of each. Returns their number."""
    memo, nodes = _memo_and_nodes(means)
    is_mopping_up = nodes > 0 and bit_count(state.board.them) == 1
    # Below the root, the position was searched when it was a leaf.
    recalls = means is not None and means.depth > 0 and not is_mopping_up and is_known(state, memo)
    score, best = _assess(state, memo, max(nodes, _MOPPING_UP_NODES * is_mopping_up), recalls)
    if nodes >= _HUGE_LEAF and score < MATE - 5 and (key := _short_mate(state, 3)):
        score, best = MATE - 5, key
    count = list_legal(state.board, moves)
    # Here progress is worth so little reward that means would hide it, so the tree keeps to the best move.
    if best and score >= (MATING_NET if is_mopping_up else MATE_FOUND):
        for index in range(count):
            weights[index] = float(moves[index] == best)
        return count
    view, total = outlook(state.board), 0.0
    depth = max(highest_bit(nodes) - 8, 0)  # at which all the moves together cost about half a leaf
    for index in range(count):
        move = int(moves[index])
        logits = promise(state.board, view, move, None) / (LOGIT * _TEMPERATURE)
        if depth and score > -MATE_FOUND:
            reply = probe(
                state.play(move), memo, depth, nodes // 8, -score - _MOST_BETTER, -score + _MOST_WORSE
            )
            logits -= (reply + score) / _PRIOR_SCALE
        weights[index] = math.exp(min(logits, 20.0))
        total += weights[index]
    # The leaf's value rests on this move, so the tree should look at it first.
    for index in range(count):
        if moves[index] == best:
            weights[index] += total * _BEST_MOVE_BONUS
    return count
