"""Turns an engine's summary into a `Result`."""

import ctypes
import dataclasses
import math
import random
import struct
import weakref
from collections import namedtuple
from functools import partial
from typing import Any

from mcts import game
from mcts.actions import place_of
from mcts.core import records as r
from mcts.core.engine import Engine
from mcts.result import Child, Result

_Row: Any = namedtuple("_Row", [name for name, _ in r.Row._fields_])  # type: ignore[misc]
_ROW = struct.Struct("=" + "".join("d" if kind is ctypes.c_double else "q" for _, kind in r.Row._fields_))


class _Summary:
    """A copy of one node's rows. Most callers want only the move, so `Child` objects wait until asked for."""

    def __init__(self, engine: Engine, player: int, node: int = 0, source: int = 0) -> None:
        worker = engine.workers[source]
        worker.summarised = node
        best = engine.call(engine.addresses[source], r.SUMMARISE)
        self._rows = ctypes.string_at(worker.rows, worker.row_count * _ROW.size)
        self._lines = ctypes.string_at(worker.lines, 16 * worker.line_count)
        self.best: Any = _Row._make(_ROW.unpack_from(self._rows, best * _ROW.size))
        self.actions: dict[int, Any] | None = None
        if not engine.plan.compiled:
            self._translate(engine, player, node)

    def rows(self) -> list[Any]:
        return sorted(map(_Row._make, _ROW.iter_unpack(self._rows)), key=lambda row: -row.rank)

    def _translate(self, engine: Engine, player: int, node: int) -> None:
        """A plain game's moves are looked up now, while its states are held."""
        plain, key = engine.game, engine.trees[0].nodes[node].key
        self.actions = {}
        self._translated_lines: dict[int, list[Any]] = {}
        for row in self.rows():
            try:
                self.actions[row.action] = (
                    plain.action_at(key, row.action) if node else plain.root_action(row.action, player)
                )
                line = self._translated_lines[row.action] = []
                for step in self._steps(row):
                    line.append(plain.action_at(*step))
            except LookupError:
                continue

    def _steps(self, row: Any) -> list[tuple[int, int]]:
        return list(struct.iter_unpack("=qq", self._lines[16 * row.line_start : 16 * row.line_end]))

    def action(self, row: Any) -> Any:
        return row.action if self.actions is None else self.actions[row.action]

    def child(self, row: Any, probability: float) -> Child:
        action = self.action(row)
        line = (
            [code for _, code in self._steps(row)]
            if self.actions is None
            else self._translated_lines[row.action]
        )
        return Child(
            action=action,
            visits=row.visits,
            value=_value(row),
            proven=row.exact if row.plies else None,
            probability=probability,
            plies=row.plies or None,
            prior=row.prior,
            term=row.term if math.isfinite(row.term) else None,
            pv=[action, *line],
        )


def _value(row: Any) -> float | None:
    return row.exact if row.plies else row.total / row.visits if row.visits else None


def read_result(engine: Engine, state: Any, player: int, seed: int) -> Result:
    """The engine's answer as it stands; `seconds` is left to the caller."""
    plan, tree, summary = engine.plan, engine.trees[0], _Summary(engine, player)
    result, chosen = Result(), summary.best
    solved = plan.proofs and chosen.plies and any(t.nodes[t.root].flags & r.SOLVED for t in engine.trees)
    is_joint = plan.rules.has_joint_moves and state.player() == game.SIMULTANEOUS
    strategy, value = {chosen.action: 1.0}, _value(chosen)
    if is_joint or (plan.temperature and not solved):
        rows = summary.rows()
        strategy = _sampled_strategy(rows, 1.0 if is_joint else plan.temperature)
        chosen = random.Random(seed + player).choices(rows, [strategy[row.action] for row in rows])[0]
        visits = sum(row.visits for row in rows)
        value = sum(row.total for row in rows) / visits if visits else None
    result.action, result.value = summary.action(chosen), tree.middle if value is None else value
    result.proven, result.plies = (chosen.exact, chosen.plies) if solved else (None, None)
    result.simulations, result.player, result.state = engine.simulations(), player, state
    result.reward_range = plan.reward_range or (
        (tree.low, tree.high) if tree.low <= tree.high else (0.0, 0.0)
    )
    foresees = plan.rules.foresees_wins and not plan.rules.in_place
    result._list_children = partial(_children, summary, strategy, state if foresees else None)
    result._read_tree = partial(_read_tree, weakref.ref(engine), engine.generation, player)
    return result


def _sampled_strategy(rows: list[Any], temperature: float) -> dict[int, float]:
    """In proportion to visits ** (1 / temperature). A proven move gets the most visits, or none."""
    most = max(row.visits for row in rows if row.rank >= 0)
    counts = [0 if row.rank < 0 else most if row.plies else row.visits for row in rows]
    weights = [(count / most) ** (1 / temperature) if most else 1.0 for count in counts]
    total = sum(weights)
    return {row.action: weight / total for row, weight in zip(rows, weights, strict=True)}


def _children(summary: _Summary, strategy: dict[int, float], state: Any) -> list[Child]:
    children = [summary.child(row, strategy.get(row.action, 0.0)) for row in summary.rows()]
    for child in children if state is not None else ():
        if child.plies == len(child.pv) + 1:  # a foreseen win is not in the tree
            end = state
            for action in child.pv:
                end = game.successor(end, action)
            if end.player() >= 0 and (winning := end.winning_action()) is not None:
                child.pv.append(winning)
    return children


def _read_tree(
    reference: Any, generation: int, player: int, depth: int, width: int, node: int = 0, source: int = 0
) -> list[Child]:
    engine = reference()
    if engine is None or engine.generation != generation:
        raise ValueError("this result's tree is gone: keep its Agent, and call tree() before the next search")
    tree, summary = engine.trees[source], _Summary(engine, player, node, source)
    is_opaque = engine.plan.rules.hidden or tree.nodes[node or tree.root].flags & r.JOINT
    children = []
    for row in summary.rows()[:width]:
        if summary.actions is None or row.action in summary.actions:
            child, below = summary.child(row, float(row.action == summary.best.action)), []
            where = source if node else row.source
            if (
                depth > 1
                and row.child
                and not is_opaque
                and not engine.trees[where].nodes[row.child].flags & r.JOINT
            ):
                below = _read_tree(reference, generation, player, depth - 1, width, row.child, where)
            children.append(dataclasses.replace(child, children=below))
    return children


def with_line(result: Result, line: list[Any], value: float, plies: int | None) -> None:
    """Have `result` recommend a line that was found outside its tree."""
    list_children = result._list_children
    result.action, result.value, result.plies = line[0], value, plies

    def children() -> list[Child]:
        changed: list[Child] = []
        found = list_children()
        chosen = place_of(line[0], [child.action for child in found])
        for place, child in enumerate(found):
            if place == chosen:
                changed.insert(
                    0, dataclasses.replace(child, probability=1.0, pv=line, plies=plies or child.plies)
                )
            else:
                changed.append(dataclasses.replace(child, probability=0.0))
        return changed

    result._list_children = children
