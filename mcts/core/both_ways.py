"""Plays a game in Python and as machine code, and raises GameError where the two differ."""

import ctypes
import math
import random
import time
from itertools import islice
from typing import Any

from mcts import conformance, game
from mcts.core import records as r
from mcts.core.memory import Pages, lay_out_desk, lay_out_workspace
from mcts.core.records import Desk
from mcts.core.rules import Rules
from mcts.core.tree import node_key
from mcts.core.walker import FINGERPRINT
from mcts.game import GameError, broken_rule
from mcts.native.cache import Code
from mcts.native.layout import FLOAT, ArrayKind, Layout, Misfit, leaves
from mcts.native.machine import FAILED

Played = list[tuple[Any, Any]]
"""The states of one game, each with the step taken from it."""

_ARRAY_WORDS = 7


def slot_words(layout: Layout) -> int:
    """Room for Numba's own form of a state, in which an array takes more words than in the layout."""
    return 1 + _ARRAY_WORDS * layout.words


def difference(state: Any, what: str) -> GameError:
    """The error for a game that plays differently when compiled."""
    return broken_rule(
        state,
        f"Compiled and interpreted results differ: {what}. Compiled integers have 64 bits: mask what grows "
        "past them with `& 0xFFFFFFFFFFFFFFFF`, and annotate a field that uses bit 63 as `mcts.Bits`. "
        "A field also keeps the type of its annotation.",
    )


def misfit(state: Any) -> GameError:
    """The error for a state whose fields are not laid out like the first one's."""
    return broken_rule(
        state,
        "A compiled game's field must keep its annotated type, a tuple its length, and an array its dtype.",
    )


def sample_games(state: Any, games: int = 40, seconds: float = 0.3, seed: int = 0) -> list[Played]:
    """Random games played in Python: at least one, and more while the time lasts."""
    rng, deadline, layout = random.Random(seed), time.perf_counter() + seconds, Layout(state)
    words = (ctypes.c_int64 * layout.words)()
    played: list[Played] = []
    while not played or (len(played) < games and time.perf_counter() < deadline):
        if not played:
            conformance.check_repeatable(state, rng, deadline, 100)
        start = game.seen_by(state, max(state.player(), 0), len(played))
        played.append([])
        for seen, step in islice(conformance.random_game(start, rng), 1000):
            try:
                layout.write(seen, words)
            except Misfit:
                raise misfit(seen) from None
            played[-1].append((seen, step))
            if time.perf_counter() > deadline + 4 * seconds:
                break
    return played


def compare(code: Code, rules: Rules, games: list[Played]) -> None:
    """Replay `games` through a game's kernel."""
    layout = Layout(games[0][0][0])
    exact = not any(
        leaf == FLOAT or (isinstance(leaf, ArrayKind) and "float" in leaf.dtype)
        for leaf in leaves(layout.kind)
    )
    along, afresh = _Driver(code, layout, rules), _Driver(code, layout, rules)
    for played in games:
        along.start(played[0][0])
        previous = played[0][0]
        for state, step in played:
            afresh.start(state)
            answer = along.ask(r.LIST, previous)
            if (answer == r.FINISHED) != (state.rewards() is not None):
                raise difference(state, "only one of them says that the game is over")
            if answer == r.FINISHED:
                _same_numbers(state, along.rewards(), state.rewards(), "rewards()")
                break
            # The last digits of floats may differ between NumPy and the processor's own functions.
            if exact and along.fingerprint(previous) != afresh.fingerprint(state):
                raise difference(previous, "a move from this state gives other fields")
            _compare_listing(along, state, rules)
            along.desk.seat = 0
            _compare_value(afresh, state, rules)
            along.push(step if state.player() == game.SIMULTANEOUS else [step])
            previous = state
    along.ask(r.PARK, previous)
    afresh.ask(r.PARK, previous)


def _compare_listing(driver: "_Driver", state: Any, rules: Rules) -> None:
    desk, mover = driver.desk, state.player()
    for seat in range(rules.players if mover == game.SIMULTANEOUS else 1):
        desk.seat = seat
        driver.ask(r.LIST, state)
        if desk.player != mover:
            raise difference(state, f"player() is {desk.player} compiled and {mover} in Python")
        actions = desk.moves.items[: desk.moves.count]
        if sorted(actions) != (legal := sorted(game.choices(state, seat))):
            raise difference(state, f"the moves are {actions[:20]} compiled and {legal[:20]} in Python")
        if mover == game.CHANCE or (rules.priors and mover >= 0 and not rules.workspace):
            pairs = dict(rules.priors(state) if rules.priors and mover >= 0 else state.chance_outcomes())
            weights = desk.moves.weights[: len(actions)]
            _same_numbers(state, weights, [pairs[action] for action in actions], "the weights of the moves")
    if rules.key and (mover >= 0 or not rules.hidden):
        key = int(rules.key(state))
        if not -(1 << 63) <= key < 1 << 64 or node_key(key, desk.player) != desk.key:
            raise difference(state, f"the key, {key} in Python, is another or is past 64 bits")


def _compare_value(driver: "_Driver", state: Any, rules: Rules) -> None:
    answer, mover = driver.ask(r.VALUE, state), state.player()
    if rules.foresees_wins and mover >= 0 and (answer == r.FINISHED) != (state.winning_action() is not None):
        raise difference(state, "only one of them has a winning_action()")
    if answer == r.EVALUATED and rules.evaluate:
        if not rules.workspace:  # with one, the answer rests on all that was asked before
            _same_numbers(state, driver.rewards(), rules.evaluate(state), "the evaluation")
    elif mover >= 0 and driver.desk.trail.items[0] not in game.choices(state):
        raise difference(state, f"a compiled playout chose {driver.desk.trail.items[0]}, which is not legal")


def _same_numbers(state: Any, compiled: list[float], interpreted: Any, what: str) -> None:
    for one, other in zip(compiled, interpreted, strict=True):
        if not math.isclose(one, other, rel_tol=1e-4, abs_tol=1e-6):
            raise difference(state, f"{what} has {one} compiled and {other} in Python")


class _Driver:
    """Stands in for the loop."""

    def __init__(self, code: Code, layout: Layout, rules: Rules) -> None:
        self._code, self._layout, self._players, self._pages = code, layout, rules.players, Pages()
        self._words = (ctypes.c_int64 * layout.words)()
        self.desk = desk = Desk(root=self._words, slot=(ctypes.c_int64 * slot_words(layout))())
        lay_out_desk(desk, self._pages, rules.players, 1000)
        lay_out_workspace(desk, self._pages, rules.workspace_bytes)
        desk.rewards, desk.playout_limit = self._pages.reserve(ctypes.c_double, rules.players), 1

    def start(self, state: Any) -> None:
        self._arrays = self._layout.write(state, self._words)
        self.ask(r.PARK, state)  # keeps the root as it is, with no new deal
        self.desk.reached = self.desk.trail.count = self.desk.plies = 0

    def push(self, actions: Any) -> None:
        for action in actions:
            self.desk.trail.items[self.desk.trail.count] = action
            self.desk.trail.count += 1

    def ask(self, request: int, state: Any) -> int:
        answer = self._code.call(ctypes.addressof(self.desk), request)
        if answer == FAILED:
            raise difference(state, "the compiled game raised an exception here, and Python did not")
        return answer

    def fingerprint(self, state: Any) -> int:
        self.ask(FINGERPRINT, state)
        return self.desk.key

    def rewards(self) -> list[float]:
        return self.desk.rewards[: self._players]
