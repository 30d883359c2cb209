"""Asking the game about the state at the end of the trail, and making its node."""

import math

from mcts.bits import mix
from mcts.core.records import JOINT, LIST, ONGOING, SHARED, Tree, Worker
from mcts.core.tree import activate, add_node, copy_edges, find, label_edges, mark_moved, register
from mcts.game import CHANCE, SIMULTANEOUS
from mcts.native import rng
from mcts.native.machine import FAILED, Buffer, call_kernel, call_python

_PLACES = 3
_PLACE_BITS, _DEAL_MARK = 0xFFFF_FFFF_FFFF, 0x5A3C_0000_0000_0000


def ask(worker: Worker, request: int) -> int:
    """The one door to the game."""
    if worker.plain:
        reached, worker.desk.reached = worker.desk.reached, worker.desk.trail.count
        return call_python(worker.game, request, reached, worker.desk.reached)
    return call_kernel(worker.game, worker.desk, request)


def is_weighted(worker: Worker) -> bool:
    """Whether the moves just listed came with priors or probabilities."""
    return worker.desk.player == CHANCE or (worker.weighs_moves != 0 and worker.desk.player >= 0)


def accept_moves(worker: Worker) -> bool:
    """Check the moves just listed, and scale their weights to sum to 1."""
    desk, moves = worker.desk, worker.desk.moves
    if moves.count == 0 or not SIMULTANEOUS <= desk.player < worker.tree[0].players:
        return False
    if is_weighted(worker):
        total = 0.0
        for at in range(moves.count):
            total += moves.weights[at] if moves.weights[at] >= 0 else math.nan
        if not total < math.inf or (desk.player == CHANCE and abs(total - 1) > 1e-4):
            return False
        for at in range(moves.count):
            moves.weights[at] = moves.weights[at] / total if total else 1 / moves.count
    return True


def node_for_listing(worker: Worker) -> int:
    """The node for the state just listed: a known one with its key, or a new one. 0 if there is no room."""
    tree, desk = worker.tree[0], worker.desk
    if not accept_moves(worker):
        return FAILED
    if worker.keyed and (known := find(tree, desk.key)) and has_listed_moves(worker, known):
        tree.nodes[known].flags |= SHARED
        return activate(tree, known)
    return new_node(worker)


def new_node(worker: Worker) -> int:
    """A node for the moves just accepted."""
    tree, desk = worker.tree[0], worker.desk
    if desk.player == SIMULTANEOUS:
        return _new_joint_node(worker)
    if desk.moves.count > worker.widens_above:
        _order_by_promise(worker)
    if worker.hidden and not worker.keyed:
        desk.key = 0  # the keys below the root grow from this one
    node = add_node(tree, desk.moves.count, desk.player, desk.key)
    if node:
        label_edges(tree, node, desk.moves, is_weighted(worker))
        register(tree, node)
    return node


def _new_joint_node(worker: Worker) -> int:
    tree, desk = worker.tree[0], worker.desk
    first = tree.head
    for seat in range(tree.players):
        desk.seat = seat
        listed = seat == 0 or (ask(worker, LIST) == ONGOING and accept_moves(worker))
        desk.seat = 0
        node = add_node(tree, desk.moves.count, seat, 0 if seat else desk.key) if listed else FAILED
        if node <= 0:
            tree.head = first
            return node
        label_edges(tree, node, desk.moves, False)
    tree.nodes[first].flags = JOINT
    register(tree, first)
    return first


def has_listed_moves(worker: Worker, node: int) -> bool:
    """Guards against a `key` that is equal for mirrored states, whose moves have other names."""
    tree, moves = worker.tree[0], worker.desk.moves
    if tree.nodes[node].count != moves.count:
        return False
    difference = mix(0)
    for at in range(moves.count):
        difference += mix(moves.items[at]) - mix(tree.edges[node + 1 + at].action)
    return difference == mix(0)


def _order_by_promise(worker: Worker) -> None:
    """Widening opens moves in order: the greatest prior first, else at random."""
    moves = worker.desk.moves
    for at in range(1, moves.count):
        _swap(moves, at, rng.below(worker.desk.rng, at + 1))
    if is_weighted(worker):
        _sort_by_weight(moves)


