"""The position from which a round's games start."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import Any, NamedTuple

from mcts.catalog.games import read_position
from mcts.game import CHANCE, random_step, successor
from mcts.notation import Written, read_step, write_step
from mcts.tournament.settings import MOST_PLIES

Opening = tuple[str | None, tuple[str, ...]]
"""A position (None for the usual start), and the moves played from it."""

ATTEMPTS = 200


class Start(NamedTuple):
    """Where the agents take over, and how the game got there."""

    state: Any
    position: str | None
    seed: int | None  # given to the game's `from_seed`
    moves: list[Written]


def replay(state: Any, moves: Iterable[Written]) -> Any:
    """The state after `moves`. Raises ValueError that names the first move which cannot be played."""
    for number, text in enumerate(moves, 1):
        try:
            state = successor(state, read_step(state, text))
        except ValueError as error:
            raise ValueError(f"move {number}: {error}") from error
    return state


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
    more: list[Written] = []
    if random_plies:
        state, more = _play_at_random(state, random_plies, random.Random(f"plies {seed}"))
    return Start(state, position, seed if fresh else None, [*moves, *more])


def _play_at_random(start: Any, plies: int, rng: random.Random) -> tuple[Any, list[Written]]:
    for _ in range(ATTEMPTS):
        state, left = start, plies
        moves: list[Written] = []
        while left and len(moves) < MOST_PLIES and state.rewards() is None:
            left -= state.player() != CHANCE
            step = random_step(state, rng)
            moves.append(write_step(state, step))
            state = successor(state, step)
        if state.rewards() is None:
            return state, moves
    raise ValueError(
        f"the game is over within {plies} random plies, {ATTEMPTS} times in a row; ask for fewer"
    )
