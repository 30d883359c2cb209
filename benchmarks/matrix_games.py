"""What an agent's strategy gives away on 3x3 zero-sum games, at 200,000 simulations.

python benchmarks/matrix_games.py [GAMES] [AGENT...]
"""

import sys

import numpy as np
from scipy.optimize import linprog

from mcts.catalog import parse_agent
from mcts.experiments.equilibrium import BIASED_RPS, MatrixGame


def value_of(payoffs: np.ndarray) -> float:
    guarantees = np.hstack([-payoffs.T, np.ones((3, 1))])
    return -linprog([0, 0, 0, -1], guarantees, np.zeros(3), [[1, 1, 1, 0]], [1]).fun


def matrices(count: int) -> list[np.ndarray]:
    """In turn: uniform entries, entries of 0, 1/2 and 1, and rock-paper-scissors with random stakes."""
    rng, found = np.random.default_rng(0), [np.array(BIASED_RPS)]
    while len(found) < count:
        a, b, c = rng.random(3) / 2
        cycle = 0.5 + np.array([[0, -a, b], [a, 0, -c], [-b, c, 0]])
        found += [rng.random((3, 3)), rng.integers(3, size=(3, 3)) / 2, cycle]
    return found[:count]


def main(count: int, agents: list[str]) -> None:
    games = [(payoffs, value_of(payoffs)) for payoffs in matrices(count)]
    for text in agents:
        losses = []
        for seed, (payoffs, value) in enumerate(games):
            game, player = MatrixGame(tuple(map(tuple, payoffs.tolist()))), seed % 2
            result = parse_agent(text).build(seed).search(game, 200_000, player=player)
            shares = [child.probability for child in sorted(result.children, key=lambda child: child.action)]
            losses.append(max(payoffs @ shares) - value if player else value - min(shares @ payoffs))
        print(f"{text:20} mean {np.mean(losses):.4f}, worst of {count} {max(losses):.4f}; the goal is 0.015")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300, sys.argv[2:] or ["default"])
