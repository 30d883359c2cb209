"""Moves as stored text, and the position from which a round's games start."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import Any, NamedTuple

from mcts.catalog.games import read_position
from mcts.game import (
    CHANCE,
    SIMULTANEOUS,
    choices,
    format_action,
    parse_action,
    player_count,
    random_step,
    successor,
)
from mcts.tournament.settings import MAX_PLIES

Opening = tuple[str | None, tuple[str, ...]]
"""A position (None for the usual start), and the moves played from it."""

ATTEMPTS = 200


class Start(NamedTuple):
    """Where the agents take over, and how the game got there."""

    state: Any
    position: str | None
    seed: int | None  # given to the game's `from_seed`
    moves: list[str]


def step_text(state: Any, step: Any) -> str:
    """A move as it is stored. The moves of a simultaneous node are joined by plus signs."""
    if state.player() == SIMULTANEOUS:
        return "+".join(_action_text(state, action, player) for player, action in enumerate(step))
    return _action_text(state, step, None)


def _action_text(state: Any, action: Any, player: int | None) -> str:
    text = str(format_action(state, action))
    # An address would make equal games look different, so such a move goes by its place among the legal ones.
    return f"#{choices(state, player).index(action)}" if " at 0x" in text else text


def replay(state: Any, moves: Iterable[str]) -> Any:
    """The state after `moves`. Raises ValueError that names the first move which cannot be played."""
    for number, text in enumerate(moves, 1):
        try:
            state = successor(state, _read_step(state, text))
        except ValueError as error:
            raise ValueError(f"move {number}: {error}") from error
    return state


def _read_step(state: Any, text: str) -> Any:
    if state.rewards() is not None:
        raise ValueError(f"the game is over before {text}")
    if state.player() != SIMULTANEOUS:
        return parse_action(state, text)
    parts = text.split("+")
    if len(parts) != player_count(state):
        raise ValueError(f"all players move at once here, so {text} should be their moves joined by +")
    return tuple(parse_action(state, part, player) for player, part in enumerate(parts))


def start_of_round(
    state: Any, position: str | None, opening: Opening | None, random_plies: int, seed: int
) -> Start:
    """A fresh tree or deal, then the book's line, then random plies. `state` is already at `position`."""
    book_position, moves = opening or (None, ())
    if book_position is not None:
        position, state = book_position, read_position(state, book_position)
    # A book's moves were written for one deal, and would be illegal in another.
    fresh = hasattr(state, "from_seed") and position is None and not (moves and hasattr(state, "determinize"))
    state = replay(state.from_seed(seed) if fresh else state, moves)
    if state.rewards() is not None:
        raise ValueError(f"the game is already over after the opening {position or ''} {' '.join(moves)}")
    more: list[str] = []
    if random_plies:
        state, more = _play_at_random(state, random_plies, random.Random(seed))
    return Start(state, position, seed if fresh else None, [*moves, *more])


def _play_at_random(start: Any, plies: int, rng: random.Random) -> tuple[Any, list[str]]:
    for _ in range(ATTEMPTS):
        state, left = start, plies
        moves: list[str] = []
        while left and len(moves) < MAX_PLIES and state.rewards() is None:
            left -= state.player() != CHANCE
            step = random_step(state, rng)
            moves.append(step_text(state, step))
            state = successor(state, step)
        if state.rewards() is None:
            return state, moves
    raise ValueError(
        f"the game is over within {plies} random plies, {ATTEMPTS} times in a row; ask for fewer"
    )
