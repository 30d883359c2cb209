"""Plays random games and names the rule that a game breaks."""

import random
import time
from itertools import islice
from typing import Any, NamedTuple

from mcts import conformance, game, probes
from mcts.agent import Agent
from mcts.core import both_ways, compiled_game
from mcts.game import broken_rule
from mcts.settings import TEXTBOOK, Settings, make_plan

MOST_PLIES = 2000
_MOST_KEYS = 100_000
_COMPARED_PLIES = 10


class Report(NamedTuple):
    """What was checked."""

    games: int
    states: int
    compiled: bool
    endless: int
    """The games that were still going after `MOST_PLIES`."""


def check_game(state: Any, games: int = 200, seconds: float = 5.0, seed: int = 0) -> Report:
    """Check up to `games` random games from `state`, for about `seconds`. Raises GameError at a fault."""
    plan = make_plan(Settings(), state)
    conformance.check_state(state)
    if state.rewards() is not None:
        raise ValueError("the game is over at this state: rewards() must give None while it goes on")
    rng, deadline = random.Random(seed), time.perf_counter() + seconds
    by_key: dict[Any, Any] = {}
    first_chances = probes.branch(rng)
    probes.probe(state, probes.branch(rng), games, seconds / 2, MOST_PLIES)
    played = states = endless = 0
    while not played or (played < games and time.perf_counter() < deadline):
        start = game.seen_by(state, rng.randrange(plan.rules.players), rng.getrandbits(32))
        for ply, (seen, _) in enumerate(islice(conformance.random_game(start, rng), MOST_PLIES), 1):
            states += 1
            endless += ply == MOST_PLIES and seen.rewards() is None
            if plan.rules.hidden:
                _check_deal(seen, rng)
            elif plan.rules.key:
                _check_key(seen, by_key, rng)
            if time.perf_counter() > deadline + seconds:
                break
        played += 1
    if plan.compiled:
        samples = both_ways.sample_games(state, games, seconds / 4, seed)
        for rules in (plan.rules, make_plan(Settings(**TEXTBOOK), state).rules):
            both_ways.compare(compiled_game.load(state, rules), rules, samples)
    while state.rewards() is None and state.player() == game.CHANCE:
        state = game.successor(state, game.random_step(state, first_chances))
    if state.rewards() is None:
        Agent(seed=seed).search(state, 2000, min(seconds, 0.2), player=max(state.player(), 0))
    return Report(played, states, plan.compiled, endless)


def _check_key(state: Any, by_key: dict[Any, Any], rng: random.Random) -> None:
    if state.rewards() is not None:
        return
    other = by_key.get(state.key())
    if other is None:
        if len(by_key) < _MOST_KEYS:
            by_key[state.key()] = state
        return
    rule = "key() must be equal only where the same moves lead to the same future, but not so from {!r}."
    _check_same_future(state, other, rng, rule)


def _check_same_future(state: Any, first: Any, rng: random.Random, rule: str) -> None:
    ours, other = state, first
    for _ in range(_COMPARED_PLIES):
        if conformance.surface(ours) != conformance.surface(other):
            raise broken_rule(state, rule.format(first))
        if ours.rewards() is not None:
            return
        step = game.random_step(ours, rng)
        ours, other = (
            game.successor(ours, step),
            game.successor(other, conformance.same_step(ours, step, other)),
        )


def _check_deal(state: Any, rng: random.Random) -> None:
    if state.rewards() is not None or (mover := state.player()) < 0:
        return
    seed = rng.getrandbits(32)
    dealt = state.determinize(mover, seed)
    if conformance.surface(dealt) != conformance.surface(state):
        raise broken_rule(state, "determinize() must keep the mover and the mover's moves as they are.")
    if (
        conformance.has_method(state, "information_key")
        and dealt.information_key() != state.information_key()
    ):
        raise broken_rule(state, "information_key() must not depend on what is hidden from the mover.")
    for method in ("view", "diagram"):
        if conformance.has_method(state, method) and getattr(dealt, method)(mover) != getattr(state, method)(
            mover
        ):
            raise broken_rule(state, f"{method}() shows a player something that determinize() deals anew.")
    _check_same_future(
        dealt, state.determinize(mover, seed), rng, "determinize() must deal by its seed alone."
    )
