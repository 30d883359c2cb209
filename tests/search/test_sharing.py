"""Values that pass between the ways into a shared node."""

import pytest
from toys import Drawn

import mcts


class Keyed(Drawn):
    """Equal subtrees are one object, and so one node."""

    def play(self, action):
        return Keyed(super().play(action).tree, self.players, self.reward_range)

    def key(self):
        return id(self.tree)


def values_of_two_ways(below, players, seed):
    state = Keyed((0, {"main": below, "side": below}), players, (0, 1))
    result = mcts.search(state, mcts.UCT(cp=5), simulations=2000, seed=seed, early_stop=False)
    return {child.action: child for child in result.children}


def coin(heads, tails):
    return mcts.CHANCE, {"heads": (0.7, heads), "tails": (0.3, tails)}


@pytest.mark.parametrize(
    ("below", "players"),
    [(coin([1, 0], [0, 1]), 2), ((1, {"toss": coin([1, 0], [0, 1])}), 2), (coin([1], [0]), 1)],
)
def test_every_way_into_a_node_gets_its_mean(below, players):
    for seed in range(10):
        ways = values_of_two_ways(below, players, seed)
        assert ways["main"].value == pytest.approx(0.7, abs=0.05)
        assert ways["side"].value == pytest.approx(
            ways["main"].value, abs=0.003
        )  # apart, they differ by 0.02


def test_one_players_mean_says_nothing_of_a_partners():
    ways = values_of_two_ways((1, {"toss": coin([1, 1], [0.75, 0.75])}), 2, 1)
    assert min(way.value for way in ways.values()) >= 0.75


def test_a_rare_outcome_of_chance_counts_at_its_probability():
    toss = 1, {"toss": coin([1, 0], [0, 1])}
    rare = mcts.CHANCE, {"on": (0.1, toss), "lost": (0.9, [0, 1])}
    state = Keyed((0, {"sure": toss, "rare": rare}), 2, (0, 1))
    result = mcts.search(state, mcts.UCT(cp=5), simulations=20_000, seed=1, early_stop=False)
    assert [child.value for child in result.children] == pytest.approx([0.7, 0.07], abs=0.03)
