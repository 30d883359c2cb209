"""A PettingZoo environment of turns (AEC) as a game. Players are numbered as in `possible_agents`."""

import random
from typing import Any

import numpy as np

from games.environments.episode import Episode, Redeal, Uncertain, discrete_actions, fingerprint
from mcts.extras import require


class PettingZooGame(Episode):
    """A game with neither luck nor secrets, whose results can be proven."""

    def __init__(self, env: Any, *settings: Any) -> None:
        self.seat_names = tuple(env.possible_agents)
        self._actions = [discrete_actions(env.action_space(agent)) for agent in self.seat_names]
        super().__init__(env, len(self.seat_names), *settings)
        self._is_over = _skip_the_finished(self.env)
        self._has_moved = True

    def player(self) -> int:
        return self.seat_names.index(self.env.agent_selection)

    def legal_actions(self) -> list[int]:
        env, actions = self.env, self._actions[self.player()]
        for told in (env.observe(env.agent_selection), env.infos[env.agent_selection]):
            if isinstance(told, dict) and "action_mask" in told:
                return (np.flatnonzero(told["action_mask"]) + actions.start).tolist()
        return list(actions)

    def _step(self, env: Any, action: int) -> tuple[list[float], bool]:
        env.step(action)
        return [env.rewards.get(agent, 0) for agent in self.seat_names], _skip_the_finished(env)


class _UncertainGame(PettingZooGame, Uncertain):
    def information_key(self) -> Any:
        observed = fingerprint(self.env.observe(self.env.agent_selection))
        return self._steps, self._totals[self.player()], observed

    def view(self, player: int) -> str:
        return str(self.env.observe(self.seat_names[player]))


def _skip_the_finished(env: Any) -> bool:
    """Give the turn to an agent that is still playing. Returns whether there is none."""
    while not all(env.terminations[agent] or env.truncations[agent] for agent in env.agents):
        if not (env.terminations[env.agent_selection] or env.truncations[env.agent_selection]):
            return False
        env.step(None)
    return True


def _redeal_rock_paper_scissors(env: Any, player: int, rng: random.Random) -> None:
    first, second = env.possible_agents
    if player == 1 and env.agent_selection == second:
        env.state[first] = rng.randrange(env.action_space(first).n)


def _redeal_poker(env: Any, player: int, rng: random.Random) -> None:
    table = env.env.game
    others = [seat for number, seat in enumerate(table.players) if number != player]
    hands = [seat.hand if isinstance(seat.hand, list) else [seat.hand] for seat in others]
    deck = table.dealer.deck = sorted(sum(hands, table.dealer.deck), key=str)
    rng.shuffle(deck)
    for seat in others:
        seat.hand = [deck.pop() for _ in seat.hand] if isinstance(seat.hand, list) else deck.pop()


_BOARD_GAMES = ("chess", "connect_four", "go", "tictactoe")
_REDEALS = {"rps": _redeal_rock_paper_scissors, "rlcard_envs": _redeal_poker}


def from_pettingzoo(
    env: Any,
    horizon: int | None = None,
    discount: float = 1.0,
    *,
    reward_range: tuple[float, float] | None = None,
    redeal: Redeal | None = None,
    all_visible: bool = False,
) -> PettingZooGame:
    """The rest of the game that `env` is in, for at most `horizon` moves. `env` is left as it is.

    An environment that is not known here needs `all_visible=True`, or a `redeal` for what it hides.
    """
    if not isinstance(env, require("pettingzoo", "pettingzoo").AECEnv):
        raise ValueError(f"{env!r} is not a PettingZoo environment of turns; parallel_to_aec() makes one")
    if not hasattr(env, "terminations") or getattr(env, "agent_selection", None) is None:
        raise ValueError("the environment has no game yet: call env.reset() first")
    family = type(env.unwrapped).__module__.removeprefix("pettingzoo.classic.").partition(".")[0]
    family = family if type(env.unwrapped).__module__.startswith("pettingzoo.") else ""
    if family in _BOARD_GAMES and redeal is None:
        is_bare = all(type(layer).__module__.startswith("pettingzoo.") for layer in _layers(env))
        limits = reward_range or ((-1.0, 1.0) if is_bare else None)  # a wrapper may change the rewards
        return PettingZooGame(env, horizon, discount, limits, None)
    redeal = redeal or _REDEALS.get(family)
    if redeal is None and not all_visible:
        raise ValueError(
            f"{env.unwrapped} may hide something from its players, which a search would see. Pass "
            "redeal=, a function that draws it anew, or all_visible=True if there is nothing of the kind"
        )
    return _UncertainGame(env, horizon, discount, reward_range, redeal)


def _layers(env: Any) -> list[Any]:
    return [env] if env is env.unwrapped else [env, *_layers(env.env)]
