"""How long after its deadline a search returns.

python benchmarks/deadline.py
"""

import time
from functools import partial

import numpy as np
from plain_games import PlainTicTacToe

import games
import mcts

SECONDS = 0.01


def lateness(search, state, seconds):
    start = time.perf_counter()
    search(state, seconds=seconds)
    return 1e3 * (time.perf_counter() - start - seconds)


def show(name, late):
    within = np.mean(np.array(late) <= 2)
    spread = f"median {np.median(late):.2f} ms, worst {max(late):.2f} ms"
    print(f"{name}: {within:.1%} of {len(late)} within 2 ms; {spread}")


def main():
    once = partial(mcts.search, early_stop=False)
    for name, state, search in (
        ("Connect Four", games.ConnectFour(), once),
        ("Connect Four, two threads", games.ConnectFour(), partial(once, threads=2)),
        ("Hex", games.Hex(), once),
        ("chess", games.Chess(), once),
        ("plain tic-tac-toe", PlainTicTacToe(), once),
    ):
        search(state, simulations=10)
        show(name, [lateness(search, state, SECONDS) for _ in range(300)])
    for name, search in (("a new agent each time", once), ("one agent", mcts.Agent(early_stop=False).search)):
        late = []
        for _ in range(12):
            late.append(lateness(search, games.ConnectFour(), 1))
            late += [lateness(search, games.ConnectFour.from_text("44"), SECONDS) for _ in range(24)]
        show(f"Searches of 1 s and those after them, {name}", late)


if __name__ == "__main__":
    main()
