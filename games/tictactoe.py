"""Tic-tac-toe. An action is a cell, and a bit of a player's marks:

3 | 0 1 2
2 | 3 4 5
1 | 6 7 8
    a b c
"""

from collections.abc import Iterator
from typing import NamedTuple

import mcts
from mcts.diagram import Cell, Diagram

FULL = 0b111_111_111
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
HAS_LINE = [any(marks & line == line for line in LINES) for marks in range(FULL + 1)]
COMPLETING = [sum(1 << cell for cell in range(9) if HAS_LINE[marks | 1 << cell]) for marks in range(FULL + 1)]
NAMES = tuple(column + row for row in "321" for column in "abc")


class _TicTacToeFields(NamedTuple):
    mine: int = 0
    """The marks of the player to move."""
    theirs: int = 0
    turn: int = 0


@mcts.compiled
class TicTacToe(_TicTacToeFields):
    """X moves first."""

    __slots__ = ()
    reward_range = (0.0, 1.0)
    seat_names = ("X", "O")

    def player(self) -> int:
        return self.turn

    def empty(self) -> int:
        return FULL & ~(self.mine | self.theirs)

    def legal_actions(self) -> Iterator[int]:
        cells = self.empty()
        while cells:
            yield mcts.lowest_bit(cells)
            cells &= cells - 1

    def play(self, action: int) -> "TicTacToe":
        return TicTacToe(self.theirs, self.mine | 1 << action, 1 - self.turn)

    def rewards(self) -> tuple[float, float] | None:
        if HAS_LINE[self.theirs & FULL]:
            return float(self.turn), float(1 - self.turn)
        return None if self.empty() else (0.5, 0.5)

    def key(self) -> int:
        return self.mine << 10 | self.theirs << 1 | self.turn

    def random_action(self, draw: int) -> int:
        return mcts.nth_bit(self.empty(), (draw >> 30) * mcts.bit_count(self.empty()) >> 32)

    def winning_action(self) -> int | None:
        cells = COMPLETING[self.mine & FULL] & self.empty()
        return mcts.lowest_bit(cells) if cells else None

    def format_action(self, action: int) -> str:
        return NAMES[action]

    def parse_action(self, text: str) -> int:
        name = "".join(text.lower().split())
        if name not in NAMES:
            raise ValueError(f"{text} is not a cell; they go from a1 to c3")
        if not self.empty() >> NAMES.index(name) & 1:
            raise ValueError(f"{name} is taken")
        return NAMES.index(name)

    def diagram(self, viewer: int = 0) -> Diagram:
        won = [line for line in LINES if self.theirs & line == line]

        def cell(bit: int) -> Cell:
            if self.empty() & bit:
                return Cell()
            owner = self.turn if self.mine & bit else 1 - self.turn
            return Cell("XO"[owner], owner, mark="win" if any(line & bit for line in won) else None)

        return Diagram(
            [[cell(1 << 3 * row + column) for column in range(3)] for row in range(3)], "321", "abc"
        )

    def __str__(self) -> str:
        return str(self.diagram())

    @classmethod
    def from_text(cls, text: str) -> "TicTacToe":
        """Rows from the top, such as `XO./XX./O.O`. X moves unless it has more marks."""
        cells = "".join(text.upper().replace("/", " ").split()).replace("-", ".").replace("_", ".")
        if len(cells) != 9 or set(cells) - set("XO."):
            raise ValueError(f"{text!r} is not a position: write three rows of X, O and dots, as XO./XX./O..")
        crosses, noughts = (sum(1 << at for at, cell in enumerate(cells) if cell == mark) for mark in "XO")
        lead = cells.count("X") - cells.count("O")
        if lead not in (0, 1):
            raise ValueError(
                f"{text!r} cannot occur: X moves first, so it has as many marks as O, or one more"
            )
        state = cls(noughts, crosses, 1) if lead else cls(crosses, noughts, 0)
        if HAS_LINE[state.mine]:
            raise ValueError(f"{text!r} cannot occur: a move was made after the game was over")
        return state
