"""Python's side of the loop: it owns the memory, sets the root, and runs the workers in short slices."""

import _thread
import ctypes
import random
import time
from concurrent.futures import Future, wait
from functools import cache
from typing import Any

from mcts.bits import mix
from mcts.core import compiled_game, policy, root
from mcts.core import records as r
from mcts.core.compiled_game import CompiledGame
from mcts.core.memory import Pages, lay_out_tree, lay_out_worker, lay_out_workspace, slot_bytes
from mcts.core.plain_game import PlainGame
from mcts.core.plan import FINAL_RULES, Plan
from mcts.core.records import Tree, Worker
from mcts.native.cache import Kernel

_SLICE = 20_000_000  # nanoseconds; Python sees Ctrl-C only between slices
_LAST_STRETCH = 10_000_000  # nanoseconds before a deadline, in which nothing slow may start
_LEAST_LEAVES = 15  # in a search by the clock, where the game fits its leaves to the time
_RAVE_BIAS = 0.002
_KEYS_A_SECOND = 2_000_000
_PLAIN_TREE_SHARE = 4  # a plain game's states take far more memory than their nodes
_DIRICHLET_TOTAL = 10.0


@cache
def _loop() -> Kernel:
    return Kernel(root.kernel, Worker)


def is_built(plan: Plan, state: Any) -> bool:
    """Whether an engine can start without compiling."""
    kernels = kernels_for(plan)
    if plan.compiled:
        kernels.append(compiled_game.kernel_for(state, plan.rules))
    return all(kernel.is_built() for kernel in kernels)


def kernels_for(plan: Plan) -> list[Kernel]:
    """The loop's kernel, then those of the policies."""
    joint = [] if plan.joint_policy is None else [policy.kernel_for(plan.joint_policy)]
    return [_loop(), policy.kernel_for(plan.policy, plan.hints), *joint]


