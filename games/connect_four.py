"""Connect Four. An action is a column from 0, written from 1.

A column takes seven bits, from the bottom up. The seventh stays empty, so that no line wraps around.
"""

from collections.abc import Iterator
from typing import NamedTuple

import mcts
from mcts.diagram import Cell, Diagram

COLUMNS, ROWS, HEIGHT = 7, 6, 7
BOTTOM = sum(1 << HEIGHT * column for column in range(COLUMNS))
BOARD = BOTTOM * ((1 << ROWS) - 1)
DIRECTIONS = (1, HEIGHT, HEIGHT - 1, HEIGHT + 1)


def line_starts(discs: int) -> int:
    """The lowest cell of each four in a row."""
    starts = 0
    for step in DIRECTIONS:
        pairs = discs & discs >> step
        starts |= pairs & pairs >> 2 * step
    return starts


def completing_cells(discs: int) -> int:
    """Where one more disc would make four in a row. It may have bits off the board."""
    cells = discs << 1 & discs << 2 & discs << 3
    for step in DIRECTIONS[1:]:
        before, after = discs << step & discs << 2 * step, discs >> step & discs >> 2 * step
        cells |= before & (discs << 3 * step | discs >> step) | after & (discs >> 3 * step | discs << step)
    return cells


class _ConnectFourFields(NamedTuple):
    mine: int = 0
    """The discs of the player to move."""
    theirs: int = 0
    turn: int = 0


@mcts.compiled
class ConnectFour(_ConnectFourFields):
    """Seven columns of six."""

    __slots__ = ()
    reward_range = (0.0, 1.0)
    seat_names = ("Red", "Yellow")

    def player(self) -> int:
        return self.turn

    def landing_cells(self) -> int:
        return (self.mine | self.theirs) + BOTTOM & BOARD

    def legal_actions(self) -> Iterator[int]:
        cells = self.landing_cells()
        while cells:
            yield column_of(mcts.lowest_bit(cells))
            cells &= cells - 1

    def play(self, action: int) -> "ConnectFour":
        disc = self.landing_cells() & 0b111111 << (HEIGHT * action & 63)
        return ConnectFour(self.theirs, self.mine | disc, 1 - self.turn)

    def rewards(self) -> tuple[float, float] | None:
        if line_starts(self.theirs):
            return float(self.turn), float(1 - self.turn)
        return None if self.landing_cells() else (0.5, 0.5)

    def key(self) -> int:
        # The sum marks each column's height, and the mover's discs below it.
        return (self.mine | self.theirs) + self.mine

    def random_action(self, draw: int) -> int:
        cells = self.landing_cells()
        return column_of(mcts.nth_bit(cells, (draw >> 30) * mcts.bit_count(cells) >> 32))

    def winning_action(self) -> int | None:
        cells = completing_cells(self.mine) & self.landing_cells()
        return column_of(mcts.lowest_bit(cells)) if cells else None

    def format_action(self, action: int) -> str:
        return str(action + 1)

    def parse_action(self, text: str) -> int:
        if text.strip() not in tuple("1234567"):
            raise ValueError(f"{text} is not a column; they go from 1 to 7")
        if int(text) - 1 not in self.legal_actions():
            raise ValueError(f"column {int(text)} is full")
        return int(text) - 1

    def diagram(self, viewer: int = 0) -> Diagram:
        fours = [
            sum(1 << start + step * disc for disc in range(4))
            for start in range(COLUMNS * HEIGHT)
            if line_starts(self.theirs) >> start & 1
            for step in DIRECTIONS
        ]
        won = [four for four in fours if self.theirs & four == four]

        def cell(bit: int) -> Cell:
            if not (self.mine | self.theirs) & bit:
                return Cell()
            owner = self.turn if self.mine & bit else 1 - self.turn
            return Cell("RY"[owner], owner, mark="win" if any(four & bit for four in won) else None)

        rows = [[cell(1 << HEIGHT * column + row) for column in range(COLUMNS)] for row in range(ROWS)]
        return Diagram(rows[::-1], column_labels="1234567", look="rack")

    def __str__(self) -> str:
        return str(self.diagram())

    @classmethod
    def from_text(cls, text: str) -> "ConnectFour":
        """The columns played so far, such as `4453`."""
        state = cls()
        for column in "".join(text.replace(",", " ").split()):
            if state.rewards() is not None:
                raise ValueError(f"{text!r} goes on after the game is over")
            state = state.play(state.parse_action(column))
        return state


def column_of(cell: int) -> int:
    """`cell // 7` for cells below 64, without the cost of a division."""
    return cell * 37 >> 8
