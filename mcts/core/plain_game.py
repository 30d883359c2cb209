"""Answers the loop's requests for a plain-Python game, as `walker.py` does for a compiled one."""

import array
import ctypes
import random
import struct
import time
import weakref
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NoReturn

from mcts import conformance, game, probes
from mcts.actions import place_of
from mcts.core import records as r
from mcts.core.batching import Batch
from mcts.core.held import Held
from mcts.core.plain_moves import MoveLister, Moves, by_code, is_value, number_for
from mcts.core.plain_reuse import find_node
from mcts.core.playout import Dice, make_playout
from mcts.core.records import CUT, FINISHED, LIST, LIST_AND_VALUE, ONGOING, PLAYED_OUT, VALUE, Worker
from mcts.core.rules import Rules
from mcts.core.tree import node_key
from mcts.game import MOST_MOVES

_PROBE_SECONDS = 0.006
_PROBE_GAMES = 8
_PROBE_PLIES = 200
_MOST_WATCHED_BYTES = 20_000
_PLACES = memoryview(array.array("q", range(MOST_MOVES)))
_OTHER_MOVES = (
    "This state has other moves than when the search last came here: the game is secretly random, "
    "a move changed a state in place, or key() is equal for states that differ."
)

_probed: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()
"""The classes that passed the probe, and whether each search watches the parts of their root."""


def _view(pointer: Any, code: Any, length: int) -> Any:
    """A memoryview is indexed several times faster than a ctypes pointer."""
    memory = ctypes.cast(pointer, ctypes.POINTER(ctypes.c_char * (8 * length))).contents
    return memoryview(memory).cast("B").cast(code)


class _Table(random.Random):
    """What `playout` needs of a desk."""

    __slots__ = ("deadline", "moves", "playout_limit", "trail")
    deadline: int
    moves: None
    playout_limit: int
    trail: list[tuple[Any, int]]

    def draw(self) -> int:
        return self.getrandbits(62)

    def roll(self, outcomes: Sequence[Any], state: Any) -> Any:
        left = self.random()
        for action, probability in outcomes:
            left -= probability
            if left < 0:
                return action
        conformance.check_state(state)
        return max(outcomes, key=lambda outcome: outcome[1])[0]

    def is_late(self) -> bool:
        return 0 < self.deadline <= time.perf_counter_ns()


