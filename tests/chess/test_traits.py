"""What the network is told of a board, against python-chess."""

import random

import chess
import numpy as np
import pytest

import mcts
from games.chess import Chess, evaluation, network, traits
from games.chess.coverage import our_coverage

PAWNS, DOUBLED, ISOLATED, OPEN_ROOKS, PASSED, UNSTOPPABLE = 22, 23, 24, 39, 40, 47


def boards_with_white_to_move():
    rng = random.Random(0)
    for _ in range(4):
        board = chess.Board()
        while not board.is_game_over() and board.ply() < 200:
            if board.ply() % 6 == 0:
                yield board
            board.push(rng.choice(list(board.legal_moves)))


def described(board):
    found = np.full(traits.TRAITS, 999)
    traits.describe(Chess.from_board(board).board, found)
    return found.reshape(2, -1)


def test_coverage_is_what_each_kind_attacks():
    for board in boards_with_white_to_move():
        coverage = our_coverage(Chess.from_board(board).board)
        for kind, covered in zip(chess.PIECE_TYPES[:5], coverage, strict=False):
            attacked = {
                target for square in board.pieces(kind, chess.WHITE) for target in board.attacks(square)
            }
            assert set(chess.SquareSet(covered)) == attacked, board.fen()
        assert list(chess.SquareSet(coverage.once)) == [s for s in chess.SQUARES if board.attackers(True, s)]


def test_pawns_are_counted_as_the_books_define_them():
    for board in boards_with_white_to_move():
        for counts, seen in zip(described(board), (board, board.mirror()), strict=True):
            ours, theirs = ([divmod(s, 8) for s in seen.pieces(chess.PAWN, side)] for side in (True, False))
            files = {file for _, file in ours}
            leaders = [max(pawn for pawn in ours if pawn[1] == file) for file in files]
            expected = {
                PAWNS: len(ours),
                DOUBLED: len(ours) - len(files),
                ISOLATED: sum(not {file - 1, file + 1} & files for _, file in ours),
                PASSED: sum(all(r <= rank or abs(f - file) > 1 for r, f in theirs) for rank, file in leaders),
                OPEN_ROOKS: sum(
                    not chess.BB_FILES[s % 8] & seen.pawns for s in seen.pieces(chess.ROOK, chess.WHITE)
                ),
            }
            assert {trait: counts[trait] for trait in expected} == expected, board.fen()
            assert 999 not in counts


@pytest.mark.parametrize(("mover", "outruns"), [("w", 1), ("b", 0)])
def test_the_square_of_a_pawn_depends_on_who_moves(mover, outruns):
    board = chess.Board(f"8/8/8/P3k3/8/8/8/7K {mover} - - 0 1")
    assert described(board)[int(mover == "b"), UNSTOPPABLE] == outruns


def _evaluate(state):
    sums = mcts.scratch(network.UNITS, np.int16)
    network.sum_inputs(state.board, network.UNKNOWN, sums, sums)
    return evaluation.evaluate(state.board, sums)


@pytest.mark.filterwarnings("error")  # NumPy warns of an overflow
@pytest.mark.parametrize(
    "fen",
    [
        "8/PPPPPPPP/8/4K3/8/8/p7/k7 w - - 0 1",
        "6nk/1Q4pp/3Q4/Q4Q2/2Q5/4Q3/1Q4Q1/3Q3K w - - 0 1",
        "7k/6pp/2N1N3/3N1N1N/2N1N1N1/3N1N2/8/K7 w - - 0 1",
    ],
)
def test_the_networks_sums_hold_outlandish_boards(fen):
    state = Chess.from_text(fen)
    assert mcts.compile_function(_evaluate)(state) == _evaluate(state) > 500
