import numpy as np
import pytest
from scipy import stats

import mcts
from mcts.experiments import arms, regret
from mcts.experiments.bounds import regret_bound
from mcts.experiments.simulation import simulate, stream_seed
from mcts.policies import POLICIES, TIGHT_CP


@pytest.mark.parametrize(
    ("policy", "mean", "deviation"),
    [(mcts.UCB1(), 309, 71), (mcts.UCTLaplace(), 397, 81), (mcts.UCTLaplace(TIGHT_CP), 118.5, 48)],
)
def test_pulls_of_the_worse_coin_agree_with_an_independent_simulation(policy, mean, deviation):
    pulls = simulate(policy, arms.bernoulli(), [10_000], 400).pulls[:, 0, 1]
    assert pulls.mean() == pytest.approx(mean, abs=4 * deviation / 20)
    assert pulls.std() == pytest.approx(deviation, rel=0.15)


@pytest.mark.parametrize("name", POLICIES)
def test_the_simulation_pulls_as_the_step_by_step_bandit_does(name):
    problem = arms.Arms(((0.9, 0.6, 0.2), (0.1, 0.5, 0.8)), ends=(60,))
    runs, bandit = simulate(POLICIES[name], problem, range(1, 201), 2, seed=7), mcts.Bandit(POLICIES[name], 3)
    bandit._machine.rng.state = stream_seed(7, 1, 3)
    for t in range(200):
        arm = bandit.choose()
        bandit.update(arm, problem.means[t >= 60][arm])
        assert bandit.visits == runs.pulls[1, t].tolist()


def test_gaussian_rewards_are_standard_normal_about_their_mean():
    rewards = np.diff(simulate(mcts.UCT(), arms.gaussian((3, 3)), range(1, 200_001), 1).rewards[0])
    assert stats.kstest(rewards, stats.norm(3).cdf).pvalue > 0.001
    assert (abs(rewards - 3) > 3.5).sum() == pytest.approx(93, abs=35)


def test_drift_goes_by_each_arms_own_pulls():
    runs = simulate(mcts.EXP3(eta=1e-9), arms.drifting((1, 0.0)), [200], 20)
    assert (
        runs.rewards[:, 0] == runs.pulls[:, 0, 0]
    ).all()  # the second pays the 20 that the first withholds
    assert arms.drifting((0.5, 0.9, 0.1)).means[0] == (0.5, 0.1, 0.9)


def test_regret_against_an_adversary_is_to_the_best_arm_so_far():
    assert [arms.switching(100).best_total(rounds) for rounds in (10, 25, 40, 100)] == [10, 25, 25, 75]
    assert [arms.adversarial(80).best_total(rounds) for rounds in (20, 30, 40, 80)] == [0, 5, 10, 50]


def test_the_adversary_traps_index_policies_but_not_exp3():
    (problem,) = regret.study(problems=["adversarial"], runs=10)
    for curve in problem.curves:
        if curve.policy.startswith("exp3"):
            assert curve.regret[-1] < curve.bound[-1] < 1000
        else:
            assert (curve.regret[-1] > 2000, curve.bound) == (True, None)


def test_jobs_change_nothing_and_the_seed_does():
    def study(**settings):
        return regret.study(["ucb1"], ["bernoulli"], runs=450, **settings)

    assert study(jobs=1) == study(jobs=2) != study(seed=1)


@pytest.mark.parametrize(
    ("policy", "problem", "bound"),
    [
        (mcts.UCT(), arms.bernoulli(), 0.2 * 1846),
        (mcts.UCB1(), arms.bernoulli((0.4, 0.6, 0.6, 0.4)), 0.4 * 1846),
        (mcts.UCT(), arms.drifting(), 0.2 * 3084),
        (mcts.UCTLaplace(TIGHT_CP), arms.drifting(), 0.2 * 2046),
        (mcts.UCBDelta(horizon=10_000), arms.gaussian(), 296),
        (mcts.EXP3(horizon=10_000), arms.constant((0.9, 0.6, 0.2)), 363),
        (mcts.EXP3IX(horizon=10_000), arms.switching(10_000), 864),
        (mcts.UCT(0.5), arms.bernoulli(), None),
        (mcts.UCTLaplace(0.3), arms.bernoulli(), None),
        (mcts.UCB1(), arms.gaussian(), None),
        (mcts.UCB1(), arms.switching(10_000), None),
        (mcts.UCBDelta(horizon=10), arms.gaussian(), None),
        (mcts.EXP3(), arms.bernoulli(), None),
        (mcts.EXP3(horizon=10_000), arms.drifting(), None),
        (mcts.Thompson(), arms.bernoulli(), None),
    ],
)
def test_a_bound_is_given_only_where_its_assumptions_hold(policy, problem, bound):
    found = regret_bound(policy, problem, 10_000)
    assert found is None if bound is None else found.at(10_000) == pytest.approx(bound, rel=0.002)
