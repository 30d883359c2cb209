"""Short experiments on a game, for the faults of copying that would otherwise only make it play badly."""

import copy
import random
import time
from collections import deque
from itertools import islice
from typing import Any

from mcts import conformance, game
from mcts.conformance import is_generator, snapshot, surface

_SUSPICION_SECONDS = 0.25
_SUSPICION_GAMES = 20
_SUSPICION_PLIES = 200

_STARTS_AFRESH = "Some objects, such as PettingZoo's environments, start afresh when they are deep-copied."
_LOSSY_COPY = f"copy() loses part of the position: the same moves went otherwise on a copy. {_STARTS_AFRESH}"
_CARRIED_DICE = (
    "The game is secretly random: its states carry a random generator along, so a search would foresee "
    "every draw. Let chance decide at a CHANCE node, or have determinize() reseed the generator."
)


def probe(state: Any, rng: random.Random, games: int, seconds: float, most_plies: int) -> None:
    """Play up to `games` random games from `state`, for about `seconds`. Raises GameError at a fault."""
    conformance.check_hooks(state)
    deadline, copies_differ = time.perf_counter() + seconds, False
    spare, comparing = conformance.spare_copy(state), branch(rng)
    for _ in range(games):
        start = _dealt(spare, rng.getrandbits(32))
        halfway = (time.perf_counter() + deadline) / 2
        copies_differ |= _check_sharing(start, branch(rng), halfway, most_plies)
        conformance.check_repeatable(start, branch(rng), deadline, most_plies)
        if time.perf_counter() > deadline:
            break
    # Both are often harmless (a cache left out, a generator for drawing), so only the play can tell.
    if copies_differ:
        _compare(spare, branch(comparing), _LOSSY_COPY, lambda: spare, in_place=True)
    if conformance.generators(spare):
        _compare(spare, comparing, _CARRIED_DICE, lambda: _reseeded(spare, comparing), in_place=False)


def branch(rng: random.Random) -> random.Random:
    """A generator for work that the clock may cut short, so that a seed still fixes all that follows it."""
    return random.Random(rng.getrandbits(64))


def parts(state: Any) -> dict[str, tuple[Any, bytes | None]]:
    """The attributes that a move could change where they stand, each with its snapshot."""
    names = (*getattr(state, "__dict__", ()), *getattr(state, "_fields", getattr(state, "__slots__", ())))
    found = {name: getattr(state, name, None) for name in names if not name.startswith("__")}
    in_place = game.changes_in_place(state)
    return {
        name: (part, snapshot(part))
        for name, part in found.items()
        # With `play`, a dict or an object may well be a cache that all states share on purpose.
        if not isinstance(part, int | float | str | None)
        and (in_place or isinstance(part, list | set | bytearray | deque) or hasattr(part, "dtype"))
    }


def check_parts(state: Any, before: dict[str, tuple[Any, bytes | None]]) -> None:
    """Name the attribute that has changed since `parts` was taken."""
    for name, (part, was) in before.items():
        if getattr(state, name, None) is part and snapshot(part) != was and not is_generator(part):
            raise conformance.changed_in_place(state, name)


def _dealt(state: Any, seed: int) -> Any:
    if not conformance.has_method(state, "determinize"):
        return state
    before, dealt = parts(state), state.determinize(max(state.player(), 0), seed)
    if not conformance.has_method(dealt, "rewards"):
        raise game.broken_rule(state, f"determinize() must return a new state, not {dealt!r}.")
    try:
        check_parts(state, before)
    except game.GameError:
        raise game.broken_rule(state, "determinize() changed the state: it must deal on a copy.") from None
    return dealt


def _check_sharing(state: Any, rng: random.Random, deadline: float, most_plies: int) -> bool:
    """No move may change the state before it. Returns whether some copy was unlike its original."""
    copies_differ, copies = False, game.changes_in_place(state)
    for ply in range(most_plies):
        conformance.check_state(state)
        if state.rewards() is not None:
            break
        step = game.random_step(state, rng)
        if copies and (twin := state.copy()) is state:
            raise game.broken_rule(state, "copy() must return a new state, not the same one.")
        copies_differ = copies_differ or (copies and snapshot(twin) != snapshot(state))
        if ply and time.perf_counter() > deadline:
            break
        before, seen = parts(state), surface(state)
        try:
            after = conformance.next_state(state, step)
        except AttributeError as error:
            if _is_emptied_by_deep_copy(state):
                raise game.broken_rule(state, f"A move failed ({error}). {_STARTS_AFRESH}") from error
            raise
        check_parts(state, before)
        if surface(state) != seen:
            raise conformance.changed_in_place(state)
        state = after
    return copies_differ


def _is_emptied_by_deep_copy(state: Any) -> bool:
    try:
        surface(copy.deepcopy(state))
    except Exception as error:
        return isinstance(error, AttributeError)
    return False


def _reseeded(state: Any, rng: random.Random) -> Any:
    twin = copy.deepcopy(state)
    for generator in conformance.generators(twin):
        if hasattr(generator, "seed"):
            generator.seed(rng.getrandbits(32))
        else:
            generator.bit_generator.state = type(generator.bit_generator)(rng.getrandbits(32)).state
    return twin


def _compare(state: Any, rng: random.Random, rule: str, make_twin: Any, in_place: bool) -> None:
    """Random games must go the same way from a twin, which is copied at each ply unless `in_place`."""
    deadline = time.perf_counter() + _SUSPICION_SECONDS
    for _ in range(_SUSPICION_GAMES):
        seed = rng.getrandbits(32)
        try:
            twin = _dealt(make_twin(), seed)
        except (TypeError, copy.Error):  # it cannot be deep-copied, so its dice cannot be tried
            return
        twin = twin.copy() if in_place else twin
        for ours, step in islice(conformance.random_game(_dealt(state, seed), rng), _SUSPICION_PLIES):
            if surface(twin) != surface(ours):
                raise game.broken_rule(ours, rule)
            if time.perf_counter() > deadline:
                return
            if ours.rewards() is None and in_place and twin.player() != game.SIMULTANEOUS:
                twin.apply(conformance.same_step(ours, step, twin))
            elif ours.rewards() is None:
                twin = game.successor(twin, conformance.same_step(ours, step, twin))
