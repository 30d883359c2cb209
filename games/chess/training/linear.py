"""Logistic regression for the evaluation, and softmax regression for the priors."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, xlogy

import mcts
from games.chess import evaluation, priors
from games.chess.board import Board
from games.chess.exchange import material_gain
from games.chess.moves import MOST_MOVES, list_legal
from games.chess.training.self_play import CENTIPAWNS_A_LOGIT
from games.chess.weights import OPENING_PHASE, Terms

BATCH = 2048
_MOST_TERMS = 160  # that one side or one move can have


class Batch(NamedTuple):
    """A row is a position for the evaluation, and a move for the priors."""

    features: Any
    """(rows, terms)"""
    blend: Any
    """(rows, 2): the logits that one unit of a middlegame and of an endgame weight is worth."""
    labels: Any
    firsts: Any = None
    """For the priors, each position's first row."""
    boards: Any = None
    """For the evaluation, each row's board."""


class Adam:
    """An array of weights, with the optimiser's running moments."""

    def __init__(self, values: Any) -> None:
        self.values = values.copy()
        self._mean, self._square, self._steps = np.zeros_like(values), np.zeros_like(values), 0

    def descend(self, gradient: Any, step: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += max(0.002, 1 / self._steps) * (gradient**2 - self._square)
        self.values -= step * self._mean / (np.sqrt(self._square) + 1e-9)


def board_from(fields: Any) -> Board:
    return Board(
        int(fields[0]),
        int(fields[1]),
        int(fields[2]),
        int(fields[3]),
        int(fields[4]),
        int(fields[5]),
        int(fields[6]),
        int(fields[7]),
        int(fields[8]),
        int(fields[9]),
    )


def _trace_positions(boards: Any, moves: Any, ours: Any, theirs: Any, rows: Any) -> None:
    """A row of `rows` gets where each trace ends, the phase, and the winning chances (0: not to be used)."""
    for index in range(len(boards)):
        board = board_from(boards[index])
        leader = board.us if evaluation.weighted_sum(board, ours, theirs) > 0 else board.them
        quiet = not board.checkers and material_gain(board, int(moves[index])) == 0
        rows[index, 0], rows[index, 1], rows[index, 2] = ours[0], theirs[0], evaluation.game_phase(board)
        rows[index, 3] = evaluation.winning_chances(board, leader) * int(quiet)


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


def _matrix(trace: Any, ends: Any, terms: Terms) -> Any:
    indexes, counts = trace[1 : 1 + 2 * trace[0]].reshape(-1, 2).T
    parts = (counts.astype(np.float32), indexes.copy(), np.append(np.int32(0), ends))
    return sparse.csr_array(parts, shape=(len(ends), len(terms.guesses)))


def _blend(phases: Any, scales: Any) -> Any:
    return (np.stack([phases, OPENING_PHASE - phases]) * scales / OPENING_PHASE).T.astype(np.float32)


def evaluation_batches(boards: Any, moves: Any, labels: Any) -> Iterator[Batch]:
    trace_positions = mcts.compile_function(_trace_positions)
    for part in np.array_split(np.arange(len(boards)), len(boards) // BATCH + 1):
        ours, theirs = np.zeros((2, 2 * _MOST_TERMS * BATCH), np.int32)
        rows = np.empty((len(part), 4), np.int32)
        trace_positions(boards[part], moves[part], ours, theirs, rows)
        our_ends, their_ends, phases, chances = rows.T
        features = _matrix(ours, our_ends, evaluation.TERMS) - _matrix(theirs, their_ends, evaluation.TERMS)
        blend = _blend(phases, chances / evaluation.FULL_SCALE / CENTIPAWNS_A_LOGIT)
        used = np.flatnonzero(chances)
        yield Batch(
            features[used], blend[used], labels[part][used].astype(np.float32), boards=boards[part][used]
        )


def prior_batches(boards: Any, moves: Any) -> list[Batch]:
    trace_moves = mcts.compile_function(_trace_moves)
    trace = np.empty(2 * _MOST_TERMS * MOST_MOVES * BATCH // 8, np.int32)
    rows = np.empty((MOST_MOVES * BATCH, 4), np.int32)
    batches = []
    for part in np.array_split(np.arange(len(boards)), len(boards) // BATCH + 1):
        trace[0] = 0
        ends, phases, played, numbers = rows[: trace_moves(boards[part], moves[part], trace, rows)].T
        features, blend = _matrix(trace, ends, priors.TERMS), _blend(phases, 1 / priors.LOGIT)
        batches.append(Batch(features, blend, played.astype(np.float32), np.flatnonzero(numbers == 0)))
    return batches


def logits(batch: Batch, fitted: Any) -> Any:
    return np.einsum("ij,ij->i", batch.features @ fitted.astype(np.float32), batch.blend)


def _predict(batch: Batch, fitted: Any) -> Any:
    if batch.firsts is None:
        return expit(logits(batch, fitted))
    odds = np.exp(logits(batch, fitted))
    sizes = np.diff(batch.firsts, append=len(odds))
    return odds / np.repeat(np.add.reduceat(odds, batch.firsts), sizes)


def loss(batches: Sequence[Batch], fitted: Any) -> float:
    """The mean cross-entropy of a position."""
    total, positions = 0.0, 0
    for batch in batches:
        predicted = _predict(batch, fitted).clip(1e-7, 1 - 1e-7)
        total -= xlogy(batch.labels, predicted).sum()
        if batch.firsts is None:
            total -= xlogy(1 - batch.labels, 1 - predicted).sum()
        positions += len(batch.labels if batch.firsts is None else batch.firsts)
    return float(total / positions)


def fit(
    terms: Terms, batches: Sequence[Batch], *, spread: float, roughness: float, step: float, steps: int
) -> Any:
    """Adam, with a Gaussian prior on each weight's change from its guess (`spread`) and on the difference
    between the changes of neighbours (`roughness`)."""
    guesses = np.array(terms.guesses, np.float64)
    identity = sparse.eye_array(len(guesses), format="csr")
    first, second = np.array(terms.neighbours).T
    differences = identity[first] - identity[second]
    penalty = (identity / spread**2 + differences.T @ differences / roughness**2) / len(batches)
    weights = Adam(guesses)
    for done in range(steps):
        batch = batches[done % len(batches)]
        errors = _predict(batch, weights.values) - batch.labels
        gradient = batch.features.T @ (errors[:, None] * batch.blend) + penalty @ (weights.values - guesses)
        weights.descend(gradient, step * (1 - done / steps))
    return weights.values
