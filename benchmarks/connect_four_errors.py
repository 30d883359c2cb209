"""Wrong moves on solved Connect Four positions, in the time that OpenSpiel's C++ MCTS takes.

python benchmarks/connect_four_errors.py FILE [--every N] [--simulations 2000 20000]

A line of FILE holds the columns played, then the mover's result for each column: W, D, L, or a dot.
"""

import argparse
import time
from pathlib import Path

import pyspiel
from peers import openspiel_bot

import mcts
from games import ConnectFour
from games.openspiel import to_openspiel

CONSTANTS = (0.7, 1.0, 1.414, 2.0, 2.828)


def read_positions(path):
    """Each state, with its best columns."""
    for line in path.read_text().splitlines():
        columns, results = line.split()
        best = max(results, key=".LDW".index)
        yield ConnectFour.from_text(columns), {at for at, result in enumerate(results) if result == best}


def run(positions, choose):
    """The share of wrong moves, and the mean seconds a move."""
    start = time.perf_counter()
    wrong = sum(choose(state) not in best for state, best in positions)
    return wrong / len(positions), (time.perf_counter() - start) / len(positions)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--every", type=int, default=1, help="use only every Nth position")
    parser.add_argument("--simulations", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--constants", type=float, nargs="+", default=CONSTANTS)
    arguments = parser.parse_args()
    positions, game = (
        list(read_positions(arguments.file))[:: arguments.every],
        pyspiel.load_game("connect_four"),
    )
    theirs = [(to_openspiel(state), best) for state, best in positions]
    mcts.Agent().prepare(ConnectFour())
    for simulations in arguments.simulations:
        runs = {
            c: run(theirs, openspiel_bot(game, simulations, c, solve=True).step) for c in arguments.constants
        }
        constant, (their_errors, seconds) = min(runs.items(), key=lambda item: item[1])
        errors, used = run(
            positions, lambda state, budget=seconds: mcts.search(state, seconds=budget, seed=1).action
        )
        print(
            f"{len(positions)} positions, {seconds * 1e3:.1f} ms each: "
            f"OpenSpiel at {simulations:,} simulations "
            f"(uct_c={constant}) {their_errors:.1%} wrong; ours {errors:.1%}, using {used * 1e3:.1f} ms"
        )


if __name__ == "__main__":
    main()
