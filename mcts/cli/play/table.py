"""One game at the table: who sits where, what has been played, and how it ended."""

from __future__ import annotations

import dataclasses
import random
from typing import Any

from mcts.cli.board import hides_information, seat_name
from mcts.cli.history import History
from mcts.cli.play.saved import HUMAN, Setup
from mcts.game import CHANCE, SIMULTANEOUS, player_count


class Table:
    """The facts of a game in progress. It neither prints nor searches."""

    def __init__(self, setup: Setup, history: History) -> None:
        self.setup = setup
        self.history = history
        self.humans = [seat for seat, name in enumerate(setup.seats) if name == HUMAN]
        self.hidden = hides_information(history.state)

    @property
    def state(self) -> Any:
        """The position now."""
        return self.history.state

    @property
    def is_over(self) -> bool:
        """Whether the rules or a resignation have ended the game."""
        return self.setup.resigned is not None or self.state.rewards() is not None

    def as_setup(self) -> Setup:
        """What restores the game as it stands."""
        return dataclasses.replace(self.setup, moves=list(self.history.written))

    def name(self, seat: int) -> str:
        """What the game calls a seat."""
        return seat_name(self.state, seat)

    def movers(self, ply: int = -1) -> list[int]:
        """The seats that choose at a position of the history."""
        mover = self.history.states[ply].player()
        if mover == SIMULTANEOUS:
            return list(range(len(self.setup.seats)))
        return [] if mover == CHANCE else [mover]

    def plies_of(self, seat: int) -> list[int]:
        """Where in the history a seat chose."""
        return [ply for ply in range(len(self.history.steps)) if seat in self.movers(ply)]

    def action_of(self, seat: int, ply: int) -> Any:
        """What a seat chose there."""
        step = self.history.steps[ply]
        return step[seat] if self.history.states[ply].player() == SIMULTANEOUS else step

    def random(self, purpose: object) -> random.Random:
        """Depends only on the seed and the ply, so that neither `undo` nor resuming rolls the dice again."""
        return random.Random(f"{self.setup.seed} {len(self.history.steps)} {purpose}")

    def rewards(self) -> list[float] | None:
        """The final rewards. A seat that resigns gets the worst, and the others the best."""
        if self.setup.resigned is None:
            rewards = self.state.rewards()
            return None if rewards is None else [float(reward) for reward in rewards]
        worst, best = getattr(self.state, "reward_range", None) or (0.0, 1.0)
        return [worst if seat == self.setup.resigned else best for seat in range(player_count(self.state))]

    def outcome(self) -> str:
        """How the game ended: for the one human if there is just one, else by the winner's name."""
        rewards = self.rewards()
        assert rewards is not None
        winners = [seat for seat, reward in enumerate(rewards) if reward == max(rewards)]
        if len(rewards) == 1:
            return self._solitaire_outcome(rewards[0])
        if len(winners) == len(rewards):
            return "Draw."
        if len(self.humans) == 1:
            return "You win!" if self.humans[0] in winners else "You lose."
        return f"{' and '.join(map(self.name, winners))} win{'s' * (len(winners) == 1)}."

    def _solitaire_outcome(self, reward: float) -> str:
        worst, best = getattr(self.state, "reward_range", None) or (None, None)
        if self.humans and (reward == worst or self.setup.resigned is not None):
            return "You lose."
        return "You win!" if self.humans and reward == best else "Game over."
