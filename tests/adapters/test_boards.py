"""A python-chess board in, a move out."""

import chess
import chess.variant
import pytest

import games
import mcts
from mcts.check import check_game


@pytest.mark.parametrize(
    ("board", "move"),
    [
        (chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 99 80"), "a1a8"),
        (chess.Board("r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1"), "a8a1"),
        (chess.Board("4rkr1/4p1p1/8/8/8/8/8/5KR1 w G - 0 1", chess960=True), "f1g1"),
        (chess.variant.CrazyhouseBoard("6rk/6pp/8/8/8/8/8/K7[N] w - - 0 1"), "N@f7"),
        (chess.variant.KingOfTheHillBoard("7k/8/8/8/8/2K5/8/8 w - - 0 1"), "c3d4"),
        (chess.variant.AtomicBoard("6nk/8/8/8/8/8/8/K5R1 w - - 0 1"), "g1g8"),
        (chess.variant.ThreeCheckBoard("7k/6pp/8/8/4N3/8/8/K2R4 w - - 1+3 0 1"), "d1d8"),
    ],
    ids=lambda value: getattr(value, "uci_variant", value),
)
def test_it_finds_the_win(board, move):
    fen = board.fen()
    assert games.best_move(board, simulations=200, seed=1, playout_limit=4) == chess.Move.from_uci(move)
    assert board.fen() == fen and not board.move_stack


@pytest.mark.parametrize("kind", chess.variant.VARIANTS, ids=lambda kind: kind.uci_variant)
def test_every_variant_is_a_game(kind):
    board, agent = kind(), mcts.Agent(seed=1, playout_limit=4)
    for _ in range(2):
        move = games.best_move(board, 10, agent=agent)
        assert move in board.legal_moves
        board.push(move)


def test_a_variant_passes_the_check():
    assert check_game(games.BoardGame(chess.variant.AtomicBoard()), games=1, seconds=0.1).states


@pytest.mark.parametrize("chess960", [False, True])
def test_a_draw_that_nobody_claimed_still_gets_a_move(chess960):
    repeated = chess.Board(chess960=chess960)
    for move in ["Nf3", "Nf6", "Ng1", "Ng8"] * 2:
        repeated.push_san(move)
    assert games.BoardGame(repeated).rewards() == (0.5, 0.5)
    stale = chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 120 80", chess960=chess960)
    for board in (repeated, stale, chess.Board("k7/8/8/8/8/8/8/K7 w - - 0 1", chess960=chess960)):
        assert games.best_move(board, 20, playout_limit=4) in board.legal_moves
    assert len(repeated.move_stack) == 8 and stale.halfmove_clock == 120


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="game is over"):
        games.best_move(chess.Board("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1"))
    with pytest.raises(ValueError, match="give seed to the Agent"):
        games.best_move(chess.Board(), agent=mcts.Agent(), seed=1)
    with pytest.raises(ValueError, match="not legal"):
        mcts.game.parse_action(games.BoardGame(chess.Board()), "--")
