"""Fit the chess engine's weights from scratch, on its own games: python scripts/train_chess.py FOLDER

Each generation plays games with the weights so far, and new weights are fitted to all the games until then.
Finished steps are kept in FOLDER, so the same command resumes. The last step writes FOLDER/weights.npz.
"""

import argparse
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from games.chess import weights
from games.chess.training.fitting import fit_weights
from games.chess.training.self_play import play_games

# For each generation, the depth of its games and how many go into each of its files.
GENERATIONS = ((4, [3_000]), (3, [3_000]), (3, [10_000, 10_000]), (3, [20_000, 15_000, 15_000]))


def make(path: Path, weights_so_far: Path, step: Callable[..., Any], *arguments: Any) -> None:
    """Run `step(*arguments, path)` if need be. Weights are read at import, so it gets a new process."""
    if path.exists():
        return
    os.environ[weights.PATH_VARIABLE] = str(weights_so_far)
    unfinished = path.with_stem(f"{path.stem}-unfinished")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        report = pool.submit(step, *arguments, unfinished).result()
    unfinished.replace(path)
    print(path, report or "", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    current, games, played = folder / "guesses.npz", [], 0
    weights.save(current)
    for number, (depth, counts) in enumerate(GENERATIONS, 1):
        for count in counts:
            games.append(folder / f"games-from-{played}.npz")
            make(games[-1], current, play_games, range(played, played + count), depth)
            played += count
        is_last = number == len(GENERATIONS)
        fitted = folder / ("weights.npz" if is_last else f"weights-{number}.npz")
        make(fitted, current, fit_weights, games, is_last)
        current = fitted


if __name__ == "__main__":
    main()
