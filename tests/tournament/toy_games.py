"""Small plain games and agents of every kind, loaded as `toy_games.py:Name`."""

import os
import random
import time
from typing import NamedTuple

import mcts

LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class Noughts(NamedTuple):
    cells: str = "........."

    reward_range = (0.0, 1.0)

    @classmethod
    def from_text(cls, text):
        return cls(text)

    def player(self):
        return (self.cells.count(".") + 1) % 2

    def legal_actions(self):
        return [cell for cell in range(9) if self.cells[cell] == "."]

    def play(self, action):
        return Noughts(self.cells[:action] + "XO"[self.player()] + self.cells[action + 1 :])

    def rewards(self):
        for a, b, c in LINES:
            if self.cells[a] == self.cells[b] == self.cells[c] != ".":
                return (1.0, 0.0) if self.cells[a] == "X" else (0.0, 1.0)
        return None if "." in self.cells else (0.5, 0.5)


class Sums:
    """Each seat picks `picks` digits and is paid their sum, on any scale and with no declared range."""

    def __init__(self, players: int = 2, picks: int = 4, scale: float = 1.0, offset: float = 0.0):
        self.players, self.picks, self.scale, self.offset = players, picks, scale, offset
        self.chosen = []

    def player(self):
        return len(self.chosen) % self.players

    def legal_actions(self):
        return range(10)

    def copy(self):
        twin = Sums(self.players, self.picks, self.scale, self.offset)
        twin.chosen = list(self.chosen)
        return twin

    def apply(self, action):
        self.chosen.append(action)

    def rewards(self):
        if len(self.chosen) < self.players * self.picks:
            return None
        return [self.offset + self.scale * sum(self.chosen[p :: self.players]) for p in range(self.players)]


class Endless(NamedTuple):
    turn: int = 0

    def player(self):
        return self.turn

    def legal_actions(self):
        return (0, 1)

    def play(self, action):
        return Endless(1 - self.turn)

    def rewards(self):
        return None


class Gamble(NamedTuple):
    """Player 0 takes a draw, or a bet that is won with probability `odds`."""

    odds: float = 0.8
    stage: str = "choose"

    def player(self):
        return mcts.CHANCE if self.stage == "bet" else 0

    def legal_actions(self):
        return ("draw", "bet")

    def chance_outcomes(self):
        return (("won", self.odds), ("lost", 1 - self.odds))

    def play(self, action):
        return self._replace(stage=action)

    def rewards(self):
        return {"draw": (0, 0), "won": (1, -1), "lost": (-1, 1)}.get(self.stage)


class Bids(NamedTuple):
    """Both bid at once, three times; the higher total wins."""

    lead: int = 0
    left: int = 3

    def player(self):
        return mcts.SIMULTANEOUS

    def legal_actions_for(self, player):
        return range(10 * player, 10 * player + 5)

    def play_joint(self, actions):
        return Bids(self.lead + actions[0] - actions[1] + 10, self.left - 1)

    def rewards(self):
        return None if self.left else (self.lead, -self.lead)


class Secret(NamedTuple):
    """One player guesses a hidden coin."""

    coin: int = 0
    guess: int = -1

    players = 1

    def from_seed(self, seed):
        return Secret(random.Random(seed).randrange(2))

    def determinize(self, player, seed):
        return self.from_seed(seed)

    def player(self):
        return 0

    def legal_actions(self):
        return (0, 1)

    def play(self, action):
        return self._replace(guess=action)

    def rewards(self):
        return None if self.guess < 0 else (float(self.guess == self.coin),)


class Faulty(Noughts):
    def play(self, action):
        return [][action]


class Overpaid(Endless):
    reward_range = (0, 1)

    def play(self, action):
        return Overpaid(1)

    def rewards(self):
        return (2, 0) if self.turn else None


class Highest:
    def search(self, state, simulations=None, seconds=None, player=None):
        return max(mcts.game.choices(state, player))


class Peeker:
    def search(self, state, simulations=None, seconds=None):
        return state.coin


class Careless:
    """Uses the global generator, and plays on the state that it is given."""

    def search(self, state, simulations=None, seconds=None):
        action = random.choice(state.legal_actions())
        if hasattr(state, "apply"):
            state.apply(action)
        return action


class Trouble:
    def __init__(self, kind: str = "none", pause: float = 0.0, seed=None):
        self.kind, self.pause, self.rng = kind, pause, random.Random(seed)

    def prepare(self, state):
        if self.kind == "slow-start":
            time.sleep(self.pause)

    def reset(self, seed):
        self.rng.seed(seed)

    def search(self, state, simulations=None, seconds=None):
        if self.kind == "raise":
            raise RuntimeError("[bold]out of ideas")
        if self.kind == "die":
            os._exit(9)
        if self.kind == "chatty":
            print("thinking")
        if self.kind != "slow-start":
            time.sleep(self.pause)
        return 99 if self.kind == "illegal" else self.rng.choice(list(state.legal_actions()))


class Gated(Trouble):
    """After a dozen games in one process it waits while the file `gate` exists, so a run cannot end."""

    searches = 0

    def __init__(self, gate: str, seed=None):
        super().__init__(seed=seed)
        self.gate = gate

    def search(self, state, simulations=None, seconds=None):
        Gated.searches += 1
        while Gated.searches > 60 and os.path.exists(self.gate):
            time.sleep(0.01)
        return super().search(state)


class NoBudget:
    def search(self, state):
        return 0
