"""From stored games to a weights file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from games.chess import weights
from games.chess.training import policy, values

_FOR_PRIORS = 600_000  # of the latest positions; more would cost time and memory, and teach them little


def fit_weights(games: Sequence[Path], epochs: int, with_priors: bool, path: Path) -> dict[str, float]:
    """Fit the models and save them. Returns their losses on the last games, which are held out."""
    stored = [np.load(file) for file in games]
    boards, moves, labels = (
        np.concatenate([s[name] for s in stored]) for name in ("boards", "moves", "labels")
    )
    kept = len(boards) - len(boards) // 100
    training, held_out = (
        values.samples(boards[part], moves[part], labels[part]) for part in (slice(kept), slice(kept, None))
    )
    models, error = values.fit(training, held_out, epochs)
    losses = {"network": error}
    if with_priors:
        latest = np.random.default_rng(0).permutation(np.arange(max(kept - _FOR_PRIORS, 0), kept))
        models["priors"] = policy.fit(policy.batches(boards[latest], moves[latest]))
        losses["priors"] = policy.loss(policy.batches(boards[kept:], moves[kept:]), models["priors"])
    weights.save(path, **models)
    return losses