class Engine:
    """The trees and workers of one plan.

    Threads share a tree where leaves are evaluated: each would otherwise build the same one. With playouts
    each has its own, since a simulation is too short to be worth a lock.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self._pages, rules = plan, Pages(), plan.rules
        self._stop = ctypes.c_int64()
        self.workers = list((Worker * plan.threads)())
        self.addresses = [ctypes.addressof(worker) for worker in self.workers]
        shares_tree = plan.threads > 1 and rules.evaluate is not None
        self.trees = [Tree() for _ in range(1 if shares_tree else plan.threads)]
        tree_memory = plan.memory // (len(self.trees) if plan.compiled else _PLAIN_TREE_SHARE)
        for tree in self.trees:
            self._table_entries = self._set_up_tree(tree, tree_memory)
        self._kept: list[Any] = []
        for number, worker in enumerate(self.workers):
            worker.tree, worker.shares_tree = (
                ctypes.pointer(self.trees[number % len(self.trees)]),
                shares_tree,
            )
            self._set_up_worker(worker)
        self._desks = [worker.desk for worker in self.workers]
        self._policies = [kernel.sources for kernel in kernels_for(plan)[1:]]
        self.game: Any = (
            CompiledGame(self.workers, rules)
            if plan.compiled
            else PlainGame(self.workers[0], rules, plan.memory - tree_memory, plan.batch)
        )
        loop = _loop().load()
        self.call = loop.call if plan.compiled else loop.call_holding_gil
        self.has_tree = False
        self.generation = 0

    def _set_up_tree(self, tree: Tree, size: int) -> int:
        plan, rules = self.plan, self.plan.rules
        tree.players, tree.has_proofs, tree.has_hints = rules.players, plan.proofs, bool(plan.hints)
        tree.has_hint_visits = rules.records_movers
        tree.has_priors = bool(rules.priors or rules.has_chance or plan.noise or plan.batch)
        tree.has_memories = hasattr(plan.policy, "remember") or hasattr(plan.joint_policy, "remember")
        if plan.reward_range:
            tree.declared, (tree.low, tree.high) = True, plan.reward_range
            tree.middle, tree.scale = tree.low / 2 + tree.high / 2, 1 / (tree.high - tree.low)
            # Simulations under way count as losses, which must not be passed on.
            is_alone = plan.lanes == 1 and len(self.trees) == plan.threads
            tree.can_share_values = rules.key is not None and rules.players <= 2 and is_alone
        return lay_out_tree(tree, self._pages, size, rules.key is not None or rules.hidden)

    def _set_up_worker(self, worker: Worker) -> None:
        plan, rules = self.plan, self.plan.rules
        worker.lanes, worker.stop, worker.teammates = (
            plan.lanes,
            ctypes.pointer(self._stop),
            len(self.trees) - 1,
        )
        worker.keyed, worker.hidden = rules.key is not None, rules.hidden
        worker.weighs_moves, worker.batched = rules.priors is not None, plan.batch is not None
        worker.rave, worker.minimax = rules.records_movers, plan.minimax > 0
        worker.widens_above, worker.final = plan.widens_above, FINAL_RULES.index(plan.final)
        lay_out_worker(worker, self._pages, rules.players, plan.playout_limit)
        lay_out_workspace(worker.desk, self._pages, rules.workspace_bytes)
        worker.desk.fingerprints = plan.reuse
        worker.turn_choice.hint_weight = plan.minimax or _RAVE_BIAS
        self._kept.append(policy.connect(worker.turn_choice, plan.policy, plan.hints))
        if plan.joint_policy is not None:
            self._kept.append(policy.connect(worker.joint_choice, plan.joint_policy))

    def is_current(self) -> bool:
        """False if the game's or the policy's code has changed since it was loaded."""
        return self.game.is_current() and all(sources.is_current() for sources in self._policies)

    def begin(
        self, state: Any, player: int, seed: int, quota: int, deadline: int, actions: Any = None
    ) -> None:
        """Make `state` the root. `deadline` is on the scale of `time.perf_counter_ns`, or 0."""
        plan, began = self.plan, time.perf_counter_ns()
        follows, self.has_tree = self.has_tree and plan.reuse and actions is None, False
        self.generation += 1
        self._stop.value = 0
        for number, desk in enumerate(self._desks):
            desk.searcher, desk.rng.state = player, mix(seed + number) if number else seed
            if plan.rules.workspace and not follows:
                ctypes.memset(desk.workspace, 0, plan.rules.workspace_bytes)
        self.set_budget(quota, deadline)
        self._plan_slice(began)
        self.game.set_root(state, seed)
        if self._table_entries:
            self._size_table(quota, deadline - began if deadline else 0, follows)
        stops_early = plan.early_stop and plan.threads == 1 and not plan.best_line
        for number, worker in enumerate(self.workers):
            worker.began, worker.done = began, 0
            worker.early_stop = stops_early and state.player() >= 0
            if actions is not None or worker.allowed.count:
                self._allow(worker, actions or (), player)
            if number < len(self.trees):
                self._set_root(number, follows)
        if plan.batch:
            self.game.weigh_root()
        if plan.noise and state.player() >= 0:
            self._add_noise(random.Random(seed))
        self.has_tree = actions is None

    def set_budget(self, quota: int, deadline: int) -> None:
        """Share the simulations among the workers."""
        threads, self._deadline = self.plan.threads, deadline
        if self.plan.rules.workspace:
            for desk in self._desks:
                desk.simulations = quota
                desk.leaf_time = max(deadline - time.perf_counter_ns(), 0) // _LEAST_LEAVES
        for number, worker in enumerate(self.workers):
            worker.quota, self._desks[number].deadline = (quota + threads - 1 - number) // threads, deadline

    def has_one_move(self) -> bool:
        """Whether the root leaves the searcher no choice."""
        root = self.trees[0].nodes[self.trees[0].root]
        return root.count == 1 and not root.flags & r.JOINT

    def _size_table(self, quota: int, nanoseconds: int, keeps_keys: bool) -> None:
        """A table no larger than the search needs stays in the processor's cache."""
        expected = min(quota, nanoseconds * _KEYS_A_SECOND // 10**9) if nanoseconds else quota
        mask = min(self._table_entries, 4 << max(expected, 256).bit_length()) - 1
        for tree in self.trees:
            tree.table_mask = max(mask, tree.table_mask) if keeps_keys else mask

    def _allow(self, worker: Worker, actions: Any, player: int) -> None:
        worker.allowed.count = len(actions)
        for at, action in enumerate(actions):
            worker.allowed.items[at] = self.game.code_of(action, player)

    def _set_root(self, number: int, follows: bool) -> None:
        worker, address, request = self.workers[number], self.addresses[number], r.START
        if follows and (self.plan.compiled or worker.keyed):
            request = r.FOLLOW
        elif follows and (node := self.game.old_node()):
            request = r.FOLLOW | node << 8
        status = self.call(address, request)
        if status != r.DONE:
            self._raise(status, worker)

    def _add_noise(self, rng: random.Random) -> None:
        for tree in self.trees:
            count, share = tree.nodes[tree.root].count, self.plan.noise
            draws = [rng.gammavariate(_DIRICHLET_TOTAL / count, 1) + 1e-300 for _ in range(count)]
            total = sum(draws)
            for slot, drawn in enumerate(draws, tree.root + 1):
                tree.priors[slot] = (1 - share) * tree.priors[slot] + share * drawn / total

    def run_slice(self) -> bool:
        """Search for a moment. Returns whether the search has ended."""
        pause_at, kept, self.has_tree = self._plan_slice(time.perf_counter_ns()), self.has_tree, False
        for worker in self.workers:
            worker.pause_at = pause_at
        if self.plan.threads == 1:
            statuses = [self.call(self.addresses[0], r.SIMULATE)]
        else:
            statuses = self._run_workers()
        if max(statuses) > r.PROVEN:
            self._raise(max(statuses), self.workers[statuses.index(max(statuses))])
        self.has_tree = kept
        return r.PAUSED not in statuses or r.PROVEN in statuses

    def _plan_slice(self, now: int) -> int:
        """When a slice that starts now should end."""
        spare = self._deadline - _LAST_STRETCH - now if self._deadline else _SLICE
        self._pages.allow_huge(spare > 0)
        return now + (spare if 0 < spare < _SLICE else _SLICE)

    def _run_workers(self) -> list[int]:
        """The threads last one slice, so none is left over in an idle or a forked process."""
        others: list[Future[int]] = [Future() for _ in self.addresses[1:]]
        try:
            for other, address in zip(others, self.addresses[1:], strict=True):
                # Not `threading`, which waits for the thread to run: on a busy machine, past the deadline.
                _thread.start_new_thread(self._help, (other, address))
            own = self._run_worker(self.addresses[0])
            if not 0 < self._deadline <= time.perf_counter_ns():
                wait(others)
        finally:
            wait([other for other in others if not other.cancel()])
        return [own, *(r.DONE if other.cancelled() else other.result() for other in others)]

    def _help(self, status: Future[int], address: int) -> None:
        if status.set_running_or_notify_cancel():
            status.set_result(self._run_worker(address))

    def _run_worker(self, address: int) -> int:
        status = self.call(address, r.SIMULATE)
        if status >= r.PROVEN:
            self.stop()
        return status

    def stop(self) -> None:
        """End the search after the simulations under way. Any thread may call this."""
        self._stop.value = 1

    def _raise(self, status: int, worker: Worker) -> None:
        if status == r.TOO_WIDE:
            raise ValueError("memory_mb is too small for the moves of this state")
        if status == r.POLICY_FAILED:
            raise ValueError(f"the policy {self.plan.policy!r} raised an exception, or rated its arms NaN")
        self.game.explain_failure(worker)

    def simulations(self) -> int:
        """How many have been run since `begin`."""
        return self.workers[0].done if self.plan.threads == 1 else sum(worker.done for worker in self.workers)

    def bytes_used(self) -> int:
        """The memory that the trees' slots have touched."""
        return sum(slot_bytes(tree) * (2 * tree.half if tree.epoch else tree.head) for tree in self.trees)

    def release(self) -> None:
        """Give the memory back; the engine cannot be used afterwards."""
        self.game.forget()
        self._pages.release()
