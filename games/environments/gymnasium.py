"""A Gymnasium environment as a game for one."""

import copy
import random
from typing import Any, cast

import numpy as np

from games.environments.episode import Episode, Redeal, Uncertain, discrete_actions, fingerprint
from mcts.extras import require


class GymnasiumGame(Episode):
    """An environment without luck: a puzzle, in which the best line found can be followed."""

    _observation: Any = None

    def __init__(self, env: Any, *settings: Any) -> None:
        self._actions = discrete_actions(env.action_space)
        super().__init__(env, 1, *settings)

    def player(self) -> int:
        return 0

    def legal_actions(self) -> range:
        return self._actions

    def _adjust(self, env: Any) -> None:
        if env.unwrapped._np_random is None:  # it would otherwise be seeded by the system at its first use
            env.unwrapped.np_random = np.random.default_rng(cast(int, self._dice))
        # An environment may play a built-in rival by sampling this space, which has a generator of its own.
        space = env.unwrapped.action_space = copy.copy(env.unwrapped.action_space)
        space._np_random = env.unwrapped._np_random

    def _step(self, env: Any, action: int) -> tuple[tuple[float], bool]:
        self._observation, reward, terminated, truncated, _ = env.step(action)
        return (reward,), bool(terminated or truncated)


class _UncertainGame(GymnasiumGame, Uncertain):
    """The search plans on what it will observe, and never on the environment's own draws."""

    public_actions = True

    def information_key(self) -> Any:
        return self._steps, self._totals, fingerprint(self._observation)


def from_gymnasium(
    env: Any,
    horizon: int | None = None,
    discount: float = 1.0,
    *,
    reward_range: tuple[float, float] | None = None,
    redeal: Redeal | None = None,
    deterministic: bool = False,
) -> GymnasiumGame:
    """The rest of the episode that `env` is in, for at most `horizon` steps. `env` is left as it is.

    `deterministic` promises that steps involve neither luck nor anything hidden.
    """
    gymnasium = require("gymnasium", "gymnasium")
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"{env!r} is not a single Gymnasium environment, such as gymnasium.make() gives")
    if env.has_wrapper_attr("has_reset") and not env.get_wrapper_attr("has_reset"):
        raise ValueError("the environment has no episode yet: call env.reset() first")
    if redeal is None and getattr(env.unwrapped, "fickle_passenger", False):
        raise ValueError("Taxi hides whether its passenger is fickle: pass a `redeal` that draws it anew")
    if redeal is None and type(env.unwrapped).__module__ == "gymnasium.envs.toy_text.blackjack":
        redeal = _redeal_blackjack
    if deterministic and redeal:
        raise ValueError("an environment that hides something cannot be searched as deterministic")
    return (GymnasiumGame if deterministic else _UncertainGame)(env, horizon, discount, reward_range, redeal)


def _redeal_blackjack(env: Any, player: int, rng: random.Random) -> None:
    env.dealer[1] = min(rng.randint(1, 13), 10)
