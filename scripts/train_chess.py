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

GENERATIONS = ((3_000, 4), (3_000, 3), (20_000, 3), (50_000, 3))  # games, depth


def make(path: Path, weights_so_far: Path, step: Callable[..., Any], *arguments: Any) -> None:
    """Run `step(*arguments, path)` unless it has been run. Weights are read at import, so it gets a process."""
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
    for number, (count, depth) in enumerate(GENERATIONS, 1):
        games.append(folder / f"games-{number}.npz")
        make(games[-1], current, play_games, range(played, played + count), depth)
        played += count
        is_last = number == len(GENERATIONS)
        fitted = folder / ("weights.npz" if is_last else f"weights-{number}.npz")
        make(fitted, current, fit_weights, games, is_last)
        current = fitted


if __name__ == "__main__":
    main()
