"""Mate a bare king that a UCI engine defends: python benchmarks/chess_endings.py ENGINE"""

import argparse
import random

import chess
import chess.engine

import mcts
from games import Chess


def random_ending(piece, rng):
    """White is to move, and so can always keep the piece."""
    while True:
        board = chess.Board(None)
        men = map(chess.Piece.from_symbol, f"K{piece}k")
        board.set_piece_map(dict(zip(rng.sample(chess.SQUARES, 3), men, strict=True)))
        if board.is_valid():
            return board


def play_out(board, agent, simulations, defender):
    while not board.is_game_over(claim_draw=True):
        if board.turn == chess.WHITE:
            state = Chess.from_board(board)
            board.push(state.to_move(agent.search(state, simulations).action))
        else:
            board.push(defender.play(board, chess.engine.Limit(nodes=5000)).move)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--simulations", type=int, default=1000)
    arguments = parser.parse_args()
    rng, agent = random.Random(0), mcts.Agent(seed=0)
    with chess.engine.SimpleEngine.popen_uci(arguments.engine) as defender:
        for piece in "QR":
            boards = [random_ending(piece, rng) for _ in range(arguments.games)]
            for board in boards:
                play_out(board, agent, arguments.simulations, defender)
            wins = sum(board.is_checkmate() for board in boards)
            longest = max(board.fullmove_number for board in boards)
            print(f"K+{piece}: {wins} mates in {len(boards)} games; the longest game took {longest} moves")


if __name__ == "__main__":
    main()
