"""Solve a file of chess problems: python benchmarks/chess_tactics.py FILE.epd [--seconds 1]

A problem is solved if the move is one of its `bm` moves. One with `dm` is solved if the mate is proved.
"""

import argparse
from pathlib import Path

import chess

import mcts
from games import Chess


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path)
    parser.add_argument("--seconds", type=float, default=1.0)
    arguments = parser.parse_args()
    agent = mcts.Agent()
    agent.prepare(Chess())
    lines = arguments.problems.read_text(encoding="utf-8-sig").splitlines()
    problems = [chess.Board.from_epd(line) for line in lines if line.strip()]
    missed, shortest, slowest = [], 0, 0.0
    for board, answer in problems:
        state = Chess.from_board(board)
        agent.reset(seed=0)
        result = agent.search(state, seconds=arguments.seconds)
        is_best = state.to_move(result.action) in answer["bm"]
        if not (result.proven == 1 if "dm" in answer else is_best):
            missed.append(answer.get("id", board.fen()))
        elif "dm" in answer:
            shortest += is_best and result.plies == 2 * answer["dm"] - 1
            slowest = max(slowest, result.seconds)
    print(f"Solved {len(problems) - len(missed)} of {len(problems)} at {arguments.seconds} s each.")
    if slowest:
        print(f"The slowest proof took {slowest:.3f} s, and {shortest} proofs were of the shortest mate.")
    if missed:
        print("Missed:", ", ".join(missed))


if __name__ == "__main__":
    main()
