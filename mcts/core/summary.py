"""Reads a tree out: a row for each move of a node, ranked, each with its main line."""

import math
from typing import Any

from mcts.core import proofs
from mcts.core import records as r
from mcts.core.records import Row, Tree, Worker
from mcts.core.tree import child_of, next_seat, to_unit
from mcts.native import rng
from mcts.native.machine import call_kernel, neighbour

_LONGEST_LINE = 128
_LINE_WORK = 30_000  # edges read for main lines, so that a wide game's summary stays quick
_PLY = 1e-13  # a ply's weight in a rank: it only breaks ties


def summarise(worker: Worker) -> int:
    """Fill `rows` for the node `summarised`, or for the roots of all the teammates' trees together."""
    tree, rows = worker.tree[0], worker.rows
    node = worker.summarised if worker.summarised else _searchers_node(tree, worker.desk.searcher)
    count = worker.row_count = _read_rows(tree, node, rows, 0)
    _add_terms(worker, node)
    for source in range(1, 1 if worker.summarised else 1 + worker.teammates):
        other = neighbour(worker, source).tree[0]
        _read_rows(other, _searchers_node(other, worker.desk.searcher), rows, count)
        for at in range(count):
            _merge(rows, at, count, source)
    best = _rank(tree, rows, 0, count, worker.final)
    ties = 0
    chance = worker.desk.rng.state
    for at in range(count):
        if rows[at].rank == rows[best].rank:
            ties += 1
            best = at if rng.below(worker.desk.rng, ties) == 0 else best
    worker.desk.rng.state = chance  # looking at a search must not change it
    rows[best].rank += 4

    worker.line_count, work = 0, 0
    for turn in range(count):
        row = rows[(best + turn) % count]
        row.line_start = worker.line_count
        if work < _LINE_WORK and not worker.hidden and not _is_joint(worker):
            work += _add_line(worker, neighbour(worker, row.source).tree[0], row.child)
        row.line_end = worker.line_count
    return best


def _is_joint(worker: Worker) -> bool:
    tree = worker.tree[0]
    return tree.nodes[worker.summarised if worker.summarised else tree.root].flags & r.JOINT != 0


def _searchers_node(tree: Tree, searcher: int) -> int:
    node = tree.root
    for _ in range(searcher if tree.nodes[node].flags & r.JOINT else 0):
        node = next_seat(tree, node)
    return node


def _read_rows(tree: Tree, node: int, rows: Any, first: int) -> int:
    header = tree.nodes[node]
    for at in range(header.count):
        slot = node + 1 + at
        edge, row, proof = tree.edges[slot], rows[first + at], proofs.proof_at(tree, node, slot)
        row.action, row.visits, row.total = edge.action, edge.visits, edge.total
        row.plies = proofs.plies_of(proof) if header.player >= 0 else 0
        row.exact = proofs.reward_of(tree, proof, header.player) if row.plies else 0.0
        row.prior = tree.priors[slot] if tree.has_priors else 1 / header.count
        row.child, row.source, row.term = child_of(tree, node, slot), 0, math.nan
    return header.count


def _add_terms(worker: Worker, node: int) -> None:
    header = worker.tree[0].nodes[node]
    choice = worker.joint_choice if _is_joint(worker) else worker.turn_choice
    choice.first, choice.offsets, choice.count = node + 1, worker.in_order, header.count
    choice.has_gaps = False
    choice.t, choice.depth = header.visits, 1 if worker.summarised else 0
    chance = worker.desk.rng.state
    if header.player >= 0 and call_kernel(choice.kernel, choice, r.EXPLAIN) == 0:
        for at in range(header.count):
            worker.rows[at].term = choice.scores[at]
    worker.desk.rng.state = chance


def _merge(rows: Any, at: int, count: int, source: int) -> None:
    """Add a teammate's row, found after the first `count`, to ours for the same move."""
    row = rows[at]
    for tried in range(count):
        other = rows[count + (at + tried) % count]
        if other.action == row.action:
            if other.plies and not row.plies:
                row.plies, row.exact, row.child, row.source = other.plies, other.exact, other.child, source
            row.visits += other.visits
            row.total += other.total
            return


def _rank(tree: Tree, rows: Any, first: int, count: int, final: int) -> int:
    """Unproven moves rank in 0..1. A proven one ranks above them all, or below, by its exact value."""
    most = 0
    for at in range(first, first + count):
        most = max(most, 0 if rows[at].plies else rows[at].visits)
    best, bar = -1, -math.inf
    for at in range(first, first + count):
        if not rows[at].plies:
            rows[at].rank = _merit(tree, rows[at], most, final)
            if best < 0 or rows[at].rank > rows[best].rank:
                best, bar = at, rows[at].total / rows[at].visits if rows[at].visits else tree.middle
    for at in range(first, first + count):
        row = rows[at]
        if row.plies:
            wins = tree.declared and row.exact >= tree.high
            row.rank = 2 if wins or (row.exact >= bar and row.exact > tree.low) else -2
            row.rank += to_unit(tree, row.exact) + (-_PLY if row.exact >= tree.middle else _PLY) * row.plies
            best = at if best < 0 or row.rank > rows[best].rank else best
    return best


def _merit(tree: Tree, row: Row, most: int, final: int) -> float:
    if not row.visits:
        return row.prior * _PLY
    mean = min(max(to_unit(tree, row.total / row.visits), 0.0), 1.0)
    by_visits = (row.visits + mean / 2) / (most + 1)
    if final == r.BY_VISITS or 8 * row.visits < most:  # the mean of a few visits is luck
        return by_visits / 4
    doubt = 1 / math.sqrt(row.visits) if final == r.BY_BOUND else 0.0
    return 0.625 + (mean - doubt) / 4 + by_visits * 1e-9


def _add_line(worker: Worker, tree: Tree, node: int) -> int:
    """Follow the best moves down from `node`. Returns how many edges that read."""
    start, work = worker.line_count, 0
    while node and not tree.nodes[node].flags & r.JOINT:
        if worker.line_count == min(start + _LONGEST_LINE, r.LINE_ROOM):
            break
        key = tree.nodes[node].key
        if tree.nodes[node].flags & r.SHARED and any(
            worker.lines[2 * at] == key for at in range(start, worker.line_count)
        ):
            break
        count = _read_rows(tree, node, worker.rows, worker.row_count)
        best = worker.rows[_rank(tree, worker.rows, worker.row_count, count, worker.final)]
        work += count
        if not best.visits:
            break
        worker.lines[2 * worker.line_count], worker.lines[2 * worker.line_count + 1] = key, best.action
        worker.line_count += 1
        node = best.child
    return work
