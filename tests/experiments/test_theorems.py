"""Each check passes as it stands, and fails when what it checks is sabotaged."""

import math
from typing import NamedTuple

import numpy as np
import pytest

import games
import mcts
from mcts.experiments import theorems
from mcts.experiments.simulation import Runs
from mcts.experiments.theorems import Lab, confidence, exponential_weights, index_policies, trees

RUNS = 100


@pytest.fixture(scope="module")
def checks():
    return theorems.study(runs=RUNS)


def test_the_verdicts(checks):
    others = [(check.result, check.verdict, check.holds) for check in checks if check.verdict != "holds"]
    assert others == [
        ("3/Remark 1", "consistent", True),
        ("3/Thm 7", "false", False),
        ("4/Thm 6", "false", False),
        ("3/Thm 8", "false", False),
        ("3/Thm 9", "unproven", False),
        ("4/Thm 8", "unproven", False),
    ]
    assert all(check.note for check in checks if check.verdict != "holds")


@pytest.mark.parametrize(
    ("result", "measured", "bound"),
    [
        ("(1.1)-(1.4), (1.12)", 0.0072, 0.05),
        ("2/Fact 2, (3.10), (3.11)", 0.028, 0.135),
        ("(2.8), (2.9), (3.4), (3.5)", 0.0105, 0.0625),
        ("(3.6), 4/Lemma 9, (4.5), (4.6)", 0.012, 0.05),
        ("(1.14)", 57, 296),
        ("2/Thm 1, (2.11)", 309, 1846),
        ("3/Remark 1", 309, 114),
        ("3/Thm 4", 344, 3084),
        ("4/Thm 3", 430, 7980),
        ("notes, theorem", 188, 363),
    ],
)
def test_figures_agree_with_an_independent_computation(checks, result, measured, bound):
    check = next(check for check in checks if check.result == result)
    assert abs(check.measured - measured) <= max(check.allowance, 0.02 * measured)
    assert check.bound == pytest.approx(bound, rel=0.005)


def test_the_counterexamples(checks):
    first, second, third = (check for check in checks if check.verdict == "false")
    assert (first.measured, round(first.bound)) == (-109, -428)
    assert (second.measured, round(second.bound)) == (-80, -275)
    assert "980,085" in third.note
    assert [check.bound for check in checks if "rho" in check.claim] == [16, 20]


def playing(substitute, runs=RUNS):
    class Substituted(Lab):
        def play(self, policy, *arguments):
            return super().play(substitute, *arguments)

    return Substituted(runs)


def replacing(name, method):
    return type("Sabotaged", (Lab,), {name: method})(RUNS)


def half_radius(lab, *arguments):
    return Lab.bias(lab, *arguments) / 2


def oracle(lab, policy, arms):
    return Runs(None, np.full((RUNS, 1, 2), (10_000, 0)), None)


@mcts.compiled
class Unweighted(NamedTuple):
    def log_weight(self, arm):
        return -math.sqrt(math.log(3) / 30_000) * arm.memory

    def remember(self, pull):
        return pull.memory + 1 - pull.reward


@mcts.compiled
class MinMaximises(games.PGame):
    def rewards(self):
        won = 0.5 + 0.5 * (self.score > 0) - 0.5 * (self.score < 0)
        return None if self.ply < self.depth else (won, won)

    def from_seed(self, seed):
        return self._replace(seed=seed)


GREEDY = playing(mcts.UCT(cp=0))

SABOTAGES = {
    confidence.gaussian_radius: replacing("bias", half_radius),
    confidence.gaussian_union: type("Halved", (Lab,), {"bias": half_radius})(2000),
    confidence.hoeffding: replacing("hoeffding", lambda lab, a, n: math.exp(-4 * a * a / n)),
    confidence.ucb1_radius: replacing("bias", half_radius),
    confidence.laplace_radius: replacing(
        "bias", lambda lab, policy, t, s, k: math.sqrt(math.log(t) / (2 * s))
    ),
    index_policies.decomposition: replacing(
        "regret", lambda lab, *problem: lab.play(*problem).pulls[:, -1, 1]
    ),
    index_policies.good_event: playing(mcts.UCBDelta(delta=1e-128)),  # four times the radius
    index_policies.ucb_delta_regret: playing(mcts.UCT(cp=0), 400),
    index_policies.ucb1_pulls: playing(mcts.UCT(cp=0), 1000),
    index_policies.least_regret: replacing("play", oracle),
    index_policies.pulls_under_drift: GREEDY,
    index_policies.payoff_bias: playing(mcts.UCT(cp=0), 1000),
    index_policies.least_pulls: GREEDY,
    index_policies.concentration: playing(mcts.UCT(cp=0), 200),
    index_policies.failure: GREEDY,
    trees.root_failure: type("Helped", (Lab,), {"search": lambda lab, p: Lab.search(lab, p, MinMaximises)})(
        600
    ),
    exponential_weights.estimator: replacing("estimate", lambda lab, reward, probability: reward),
    exponential_weights.quadratic: replacing("above_exp", lambda lab, z: 1 + z + z**2 / 2),
    exponential_weights.second_moment: replacing("estimate", lambda lab, x, p: 1 - (1 - x) / p**2),
    exponential_weights.exp3_regret: playing(Unweighted()),
    exponential_weights.exp3_ix_regret: playing(mcts.EXP3(horizon=10_000), 600),
}


@pytest.mark.parametrize("check", SABOTAGES, ids=lambda check: check.__name__)
def test_each_check_fails_under_its_sabotage(check):
    verdicts = [row.verdict for row in check(SABOTAGES[check])]
    if check is index_policies.pulls_under_drift:  # the report's own bound is so loose that greed meets it
        assert verdicts == ["fails", "holds", "fails"]
    else:
        assert set(verdicts) == {"fails"}


def test_only_counterexamples_have_no_sabotage():
    assert {check.__name__ for check in theorems.CHECKS if check not in SABOTAGES} == {
        "concentration_counterexample",
        "failure_counterexample",
        "bias_rate",
    }
