"""How near decoupled bandits come to the equilibrium of a game of one simultaneous move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mcts.agent import Agent
from mcts.bits import mix
from mcts.experiments.naming import check_list, label_of, policy_of
from mcts.experiments.parallel import Progress, run_all
from mcts.experiments.sampling import geometric_marks
from mcts.game import SIMULTANEOUS
from mcts.native.marker import compiled
from mcts.settings import check_number

BIASED_RPS = ((0.5, 0.25, 1.0), (0.75, 0.5, 0.45), (0.0, 0.55, 0.5))
"""Rock, paper and scissors (Shafiei, Sturtevant and Schaeffer 2009). The equilibrium is (1, 10, 5) / 16."""

DEFAULT_POLICIES = ("ucb1", "exp3", "exp3-ix")
MOST_SIMULATIONS = 100_000_000
MOST_RUNS = 100_000


class _MatrixGameFields(NamedTuple):
    payoffs: tuple[tuple[float, ...], ...] = BIASED_RPS
    paid: float = -1.0


@compiled
class MatrixGame(_MatrixGameFields):
    """The first player picks a row and gets its entry, from 0 to 1; the second picks a column."""

    __slots__ = ()
    reward_range = (0.0, 1.0)

    def player(self) -> int:
        return SIMULTANEOUS

    def legal_actions_for(self, player: int) -> range:
        return range(len(self.payoffs[0]) if player else len(self.payoffs))

    def play_joint(self, actions: tuple[int, int]) -> "MatrixGame":
        return self._replace(paid=self.payoffs[actions[0]][actions[1]])

    def rewards(self) -> tuple[float, float] | None:
        return None if self.paid < 0 else (self.paid, 1 - self.paid)


@dataclass
class Curve:
    """One policy's NashConv over the runs, at each of its study's `simulations`."""

    policy: str
    median: list[float]
    low: list[float]
    """A tenth of the runs are below this, and a tenth above `high`."""
    high: list[float]
    worst: list[float]
    strategy: list[float]
    """The first player's at the end, averaged over the runs."""


@dataclass
class Study:
    """The curves on one matrix."""

    payoffs: list[list[float]]
    runs: int
    simulations: list[int]
    curves: list[Curve]


def nash_conv(payoffs: Any, rows: Any, columns: Any) -> float:
    """What the two players together would gain by best replies to each other's strategy."""
    return float(np.max(np.dot(payoffs, columns)) - np.min(np.dot(rows, payoffs)))


def strategies(policy: Any, game: Any, budgets: Sequence[int], seed: int) -> list[list[list[float]]]:
    """[budget][player][action]. With one seed, the searches for both players are the same search."""
    found: list[list[list[float]]] = [[] for _ in budgets]
    agent = Agent(policy)
    for player in (0, 1):
        agent.reset(seed)
        for at, budget in enumerate(budgets):
            result = agent.search(game, budget - (budgets[at - 1] if at else 0), player=player)
            shares = {child.action: child.probability for child in result.children}
            found[at].append([shares[action] for action in game.legal_actions_for(player)])
    return found


def study(
    policies: Sequence[Any] = DEFAULT_POLICIES,
    payoffs: Sequence[Sequence[float]] = BIASED_RPS,
    *,
    simulations: int = 1_000_000,
    runs: int = 40,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = None,
) -> Study:
    """Each policy plays itself. The name "default" stands for what an `Agent` uses when given none."""
    check_number("simulations", simulations, int, 1, MOST_SIMULATIONS)
    check_number("runs", runs, int, 1, MOST_RUNS)
    check_list(policies)
    matrix = np.array(payoffs, float)
    if matrix.ndim != 2 or not matrix.size or not ((matrix >= 0) & (matrix <= 1)).all():
        raise ValueError("payoffs must be a matrix of numbers from 0 to 1")
    game, budgets = MatrixGame(tuple(map(tuple, matrix.tolist()))), geometric_marks(100, simulations, 10**0.5)
    chosen = [None if label_of(policy).lower() == "default" else policy_of(policy) for policy in policies]
    tasks = [
        partial(strategies, one, game, budgets, mix(seed) + run) for one in chosen for run in range(runs)
    ]
    found, curves = run_all(tasks, jobs, progress), []
    for at, policy in enumerate(policies):
        own = found[at * runs : (at + 1) * runs]
        gains = [[nash_conv(matrix, *pair) for pair in run] for run in own]
        median, low, high, worst = np.quantile(gains, (0.5, 0.1, 0.9, 1), axis=0).tolist()
        strategy = np.mean([run[-1][0] for run in own], axis=0).tolist()
        curves.append(Curve(label_of(policy), median, low, high, worst, strategy))
    return Study(matrix.tolist(), runs, budgets, curves)
