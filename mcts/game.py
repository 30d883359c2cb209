"""What a game is, and the few operations that read the same on every kind of game."""

from __future__ import annotations

import random
import reprlib
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, Protocol, Self

CHANCE = -1
"""What `player()` returns where dice or a shuffle decide."""

SIMULTANEOUS = -2
"""What `player()` returns where all players choose at once."""


MOST_PLAYERS = 64
MOST_MOVES = 65_535


class GameError(Exception):
    """A game broke a rule of the interface, or cannot be compiled."""


class State(Protocol):
    """What every kind of game has."""

    def player(self) -> int:
        """Who moves: a number from 0, `CHANCE` or `SIMULTANEOUS`."""

    def rewards(self) -> Sequence[float] | None:
        """None while the game goes on, then one reward a player."""


class Game(State, Protocol):
    """A position of a turn-taking game. docs/games.md lists the optional members."""

    def legal_actions(self) -> Iterable[Any]:
        """The mover's choices."""

    def play(self, action: Any, /) -> Self:
        """A new state, after `action`."""


class Means(NamedTuple):
    """What a compiled search gives `evaluate` and `priors`, if the game asks for a `workspace`."""

    workspace: Any
    """This thread's array. It is zeroed whenever the search starts without a tree."""
    simulations: int
    """The search's budget; huge if it has none."""
    seconds: float
    """How long this call may take without harm to the deadline; infinite if there is none."""
    depth: int
    """The plies from the root of the search to this state."""


_brief = reprlib.Repr()
_brief.maxother = _brief.maxstring = 300
_brief.maxtuple = _brief.maxlist = 12


def is_default(thing: Any, method: str) -> bool:
    """Whether a special method is still the one that every object has."""
    return getattr(type(thing), method) is getattr(object, method)


def broken_rule(state: Any, rule: str) -> GameError:
    """An error that names the rule and the state."""
    plain_repr = is_default(state, "__repr__") and hasattr(state, "__dict__")
    shown = f"{type(state).__name__}({_brief.repr(vars(state))})" if plain_repr else _brief.repr(state)
    return GameError(f"{rule}\nState: {shown}")


def player_count(state: Any) -> int:
    """How many players the game has."""
    return getattr(state, "players", 2)


def changes_in_place(state: Any) -> bool:
    """Whether the game has `copy` and `apply` in place of `play`."""
    return hasattr(state, "apply") and not hasattr(state, "play")


def listed(actions: Iterable[Any]) -> list[Any]:
    """A new list of the moves, cut just past the limit. A set of strings is sorted: its own order varies."""
    if isinstance(actions, set | frozenset) and not all(type(action) is int for action in actions):
        return sorted(actions, key=repr)
    return list(actions if type(actions) is list else islice(actions, MOST_MOVES + 1))


def choices(state: Any, player: int | None = None) -> list[Any]:
    """The actions open now: chance's outcomes, `player`'s own at a simultaneous node, else the mover's."""
    mover = state.player()
    if mover == CHANCE:
        actions = listed(action for action, _ in state.chance_outcomes())
    else:
        given = state.legal_actions_for(player) if mover == SIMULTANEOUS else state.legal_actions()
        actions = [] if given is None else listed(given)
    if len(actions) > MOST_MOVES:
        raise broken_rule(state, f"A state may have up to {MOST_MOVES:,} moves, and this one has more.")
    return actions


def successor(state: Any, action: Any) -> Any:
    """The next state, leaving `state` as it is. A simultaneous node takes one action a player."""
    if hasattr(state, "play_joint") and state.player() == SIMULTANEOUS:
        return state.play_joint(tuple(action))
    if changes_in_place(state):
        state = state.copy()
        state.apply(action)
        return state
    return state.play(action)


def random_step(state: Any, rng: random.Random) -> Any:
    """Something for `successor`: an outcome by its probability, else uniformly random moves."""
    mover = state.player()
    if mover == CHANCE:
        outcomes, probabilities = zip(*state.chance_outcomes(), strict=True)
        return rng.choices(outcomes, probabilities)[0]
    if mover == SIMULTANEOUS:
        return tuple(rng.choice(choices(state, player)) for player in range(player_count(state)))
    return rng.choice(choices(state))


def seen_by(state: Any, player: int, seed: int) -> Any:
    """A state that holds nothing which is hidden from `player`."""
    return state.determinize(player, seed) if hasattr(state, "determinize") else state


def format_action(state: Any, action: Any) -> str:
    """A move as people write it."""
    return state.format_action(action) if hasattr(state, "format_action") else str(action)


def parse_action(state: Any, text: str, player: int | None = None) -> Any:
    """The legal action that `text` names. Raises ValueError with the reason if there is none."""
    text = text.strip()
    if not text:
        raise ValueError("no move was given")
    legal = choices(state, player)
    if hasattr(state, "parse_action"):
        action = state.parse_action(text)
        if action not in legal:
            raise ValueError(f"{text} is not legal here")
        return action
    names = [format_action(state, action) for action in legal]
    if text in names:
        return legal[names.index(text)]
    alike = [action for action, name in zip(legal, names, strict=True) if _loose(name) == _loose(text)]
    if len(alike) == 1:
        return alike[0]
    shown = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    raise ValueError(f"{text} is {'ambiguous' if alike else 'not a legal move'}; the moves are {shown}")


def _loose(text: str) -> str:
    return "".join(text.casefold().split())
