"""From stored games to a weights file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from games.chess import evaluation, priors, weights
from games.chess.training import linear, residual

# Each model sees only so many of the latest positions: more would cost time and memory, and teach it little.
_FOR_PRIORS = 600_000
_FOR_EVALUATION = 2_000_000


def fit_weights(games: Sequence[Path], with_network: bool, path: Path) -> dict[str, float]:
    """Fit the models and save them. Returns their losses on the last games, which are held out."""
    stored = [np.load(file) for file in games]
    boards, moves, labels = (
        np.concatenate([s[name] for s in stored]) for name in ("boards", "moves", "labels")
    )
    kept = len(boards) - len(stored[-1]["boards"]) // 25
    order = np.random.default_rng(0).permutation(kept)
    held_out = list(linear.evaluation_batches(boards[kept:], moves[kept:], labels[kept:]))

    latest = order[order >= kept - _FOR_PRIORS]
    batches = linear.prior_batches(boards[latest], moves[latest])
    promises = linear.fit(priors.TERMS, batches, spread=100, roughness=30, step=8, steps=2000)
    losses = {"priors": linear.loss(linear.prior_batches(boards[kept:], moves[kept:]), promises)}

    latest = order[order >= kept - _FOR_EVALUATION]
    batches = list(linear.evaluation_batches(boards[latest], moves[latest], labels[latest]))
    values = linear.fit(evaluation.TERMS, batches, spread=25, roughness=6, step=2, steps=6000)
    losses["linear evaluation"] = linear.loss(held_out, values)
    batches.clear()

    layers = {}
    if with_network:
        everything = linear.evaluation_batches(boards[order], moves[order], labels[order])
        layers = residual.fit(residual.samples(everything, values))
        losses["with the network"] = residual.loss(residual.samples(held_out, values), layers)
    weights.save(path, evaluation=values, priors=promises, **layers)
    return losses
