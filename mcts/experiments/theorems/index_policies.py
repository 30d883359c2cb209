"""What the report claims of UCB, UCT and UCT-Laplace on one bandit."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from mcts.experiments import bounds
from mcts.experiments.arms import bernoulli, constant, drifting, gaussian
from mcts.experiments.sampling import mean_and_error
from mcts.experiments.theorems.lab import ROUNDS, STANDARD_ERRORS, Check, Lab, of_frequency, of_mean
from mcts.policies import TIGHT_CP, UCB1, UCT, UCBDelta, UCTLaplace

_COINS, _GAP, _ON_COINS = bernoulli((0.6, 0.4)), 0.2, "Bernoulli(0.6, 0.4)"
_NORMALS, _NORMAL_GAP, _ON_NORMALS = gaussian((0.5, 0.0)), 0.5, "Gaussian(0.5, 0)"
_STRAYS = "the total payoff strays by O(sqrt(n ln(1/delta))) with probability <= delta"
_LAPLACE, _TIGHT = UCTLaplace(), UCTLaplace(TIGHT_CP)


def decomposition(lab: Lab) -> Iterator[Check]:
    missed = 0.6 * ROUNDS - lab.play(UCB1(), _COINS).rewards[:, -1]
    mean, error = mean_and_error(missed - lab.regret(UCB1(), _COINS))
    claim = "regret is the sum of gaps times expected pulls (the difference, against 4 standard errors)"
    yield Check("(1.5)", claim, f"UCB1, {_ON_COINS}", abs(mean), STANDARD_ERRORS * error).judged()


def good_event(lab: Lab) -> Iterator[Check]:
    """The worst of all runs is at least the worst of the good ones."""
    most = lab.play(UCBDelta(horizon=ROUNDS), _NORMALS).pulls[:, -1, 1].max()
    bound = 1 + 8 * math.log(ROUNDS**2) / _NORMAL_GAP**2
    claim = "on the good event a worse arm has <= 1 + 8 ln(1/delta) / gap^2 pulls"
    yield Check("(1.6)-(1.11)", claim, f"UCB(delta), {_ON_NORMALS}, worst run", most, bound).judged()


def ucb_delta_regret(lab: Lab) -> Iterator[Check]:
    regret, bound = (
        lab.regret(UCBDelta(horizon=ROUNDS), _NORMALS),
        bounds.ucb_delta_regret(ROUNDS, _NORMAL_GAP),
    )
    yield of_mean("(1.14)", "regret <= 3 gap + 16 ln n / gap", f"UCB(delta), {_ON_NORMALS}", regret, bound)


def ucb1_pulls(lab: Lab) -> Iterator[Check]:
    pulls = lab.play(UCB1(), _COINS).pulls[:, -1, 1]
    claim = "a worse arm expects <= 8 ln n / gap^2 + 1 + pi^2/3 pulls"
    yield of_mean("2/Thm 1, (2.11)", claim, f"UCB1, {_ON_COINS}", pulls, bounds.ucb1_pulls(ROUNDS, _GAP))


def least_regret(lab: Lab) -> Iterator[Check]:
    divergence = 0.4 * math.log(0.4 / 0.6) + 0.6 * math.log(0.6 / 0.4)
    pulls, bound = lab.play(UCB1(), _COINS).pulls[:, -1, 1], math.log(ROUNDS) / divergence
    check = of_mean(
        "3/Remark 1", "a worse arm expects >= ln n / KL pulls", f"UCB1, {_ON_COINS}", pulls, bound, ">="
    )
    yield check.judged("consistent", note="This is a limit as n grows, which no finite run can test.")


def pulls_under_drift(lab: Lab) -> Iterator[Check]:
    arms, claim = drifting((0.6, 0.4)), "under drift a worse arm still expects O(ln n) pulls"
    settled = bounds.settling_pulls(arms, 1)
    pulls, bound = lab.play(UCT(), arms).pulls[:, -1, 1], bounds.uct_pulls(ROUNDS, _GAP, UCT().cp, settled)
    yield of_mean("3/Thm 4", claim, "UCT, drifting arms", pulls, bound)
    for name, policy in (("Laplace", _LAPLACE), ("tight Laplace", _TIGHT)):
        pulls, bound = (
            lab.play(policy, arms).pulls[:, -1, 1],
            bounds.laplace_pulls(ROUNDS, _GAP, policy.cp, 2, settled),
        )
        yield of_mean("4/Thm 3", claim, f"{name}, drifting arms", pulls, bound).judged(
            note="The proof drops a factor 1 + 1/s, and leaves d and delta undefined; we take K and 1/n."
        )


def payoff_bias(lab: Lab) -> Iterator[Check]:
    claim = "the mean payoff is within O(K ln n / n) of the best mean"
    for result, name, policy, pulls in (
        ("3/Thm 5", "UCT", UCB1(), bounds.ucb1_pulls(ROUNDS, _GAP)),
        ("4/Thm 4", "tight Laplace", _TIGHT, bounds.laplace_pulls(ROUNDS, _GAP, TIGHT_CP, 2)),
    ):
        bias = 0.6 - lab.play(policy, _COINS).rewards[:, -1] / ROUNDS
        yield of_mean(result, claim, f"{name}, {_ON_COINS}", bias, _GAP * pulls / ROUNDS)


def least_pulls(lab: Lab) -> Iterator[Check]:
    m = ROUNDS // 2 - 1
    for result, name, policy in (("3/Thm 6", "UCT", UCB1()), ("4/Thm 5", "Laplace", _LAPLACE)):
        floor = next(s for s in count(1) if lab.bias(policy, m, s) <= 1 + lab.bias(policy, m, m))
        least, setting = lab.play(policy, _COINS).pulls.min(), f"{name}, {_ON_COINS}, worst run"
        yield Check(result, "every arm gets >= rho ln n pulls", setting, least, floor, ">=").judged(
            note="The report proves no floor. This one compares the indices at the most-pulled arm's last "
            "pull: with m = ceil(n/K) - 1, every arm's s has c(m, s) <= 1 + c(m, m)."
        )


def concentration(lab: Lab) -> Iterator[Check]:
    delta, long, n = 0.05, 10 * ROUNDS, ROUNDS
    for result, name, runs, reach in (
        (
            "3/Thm 7",
            "UCT",
            lab.play(UCB1(), _COINS, (long,), lab.runs // 2),
            9 * math.sqrt(2 * long * math.log(2 / delta)),
        ),
        (
            "4/Thm 6",
            "Laplace",
            lab.play(_LAPLACE, _COINS),
            math.sqrt(2 * (n + 1) * math.log(math.sqrt(n + 1) / delta)),
        ),
    ):
        strays = runs.rewards[:, -1] - runs.rewards[:, -1].mean()
        side = max(strays >= reach, strays <= -reach, key=np.sum)
        claim = f"{_STRAYS}, at a moderate delta"
        yield of_frequency(
            result, claim, f"{name}, {_ON_COINS}, n={runs.marks[-1]:,}, delta={delta}", side, delta
        )


def concentration_counterexample(lab: Lab) -> Iterator[Check]:
    """No sampling can see this, so the unlucky run is played out, and its probability is computed."""
    for result, name, policy, n in (
        ("3/Thm 7", "UCT", UCB1(), 10**6),
        ("4/Thm 6", "Laplace", _LAPLACE, ROUNDS),
    ):
        unlucky = lab.play(policy, constant((0.0, 0.5)), (n,), 1)
        zeros = int(unlucky.pulls[0, -1, 0])
        if policy is _LAPLACE:
            shortfall = 0.9 * n - 0.4 * bounds.laplace_pulls(n, 0.4, _LAPLACE.cp, 2) - unlucky.rewards[0, -1]
            log_allowed = math.log(n + 1) / 2 - shortfall**2 / (2 * (n + 1))
        else:
            shortfall = 0.9 * n - 0.4 * bounds.ucb1_pulls(n, 0.4) - unlucky.rewards[0, -1]
            log_allowed = math.log(2) - (shortfall / 9) ** 2 / (2 * n)
        allowed, setting = log_allowed / math.log(10), f"{name}, Bernoulli(0.9) and constant 0.5, n={n:,}"
        yield Check(result, f"{_STRAYS}, at every delta (as log10)", setting, -zeros, allowed).judged(
            if_not="false",
            note=f"With probability 1e-{zeros} the better arm pays 0 on its first {zeros} pulls, and {name} "
            f"drops it for good. The total then falls short by over {int(shortfall):,}, to which the theorem "
            f"allows 1e{math.ceil(allowed)}. Its proof takes a policy's pulls to be independent.",
        )


def failure(lab: Lab) -> Iterator[Check]:
    for result, name, policy in (("3/Thm 8", "UCT", UCB1()), ("4/Thm 7", "Laplace", _LAPLACE)):
        pulls = lab.play(policy, _COINS, (1001,)).pulls[:, -1]
        claim = "the chance that the most-pulled arm is wrong tends to 0"
        yield of_frequency(result, claim, f"{name}, {_ON_COINS}, n=1,001", pulls[:, 1] > pulls[:, 0], 0.01)


def failure_counterexample(lab: Lab) -> Iterator[Check]:
    rounds = range(900_000, 1_000_001)
    is_wrong = np.diff(lab.play(UCB1(), constant((0.9, 0.6)), rounds, 1).pulls[0, :, 1])
    claim = "the chance that the arm pulled is wrong tends to 0"
    setting = f"UCT, constant (0.9, 0.6), worst round from {rounds[0]:,} to {rounds[-1]:,}"
    latest = rounds[len(is_wrong) - int(is_wrong[::-1].argmax())]
    yield Check("3/Thm 8", claim, setting, is_wrong.max(), 0.01).judged(
        if_not="false",
        note=f"The worse arm is pulled with certainty in round {latest:,}, and by 3/Thm 6 that never stops. "
        "The theorem is true of the arm recommended, not of the arm pulled.",
    )


CHECKS = (
    decomposition,
    good_event,
    ucb_delta_regret,
    ucb1_pulls,
    least_regret,
    pulls_under_drift,
    payoff_bias,
    least_pulls,
    concentration,
    concentration_counterexample,
    failure,
    failure_counterexample,
)
