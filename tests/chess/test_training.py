"""The trainer's arithmetic, on a few positions."""

import random

import numpy as np
import pytest
from scipy.special import expit

import mcts
from games.chess import Chess, evaluation, network, priors, weights
from games.chess.board import Board
from games.chess.training import policy, self_play, values
from games.chess.training.self_play import CENTIPAWNS_A_LOGIT


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setattr(mcts, "compile_function", lambda f: lambda boards, *rest: f(boards.tolist(), *rest))


@pytest.fixture(scope="module")
def games():
    """Boards, each with a quiet move."""
    rng, state, boards, moves = random.Random(0), Chess(), [], []
    for _ in range(60):
        position = state.to_board()
        quiet = [
            move for move in position.legal_moves if not position.is_capture(move) and not move.promotion
        ]
        if not position.is_check():
            boards.append(state.board)
            moves.append(state.parse_action(quiet[0].uci()))
        state = state.play(state.random_action(rng.getrandbits(62)))
    return np.array(boards, np.uint64), np.array(moves)


def shipped(name):
    return weights.stored(name, None)


def test_the_trainer_sees_the_network_that_the_engine_computes(games):
    expected = []
    for fields in games[0].tolist():
        board, sums = Board(*fields), np.zeros(network.UNITS, np.int16)
        network.sum_inputs(board, network.UNKNOWN, None, sums)
        score = evaluation.material_lead(board) + network.output(board, sums, evaluation.game_phase(board))
        expected.append(expit(score / CENTIPAWNS_A_LOGIT))
    rows, traits = values.samples(*games, np.array(expected))
    layers = tuple((shipped(name) / scale).astype(np.float32) for name, scale in values.SCALES.items())
    assert len(rows) > 40
    assert values.error_and_gradients(rows, traits.astype(np.float32), layers)[0] < 0.01**2


def test_the_trainer_sees_the_priors_that_the_engine_computes(games):
    (batch,) = policy.batches(*games)
    states = [Chess(Board(*fields)) for fields in games[0].tolist()]
    played = [
        priors.promise(state.board, priors.outlook(state.board), move, None)
        for state in states
        for move in state.legal_actions()
    ]
    assert policy.logits(batch, shipped("priors")) * priors.LOGIT == pytest.approx(played, abs=0.6)
    assert batch.was_played.sum() == len(states)


def test_fitting_lowers_each_loss(games):
    batches = policy.batches(*games)
    guessed = policy.loss(batches, np.array(priors.TERMS.guesses))
    assert policy.loss(batches, policy.fit(batches, steps=100)) < 0.8 * guessed
    rows = values.samples(*games, np.random.default_rng(0).uniform(size=len(games[0])))
    before, after = (values.fit(rows, rows, epochs)[1] for epochs in (1, 300))
    assert after < 0.5 * before


def test_labels_are_td_lambda_returns():
    scores, expected = np.array([30, -50, 400]), [0.0]  # whoever is to move at the end has lost
    for score in scores[::-1]:
        own, later = expit(score / CENTIPAWNS_A_LOGIT), 1 - expected[-1]
        expected.append((1 - self_play.FORESIGHT) * own + self_play.FORESIGHT * later)
    assert self_play._labels(scores, 0.0) == pytest.approx(expected[:0:-1])


def test_a_weights_file_of_another_format_is_refused(tmp_path, monkeypatch):
    np.savez(tmp_path / "other.npz", format=99)
    monkeypatch.setenv(weights.PATH_VARIABLE, str(tmp_path / "other.npz"))
    with pytest.raises(ValueError, match="format 1"):
        priors.TERMS.load()
