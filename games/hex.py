"""Hex, with no swap rule. Black joins the top and bottom edges, White the left and right.

An action is a cell, `row * size + column`. A set of cells is two 64-bit words, the low cells first.
"""

from collections.abc import Iterator
from typing import NamedTuple

import mcts
from mcts.diagram import Cell, Diagram

Cells = tuple[mcts.Bits, mcts.Bits]

LARGEST = 11
WORD = 0xFFFFFFFFFFFFFFFF


def _cells(size: int, rows: range, columns: range) -> list[int]:
    bits = sum(1 << row * size + column for row in rows for column in columns)
    return [bits & WORD, bits >> 64]


# [size][which][word]
BOARD, TOP, LEFT, BOTTOM, RIGHT = range(5)
AREAS = [
    [
        _cells(size, range(size), range(size)),
        _cells(size, range(1), range(size)),
        _cells(size, range(size), range(1)),
        _cells(size, range(size)[-1:], range(size)),
        _cells(size, range(size), range(size)[-1:]),
    ]
    for size in range(LARGEST + 1)
]


def area(size: int, which: int) -> Cells:
    return AREAS[size][which][0], AREAS[size][which][1]


def single(cell: int) -> Cells:
    bit = 1 << (cell & 63)
    return bit * (cell < 64), bit * (cell >= 64)


def either(first: Cells, second: Cells) -> Cells:
    return first[0] | second[0], first[1] | second[1]


def both(first: Cells, second: Cells) -> Cells:
    return first[0] & second[0], first[1] & second[1]


def without(first: Cells, second: Cells) -> Cells:
    return first[0] & ~second[0], first[1] & ~second[1]


def has_any(cells: Cells) -> bool:
    return cells[0] | cells[1] != 0


def later(cells: Cells, by: int) -> Cells:
    return cells[0] << by & WORD, (cells[1] << by | cells[0] >> 64 - by) & WORD


def earlier(cells: Cells, by: int) -> Cells:
    return (cells[0] >> by | cells[1] << 64 - by) & WORD, cells[1] >> by


def with_neighbours(cells: Cells, size: int) -> Cells:
    and_right = either(cells, later(without(cells, area(size, RIGHT)), 1))
    and_left = either(cells, earlier(without(cells, area(size, LEFT)), 1))
    return either(either(and_right, earlier(and_right, size)), either(and_left, later(and_left, size)))


class _HexFields(NamedTuple):
    size: int = 11
    turn: int = 0
    mine: Cells = (0, 0)
    """The stones of the player to move."""
    theirs: Cells = (0, 0)
    my_chain: Cells = (0, 0)
    """Those of them that are joined to the player's first edge."""
    their_chain: Cells = (0, 0)


@mcts.compiled
class Hex(_HexFields):
    """Black moves first, on a board of up to 11 by 11."""

    __slots__ = ()
    reward_range = (0.0, 1.0)
    seat_names = ("Black", "White")
    settings = ("size",)
    search_defaults = {"rave": True}  # noqa: RUF012

    def player(self) -> int:
        if not 2 <= self.size <= LARGEST:
            raise ValueError(f"the size of Hex is from 2 to {LARGEST}, not {self.size}")
        return self.turn

    def empty(self) -> Cells:
        return without(area(self.size, BOARD), either(self.mine, self.theirs))

    def legal_actions(self) -> Iterator[int]:
        for word in range(2):
            cells = self.empty()[word]
            while cells:
                yield 64 * word + mcts.lowest_bit(cells)
                cells &= cells - 1

    def play(self, action: int) -> "Hex":
        stones, chain = either(self.mine, single(action)), self.my_chain
        joinable = either(with_neighbours(chain, self.size), area(self.size, TOP + self.turn))
        joined = both(single(action), joinable)
        while has_any(joined):
            chain = either(chain, joined)
            joined = without(both(with_neighbours(joined, self.size), stones), chain)
        return Hex(self.size, 1 - self.turn, self.theirs, stones, self.their_chain, chain)

    def rewards(self) -> tuple[float, float] | None:
        self.player()
        if has_any(both(self.their_chain, area(self.size, RIGHT - self.turn))):
            return float(self.turn), float(1 - self.turn)
        return None

    def key(self) -> int:
        key = mcts.mix(self.size)
        for word in (self.mine[0], self.mine[1], self.theirs[0], self.theirs[1]):
            key = mcts.mix(key ^ word)
        return key

    def random_action(self, draw: int) -> int:
        low, high = self.empty()
        nth = (draw >> 30) * (mcts.bit_count(low) + mcts.bit_count(high)) >> 32
        beyond = nth - mcts.bit_count(low)
        return 64 * (beyond >= 0) + mcts.nth_bit(high if beyond >= 0 else low, beyond if beyond >= 0 else nth)

    def format_action(self, action: int) -> str:
        row, column = divmod(action, self.size)
        return f"{chr(ord('a') + column)}{row + 1}"

    def diagram(self, viewer: int = 0) -> Diagram:
        size = self.size
        chain = (0, 0)
        # Grown back from the far edge, so that stones which touch only the first edge are left out.
        joined = both(self.their_chain, area(size, RIGHT - self.turn))
        while joined != chain:
            chain, joined = joined, both(with_neighbours(joined, size), self.theirs)

        def cell(stone: Cells) -> Cell:
            if has_any(both(stone, self.empty())):
                return Cell()
            owner = self.turn if has_any(both(stone, self.mine)) else 1 - self.turn
            return Cell("BW"[owner], owner, "●", "win" if has_any(both(stone, chain)) else None)

        rows = [[cell(single(row * size + column)) for column in range(size)] for row in range(size)]
        numbers = [str(row + 1) for row in range(size)]
        goals = "Black joins top and bottom, White joins left and right."
        return Diagram(rows, numbers, "abcdefghijk"[:size], "hexagonal", [goals])

    def __str__(self) -> str:
        return str(self.diagram())
