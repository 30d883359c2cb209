"""Small games with known answers, and an exact solver."""

from functools import cache
from typing import NamedTuple

import mcts


class Drawn:
    """A plain game written out as a tree: `(player, {action: subtree})`, or a list of rewards."""

    def __init__(self, tree, players=2, reward_range=None):
        self.tree, self.players, self.reward_range = tree, players, reward_range

    def player(self):
        return self.tree[0]

    def legal_actions(self):
        return self.tree[1]

    def chance_outcomes(self):
        return [(action, chance) for action, (chance, _) in self.tree[1].items()]

    def play(self, action):
        below = self.tree[1][action]
        return Drawn(below[1] if self.tree[0] == mcts.CHANCE else below, self.players, self.reward_range)

    def rewards(self):
        return self.tree if isinstance(self.tree, list) else None


@mcts.compiled
class Nim(NamedTuple):
    """Take one to three stones; the last stone wins."""

    stones: int = 21
    turn: int = 0

    reward_range = (0.0, 1.0)

    def player(self):
        return self.turn

    def legal_actions(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, action):
        if action > self.stones:
            raise ValueError(f"only {self.stones} stones are left")
        return Nim(self.stones - action, 1 - self.turn)

    def rewards(self):
        if self.stones > 0:
            return None
        return (0.0, 1.0) if self.turn == 0 else (1.0, 0.0)


class Plain:
    """Any game, searched as plain Python."""

    def __init__(self, state):
        self.state = state
        self.players, self.reward_range = getattr(state, "players", 2), getattr(state, "reward_range", None)

    def player(self):
        return self.state.player()

    def legal_actions(self):
        return self.state.legal_actions()

    def play(self, action):
        return type(self)(self.state.play(action))

    def rewards(self):
        return self.state.rewards()


class PlainKeyed(Plain):
    def key(self):
        return self.state.key()


@cache
def solve(state):
    """The first player's reward and the game's length, with the winner hurrying and the loser delaying."""
    if state.rewards() is not None:
        return state.rewards()[0], 0
    sign = 1 if state.player() == 0 else -1
    results = [solve(state.play(action)) for action in state.legal_actions()]
    reward, plies = max(results, key=lambda r: (sign * r[0], -sign * (r[0] - 0.5) * r[1]))
    return reward, plies + 1


def unfinished_states(start):
    """Every state that can be reached and is not over."""
    found, waiting = set(), [start]
    while waiting:
        state = waiting.pop()
        if state not in found and state.rewards() is None:
            found.add(state)
            waiting += [state.play(action) for action in state.legal_actions()]
    return sorted(found)
