"""Finds a plain game's new root in the old tree, by comparing the contents of states."""

import heapq
import math
import time
from itertools import count
from typing import Any

from mcts import conformance, game
from mcts.core.held import Held
from mcts.core.plain_moves import by_code
from mcts.core.records import Tree
from mcts.core.tree import child_of

_MOST_STATES = 64
_MOST_BYTES = 100_000


def find_node(tree: Tree, held: Held, old_root: Any, new_root: Any, deadline: int) -> int:
    """Tries the most-visited lines first. Returns 0 if none of them leads to `new_root`."""
    wanted = conformance.snapshot(new_root)
    if wanted is None:
        return 0
    now, order = time.perf_counter_ns(), count()
    give_up = now + (deadline - now) // 8 if deadline else math.inf
    waiting: list[Any] = [(0, next(order), tree.root, old_root, None)]
    for _ in range(min(_MOST_STATES, 1 + _MOST_BYTES // len(wanted))):
        if not waiting or time.perf_counter_ns() > give_up:
            break
        node, state, move = heapq.heappop(waiting)[2:]
        entry = held.get(tree.nodes[node].key)
        if entry and entry[0] is not None:
            state = entry[0]
        elif node != tree.root:  # a game that changes in place has no states held
            state = game.successor(state, move)
        # The caller's own object may have been changed since it was searched.
        if state is not new_root and conformance.snapshot(state) == wanted:
            return node
        if entry and type(entry[1]) in (tuple, dict):
            moves = by_code(entry[1])
            for slot in range(node + 1, node + 1 + tree.nodes[node].count):
                edge = tree.edges[slot]
                if edge.child > 0 and (child := child_of(tree, node, slot)) and edge.action in moves:
                    heapq.heappush(waiting, (-edge.visits, next(order), child, state, moves[edge.action]))
    return 0
