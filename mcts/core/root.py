"""The loop's kernel: setting up the root, in a new tree or an old one, and taking Python's requests."""

import math

from mcts.core import records as r
from mcts.core.expansion import accept_moves, ask, has_listed_moves, is_weighted, new_node
from mcts.core.records import Worker
from mcts.core.search import simulate
from mcts.core.summary import summarise
from mcts.core.tree import activate, child_of, clear, find, label_edges

_MOST_FOLLOWERS = 4096
_FOLLOWER_WORK = 100_000  # edges read in the search for the new root


def kernel(worker: Worker, request: int) -> int:
    """The low byte of `request` says what to do; FOLLOW takes a node in the rest, or 0 to find it by key."""
    if request == r.SUMMARISE:
        return summarise(worker)
    status = simulate(worker) if request == r.SIMULATE else _set_root(worker, request)
    if not worker.plain:
        ask(worker, r.PARK)
    return status


def _set_root(worker: Worker, request: int) -> int:
    tree, desk = worker.tree[0], worker.desk
    desk.reached, desk.trail.count, desk.rewards = -1, 0, worker.paths[0].rewards
    worker.done, worker.best_reward, worker.best_line.count = 0, -math.inf, 0
    if ask(worker, r.LIST) != r.ONGOING or not _keep_allowed(worker):
        return r.BROKEN
    if request != r.START and _follow(worker, request >> 8):
        return r.DONE
    clear(tree)
    tree.root = new_node(worker)
    if tree.root <= 0 or 4 * (tree.head - tree.start) > tree.half:
        return r.BROKEN if tree.root < 0 else r.TOO_WIDE
    return r.DONE


def _keep_allowed(worker: Worker) -> bool:
    moves, allowed = worker.desk.moves, worker.allowed
    if allowed.count:
        listed, moves.count = moves.count, 0
        for at in range(listed):
            moves.items[moves.count], moves.weights[moves.count] = moves.items[at], moves.weights[at]
            moves.count += any(allowed.items[other] == moves.items[at] for other in range(allowed.count))
        worker.desk.key = 1  # with fewer moves it is not the state that has its key
    return accept_moves(worker)


def _follow(worker: Worker, node: int) -> bool:
    """Make the old tree's node for the new state the root."""
    tree, desk = worker.tree[0], worker.desk
    if not node and worker.keyed:
        node = find(tree, desk.key)
    if not node and not worker.plain:
        for at in range(_list_followers(worker)):
            if tree.nodes[worker.lines[at]].key == desk.key:
                node = worker.lines[at]
                break
    if not node or not has_listed_moves(worker, node) or tree.nodes[node].visits > r.MOST_VISITS // 2:
        return False
    tree.root = activate(tree, node)
    if tree.root and worker.weighs_moves:
        _renew_priors(worker)
    return tree.root != 0


def _renew_priors(worker: Worker) -> None:
    """A game may weigh the root's moves with more care than it did when the node was made."""
    tree, moves = worker.tree[0], worker.desk.moves
    if all(tree.edges[tree.root + 1 + at].action == moves.items[at] for at in range(moves.count)):
        label_edges(tree, tree.root, moves, is_weighted(worker))


def _list_followers(worker: Worker) -> int:
    """Put in `lines` the nodes nearest the root, which the next state is likely to be among."""
    tree, found = worker.tree[0], worker.lines
    found[0], count, at, work = tree.root, 1, 0, 0
    while at < count and work < _FOLLOWER_WORK:
        node = found[at]
        for slot in range(node + 1, node + 1 + tree.nodes[node].count):
            if count < _MOST_FOLLOWERS and (child := child_of(tree, node, slot)):
                found[count] = child
                count += 1
        work += tree.nodes[node].count
        at += 1
    return count
