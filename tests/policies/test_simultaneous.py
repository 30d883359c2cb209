"""Simultaneous nodes, against equilibria that are known or solved by linear programming."""

import random
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from scipy.optimize import linprog

import mcts
from games import Goofspiel
from mcts.check import check_game
from mcts.experiments.equilibrium import BIASED_RPS, MatrixGame
from mcts.game import choices, parse_action, random_step, successor


def value_of(payoffs):
    rows, columns = payoffs.shape
    if payoffs.min(axis=1).max() == payoffs.max(axis=0).min():
        return payoffs.min(axis=1).max()
    guarantees = np.hstack([-payoffs.T, np.ones((columns, 1))])
    return -linprog([0] * rows + [-1], guarantees, np.zeros(columns), [[1] * rows + [0]], [1]).fun


def strategy(result):
    return np.array([child.probability for child in sorted(result.children, key=lambda child: child.action)])


def given_away(payoffs, result):
    if result.player:
        return max(payoffs @ strategy(result)) - value_of(payoffs)
    return value_of(payoffs) - min(strategy(result) @ payoffs)


@pytest.mark.parametrize("seed", range(10))
def test_the_default_agent_gives_little_away_on_matrix_games(seed):
    payoffs = np.random.default_rng(seed).random((3, 3)) if seed > 1 else np.array(BIASED_RPS)
    game = MatrixGame(tuple(map(tuple, payoffs.tolist())))
    result = mcts.search(game, simulations=200_000, seed=seed, player=seed % 2)
    assert given_away(payoffs, result) < 0.015
    assert result.value == pytest.approx(abs(seed % 2 - value_of(payoffs)), abs=0.01)
    assert (result.proven, result.simulations) == (None, 200_000)


def test_the_move_is_sampled_from_the_average_strategy():
    results = [mcts.search(MatrixGame(), simulations=300, seed=seed, player=0) for seed in range(1000)]
    assert all(child.probability == pytest.approx(child.visits / 300) for child in results[0].children)
    played = np.bincount([result.action for result in results]) / 1000
    assert played == pytest.approx(np.mean([strategy(result) for result in results], axis=0), abs=0.05)


class Detour(NamedTuple):
    """A turn, a coin, a simultaneous move of three players with 2, 3 and 4 actions, and a last turn.

    The third player settles for 0.05, or goes on. Then each has a dominant action, the last of its own, if
    the coin is 1, and the first if it is 0; so going on is worth 0.8 to all, unless the second spoils it.
    """

    stage: int = 0
    coin: int = 0
    right: tuple[int, int, int] = (0, 0, 0)
    paid: float = 0.0

    players = 3
    reward_range = (0.0, 1.0)

    def player(self):
        return (2, mcts.CHANCE, mcts.SIMULTANEOUS, 1, 0)[self.stage]

    def legal_actions(self):
        return range(2)

    def chance_outcomes(self):
        return [(0, 0.25), (1, 0.75)]

    def legal_actions_for(self, player):
        return range(10 * player, 11 * player + 2)

    def play(self, action):
        if self.stage == 0:
            return Detour(1) if action else Detour(4, 0, (1, 1, 1), 0.05)
        if self.stage == 1:
            return Detour(2, action)
        return self._replace(stage=4, paid=0.8 * action)

    def play_joint(self, actions):
        first, second, third = actions
        right = (int(first == self.coin), int(second == 10 + 2 * self.coin), int(third == 20 + 3 * self.coin))
        return self._replace(stage=3, right=right)

    def rewards(self):
        if self.stage < 4:
            return None
        return self.paid * self.right[0], self.paid * self.right[1], self.paid * self.right[2]


@mcts.compiled
class CompiledDetour(NamedTuple):
    inner: Detour = Detour()

    players = 3
    reward_range = (0.0, 1.0)

    def player(self):
        return self.inner.player()

    def legal_actions(self):
        return range(2)

    def chance_outcomes(self):
        return self.inner.chance_outcomes()

    def legal_actions_for(self, player):
        return self.inner.legal_actions_for(player)

    def play(self, action):
        return CompiledDetour(self.inner.play(action))

    def play_joint(self, actions):
        return CompiledDetour(self.inner.play_joint(actions))

    def rewards(self):
        return self.inner.rewards()


