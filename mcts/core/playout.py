"""Playing a game to its end. This one source is compiled for compiled games and run as it is for plain ones."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mcts.core.rules import Rules
from mcts.game import CHANCE, SIMULTANEOUS
from mcts.native.machine import as_tuple, fill, present


class Dice(NamedTuple):
    """Where a playout gets random numbers and the time. Each function takes the desk first."""

    pick: Callable[[Any, Any, Any], int]
    """A random index into a state's moves, of which there must be some."""
    draw: Callable[[Any], int]
    roll: Callable[[Any, Any, Any], Any]
    """One action of `(action, probability)` pairs."""
    is_late: Callable[[Any], bool]
    plies_between_clock_readings: int


def make_playout(rules: Rules, dice: Dice) -> Callable[[Any, Any], tuple[Any, Any]]:
    """`playout(state, desk)`, which returns the last state and its rewards: None if it was cut short."""
    pick, draw, roll, is_late, between_readings = dice
    players, takes_turns, has_chance, has_joint_moves = rules[:4]
    in_place, picks_at_random, decisive = rules.in_place, rules.picks_at_random, rules.decisive
    asks_who_moves = has_chance or has_joint_moves or decisive or rules.records_movers
    looks_ahead = decisive and not in_place

    def is_blunder(state: Any, action: Any, mover: int) -> bool:
        after = state.play(action)
        rival = after.player()
        return (
            rival >= 0 and rival != mover and after.rewards() is None and after.winning_action() is not None
        )

    def avoid_blunder(state: Any, action: Any, mover: int, desk: Any) -> Any:
        if is_blunder(state, action, mover):
            moves = fill(desk.moves, state.legal_actions())
            at = pick(desk, moves, state)
            for _ in range(len(moves)):
                at = at - 1 if at else len(moves) - 1
                if not is_blunder(state, moves[at], mover):
                    return moves[at]
        return action

    def playout(state: Any, desk: Any) -> tuple[Any, Any]:
        trail, buffer, mover = desk.trail, desk.moves, 0
        for ply in range(1, desk.playout_limit + 1):
            if asks_who_moves:
                mover = state.player()
            if has_joint_moves and mover == SIMULTANEOUS:
                for seat in range(players):
                    moves = fill(buffer, state.legal_actions_for(seat))
                    trail.append((moves[pick(desk, moves, state)], seat))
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
                        moves = fill(buffer, state.legal_actions())
                        action = moves[pick(desk, moves, state)]
                    if looks_ahead:
                        action = avoid_blunder(state, action, mover, desk)
                trail.append((action, mover))
                if in_place:
                    state.apply(action)
                else:
                    state = state.play(action)
            rewards = state.rewards()
            if rewards is not None:
                return state, rewards
            if ply % between_readings == 0 and is_late(desk):
                break
        return state, None

    return playout
