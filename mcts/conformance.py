"""The rules that a game must keep, checked in Python. Each failure names the rule and the state."""

import contextlib
import copy
import inspect
import io
import math
import numbers
import pickle
import random
import time
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from mcts import game
from mcts.game import CHANCE, MOST_PLAYERS, SIMULTANEOUS, GameError, broken_rule
from mcts.native.marker import is_compiled

_HOOKS = {
    **dict.fromkeys(("player", "legal_actions", "rewards", "key", "evaluate", "priors"), ()),
    "determinize": ("player", "seed"),
}


MOST_WORKSPACE_ITEMS = 1 << 28


def has_method(state: Any, name: str) -> bool:
    """Whether the game has this hook. A field of the same name is not one."""
    return callable(getattr(state, name, None))


def check_interface(state: Any) -> None:
    """The members that every game needs."""
    if isinstance(state, type):
        raise GameError(f"{state.__name__} is a class; a search needs a state, such as {state.__name__}()")
    needed = ["player", "rewards"]
    if has_method(state, "play_joint"):
        needed.append("legal_actions_for")
    else:
        needed += ["legal_actions", *(("copy", "apply") if game.changes_in_place(state) else ("play",))]
    if missing := [name for name in needed if not has_method(state, name)]:
        raise GameError(f"{type(state).__name__} is not a game: it has no method {missing[0]}()")
    players = game.player_count(state)
    if not isinstance(players, numbers.Integral) or not 1 <= int(players) <= MOST_PLAYERS:
        raise broken_rule(state, f"`players` must be a number from 1 to {MOST_PLAYERS}, not {players!r}.")
    limits = getattr(state, "reward_range", None)
    if limits is not None and not (_are_numbers(limits, 2) and limits[0] < limits[1]):
        raise broken_rule(state, f"`reward_range` must be (worst, best), both finite, not {limits!r}.")


def workspace_of(state: Any) -> tuple[int, Any] | None:
    """The length and the NumPy type of the workspace that a game asks for."""
    asked = getattr(type(state), "workspace", None)
    if asked is None or "workspace" in state._fields:
        return None
    import numpy

    match asked:
        case (int(length), type() as dtype) if 0 < length <= MOST_WORKSPACE_ITEMS and issubclass(
            dtype, numpy.number
        ):
            return length, dtype
    rule = f"a length up to {MOST_WORKSPACE_ITEMS:,} and a NumPy type, such as (1024, numpy.int64)"
    raise broken_rule(state, f"`workspace` must be {rule}, not {asked!r}.")


def _are_numbers(values: Any, count: int) -> bool:
    try:
        return not isinstance(values, dict | str) and len(values) == count and all(map(math.isfinite, values))
    except TypeError:
        return False


def _are_pairs(items: list[Any]) -> bool:
    return all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in items)


def check_hooks(state: Any) -> None:
    """A class that was written for something else may use a hook's name in its own way."""
    for name, arguments in _HOOKS.items():
        if inspect.ismethod(method := getattr(state, name, None)):
            try:
                inspect.signature(method).bind(*arguments)
            except TypeError:
                call = f"{name}({', '.join(arguments)})"
                raise broken_rule(
                    state,
                    f"The search calls {call}, with no other arguments. Rename a method of your own.",
                ) from None


def check_rewards(state: Any, rewards: Any, source: str = "rewards()") -> None:
    """One finite number a player, within the declared range."""
    players, limits = game.player_count(state), getattr(state, "reward_range", None)
    if not _are_numbers(rewards, players):
        raise broken_rule(
            state, f"{source} must give {players} finite numbers, one a player, not {rewards!r}."
        )
    if limits is not None and not all(limits[0] <= reward <= limits[1] for reward in rewards):
        raise broken_rule(state, f"{source} gave {rewards!r}, which is outside the reward_range {limits!r}.")


