"""Making, finding and recycling nodes.

When the active half is full the halves swap roles. A node of the old half is copied over when it is next
visited, so what is in use survives, the rest is dropped at the next swap, and there is never a pause.
"""

import math

from mcts.bits import mix
from mcts.core.records import JOINT, MOVED, Tree
from mcts.native.machine import Buffer, signed

_FIRST_SLOT = 1  # 0 means "no node"


def clear(tree: Tree) -> None:
    """Forget everything. Nothing is wiped: the table and the outcome buckets are checked when read."""
    tree.start = tree.head = _FIRST_SLOT
    tree.old_head = tree.full = tree.root = tree.guessed = 0
    tree.outcome_count, tree.shares_values = 1, tree.can_share_values
    if not tree.declared:
        tree.low, tree.high, tree.middle, tree.scale = math.inf, -math.inf, 0.0, 0.0


def to_unit(tree: Tree, reward: float) -> float:
    """A reward on the scale 0..1."""
    return (reward - tree.middle) * tree.scale + 0.5


def widen_range(tree: Tree, reward: float) -> None:
    """Take in a reward from outside the range seen so far."""
    if tree.guessed:
        tree.guessed = False
        # Every playout so far was cut short, and scored a middle that is known only now.
        _credit_all(tree, tree.start, tree.head, reward)
        _credit_all(tree, 2 * _FIRST_SLOT + tree.half - tree.start, tree.old_head, reward)
    tree.low, tree.high = min(tree.low, reward), max(tree.high, reward)
    tree.middle = tree.low / 2 + tree.high / 2
    tree.scale = 1 / (tree.high - tree.low) if tree.high > tree.low else 0.0


def _credit_all(tree: Tree, node: int, end: int, reward: float) -> None:
    while node < end:
        header = tree.nodes[node]
        header.total = reward * header.visits
        for slot in range(node + 1, node + 1 + header.count):
            tree.edges[slot].total = reward * tree.edges[slot].visits
        node += 1 + header.count


def is_active(tree: Tree, node: int) -> bool:
    """Whether a node is in the active half."""
    return tree.start <= node < tree.start + tree.half


def _allocate(tree: Tree, slots: int) -> int:
    if tree.head + slots > tree.start + tree.half:
        tree.full = True
        return 0
    tree.head += slots
    return tree.head - slots


def add_node(tree: Tree, count: int, player: int, key: int) -> int:
    """A node with `count` unvisited edges, or 0 if there is no room."""
    node = _allocate(tree, 1 + count)
    if node:
        header = tree.nodes[node]
        header.total, header.key, header.visits = 0.0, key, 0
        header.count, header.player, header.flags = count, player, 0
        for slot in range(node + 1, node + 1 + count):
            edge = tree.edges[slot]
            edge.total, edge.visits, edge.child = 0.0, 0, 0
        if tree.has_memories:
            for slot in range(node + 1, node + 1 + count):
                tree.memories[slot] = 0.0
        if tree.has_hints:
            for slot in range(node + 1, node + 1 + count):
                tree.hints[slot] = 0.5
        if tree.has_hint_visits:
            for slot in range(node + 1, node + 1 + count):
                tree.hint_visits[slot] = 0.0
    return node


def label_edges(tree: Tree, node: int, moves: Buffer, weighted: bool) -> None:
    """Give a new node's edges their actions and priors."""
    for at in range(moves.count):
        tree.edges[node + 1 + at].action = moves.items[at]
    if tree.has_priors:
        for at in range(moves.count):
            tree.priors[node + 1 + at] = moves.weights[at] if weighted else 1 / moves.count


def copy_edges(tree: Tree, source: int, target: int) -> None:
    """Copy a node's statistics and edges to a node that has at least as many."""
    old, new = tree.nodes[source], tree.nodes[target]
    new.total, new.visits, new.flags = old.total, old.visits, old.flags
    for at in range(1 + old.count):
        if tree.has_proofs:
            tree.proofs[target + at] = tree.proofs[source + at]
        if at == 0:
            continue
        was, now = tree.edges[source + at], tree.edges[target + at]
        now.total, now.action, now.visits = was.total, was.action, was.visits
        now.child = 0 if _is_stale(tree, source, was.child) else was.child
        if tree.has_priors:
            tree.priors[target + at] = tree.priors[source + at]
        if tree.has_memories:
            tree.memories[target + at] = tree.memories[source + at]
        if tree.has_hints:
            tree.hints[target + at] = tree.hints[source + at]
        if tree.has_hint_visits:
            tree.hint_visits[target + at] = tree.hint_visits[source + at]


def _is_stale(tree: Tree, parent: int, child: int) -> bool:
    """An old node's pointer into the active half means a node that has been overwritten."""
    return is_active(tree, child) and not is_active(tree, parent)


def mark_moved(tree: Tree, node: int, target: int) -> None:
    """Leave a forwarding address, for the other edges that lead to a node."""
    tree.nodes[node].flags |= MOVED
    tree.nodes[node].visits = target


def _forwarded(tree: Tree, node: int) -> int:
    while tree.nodes[node].flags & MOVED:
        node = tree.nodes[node].visits
    return node


def child_of(tree: Tree, node: int, slot: int) -> int:
    """The node behind an edge, for reading only; 0 if there is none."""
    child = tree.edges[slot].child
    return 0 if child <= 0 or _is_stale(tree, node, child) else _forwarded(tree, child)


def next_seat(tree: Tree, node: int) -> int:
    """A simultaneous node is one node for each player, side by side."""
    return node + 1 + tree.nodes[node].count


def activate(tree: Tree, node: int) -> int:
    """The node in the active half, copied there if need be; 0 if there is no room."""
    node = _forwarded(tree, node)
    if is_active(tree, node):
        return node
    source, first = node, tree.head
    for _ in range(tree.players if tree.nodes[node].flags & JOINT else 1):
        header = tree.nodes[source]
        target = add_node(tree, header.count, header.player, header.key)
        if not target:
            tree.head = first
            return 0
        copy_edges(tree, source, target)
        source = next_seat(tree, source)
    mark_moved(tree, node, first)
    register(tree, first)
    return first


def swap_halves(tree: Tree) -> None:
    """Drop the old half, and start to fill it anew."""
    tree.old_head = tree.head
    tree.start = tree.head = 2 * _FIRST_SLOT + tree.half - tree.start
    tree.full = False
    tree.epoch += 1
    tree.root = activate(tree, tree.root)


def node_key(key: int, player: int) -> int:
    """A game's key, scrambled. The mover is added, since a `key()` often forgets whose turn it is."""
    return signed(mix(key) + player)


def register(tree: Tree, node: int) -> None:
    """Let `find` find a node by its key."""
    if tree.table_mask:
        tree.table[tree.nodes[node].key & tree.table_mask] = node


def find(tree: Tree, key: int) -> int:
    """The node with this key, or 0. Keys are scrambled, so a slot that holds the key is that node."""
    node = tree.table[key & tree.table_mask]
    old_start = 2 * _FIRST_SLOT + tree.half - tree.start
    in_use = tree.start <= node < tree.head or old_start <= node < tree.old_head
    return _forwarded(tree, node) if in_use and tree.nodes[node].key == key else 0
