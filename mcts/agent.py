"""The agent: budgets, seeds and tree reuse around the compiled loop."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from mcts import conformance, game, shortest
from mcts.actions import place_of
from mcts.best_line import Planned, follow_best_line
from mcts.bits import mix
from mcts.core import engine as engines
from mcts.core import pool
from mcts.core.engine import Engine
from mcts.core.plan import Plan
from mcts.native.marker import is_compiled
from mcts.policies import UCT
from mcts.reading import read_result
from mcts.result import Result
from mcts.settings import TEXTBOOK, Settings, check_number, check_settings, make_plan

if TYPE_CHECKING:
    from mcts.background import Search

UNLIMITED = 1 << 60
_MOST_SECONDS = 10**9
_PROGRESS_INTERVAL = 100_000_000  # nanoseconds
_FORCED_MOVE_SIMULATIONS = 256
_FORCED_MOVE_TIME = 1_000_000
_LOADING_TIME = 50_000_000
_MOST_PLANS = 256

_plans: dict[Any, Plan] = {}


class Agent:
    """A player that keeps its tree from one move to the next. docs/embedding.md describes each setting.

    A setting left at None takes the game's `search_defaults`, or else what has measured strongest.
    """

    _engine: Engine | None = None

    def __init__(
        self,
        policy: Any = None,
        *,
        seed: int | None = None,
        threads: int = 1,
        memory_mb: float = 512,
        playout_limit: int | None = None,
        proofs: bool | None = None,
        transpositions: bool | None = None,
        reuse: bool | None = None,
        decisive: bool | None = None,
        rave: bool | None = None,
        minimax: float | None = None,
        early_stop: bool | None = None,
        widening: bool | None = None,
        best_line: bool | None = None,
        knowledge: bool | None = None,
        final: str | None = None,
        noise: float = 0.0,
        temperature: float = 0.0,
        evaluate: Callable[[Any], Any] | None = None,
        priors: Callable[[Any], Any] | None = None,
        batch: Callable[[list[Any]], Any] | None = None,
        batch_size: int = 16,
    ) -> None:
        self._settings = Settings(
            *(
                policy,
                threads,
                memory_mb,
                playout_limit,
                proofs,
                transpositions,
                reuse,
                decisive,
                rave,
                minimax,
            ),
            *(early_stop, widening, best_line, knowledge, final, noise, temperature),
            *(evaluate, priors, batch, batch_size),
        )
        check_settings(self._settings)
        self._busy = threading.Lock()
        self.reset(seed)

    @classmethod
    def textbook(cls, policy: Any = None, seed: int | None = None, **settings: Any) -> Agent:
        """The algorithm of the papers and nothing else; by default UCT. `settings` add to it."""
        return cls(UCT() if policy is None else policy, seed=seed, **TEXTBOOK | settings)

    @property
    def threads(self) -> int:
        """The most that a search uses. A tournament keeps as many cores free for it."""
        return int(self._settings.threads)

    def reset(self, seed: int | None = None) -> None:
        """Forget the tree, and start again from `seed` (a random one if None)."""
        if seed is not None and not hasattr(seed, "__index__"):
            raise ValueError(f"seed must be a whole number, not {seed!r}")
        self._seed = int.from_bytes(os.urandom(8)) if seed is None else int(seed)
        self._planned: Planned | None = None
        if self._engine is not None:
            self._engine.has_tree = False

    def search(
        self,
        state: Any,
        simulations: int | None = None,
        seconds: float | None = None,
        *,
        player: int | None = None,
        actions: Iterable[Any] | None = None,
        progress: Callable[[Result], bool | None] | None = None,
    ) -> Result:
        """Search until either budget ends; with neither, for one second.

        `player` says whose move is wanted at a simultaneous node. `actions` limits the moves considered.
        `progress` gets the result so far ten times a second, and stops the search by returning True.
        """
        seconds = 1.0 if simulations is None and seconds is None else seconds
        return self._search(state, simulations, seconds, player, actions, progress, None)

    def start(
        self,
        state: Any,
        simulations: int | None = None,
        seconds: float | None = None,
        *,
        player: int | None = None,
        actions: Iterable[Any] | None = None,
        progress: Callable[[Result], bool | None] | None = None,
    ) -> Search:
        """As `search`, but in another thread. With no budget it runs until it is stopped, or has a proof."""
        from mcts.background import Search

        _check_request(state, simulations, seconds, player)
        state = state.copy() if game.changes_in_place(state) else state
        return Search(
            lambda watcher: self._search(state, simulations, seconds, player, actions, progress, watcher)
        )

    def prepare(self, state: Any) -> None:
        """Compile and load all that a search of this game needs, so that the first move is not late."""
        with self._busy:
            self._engine_for(state).game.prepare(state)

    def is_prepared(self, state: Any) -> bool:
        """Whether a search of this game can start without compiling."""
        return engines.is_built(self._plan(state), state)

    def techniques(self, state: Any) -> dict[str, Any]:
        """The settings in force for this game."""
        return self._plan(state).techniques()

    def policy_for(self, state: Any) -> Any:
        """The policy that chooses at this state."""
        plan = self._plan(state)
        return (
            plan.joint_policy
            if state.rewards() is None and state.player() == game.SIMULTANEOUS
            else plan.policy
        )

    def __del__(self) -> None:
        if self._engine is not None and pool is not None:
            pool.give_back(self._engine)

    def __getstate__(self) -> dict[str, Any]:
        return {"_settings": self._settings, "_seed": self._seed, "_engine": None, "_planned": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _busy=threading.Lock())

    def _plan(self, state: Any) -> Plan:
        if not is_compiled(state) or isinstance(state, type):
            return make_plan(self._settings, state)
        settings = self._settings
        key = (
            type(state),
            type(settings.policy),
            settings,
            game.player_count(state),
            getattr(state, "reward_range", 0),
        )
        try:
            return _plans[key]
        except KeyError:
            if len(_plans) >= _MOST_PLANS:
                _plans.clear()
            return _plans.setdefault(key, make_plan(settings, state))
        except TypeError:  # something in it cannot be hashed
            return make_plan(settings, state)

    def _engine_for(self, state: Any) -> Engine:
        plan, engine = self._plan(state), self._engine
        if engine is None or not pool.is_same(engine.plan, plan) or not engine.is_current():
            self._engine = None
            if engine is not None:
                pool.give_back(engine)
            engine = self._engine = pool.take(plan)
        return engine

    def _search(
        self,
        state: Any,
        simulations: int | None,
        seconds: float | None,
        player: int | None,
        actions: Iterable[Any] | None,
        progress: Callable[[Result], bool | None] | None,
        watcher: Search | None,
    ) -> Result:
        began = time.perf_counter_ns()
        if not self._busy.acquire(blocking=False):
            raise RuntimeError(
                "this agent is already searching: stop that search, or give each thread an agent"
            )
        try:
            player = _check_request(state, simulations, seconds, player)
            engine = self._engine_for(state)
            engine.game.prepare(state)
            if time.perf_counter_ns() - began > _LOADING_TIME:
                began = time.perf_counter_ns()  # a move that is late anyway should at least be a good one
            quota = UNLIMITED if simulations is None else int(simulations)
            deadline = 0 if seconds is None else began + int(seconds * 1e9)
            allowed = None if actions is None else _legal_subset(state, player, actions)
            seed = self._seed = mix(self._seed)
            plan = engine.plan
            engine.begin(state, player, seed, quota, deadline, allowed)
            if plan.early_stop and engine.has_one_move():
                quota = min(quota, _FORCED_MOVE_SIMULATIONS)
                deadline = deadline and min(deadline, began + _FORCED_MOVE_TIME)
                engine.set_budget(quota, deadline)

            def read() -> Result:
                result = read_result(engine, state, player, seed)
                if plan.best_line and result.proven is None:
                    self._planned = follow_best_line(
                        engine, result, self._planned if allowed is None else None
                    )
                result.seconds = (time.perf_counter_ns() - began) / 1e9
                return result

            stopped, report_at = False, began + _PROGRESS_INTERVAL
            if watcher is not None:
                watcher._attach(engine)
                watcher._publish(read())
            while not stopped and not engine.run_slice():
                if watcher is not None:
                    watcher._publish(read())
                if progress is not None and time.perf_counter_ns() >= report_at:
                    report_at = time.perf_counter_ns() + _PROGRESS_INTERVAL
                    stopped = progress(read()) is True
            engine.game.check_root_unchanged()
            result = read()
            if result.plies is not None and result.plies > 2:
                is_stopped = (lambda: False) if watcher is None else watcher._is_stopped
                shortest.sharpen(plan, result, seed, quota, deadline, allowed, is_stopped)
                result.seconds = (time.perf_counter_ns() - began) / 1e9
            return result
        finally:
            if watcher is not None:
                watcher._attach(None)
            self._busy.release()


def _check_request(state: Any, simulations: int | None, seconds: float | None, player: int | None) -> int:
    """Returns the player whose move is wanted."""
    if simulations is not None:
        check_number("simulations", simulations, int, 1, UNLIMITED)
    if seconds is not None:
        check_number("seconds", seconds, float, 0, _MOST_SECONDS)
    try:
        rewards, mover = state.rewards(), state.player
    except (AttributeError, TypeError):
        conformance.check_interface(state)
        raise
    if rewards is not None:
        conformance.check_rewards(state, rewards)
        raise ValueError("the game is over (rewards() is not None), so there is no move to search for")
    mover = mover()
    if type(mover) is not int or mover < 0:
        conformance.check_state(state)
    if mover == game.CHANCE:
        raise ValueError("chance moves here, not a player: play one of chance_outcomes() first")
    if mover == game.SIMULTANEOUS:
        if player not in range(game.player_count(state)):
            raise ValueError("all players move at once here: say whose move is wanted, as in player=0")
        return int(player)  # type: ignore[arg-type]
    if player is not None and player != mover:
        raise ValueError(f"player {mover} moves here, not player {player}")
    return int(mover)


def _legal_subset(state: Any, player: int, actions: Iterable[Any]) -> list[Any]:
    wanted, legal = list(actions), game.choices(state, player)
    places = {place_of(action, legal) for action in wanted}
    if state.player() == game.SIMULTANEOUS:
        raise ValueError("actions cannot be limited at a simultaneous node")
    if not wanted or None in places:
        raise ValueError(f"actions must be one or more legal moves, not {wanted!r}")
    return [action for at, action in enumerate(legal) if at in places]


def search(
    state: Any,
    policy: Any = None,
    *,
    simulations: int | None = None,
    seconds: float | None = None,
    player: int | None = None,
    actions: Iterable[Any] | None = None,
    progress: Callable[[Result], bool | None] | None = None,
    **settings: Any,
) -> Result:
    """One search by a new `Agent`, which takes `policy` and `settings` (such as `seed`)."""
    agent = Agent(policy, **settings)
    return agent.search(state, simulations, seconds, player=player, actions=actions, progress=progress)