@pytest.mark.parametrize("start", [Detour(), CompiledDetour()], ids=["plain", "compiled"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"memory_mb": 0.05},
        {"threads": 2},
        {"policy": mcts.UCT(0.3)},
        {"policy": mcts.Thompson()},
        {"rave": True},
    ],
    ids=str,
)
def test_three_players_at_once_in_the_middle_of_a_tree(start, settings):
    agent = mcts.Agent(seed=1, early_stop=False, **settings)
    result = agent.search(start, 10_000)
    assert (result.action, result.proven) == (1, None)
    assert 0.6 < result.value <= 0.8
    for coin in (0, 1):
        for player in range(3):
            best = agent.search(start.play(1).play(coin), 3000, player=player).children[0]
            assert (best.action, best.probability > 0.75) == (10 * player + (player + 1) * coin, True)


def payoffs_at(state):
    return np.array(
        [[solved(state.play_joint((a, b))) for b in choices(state, 1)] for a in choices(state, 0)]
    )


def solved(state):
    return _solved(state._replace(last_round=(0, 0, 0)))


@cache
def _solved(state):
    if rewards := state.rewards():
        return rewards[0]
    if state.player() == mcts.CHANCE:
        return sum(chance * solved(state.play(prize)) for prize, chance in state.chance_outcomes())
    return value_of(payoffs_at(state))


class PlainGoofspiel:
    reward_range = (0, 1)

    def __init__(self, inner):
        self.inner = inner

    def player(self):
        return self.inner.player()

    def rewards(self):
        return self.inner.rewards()

    def chance_outcomes(self):
        return self.inner.chance_outcomes()

    def legal_actions_for(self, player):
        return self.inner.legal_actions_for(player)

    def play(self, action):
        return PlainGoofspiel(self.inner.play(action))

    def play_joint(self, actions):
        return PlainGoofspiel(self.inner.play_joint(actions))


UNEVEN = Goofspiel(5, shuffled=False).play_joint((2, 1))


@pytest.mark.parametrize(
    "state", [Goofspiel(4, shuffled=False), Goofspiel(4, seed=1), Goofspiel(4, seed=2), UNEVEN]
)
@pytest.mark.parametrize("player", [0, 1])
def test_small_goofspiel_is_played_near_its_exact_solution(state, player):
    payoffs, result = payoffs_at(state), mcts.search(state, simulations=200_000, seed=1, player=player)
    assert given_away(payoffs, result) < 0.02
    assert result.value == pytest.approx(abs(player - value_of(payoffs)), abs=0.02)


def test_a_uniform_strategy_would_fail_that_test():
    payoffs = payoffs_at(Goofspiel(4, shuffled=False))
    assert value_of(payoffs) == pytest.approx(0.5)
    assert payoffs.mean(axis=0).min() < 0.4


def test_a_plain_game_of_only_chance_and_simultaneous_moves():
    state = Goofspiel(4, seed=1)
    result = mcts.search(PlainGoofspiel(state), simulations=20_000, seed=1, player=1)
    assert given_away(payoffs_at(state), result) < 0.06


@pytest.mark.parametrize("wrap", [PlainGoofspiel, lambda state: state], ids=["plain", "compiled"])
@pytest.mark.parametrize(("memory_mb", "reuse"), [(0.05, False), (0.05, True), (0.3, True)])
def test_a_whole_game_in_tiny_memory_keeps_its_counts(wrap, memory_mb, reuse):
    state, rng, agent = Goofspiel(7), random.Random(0), mcts.Agent(seed=2, memory_mb=memory_mb, reuse=reuse)
    while state.rewards() is None:
        for player in (0, 1) if state.player() == mcts.SIMULTANEOUS else ():
            result = agent.search(wrap(state), 1000, player=player)
            assert sorted(child.action for child in result.children) == choices(state, player)
            visits = sum(child.visits for child in result.children)
            assert visits >= 1000 if reuse else visits == 1000
            assert 0 <= result.value <= 1
        state = successor(state, random_step(state, rng))


