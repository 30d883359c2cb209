"""Games of the leaf search against itself, a few plies deeper than it looks from a leaf of the tree."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

import mcts
from games.chess import Chess
from games.chess.board import Board
from games.chess.evaluation import game_phase
from games.chess.leaf_search import DEEPEST, MATE, search
from games.chess.moves import MOST_MOVES, list_legal

CENTIPAWNS_A_LOGIT = 170
"""Fixes the evaluation's unit: the expected result is the logistic function of the score over this."""
FORESIGHT = 0.93
"""The lambda of TD(lambda): a position's label averages the scores that follow it, and last the result."""

_LONGEST_GAME = 400
_HOPELESS = 1100


def _choose(state: Chess, depth: int) -> tuple[int, int]:
    """The leaf search's choice, except that the side that is ahead avoids repeating itself."""
    score, move = search(state.board, depth, -MATE, MATE, 0, DEEPEST)
    if score <= 0 or not state.play(move).has_occurred(1):
        return score, move
    score, moves = 0, mcts.scratch(MOST_MOVES)
    for index in range(list_legal(state.board, moves)):
        child = state.play(int(moves[index]))
        if not child.has_occurred(1):
            value = -search(child.board, depth - 1, -MATE, -score, 1, DEEPEST)[0]
            if value > score:
                score, move = value, int(moves[index])
    return score, move


def _play_game(state: Chess, seed: int, depth: int, boards: Any, moves: Any, scores: Any) -> int:
    """Fill the arrays and return the game's length. A last score has the result, in half points."""
    noise = mcts.mix(seed)
    for _ in range(3 + (noise & 7)):
        noise = mcts.mix(noise)
        if state.rewards() is None:
            state = state.play(state.random_action(noise >> 2))
    for length in range(_LONGEST_GAME + 1):
        rewards = state.rewards()
        if rewards is not None:
            scores[length] = int(2 * rewards[state.player()])
            break
        phase = game_phase(state.board)
        score, move = _choose(state, depth + int(phase <= 8) + int(phase <= 3))
        if abs(score) > _HOPELESS:
            scores[length] = 2 * int(score > 0)
            break
        if length == _LONGEST_GAME or (state.clock >= 40 and abs(score) < 150):
            scores[length] = 1
            break
        for field in range(10):
            boards[length, field] = state.board[field]
        moves[length], scores[length] = move, score
        state = state.play(move)
    return length


def _labels(scores: Any, result: float) -> Any:
    """Each mover's TD(lambda) return."""
    signs = (-1.0) ** np.arange(len(scores), 0, -1)
    leads = signs * (expit(scores / CENTIPAWNS_A_LOGIT) - 0.5)
    returns, _ = lfilter([1 - FORESIGHT], [1, -FORESIGHT], leads[::-1], zi=[FORESIGHT * (result - 0.5)])
    return 0.5 + signs * returns[::-1]


def play_games(seeds: range, depth: int, path: Path) -> None:
    """Play one game a seed, and save each position with the move played and its label."""
    play_game = mcts.compile_function(_play_game)
    boards = np.empty((_LONGEST_GAME, len(Board._fields)), np.uint64)
    moves, scores = np.empty((2, _LONGEST_GAME + 1), np.int64)
    games = []
    for seed in seeds:
        length = play_game(Chess(), seed, depth, boards, moves, scores)
        if length:
            labels = _labels(scores[:length], scores[length] / 2)
            games.append((boards[:length].copy(), moves[:length].copy(), labels))
    all_boards, all_moves, labels = map(np.concatenate, zip(*games, strict=True))
    np.savez(path, boards=all_boards, moves=all_moves, labels=labels)
