"""What one leaf search knows of the line that it is on: an array with counters, then rows indexed by ply."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from games.chess.board import Board, insufficient_material
from games.chess.history import FIFTY_MOVES, list_earlier_keys
from games.chess.memo import position_key

if TYPE_CHECKING:
    from games.chess.state import Chess

DEEPEST = 60
NODES, MOST_NODES, SIDE, BEST_MOVE, BEST_SCORE = range(5)
# A row may also be read a little before its start, for the plies that led to the leaf.
STANDING, ARRIVAL, KILLER, CLOCK, BARRED, _REVERSIBLE = range(8, 8 + 6 * 64, 64)
KEY = 8 + 6 * 64 + FIFTY_MOVES
LINE_LENGTH = KEY + 64


def start(line: Any, leaf: Chess, most_nodes: int) -> None:
    line[:] = 0
    line[SIDE], line[CLOCK], line[MOST_NODES] = leaf.player(), leaf.clock, most_nodes
    line[KEY] = position_key(leaf.board)
    line[_REVERSIBLE] = list_earlier_keys(leaf.board, leaf.player(), leaf.history, line, KEY)


def step(line: Any, ply: int, key: int, arrival: int, is_reversible: bool) -> None:
    """Note a move from `ply` to the position `key`. A pass has no arrival, and nothing repeats across it."""
    line[KEY + ply + 1], line[ARRIVAL + ply + 1] = key, arrival
    line[CLOCK + ply + 1] = (line[CLOCK + ply] + 1) * is_reversible
    line[_REVERSIBLE + ply + 1] = (line[_REVERSIBLE + ply] + 1) * (is_reversible and arrival != 0)


def is_spent(line: Any) -> bool:
    return bool(line[NODES] > line[MOST_NODES])


def is_drawn(board: Board, line: Any, ply: int) -> bool:
    """One repetition counts: whoever could do better than repeat would have done so the first time."""
    for back in range(4, line[_REVERSIBLE + ply] + 1, 2):
        if line[KEY + ply - back] == line[KEY + ply]:
            return True
    return (line[CLOCK + ply] >= FIFTY_MOVES and not board.checkers) or insufficient_material(board)
