"""Fits the value network to the labels of quiet positions, by least squares on the expected result."""

from typing import Any, NamedTuple

import numba
import numpy as np

import mcts
from games.chess import network
from games.chess.evaluation import game_phase, material_lead
from games.chess.network import HIDDEN, INPUTS, ONE, TRAIT_UNITS, UNITS
from games.chess.ordering import is_noisy
from games.chess.training.adam import Adam
from games.chess.training.self_play import CENTIPAWNS_A_LOGIT, board_from
from games.chess.traits import TRAITS, describe
from games.chess.weights import OPENING_PHASE

SCALES = {
    "hidden": ONE,
    "biases": ONE,
    "output": CENTIPAWNS_A_LOGIT / network.OUTPUT_STEP,
    "traits": ONE << network.TRAIT_SHIFT,
    "trait_biases": ONE << network.TRAIT_SHIFT,
}
"""From a layer as it is fitted to its integers in the weights file."""

_BATCH = 4096
_MEN, _OUR_VIEW, _THEIR_VIEW, _PHASE, _LEAD, _LABEL = range(32, 38)  # a sample's columns, after its inputs
_WON = 30_000  # the label of a win
_ALL_UNITS = UNITS + TRAIT_UNITS
_LARGEST_OUTPUT = network.LARGEST_OUTPUT_WEIGHT * network.OUTPUT_STEP / CENTIPAWNS_A_LOGIT
# A man's weights are the sum of his square's, his rank's and his file's, so that rare squares learn as well.
_FACTORS = ((12, 8, 8, HIDDEN), (12, 8, 1, HIDDEN), (12, 1, 8, HIDDEN))


class Samples(NamedTuple):
    """Each has a row for each position."""

    rows: Any
    traits: Any


def _describe(boards: Any, moves: Any, labels: Any, rows: Any, traits: Any) -> int:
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
        describe(board, traits[count])
        count += 1
    return count


def samples(boards: Any, moves: Any, labels: Any) -> Samples:
    """Those of the quiet positions."""
    rows, traits = np.zeros((len(boards), _LABEL + 1), np.int16), np.zeros((len(boards), TRAITS), np.int8)
    count = mcts.compile_function(_describe)(boards, moves, labels, rows, traits)
    return Samples(rows[:count].copy(), traits[:count].copy())


@numba.njit(fastmath=True, error_model="numpy")
def _backpropagate(rows: Any, trait_sums: Any, layers: Any, gradients: Any) -> float:
    """The rows' mean squared error. Adds to `gradients`, and replaces `trait_sums` with their gradients."""
    (hidden, biases, output), (by_hidden, by_biases, by_output) = layers, gradients
    units, zero, one, loss = np.empty(_ALL_UNITS, np.float32), np.float32(0), np.float32(1), 0.0
    for index, row in enumerate(rows):
        for side in range(2):
            for unit in range(HIDDEN):
                units[side * HIDDEN + unit] = biases[unit]
            for man in range(row[_MEN]):
                weights = hidden[row[man] ^ row[_OUR_VIEW + side]]
                for unit in range(HIDDEN):
                    units[side * HIDDEN + unit] += weights[unit]
        for unit in range(TRAIT_UNITS):
            units[UNITS + unit] = trait_sums[index, unit]
        early = np.float32(row[_PHASE] / OPENING_PHASE)
        late, logit = one - early, np.float32(row[_LEAD] / CENTIPAWNS_A_LOGIT)
        for unit in range(_ALL_UNITS):
            units[unit] = min(max(units[unit], zero), one)
            logit += units[unit] * units[unit] * (early * output[0, unit] + late * output[1, unit])
        expected = 1 / (1 + np.exp(-logit))
        error = expected - row[_LABEL] / _WON
        loss += error * error
        slope = np.float32(error * expected * (1 - expected))
        for unit in range(_ALL_UNITS):
            pull = slope * units[unit]
            by_output[0, unit] += pull * units[unit] * early
            by_output[1, unit] += pull * units[unit] * late
            pull *= early * output[0, unit] + late * output[1, unit]
            units[unit] = pull + pull if units[unit] < one else zero
        for unit in range(TRAIT_UNITS):
            trait_sums[index, unit] = units[UNITS + unit]
        for side in range(2):
            for unit in range(HIDDEN):
                by_biases[unit] += units[side * HIDDEN + unit]
            for man in range(row[_MEN]):
                sums = by_hidden[row[man] ^ row[_OUR_VIEW + side]]
                for unit in range(HIDDEN):
                    sums[unit] += units[side * HIDDEN + unit]
    return loss / len(rows)


