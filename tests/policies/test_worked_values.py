"""Each policy against values worked out by hand, through the kernel that the search calls."""

import math

import pytest

import mcts
from mcts.policies import TIGHT_CP

LAPLACE, TIGHT, NARROW = mcts.UCTLaplace(), mcts.UCTLaplace(TIGHT_CP), mcts.UCT(cp=0.25)


def near(expected):
    return pytest.approx(expected, abs=1e-6)


def bias(policy, t, s, k, rewards=(0.5,), **settings):
    """Of an arm with `s` of the `t` pulls."""
    bandit = mcts.Bandit(policy, k, **settings)
    for pull in range(t):
        bandit.update(0 if pull < s else 1 + pull % (k - 1), rewards[pull % len(rewards)])
    return bandit.terms[0]


@pytest.mark.parametrize(
    ("t", "s", "k", "biases"),
    [
        (2, 1, 2, (1.177410, 2.632769, 1.316384, 0.416277)),
        (10, 3, 2, (1.238974, 1.810802, 0.905401, 0.438043)),
        (100, 10, 8, (0.959705, 1.316960, 0.658480, 0.339307)),
        (1000, 100, 3, (0.371692, 0.456444, 0.228222, 0.131413)),
    ],
)
def test_confidence_radii(t, s, k, biases):
    policies = (mcts.UCB1(), mcts.UCT(), LAPLACE, TIGHT, NARROW)
    assert [bias(policy, t, s, k) for policy in policies] == near([biases[0], *biases])


@pytest.mark.parametrize("s", [4095, 4096, 4097, 5000])
def test_radii_do_not_jump_where_the_tables_end(s):
    t = s + 1
    assert bias(mcts.UCT(), t, s, 2) == near(math.sqrt(2 * math.log(t) / s))
    assert bias(LAPLACE, t, s, 2) == near(math.sqrt(2 * (1 + 1 / s) * math.log(2 * t * math.sqrt(s + 1)) / s))


def test_ucb_delta():
    assert bias(mcts.UCBDelta(1e-6), 12, 10, 2) == near(1.662258)
    assert bias(mcts.UCBDelta(horizon=1000), 12, 10, 2) == near(1.662258)
    assert bias(mcts.UCBDelta(), 1000, 10, 2) == near(1.662258)


def test_ucb1_tuned():
    assert bias(mcts.UCB1Tuned(), 1000, 900, 2, rewards=(0.2, 0.8)) == near(0.040518)  # variance 0.09
    assert bias(mcts.UCB1Tuned(), 10, 4, 2) == near(math.sqrt(math.log(10) / 4 / 4))  # capped at 1/4


def test_puct():
    assert bias(mcts.PUCT(), 9, 2, 3) == near(1 / 3 * 3 / 3)
    assert bias(mcts.PUCT(c=2), 16, 3, 2, priors=(3, 1)) == near(2 * 0.75 * 4 / 4)


def test_puct_starts_with_the_largest_prior_and_values_an_untried_arm_at_a_half():
    def second_choice(reward):
        bandit = mcts.Bandit(mcts.PUCT(), 3, priors=(0.2, 0.5, 0.3))
        assert bandit.choose() == 1
        bandit.update(1, reward)
        return bandit.choose()

    assert (second_choice(0.54), second_choice(0.56)) == (2, 1)  # 0.5 + 0.3 against the reward + 0.25


def test_thompson_chooses_by_the_posterior_and_has_no_sweep():
    bandit = mcts.Bandit(mcts.Thompson(), 2, seed=1)
    for reward in (1, 1, 0.5, 0.5):
        bandit.update(0, reward)
    # Beta(4, 2) beats a uniform number as often as its mean.
    assert sum(bandit.choose() == 0 for _ in range(20_000)) / 20_000 == pytest.approx(4 / 6, abs=0.014)