def _sort_by_weight(moves: Buffer) -> None:
    gap = moves.count // 2
    while gap:  # Shell's sort needs no memory
        for start in range(gap, moves.count):
            at = start
            while at >= gap and moves.weights[at - gap] < moves.weights[at]:
                _swap(moves, at, at - gap)
                at -= gap
        gap = 1 if gap == 2 else gap * 4 // 9


def _swap(moves: Buffer, first: int, second: int) -> None:
    moves.items[first], moves.items[second] = moves.items[second], moves.items[first]
    moves.weights[first], moves.weights[second] = moves.weights[second], moves.weights[first]


def node_for_deal(worker: Worker, node: int) -> int:
    """With hidden information a node gathers the moves of every deal. `open_arms` gets this deal's."""
    tree, desk, moves = worker.tree[0], worker.desk, worker.desk.moves
    if not accept_moves(worker) or desk.player == SIMULTANEOUS:
        return FAILED
    if tree.table_mask:
        node = _find_for_deal(worker)
    if moves.count > worker.widens_above:  # every deal must open them in the same order
        for at in range(0 if is_weighted(worker) else moves.count):
            moves.weights[at] = mix(moves.items[at] ^ desk.key) & _PLACE_BITS
        _sort_by_weight(moves)
    node = activate(tree, node) if node else add_node(tree, 0, desk.player, desk.key)
    if not node:
        return 0
    known = count = tree.nodes[node].count
    guess = 0
    for at in range(moves.count):
        offset = _offset_of(worker, node, moves.items[at], guess)
        worker.open_arms[at] = offset if offset < known else count
        count += offset == known
        guess = offset + 1
    if count > known:
        grown = add_node(tree, count, desk.player, desk.key) if count < 1 << 16 else 0
        if not grown:
            return 0
        copy_edges(tree, node, grown)
        mark_moved(tree, node, grown)
        register(tree, grown)
        node = grown
    for at in range(moves.count):
        slot = node + 1 + worker.open_arms[at]
        tree.edges[slot].action = moves.items[at]
        if tree.has_priors:
            tree.priors[slot] = moves.weights[at] if is_weighted(worker) else 1 / moves.count
    return node


def _find_for_deal(worker: Worker) -> int:
    """The node for what the mover knows, or else for the mover and the moves so far; 0 if there is none.

    Only the table leads to such a node, so each has several places there, and a newcomer takes the one that
    holds the fewest visits. `desk.key` becomes the key of that place.
    """
    tree, desk, last = worker.tree[0], worker.desk, worker.desk.trail.count - 1
    key = mix(desk.key)
    if not worker.keyed or desk.player == CHANCE:
        key = mix(mix(desk.keys[last]) ^ desk.trail.items[last])
    key, fewest = mix(key ^ (desk.player + 1)), 1 << 32
    for _ in range(_PLACES):
        key = mix(key)
        place = key & _PLACE_BITS | _DEAL_MARK
        if node := find(tree, place):
            desk.key = place
            return node
        if (visits := _visits_in_place(tree, place)) < fewest:
            desk.key, fewest = place, visits
    return 0


def _visits_in_place(tree: Tree, place: int) -> int:
    """Of the node that holds this place in the table, or -1. The table is never wiped, hence the mark."""
    holder = tree.nodes[tree.table[place & tree.table_mask]].key
    is_genuine = holder & ~_PLACE_BITS == _DEAL_MARK and (holder ^ place) & tree.table_mask == 0
    node = find(tree, holder) if is_genuine else 0
    return tree.nodes[node].visits if node else -1


def _offset_of(worker: Worker, node: int, action: int, guess: int) -> int:
    """Deals list moves in much the same order, so the search starts after the last one found."""
    tree = worker.tree[0]
    count = tree.nodes[node].count
    for tried in range(count):
        offset = (guess + tried) % count
        if tree.edges[node + 1 + offset].action == action:
            return offset
    return count