def check_state(state: Any) -> None:
    """Everything that can be told from one state."""
    if (rewards := state.rewards()) is not None:
        return check_rewards(state, rewards)
    mover, players = state.player(), game.player_count(state)
    if not isinstance(mover, numbers.Integral) and not hasattr(mover, "dtype"):
        raise broken_rule(state, f"player() must give an integer, not {mover!r}.")
    if not SIMULTANEOUS <= mover < players:
        raise broken_rule(state, f"player() gave {mover}, but the {players} players count from 0.")
    lister = {CHANCE: "chance_outcomes", SIMULTANEOUS: "legal_actions_for"}.get(mover, "legal_actions")
    if not has_method(state, lister):
        raise broken_rule(state, f"player() gave {mover}, which needs {lister}(). Players count from 0.")
    if mover == SIMULTANEOUS and has_method(state, "determinize"):
        raise broken_rule(state, "A game with determinize() cannot have simultaneous moves: make them turns.")
    if mover == CHANCE and not _are_pairs(game.listed(state.chance_outcomes())):
        raise broken_rule(state, "chance_outcomes() must give (action, probability) pairs.")
    for seat in range(players) if mover == SIMULTANEOUS else [mover]:
        _check_actions(state, game.choices(state, seat), lister)
    if mover == CHANCE:
        chances = [chance for _, chance in state.chance_outcomes()]
        if not (_are_numbers(chances, len(chances)) and min(chances) >= 0 and abs(sum(chances) - 1) <= 1e-4):
            raise broken_rule(
                state, "The probabilities of chance_outcomes() must be 0 or more, and sum to 1."
            )
    elif mover >= 0:
        _check_hints(state, mover)
    return None


def _check_actions(state: Any, actions: list[Any], lister: str) -> None:
    if not actions:
        cure = "End the game here, or give the player a move that passes."
        raise broken_rule(
            state, f"{lister}() gave no moves, but rewards() says that the game is not over. {cure}"
        )
    if is_compiled(state):
        for action in actions:
            if not (isinstance(action, numbers.Integral) and -(1 << 63) <= int(action) < 1 << 63):
                raise broken_rule(
                    state, f"A compiled game's actions are integers below 2**63, not {action!r}."
                )


def _check_hints(state: Any, mover: int) -> None:
    legal = game.choices(state)
    if has_method(state, "random_action") and state.random_action(0x2545F4914F6CDD1D) not in legal:
        raise broken_rule(state, "random_action() gave a move that is not legal.")
    if has_method(state, "winning_action") and (winning := state.winning_action()) is not None:
        limits = getattr(state, "reward_range", None)
        rewards = game.successor(state, winning).rewards() if winning in legal else None
        if limits is None or rewards is None or rewards[mover] < limits[1]:
            rule = "must give None, or a legal move that ends the game with the best reward of reward_range"
            raise broken_rule(state, f"winning_action() {rule}; it gave {winning!r}.")
    if has_method(state, "evaluate"):
        check_rewards(state, state.evaluate(), "evaluate()")
    if has_method(state, "priors"):
        check_priors(state, list(state.priors()))


def check_priors(state: Any, pairs: list[Any]) -> None:
    """One weight of 0 or more for each legal move."""
    legal = game.choices(state)
    if not _are_pairs(pairs):
        raise broken_rule(state, "priors() must give (action, weight) pairs.")
    actions, weights = [action for action, _ in pairs], [weight for _, weight in pairs]
    if actions != legal and (len(actions) != len(legal) or any(action not in actions for action in legal)):
        raise broken_rule(state, "priors() must give each legal move once, and no other.")
    if not _are_numbers(weights, len(weights)) or min(weights) < 0:
        raise broken_rule(state, "The weights of priors() must be finite, and 0 or more.")


def random_game(state: Any, rng: random.Random) -> Iterator[tuple[Any, Any]]:
    """The checked states of a random game, each with the step taken from it; None at the end."""
    while True:
        check_state(state)
        step = None if state.rewards() is not None else game.random_step(state, rng)
        yield state, step
        if state.rewards() is not None:
            return
        state = next_state(state, step)


def next_state(state: Any, step: Any) -> Any:
    """`successor`, checked to be a state."""
    if game.changes_in_place(state) and state.player() != SIMULTANEOUS:
        if not has_method(twin := state.copy(), "apply"):
            raise broken_rule(state, f"copy() must return a new state, not {twin!r}.")
        if isinstance(returned := twin.apply(step), type(twin)) and returned is not twin:
            raise broken_rule(
                state, "apply() returned another state. It must change its own; or name it play()."
            )
        return twin
    after = game.successor(state, step)
    if not has_method(after, "rewards"):
        raise broken_rule(state, f"play() must return a new state, not {after!r}.")
    return after


