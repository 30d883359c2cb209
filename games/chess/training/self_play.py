"""Games of the leaf search against itself."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

import mcts
from games.chess import Chess
from games.chess import memo as memos
from games.chess.board import Board
from games.chess.leaf_search import look_ahead

CENTIPAWNS_A_LOGIT = 170
"""Fixes the evaluation's unit: the expected result is the logistic function of the score over this."""
FORESIGHT = 0.8
"""The lambda of TD(lambda): a position's label averages the scores that follow it, and last the result."""

_LONGEST_GAME = 300
_HOPELESS = 1000


def board_from(fields: Any) -> Board:
    """A stored board."""
    us, them, pawns, knights, diagonal, straight, kings, castling, en_passant, checkers = fields
    return Board(us, them, pawns, knights, diagonal, straight, kings, castling, en_passant, checkers)


def _choose(state: Chess, memo: Any, nodes: int) -> tuple[int, int]:
    while True:
        score, move = look_ahead(state, memo, nodes)
        if move:
            return score, move
        nodes *= 2


def _play_game(state: Chess, seed: int, nodes: int, memo: Any, boards: Any, moves: Any, scores: Any) -> int:
    """Fill the arrays and return the game's length. A last score has the result, in half points."""
    noise = mcts.mix(seed)
    for _ in range(3 + (noise & 7)):
        noise = mcts.mix(noise)
        if state.rewards() is None:
            state = state.play(state.random_action(noise >> 2))
    level_plies = 0
    for length in range(_LONGEST_GAME + 1):
        rewards = state.rewards()
        if rewards is not None:
            scores[length] = int(2 * rewards[state.player()])
            break
        score, move = _choose(state, memo, nodes)
        level_plies = level_plies + 1 if abs(score) < 8 else 0
        if abs(score) > _HOPELESS:
            scores[length] = 2 * int(score > 0)
            break
        if length == _LONGEST_GAME or (state.clock >= 40 and abs(score) < 150) or level_plies >= 12:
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


def play_games(seeds: range, nodes: int, path: Path) -> None:
    """Play one game a seed, and save each position with the move played and its label."""
    play_game = mcts.compile_function(_play_game)
    memo = np.zeros(memos.SIZE, np.int16)
    boards = np.empty((_LONGEST_GAME, len(Board._fields)), np.uint64)
    moves, scores = np.empty((2, _LONGEST_GAME + 1), np.int64)
    games = []
    for seed in seeds:
        length = play_game(Chess(), seed, nodes, memo, boards, moves, scores)
        if length:
            labels = _labels(scores[:length], scores[length] / 2)
            games.append((boards[:length].copy(), moves[:length].astype(np.int16), labels.astype(np.float32)))
    all_boards, all_moves, labels = map(np.concatenate, zip(*games, strict=True))
    np.savez(path, boards=all_boards, moves=all_moves, labels=labels)
