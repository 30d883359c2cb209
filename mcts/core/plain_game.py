"""Answers the loop's requests for a plain-Python game, as `walker.py` does for a compiled one."""

import ctypes
import enum
import hashlib
import heapq
import math
import random
import time
import weakref
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NoReturn

from mcts import conformance, game, probes
from mcts.bits import mix
from mcts.core import records as r
from mcts.core.held import Held
from mcts.core.playout import Dice, make_playout
from mcts.core.records import CUT, EVALUATED, FINISHED, LIST, ONGOING, PLAYED_OUT, VALUE, Worker
from mcts.core.rules import Rules
from mcts.core.tree import child_of
from mcts.game import CHANCE, MOST_MOVES, SIMULTANEOUS
from mcts.native.machine import signed

_PROBE_SECONDS = 0.006
_PROBE_GAMES = 8
_PROBE_PLIES = 200
_MOST_COMPARED_STATES = 64
_MOST_COMPARED_BYTES = 100_000
_MOST_WATCHED_BYTES = 20_000
_probed: weakref.WeakKeyDictionary[type, bool] = weakref.WeakKeyDictionary()
"""The classes that passed the probe, and whether each search watches the parts of their root."""


def number_for(thing: Any) -> int:
    """64 bits that are equal for equal things, in every process."""
    if isinstance(thing, int) and -(1 << 63) <= thing < 1 << 63:
        return thing
    content = (type(thing) is not str and conformance.snapshot(thing)) or repr(thing).encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def _is_value(move: Any) -> bool:
    """Whether a move means the same on every copy of a state, and so holds no piece of one."""
    if isinstance(move, int | str | enum.Enum):
        return True
    if isinstance(move, tuple | frozenset):
        return all(map(_is_value, move))
    hashes_by_content = type(move).__hash__ not in (None, object.__hash__)
    return move is None or (hashes_by_content and all(map(_is_value, getattr(move, "__dict__", {}).values())))


def _view(pointer: Any, code: str, length: int) -> Any:
    """A memoryview is indexed several times faster than a ctypes pointer."""
    return (
        memoryview(ctypes.cast(pointer, ctypes.POINTER(ctypes.c_char * (8 * length))).contents)
        .cast("B")
        .cast(code)
    )  # type: ignore[call-overload]


class _Desk:
    """What `playout` needs of a desk."""

    __slots__ = ("deadline", "moves", "playout_limit", "random", "trail")

    def __init__(self, playout_limit: int) -> None:
        self.playout_limit, self.moves, self.deadline = playout_limit, None, 0
        self.trail: list[tuple[Any, int]] = []
        self.random = random.random

    def pick(self, moves: Sequence[Any], state: Any) -> int:
        if not moves:
            conformance.check_state(state)
        return int(self.random() * len(moves))

    def draw(self) -> int:
        return int(self.random() * 2**31) << 31 | int(self.random() * 2**31)

    def roll(self, outcomes: Sequence[Any], state: Any) -> Any:
        left = self.random()
        for action, probability in outcomes:
            left -= probability
            if left < 0:
                return action
        conformance.check_state(state)
        return max(outcomes, key=lambda outcome: outcome[1])[0]

    def is_late(self) -> bool:
        return time.perf_counter_ns() >= self.deadline


