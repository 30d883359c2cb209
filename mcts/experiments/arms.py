"""Bandit problems."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

DRIFT_PULLS = 20


class Arms(NamedTuple):
    """Each arm's mean reward in each phase. All phases but the last have an end."""

    means: tuple[tuple[float, ...], ...]  # [phase][arm]
    noise: Literal["none", "bernoulli", "gaussian"] = "none"
    ends: tuple[int, ...] = ()
    by_own_pulls: bool = False
    """Whether `ends` counts each arm's own pulls, rather than rounds."""

    @property
    def k(self) -> int:
        """How many arms there are."""
        return len(self.means[0])

    @property
    def gaps(self) -> list[float]:
        """How far each arm is from the best, in the last phase."""
        best = max(self.means[-1])
        return [best - mean for mean in self.means[-1]]

    @property
    def is_adversarial(self) -> bool:
        """Whether the rewards change with the round, so that the best arm is known only in hindsight."""
        return bool(self.ends) and not self.by_own_pulls

    def best_total(self, rounds: int) -> float:
        """What the best single arm of an adversarial problem pays in the first `rounds`."""
        edges = [0, *(min(end, rounds) for end in self.ends), rounds]
        return max(
            sum(means[arm] * (edges[phase + 1] - edges[phase]) for phase, means in enumerate(self.means))
            for arm in range(self.k)
        )


def constant(means: Sequence[float]) -> Arms:
    """Each arm always pays the same."""
    return Arms((tuple(means),))


def bernoulli(means: Sequence[float] = (0.6, 0.4)) -> Arms:
    """Each arm pays 1 or 0."""
    if not all(0 <= mean <= 1 for mean in means):
        raise ValueError("the means of Bernoulli and drifting arms must be from 0 to 1")
    return Arms((tuple(means),), "bernoulli")


def gaussian(means: Sequence[float] = (0.5, 0.0)) -> Arms:
    """Each arm's rewards are normal, with variance 1."""
    if not all(abs(mean) <= 1e6 for mean in means):
        raise ValueError("the means of Gaussian arms must be from -1e6 to 1e6")
    return Arms((tuple(means),), "gaussian")


def drifting(means: Sequence[float] = (0.6, 0.4)) -> Arms:
    """Bernoulli arms that mislead at first, as a subtree does: the best has the worst's mean, and so on."""
    order = sorted(range(len(means)), key=lambda arm: means[arm])
    opposite = dict(zip(order, reversed(order), strict=True))
    early = tuple(means[opposite[arm]] for arm in range(len(means)))
    return Arms((early, *bernoulli(means).means), "bernoulli", (DRIFT_PULLS,), by_own_pulls=True)


def switching(rounds: int) -> Arms:
    """The first arm pays 1 for a quarter of the rounds, and the second from then on."""
    return Arms(((1.0, 0.0), (0.0, 1.0)), ends=(rounds // 4,))


def adversarial(rounds: int) -> Arms:
    """A trap for policies that trust means: the arm that ends up best is first well sampled while it pays 0.

    Both pay 0 for a quarter of the rounds. Then the first pays 1/2; an eighth later the second pays 1.
    """
    return Arms(((0.0, 0.0), (0.5, 0.0), (0.5, 1.0)), ends=(rounds // 4, 3 * rounds // 8))
