"""Games and agents as a user might write them, loaded as file.py:Class."""

import random
from typing import NamedTuple

import mcts


class Nim(NamedTuple):
    stones: int = 5
    turn: int = 0

    reward_range = (0.0, 1.0)

    def player(self):
        return self.turn

    def legal_actions(self):
        return range(1, min(3, self.stones) + 1)

    def play(self, action):
        return self._replace(stones=self.stones - action, turn=(self.turn + 1) % self.players)

    players = 2

    def rewards(self):
        last = (self.turn - 1) % self.players
        return None if self.stones else [float(seat == last) for seat in range(self.players)]


class ThreeNim(Nim):
    players = 3


class Marked(Nim):
    seat_names = ("[/red]Ann", "[bold]:smile:")

    def format_action(self, action):
        return f"[/take{action}]"

    def __str__(self):
        return f"[blink]{self.stones}[/nothing]"


class Chatty(Nim):
    def play(self, action):
        print("debugging")
        return super().play(action)


class Broken(Nim):
    def play(self, action):
        return super().play(action) if self.stones > 4 else 1 / 0


class OutOfRange(Nim):
    def rewards(self):
        return None if self.stones else (5.0, 0.0)


class Stuck(Nim):
    def legal_actions(self):
        return []


class Take:
    def __init__(self, heap, count):
        self.heap, self.count = heap, count

    def __eq__(self, other):
        return vars(self) == vars(other)


class Heaps:
    """Changes in place; neither it nor its moves can print themselves."""

    def __init__(self):
        self.heaps, self.turn = [1, 2], 0

    def player(self):
        return self.turn

    def legal_actions(self):
        return [Take(heap, count + 1) for heap, size in enumerate(self.heaps) for count in range(size)]

    def copy(self):
        other = Heaps()
        other.heaps, other.turn = list(self.heaps), self.turn
        return other

    def apply(self, take):
        self.heaps[take.heap] -= take.count
        self.turn = 1 - self.turn

    def rewards(self):
        return None if any(self.heaps) else (self.turn, 1 - self.turn)


class Words(NamedTuple):
    """One player, whose moves are spelt like commands."""

    said: str = ""

    players = 1
    reward_range = (0, 1)

    def player(self):
        return 0

    def legal_actions(self):
        return ["resign", "Q"]

    def play(self, action):
        return Words(action)

    def rewards(self):
        return (int(self.said == "resign"),) if self.said else None


class Pennies(NamedTuple):
    shown: tuple = ()

    reward_range = (0.0, 1.0)

    def player(self):
        return mcts.SIMULTANEOUS

    def legal_actions_for(self, player):
        return ["heads", "tails"]

    def play_joint(self, actions):
        return Pennies(tuple(actions))

    def rewards(self):
        return (float(len(set(self.shown)) == 1), float(len(set(self.shown)) == 2)) if self.shown else None


class Guess(NamedTuple):
    """Chance gives the second player a secret, they discard a card face down, and the first one guesses."""

    secret: str = ""
    discard: str = ""
    guess: str = ""

    reward_range = (0.0, 1.0)

    def player(self):
        return mcts.CHANCE if not self.secret else 1 if not self.discard else 0

    def chance_outcomes(self):
        return [("ruby", 0.5), ("jade", 0.5)]

    def legal_actions(self):
        return ["red", "green", "pass"] if self.discard else [f"{self.secret}-ace", f"{self.secret}-two"]

    def play(self, action):
        return self._replace(**{self._fields[self.index("")]: action})

    def determinize(self, player, seed):
        if player == 1 or not self.secret:
            return self
        rng = random.Random(seed)
        secret = rng.choice(["ruby", "jade"])
        return self._replace(secret=secret, discard=self.discard and secret + rng.choice(["-ace", "-two"]))

    def rewards(self):
        if not self.guess:
            return None
        reward = 0.7 if self.guess == "pass" else float((self.guess == "red") == (self.secret == "ruby"))
        return reward, 1 - reward

    def view(self, player):
        return f"You hold {self.secret}" if player == 1 else "The other hand is face down"


class BlindGuess(Guess):
    view = None


class Peeker:
    """Guesses from the state that it is given."""

    def search(self, state, simulations=None, seconds=None):
        if state.player() == 1:
            return state.legal_actions()[0]
        return "red" if state.secret == "ruby" else "green"


class First:
    def search(self, state, simulations=None, seconds=None):
        return next(iter(state.legal_actions()))


class Cheat:
    def search(self, state, simulations=None, seconds=None):
        return 99
