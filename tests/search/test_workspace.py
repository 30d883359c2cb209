"""A game's own memory, and its view of the budget."""

import math
from typing import NamedTuple

import numpy as np
import pytest

import mcts


@mcts.compiled
class Counter(NamedTuple):
    """Each evaluation tells how many came before it."""

    ply: int = 0

    players = 1
    workspace = (8, np.int16)

    def player(self):
        return 0

    def legal_actions(self):
        return range(1)

    def play(self, action):
        return Counter(self.ply + 1)

    def rewards(self):
        return None

    def evaluate(self, means=None):
        if means is None:
            return (0.0,)
        means.workspace[7] += 1
        return (means.workspace[7] + 1000.0 * means.simulations + (0.5 if means.seconds < math.inf else 0.0),)


def mean_count(agent, state, **budget):
    return agent.search(state, simulations=3, **budget).children[0].value - 3000


def test_a_workspace_lasts_as_long_as_the_tree():
    agent = mcts.Agent(seed=0, best_line=False, early_stop=False)  # else an only move gets a millisecond
    assert mean_count(agent, Counter()) == 2
    assert mean_count(agent, Counter()) == 3.5
    agent.reset()
    assert mean_count(agent, Counter(), seconds=1000) == 2.5


@pytest.mark.parametrize("asked", [1024, (0, np.int16), (1 << 40, np.int16), (8, "int16"), (8, object)])
def test_a_malformed_workspace_is_refused(asked, monkeypatch):
    monkeypatch.setattr(Counter, "workspace", asked)
    with pytest.raises(mcts.GameError, match="`workspace` must be"):
        mcts.search(Counter(), simulations=1)


@mcts.compiled
class Namesakes(NamedTuple):
    """Its constants are named like fields of the search's own records."""

    stones: int = 5
    turn: int = 0

    reward_range = (0.0, 1.0)
    moves = seat = deal = plies = reached = deadline = state = capacity = 2

    def player(self):
        return self.turn

    def legal_actions(self):
        return range(1, min(self.moves, self.stones) + 1)

    def play(self, action):
        return Namesakes(self.stones - action, 1 - self.turn)

    def rewards(self):
        return None if self.stones else (float(self.turn), 1.0 - self.turn)


def test_a_games_constants_do_not_replace_the_searchs_fields():
    result = mcts.search(Namesakes(), simulations=1000)
    assert (result.action, result.proven) == (2, 1)


@mcts.compiled
class Fickle(NamedTuple):
    """It favours move 1 at the root, and move 0 elsewhere. A leaf is worth its depth."""

    ply: int = 0
    line: int = 0

    players = 1
    workspace = (1, np.int16)

    def player(self):
        return 0

    def legal_actions(self):
        return range(2)

    def play(self, action):
        return Fickle(self.ply + 1, (2 * self.line + action) & 1023)

    def rewards(self):
        return None

    def evaluate(self, means=None):
        if means is None:
            return (0.0,)
        mcts.prefetch(means.workspace, 1 << 40)
        return (float(means.depth),)

    def priors(self, means=None):
        yield 0, 3.0
        yield 1, 9.0 if means is not None and means.depth == 0 else 1.0


def test_a_game_knows_its_depth_and_weighs_a_reused_root_anew():
    agent, state = mcts.Agent(seed=0, best_line=False, early_stop=False), Fickle(ply=5)
    assert agent.search(state, simulations=1).value == 1
    result = agent.search(state.play(agent.search(state, simulations=30).action), simulations=1)
    assert sum(child.visits for child in result.children) > 10
    assert {child.action: child.prior for child in result.children} == {0: 0.25, 1: 0.75}
