"""The runner's own cost: random players at tic-tac-toe, in one process, with every game stored.

python benchmarks/tournament_overhead.py [GAMES]
"""

import sys
import tempfile
import time

import psutil

from mcts.tournament import load, run


def main(games: int) -> None:
    peak = 0

    def watch(_: object) -> None:
        nonlocal peak
        peak = max(peak, psutil.Process().memory_info().rss)

    with tempfile.TemporaryDirectory() as folder:
        began, cpu = time.perf_counter(), time.process_time()
        report = run("tictactoe", ["random", "random"], games=games, jobs=1, out=folder, progress=watch)
        played, cpu = time.perf_counter() - began, time.process_time() - cpu
        watch(report)
        began = time.perf_counter()
        load(folder)
        read = time.perf_counter() - began
    print(f"{report.games:,} games in {played:.1f} s, with the rules, the players and the report")
    print(f"a game: {1000 * played / games:.3f} ms ({1000 * cpu / games:.3f} ms of CPU); the goal is 0.3")
    print(f"peak memory: {peak / 1e6:.0f} MB; the goal is at most 300 for a million games")
    print(f"reading them back: {read:.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