def test_an_agent_that_keeps_its_tree_beats_random_goofspiel():
    rng, agent, won = random.Random(1), mcts.Agent(seed=1), 0
    for game in range(120):
        state, seat = Goofspiel(7).from_seed(game), game % 2
        while state.rewards() is None:
            step = random_step(state, rng)
            if state.player() == mcts.SIMULTANEOUS:
                step = mcts.with_item(step, seat, agent.search(state, 3000, player=seat).action)
            state = successor(state, step)
        won += state.rewards()[seat]
    assert won >= 72


@pytest.mark.parametrize("state", [Goofspiel(), Goofspiel(20), Goofspiel(1), Goofspiel(5, shuffled=False)])
def test_goofspiel_keeps_the_rules_of_the_interface(state):
    assert check_game(state, games=20, seed=0).compiled


def test_goofspiel_ends_as_openspiels_does():
    pyspiel, rng = pytest.importorskip("pyspiel"), random.Random(0)
    for seed in range(200):
        ours, theirs = (
            Goofspiel(6, seed=seed),
            pyspiel.load_game("goofspiel(num_cards=6)").new_initial_state(),
        )
        while not theirs.is_terminal():
            playing = ours.rewards() is None  # ours ends once the result is sure
            if theirs.is_chance_node():
                if playing and ours.player() == mcts.CHANCE:
                    assert [prize + 1 for prize in theirs.legal_actions()] == choices(ours)
                    ours = ours.play(random_step(ours, rng))
                theirs.apply_action(ours.prize() - 1 if playing else rng.choice(theirs.legal_actions()))
            else:
                bids = [rng.choice(theirs.legal_actions(player)) for player in (0, 1)]
                theirs.apply_actions(bids)
                ours = ours.play_joint((bids[0] + 1, bids[1] + 1)) if playing else ours
        while ours.rewards() is None:  # OpenSpiel plays the last round unasked
            ours = successor(ours, random_step(ours, rng))
        assert [2 * reward - 1 for reward in ours.rewards()] == theirs.returns()


def test_goofspiel_as_people_see_it():
    state = Goofspiel(4, shuffled=False).play_joint((2, 2))
    assert str(state).splitlines() == [
        "Prizes    1  2  .  .",
        "Player 1  1  .  3  4",
        "Player 2  1  .  3  4",
        "2 against 2: nobody takes the 4",
        "Points 0 to 0; bid for the 3",
    ]
    assert parse_action(state, " 03 ", 0) == 3
    for text, reason in (
        ("2", "has been played"),
        ("5", "from 1 to 4"),
        ("0", "from 1 to 4"),
        ("x", "not a card"),
    ):
        with pytest.raises(ValueError, match=reason):
            parse_action(state, text, 0)
    with pytest.raises(ValueError, match="1 to 20 cards"):
        mcts.search(Goofspiel(21), player=0)


@mcts.compiled
def by_points(state):
    lead = (state.points[0] - state.points[1]) / 60
    return 0.5 + lead, 0.5 - lead


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_settings_gives_a_sound_strategy(seed):
    rng = random.Random(seed)
    options = {
        "policy": [None, mcts.EXP3(), mcts.UCT(), mcts.UCB1Tuned()],
        "memory_mb": [0.1, 8],
        "threads": [1, 2],
        "evaluate": [None, by_points],
        "proofs": [None, False],
        "widening": [None, True],
        "final": [None, "mean"],
        "noise": [0.0, 0.3],
        "temperature": [0.0, 0.5],
        "playout_limit": [None, 2],
    }
    agent = mcts.Agent(seed=seed, **{name: rng.choice(values) for name, values in options.items()})
    state = Goofspiel(6, seed=seed)
    while state.rewards() is None:
        if state.player() == mcts.SIMULTANEOUS:
            result = agent.search(state, 1500, player=(player := rng.randrange(2)))
            assert sorted(child.action for child in result.children) == choices(state, player)
            assert strategy(result).sum() == pytest.approx(1)
            assert (result.action in choices(state, player), result.proven) == (True, None)
            assert all(-1e-9 <= child.value <= 1 + 1e-9 for child in result.children if child.visits)
        state = successor(state, random_step(state, rng))


def test_ucb1_players_mirror_each_other():
    """Against a uniform opponent the three moves would be worth 0.58, 0.57 and 0.35."""
    result = mcts.search(MatrixGame(), mcts.UCB1(), simulations=100_000, seed=0, player=0)
    assert [child.value for child in result.children] == pytest.approx([0.5] * 3, abs=0.01)