class _Snapshot(pickle.Pickler):
    """Takes code by its identity, so that a class defined in a function has a snapshot too."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.generators: list[Any] = []

    def reducer_override(self, thing: Any) -> Any:
        if thing is not id and isinstance(thing, type | FunctionType | ModuleType):
            if getattr(thing, "__module__", None) not in ("builtins", "copyreg"):
                return id, (
                    getattr(thing, "__qualname__", ""),
                    getattr(getattr(thing, "__code__", 0), "co_code", 0),
                )
        elif is_generator(thing):
            self.generators.append(thing)
        elif isinstance(getattr(type(thing), "__getstate__", None), FunctionType):
            # Such a method may leave out the position, as that of Gymnasium's EzPickle does.
            return id, (type(thing), getattr(thing, "__dict__", None), thing.__getstate__())
        return NotImplemented


def is_generator(thing: Any) -> bool:
    """Whether this is a random generator, Python's or NumPy's."""
    kind = type(thing)
    is_numpys = kind.__name__ in ("Generator", "RandomState") and kind.__module__.startswith("numpy.")
    return is_numpys or isinstance(thing, random.Random)


def generators(thing: Any) -> list[Any]:
    """The random generators that an object holds."""
    pickler = _Snapshot(io.BytesIO())
    with contextlib.suppress(Exception):
        pickler.dump(thing)
    return pickler.generators


def snapshot(thing: Any) -> bytes | None:
    """Bytes that are equal for objects with equal contents; None for an object that cannot be read."""
    stream = io.BytesIO()
    pickler = _Snapshot(stream)
    pickler.fast = True  # or equal parts would differ by whether they are one object
    try:
        pickler.dump(thing)
    except Exception:
        return None
    return stream.getvalue()


def surface(state: Any) -> Any:
    """What the search sees of a state."""
    if (rewards := state.rewards()) is not None:
        return list(rewards)
    mover = state.player()
    actions = game.choices(state, 0)
    simple = all(isinstance(action, numbers.Integral | str) for action in actions)
    return mover, set(actions) if simple else len(actions)


def changed_in_place(state: Any, part: str = "") -> GameError:
    """The error for a state that a move on it, or on its copy, has changed."""
    named = f" The part is `{part}`." if part else ""
    if game.changes_in_place(state):
        return broken_rule(
            state,
            f"copy() shares a part with its original: apply() on the copy changed both.{named} "
            "Copy that part too, and let no action hold it. A cache belongs on the class.",
        )
    return broken_rule(
        state,
        "play() changed the state in place, or returned one that shares a part which a later move changed. "
        f"Copy what it changes, or give the class copy() and apply() in place of play().{named}",
    )


def spare_copy(state: Any) -> Any:
    """A state to experiment on: a deep copy, if the class survives one."""
    with contextlib.suppress(Exception):
        if surface(spare := copy.deepcopy(state)) == surface(state):
            return spare
    return state


def check_repeatable(start: Any, rng: random.Random, deadline: float, most_plies: int) -> int:
    """Play one random game twice from a spare copy of `start`; it must go the same way. Returns its plies."""
    spare = spare_copy(start)
    before = snapshot(spare)
    steps: list[Any] = []
    surfaces: list[Any] = []
    states: list[Any] = []
    for state, step in random_game(spare, rng):
        if states and surface(states[-1]) != surfaces[-1]:
            raise changed_in_place(states[-1])
        states.append(state)
        surfaces.append(surface(state))
        steps.append(step)
        if len(steps) > most_plies or time.perf_counter() > deadline:
            break
    state = spare
    for ply, seen in enumerate(surfaces):
        if surface(state) != seen:
            if ply == 0 or snapshot(spare) != before:
                raise changed_in_place(spare)
            raise broken_rule(
                states[ply - 1],
                "The same moves gave different results: the game is secretly random, or its states share a "
                "part that a move changes. Let chance decide at a CHANCE node, or in determinize().",
            )
        if ply + 1 < len(surfaces):
            state = game.successor(state, same_step(states[ply], steps[ply], state))
    return len(steps) - 1


def same_step(first: Any, step: Any, second: Any) -> Any:
    """An action that is only equal to itself belongs to its state, so it is matched by its place."""
    if not game.is_default(step, "__eq__") or first is second:
        return step
    places = [at for at, action in enumerate(game.choices(first)) if action is step]
    return game.choices(second)[places[0]] if places else step
