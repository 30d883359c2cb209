"""Everything else that a user waits for.

python benchmarks/waits.py
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from peers import median_seconds

import games
import mcts

MCTS = str(Path(sys.executable).with_name("mcts"))


def command(*words, **environment):
    subprocess.run([MCTS, *words], check=True, capture_output=True, env=os.environ | environment)


def once(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main():
    for state in (games.TicTacToe(), games.ConnectFour()):
        [seconds] = median_seconds(partial(mcts.search, state, simulations=10), seconds=0.5)
        print(f"mcts.search, 10 simulations of {type(state).__name__}: {seconds * 1e6:.0f} µs")
    for name, state, budgets in (
        ("400 moves a node", games.PGame(400, 10), (10_000, 100_000, 1_000_000)),
        ("Connect Four", games.ConnectFour(), (100_000, 1_000_000, 10_000_000)),
    ):
        for label, make in (("textbook", mcts.Agent.textbook), ("default", mcts.Agent)):
            make().prepare(state)
            times = [once(partial(make(early_stop=False, seed=1).search, state, n)) for n in budgets]
            print(
                f"{name}, {label}:",
                ", ".join(f"{n:,} in {t:.3f} s" for n, t in zip(budgets, times, strict=True)),
            )
    analyse = ("analyse", "chess", "--simulations", "1000")
    for words in (("--help",), analyse):
        print(f"mcts {' '.join(words)}: {median_seconds(partial(command, *words))[0]:.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        print(
            f"The same with nothing compiled: {once(partial(command, *analyse, MCTS_CACHE_DIR=folder)):.1f} s"
        )
        other = partial(command, "analyse", "connect4", "--simulations", "1000", MCTS_CACHE_DIR=folder)
        print(f"Then the first search of Connect Four: {once(other):.1f} s")


if __name__ == "__main__":
    main()