class PlainGame:
    """Serves one worker."""

    root: Any
    _start: Any  # the root, or a copy if the game changes in place
    _old_start: Any
    _state: Any  # at the end of the trail
    _root_moves: Moves
    _listed: Moves  # those of `_state`, if they were asked for
    _valued: Any  # the last state evaluated, and its value

    def __init__(self, worker: Worker, rules: Rules, memory: int, batch: Callable[..., Any] | None) -> None:
        self._worker, self._rules, self._memory = worker, rules, memory
        self._desk = desk = worker.desk
        self._trail = _view(desk.trail.items, "q", desk.trail.capacity)
        self._keys = _view(desk.keys, "q", r.MOST_DEPTH + rules.players)
        self._codes = _view(desk.moves.items, "q", MOST_MOVES)
        self._weights = _view(desk.moves.weights, "d", MOST_MOVES)
        self._listing, self._rewards = desk.moves, worker.paths[0].rewards
        self._pack_rewards = struct.Struct(f"={rules.players}d").pack_into
        self._pair = _view(self._rewards, "d", 2) if rules.players == 2 and not batch else None
        self._batch = batch and Batch(worker, batch)
        self._lister = MoveLister(rules)
        self._holds_states = not (rules.in_place or rules.hidden)
        self._only_plays_out = not (batch or rules.evaluate or rules.foresees_wins or rules.records_movers)
        self._table = table = _Table()
        table.playout_limit, table.moves, table.trail = desk.playout_limit, None, []
        dice = Dice(
            _Table.random, _Table.draw, _Table.roll, conformance.check_state, _Table.is_late, 0, False
        )
        self._playouts = [make_playout(rules, dice._replace(plies_a_clock_reading=n)) for n in (0, 1)]
        self._serials = count(2)
        self._answerer = self._answer
        worker.plain, worker.game = True, id(self._answerer)
        self.forget()

    def is_current(self) -> bool:
        """Plain Python is never stale."""
        return True

    def forget(self) -> None:
        """Drop what the last search left."""
        self.held = Held(self._memory)
        self._best_line: list[Any] = []
        self._parts: dict[Any, Any] = {}
        self.root = self._start = self._old_start = self._state = None
        self._root_moves = self._listed = self._valued = None

    def prepare(self, state: Any) -> None:
        """At a class's first search, play it for a moment to find the faults that would only play badly."""
        if type(state) not in _probed and state.rewards() is None:
            probes.probe(state, random.Random(0), _PROBE_GAMES, _PROBE_SECONDS, _PROBE_PLIES)
            size = sum(len(content or b"") for _, content in probes.parts(state).values())
            _probed[type(state)] = self._rules.in_place and size <= _MOST_WATCHED_BYTES

    def set_root(self, state: Any, seed: int) -> None:
        """Start from `state`."""
        self._table.seed(seed)
        self._table.deadline = self._desk.deadline
        self._playout = self._playouts[self._desk.deadline != 0]
        self._old_start = self._start
        self.root, self._start = state, state.copy() if self._rules.in_place else state
        self._surface = conformance.surface(state)
        self._root_moves = self._lister.list(state, state.player())[0]
        self._parts = probes.parts(self._start) if _probed.get(type(state)) else {}
        if self._batch:
            self._batch.waiting.clear()

    def old_node(self) -> int:
        """The old tree's node for the new root, or 0."""
        return find_node(self._worker.tree[0], self.held, self._old_start, self._start, self._table.deadline)

    def weigh_root(self) -> None:
        """Give the root its priors from the batch evaluator."""
        if self._batch:
            seen = game.seen_by(self.root, self._desk.searcher, self._table.getrandbits(32))
            self._batch.weigh_root(seen, self._root_moves)

    def code_of(self, action: Any, player: int) -> int:
        """The number by which the loop knows a move of the root."""
        moves = by_code(self._root_moves)
        place = place_of(action, list(moves.values()))
        if place is None:
            raise game.broken_rule(self.root, _OTHER_MOVES)
        return list(moves)[place]

    def root_action(self, code: int, player: int) -> Any:
        """The reverse of `code_of`."""
        return (self._root_moves[player] if type(self._root_moves) is list else self._root_moves)[code]

    def action_at(self, key: int, code: int) -> Any:
        """A move of the node with this key. Raises LookupError if the node's state was dropped."""
        entry = self.held.get(key)
        if entry is None or entry[1] is None:
            raise LookupError
        return entry[1][code]

    def best_line(self, worker: Worker) -> list[Any]:
        """The moves of the best game seen."""
        return self._best_line

    def check_root_unchanged(self) -> None:
        """Catches a fault that the probe's few games did not meet."""
        probes.check_parts(self._start, self._parts)
        if conformance.surface(self._start) != self._surface:
            raise conformance.changed_in_place(self._start)

    def explain_failure(self, worker: Worker) -> NoReturn:
        """Name the rule that the last state broke."""
        self.check_root_unchanged()
        state = self._state
        conformance.check_state(state)
        if self._valued is not None:
            conformance.check_rewards(self._valued[0], self._valued[1], "the evaluation")
        raise game.broken_rule(state, "The game gave different answers for the same state.")

    def _answer(self, request: int, reached: int, depth: int) -> int:
        """Every call and lookup here is paid for in each simulation, so the usual case comes first."""
        if request > LIST_AND_VALUE:
            return self._flush() if request == r.FLUSH else self._keep_line()
        answer, rewards = FINISHED, None
        if reached == depth:
            state = self._state
        else:
            last = depth - 1
            parent = self.held.young.get(self._keys[last]) if self._holds_states and last >= 0 else None
            if parent is not None and type(parent[1]) is tuple:
                state = self._state = parent[0].play(parent[1][self._trail[last]])
                self._listed = None
            elif self._follow_trail(reached, depth):
                state = self._state
            else:
                return CUT
            rewards = state.rewards()
        if rewards is None:
            if request != VALUE:
                return self._describe(state, request, reached != depth and depth > 0)
            if not self._only_plays_out:
                return self._find_value(state, depth)
            playout = self._playout  # Python is slow to call an attribute that is not a method
            self._state, rewards = playout(state, self._table)
            if rewards is None:
                return CUT
            answer = PLAYED_OUT
        if type(rewards) is tuple and (pair := self._pair) is not None:
            try:
                pair[0], pair[1] = rewards
                return answer
            except (TypeError, ValueError):
                self.explain_failure(self._worker)
        return self._report(rewards, answer)

    def _follow_trail(self, at: int, depth: int) -> bool:
        """Play the trail from ply `at`, or from the root if that is -1. False if the time ran out first."""
        state, moves, rules = self._state, self._listed, self._rules
        if at < 0:
            at, moves = 0, None
            if self._holds_states:
                state = self._start
                for at in range(max(depth - 1, 0), -1, -1):
                    if at and (entry := self.held.get(self._keys[at])):
                        state, moves = entry
                        break
            else:
                state = self._dealt_anew(self._start) if rules.hidden else self._start.copy()
        while at < depth:
            if moves is None:
                entry = None if rules.hidden else self.held.get(self._keys[at])
                moves = (entry and entry[1]) or self._lister.list(state, state.player())[0]
            try:
                if type(moves) is list:
                    action = tuple(own[self._trail[at + seat]] for seat, own in enumerate(moves))
                else:
                    action = moves[self._trail[at]]
            except LookupError:
                raise game.broken_rule(state, _OTHER_MOVES) from None
            if type(moves) is list:
                state, at = state.play_joint(action), at + len(moves)
            elif rules.in_place:
                state.apply(action)
                at += 1
            else:
                state, at = state.play(action), at + 1
            moves = None
            if (at < depth or rules.hidden) and at > 1 and self._table.deadline and self._table.is_late():
                return False
        self._state, self._listed = state, None
        return True

    def _dealt_anew(self, state: Any) -> Any:
        state = state.determinize(self._desk.searcher, self._table.getrandbits(32))
        return state.copy() if self._rules.in_place else state

    def _describe(self, state: Any, request: int, is_new: bool) -> int:
        desk, rules, player = self._desk, self._rules, state.player()
        if rules.redeals and is_new and player == desk.searcher:
            state = self._state = self._dealt_anew(state)
        try:
            desk.player = player
        except TypeError:
            self.explain_failure(self._worker)
        if rules.key is not None and (player >= 0 or not rules.hidden):
            key = desk.key = node_key(number_for(rules.key(state)), int(player))
        else:
            key = desk.key = desk.key if player < 0 and desk.seat else next(self._serials)

        moves, weights = self._lister.list(state, player)
        own = moves[desk.seat] if type(moves) is list else moves
        length = self._listing.count = len(own)
        if length > MOST_MOVES:
            self.explain_failure(self._worker)
        self._codes[:length] = _PLACES[:length] if type(own) is tuple else array.array("q", own)
        if weights:
            self._weights[:length] = array.array("d", weights)
        self._listed = moves
        if self._holds_states:
            self.held.add(key, (state, moves))
        elif not rules.hidden:
            self.held.add(key, (None, moves if all(map(is_value, by_code(own).values())) else None))
        if request == LIST or not self._batch:
            return ONGOING
        self._batch.waiting.append((state, moves))
        return r.LISTED_AND_QUEUED

    def _find_value(self, state: Any, depth: int) -> int:
        rules, mover = self._rules, state.player()
        if rules.foresees_wins and mover >= 0 and (winning := state.winning_action()) is not None:
            self._desk.plies, self._desk.player, self._table.trail[:] = 1, mover, [(winning, mover)]
            return self._report(game.successor(state, winning).rewards(), FINISHED)
        if self._batch:
            self._batch.waiting.append((state, None))
            return r.QUEUED
        if rules.evaluate:
            self._valued = state, rules.evaluate(state)
            return self._report(self._valued[1], r.EVALUATED)
        self._state, rewards = self._playout(state, self._table)
        if rules.records_movers:
            shared = self._desk.trail
            for at, (action, mover) in enumerate(self._table.trail, depth):
                self._trail[at], shared.weights[at] = number_for(action), mover
            shared.count = depth + len(self._table.trail)
        return CUT if rewards is None else self._report(rewards, PLAYED_OUT)

    def _report(self, rewards: Any, answer: int) -> int:
        if self._batch:  # each lane has its own rewards, and is checked only after later ones have run
            self._rewards = ctypes.cast(self._desk.rewards, ctypes.POINTER(type(self._rewards))).contents
            conformance.check_rewards(self._state, rewards)
        try:
            if type(rewards) is not tuple and isinstance(rewards, dict | set):
                raise TypeError
            self._pack_rewards(self._rewards, 0, *rewards)
        except (TypeError, struct.error):
            self.explain_failure(self._worker)
        return answer

    def _flush(self) -> int:
        if self._batch:
            self._batch.flush()
        return ONGOING

    def _keep_line(self) -> int:
        rules, path = self._rules, self._worker.paths[0]
        if not (rules.hidden or rules.has_chance or rules.has_joint_moves or self._batch):
            state, self._best_line = self._start, []
            for at in range(path.depth):
                entry = self.held.get(self._keys[at]) if at else None
                moves = (entry and entry[1]) or self._lister.list(state, 0)[0]
                self._best_line.append(moves[self._trail[at]])
                state = game.successor(state, self._best_line[-1])
            if path.answer == PLAYED_OUT or path.plies:
                self._best_line += [action for action, _ in self._table.trail]
            if rules.in_place and not all(map(is_value, self._best_line)):
                self._best_line = [self._root_moves[self._trail[0]]]  # the rest hold pieces of other copies
        return ONGOING
