"""Playing a game to its end: compiled for compiled games, and run as it is for plain ones."""

from collections.abc import Callable
from math import floor  # in plain Python, far quicker than `int`
from typing import Any, NamedTuple

from mcts.core.rules import Rules
from mcts.game import CHANCE, SIMULTANEOUS
from mcts.native.machine import as_tuple, fill, present


class Dice(NamedTuple):
    """How a playout gets random numbers and the time from its desk, and what it does on the way."""

    uniform: Callable[[Any], float]
    draw: Callable[[Any], int]
    roll: Callable[[Any, Any, Any], Any]
    """One action of a state's `(action, probability)` pairs."""
    refuse: Callable[[Any], None]
    """Raises, for a state that has no moves."""
    is_late: Callable[[Any], bool]
    plies_a_clock_reading: int
    always_records: bool
    """Whether moves go on the trail even if the search has no use for them: to replay a failure."""


def make_playout(rules: Rules, dice: Dice) -> Callable[[Any, Any], tuple[Any, Any]]:
    """`playout(state, desk)`, which returns the last state and its rewards: None if it was cut short."""
    uniform, draw, roll, refuse, is_late, between_readings, always_records = dice
    players, takes_turns, has_chance, has_joint_moves = rules[:4]
    in_place, picks_at_random, decisive = rules.in_place, rules.picks_at_random, rules.decisive
    asks_who_moves = has_chance or has_joint_moves or decisive or rules.records_movers
    records = always_records or rules.records_movers or has_joint_moves or players == 1
    starts_anew, reads_clock = records and not always_records, between_readings > 0
    looks_ahead = decisive and not in_place
    is_bare = not (asks_who_moves or picks_at_random or records or in_place)

    def any_of(moves: Any, state: Any, desk: Any) -> Any:
        if not moves:
            refuse(state)
        return moves[floor(uniform(desk) * len(moves))]

    def is_blunder(state: Any, action: Any, mover: int) -> bool:
        after = state.play(action)
        rival = after.player()
        return (
            rival >= 0 and rival != mover and after.rewards() is None and after.winning_action() is not None
        )

    def avoid_blunder(state: Any, action: Any, mover: int, desk: Any) -> Any:
        if is_blunder(state, action, mover):
            moves = fill(desk.moves, state.legal_actions())
            at = floor(uniform(desk) * len(moves))
            for _ in range(len(moves)):
                at = at - 1 if at else len(moves) - 1
                if not is_blunder(state, moves[at], mover):
                    return moves[at]
        return action

    def step(state: Any, desk: Any) -> Any:
        trail, buffer, mover = desk.trail, desk.moves, 0
        if asks_who_moves:
            mover = state.player()
        if has_joint_moves and mover == SIMULTANEOUS:
            for seat in range(players):
                trail.append((any_of(fill(buffer, state.legal_actions_for(seat)), state, desk), seat))
            state = state.play_joint(as_tuple(trail, players))
        elif takes_turns or has_chance:
            if not takes_turns or (has_chance and mover == CHANCE):
                action = roll(desk, fill(buffer, state.chance_outcomes()), state)
            elif decisive and (winning := state.winning_action()) is not None:
                action = present(winning)
            else:
                if picks_at_random:
                    action = state.random_action(draw(desk))
                else:
                    action = any_of(fill(buffer, state.legal_actions()), state, desk)
                if looks_ahead:
                    action = avoid_blunder(state, action, mover, desk)
            if records:
                trail.append((action, mover))
            if in_place:
                state.apply(action)
            else:
                state = state.play(action)
        return state

    def playout(state: Any, desk: Any) -> tuple[Any, Any]:
        if starts_anew:
            desk.trail.clear()
        for ply in range(1, desk.playout_limit + 1):
            if is_bare:  # `step` without its calls and tests, which plain Python pays for at every ply
                moves = state.legal_actions()
                moves = moves if type(moves) is list else fill(None, moves)
                state = state.play(moves[floor(uniform(desk) * len(moves))] if moves else refuse(state))
            else:
                state = step(state, desk)
            rewards = state.rewards()
            if rewards is not None:
                return state, rewards
            if reads_clock and ply % between_readings == 0 and is_late(desk):
                break
        return state, None

    return playout
