import copy
import math
from collections import Counter
from typing import NamedTuple

import pytest
from scipy import stats

import games
import mcts
from mcts.catalog import parse_agent
from mcts.native.rng import Rng
from mcts.policies import POLICIES, draws


def run(bandit, rewards, rounds):
    pulled = []
    for _ in range(rounds):
        pulled.append(bandit.choose())
        bandit.update(pulled[-1], rewards[pulled[-1]])
    return pulled


@pytest.mark.parametrize("name", POLICIES)
def test_every_policy_learns_on_a_bandit_repeatably(name):
    first, second = (mcts.Bandit(POLICIES[name], 3, seed=5) for _ in range(2))
    pulled = run(first, (0.1, 0.9, 0.3), 1000)
    assert first.visits[1] > 700
    assert (first.t, first.means) == (1000, pytest.approx([0.1, 0.9, 0.3]))
    for arm in pulled[:100]:
        assert len(second.terms) == 3  # looking changes nothing
        assert run(second, (0.1, 0.9, 0.3), 1) == [arm]
    assert run(mcts.Bandit(POLICIES[name], 1), (0.5,), 3) == [0, 0, 0]


@pytest.mark.parametrize("name", POLICIES)
@pytest.mark.parametrize("textbook", [True, False])
def test_every_policy_finds_the_one_winning_move_of_a_tree_by_name(name, textbook):
    agent, root = parse_agent(name, textbook).build(1), games.PGame(4, 4, seed=WINS_BY_ONE_MOVE[0])
    assert agent.policy_for(root) == POLICIES[name]
    assert agent.search(root, 20_000).action == WINS_BY_ONE_MOVE[1]


def minimax(state):
    if rewards := state.rewards():
        return rewards[0]
    return (min if state.player() else max)(minimax(state.play(action)) for action in state.legal_actions())


WINS_BY_ONE_MOVE = next(
    (seed, values.index(1))
    for seed in range(100)
    if sorted(values := [minimax(games.PGame(4, 4, seed).play(move)) for move in range(4)]) == [0, 0, 0, 1]
)


def test_untried_arms_and_ties_are_taken_uniformly():
    orders = Counter(tuple(run(mcts.Bandit(mcts.UCT(), 3, seed=seed), (0.5,) * 3, 4)) for seed in range(540))
    assert all(sorted(order[:3]) == [0, 1, 2] for order in orders)
    assert len(orders) == 18
    assert stats.chisquare(list(orders.values())).pvalue > 0.001


@pytest.mark.parametrize("policy", [mcts.UCT(), mcts.EXP3IX(), mcts.UCB1Tuned(), mcts.Thompson()])
def test_the_scale_of_the_rewards_changes_no_choice(policy):
    unit = run(mcts.Bandit(policy, 2, seed=1), (0.25, 0.75), 200)
    assert run(mcts.Bandit(policy, 2, seed=1, reward_range=(-8, 8)), (-4, 4), 200) == unit


@pytest.mark.parametrize("name", POLICIES)
def test_unbounded_rewards_reach_every_policy_unscaled(name):
    bandit = mcts.Bandit(POLICIES[name], 2, seed=1, reward_range=None)
    run(bandit, (-3, 5), 100)
    assert bandit.visits[1] > 90


def test_a_late_reward_is_weighed_by_the_probability_of_its_choice():
    bandit = mcts.Bandit(mcts.EXP3(eta=1.0), 2, seed=0)
    chosen = [bandit.choose() for _ in range(6)]
    for arm in chosen:
        bandit.update(arm, 0)
    assert bandit.memories == [2 * chosen.count(0), 2 * chosen.count(1)]


@mcts.compiled
class Broken(NamedTuple):
    def score(self, arm):
        return 1 / (arm.t - 2)


def test_a_policy_that_raises_is_named():
    with pytest.raises(ValueError, match="Broken"):
        run(mcts.Bandit(Broken(), 2), (0, 1), 3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: mcts.Bandit(mcts.UCT, 2), "not a class"),
        (lambda: mcts.Bandit("uct", 2), "not a policy"),
        (lambda: mcts.Bandit(mcts.UCT(-1), 2), "cp"),
        (lambda: mcts.Bandit(mcts.UCBDelta(2), 2), "probability"),
        (lambda: mcts.Bandit(mcts.UCT(), 0), "arms"),
        (lambda: mcts.Bandit(mcts.UCT(), 10**9), "arms"),
        (lambda: mcts.Bandit(mcts.UCT(), 2, seed=0.5), "seed"),
        (lambda: mcts.Bandit(mcts.UCT(), 2, reward_range=(1, 1)), "reward_range"),
        (lambda: mcts.Bandit(mcts.UCT(), 2, priors=(1,)), "priors"),
        (lambda: mcts.Bandit(mcts.UCT(), 2, priors=(1, math.nan)), "priors"),
        (lambda: mcts.Bandit(mcts.UCT(), 2).update(2, 1), "arm"),
        (lambda: mcts.Bandit(mcts.UCT(), 2).update(-1, 1), "arm"),
        (lambda: mcts.Bandit(mcts.UCT(), 2).update(0, 1.5), "reward"),
        (
            lambda: mcts.Bandit(mcts.UCT(), 2, reward_range=None).update(0, math.nan),
            "reward must be a finite",
        ),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_a_copy_that_would_share_memory_is_refused():
    with pytest.raises(TypeError, match="copied"):
        copy.copy(mcts.Bandit(mcts.UCT(), 2))


@pytest.mark.parametrize(
    ("draw", "truth"),
    [
        (draws.normal, stats.norm()),
        (draws._normal_tail, stats.truncnorm(draws._TAIL, math.inf)),
        (lambda rng: draws.gamma(rng, 1), stats.gamma(1)),
        (lambda rng: draws.beta(rng, 1, 2.5), stats.beta(1, 2.5)),
        (lambda rng: draws.beta(rng, 900, 70), stats.beta(900, 70)),
    ],
)
def test_draws_have_their_distributions(draw, truth):
    rng = Rng(1)
    assert stats.kstest([draw(rng) for _ in range(20_000)], truth.cdf).pvalue > 0.001


@pytest.mark.parametrize("shape", [0.5, math.nan, math.inf])
def test_a_shape_that_gamma_cannot_draw_is_no_endless_loop(shape):
    assert math.isnan(draws.gamma(Rng(1), shape))