@pytest.mark.parametrize(
    ("policy", "first_loss", "next_probability", "second_loss", "final"),
    [
        (mcts.EXP3(eta=0.5), 2.4, 0.434557, 1.150597, (0.161608, 0.301834, 0.536558)),
        (mcts.EXP3IX(eta=0.5), 1.371429, 0.399404, 0.769937, (0.230624, 0.311543, 0.457833)),
        (mcts.EXP3(), 2.4, 0.424072, 1.179045, (0.206401, 0.316208, 0.477392)),
        (mcts.EXP3IX(), 1.258045, 0.387038, 0.831961, (0.269360, 0.312597, 0.418044)),
        (mcts.EXP3IX(eta=0.5, gamma=0.0), 2.4, 0.434557, 1.150597, (0.161608, 0.301834, 0.536558)),
    ],
)
def test_exponential_weights(policy, first_loss, next_probability, second_loss, final):
    bandit = mcts.Bandit(policy, 3)
    bandit.update(0, 0.2)
    assert bandit.terms[1] == near(next_probability)
    bandit.update(1, 0.5)
    assert bandit.memories == near([first_loss, second_loss, 0])
    assert bandit.terms == near(final)


@pytest.mark.parametrize(
    ("policy", "eta"),
    [
        (mcts.EXP3(horizon=100), math.sqrt(math.log(3) / 300)),
        (mcts.EXP3(horizon=100, scale=3), 3 * math.sqrt(math.log(3) / 300)),
        (mcts.EXP3(scale=3), 3 * math.sqrt(math.log(3) / 6)),
        (mcts.EXP3(eta=0.5, scale=3, horizon=100), 0.5),
        (mcts.EXP3IX(horizon=100), math.sqrt(2 * math.log(4) / 300)),
        (mcts.EXP3IX(scale=3), 3 * math.sqrt(math.log(3) / 6)),
    ],
)
def test_learning_rates(policy, eta):
    bandit = mcts.Bandit(policy, 3)
    bandit.update(0, 0.2)
    assert math.log(bandit.terms[1] / bandit.terms[0]) / bandit.memories[0] == near(eta)


@pytest.mark.parametrize("losses", [(1e6, 1e6 + 1, 2e6), (2e6, 1e6 + 1, 1e6), (1e6, 2e6, 1e6 + 1)])
def test_huge_losses_neither_overflow_nor_let_a_hopeless_arm_be_chosen(losses):
    bandit = mcts.Bandit(mcts.EXP3(eta=1.0), 3, seed=0, reward_range=None)
    while {bandit.choose(), bandit.choose(), bandit.choose()} != {0, 1, 2}:
        pass
    for arm, loss in enumerate(losses):
        bandit.update(arm, 1 - loss / 3)  # each was chosen with probability 1/3
    assert bandit.terms == near([{1e6: 0.731059, 1e6 + 1: 0.268941, 2e6: 0}[loss] for loss in losses])
    counts = [0, 0, 0]
    for _ in range(5000):
        counts[bandit.choose()] += 1
    assert counts[losses.index(2e6)] == 0
    assert counts[losses.index(1e6)] / 5000 == pytest.approx(0.731, abs=0.025)


class OneMove:
    """The constant bandit, as a game."""

    players, reward_range = 1, (0, 1)

    def __init__(self, paid=None):
        self.paid = paid

    def player(self):
        return 0

    def legal_actions(self):
        return range(3)

    def play(self, action):
        return OneMove(((0.9, 0.6, 0.2)[action],))

    def rewards(self):
        return self.paid


@pytest.mark.parametrize(
    ("policy", "first_arms", "after_1000", "guard"),
    [
        (mcts.UCB1(), "01201020100102010010", [902, 77, 21], [28, 11, 5]),
        (mcts.UCT(), "01201020100102010010", [902, 77, 21], [28, 11, 5]),
        (LAPLACE, "01201201020101020100", [874, 98, 28], [22, 11, 6]),
        (TIGHT, "01201020100100020100", [955, 36, 9], [10, 4, 3]),
        (NARROW, "01200010000001000000", [981, 15, 4], [21, 4, 1]),
    ],
)
def test_constant_rewards_on_a_bandit_and_in_a_tree(policy, first_arms, after_1000, guard):
    """Taking t + 1 for t gives the same counts after 1,000 pulls, but not the guard's."""
    bandit, pulled = mcts.Bandit(policy, 3), []
    for _ in range(1000):
        pulled.append(bandit.choose())
        bandit.update(pulled[-1], (0.9, 0.6, 0.2)[pulled[-1]])
    assert "".join(map(str, sorted(pulled[:3]) + pulled[3:20])) == first_arms
    assert [pulled[: sum(guard)].count(arm) for arm in range(3)] == guard
    assert bandit.visits == after_1000
    for counts in (guard, after_1000):
        children = mcts.Agent.textbook(policy).search(OneMove(), sum(counts)).children
        assert [(child.action, child.visits) for child in children] == list(enumerate(counts))
