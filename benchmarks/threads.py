"""Simulations a second on two threads against one.

python benchmarks/threads.py
"""

import statistics

import games
import mcts


def rate(state, threads):
    result = mcts.search(state, seconds=0.5, threads=threads, early_stop=False)
    return result.simulations / result.seconds


def main():
    for state in (games.ConnectFour(), games.Hex(), games.Chess()):
        pairs = [(rate(state, 1), rate(state, 2)) for _ in range(5)]
        one, two = (statistics.median(rates) for rates in zip(*pairs, strict=True))
        print(
            f"{type(state).__name__}: {one:,.0f} a second on one thread, {two:,.0f} on two: {two / one:.2f}x"
        )


if __name__ == "__main__":
    main()
