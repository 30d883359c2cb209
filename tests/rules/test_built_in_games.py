"""The built-in games against independent rules."""

import random

import numpy as np
import pytest
from scipy import ndimage
from toys import unfinished_states

from games import ConnectFour, Hex, PGame, Pig, TicTacToe
from mcts import game
from mcts.check import check_game


@pytest.mark.parametrize(
    "state", [TicTacToe(), ConnectFour(), PGame(3, 8, 2**63 + 5), Hex(), Hex(4), Pig(30)]
)
def test_check_passes(state):
    assert check_game(state, games=30, seconds=1).compiled


def test_tictactoe_has_the_known_number_of_games():
    games_from = {}
    for state in sorted(unfinished_states(TicTacToe()), key=lambda state: state.empty().bit_count()):
        games_from[state] = sum(games_from.get(state.play(action), 1) for action in state.legal_actions())
    assert games_from[TicTacToe()] == 255_168


def four_in_a_row(discs):
    shapes = (np.ones((1, 4)), np.ones((4, 1)), np.eye(4), np.eye(4)[::-1])
    return any(ndimage.binary_erosion(discs, shape).any() for shape in shapes)


def test_connect_four_against_an_array_board():
    rng = random.Random(1)
    for _ in range(60):
        state, board = ConnectFour(), np.zeros((7, 6), int)
        while state.rewards() is None:
            assert list(state.legal_actions()) == list(np.flatnonzero(board[:, -1] == 0))
            wins = [a for a in state.legal_actions() if (state.play(a).rewards() or (0, 0))[state.turn] == 1]
            assert state.winning_action() in (wins or [None])
            column, mover = state.random_action(rng.getrandbits(62)), state.turn
            board[column, np.count_nonzero(board[column])] = mover + 1
            state = state.play(column)
            assert four_in_a_row(board == mover + 1) == ((state.rewards() or (0, 0))[mover] == 1)


@pytest.mark.parametrize("size", [2, 5, 8, 9, 11])
def test_hex_against_connected_components(size):
    rng, touching = random.Random(size), [[0, 1, 1], [1, 1, 1], [1, 1, 0]]
    for _ in range(15):
        state, board = Hex(size), np.zeros((size, size), int)
        while state.rewards() is None:
            assert list(state.legal_actions()) == list(np.flatnonzero(board == 0))
            cell, mover = state.random_action(rng.getrandbits(62)), state.turn
            board.flat[cell], state = mover + 1, state.play(cell)
            groups = ndimage.label((board.T if mover else board) == mover + 1, touching)[0]
            joined = bool(set(groups[0]) & set(groups[-1]) - {0})
            assert state.rewards() == ((1 - mover, mover) if joined else None)


@pytest.mark.parametrize(
    "state", [TicTacToe(17, 2), ConnectFour.from_text("444444"), Hex(9).play(70), PGame(7)]
)
def test_random_actions_are_uniform(state):
    legal, steps = list(state.legal_actions()), 5040 * 16
    counts = np.bincount([state.random_action((2**62 * step + 2**61) // steps) for step in range(steps)])
    assert list(np.flatnonzero(counts)) == legal
    assert set(counts[legal]) == {steps // len(legal)}


@pytest.mark.parametrize("state", [TicTacToe(), ConnectFour(), Hex(), Pig(points=3), PGame(3)])
def test_moves_read_back_as_people_type_them(state):
    for action in state.legal_actions():
        assert game.parse_action(state, f"  {game.format_action(state, action).upper()} ") == action


@pytest.mark.parametrize(
    ("cls", "text"),
    [
        (TicTacToe, "XX"),
        (TicTacToe, "XXX/.../..."),
        (TicTacToe, "XXX/OOO/..."),
        (ConnectFour, "4444444"),
        (ConnectFour, "48"),
    ],
)
def test_impossible_positions_are_refused(cls, text):
    with pytest.raises(ValueError, match=r"position|cannot occur|full|not a column"):
        cls.from_text(text)
