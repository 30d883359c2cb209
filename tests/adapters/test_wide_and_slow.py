"""Progressive widening, deadlines between plies, and the memory of Python states."""

import time
import weakref

import numpy as np
import pytest

import mcts
from mcts.core.held import Held


class Wide:
    """Four choices among 3,000 numbers; the greater the better."""

    players = 1
    reward_range = (0, 1)
    deepest = 0

    def __init__(self, chosen=()):
        self.chosen = chosen

    def player(self):
        return 0

    def legal_actions(self):
        return range(3000)

    def play(self, action):
        return type(self)((*self.chosen, action))

    def rewards(self):
        return [sum(self.chosen) / 12_000] if len(self.chosen) == 4 else None

    def evaluate(self):
        type(self).deepest = max(self.deepest, len(self.chosen))
        return [(sum(self.chosen) + 1500 * (4 - len(self.chosen))) / 12_000]


class WideAndHidden(Wide):
    def determinize(self, player, seed):
        return self


@pytest.mark.parametrize("cls", [Wide, WideAndHidden])
def test_widening_searches_thousands_of_moves_in_depth(cls):
    def search(widening):
        agent = mcts.Agent(mcts.UCT(cp=0.05), seed=1, widening=widening)
        agent.prepare(cls())
        cls.deepest = 0
        return agent.search(cls(), simulations=150).action, cls.deepest

    assert search(False)[1] == 1
    action, deepest = search(True)
    assert deepest == 3 and action > 2000


def test_widening_opens_the_greatest_priors_first():
    class Guided(Wide):
        def priors(self):
            return [(action, action) for action in range(3000)]

    result = mcts.search(Guided(), simulations=30, seed=1, widening=True)
    assert min(child.action for child in result.children if child.visits) >= 2980


class Slow:
    """A corridor in which each ply takes 5 ms or more."""

    reward_range = (0, 1)
    played = 0

    def __init__(self, plies=0):
        self.plies = plies

    def player(self):
        return self.plies % 2

    def legal_actions(self):
        return ["left", "right"]

    def rewards(self):
        return (1, 0) if self.plies == 400 else None

    def step(self):
        time.sleep(0.005)
        Slow.played += 1
        return self.plies + 1


class SlowByValue(Slow):
    def play(self, action):
        return SlowByValue(self.step())


class SlowInPlace(Slow):
    def copy(self):
        return SlowInPlace(self.plies)

    def apply(self, action):
        self.plies = self.step()


@pytest.mark.parametrize("cls", [SlowByValue, SlowInPlace])
def test_a_move_comes_back_though_no_playout_finished(cls):
    Slow.played, agent = 0, mcts.Agent(seed=1)
    agent.prepare(cls())
    assert Slow.played <= 4
    Slow.played = 0
    result = agent.search(cls(), seconds=0.05)
    assert result.action in ("left", "right") and result.proven is None and result.value == 0.5
    assert Slow.played <= 11  # a busy machine only makes it fewer


class Heavy:
    reward_range = (0, 1)
    alive = weakref.WeakSet()  # noqa: RUF012
    most = 0

    def __init__(self, load, plies=0):
        self.load, self.plies, self.cargo = load, plies, load(plies)
        self.alive.add(self)

    def player(self):
        return self.plies % 2

    def legal_actions(self):
        return range(5)

    def play(self, action):
        Heavy.most = max(Heavy.most, sum(state.plies > 0 for state in self.alive))
        return Heavy(self.load, self.plies + 1)

    def rewards(self):
        return None

    def evaluate(self):
        return (0.5, 0.5)


@pytest.mark.parametrize(
    "load",
    [
        lambda plies: bytes(100_000),
        lambda plies: np.zeros(12_500),
        lambda plies: np.zeros(12_500).reshape(125, 100),
        lambda plies: {"rows": [bytearray(1000) for _ in range(100)]},
    ],
    ids=["bytes", "array", "view", "nested"],
)
def test_memory_mb_bounds_the_states_that_are_held(load):
    agent = mcts.Agent(seed=1, memory_mb=4, early_stop=False)
    agent.prepare(Heavy(load))
    Heavy.alive, Heavy.most = weakref.WeakSet(), 0
    assert agent.search(Heavy(load), simulations=600).simulations == 600
    assert 10 <= Heavy.most <= 40  # of 100 kB each


def test_the_budget_holds_while_states_grow_and_shrink():
    held, sizes = Held(1_000_000), {}
    for key in range(6000):
        sizes[key] = (100, 20_000, 500, 5000)[key // 500 % 4]
        held.add(key, bytes(sizes[key]))
        if key % 500 == 499:
            kept = [*held.young, *held._old, *held._dying]
            assert 40_000 < sum(sizes[key] for key in kept) <= 1_000_000
