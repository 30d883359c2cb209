"""Bytes an edge of the tree, memory outside the tree, and the cap. Each is measured as resident memory.

python benchmarks/memory.py
"""

import sys
from pathlib import Path

import psutil

import games
import mcts
from mcts.core.engine import Engine

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from ultimate_tictactoe import UltimateTicTacToe


def growth(agent, state, simulations, warm_up=1):
    """How many bytes the process grows by in one search."""
    agent.search(state, warm_up)
    before = psutil.Process().memory_info().rss
    agent.search(state, simulations)
    return psutil.Process().memory_info().rss - before


def edges_of(engine: Engine):
    tree = engine.trees[0]
    node, edges = tree.start, 0
    while node < tree.head:
        edges += tree.nodes[node].count
        node += 1 + tree.nodes[node].count
    return edges


def main():
    kept = []  # so that no search gets the pages of another
    for state, simulations in (
        (games.ConnectFour(), 2_000_000),
        (games.PGame(2, 40), 2_000_000),
        (games.Chess(), 50_000),
    ):
        for name, make in (("textbook", mcts.Agent.textbook), ("default", mcts.Agent)):
            kept.append(make(seed=1, early_stop=False))
            grown, edges = growth(kept[-1], state, simulations), edges_of(kept[-1]._engine)
            print(
                f"{type(state).__name__}, {name}: {grown / edges:.1f} bytes an edge, {edges:,} edges",
                flush=True,
            )
    for state in (games.ConnectFour(), UltimateTicTacToe()):
        grown = growth(mcts.Agent.textbook(memory_mb=1), state, 1_000_000, warm_up=50_000)
        print(
            f"{type(state).__name__}, a million playouts in a full tree of 1 MB: {grown / 1024:.0f} kB more"
        )
    grown = growth(mcts.Agent(memory_mb=64, early_stop=False), games.ConnectFour(), 5_000_000)
    print(f"ConnectFour, five million simulations under memory_mb=64: {grown / 2**20:.1f} MB more")


if __name__ == "__main__":
    main()
