"""Fits the priors to the moves that were played, by softmax regression."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

import mcts
from games.chess import priors
from games.chess.moves import MOST_MOVES, list_legal
from games.chess.training.adam import Adam
from games.chess.training.self_play import board_from
from games.chess.weights import OPENING_PHASE

_BATCH = 2048
_MOST_TERMS = 20  # of a move, on average
_SPREAD, _ROUGHNESS = 100, 30


class Batch(NamedTuple):
    """A row is a move."""

    features: Any
    """(rows, terms)"""
    blend: Any
    """(rows, 2): the logits that one unit of a middlegame and of an endgame weight is worth."""
    was_played: Any
    firsts: Any
    """Each position's first row."""


def _trace_moves(boards: Any, played: Any, trace: Any, rows: Any) -> int:
    """A row of `rows` gets where the trace ends, the phase, whether the move was played, and its number."""
    moves, count = mcts.scratch(MOST_MOVES), 0
    for index in range(len(boards)):
        board = board_from(boards[index])
        view = priors.outlook(board)
        for number in range(list_legal(board, moves)):
            priors.promise(board, view, int(moves[number]), trace)
            rows[count, 0], rows[count, 1] = trace[0], view.phase
            rows[count, 2], rows[count, 3] = int(moves[number] == played[index]), number
            count += 1
    return count


def batches(boards: Any, moves: Any) -> list[Batch]:
    trace_moves = mcts.compile_function(_trace_moves)
    trace = np.empty(2 * _MOST_TERMS * MOST_MOVES * _BATCH, np.int32)
    rows = np.empty((MOST_MOVES * _BATCH, 4), np.int32)
    found = []
    for part in np.array_split(np.arange(len(boards)), len(boards) // _BATCH + 1):
        trace[0] = 0
        ends, phases, played, numbers = rows[: trace_moves(boards[part], moves[part], trace, rows)].T
        terms, counts = trace[1 : 1 + 2 * trace[0]].reshape(-1, 2).T
        columns = (counts.astype(np.float32), terms.copy(), np.append(np.int32(0), ends))
        features = sparse.csr_array(columns, shape=(len(ends), len(priors.TERMS.guesses)))
        blend = np.c_[phases, OPENING_PHASE - phases].astype(np.float32) / (OPENING_PHASE * priors.LOGIT)
        found.append(Batch(features, blend, played.astype(np.float32), np.flatnonzero(numbers == 0)))
    return found


def logits(batch: Batch, fitted: Any) -> Any:
    return np.einsum("ij,ij->i", batch.features @ fitted.astype(np.float32), batch.blend)


def _predict(batch: Batch, fitted: Any) -> Any:
    odds = np.exp(logits(batch, fitted))
    return odds / np.repeat(np.add.reduceat(odds, batch.firsts), np.diff(batch.firsts, append=len(odds)))


def loss(held_out: Sequence[Batch], fitted: Any) -> float:
    """The mean cross-entropy of a position."""
    total = sum(xlogy(batch.was_played, _predict(batch, fitted).clip(1e-7)).sum() for batch in held_out)
    return float(-total / sum(len(batch.firsts) for batch in held_out))


def fit(training: Sequence[Batch], steps: int = 2000, step: float = 8) -> Any:
    """With Gaussian priors on a weight's change from its guess, and on how far neighbours' changes differ."""
    guesses = np.array(priors.TERMS.guesses, np.float64)
    identity = sparse.eye_array(len(guesses), format="csr")
    first, second = np.array(priors.TERMS.neighbours).T
    differences = identity[first] - identity[second]
    penalty = (identity / _SPREAD**2 + differences.T @ differences / _ROUGHNESS**2) / len(training)
    weights = Adam(guesses)
    for done in range(steps):
        batch = training[done % len(training)]
        errors = _predict(batch, weights.values) - batch.was_played
        gradient = batch.features.T @ (errors[:, None] * batch.blend) + penalty @ (weights.values - guesses)
        weights.descend(gradient, step * (1 - done / steps))
    return weights.values
