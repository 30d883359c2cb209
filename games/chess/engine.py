"""What the tree search asks of chess: a leaf's value, the priors of a node's moves, and how to explore."""

import math
from typing import Any, NamedTuple

import mcts
from games.chess.board import Board
from games.chess.leaf_search import MATE, MATE_FOUND, search
from games.chess.moves import list_legal
from games.chess.priors import LOGIT, outlook, promise

LEAF_DEPTH = 1
_HALF_WAY = 350.0  # centipawns
_TEMPERATURE = 1.3
_BEST_MOVE_BONUS = 0.4
_ROOT_FLOOR = 0.1


def expected_reward(score: float) -> float:
    """Like a logistic curve near zero, but with long tails, so that a won game still has better moves."""
    return 0.5 + 0.5 * score / math.sqrt(score * score + _HALF_WAY * _HALF_WAY)


def centipawns(reward: float) -> int:
    """The inverse of `expected_reward`."""
    lead = 2 * reward - 1
    return round(_HALF_WAY * lead / math.sqrt(max(1 - lead * lead, 0.001)))


def leaf_reward(board: Board, clock: int) -> float:
    """The mover's expected reward. A lead counts for less as the fifty-move rule comes near."""
    score = search(board, LEAF_DEPTH, -MATE, MATE, 1)[0]
    if abs(score) >= MATE_FOUND:
        return expected_reward(score)
    return expected_reward(score * min(1.0, (140 - clock) / 120))


def weigh_moves(board: Board, moves: Any, weights: Any) -> int:
    """List the legal moves with their weights, and return their number."""
    count, view, total = list_legal(board, moves), outlook(board), 0
    for index in range(count):
        logits = promise(board, view, int(moves[index]), None) / (LOGIT * _TEMPERATURE)
        weights[index] = int(1e6 * math.exp(min(logits, 20.0))) + 1
        total += weights[index]
    # The leaf's value rests on this move, so the tree should look at it first.
    best = search(board, LEAF_DEPTH, -MATE, MATE, 1)[1]
    for index in range(count):
        if moves[index] == best:
            weights[index] += int(total * _BEST_MOVE_BONUS)
    return count


@mcts.compiled
class ChessPUCT(NamedTuple):
    """PUCT with first-play urgency, more exploration at the root, and a bias that fits the value's slope."""

    c: float = 0.3
    growth: float = 0.1
    """How much `c` grows with the logarithm of the visits."""
    root: float = 1.5
    """The factor on `c` at the root."""
    urgency: float = 0.05
    """An untried move is taken to be this much worse than its parent."""

    tries_each_arm_first = False  # type: ignore[misc]

    def score(self, arm: mcts.Arm) -> float:
        # Where one side is far ahead, all rewards lie close together: the bias must shrink with them.
        slope = 0.01 + 4 * arm.parent_mean * (1 - arm.parent_mean)
        c, prior = self.c * (1 + self.growth * arm.log_t), arm.prior
        if arm.depth == 0:
            c, prior = c * self.root, prior + _ROOT_FLOOR / arm.k
        mean = arm.mean if arm.visits else arm.parent_mean - self.urgency * slope
        return mean + slope * c * math.sqrt(arm.t + 0.001) * prior / (1 + arm.visits)
