"""Makes a kernel of a compiled game: it plays the trail, then lists the moves or finds the rewards."""

import math
from collections.abc import Callable
from typing import Any

from mcts.bits import mix
from mcts.core import records as r
from mcts.core.playout import Dice, make_playout
from mcts.core.records import Desk
from mcts.core.rules import Rules
from mcts.core.tree import node_key
from mcts.game import CHANCE, SIMULTANEOUS, Means
from mcts.native import rng
from mcts.native.machine import (
    FAILED,
    array_at,
    as_tuple,
    digest,
    fill,
    keep_state,
    kept_state,
    load_state,
    nanoseconds,
    present,
)

FINGERPRINT = 100
"""A request for the hash of the state at the trail's end, to compare it with Python's."""

_HARMLESS_DELAY = 400_000  # nanoseconds


def _uniform(desk: Desk) -> float:
    return rng.uniform(desk.rng)


def _refuse(state: Any) -> None:
    raise ValueError


def _draw(desk: Desk) -> int:
    return rng.draw(desk.rng)


def _roll(desk: Desk, outcomes: Any, state: Any) -> int:
    if not outcomes.count:
        raise IndexError
    left, at = rng.uniform(desk.rng), 0
    while at + 1 < outcomes.count and left >= outcomes.weights[at]:
        left -= outcomes.weights[at]
        at += 1
    return outcomes.items[at]


def _is_late(desk: Desk) -> bool:
    return desk.deadline != 0 and nanoseconds(desk.clock) >= desk.deadline


def _leaf_seconds(desk: Desk) -> float:
    """A small share of the time that is left, so that the last leaves do not pass the deadline."""
    if not desk.deadline:
        return math.inf
    return 1e-9 * min(desk.leaf_time, max((desk.deadline - nanoseconds(desk.clock)) // 3, _HARMLESS_DELAY))


def game_kernel(cls: Any, rules: Rules) -> Callable[[Desk, int], int]:
    """The kernel for a game class."""
    players, takes_turns, has_chance, has_joint_moves, in_place, hidden = rules[:6]
    foresees_wins, redeals = rules.foresees_wins, rules.redeals
    key, evaluate, priors = rules.key, rules.evaluate, rules.priors
    has_key, evaluates, has_priors = key is not None, evaluate is not None, priors is not None
    workspace_length, workspace_dtype = rules.workspace or (0, None)
    evaluate_remembers, priors_remember = (
        rules.workspace is not None and hook is getattr(cls, name, None)
        for name, hook in (("evaluate", evaluate), ("priors", priors))
    )
    playout = (
        None if evaluates else make_playout(rules, Dice(_uniform, _draw, _roll, _refuse, _is_late, 64, True))
    )

    def advance(state: Any, action: int) -> Any:
        if in_place:
            state.apply(action)
            return state
        return state.play(action)

    def means(desk: Desk) -> Means:
        workspace = array_at(desk.workspace, workspace_length, workspace_dtype)
        return Means(workspace, desk.simulations, _leaf_seconds(desk), desk.trail.count)

    def follow_trail(desk: Desk) -> Any:
        trail, at = desk.trail, desk.reached
        if at >= 0:
            state = kept_state(desk.slot, cls)
        else:
            state, at = load_state(desk.root, cls), 0
            if hidden:
                desk.deal = rng.draw(desk.rng) >> 30
                state = state.determinize(desk.searcher, desk.deal)
            if in_place:
                state = state.copy()
        depth = trail.count
        while at < depth:
            if has_joint_moves and state.player() == SIMULTANEOUS:
                at = trail.count = at + players
                state = state.play_joint(as_tuple(trail, players))
            elif takes_turns or has_chance:
                state = advance(state, trail.items[at])
                at += 1
            else:
                raise ValueError
        trail.count = desk.reached = depth
        return state

    def report(desk: Desk, rewards: Any, answer: int) -> int:
        if len(rewards) != players:
            return FAILED
        for player, reward in enumerate(rewards):
            desk.rewards[player] = reward
        return answer

    def list_moves(state: Any, desk: Desk) -> None:
        desk.moves.count = 0
        if has_chance and desk.player == CHANCE:
            fill(desk.moves, state.chance_outcomes())
        elif has_joint_moves and desk.player == SIMULTANEOUS:
            fill(desk.moves, state.legal_actions_for(desk.seat))
        elif takes_turns and desk.player >= 0:
            if has_priors and priors_remember:
                fill(desk.moves, state.priors(means(desk)))
            elif has_priors:
                fill(desk.moves, priors(state))  # type: ignore[misc]
            else:
                fill(desk.moves, state.legal_actions())

    def find_value(state: Any, desk: Desk) -> int:
        if foresees_wins and desk.player >= 0 and (winning := state.winning_action()) is not None:
            desk.plies = 1
            desk.trail.append((present(winning), desk.player))
            return report(desk, present(advance(state, present(winning)).rewards()), r.FINISHED)
        if evaluates and evaluate_remembers:
            return report(desk, state.evaluate(means(desk)), r.EVALUATED)
        if evaluates:
            return report(desk, evaluate(state), r.EVALUATED)  # type: ignore[misc]
        rewards = playout(state, desk)[1]  # type: ignore[misc]
        return r.CUT if rewards is None else report(desk, present(rewards), r.PLAYED_OUT)

    def kernel(desk: Desk, request: int) -> int:
        if request == r.PARK:  # lets go of the arrays of the state that was kept
            keep_state(desk.slot, load_state(desk.root, cls))
            return r.ONGOING
        moved = desk.reached != desk.trail.count
        state = follow_trail(desk)
        if request == FINGERPRINT:
            desk.key = digest(state)
            return r.ONGOING
        if moved and (rewards := state.rewards()) is not None:
            return report(desk, present(rewards), r.FINISHED)
        desk.player = state.player()
        if request == r.VALUE:
            return find_value(state, desk)
        if redeals and desk.deal and desk.trail.count and desk.player == desk.searcher:
            state = state.determinize(desk.searcher, (desk.deal + desk.trail.count) & 0xFFFFFFFF)
            if in_place:
                state = state.copy()
        keep_state(desk.slot, state)
        if has_key:
            desk.key = node_key(key(state), desk.player) if not hidden or desk.player >= 0 else 0  # type: ignore[misc]
        elif desk.fingerprints:
            desk.key = mix(digest(state))
        list_moves(state, desk)
        return r.ONGOING

    return kernel
