import random

import chess
import numpy as np
import pytest

import mcts
from games.chess import Chess, evaluation, memo, network
from games.chess.board import after
from games.chess.engine import centipawns, expected_reward
from games.chess.exchange import exchange
from games.chess.leaf_search import MATE, look_ahead
from games.chess.mates import mate_in_one, mate_within


def best(fen, simulations, **settings):
    state = Chess.from_text(fen)
    result = mcts.search(state, simulations=simulations, seed=0, **settings)
    return state.format_action(result.action), result


def random_boards(games, seed):
    rng = random.Random(seed)
    for _ in range(games):
        board = chess.Board()
        while not board.is_game_over() and board.ply() < 160:
            yield board.copy(stack=False)
            board.push(rng.choice(list(board.legal_moves)))


def sums_of(board, change=network.UNKNOWN, before=None):
    sums = np.zeros(network.UNITS, np.int16)
    network.sum_inputs(board, change, before, sums)
    return sums


def evaluate(board):
    return evaluation.evaluate(board, sums_of(board))


def test_the_networks_sums_follow_every_kind_of_move():
    state = Chess.from_text("r3k2r/1P4p1/8/3pP3/8/2n5/1P6/R3K2R w KQkq d6 0 1")
    before, followed = sums_of(state.board), 0
    for move in state.legal_actions():
        child, change = after(state.board, move), network.change_by(state.board, move)
        assert (sums_of(child, change, before) == sums_of(child)).all(), state.format_action(move)
        followed += change != network.UNKNOWN
    assert followed > 25


def _packed_look_ahead(state, table, nodes):
    score, move = look_ahead(state, table, nodes)
    return score * 65536 + move


def test_the_leaf_search_is_the_same_compiled_and_in_python():
    compiled = mcts.compile_function(_packed_look_ahead)
    for board in list(random_boards(1, seed=2))[10::40]:
        state, tables = Chess.from_board(board), np.zeros((2, memo.SIZE), np.int16)
        assert compiled(state, tables[0], 150) == _packed_look_ahead(state, tables[1], 150), board.fen()
        assert (tables[0] == tables[1]).all()
        assert tables[0].any()


@pytest.mark.parametrize(
    ("fen", "score"),
    [
        ("r6k/6pp/1p6/q5N1/8/1Q6/6PP/7K w - - 0 1", MATE - 7),
        ("6k1/6p1/8/7Q/8/7K/rr6/q7 w - - 0 1", 0),  # by perpetual check
        ("8/8/8/4k3/8/8/8/R6K w - - 98 1", 0),  # by the fifty-move rule
    ],
)
def test_the_leaf_search_finds_exact_scores(fen, score):
    compiled = mcts.compile_function(_packed_look_ahead)
    assert compiled(Chess.from_text(fen), np.zeros(memo.SIZE, np.int16), 200_000) >> 16 == score


def test_short_mates_that_start_with_a_quiet_move_are_found():
    morphy = Chess.from_text("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1")
    assert morphy.format_action(mate_within(morphy.board, 2)) == "Ra6"
    assert not mate_within(morphy.board, 1)
    stalemating = Chess.from_text("k7/2K5/8/1P6/8/8/8/8 w - - 0 1")
    assert not mate_within(stalemating.board, 2)


def test_the_evaluation_is_the_same_for_either_colour_and_either_wing():
    for board in list(random_boards(3, seed=0))[::6]:
        board.castling_rights, board.ep_square = 0, None
        twins = (board, board.mirror(), board.transform(chess.flip_horizontal))
        assert len({evaluate(Chess.from_board(twin).board) for twin in twins}) == 1, board.fen()


@pytest.mark.parametrize(
    ("square", "least", "most"),
    [(chess.B7, 30, 250), (chess.B8, 250, 600), (chess.A8, 330, 900), (chess.D8, 800, 1600)],
)
def test_odds_are_worth_about_what_the_books_say(square, least, most):
    board = chess.Board()
    board.remove_piece_at(square)
    assert least < evaluate(Chess.from_board(board).board) < most


