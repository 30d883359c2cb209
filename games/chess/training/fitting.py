"""From stored games to a weights file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from games.chess import weights
from games.chess.training import policy, values

_FOR_PRIORS = 6  # of the latest files; more would cost time and memory, and teach them little


def _read(file: Path) -> tuple[Any, Any, Any]:
    with np.load(file) as stored:
        return stored["boards"], stored["moves"], stored["labels"]


def _samples(games: Sequence[Path]) -> values.Samples:
    return values.Samples(*map(np.concatenate, zip(*(values.samples(*_read(f)) for f in games), strict=True)))


def fit_weights(games: Sequence[Path], epochs: int, with_priors: bool, path: Path) -> dict[str, float]:
    """Fit the models and save them. Returns their losses on the last file, which is held out."""
    *training, held_out = games
    models, error = values.fit(_samples(training), _samples([held_out]), epochs)
    losses = {"network": error}
    if with_priors:
        boards, moves, _ = map(np.concatenate, zip(*map(_read, training[-_FOR_PRIORS:]), strict=True))
        order = np.random.default_rng(0).permutation(len(boards))
        models["priors"] = policy.fit(policy.batches(boards[order], moves[order]))
        losses["priors"] = policy.loss(policy.batches(*_read(held_out)[:2]), models["priors"])
    weights.save(path, **models)
    return losses
