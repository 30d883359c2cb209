"""What the games made of environments have in common: summed rewards, and copies that cost little."""

import pickle
import random
from collections.abc import Callable, Sequence
from typing import Any, Self

from games.environments.frozen import freeze
from mcts import mix
from mcts.settings import check_number

Redeal = Callable[[Any, int, random.Random], None]
"""`redeal(env, player, rng)` draws anew, in the unwrapped `env`, all that `player` cannot see."""


class Episode:
    """The rest of an episode. Each player's reward is the discounted sum of their step rewards from here.

    A copy stays frozen until it is used, so the search thaws one environment a simulation.
    """

    __slots__ = ("__dict__", "_env")  # the thawed environment is no part of what is copied or compared

    def __init__(
        self,
        env: Any,
        players: int,
        horizon: int | None,
        discount: float,
        reward_range: tuple[float, float] | None,
        redeal: Redeal | None,
    ) -> None:
        if horizon is not None:
            check_number("horizon", horizon, int, 1, 10**9)
        check_number("discount", discount, float, 0, 1)
        self.players, self.reward_range = players, reward_range
        self._horizon, self._discount, self._redeal = horizon, discount, redeal
        self._steps, self._totals, self._is_over = 0, (0.0,) * players, False
        self._frozen = freeze(env)[0]
        self._dice: int | bytes = 0  # a seed, or the pickled generators; never those of the real episode
        self._deals: tuple[tuple[int, int], ...] = ()  # (player, seed), to be made on thawing
        self._env: Any = None
        self._has_moved = False  # since it was frozen

    @property
    def env(self) -> Any:
        """This state's own environment, to be read and not changed."""
        if self._env is None:
            dice = self._dice
            self._env = self._frozen.thaw(
                self._frozen.seeded(dice) if isinstance(dice, int) else pickle.loads(dice)
            )
            for player, seed in self._deals if self._redeal else ():
                self._redeal(self._env.unwrapped, player, random.Random(seed))  # type: ignore[misc]
            self._adjust(self._env)
        return self._env

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__())
        return twin

    def apply(self, action: int) -> None:
        rewards, ended = self._step(self.env, action)
        weight = self._discount**self._steps
        self._totals = tuple(
            total + weight * float(r) for total, r in zip(self._totals, rewards, strict=True)
        )
        self._steps += 1
        self._is_over, self._has_moved = ended or self._steps == self._horizon, True

    def rewards(self) -> tuple[float, ...] | None:
        return self._totals if self._is_over else None

    def __getstate__(self) -> dict[str, Any]:
        if self._has_moved:
            self._frozen, generators = freeze(self._env)
            self._dice, self._deals, self._has_moved = pickle.dumps(generators), (), False
        return vars(self)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._env = None

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        return f"<{self.env.unwrapped}, {self._steps} steps on>"

    def _adjust(self, env: Any) -> None:
        """Make a thawed environment ready."""

    def _step(self, env: Any, action: int) -> tuple[Sequence[float], bool]:
        """Each player's reward, and whether the episode has ended."""
        raise NotImplementedError


class Uncertain(Episode):
    """An episode with luck or secrets: each simulation gets other draws."""

    def determinize(self, player: int, seed: int) -> Self:
        twin = self.copy()
        twin._dice, twin._deals = mix(seed), (*twin._deals, (player, seed))
        return twin


def fingerprint(observation: Any) -> Any:
    """Something that is equal for equal observations."""
    if isinstance(observation, dict):
        return tuple(map(fingerprint, observation.values()))
    if isinstance(observation, tuple | list):
        return tuple(map(fingerprint, observation))
    return observation.tobytes() if getattr(observation, "ndim", 0) else repr(observation)


def discrete_actions(space: Any) -> range:
    """The actions of a `Discrete` space."""
    if type(space).__name__ != "Discrete":
        raise ValueError(f"only a Discrete action space can be searched, not {space}")
    return range(int(space.start), int(space.start + space.n))