@pytest.mark.parametrize(
    ("fen", "move", "gain"),
    [
        ("4k3/8/8/4p3/8/8/8/4RK2 w - - 0 1", "Rxe5+", 100),
        ("4k3/8/3p4/4p3/8/8/8/4RK2 w - - 0 1", "Rxe5+", -400),
        ("4r1k1/8/8/4p3/8/8/4R3/4RK2 w - - 0 1", "Rxe5", 100),  # the rook behind counts
        ("4q1k1/8/8/4p3/8/5N2/8/4RK2 w - - 0 1", "Nxe5", 100),  # the queen does not take back
        ("6k1/5p2/8/8/2B5/8/8/5RK1 w - - 0 1", "Bxf7+", 100),  # nor may the king
        ("6k1/8/8/3pP3/8/8/8/6K1 w - d6 0 1", "exd6", 100),
        ("r5k1/4P3/8/8/8/8/8/6K1 w - - 0 1", "e8=Q+", -100),
    ],
)
def test_exchanges(fen, move, gain):
    state = Chess.from_text(fen)
    assert exchange(state.board, state.parse_action(move)) == gain


def test_mate_in_one_is_found_exactly_where_python_chess_has_one():
    found = 0
    for board in random_boards(8, seed=1):
        state, mates = Chess.from_board(board), set()
        for move in filter(board.gives_check, list(board.legal_moves)):
            board.push(move)
            mates |= {move} if board.is_checkmate() else set()
            board.pop()
        action = mate_in_one(state.board)
        assert state.to_move(action) in mates if mates else action == 0
        found += bool(mates)
    assert found >= 5


@pytest.mark.parametrize("score", [-2000, -120, 0, 35, 900])
def test_reported_centipawns_invert_the_reward(score):
    assert centipawns(expected_reward(score)) == score


@pytest.mark.parametrize("policy", [None, mcts.UCT(), mcts.UCTLaplace(), mcts.EXP3()])
def test_every_policy_uses_the_evaluation_to_take_a_loose_rook(policy):
    assert best("6k1/ppr2ppp/8/3N4/8/8/PP3PPP/6K1 w - - 0 1", 1000, policy=policy)[0] == "Nxc7"


def test_a_defended_pawn_is_left_alone():
    assert best("r1bqkbnr/pppp1ppp/2n5/4p2Q/4P3/8/PPPP1PPP/RNB1KBNR w KQkq - 2 3", 200)[0] != "Qxe5+"


def test_a_smothered_mate_is_proved_with_its_length():
    move, result = best("r6k/6pp/1p6/q5N1/8/1Q6/6PP/7K w - - 0 1", 20_000)
    assert (move, result.proven, result.plies) == ("Nf7+", 1, 7)


def test_mate_is_played_on_the_last_ply_before_the_fifty_move_rule():
    assert best("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80", 200)[0] == "Ra8#"


def test_the_losing_side_takes_a_perpetual_check():
    move, result = best("6k1/6p1/8/7Q/8/7K/rr6/q7 w - - 0 1", 3000)
    assert move in ("Qe8+", "Qd5+")
    assert result.value > 0.4


def test_a_forced_move_does_not_use_the_budget():
    move, result = best("7k/8/8/8/8/8/6q1/7K w - - 0 1", 1_000_000)
    assert move == "Kxg2"
    assert result.simulations < 1000


@pytest.mark.parametrize(
    "fen",
    [
        "8/8/8/4k3/8/8/8/R6K w - - 0 1",
        "7r/8/8/8/3K4/8/8/k7 b - - 0 1",
        "8/8/8/3k4/8/8/8/Q6K w - - 0 1",
        "k6q/8/8/8/8/5K2/8/8 b - - 0 1",
    ],
)
def test_a_bare_king_is_mated(fen):
    state, agent = Chess.from_text(fen), mcts.Agent(seed=0)
    winner = state.player()
    while state.rewards() is None:
        state = state.play(agent.search(state, simulations=500).action)
    assert state.rewards()[winner] == 1


def test_the_memo_keeps_a_deep_result_among_shallow_ones():
    table, deep = np.zeros(memo.SIZE, np.int16), 5 << 47
    memo.store(table, deep, 77, -30, 9, memo.EXACTLY, 12)
    rivals = [check << 47 for check in range(6, 65_536, 1000)]
    for key in rivals[:20]:
        memo.store(table, key, 0, 0, 0, memo.AT_MOST, 1)
    assert memo.look_up(table, deep) == (77, -30, 9, memo.EXACTLY, 12)
    assert memo.look_up(table, rivals[19]) == (0, 0, 0, memo.AT_MOST, 1)
    for key in rivals[20:]:
        memo.store(table, key, 0, 0, 0, memo.AT_MOST, 1)
    assert memo.look_up(table, deep)[4] == memo.UNSEEN
