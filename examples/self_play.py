"""Trains a small network on tic-tac-toe by self-play, in the manner of AlphaZero. It needs only NumPy.

python examples/self_play.py

The network values leaves and suggests moves, many leaves a call. It learns to predict each game's result
and the search's visits. An exact solver then grades the network's own first choice, with no search.
"""

from functools import cache

import numpy as np

import mcts
from games import TicTacToe


def features(states):
    """For each state, the mover's nine cells and then the opponent's."""
    marks = np.array([state.mine | state.theirs << 9 for state in states])
    return (marks[:, None] >> np.arange(18) & 1).astype(float)


class Network:
    """One hidden layer; nine outputs for the moves, and one for the mover's chance to win."""

    def __init__(self, rng, hidden=96):
        self.weights = [rng.normal(0, 0.3, (18, hidden)), np.zeros(hidden), np.zeros((hidden, 10))]
        self.speeds = [np.zeros_like(weights) for weights in self.weights]

    def forward(self, inputs):
        hidden = np.maximum(inputs @ self.weights[0] + self.weights[1], 0)
        outputs = hidden @ self.weights[2]
        moves = np.exp(outputs[:, :9] - outputs[:, :9].max(axis=1, keepdims=True)) + 1e-9
        moves *= 1 - inputs[:, :9] - inputs[:, 9:]
        return hidden, moves / moves.sum(axis=1, keepdims=True), 1 / (1 + np.exp(-outputs[:, 9]))

    def __call__(self, states):
        """The batch evaluator: a reward for each player, and priors indexed by action."""
        _, priors, chances = self.forward(features(states))
        firsts = np.where([state.player() for state in states], 1 - chances, chances)
        return np.column_stack([firsts, 1 - firsts]), priors

    def learn(self, inputs, targets, rate=0.05):
        """One step of gradient descent with momentum, on the cross-entropy of both heads."""
        hidden, priors, chances = self.forward(inputs)
        errors = (np.column_stack([priors, chances]) - targets) / len(inputs)
        inner = errors @ self.weights[2].T * (hidden > 0)
        gradients = inputs.T @ inner, inner.sum(axis=0), hidden.T @ errors
        for weights, speed, gradient in zip(self.weights, self.speeds, gradients, strict=True):
            speed[:] = 0.9 * speed - rate * gradient
            weights += speed


def play_one_game(agent):
    """Each state, with the search's visits and the reward that its mover got in the end."""
    state, seen = TicTacToe(), []
    while state.rewards() is None:
        result = agent.search(state, simulations=48)
        strategy = np.zeros(9)
        for child in result.children:
            strategy[child.action] = child.probability
        seen.append((state, strategy))
        state = state.play(result.action)
    return [(past, [*strategy, state.rewards()[past.player()]]) for past, strategy in seen]


@cache
def exact(state):
    """The reward of the player who has just moved, under best play."""
    if state.rewards() is not None:
        return state.rewards()[1 - state.player()]
    return 1 - max(exact(state.play(action)) for action in state.legal_actions())


def right_moves(network):
    """The share of all positions in which the network's first choice is a best move."""
    level, states = {TicTacToe()}, []
    while level := [state for state in level if state.rewards() is None]:
        states += level
        level = {state.play(action) for state in level for action in state.legal_actions()}
    choices = network(states)[1].argmax(axis=1).tolist()
    return np.mean(
        [exact(state.play(a)) == 1 - exact(state) for state, a in zip(states, choices, strict=True)]
    )


def train(rounds=8, games=150, seed=1):
    """Yields the network's grade before training, and after each round."""
    rng = np.random.default_rng(seed)
    network, examples = Network(rng), []
    agent = mcts.Agent(
        mcts.PUCT(c=1.5), seed=seed, batch=network, batch_size=8, noise=0.25, temperature=1, reuse=False
    )
    yield right_moves(network)
    for _ in range(rounds):
        examples += [example for _ in range(games) for example in play_one_game(agent)]
        inputs, targets = (
            features([state for state, _ in examples]),
            np.array([target for _, target in examples]),
        )
        for batch in rng.integers(len(examples), size=(1500, 64)):
            network.learn(inputs[batch], targets[batch])
        yield right_moves(network)


if __name__ == "__main__":
    for number, grade in enumerate(train()):
        print(f"After {number} rounds: a best move in {grade:.1%} of the 4,520 positions", flush=True)
