"""A check's result, and the apparatus that every check works with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mcts.experiments import pgame
from mcts.experiments.arms import Arms
from mcts.experiments.regret import regret_of
from mcts.experiments.sampling import mean_and_error
from mcts.experiments.simulation import Runs, simulate
from mcts.policies import EXP3, Arm, Pull

ROUNDS = 10_000
STANDARD_ERRORS = 4
_ROUNDING = 1e-9


@dataclass
class Check:
    """`holds` says whether `measured` is on the right side of `bound`, give or take `allowance`.

    `verdict` judges the result itself: "holds", "fails", "false" (by a counterexample), "unproven", or
    "consistent" for a limit, which no finite run can test.
    """

    result: str
    """Its place in the papers. "3/Thm 4" is Theorem 4 of the report's chapter 3."""
    claim: str
    setting: str
    measured: float
    bound: float
    relation: str = "<="
    allowance: float = _ROUNDING
    verdict: str = ""
    note: str = ""
    holds: bool = field(init=False)

    def __post_init__(self) -> None:
        self.measured, self.bound = float(self.measured), float(self.bound)
        excess = self.measured - self.bound if self.relation == "<=" else self.bound - self.measured
        self.holds = bool(excess <= self.allowance)

    def judged(self, if_it_holds: str = "holds", if_not: str = "fails", note: str = "") -> "Check":
        """This check, with the verdict that its measurement supports."""
        self.verdict, self.note = if_it_holds if self.holds else if_not, note
        return self


def of_mean(result: str, claim: str, setting: str, samples: Any, bound: float, relation: str = "<=") -> Check:
    """A bound on an expectation."""
    mean, error = mean_and_error(samples)
    return Check(result, claim, setting, mean, bound, relation, STANDARD_ERRORS * float(error)).judged()


def of_frequency(result: str, claim: str, setting: str, happened: Any, delta: float) -> Check:
    """A bound on a probability."""
    allowance = STANDARD_ERRORS * math.sqrt(delta * (1 - delta) / len(happened))
    return Check(result, claim, setting, happened.mean(), delta, "<=", allowance).judged()


class Lab:
    """Checks reach policies and formulas only through here, so that a test can sabotage any of them."""

    def __init__(self, runs: int = 2000, seed: int = 0, jobs: int | None = None) -> None:
        self.runs, self.seed, self.jobs = runs, seed, jobs
        self._played: dict[Any, Runs] = {}

    def play(self, policy: Any, arms: Arms, marks: Sequence[int] = (ROUNDS,), runs: int = 0) -> Runs:
        """A bandit's runs. Many checks look at the same ones."""
        key = (type(policy), policy, arms, marks, runs)
        if key not in self._played:
            self._played[key] = simulate(
                policy, arms, marks, runs or self.runs, seed=self.seed, jobs=self.jobs
            )
        return self._played[key]

    def regret(self, policy: Any, arms: Arms) -> Any:
        """Each run's, at the end."""
        return regret_of(self.play(policy, arms), arms)[:, -1]

    def search(self, policy: Any, game: Any = None) -> pgame.Curve:
        """The P-game study, on trees of branching 4 and depth 4."""
        trees = max(self.runs // 2, 100)
        return pgame.study(
            [policy], 4, 4, trees=trees, runs=1, seed=self.seed, jobs=self.jobs, game=game
        ).curves[0]

    def bias(self, policy: Any, t: int, s: int, k: int = 2) -> float:
        """What the policy adds to the mean of an arm with `s` pulls."""
        blank, log_t = Arm._make([0] * len(Arm._fields)), math.log(t)
        return policy.score(
            blank._replace(visits=s, t=t, k=k, log_t=log_t, root_log_t=log_t**0.5, inverse_root=s**-0.5)
        )

    def estimate(self, reward: float, probability: float) -> float:
        """EXP3's estimate of the reward of the arm that it pulled. Of each other arm it is 1."""
        return 1 - EXP3().remember(Pull(reward, 0.0, probability, 0, 2))

    def hoeffding(self, excess: float, terms: int) -> float:
        """The bound on the chance that a sum of terms in 0..1 is that far above its mean."""
        return math.exp(-2 * excess**2 / terms)

    def above_exp(self, z: Any) -> Any:
        """The polynomial that the notes put in place of `exp(z)`."""
        return 1 + z + z**2
