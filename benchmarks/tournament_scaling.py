"""Two workers against one: the same command and the same games, start-up included. It needs two idle cores.

python benchmarks/tournament_scaling.py [GAMES]
"""

import json
import subprocess
import sys
import tempfile
import time

COMMAND = "tournament connect4 uct laplace --textbook --simulations 20000 --json"


def timed(games: int, jobs: int) -> tuple[float, object]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--games", str(games), "--jobs", str(jobs), "--out", folder]
        began = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-m", "mcts.cli", *COMMAND.split(), *options])
        return time.perf_counter() - began, json.loads(output)["matches"]


def main(games: int) -> None:
    timed(2, 1)  # fills the compile cache
    (one, results), (two, same) = timed(games, 1), timed(games, 2)
    print(f"mcts {COMMAND} --games {games}")
    print(f"one worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f}x; the goal is at least 1.8x")
    print(f"the results are {'equal' if results == same else 'NOT EQUAL'}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
