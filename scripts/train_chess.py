"""Fit the chess engine's weights from scratch, on its own games: python scripts/train_chess.py FOLDER

Each generation plays games with the weights so far, and new weights are fitted to the latest generations.
Finished steps are kept in FOLDER, so the same command resumes. The last step writes FOLDER/weights.npz.
"""

import argparse
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from games.chess import weights
from games.chess.training.fitting import fit_weights
from games.chess.training.self_play import play_games

GAMES_A_FILE = 1000
# For each generation: its files, the nodes of a move, and how many of the latest files are fitted.
GENERATIONS = (
    (2, 100, 2),
    (3, 100, 4),
    (5, 100, 8),
    (8, 150, 13),
    (12, 150, 24),
    (18, 200, 38),
    (28, 200, 58),
    (45, 250, 91),
    (33, 250, 124),
    (54, 500, 54),
    (22, 500, 99),
    (40, 500, 115),
    (52, 500, 200),
)
EPOCHS, LAST_EPOCHS = 5, 12


def make(weights_so_far: Path, step: Callable[..., Any], arguments: dict[Path, tuple[Any, ...]]) -> None:
    """Run `step(*arguments, path)` for each missing path. Weights are read at import, so in new processes."""
    os.environ[weights.PATH_VARIABLE] = str(weights_so_far)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        jobs = {
            pool.submit(step, *given, path.with_suffix(".unfinished.npz")): path
            for path, given in arguments.items()
            if not path.exists()
        }
        for job in as_completed(jobs):
            print(jobs[job], job.result() or "", flush=True)
            jobs[job].with_suffix(".unfinished.npz").replace(jobs[job])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    current = folder / "material.npz"
    weights.save(current)
    games: dict[Path, tuple[range, int]] = {}
    for generation, (files, nodes, latest) in enumerate(GENERATIONS, 1):
        for number in range(len(games), len(games) + files):
            games[folder / f"games-{number}.npz"] = (
                range(number * GAMES_A_FILE, (number + 1) * GAMES_A_FILE),
                nodes,
            )
        make(current, play_games, games)
        is_last = generation == len(GENERATIONS)
        fitted = folder / ("weights.npz" if is_last else f"weights-{generation}.npz")
        make(
            current,
            fit_weights,
            {fitted: (list(games)[-latest:], LAST_EPOCHS if is_last else EPOCHS, is_last)},
        )
        current = fitted


if __name__ == "__main__":
    main()