def error_and_gradients(rows: Any, traits: Any, layers: tuple[Any, ...]) -> tuple[float, tuple[Any, ...]]:
    """The mean squared error, and the gradient of each layer, in the order of `SCALES`."""
    trait_sums = traits @ layers[3] + layers[4]
    gradients = tuple(np.zeros_like(layer) for layer in layers[:3])
    error = _backpropagate(rows, trait_sums, layers[:3], gradients)
    return error, (*gradients, traits.T @ trait_sums, trait_sums.sum(axis=0))


def fit(
    training: Samples, held_out: Samples, epochs: int, step: float = 0.004, memory: float = 0.7
) -> tuple[dict[str, Any], float]:
    """The layers by name, in the units of the weights file, and their mean squared error on `held_out`.

    At first, weights decay so as to forget in `memory` epochs: else they would learn single games by heart.
    """
    rng, limit, size = np.random.default_rng(0), network.LARGEST_HIDDEN_WEIGHT, len(training.rows)
    factors = [Adam(rng.normal(0, 0.02, shape).astype(np.float32)) for shape in _FACTORS]
    biases, trait_biases = (Adam(np.full(units, 0.3, np.float32)) for units in (HIDDEN, TRAIT_UNITS))
    output = Adam(rng.normal(0, 0.03, (2, _ALL_UNITS)).astype(np.float32))
    trait_layer = Adam(rng.normal(0, 0.06, (TRAITS, TRAIT_UNITS)).astype(np.float32))
    # Traits are fitted as standard scores, so that one step suits them all.
    some = training.traits[:: size // 100_000 + 1].astype(np.float32)
    means, gains = some.mean(axis=0), 0.5 / (some.std(axis=0)[:, None] + 0.3)

    def layers() -> tuple[Any, ...]:
        hidden = (factors[0].values + factors[1].values + factors[2].values).reshape(INPUTS, HIDDEN)
        by_men = hidden.clip(-limit, limit), biases.values.clip(-limit, limit)
        return *by_men, output.values, trait_layer.values * gains, trait_biases.values

    count = size // _BATCH + 1
    batches = (part for _ in range(epochs) for part in np.array_split(rng.permutation(size), count))
    for done, batch in enumerate(batches):
        rate = step * (1 - done / (epochs * count))
        rows, traits = (part.take(batch, axis=0) for part in training)
        _, (by_hidden, *others) = error_and_gradients(rows, traits - means, layers())
        by_square = by_hidden.reshape(_FACTORS[0])
        by_factor = by_square, by_square.sum(axis=2, keepdims=True), by_square.sum(axis=1, keepdims=True)
        for layer in (*factors, biases, output):
            layer.values *= 1 - rate / (step * max(memory * count, 100))
        fitted = *factors, biases, output, trait_layer, trait_biases
        for layer, gradient in zip(fitted, (*by_factor, *others), strict=True):
            layer.descend(gradient, rate)
        output.values.clip(-_LARGEST_OUTPUT, _LARGEST_OUTPUT, out=output.values)
    error, _ = error_and_gradients(held_out.rows, held_out.traits - means, layers())
    scaled = {name: layer * scale for layer, (name, scale) in zip(layers(), SCALES.items(), strict=True)}
    scaled["trait_biases"] -= means @ np.rint(scaled["traits"])
    return scaled, error
