"""All that decides a tournament's games, and the seats and seeds that follow from it."""

from __future__ import annotations

import hashlib
import itertools
import math
from dataclasses import dataclass, field
from typing import Any

from mcts.catalog.agents import MOST_SECONDS, check_budget
from mcts.catalog.syntax import MOST_AGENTS
from mcts.game import MOST_PLAYERS
from mcts.tournament.sprt import Sprt

MOST_GAMES = 10**9
MOST_PAIRINGS = 20_000
MOST_PLIES = 100_000

Pairing = tuple[str, ...]
"""The names, sorted, of the agents who meet: two, or one a seat in a game of more players."""


@dataclass(frozen=True)
class Settings:
    """Stored as settings.json. A run is resumed only under equal settings, but for more games or agents."""

    game: str
    players: int
    agents: dict[str, str]  # unique name -> as typed
    pairing_size: int
    games: int  # of each pairing
    gauntlet: str | None  # the agent that meets all the others
    simulations: int | None
    seconds: float | None
    clock: tuple[float, float] | None  # seconds at the start, and added after each move
    textbook: bool
    position: str | None
    openings: str | None  # a digest of the book's lines
    random_plies: int
    max_plies: int
    seed: int
    trust_repeats: bool
    sprt: Sprt | None
    sources: dict[str, str] = field(default_factory=dict)  # the user's Python files -> a digest
    techniques: dict[str, dict[str, Any]] = field(default_factory=dict)  # by agent

    def __post_init__(self) -> None:
        _within("the number of agents", len(self.agents), 2, MOST_AGENTS)
        _within("the number of players", self.players, 1, MOST_PLAYERS)
        _within("the agents in a pairing", self.pairing_size, 2, min(len(self.agents), max(2, self.players)))
        _within("games", self.games, 1, MOST_GAMES)
        _within("max-plies", self.max_plies, 1, MOST_PLIES)
        _within("random-plies", self.random_plies, 0, self.max_plies - 1)
        if not all(text.isprintable() for text in (self.game, *self.agents, *self.agents.values())):
            raise ValueError("a name holds a character that cannot be printed")
        check_budget(self.simulations, self.seconds)
        if self.clock and not (0 < self.clock[0] <= MOST_SECONDS and 0 <= self.clock[1] <= MOST_SECONDS):
            raise ValueError("a clock needs a time above 0 and an increment of 0 or more, as in 10+0.1")
        if self.gauntlet is None:
            _within(
                "the number of pairings", math.comb(len(self.agents), self.pairing_size), 1, MOST_PAIRINGS
            )
        elif self.gauntlet not in self.agents or self.pairing_size != 2:
            raise ValueError("a gauntlet pairs one of the agents with each of the others")
        if self.sprt and len(self.agents) != 2:
            raise ValueError(f"an SPRT tests one agent against one other, and there are {len(self.agents)}")

    def pairings(self) -> list[Pairing]:
        """Sorted, so that no game depends on the order in which the agents were named."""
        names = sorted(self.agents)
        everyone = itertools.combinations(names, self.pairing_size)
        return [pairing for pairing in everyone if self.gauntlet is None or self.gauntlet in pairing]

    def seats(self, pairing: Pairing, number: int) -> list[str]:
        """Who sits where. In each round of `len(pairing)` games, every agent has every seat once."""
        size = len(pairing)
        round_number, turn = divmod(number, size)
        if size == 2:  # A B A, then B A B; the seat that is alone moves on from round to round
            shift = round_number if self.players % 2 else 0
            return [pairing[((seat + shift) % self.players + turn) % 2] for seat in range(self.players)]
        # Who follows whom may matter too, so each round has its own order.
        order = sorted(pairing, key=lambda name: self.seed_for("order", pairing, round_number, name))
        return order[turn:] + order[:turn]

    def seed_for(self, *purpose: object) -> int:
        """It depends only on the run's seed and `purpose`: not on workers, order or restarts."""
        digest = hashlib.blake2b(ascii((self.seed, purpose)).encode(), digest_size=4).digest()
        return int.from_bytes(digest, "big") >> 2  # many libraries take only what fits a 32-bit int


def _within(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most:,}, not {value}")
