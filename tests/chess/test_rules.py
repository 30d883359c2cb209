import random
from collections import Counter

import chess
import pytest

from games.chess import Chess

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
PROMOTIONS = "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1"
PINNED_EN_PASSANT = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"


def played(moves, fen=chess.STARTING_FEN):
    state = Chess.from_text(fen)
    for move in moves.split():
        state = state.play(state.parse_action(move))
    return state


def true_rewards(board):
    if board.is_checkmate():
        return (0.0, 1.0) if board.turn else (1.0, 0.0)
    drawn = board.is_stalemate() or board.is_insufficient_material()
    return (0.5, 0.5) if drawn or board.is_repetition(3) or board.halfmove_clock >= 100 else None


@pytest.mark.parametrize("fen", [chess.STARTING_FEN, KIWIPETE, PROMOTIONS, PINNED_EN_PASSANT])
def test_random_games_agree_with_python_chess(fen):
    rng = random.Random(fen)
    for _ in range(6):
        board, state = chess.Board(fen), Chess.from_text(fen)
        while state.rewards() is None:
            moves = [state.to_move(action).uci() for action in state.legal_actions()]
            assert sorted(moves) == sorted(move.uci() for move in board.legal_moves)
            action = state.random_action(rng.getrandbits(62))
            assert state.to_move(action).uci() in moves
            board.push(state.to_move(action))
            state = state.play(action)
            assert state.to_board().fen() == board.fen()
            assert state.rewards() == true_rewards(board)
        assert Chess.from_board(board) == state


@pytest.mark.parametrize(
    "fen",
    [
        "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1",
        "4k3/8/8/8/3pP3/8/8/1N2K1N1 b - e3 0 1",
        "k7/8/8/p1p1p1p1/P1P1P1P1/8/8/KRN5 w - - 0 1",
    ],
)
def test_games_that_often_take_moves_back_end_when_python_chess_says(fen):
    rng = random.Random(fen)
    repetitions = 0
    for _ in range(25):
        board, state = chess.Board(fen), Chess.from_text(fen)
        while state.rewards() is None:
            moves = list(board.legal_moves)
            undoing = [chess.Move(old.to_square, old.from_square) for old in board.move_stack[-6:]]
            back = [move for move in moves if move in undoing]
            move = rng.choice(back if back and rng.random() < 0.7 else moves)
            board.push(move)
            state = state.play(state.parse_action(move.uci()))
            assert state.rewards() == true_rewards(board)
            assert state.has_occurred(1) == board.is_repetition(2)
        repetitions += board.is_repetition(3)
    assert repetitions >= 10


def test_a_repetition_is_seen_across_the_whole_fifty_moves():
    board = chess.Board("r6k/8/8/8/8/8/8/1R5K w - - 0 1")
    start, rng = board.epd(), random.Random(1)
    for move in ["Kg1", "Kg8", "Kh1", "Kh8"]:
        board.push_san(move)
    while board.halfmove_clock < 92:  # the kings wander, never to a position seen before
        king = board.king(board.turn)
        home = chess.H1 if board.turn else chess.H8
        moves_left = (95 - board.halfmove_clock) // 2
        steps = [m for m in board.legal_moves if m.from_square == king and chess.square_file(m.to_square) > 1]
        board.push(rng.choice([m for m in steps if chess.square_distance(m.to_square, home) <= moves_left]))
        if board.is_repetition(2):
            board.pop()
            board.pop()
    for _ in range(4):
        home = chess.H1 if board.turn else chess.H8
        steps = [m for m in board.legal_moves if m.from_square == board.king(board.turn)]
        goal = 1 if board.halfmove_clock < 94 else 0
        board.push(next(m for m in steps if chess.square_distance(m.to_square, home) == goal))
    assert (board.epd(), board.halfmove_clock) == (start, 96)
    assert Chess.from_board(board).rewards() == (0.5, 0.5)


def test_pieces_that_change_places_are_no_repetition():
    swap = "Ra2 Kg8 Qa1 Kh7 Rb2 Kg8 Rb1 Kh7"
    state = played(f"Kf2 Kh7 {swap}", "6k1/6p1/6p1/8/8/8/8/RQ2K3 w - - 0 1")
    assert not state.has_occurred(1)


@pytest.mark.parametrize(
    "fen",
    [KIWIPETE, PROMOTIONS, "8/8/8/2k5/3Pp3/8/8/4K3 b - d3 0 1", "3rk2r/1P6/8/8/8/8/8/R3K2R w KQk - 0 1"],
)
def test_random_actions_are_uniform(fen):
    from scipy.stats import chisquare

    state, rng = Chess.from_text(fen), random.Random(0)
    legal = set(state.legal_actions())
    counts = Counter(state.random_action(rng.getrandbits(62)) for _ in range(150 * len(legal)))
    assert set(counts) == legal
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_mate_outranks_the_fifty_move_rule():
    fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80"
    assert played("", fen).rewards() is None
    assert played("a1a8", fen).rewards() == (1.0, 0.0)
    assert played("a1a2", fen).rewards() == (0.5, 0.5)


def test_the_third_occurrence_ends_the_game_and_not_the_ply_before():
    assert played("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1").rewards() is None
    assert played("Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8").rewards() == (0.5, 0.5)


@pytest.mark.parametrize(
    "men", ["8/8", "N7/8", "B7/8", "B7/1b6", "B7/b7", "N7/n7", "N7/b7", "NN6/8", "B1B5/8", "BB6/8", "P7/8"]
)
def test_insufficient_material_is_what_python_chess_says(men):
    board = chess.Board(f"7k/8/8/{men}/8/8/5K2 w - - 0 1")
    assert Chess.from_board(board).rewards() == true_rewards(board)
