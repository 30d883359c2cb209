"""Elo from rounds of games. A round, not a game, is one sample: its games share an opening."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from mcts.tournament.sprt import NORMALIZED_ELO

ELO = 400 / math.log(10)  # a unit of log-odds
Z95 = float(special.ndtri(0.975))
PRIOR = 0.5

Round = tuple[tuple[int, int, float], ...]
"""For each two agents that met in a round: their numbers, and the first one's mean score, from 0 to 1."""


class Difference(NamedTuple):
    """How far one agent leads another. An error is half the width of the 95% interval."""

    score: float
    elo: float
    elo_error: float
    nelo: float
    nelo_error: float
    los: float  # the likelihood of superiority, from 0 to 1


def prior(scores: Mapping[float, float]) -> dict[float, float]:
    """Rounds to add, so that at least half a round was all lost and half a round all won.

    That keeps a clean sweep finite and a run of draws uncertain, and leaves ordinary samples as they are.
    """
    return {end: PRIOR - scores.get(end, 0) for end in (0.0, 1.0) if scores.get(end, 0) < PRIOR}


def difference(scores: Mapping[float, float], games_a_round: int) -> Difference:
    """`scores` counts rounds by the first agent's mean score in them."""
    values, counts = np.array([*scores.items(), *prior(scores).items()]).T
    mean = float(np.average(values, weights=counts))
    variance = float(np.average((values - mean) ** 2, weights=counts))
    error = math.sqrt(variance / counts.sum())
    normalized = NORMALIZED_ELO / math.sqrt(games_a_round * variance)
    # A one-sided sample understates its spread, so there LOS takes the spread about an even score.
    spread = math.sqrt(variance + (mean - 0.5) ** 2 if prior(scores) else variance)
    return Difference(
        score=mean,
        elo=ELO * math.log(mean / (1 - mean)),
        elo_error=ELO * Z95 * error / (mean * (1 - mean)),
        nelo=(mean - 0.5) * normalized,
        nelo_error=Z95 * error * normalized,
        los=float(special.ndtr((mean - 0.5) * math.sqrt(counts.sum()) / spread)),
    )


def head_to_head(
    rounds: Mapping[Round, float], met: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], dict[float, float]]:
    """The `scores` of each two agents in `met`."""
    scores: dict[tuple[int, int], dict[float, float]] = {pair: {} for pair in met}
    for results, count in rounds.items():
        for first, second, score in results:
            scores[first, second][score] = scores[first, second].get(score, 0) + count
    return scores


def bradley_terry(
    rounds: Mapping[Round, float], met: Sequence[tuple[int, int]], agents: int
) -> list[tuple[float, float]]:
    """Each agent's Elo, with the mean at 0, and its 95% error.

    The errors are sandwich estimates over rounds. So they reflect draws and shared openings, and they widen
    where no ratings fit the results, as when A beats B beats C beats A.
    """
    samples = list(rounds.items())
    for pair, scores in head_to_head(rounds, met).items():
        samples += [(((*pair, score),), count) for score, count in prior(scores).items()]
    rows = [(index, *result, count) for index, (results, count) in enumerate(samples) for result in results]
    sample, first, second, score, count = map(np.array, zip(*rows, strict=True))
    size = (len(rows), agents)
    lead = _sparse(np.ones(len(rows)), np.arange(len(rows)), first, size)
    lead -= _sparse(np.ones(len(rows)), np.arange(len(rows)), second, size)
    share = count / count.sum()

    def loss(strength: np.ndarray) -> tuple[float, np.ndarray]:
        odds = lead @ strength
        # The last term pins the mean, which the games leave free.
        value = share @ (np.logaddexp(0, odds) - score * odds) + strength.mean() ** 2 * agents / 2
        return value, lead.T @ (share * (special.expit(odds) - score)) + strength.mean()

    def curvature(strength: np.ndarray) -> np.ndarray:
        expected = special.expit(lead @ strength)
        return (lead.T @ lead.multiply((share * expected * (1 - expected))[:, None])).toarray() + 1 / agents

    start = np.zeros(agents)
    strength = optimize.minimize(loss, start, jac=True, hess=curvature, method="trust-exact", tol=1e-13).x
    surprise = score - special.expit(lead @ strength)
    pulls = _sparse(surprise * np.sqrt(count), sample, np.arange(len(rows)), (len(samples), len(rows))) @ lead
    response = np.linalg.inv(curvature(strength)) / count.sum()
    variance = np.diag(response @ (pulls.T @ pulls).toarray() @ response)
    return list(zip((ELO * strength).tolist(), (ELO * Z95 * np.sqrt(variance)).tolist(), strict=True))


def _sparse(
    values: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((values, (rows, columns)), shape=shape)
