"""Reserves a search's memory. The system backs a page only once it is touched, so unused room is free."""

import array
import contextlib
import ctypes
import mmap
from ctypes import c_double, c_float, c_int32, c_int64
from functools import cache
from typing import Any

from mcts.core import records as r
from mcts.core.records import Choice, Desk, Edge, Node, Path, Row, Step, Tree, Worker
from mcts.game import MOST_MOVES
from mcts.native.machine import CLOCK_ADDRESS, Buffer, pointer_to

_HUGE_PAGE = 2 << 20
_SLOTS_A_TABLE_ENTRY = 4
_MOST_SLOTS = 2**31 - 2


class Pages:
    """Hands out zeroed memory, and owns it."""

    def __init__(self) -> None:
        self._maps: list[mmap.mmap] = []
        self._large: list[mmap.mmap] = []
        self._are_huge = False

    def reserve(self, ctype: Any, count: int, huge: bool = False) -> Any:
        """A pointer to `count` items."""
        private = {"flags": mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS} if hasattr(mmap, "MAP_PRIVATE") else {}
        size = max(count, 1) * ctypes.sizeof(ctype)
        try:
            pages = mmap.mmap(-1, size, **private)
        except OSError as error:
            raise ValueError(f"{size >> 20:,} MB of memory cannot be reserved: lower memory_mb") from error
        if huge and size >= 2 * _HUGE_PAGE and hasattr(mmap, "MADV_HUGEPAGE"):
            self._large.append(pages)
        self._maps.append(pages)
        return ctypes.cast(ctypes.addressof(ctypes.c_char.from_buffer(pages)), pointer_to(ctype))

    def allow_huge(self, allowed: bool) -> None:
        """Huge pages make a large tree quicker, but the first touch of one can take milliseconds."""
        if allowed != self._are_huge:
            self._are_huge = allowed
            for pages in self._large:
                with contextlib.suppress(OSError):  # a kernel may be built without them
                    pages.madvise(mmap.MADV_HUGEPAGE if allowed else mmap.MADV_NOHUGEPAGE)

    def release(self) -> None:
        """Give the memory back; nothing may use it afterwards."""
        while self._maps:
            self._maps.pop().close()


def slot_bytes(tree: Tree) -> int:
    """What one edge or node takes, the table aside."""
    narrow_columns = tree.has_priors + tree.has_proofs + tree.has_hints + tree.has_hint_visits
    return ctypes.sizeof(Edge) + 4 * narrow_columns + 8 * tree.has_memories


def lay_out_tree(tree: Tree, pages: Pages, size: int, keyed: bool) -> int:
    """Give a tree, whose `has_` fields are set, `size` bytes. Returns the entries of its table."""
    tree.outcome_room = max(2, min(r.MOST_OUTCOMES, size // (256 * tree.players)))
    tree.outcomes = pages.reserve(c_double, tree.outcome_room * tree.players)
    size -= 8 * tree.outcome_room * tree.players
    entries = 1 << (size // slot_bytes(tree) // _SLOTS_A_TABLE_ENTRY).bit_length() - 1 if keyed else 0
    slots = min((size - 4 * entries) // slot_bytes(tree), _MOST_SLOTS)
    tree.half = (slots - 1) // 2
    tree.edges = pages.reserve(Edge, slots, huge=True)
    tree.nodes = ctypes.cast(tree.edges, pointer_to(Node))
    for name, ctype, used in (
        ("priors", c_float, tree.has_priors),
        ("memories", c_double, tree.has_memories),
        ("proofs", c_int32, tree.has_proofs),
        ("hints", c_float, tree.has_hints),
        ("hint_visits", c_float, tree.has_hint_visits),
    ):
        if used:
            setattr(tree, name, pages.reserve(ctype, slots, huge=True))
    tree.table = pages.reserve(c_int32, entries, huge=True)
    return entries


def lay_out_buffer(buffer: Buffer, pages: Pages, capacity: int) -> None:
    """Give a buffer its room."""
    buffer.items, buffer.weights = pages.reserve(c_int64, capacity), pages.reserve(c_double, capacity)
    buffer.capacity = capacity


def lay_out_desk(desk: Desk, pages: Pages, players: int, playout_limit: int) -> None:
    """Give a desk its buffers."""
    lay_out_buffer(desk.trail, pages, r.MOST_DEPTH + (playout_limit + 2) * players)
    lay_out_buffer(desk.moves, pages, MOST_MOVES)
    desk.keys = pages.reserve(c_int64, r.MOST_DEPTH + players)
    desk.playout_limit, desk.clock.address = playout_limit, CLOCK_ADDRESS


def lay_out_workspace(desk: Desk, pages: Pages, size: int) -> None:
    """Give a desk `size` bytes for the game's own use."""
    desk.workspace = ctypes.addressof(pages.reserve(ctypes.c_char, size).contents)


def lay_out_choice(choice: Choice, pages: Pages) -> None:
    """Give a choice its scratch memory, and all arms in order."""
    choice.scores, choice.ties = pages.reserve(c_double, MOST_MOVES), pages.reserve(c_int32, MOST_MOVES + 1)
    choice.offsets = ctypes.cast(_in_order().buffer_info()[0], pointer_to(c_int32))


@cache
def _in_order() -> "array.array[int]":
    return array.array("i", range(MOST_MOVES))


def lay_out_worker(worker: Worker, pages: Pages, players: int, playout_limit: int) -> None:
    """Give a worker, whose `lanes` is set, its scratch memory."""
    lay_out_desk(worker.desk, pages, players, playout_limit)
    for choice in (worker.turn_choice, worker.joint_choice):
        lay_out_choice(choice, pages)
        choice.tree, choice.rng = worker.tree, ctypes.pointer(worker.desk.rng)
    worker.paths = pages.reserve(Path, worker.lanes)
    room = r.MOST_DEPTH + players
    steps = pages.reserve(Step, worker.lanes * room)
    for lane in range(worker.lanes):
        worker.paths[lane].steps = ctypes.pointer(steps[lane * room])
    lay_out_buffer(worker.allowed, pages, MOST_MOVES)
    lay_out_buffer(worker.best_line, pages, worker.desk.trail.capacity if players == 1 else 0)
    worker.in_order, worker.open_arms = worker.turn_choice.offsets, pages.reserve(c_int32, MOST_MOVES + 1)
    worker.played_later = pages.reserve(c_int64, r.RAVE_BUCKETS)
    worker.rows, worker.lines = pages.reserve(Row, 2 * MOST_MOVES), pages.reserve(c_int64, 2 * r.LINE_ROOM)
