"""Fits the value network to the labels of quiet positions, by least squares on the expected result."""

from typing import Any

import numba
import numpy as np

import mcts
from games.chess import network
from games.chess.evaluation import game_phase, material_lead
from games.chess.network import HIDDEN, INPUTS, ONE, UNITS
from games.chess.ordering import is_noisy
from games.chess.training.adam import Adam
from games.chess.training.self_play import CENTIPAWNS_A_LOGIT, board_from
from games.chess.weights import OPENING_PHASE

SCALES = {"hidden": ONE, "biases": ONE, "output": CENTIPAWNS_A_LOGIT / network.OUTPUT_STEP}
"""From a layer as it is fitted to its integers in the weights file."""

_BATCH = 4096
_MEN, _OUR_VIEW, _THEIR_VIEW, _PHASE, _LEAD, _LABEL = range(32, 38)  # a sample's columns, after its inputs
_WON = 30_000  # the label of a win
_LARGEST_OUTPUT = network.LARGEST_OUTPUT_WEIGHT * network.OUTPUT_STEP / CENTIPAWNS_A_LOGIT
# A man's weights are the sum of his square's, his rank's and his file's, so that rare squares learn as well.
_FACTORS = ((12, 8, 8, HIDDEN), (12, 8, 1, HIDDEN), (12, 1, 8, HIDDEN))


def _describe(boards: Any, moves: Any, labels: Any, rows: Any) -> int:
    inputs, count = mcts.scratch(32), 0
    for index in range(len(boards)):
        board = board_from(boards[index])
        if board.checkers or is_noisy(board, int(moves[index])):
            continue
        rows[count, _MEN] = network.list_inputs(board, inputs)
        for man in range(rows[count, _MEN]):
            rows[count, man] = inputs[man]
        rows[count, _OUR_VIEW], rows[count, _THEIR_VIEW] = network.views(board)
        rows[count, _PHASE], rows[count, _LEAD] = game_phase(board), material_lead(board)
        rows[count, _LABEL] = int(labels[index] * _WON)
        count += 1
    return count


def samples(boards: Any, moves: Any, labels: Any) -> Any:
    """A row for each quiet position."""
    rows = np.zeros((len(boards), _LABEL + 1), np.int16)
    return rows[: mcts.compile_function(_describe)(boards, moves, labels, rows)]


@numba.njit(fastmath=True, error_model="numpy")
def _backpropagate(rows: Any, layers: Any, gradients: Any) -> float:
    """Add the rows' gradients to `gradients`, and return their mean squared error."""
    (hidden, biases, output), (by_hidden, by_biases, by_output) = layers, gradients
    units, zero, one, loss = np.empty(UNITS, np.float32), np.float32(0), np.float32(1), 0.0
    for row in rows:
        for side in range(2):
            for unit in range(HIDDEN):
                units[side * HIDDEN + unit] = biases[unit]
            for man in range(row[_MEN]):
                weights = hidden[row[man] ^ row[_OUR_VIEW + side]]
                for unit in range(HIDDEN):
                    units[side * HIDDEN + unit] += weights[unit]
        early = np.float32(row[_PHASE] / OPENING_PHASE)
        late, logit = one - early, np.float32(row[_LEAD] / CENTIPAWNS_A_LOGIT)
        for unit in range(UNITS):
            units[unit] = min(max(units[unit], zero), one)
            logit += units[unit] * units[unit] * (early * output[0, unit] + late * output[1, unit])
        expected = 1 / (1 + np.exp(-logit))
        error = expected - row[_LABEL] / _WON
        loss += error * error
        slope = np.float32(error * expected * (1 - expected))
        for unit in range(UNITS):
            pull = slope * units[unit]
            by_output[0, unit] += pull * units[unit] * early
            by_output[1, unit] += pull * units[unit] * late
            pull *= early * output[0, unit] + late * output[1, unit]
            units[unit] = pull + pull if units[unit] < one else zero
        for side in range(2):
            for unit in range(HIDDEN):
                by_biases[unit] += units[side * HIDDEN + unit]
            for man in range(row[_MEN]):
                sums = by_hidden[row[man] ^ row[_OUR_VIEW + side]]
                for unit in range(HIDDEN):
                    sums[unit] += units[side * HIDDEN + unit]
    return loss / len(rows)


def _zeros_like(layers: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(np.zeros_like(layer) for layer in layers)


def mean_squared_error(rows: Any, layers: tuple[Any, ...]) -> float:
    return float(_backpropagate(rows, layers, _zeros_like(layers)))


def fit(
    training: Any, held_out: Any, epochs: int, step: float = 0.004, memory: float = 0.7
) -> tuple[dict[str, Any], float]:
    """The layers by name, in the units of the weights file, and their mean squared error on `held_out`.

    At first, weights decay so as to forget in `memory` epochs: else they would learn single games by heart.
    """
    rng, limit = np.random.default_rng(0), network.LARGEST_HIDDEN_WEIGHT
    factors = [Adam(rng.normal(0, 0.02, shape).astype(np.float32)) for shape in _FACTORS]
    biases = Adam(np.full(HIDDEN, 0.3, np.float32))
    output = Adam(rng.normal(0, 0.03, (2, UNITS)).astype(np.float32))

    def layers() -> tuple[Any, Any, Any]:
        hidden = (factors[0].values + factors[1].values + factors[2].values).reshape(INPUTS, HIDDEN)
        return hidden.clip(-limit, limit), biases.values.clip(-limit, limit), output.values

    count = len(training) // _BATCH + 1
    batches = (part for _ in range(epochs) for part in np.array_split(rng.permutation(len(training)), count))
    for done, batch in enumerate(batches):
        rate, current = step * (1 - done / (epochs * count)), layers()
        by_hidden, by_biases, by_output = gradients = _zeros_like(current)
        _backpropagate(training.take(batch, axis=0), current, gradients)
        by_square = by_hidden.reshape(_FACTORS[0])
        by_factor = by_square, by_square.sum(axis=2, keepdims=True), by_square.sum(axis=1, keepdims=True)
        for layer, gradient in zip(
            [*factors, biases, output], [*by_factor, by_biases, by_output], strict=True
        ):
            layer.values *= 1 - rate / (step * max(memory * count, 100))
            layer.descend(gradient, rate)
        output.values.clip(-_LARGEST_OUTPUT, _LARGEST_OUTPUT, out=output.values)
    fitted = layers()
    scaled = {name: layer * scale for layer, (name, scale) in zip(fitted, SCALES.items(), strict=True)}
    return scaled, mean_squared_error(held_out, fitted)