class PlainGame:
    """Serves one worker. The loop knows a move by its place in the list, or by `number_for` it."""

    def __init__(self, worker: Worker, rules: Rules, memory: int, batch: Callable[..., Any] | None) -> None:
        self._worker, self._desk, self._rules = worker, worker.desk, rules
        self._memory, self._batch = memory, batch
        desk = worker.desk
        self._trail, self._keys = (
            _view(desk.trail.items, "q", desk.trail.capacity),
            _view(desk.keys, "q", r.MOST_DEPTH),
        )
        self._codes, self._weights = (
            _view(desk.moves.items, "q", MOST_MOVES),
            _view(desk.moves.weights, "d", MOST_MOVES),
        )
        self._listing, self._rewards = desk.moves, worker.paths[0].rewards
        self._by_content = rules.hidden or rules.records_movers or rules.key is not None
        self._holds_states = not (rules.in_place or rules.hidden)
        self._table = _Desk(desk.playout_limit)
        self._playouts = [
            make_playout(rules, Dice(_Desk.pick, _Desk.draw, _Desk.roll, _Desk.is_late, plies))
            for plies in (desk.playout_limit + 1, 1)
        ]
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
        self._queue: list[tuple[Any, Any]] = []
        self._best_line: list[Any] = []
        self.root = self._state = self._start = self._listed = self._root_moves = self._valued = None
        self._old_start, self._parts = None, {}

    def prepare(self, state: Any) -> None:
        """At a class's first search, play it for a moment to find the faults that would only play badly."""
        if type(state) not in _probed and state.rewards() is None:
            probes.probe(state, random.Random(0), _PROBE_GAMES, _PROBE_SECONDS, _PROBE_PLIES)
            size = sum(len(content or b"") for _, content in probes.parts(state).values())
            _probed[type(state)] = self._rules.in_place and size <= _MOST_WATCHED_BYTES

    def set_root(self, state: Any, seed: int) -> None:
        """Start from `state`."""
        rng = random.Random(seed)
        self._table.random, self._table.deadline = rng.random, self._desk.deadline
        self._playout = self._playouts[self._desk.deadline != 0]
        self._old_start = self._start
        self.root, self._start = state, state.copy() if self._rules.in_place else state
        self._surface, self._root_moves = conformance.surface(state), self._moves_of(state, state.player())[0]
        self._parts = probes.parts(self._start) if _probed.get(type(state)) else {}
        self._queue.clear()

    def old_node(self, worker: Worker, followers: int) -> int:
        """The node among the old root's `followers` that holds the new root's state, or 0."""
        wanted = conformance.snapshot(self._start)
        if wanted is None:
            return 0
        if self._rules.in_place:
            return self._replay_to(wanted, worker.tree[0])
        nodes = worker.tree[0].nodes
        likely = sorted(worker.lines[: min(followers, 1024)], key=lambda node: -nodes[node].visits)
        for node in likely[: min(_MOST_COMPARED_STATES, 1 + _MOST_COMPARED_BYTES // len(wanted))]:
            entry = self.held.get(nodes[node].key)
            if entry and entry[0] is not self.root and conformance.snapshot(entry[0]) == wanted:
                return node
        return 0

    def _replay_to(self, wanted: bytes, tree: Any) -> int:
        """A game that changes in place has no states held, so its likeliest lines are played again."""
        now, order = time.perf_counter_ns(), count()
        give_up = now + (self._table.deadline - now) // 8 if self._table.deadline else math.inf
        waiting: list[Any] = [(0, next(order), tree.root, self._old_start, None)]
        for _ in range(min(_MOST_COMPARED_STATES, 1 + _MOST_COMPARED_BYTES // len(wanted))):
            if not waiting or time.perf_counter_ns() > give_up:
                break
            node, state, move = heapq.heappop(waiting)[2:]
            state = state if node == tree.root else game.successor(state, move)
            if conformance.snapshot(state) == wanted:
                return node
            entry = self.held.get(tree.nodes[node].key)
            if entry and type(entry[1]) is dict:
                for slot in range(node + 1, node + 1 + tree.nodes[node].count):
                    edge = tree.edges[slot]
                    if (child := child_of(tree, node, slot)) and edge.action in entry[1]:
                        heapq.heappush(
                            waiting, (-edge.visits, next(order), child, state, entry[1][edge.action])
                        )
        return 0

    def code_of(self, action: Any, player: int) -> int:
        """The number by which the loop knows a move of the root."""
        return next(code for code, move in self._at_root(player).items() if move is action or move == action)

    def root_action(self, code: int, player: int) -> Any:
        """The reverse of `code_of`."""
        return self._at_root(player)[code]

    def _at_root(self, player: int) -> Any:
        return self._root_moves[player] if type(self._root_moves) is list else self._root_moves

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
            conformance.check_rewards(*self._valued, "the evaluation")
        if self._rules.priors:
            conformance.check_priors(state, list(self._rules.priors(state)))
        raise game.broken_rule(state, "The game gave different answers for the same state.")

    def _answer(self, request: int, depth: int) -> int:
        if request > r.LIST_AND_VALUE:
            return self._flush() if request == r.FLUSH else self._keep_line(depth)
        desk, rules = self._desk, self._rules
        if desk.reached != depth:
            if not self._follow_trail(desk.reached, depth):
                return CUT
            desk.reached = depth
            if (rewards := self._state.rewards()) is not None:
                desk.plies = 0
                self._table.trail.clear()
                return self._report(rewards, FINISHED)
            if rules.redeals and depth and request != VALUE and self._state.player() == desk.searcher:
                self._state = self._dealt_anew(self._state)
        state = self._state
        if request == VALUE:
            return self._find_value(state, depth)
        player = state.player()
        try:
            desk.player = player
        except TypeError:
            conformance.check_state(state)
            raise
        if rules.key is None or (rules.hidden and player < 0):
            key = desk.key = desk.key if desk.seat else next(self._serials)
        else:
            key = desk.key = signed(mix(number_for(rules.key(state))))
        if request == r.REACH:
            return ONGOING
        self._list(state, player, key)
        return ONGOING if request == LIST else self._enqueue(state, self._listed, r.LISTED_AND_QUEUED)

    def _dealt_anew(self, state: Any) -> Any:
        state = state.determinize(self._desk.searcher, self._table.draw() >> 30)
        return state.copy() if self._rules.in_place else state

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
                moves = (entry and entry[1]) or self._moves_of(state, state.player())[0]
            try:
                if type(moves) is list:
                    action = tuple(own[self._trail[at + seat]] for seat, own in enumerate(moves))
                else:
                    action = moves[self._trail[at]]
            except KeyError:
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

    def _moves_of(self, state: Any, player: int) -> tuple[Any, Any]:
        """The moves by their codes (at a simultaneous node, a list of those), and their weights or None."""
        if player == SIMULTANEOUS and self._rules.has_joint_moves:
            return [self._coded(state.legal_actions_for(seat)) for seat in range(self._rules.players)], None
        if player == CHANCE and self._rules.has_chance:
            pairs = list(state.chance_outcomes())
        elif player >= 0 and self._rules.priors:
            pairs = list(self._rules.priors(state))
            conformance.check_priors(state, pairs)
        else:
            return self._coded(state.legal_actions() if player >= 0 else ()), None
        return self._coded([action for action, _ in pairs]), [weight for _, weight in pairs]

    def _coded(self, actions: Any) -> dict[int, Any]:
        if not self._by_content:
            return dict(enumerate(actions))
        coded: dict[int, Any] = {}
        for action in actions:
            code = number_for(action)
            while code in coded:  # two moves that look alike, such as two cards of one kind
                code = signed(mix(code))
            coded[code] = action
        return coded

    def _list(self, state: Any, player: int, key: int) -> None:
        moves, weights = self._moves_of(state, player)
        own = moves[self._desk.seat] if type(moves) is list else moves
        if len(own) > MOST_MOVES:
            conformance.check_state(state)
        codes = self._codes
        for at, code in enumerate(own):
            codes[at] = code
        if weights:
            for at, weight in enumerate(weights):
                self._weights[at] = weight
        self._listing.count, self._listed = len(own), moves
        if self._holds_states:
            self.held.add(key, (state, moves))
        elif not self._rules.hidden:
            self.held.add(key, (None, moves if all(map(_is_value, own.values())) else None))

    def _find_value(self, state: Any, depth: int) -> int:
        rules, trail = self._rules, self._table.trail
        trail.clear()
        may_win = rules.foresees_wins and (mover := state.player()) >= 0
        if may_win and (winning := state.winning_action()) is not None:
            self._desk.plies, self._desk.player = 1, mover
            trail.append((winning, mover))
            return self._report(game.successor(state, winning).rewards(), FINISHED)
        if self._batch:
            return self._enqueue(state, None, r.QUEUED)
        if rules.evaluate:
            self._valued = state, rules.evaluate(state)
            return self._report(self._valued[1], EVALUATED)
        self._state, rewards = self._playout(state, self._table)
        if rules.records_movers:
            shared = self._desk.trail
            for at, (action, mover) in enumerate(trail, depth):
                self._trail[at], shared.weights[at] = number_for(action), mover
            shared.count = depth + len(trail)
        return CUT if rewards is None else self._report(rewards, PLAYED_OUT)

    def _report(self, rewards: Any, answer: int) -> int:
        try:
            if self._batch:
                self._rewards = ctypes.cast(self._desk.rewards, ctypes.POINTER(type(self._rewards))).contents
                conformance.check_rewards(self._state, rewards)
            if type(rewards) is not tuple and not isinstance(rewards, list):
                conformance.check_rewards(self._state, rewards)
            self._rewards[: self._rules.players] = rewards
        except (TypeError, ValueError):
            self.explain_failure(self._worker)
        return answer

    def _enqueue(self, state: Any, moves: Any, answer: int) -> int:
        self._queue.append((state, moves))
        return answer

    def _flush(self) -> int:
        """Have the batch evaluator value the leaves that wait, and give the new nodes their priors."""
        queue, self._queue = self._queue, []
        if not queue or self._batch is None:
            return ONGOING
        values, priors = self._batch([state for state, _ in queue])
        if len(values) != len(queue) or (priors is not None and len(priors) != len(queue)):
            raise game.GameError(f"batch() was given {len(queue)} states, and must answer for each")
        worker = self._worker
        paths = (worker.paths[lane] for lane in range(worker.lanes))
        waiting = (path for path in paths if path.answer == r.QUEUED)
        for at, ((state, moves), path) in enumerate(zip(queue, waiting, strict=False)):
            conformance.check_rewards(state, values[at], "batch()")
            path.rewards[: self._rules.players] = list(values[at])
            if priors is not None and path.leaf and state.player() >= 0:
                self._set_priors(path.leaf, state, moves, priors[at])
        return ONGOING

    def weigh_root(self) -> None:
        """Give the root its priors from the batch evaluator."""
        seen = game.seen_by(self.root, self._desk.searcher, self._table.draw() >> 30)
        if self._batch and self.root.player() >= 0 and (priors := self._batch([seen])[1]) is not None:
            self._set_priors(self._worker.tree[0].root, self.root, self._root_moves, priors[0])

    def _set_priors(self, node: int, state: Any, moves: dict[int, Any], by_action: Any) -> None:
        tree = self._worker.tree[0]
        slots = range(node + 1, node + 1 + tree.nodes[node].count)
        edges, column = tree.edges, tree.priors
        weights = [float(by_action[moves[edges[slot].action]]) for slot in slots]
        total = sum(weights)
        if min(weights) < 0 or not total < float("inf"):
            raise game.broken_rule(state, "The priors of batch() must be finite, and 0 or more.")
        for slot, weight in zip(slots, weights, strict=True):
            column[slot] = weight / total if total else 1 / len(weights)

    def _keep_line(self, length: int) -> int:
        rules = self._rules
        if not (rules.hidden or rules.has_chance or rules.has_joint_moves or self._batch):
            depth = self._worker.paths[0].depth
            state, self._best_line = self._start, []
            for at in range(depth):
                entry = self.held.get(self._keys[at]) if at else None
                moves = (entry and entry[1]) or self._moves_of(state, 0)[0]
                self._best_line.append(moves[self._trail[at]])
                state = game.successor(state, self._best_line[-1])
            self._best_line += [action for action, _ in self._table.trail]
            if rules.in_place and not all(map(_is_value, self._best_line)):
                self._best_line = [self._root_moves[self._trail[0]]]  # the rest hold pieces of other copies
        return ONGOING


_OTHER_MOVES = (
    "This state has other moves than when the search last came here: the game is secretly random, "
    "a move changed a state in place, or key() is equal for states that differ."
)
