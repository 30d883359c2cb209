"""Fits the network to what the linear evaluation leaves unexplained."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

import mcts
from games.chess.network import HIDDEN, INPUTS, LARGEST_WEIGHT, ONE, inputs
from games.chess.training.linear import Adam, Batch, board_from, logits

_OUTPUT_UNIT = 100  # centipawns: both layers' weights are then of about the same size


class Sample(NamedTuple):
    views: Any
    """(2 * positions, INPUTS): our view and theirs of each position."""
    linear: Any
    """The linear evaluation's logits."""
    blend: Any
    labels: Any


def _list_inputs(boards: Any, indexes: Any, ends: Any) -> None:
    for row in range(len(boards)):
        board = board_from(boards[row])
        men = board.us | board.them
        first, count = ends[2 * row], mcts.bit_count(men)
        for number in range(count):
            ours, theirs = inputs(board, mcts.nth_bit(men, number))
            indexes[first + number], indexes[first + count + number] = ours, theirs
        ends[2 * row + 1], ends[2 * row + 2] = first + count, first + 2 * count


def samples(batches: Iterable[Batch], linear: Any) -> list[Sample]:
    list_inputs = mcts.compile_function(_list_inputs)
    found = []
    for batch in batches:
        rows = 2 * len(batch.boards)
        indexes, ends = np.empty(32 * rows, np.int32), np.zeros(rows + 1, np.int32)
        list_inputs(batch.boards, indexes, ends)
        views = sparse.csr_array((np.ones(ends[-1], np.int8), indexes[: ends[-1]], ends), (rows, INPUTS))
        found.append(Sample(views, logits(batch, linear), batch.blend * _OUTPUT_UNIT, batch.labels))
    return found


def _forward(sample: Sample, hidden: Any, biases: Any, output: Any) -> tuple[Any, Any]:
    units = (sample.views @ hidden + biases).clip(0, 1).reshape(-1, 2 * HIDDEN)
    return units, sample.linear + np.einsum("ij,ij->i", units**2 @ output, sample.blend)


def loss(held_out: Sequence[Sample], layers: dict[str, Any]) -> float:
    """The mean cross-entropy of a position."""
    unscaled = layers["hidden"] / ONE, layers["biases"] / ONE, layers["output"] / _OUTPUT_UNIT
    scores = np.concatenate([_forward(sample, *unscaled)[1] for sample in held_out])
    labels = np.concatenate([sample.labels for sample in held_out])
    return float(-np.mean(labels * log_expit(scores) + (1 - labels) * log_expit(-scores)))


def fit(
    training: Sequence[Sample], epochs: int = 6, step: float = 0.005, decay: float = 0.15
) -> dict[str, Any]:
    """The layers by name, in the units of the weights file."""
    rng = np.random.default_rng(0)
    hidden = Adam(rng.normal(0, 0.03, (INPUTS, HIDDEN)).astype(np.float32))
    biases = Adam(np.full(HIDDEN, 0.3, np.float32))
    output = Adam(rng.normal(0, 0.05, (2 * HIDDEN, 2)).astype(np.float32))
    steps = epochs * len(training)
    for done in range(steps):
        sample = training[done % len(training)]
        units, scores = _forward(sample, hidden.values, biases.values, output.values)
        errors = (expit(scores) - sample.labels)[:, None] * sample.blend
        backward = (errors @ output.values.T * 2 * units * (units < 1)).reshape(-1, HIDDEN)
        rate = step * (1 - done / steps)
        output.descend((units**2).T @ errors, rate)
        biases.descend(backward.sum(axis=0), rate)
        hidden.descend(sample.views.T @ backward, rate)
        for layer in (hidden, output):
            layer.values *= 1 - rate * decay
        for layer in (hidden, biases, output):
            layer.values.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT, out=layer.values)
    return {
        "hidden": hidden.values * ONE,
        "biases": biases.values * ONE,
        "output": output.values * _OUTPUT_UNIT,
    }
