"""What the tree search asks of chess: a leaf's value, the priors of a node's moves, and how to explore."""

import math
from typing import Any, NamedTuple

import mcts
from games.chess.board import Board
from games.chess.leaf_search import MATE, MATE_FOUND, search
from games.chess.mates import mate_in_two
from games.chess.moves import list_legal
from games.chess.priors import LOGIT, outlook, promise

LEAF_DEPTH = 2
_LAST_PLY = 9  # bounds the time that a leaf takes, even on a board full of queens
_HALF_WAY = 350.0  # centipawns
_TEMPERATURE = 1.5
_BEST_MOVE_BONUS = 0.4
_FIRST_IN_LINE, _LAST_IN_LINE = 2.0, -1.0
_SPARE_SHARE = 0.65
_ENOUGH_TO_WIN, _LONG_SEARCH = 1000, 6000  # simulations


def expected_reward(score: float) -> float:
    """Like a logistic curve near zero, but with long tails, so that a won game still has better moves."""
    return 0.5 + 0.5 * score / math.sqrt(score * score + _HALF_WAY * _HALF_WAY)


def centipawns(reward: float) -> int:
    """The inverse of `expected_reward`."""
    lead = 2 * reward - 1
    return round(_HALF_WAY * lead / math.sqrt(max(1 - lead * lead, 0.001)))


def _look_ahead(board: Board) -> tuple[int, int]:
    """The mover's score and best move."""
    score, move = search(board, LEAF_DEPTH, -MATE, MATE, 1, _LAST_PLY)
    if 0 < score < MATE_FOUND and (key := mate_in_two(board)):
        return MATE - 4, key
    return score, move


def leaf_reward(board: Board, clock: int) -> float:
    """The mover's expected reward. A lead counts for less as the fifty-move rule comes near."""
    score = _look_ahead(board)[0]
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
    best = _look_ahead(board)[1]
    for index in range(count):
        if moves[index] == best:
            weights[index] += int(total * _BEST_MOVE_BONUS)
    return count


class _ChessPUCTFields(NamedTuple):
    c: float = 0.18
    root: float = 1.3
    """The factor on `c` at the root."""
    urgency: float = 0.015
    """An untried move is taken to be this much better than its parent's mean."""
    even_share: float = 0.2
    """The part of a long search that the root spreads evenly, so that a sacrifice is not given up."""


@mcts.compiled
class ChessPUCT(_ChessPUCTFields):
    """PUCT with first-play urgency, a wider search at the root, and a bias that fits the reward's slope."""

    __slots__ = ()
    tries_each_arm_first = False

    def score(self, arm: mcts.Arm) -> float:
        # Where one side is far ahead, all rewards lie close together: the bias must shrink with them.
        doubt = 4 * arm.parent_mean * (1 - arm.parent_mean)
        slope = 0.002 + doubt * math.sqrt(abs(doubt))
        c = self.c
        if arm.depth == 0:
            # A game that is won anyway can spare more visits, for a mate that starts with an unlikely move.
            share = self.even_share * arm.t / (arm.t + _LONG_SEARCH)
            share += _SPARE_SHARE * (1 - slope) if arm.t > _ENOUGH_TO_WIN else 0.0
            if arm.visits * arm.k < share * arm.t:
                return _FIRST_IN_LINE + arm.prior
            c *= self.root
        if arm.prior == 0 and arm.visits == 0:
            return _LAST_IN_LINE
        mean = arm.mean if arm.visits else arm.parent_mean + self.urgency * slope
        return mean + slope * c * math.sqrt(arm.t + 0.001) * arm.prior / (1 + arm.visits)
